package promptfoo

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// What JavaScript's \s, \S and . match, for use inside a class. Go's \s is ASCII
// only, and its dot stops only at \n.
const (
	jsSpace    = `\s\v\p{Z}\x{FEFF}`
	jsNotSpace = `\x00-\x08\x0E-\x1F!-\x{9F}\x{A1}-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
		`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
	jsDot = `[^\n\r\x{2028}\x{2029}]`
)

var (
	errLookaround = errors.New("goldset cannot look ahead or behind at that place in a pattern")
	errNotJS      = errors.New("JavaScript has no such group or inline flag, so promptfoo fails every output")
)

// regexRule translates a JavaScript pattern without flags. If that fails and Go can read the pattern as it stands,
// that reading is returned beside the error.
func regexRule(pattern string) (rule, error) {
	tokens, err := tokenize(pattern)
	var r rule
	if err == nil {
		r, err = lookaheadRule(tokens)
	}
	if _, goErr := regexp.Compile(pattern); err != nil && goErr == nil {
		r = patternRule(pattern)
	}
	return r, err
}

// lookaheadRule makes each lookahead after a leading ^ a rule of its own, as Go has no lookaheads.
func lookaheadRule(tokens []string) (rule, error) {
	if len(tokens) < 2 || tokens[0] != "^" || !isLookahead(tokens[1]) || hasAlternatives(tokens) {
		return tokensRule(tokens)
	}
	var parts []rule
	for tokens = tokens[1:]; len(tokens) > 0; {
		end := len(tokens) - 1
		piece := append([]string{"^(?:)"}, tokens...)
		if isLookahead(tokens[0]) {
			end = groupEnd(tokens, 0)
			if end < 0 {
				return rule{}, errLookaround
			}
			piece = append([]string{"^(?:"}, tokens[1:end+1]...)
		}
		part, err := tokensRule(piece)
		if err != nil {
			return rule{}, err
		}
		parts = append(parts, part.negatedIf(tokens[0] == "(?!"))
		tokens = tokens[end+1:]
	}
	return allOf(parts), nil
}

// tokensRule joins tokens into one pattern. A lookahead at the very end is rewritten as what it amounts to.
func tokensRule(tokens []string) (rule, error) {
	pattern := strings.Join(tokens, "")
	if i := slices.IndexFunc(tokens, isLookahead); i >= 0 {
		if groupEnd(tokens, i) != len(tokens)-1 || slices.ContainsFunc(tokens[i+1:], isLookahead) {
			return rule{}, errLookaround
		}
		ahead := strings.Join(tokens[i+1:len(tokens)-1], "")
		if tokens[i] == "(?!" {
			var err error
			if ahead, err = anythingBut(ahead); err != nil {
				return rule{}, err
			}
		}
		pattern = strings.Join(tokens[:i], "") + "(?:" + ahead + ")"
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return rule{}, err
	}
	return patternRule(pattern), nil
}

// anythingBut returns a pattern that matches wherever a literal does not.
func anythingBut(pattern string) (string, error) {
	literal, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || literal.Op != syntax.OpLiteral || literal.Flags&syntax.FoldCase != 0 || len(literal.Rune) > 100 {
		return "", errLookaround
	}
	var ways []string
	for i, r := range literal.Rune {
		ways = append(ways, regexp.QuoteMeta(string(literal.Rune[:i]))+"(?:$|[^"+regexp.QuoteMeta(string(r))+"])")
	}
	return strings.Join(ways, "|"), nil
}

func isLookahead(token string) bool { return token == "(?=" || token == "(?!" }

// groupEnd returns the index of the token that closes the group at start, or -1.
func groupEnd(tokens []string, start int) int {
	depth := 0
	for i := start; i < len(tokens); i++ {
		if tokens[i][0] == '(' {
			depth++
		} else if tokens[i] == ")" {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

func hasAlternatives(tokens []string) bool {
	for i := 0; i >= 0 && i < len(tokens); i++ {
		if tokens[i] == "|" {
			return true
		}
		if tokens[i][0] == '(' {
			i = max(i, groupEnd(tokens, i))
		}
	}
	return false
}

// tokenize cuts a JavaScript pattern into tokens, each in Go's syntax.
func tokenize(pattern string) ([]string, error) {
	const longest = 10_000
	if len(pattern) > longest {
		return nil, errors.New("the pattern is longer than 10,000 characters")
	}
	var tokens []string
	for pattern != "" {
		token, size, err := nextToken(pattern)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, token)
		pattern = pattern[size:]
	}
	return tokens, nil
}

func nextToken(pattern string) (token string, size int, err error) {
	switch {
	case pattern[0] == '\\':
		return escape(pattern, false)
	case pattern[0] == '[':
		return class(pattern)
	case pattern[0] == '.':
		return jsDot, 1, nil
	case strings.HasPrefix(pattern, "(?<="), strings.HasPrefix(pattern, "(?<!"):
		return "", 0, errLookaround
	case strings.HasPrefix(pattern, "(?") && len(pattern) > 2 && strings.ContainsAny(pattern[2:3], ":=!<"):
		return pattern[:3], 3, nil
	case strings.HasPrefix(pattern, "(?"):
		return "", 0, errNotJS
	}
	_, size = utf8.DecodeRuneInString(pattern)
	return pattern[:size], size, nil
}

// class translates the [...] that a pattern starts with, and returns how many bytes of the pattern it is.
func class(pattern string) (token string, size int, err error) {
	switch {
	case strings.HasPrefix(pattern, "[^]"):
		return `[\s\S]`, 3, nil
	case strings.HasPrefix(pattern, `[\s\S]`), strings.HasPrefix(pattern, `[\S\s]`):
		return `[\s\S]`, 6, nil
	case strings.HasPrefix(pattern, "[]"):
		return `[^\s\S]`, 2, nil
	}
	text := []byte{'['}
	for size = 1; size < len(pattern); {
		part, n := pattern[size:size+1], 1
		switch {
		case part == "]":
			return string(text) + "]", size + 1, nil
		case part == "[":
			part = `\[`
		case part == `\`:
			if part, n, err = escape(pattern[size:], true); err != nil {
				return "", 0, err
			}
			if strings.ContainsAny(pattern[size+1:size+2], "sSdDwW") && strings.HasPrefix(pattern[size+n:], "-") {
				part, n = part+`\-`, n+1 // after a set of characters, a dash is no range
			}
		case pattern[size] >= 0xF0:
			return "", 0, errors.New("JavaScript reads a character beyond U+FFFF in [ ] as two halves")
		}
		text = append(text, part...)
		size += n
	}
	return "", 0, errors.New("a [ is never closed")
}

func escape(pattern string, inClass bool) (token string, size int, err error) {
	r, size := utf8.DecodeRuneInString(pattern[1:])
	size++
	hex := func(digits int) bool {
		return len(pattern) >= 2+digits && strings.Trim(pattern[2:2+digits], "0123456789abcdefABCDEF") == ""
	}
	switch {
	case len(pattern) == 1:
		return "", 0, errors.New(`the pattern ends with a \`)
	case r == 's' && inClass:
		return jsSpace, size, nil
	case r == 'S' && inClass:
		return jsNotSpace, size, nil
	case r == 's':
		return "[" + jsSpace + "]", size, nil
	case r == 'S':
		return "[^" + jsSpace + "]", size, nil
	case r == 'b' && inClass:
		return `\x08`, size, nil
	case strings.ContainsRune("bBdDwWfnrtv-", r):
		return pattern[:size], size, nil
	case r == 'x' && hex(2):
		return pattern[:4], 4, nil
	case r == 'u' && hex(4) && !surrogate(pattern[2:6]):
		return `\x{` + pattern[2:6] + `}`, 6, nil
	case r >= '1' && r <= '9' || r == 'k':
		return "", 0, errors.New("goldset has no backreferences")
	case r == '0' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z':
		return "", 0, fmt.Errorf(`\%c does not mean the same in JavaScript and Go`, r)
	}
	return regexp.QuoteMeta(string(r)), size, nil
}

func surrogate(hex string) bool { return (hex[0] == 'd' || hex[0] == 'D') && hex[1] >= '8' }
