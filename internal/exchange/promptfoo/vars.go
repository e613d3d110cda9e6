package promptfoo

import (
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
)

const mostExpansions = 10_000

// withVars returns a test whose vars are a mapping, read from the files that it names.
func (r *references) withVars(n *doc.Node) (*doc.Node, error) {
	vars, err := r.follow(n.At("vars"))
	if err != nil {
		return nil, err
	}
	var members []doc.Node
	for _, source := range vars.AsList() {
		loaded := &source
		if source.Kind == doc.Text {
			if loaded, err = r.load(source.Text); err != nil {
				return nil, err
			}
		}
		if !loaded.Is(doc.Mapping) {
			return nil, errors.New("vars must be a mapping of names to values, or name a YAML file with one")
		}
		members = merge(members, loaded.Items)
	}
	asserts, err := r.follow(n.At("assert"))
	own := []doc.Node{mapping("vars", members...), list("assert", asserts.AsList()...)}
	return &doc.Node{Kind: doc.Mapping, Line: n.Line, Items: merge(n.Members(), own)}, err
}

// expand returns a mapping of vars for each combination of their values: a list
// that starts with text stands for its items, and a glob for its files.
func (f folder) expand(vars []doc.Node) ([][]doc.Node, error) {
	combinations := [][]doc.Node{nil}
	for _, v := range vars {
		values := []doc.Node{v}
		if expands(v) {
			values = v.Items
		} else if v.Kind == doc.Text && strings.HasPrefix(v.Text, filePrefix) {
			if paths, _ := f.find(v.Text); len(paths) > 1 {
				values = lists.Map(paths, func(path string) doc.Node { return text("", filePrefix+disk.Resolved(path)) })
			}
		}
		if len(combinations)*len(values) > mostExpansions {
			return nil, errors.New("its lists of vars make more than 10,000 tests, which is the limit")
		}
		var longer [][]doc.Node
		for _, combination := range combinations {
			for i, value := range values {
				value.Key = v.Key
				if i < len(values)-1 { // only the last may grow the slice in place
					longer = append(longer, append(slices.Clip(combination), value))
				} else {
					longer = append(longer, append(combination, value))
				}
			}
		}
		combinations = longer
	}
	return combinations, nil
}

// setVars loads and renders the vars that are text, as promptfoo does before it fills a prompt.
func (t *translator) setVars(vars []doc.Node) {
	t.vars = &doc.Node{Kind: doc.Mapping, Items: slices.Clone(vars)}
	var templates []*doc.Node
	for i := range t.vars.Items {
		v := &t.vars.Items[i]
		if v.Kind != doc.Text {
			continue
		}
		if isReference(v.Text) {
			// A var takes a JSON file's text as it stands.
			if content, err := t.refs.loadAs(v.Text, ".yaml", ".yml"); err != nil {
				t.Omit("var %s: %v", v.Key, err)
			} else {
				v.Text = content.AsText()
			}
		}
		v.Text = strings.TrimSuffix(v.Text, "\n")
		if strings.Contains(v.Text, "{") {
			templates = append(templates, v)
		}
	}
	t.renderVars(templates)
}

// renderVars renders each var once, after those that it mentions.
func (t *translator) renderVars(waiting []*doc.Node) {
	const deepest = 5
	for round := 0; len(waiting) > 0; round++ {
		unrendered := map[string]bool{}
		for _, v := range waiting {
			unrendered[v.Key] = round < deepest
		}
		waiting = slices.DeleteFunc(waiting, func(v *doc.Node) bool {
			mentioned := map[string]bool{}
			addNames(mentioned, v.Text)
			for name := range mentioned {
				if unrendered[name] {
					return false
				}
			}
			rendered, err := render(v.Text, t.vars)
			if err == nil {
				v.Text = rendered
			} else if !errors.Is(err, errUndefined) { // promptfoo, too, leaves such a var as it is
				t.Omit("var %s: %v", v.Key, err)
			}
			return true
		})
	}
}

// inputShape says which vars the system sees, and how.
type inputShape struct {
	hidden   map[string]bool // only assertions use them, so they may hold the answer
	names    []string        // the others
	isSingle bool            // there is one other, always text, and it is the input by itself
}

// shape looks at the vars of all tests. known says that the text of every prompt could be read.
func (s *suite) shape(prompts []prompt, known bool) inputShape {
	shown, asserted := map[string]bool{}, map[string]bool{}
	addNames(shown, s.config.At("providers").AsText())
	addNames(asserted, s.config.At("assertionTemplates").AsText())
	for _, p := range prompts {
		addNames(shown, p.system+p.user+p.raw)
	}
	var vars []doc.Node
	for _, t := range append([]test{{Node: s.defaults, refs: s.refs}}, s.tests...) {
		if t.Node == nil || t.err != nil {
			continue
		}
		if n, err := t.refs.withVars(t.Node); err == nil {
			addNames(asserted, n.At("assert").AsText())
			addNames(shown, n.At("vars").AsText())
			vars = append(vars, n.At("vars").Items...)
		}
	}
	sh := inputShape{hidden: map[string]bool{}, isSingle: true}
	seen, warned := map[string]bool{}, map[string]bool{}
	for _, v := range vars {
		if isMisindented(&v) || known && asserted[v.Key] && !shown[v.Key] {
			sh.hidden[v.Key] = true
			continue
		}
		if v.Kind == doc.Number && jsString(&v) != v.Text && !warned[v.Key] {
			warned[v.Key] = true
			s.src.Warn("promptfoo sends the var %s as a number, so %s as %s; "+
				"goldset does not round or respell it, and verdicts may differ", v.Key, v.Text, jsString(&v))
		}
		sh.isSingle = sh.isSingle && (v.Scalar() || expands(v))
		if !seen[v.Key] {
			seen[v.Key] = true
			sh.names = append(sh.names, v.Key)
			if !known && asserted[v.Key] {
				s.src.Warn("assertions use the var %s, and it is in the input too; "+
					"if it holds the answer, take it out before a system sees it", v.Key)
			}
		}
	}
	sh.isSingle = sh.isSingle && len(sh.names) == 1
	return sh
}

// expands reports whether a var is a list that starts with text, each of whose items promptfoo makes a test of.
func expands(v doc.Node) bool {
	return v.Kind == doc.List && len(v.Items) > 0 && v.Items[0].Kind == doc.Text
}

// isMisindented reports whether a var is really the test's assertions, indented too far.
func isMisindented(v *doc.Node) bool {
	return v.Key == "assert" && slices.ContainsFunc(v.AsList(), func(n doc.Node) bool { return n.At("type") != nil })
}

// input returns what the system sees of a test's vars, and the rest.
func (sh inputShape) input(vars *doc.Node) (input doc.JSON, hidden []doc.Node) {
	hidden = lists.Keep(vars.Items, func(v doc.Node) bool { return sh.hidden[v.Key] })
	shown := lists.Keep(vars.Items, func(v doc.Node) bool { return !sh.hidden[v.Key] })
	if sh.isSingle && len(shown) == 1 {
		return doc.Quote(shown[0].AsText()), hidden
	}
	return new(mapping("", shown...)).JSON(), hidden
}
