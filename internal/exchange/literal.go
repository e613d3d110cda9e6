package exchange

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
)

// Unpack returns the list or mapping that a cell holds as JSON, or as Python prints it, which is how pandas saves
// one. Any other value is returned as it is.
func Unpack(n *doc.Node) *doc.Node {
	if !n.Is(doc.Text) || strings.IndexAny(strings.TrimSpace(n.Text), "[{") != 0 {
		return n
	}
	if inner := n.Unpacked(); inner != n {
		return inner
	}
	inner, err := doc.ParseJSON(pythonAsJSON(strings.TrimSpace(n.Text)), n.Line)
	if err != nil {
		return n
	}
	inner.Key, inner.Line = n.Key, n.Line
	return &inner
}

// pythonToken matches text in quotes, what NumPy puts around a list, a word or number, or one sign.
var pythonToken = lazy.Regexp(`(?s)^\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|array\(|(?:,\s*dtype=[^)]*)?\)|[\w.+-]+|.)`)

// pythonAsJSON translates a literal token by token. What is no literal comes out as no JSON.
func pythonAsJSON(literal string) (json []byte) {
	words := map[string]string{"None": "null", "nan": "null", "True": "true", "False": "false"}
	afterValue := false
	for literal != "" {
		match := pythonToken().FindStringSubmatch(literal)
		literal = literal[len(match[0]):]
		token := match[1]
		if token == "array(" || strings.HasSuffix(token, ")") {
			continue
		}
		if afterValue && !slices.Contains([]string{",", ":", "]", "}"}, token) { // NumPy leaves the commas out
			json = append(json, ',')
		}
		afterValue = !slices.Contains([]string{",", ":", "[", "{"}, token)
		switch {
		case words[token] != "":
			token = words[token]
		case len(token) > 1 && (token[0] == '\'' || token[0] == '"'):
			token = string(doc.Quote(unescapePython(token[1 : len(token)-1])))
		}
		json = append(json, token...)
	}
	return json
}

func unescapePython(quoted string) string {
	var text []byte
	for {
		before, rest, escaped := strings.Cut(quoted, `\`)
		text = append(text, before...)
		if !escaped {
			return string(text)
		}
		quote := byte('"')
		if strings.HasPrefix(rest, "'") {
			quote = '\''
		}
		r, _, tail, err := strconv.UnquoteChar(`\`+rest, quote)
		if err != nil { // Python keeps a backslash that escapes nothing
			r, tail = '\\', rest
		}
		text, quoted = utf8.AppendRune(text, r), tail
	}
}
