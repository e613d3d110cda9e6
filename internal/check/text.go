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
// at each end. It uses NFC, since NFKC would turn 10² into 102.
func fold(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		text = norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))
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
	if c.Exact {
		return strings.Contains(s.text, c.Text)
	}
	return strings.Contains(s.fold(), needle(c.Text))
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
	if at := re.FindStringIndex(s.text); at != nil {
		return finding{status: matched, detail: s.String() + " contains " + quote(s.text[at[0]:at[1]])}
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
