package promptfoo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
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
		if v.Kind == doc.List && len(v.Items) > 0 && v.Items[0].Kind == doc.Text {
			values = v.Items
		} else if v.Kind == doc.Text && strings.HasPrefix(v.Text, filePrefix) {
			if paths, _ := f.find(v.Text); len(paths) > 1 {
				values = nil
				for _, path := range paths {
					values = append(values, text("", filePrefix+resolved(path)))
				}
			}
		}
		if len(combinations)*len(values) > mostExpansions {
			return nil, errors.New("its lists of vars make more than 10,000 tests, which is the limit")
		}
		var longer [][]doc.Node
		for _, combination := range combinations {
			for i, value := range values {
				if value.Key = v.Key; i < len(values)-1 {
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

// resolve loads and renders the vars that are text, as promptfoo does before it fills a prompt.
func (t *translator) resolve(vars []doc.Node) {
	t.vars = &doc.Node{Kind: doc.Mapping, Items: slices.Clone(vars)}
	var templates []*doc.Node
	for i := range t.vars.Items {
		v := &t.vars.Items[i]
		if v.Kind != doc.Text {
			continue
		}
		if strings.HasPrefix(v.Text, filePrefix) || strings.HasPrefix(v.Text, "package:") {
			if content, err := t.refs.varFile(v.Text); err != nil {
				t.lose("var %s: %v", v.Key, err)
			} else {
				v.Text = content
			}
		}
		if v.Text = strings.TrimSuffix(v.Text, "\n"); strings.Contains(v.Text, "{") {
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
			noteNames(mentioned, v.Text)
			for name := range mentioned {
				if unrendered[name] {
					return false
				}
			}
			rendered, err := render(v.Text, t.vars)
			if err == nil {
				v.Text = rendered
			} else if !errors.Is(err, errUndefined) { // promptfoo, too, leaves such a var as it is
				t.lose("var %s: %v", v.Key, err)
			}
			return true
		})
	}
}

func (f folder) varFile(reference string) (string, error) {
	path, err := f.one(reference)
	if err != nil {
		return "", err
	}
	if hasExt(path, ".yaml", ".yml") {
		n, err := loadFile(path)
		return n.AsText(), err
	}
	content, err := readText(path)
	return strings.TrimSpace(content), err
}

// shape says which vars the system sees, and how.
type shape struct {
	hidden map[string]bool // only assertions use them, so they may hold the answer
	names  []string        // the others
	lone   bool            // there is one other, always text, and it is the input by itself
}

func (s *suite) shape(prompts []prompt, known bool) shape {
	shown, asserted := map[string]bool{}, map[string]bool{}
	noteNames(shown, s.config.At("providers").AsText())
	for _, p := range prompts {
		noteNames(shown, p.system+p.user+p.raw)
	}
	tests := append([]test{{Node: s.defaults, refs: s.refs}}, s.tests...)
	var vars []doc.Node
	for _, t := range tests {
		if t.Node == nil || t.skip != "" {
			continue
		}
		if n, err := t.refs.withVars(t.Node); err == nil {
			noteNames(asserted, n.At("assert").AsText())
			noteNames(shown, n.At("vars").AsText())
			vars = append(vars, n.At("vars").Items...)
		}
	}
	noteNames(asserted, s.config.At("assertionTemplates").AsText())
	sh := shape{hidden: map[string]bool{}, lone: true}
	seen, respelt := map[string]bool{}, map[string]bool{}
	for _, v := range vars {
		if slid(&v) || known && asserted[v.Key] && !shown[v.Key] {
			sh.hidden[v.Key] = true
			continue
		}
		if v.Kind == doc.Number && jsString(&v) != v.Text && !respelt[v.Key] {
			respelt[v.Key] = true
			s.note("promptfoo sends the var %s as a number, so %s as %s; goldset does not round or respell it, and verdicts may differ", v.Key, v.Text, jsString(&v))
		}
		sh.lone = sh.lone && (v.Scalar() || v.Kind == doc.List && len(v.Items) > 0 && v.Items[0].Kind == doc.Text)
		if !seen[v.Key] {
			seen[v.Key], sh.names = true, append(sh.names, v.Key)
			if !known && asserted[v.Key] {
				s.note("assertions use the var %s, and it is in the input too; if it holds the answer, take it out before a system sees it", v.Key)
			}
		}
	}
	sh.lone = sh.lone && len(sh.names) == 1
	return sh
}

// slid reports whether a var is really the test's assertions, indented too far.
func slid(v *doc.Node) bool {
	return v.Key == "assert" && slices.ContainsFunc(v.AsList(), func(n doc.Node) bool { return n.At("type") != nil })
}

// input returns what the system sees of a test's vars, and the rest.
func (sh shape) input(vars *doc.Node) (input doc.JSON, hidden []doc.Node) {
	shown := mapping("")
	for _, v := range vars.Items {
		if sh.hidden[v.Key] {
			hidden = append(hidden, v)
		} else {
			shown.Items = append(shown.Items, v)
		}
	}
	if sh.lone && len(shown.Items) == 1 {
		return doc.Quote(shown.Items[0].AsText()), hidden
	}
	return shown.JSON(), hidden
}

func (sh shape) mapping() []exchange.Mapped {
	return []exchange.Mapped{
		{Field: "input", Column: fmt.Sprintf("vars (%s)", strings.Join(sh.names, ", "))},
		{Field: "must, never", Column: "assert"},
	}
}
