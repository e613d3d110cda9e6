package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// subject is the text that a condition looks at: the output or a part of it. Its
// other forms are worked out once, when first needed.
type subject struct {
	text string
	name string // what details call it; "" for the only output
	turn int    // from 0

	reasoned string // the answer with the reasoning that it came with, if any
	aside    bool   // it is no answer, but was said on the way to one
	missing  status // absent or broken for an answer that is not there; name then says why

	folded  string
	node    *doc.Node
	notJSON error
	value   any
}

// part returns a piece of the subject.
func (s *subject) part(text, name string) *subject {
	if s.name != "" {
		name += " in " + s.name
	}
	return &subject{text: text, name: name, turn: s.turn, aside: s.aside}
}

func (s *subject) String() string { return cmp.Or(s.name, "the output") }

// describe says what the subject is instead.
func (s *subject) describe() string {
	if strings.TrimSpace(s.text) == "" {
		return s.String() + " is empty"
	}
	return s.String() + " is " + quote(s.text)
}

func (s *subject) fold() string {
	if s.folded == "" {
		s.folded = fold(s.text)
	}
	return s.folded
}

// json returns the subject as JSON, or an error that says what it is instead.
func (s *subject) json() (*doc.Node, error) {
	if s.node != nil || s.notJSON != nil {
		return s.node, s.notJSON
	}
	text := unfence(s.text)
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
		s.notJSON = fmt.Errorf("%s is not JSON (line %d: %s): %s", s, at.Line, cause, quote(text))
	default:
		s.notJSON = fmt.Errorf("%s is not JSON: %s", s, quote(s.text))
	}
	return s.node, s.notJSON
}

// unreadable is the finding for JSON that could not be read. Passing a limit is not the system's fault.
func unreadable(err error) finding {
	if errors.Is(err, doc.ErrTooManyValues) {
		return found(broken, "%v", err)
	}
	return found(absent, "%v", err)
}

// plain returns a subject that is JSON as maps, slices and json.Number.
func (s *subject) plain() any {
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

// unfence removes a Markdown code fence that is around the whole text.
func unfence(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") || !strings.HasSuffix(text[3:], text[:3]) {
		return text
	}
	body := strings.Trim(text, text[:1])
	if language, rest, ok := strings.Cut(body, "\n"); ok && !strings.ContainsAny(language, `{["`) && strings.TrimSpace(rest) != "" {
		body = rest
	} else if len(body) > len("json") && strings.EqualFold(body[:len("json")], "json") {
		body = body[len("json"):]
	}
	return strings.TrimSpace(body)
}

// narrow returns the parts that a condition's path and extract select, or else
// the finding for there being none.
func (t *trial) narrow(c *set.Condition, whole *subject) ([]*subject, finding) {
	parts := []*subject{whole}
	if c.Path != "" {
		var lack finding
		if parts, lack = t.follow(c, whole); len(parts) == 0 || c.Extract == "" {
			return parts, lack
		}
	}
	re, err := t.compiled.regexes.get(c.Extract)
	if err != nil {
		return nil, found(broken, "extract: %v", err)
	}
	var extracts []*subject
	for _, part := range parts {
		all := re.FindAllStringSubmatchIndex(part.text, doc.MaxReplyValues+1)
		if len(all) > doc.MaxReplyValues {
			return nil, found(broken, "extract is over the limit of %s matches", phrase.Int(doc.MaxReplyValues))
		}
		if len(all) > 0 {
			extracts = append(extracts, whole.part(firstGroup(part.text, all[len(all)-1]), "the extract"))
		}
	}
	if len(extracts) == 0 {
		return nil, found(absent, "extract finds nothing: %s", parts[0].describe())
	}
	return extracts, finding{}
}

// firstGroup returns the first group that took part in a match, or the whole
// match of a pattern without groups.
func firstGroup(text string, match []int) string {
	for i := min(2, len(match)-2); i < len(match); i += 2 {
		if match[i] >= 0 {
			return text[match[i]:match[i+1]]
		}
	}
	return ""
}

// mostSelected bounds the values of one path, each of which takes some hundreds of bytes to locate and check.
const mostSelected = 100_000

func (t *trial) follow(c *set.Condition, whole *subject) ([]*subject, finding) {
	path, err := t.compiled.paths.get(c.Path)
	if err != nil {
		return nil, found(broken, "path: %v", err)
	}
	root, err := whole.json()
	if err != nil {
		return nil, unreadable(err)
	}
	segments := path.Query().Segments()
	fixed := slices.IndexFunc(segments, func(s *spec.Segment) bool { return spec.Query(true, s).Singular() == nil })
	if fixed >= 0 && len(whole.text) > mostSelected && len(path.Select(whole.plain())) > mostSelected {
		return nil, found(broken, "%s selects more than the limit of %s values", c.Path, phrase.Int(mostSelected))
	}
	nodes := selectNodes(path, root, whole.plain())
	switch {
	case len(nodes) == 0 && (fixed < 0 || !searchable(segments[:fixed], whole.plain())):
		return nil, found(absent, "there is nothing at %s in %s", c.Path, show(root))
	case len(nodes) == 0 && c.Value.Kind() != doc.List:
		return nil, found(unmatched, "%s selects nothing in %s", c.Path, show(root))
	case fixed >= 0 && takesList(c):
		nodes = []doc.Node{{Kind: doc.List, Items: nodes}}
	}
	parts := make([]*subject, len(nodes))
	size := 0
	for i := range nodes {
		text := nodes[i].JSON().Text()
		if size += len(text); size > mostBytes { // a path with .. selects a value and all those around it
			return nil, found(broken, "%s selects more than the limit of %d MiB", c.Path, mostBytes>>20)
		}
		parts[i] = whole.part(text, c.Path)
		parts[i].node = &nodes[i]
	}
	return parts, finding{}
}

// searchable reports whether the steps before a wildcard lead to a list, a mapping or a null
// member. Text in their place may hold just what is looked for.
func searchable(steps []*spec.Segment, root any) bool {
	for _, value := range spec.Query(true, steps...).Select(nil, root) {
		switch value.(type) {
		case []any, map[string]any:
			return true
		case nil:
			return len(steps) > 0
		}
	}
	return false
}

// takesList reports whether a condition sees all that a wildcard selects as one
// list, and not each value in turn.
func takesList(c *set.Condition) bool {
	return c.Value.Kind() == doc.List || slices.Contains([]set.ConditionKind{set.IsJSON, set.Expr, set.Checker, set.Judge}, c.Kind)
}

// selectNodes returns parts of root itself, which keep their order and their digits.
func selectNodes(path *jsonpath.Path, root *doc.Node, plain any) []doc.Node {
	located := path.SelectLocated(plain)
	located.Sort()
	nodes, members := make([]doc.Node, len(located)), memberIndex{}
	for i, place := range located {
		at := root
		for _, step := range place.Path {
			switch step := step.(type) {
			case spec.Name:
				at = members.get(at, string(step))
			case spec.Index:
				at = &at.Items[step]
			}
		}
		nodes[i] = *at
	}
	return nodes
}

// memberIndex keeps a wildcard over a large mapping from taking quadratic time.
type memberIndex map[*doc.Node]map[string]int

func (m memberIndex) get(mapping *doc.Node, key string) *doc.Node {
	const small = 32
	if len(mapping.Items) <= small {
		return mapping.Get(key)
	}
	if m[mapping] == nil {
		m[mapping] = make(map[string]int, len(mapping.Items))
		for i := range mapping.Items {
			m[mapping][mapping.Items[i].Key] = i
		}
	}
	return &mapping.Items[m[mapping][key]]
}

func compilePath(text string) (*jsonpath.Path, error) {
	switch text = strings.TrimSpace(text); {
	case strings.HasPrefix(text, "$"):
	case strings.HasPrefix(text, "["), strings.HasPrefix(text, "."):
		text = "$" + text
	default:
		text = "$." + text
	}
	return jsonpath.Parse(text)
}

func show(n *doc.Node) string { return phrase.Clip(string(n.JSON()), quoteLength) }
