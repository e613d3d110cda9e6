package promptfoo

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// templateTag matches the part of Nunjucks that is only data. Its groups are a variable, text in double quotes, text
// in single quotes, a raw block, and the start of any other tag. A comment has none.
var templateTag = lazy.Regexp(`(?s)\{\{\s*(?:([A-Za-z_]\w*(?:\.\w+)*)|("(?:[^"\\]|\\[n"\\])*")|'([^'\\]*)')\s*\}\}` +
	`|\{%\s*raw\s*%\}(.*?)\{%\s*endraw\s*%\}|\{#.*?#\}|(\{\{|\{%)`)

var errUndefined = errors.New("is not among the test's vars")

// substitute replaces each variable of a template with what value returns for its dotted name.
func substitute(template string, value func(name string) (string, error)) (string, error) {
	var out strings.Builder
	done := 0
	for _, at := range templateTag().FindAllStringSubmatchIndex(template, -1) {
		out.WriteString(template[done:at[0]])
		done = at[1]
		group := func(i int) string { return template[max(at[2*i], 0):max(at[2*i+1], 0)] }
		piece := group(3) + group(4)
		var err error
		switch {
		case group(1) != "":
			piece, err = value(group(1))
		case group(2) != "":
			piece = doc.JSON(strings.ReplaceAll(group(2), "\n", `\n`)).Text()
		case group(5) != "":
			err = fmt.Errorf("%q is a template with more than plain variables", phrase.Clip(template[at[0]:], 40))
		}
		if err != nil {
			return "", err
		}
		out.WriteString(piece)
		if out.Len() > set.MaxCaseBytes {
			return "", errors.New("its variables make a text longer than 16 MiB, which is the limit")
		}
	}
	return out.String() + template[done:], nil
}

// render fills a template with a test's vars.
func render(template string, vars *doc.Node) (string, error) {
	return substitute(template, func(name string) (string, error) {
		value := atPointer(vars, "/"+strings.ReplaceAll(name, ".", "/"))
		switch {
		case value == nil && strings.HasPrefix(name, "env."):
			return "", fmt.Errorf("{{%s}} reads the environment, which an import does not", name)
		case value == nil:
			return "", fmt.Errorf("{{%s}} %w", name, errUndefined)
		case !value.Scalar():
			return "", fmt.Errorf("{{%s}} is %s, not text", name, value.Kind)
		}
		return jsString(value), nil
	})
}

// jsString returns a scalar as JavaScript would write it: the number 1.50 is 1.5.
func jsString(n *doc.Node) string {
	switch {
	case n.Is(doc.Bool):
		return strings.ToLower(n.Text)
	case n.Is(doc.Number):
		value, _ := strconv.ParseFloat(n.Text, 64)
		if written, err := doc.Marshal(value); err == nil { // Go's JSON writes numbers as JavaScript does
			return string(written)
		}
	}
	return n.AsText()
}

var (
	tagContent = lazy.Regexp(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	identifier = lazy.Regexp(`[A-Za-z_]\w*`)
)

// addNames records every name that a template's tags mention.
func addNames(names map[string]bool, template string) {
	for _, tag := range tagContent().FindAllString(template, -1) {
		for _, name := range identifier().FindAllString(tag, -1) {
			names[name] = true
		}
	}
}

// escapeTemplate returns a template that promptfoo renders to exactly this text. Left
// alone, it would expand tags, load file:// and package: values, and cut a final line break.
func escapeTemplate(text string) string {
	has := func(tag string) bool { return strings.Contains(text, tag) }
	if has("{{") || has("{%") || has("{#") || has("#}") {
		text = strings.NewReplacer("{", `{{ "{" }}`, "#}", `{{ "#" }}}`).Replace(text)
	}
	if isReference(text) {
		text = `{{ "" }}` + text
	}
	if strings.HasSuffix(text, "\n") {
		text += `{{ "" }}`
	}
	return text
}
