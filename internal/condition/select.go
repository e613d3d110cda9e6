package condition

import (
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Narrow returns the parts of an answer that a Narrowed condition's path and extract select, or
// else the finding for there being none.
func (t *Trial) Narrow(c *Condition, whole *Subject) (parts []*Subject, lack Finding) {
	parts = []*Subject{whole}
	if c.Path != "" {
		parts, lack = followPath(c, whole)
	}
	if c.Extract != "" && len(parts) > 0 {
		parts, lack = extract(c, whole, parts)
	}
	if len(parts) == 0 && c.Kind == Fields { // every field still counts in the tally, as wrong
		lack.Fields = matchFields(t, c, &Subject{}).Fields
	}
	return parts, lack
}

// extract takes the last match of the condition's pattern from each part that has one.
func extract(c *Condition, whole *Subject, parts []*Subject) ([]*Subject, Finding) {
	re, err := regexes.get(c.Extract)
	if err != nil {
		return nil, Found(Broken, "extract: %v", err)
	}
	var extracts []*Subject
	for _, part := range parts {
		all := re.FindAllStringSubmatchIndex(part.Text, doc.MaxReplyValues+1)
		if len(all) > doc.MaxReplyValues {
			return nil, Found(Broken, "extract is over the limit of %s matches", phrase.Int(doc.MaxReplyValues))
		}
		if len(all) > 0 {
			extracts = append(extracts, whole.part(firstGroup(part.Text, all[len(all)-1]), "the extract"))
		}
	}
	if len(extracts) == 0 {
		return nil, Found(Absent, "extract finds nothing: %s", parts[0].describe())
	}
	return extracts, Finding{}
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

var paths = memo[*jsonpath.Path]{compile: compilePath}

func followPath(c *Condition, whole *Subject) ([]*Subject, Finding) {
	path, err := paths.get(c.Path)
	if err != nil {
		return nil, Found(Broken, "path: %v", err)
	}
	root, err := whole.JSON()
	if err != nil {
		return nil, unreadable(err)
	}
	segments := path.Query().Segments()
	// The first step that may select several values, or -1.
	wildcard := slices.IndexFunc(segments, func(s *spec.Segment) bool { return spec.Query(true, s).Singular() == nil })
	if wildcard >= 0 && len(whole.Text) > mostSelected && len(path.Select(whole.plain())) > mostSelected {
		return nil, Found(Broken, "%s selects more than the limit of %s values", c.Path, phrase.Int(mostSelected))
	}
	nodes := selectNodes(path, root, whole.plain())
	switch {
	case len(nodes) == 0 && (wildcard < 0 || !searchable(segments[:wildcard], whole.plain())):
		return nil, Found(Absent, "there is nothing at %s in %s", c.Path, show(root))
	case len(nodes) == 0 && c.Value.Kind() != doc.List:
		return nil, Found(Unmatched, "%s selects nothing in %s", c.Path, show(root))
	case wildcard >= 0 && (c.Value.Kind() == doc.List || c.Kind.definition().seesList):
		nodes = []doc.Node{{Kind: doc.List, Items: nodes}}
	}
	parts := make([]*Subject, len(nodes))
	size := 0
	for i := range nodes {
		text := nodes[i].JSON().Text()
		size += len(text)
		if size > mostBytes { // a path with .. selects a value and all those around it
			return nil, Found(Broken, "%s selects more than the limit of %d MiB", c.Path, mostBytes>>20)
		}
		parts[i] = whole.part(text, c.Path)
		parts[i].node = &nodes[i]
	}
	return parts, Finding{}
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

// selectNodes returns parts of root itself, which keep their order and their digits.
func selectNodes(path *jsonpath.Path, root *doc.Node, plain any) []doc.Node {
	located := path.SelectLocated(plain)
	located.Sort()
	nodes := make([]doc.Node, len(located))
	members := memberIndex{}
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

// compilePath lets a path leave out its leading "$.".
func compilePath(text string) (*jsonpath.Path, error) {
	text = strings.TrimSpace(text)
	switch {
	case strings.HasPrefix(text, "$"):
	case strings.HasPrefix(text, "["), strings.HasPrefix(text, "."):
		text = "$" + text
	default:
		text = "$." + text
	}
	return jsonpath.Parse(text)
}
