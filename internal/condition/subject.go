package condition

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Subject is the text that a condition looks at: an answer, or a part of one. Its
// other forms are worked out once, when first needed.
type Subject struct {
	Text string
	Name string // what details call it; "" for the last answer
	Turn int    // from 0

	WithReasoning string // the answer with the reasoning that it came with, if there was any
	Aside         bool   // it is no answer, but was said on the way to one

	folded  string
	node    *doc.Node
	notJSON error
	value   any
}

// part returns a piece of the subject.
func (s *Subject) part(text, name string) *Subject {
	if s.Name != "" {
		name += " in " + s.Name
	}
	return &Subject{Text: text, Name: name, Turn: s.Turn, Aside: s.Aside}
}

func (s *Subject) String() string { return cmp.Or(s.Name, "the output") }

// describe quotes the subject, for a detail.
func (s *Subject) describe() string {
	if strings.TrimSpace(s.Text) == "" {
		return s.String() + " is empty"
	}
	return s.String() + " is " + Quote(s.Text)
}

func (s *Subject) fold() string {
	if s.folded == "" {
		s.folded = fold(s.Text)
	}
	return s.folded
}

// JSON returns the subject as JSON, or an error that says what it is instead.
func (s *Subject) JSON() (*doc.Node, error) {
	if s.node != nil || s.notJSON != nil {
		return s.node, s.notJSON
	}
	text := Unfence(s.Text)
	node, err := doc.ParseReplyJSON([]byte(text))
	switch at, _ := errors.AsType[*doc.Error](err); {
	case err == nil:
		s.node = &node
	case errors.Is(err, doc.ErrTooManyValues):
		s.notJSON = fmt.Errorf("%s cannot be checked: %w", s, err)
	case text == "":
		s.notJSON = fmt.Errorf("%s is empty, not JSON", s)
	case at != nil && (text[0] == '{' || text[0] == '['):
		cause := phrase.Clip(strings.TrimPrefix(at.Message, "not valid JSON: "), quoteLength)
		s.notJSON = fmt.Errorf("%s is not JSON (line %d: %s): %s", s, at.Line, cause, Quote(text))
	default:
		s.notJSON = fmt.Errorf("%s is not JSON: %s", s, Quote(s.Text))
	}
	return s.node, s.notJSON
}

// hasEscapes reports whether the subject is JSON that spells characters as \u00e9, which nobody is shown.
func (s *Subject) hasEscapes() bool {
	if !strings.Contains(s.Text, `\u`) {
		return false
	}
	_, err := s.JSON()
	return err == nil
}

func parse(j doc.JSON) (*doc.Node, error) {
	n, err := doc.ParseReplyJSON([]byte(j))
	return &n, err
}

// unreadable is the finding for JSON that could not be read. Passing a limit is not the system's fault.
func unreadable(err error) Finding {
	if errors.Is(err, doc.ErrTooManyValues) {
		return Found(Broken, "%v", err)
	}
	return Found(Absent, "%v", err)
}

// plain returns a subject that is JSON as maps, slices and json.Number.
func (s *Subject) plain() any {
	if s.value == nil {
		s.value = plainValue(s.node.JSON())
	}
	return s.value
}

// plainValue returns valid JSON in the form that the schema and JSONPath libraries take.
func plainValue(text doc.JSON) any {
	value, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
	return value
}

// Unfence removes a Markdown code fence that is around the whole text.
func Unfence(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") || !strings.HasSuffix(text[3:], text[:3]) {
		return text
	}
	body := strings.Trim(text, text[:1])
	language, rest, _ := strings.Cut(body, "\n")
	if !strings.ContainsAny(language, `{["`) && strings.TrimSpace(rest) != "" {
		body = rest
	} else if len(body) > len("json") && strings.EqualFold(body[:len("json")], "json") {
		body = body[len("json"):]
	}
	return strings.TrimSpace(body)
}
