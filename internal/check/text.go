package check

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// fold removes the differences that a reader would not count, and puts one space
// at each end.
func fold(text string) string {
	if !isASCII(text) {
		text = norm.NFC.String(cases.Fold().String(norm.NFD.String(asSeen(text))))
	}
	folded := append(make([]byte, 0, len(text)+2), ' ')
	for _, r := range text {
		switch r {
		case '‘', '’', '‚', '‛', 'ʼ':
			r = '\''
		case '“', '”', '„', '‟':
			r = '"'
		}
		if 'A' <= r && r <= 'Z' {
			r += 'a' - 'A'
		}
		if !unicode.IsSpace(r) {
			folded = utf8.AppendRune(folded, r)
		} else if folded[len(folded)-1] != ' ' {
			folded = append(folded, ' ')
		}
	}
	if folded[len(folded)-1] != ' ' {
		folded = append(folded, ' ')
	}
	return string(folded)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// asSeen drops the characters that do not show, and writes typeset letters, digits, hyphens and
// spaces as plain ones. It is not NFKC as a whole, which would turn 10² into 102.
func asSeen(text string) string {
	if isASCII(text) {
		return text
	}
	var seen strings.Builder
	seen.Grow(len(text))
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			seen.WriteByte(byte(r))
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		case r == '\u2010', r == '\u2011', r == '−':
			seen.WriteByte('-')
		case r == '…':
			seen.WriteString("...")
		case unicode.Is(unicode.Zs, r):
			seen.WriteByte(' ')
		case isTypeset(r):
			seen.WriteString(norm.NFKC.String(string(r)))
		default:
			seen.WriteRune(r)
		}
	}
	return norm.NFC.String(seen.String())
}

// isTypeset is true of ligatures, and of full-width and mathematical letters and digits.
func isTypeset(r rune) bool {
	inBlock := 0xFB00 <= r && r <= 0xFFEF || 0x1D400 <= r && r <= 0x1D7FF
	return inBlock && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// literal reports whether a condition's text is to be taken as it is. One that is all
// invisible is looked for as such, since it would fold to nothing.
func literal(c *set.Condition) bool {
	return c.Exact || !isASCII(c.Text) && strings.TrimSpace(asSeen(c.Text)) == ""
}

// needle folds text to look for. A space typed at either end stays, so that " no "
// is not found in "know"; the line break that ends a YAML block does not.
func needle(text string) string {
	folded := fold(text)
	if !strings.HasPrefix(text, " ") {
		folded = strings.TrimPrefix(folded, " ")
	}
	if !strings.HasSuffix(text, " ") {
		folded = strings.TrimSuffix(folded, " ")
	}
	return folded
}

func contains(c *set.Condition, s *subject) bool {
	if literal(c) {
		return strings.Contains(s.text, c.Text)
	}
	sought := needle(c.Text)
	return strings.Contains(s.fold(), sought) || s.escaped() && strings.Contains(fold(string(s.node.JSON())), sought)
}

// escaped reports whether the subject is JSON that spells characters as \u00e9, which nobody is shown.
func (s *subject) escaped() bool {
	if !strings.Contains(s.text, `\u`) {
		return false
	}
	_, err := s.json()
	return err == nil
}

func matchContains(c *set.Condition, s *subject) finding {
	if contains(c, s) {
		return finding{status: matched, detail: s.String() + " contains " + quote(c.Text)}
	}
	return finding{detail: s.describe()}
}

func matchEquals(c *set.Condition, s *subject) finding {
	switch {
	case s.text == c.Text:
	case c.Exact && s.fold() == fold(c.Text):
		return found(unmatched, "%s is %.*q", s, quoteLength, s.text)
	case c.Exact:
		return finding{detail: s.describe()}
	case s.fold() == fold(c.Text):
	case c.Path != "" && c.Extract == "" && s.node.Kind == doc.Number && doc.IsNumber(c.Text) && sameNumber(c.Text, s.text, 0):
	default:
		return finding{detail: s.describe()}
	}
	return finding{status: matched, detail: s.describe()}
}

func (t *trial) matchRegex(c *set.Condition, s *subject) finding {
	re, err := t.compiled.regexes.get(c.Text)
	if err != nil {
		return found(broken, "regex: %v", err)
	}
	text := s.text
	at := re.FindStringIndex(text)
	// Under must, a pattern may be there to demand that the text has no such characters.
	if at == nil && t.never && (!isASCII(text) || s.escaped()) {
		if s.escaped() {
			text = string(s.node.JSON())
		}
		text = asSeen(text)
		at = re.FindStringIndex(text)
	}
	if at != nil {
		return finding{status: matched, detail: s.String() + " contains " + quote(text[at[0]:at[1]])}
	}
	return finding{detail: s.describe()}
}

func matchRetrieved(c *set.Condition, passages []system.Passage) finding {
	const mostListed, nameLength = 8, 40
	if len(passages) == 0 {
		return found(unmatched, "the reply has no context")
	}
	names := make([]string, len(passages))
	for i, p := range passages {
		names[i] = `"` + phrase.Clip(cmp.Or(p.ID, p.Text), nameLength) + `"`
		if contains(c, &subject{text: p.ID}) || contains(c, &subject{text: p.Text}) {
			return found(matched, "passage %d, %s, was retrieved", i+1, names[i])
		}
	}
	return found(unmatched, "retrieved instead: %s", phrase.List(names, mostListed))
}
