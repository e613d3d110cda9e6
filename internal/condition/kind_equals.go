package condition

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// Equals matches an answer that is the text.
const Equals Kind = "equals"

var equalsKind = definition{
	name:        Equals,
	takes:       modifiersTaken{selectors: true, exact: "letter for letter"},
	description: "The output is this text, whatever its letter case, quotes and white space.",
	empty:       func(*Condition) bool { return false }, // "" asks for silence
	short:       nameAndQuotedText,
	words:       func(c Condition) string { return "Is exactly " + curlyQuoted(c.Text) },
	choice:      "Is exactly",
	reads:       findsInAnswer,
	match:       matchEquals,
}

func matchEquals(_ *Trial, c *Condition, s *Subject) Finding {
	if s.Text == c.Text {
		return Finding{Status: Matched, Detail: s.describe()}
	}
	alike := s.fold() == fold(c.Text)
	if c.Exact && alike { // escapes show a difference that the eye would miss
		return Found(Unmatched, "%s is %.*q", s, quoteLength, s.Text)
	}
	numbers := c.Path != "" && c.Extract == "" && s.node.Kind == doc.Number && doc.IsNumber(c.Text)
	return MatchedIf(!c.Exact && (alike || numbers && sameNumber(c.Text, s.Text, 0)), s.describe())
}

// ClassKey returns the form in which two spellings of one class are equal.
func ClassKey(name string) string { return strings.TrimSpace(fold(name)) }

// Predicted returns the ClassKey of what an answer gives where an equals condition looks.
// It is "" if there is nothing, or no one thing, or only a spelling that the condition refuses.
func (t *Trial) Predicted(c *Condition, s *Subject) string {
	parts, _ := t.Narrow(c, s)
	for _, part := range parts {
		if t.Match(c, part).Status == Matched {
			return ClassKey(c.Text)
		}
	}
	if len(parts) != 1 || ClassKey(parts[0].Text) == ClassKey(c.Text) {
		return ""
	}
	return ClassKey(parts[0].Text)
}
