// Package promptfoo reads and writes promptfoo's configs and files of tests.
package promptfoo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
)

// Format is a config, or a file of tests in YAML, JSON, JSONL, CSV or xlsx.
func Format() exchange.Format {
	return exchange.Format{Name: "promptfoo", Recognise: recognise, Read: read}
}

var yamlKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:tests|defaultTest|prompts|providers|scenarios|(?:- +|  )?(?:vars|assert)) *:`)
})

func recognise(src *exchange.Source) bool {
	if src.IsJSON() {
		first := src.First()
		return first.At("vars").Is(doc.Mapping) || first.At("assert").Is(doc.List) ||
			first.Either("tests", "scenarios") != nil && (first.Either("prompts", "providers", "defaultTest") != nil || holdsTests(first.At("tests")))
	}
	return isYAML(src) || hasExpectedColumn(src)
}

func holdsTests(n *doc.Node) bool {
	return slices.ContainsFunc(n.AsList(), func(test doc.Node) bool { return test.Either("vars", "assert") != nil })
}

func isYAML(src *exchange.Source) bool {
	return !hasExt(src.Ext(), ".csv", ".tsv", ".xlsx") && yamlKeys().Match(src.Head)
}

// suite is a config with the files that it names read in.
type suite struct {
	options  exchange.Options
	refs     *references
	config   *doc.Node // nil for a file of tests alone
	defaults *doc.Node
	tests    []test
	notes    []string
	read     []string // the files of tests being read, outermost first
}

// test is one entry under tests, or the reason why it makes none.
type test struct {
	*doc.Node
	file string
	refs *references
	skip string
}

func (s *suite) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func read(src *exchange.Source, emit func(exchange.Record) error) (exchange.Extras, error) {
	s := &suite{options: src.Options, refs: &references{folder: folder{filepath.Dir(src.Path)}}}
	if err := s.readSource(src); err != nil {
		return exchange.Extras{}, err
	}
	if len(s.tests) == 0 {
		return exchange.Extras{}, fault.Bad("%s: it has no promptfoo tests", src.Name)
	}
	prompts, known := s.prompts()
	shape := s.shape(prompts, known)
	if err := s.emit(shape, emit); err != nil {
		return exchange.Extras{}, err
	}
	systems := s.systems(prompts, shape)
	return exchange.Extras{Systems: systems, Mapping: shape.mapping(), Notes: s.notes}, nil
}

func (s *suite) readSource(src *exchange.Source) error {
	if !src.IsJSON() && !isYAML(src) && !hasExt(src.Ext(), ".yaml", ".yml") {
		return s.readTable(src)
	}
	root, err := readTree(src)
	if err != nil {
		return err
	}
	refs := &references{folder: s.refs.folder, root: root}
	if len(s.read) > 0 || root.Either("tests", "scenarios", "prompts", "providers") == nil {
		return s.addTests(cmp.Or(root.At("tests"), root), src.Name, refs)
	}
	s.config, s.refs = root, refs
	if s.defaults, err = s.loaded(root.At("defaultTest")); err != nil {
		return src.Fail(root.At("defaultTest").Line, "defaultTest: %v", err)
	}
	for _, key := range []string{"extensions", "redteam", "derivedMetrics", "nunjucksFilters"} {
		if n := root.At(key); n != nil && n.AsText() != "[]" {
			s.note("%s:%d: %s is not carried over", src.Name, n.Line, key)
		}
	}
	if err := s.addTests(root.At("tests"), src.Name, refs); err != nil {
		return err
	}
	return s.addScenarios(src.Name)
}

func readTree(src *exchange.Source) (*doc.Node, error) {
	if src.IsJSON() && !hasExt(src.Ext(), ".yaml", ".yml") {
		values := list("")
		for n, err := range src.Values() {
			if err != nil {
				return nil, err
			}
			values.Items = append(values.Items, *n)
		}
		if len(values.Items) == 1 {
			return &values.Items[0], nil
		}
		return &values, nil
	}
	data, err := src.Whole()
	if err != nil {
		return nil, err
	}
	root, err := parse(data)
	if err != nil {
		return nil, src.Explain(err)
	}
	return root, nil
}

// loaded returns n, or what it points to or names.
func (s *suite) loaded(n *doc.Node) (*doc.Node, error) {
	if n.Is(doc.Text) {
		return s.refs.load(n.Text)
	}
	return s.refs.follow(n)
}

func (s *suite) addTests(entries *doc.Node, file string, refs *references) error {
	for _, entry := range entries.AsList() {
		n, err := refs.follow(&entry)
		skip := func(err error) { s.tests = append(s.tests, test{Node: &entry, file: file, skip: err.Error()}) }
		switch {
		case err != nil:
			skip(err)
		case n.Is(doc.Text) || n.At("path") != nil:
			paths, err := refs.find(cmp.Or(n.At("path"), n).AsText())
			if err != nil {
				skip(err)
			}
			for _, path := range paths {
				if err := s.addFile(path); err != nil {
					return err
				}
			}
		case n.Is(doc.Mapping):
			s.tests = append(s.tests, test{Node: n, file: file, refs: refs})
		case n.Is(doc.List) && entry.Kind == doc.Mapping && holdsTests(n):
			for i := range n.Items {
				s.tests = append(s.tests, test{Node: &n.Items[i], file: file, refs: refs})
			}
		default:
			skip(fmt.Errorf("a test must be a mapping with vars and assert, not %s", entry.Kind))
		}
	}
	return nil
}

func (s *suite) addFile(path string) error {
	if len(s.read) > 1 {
		return fault.Bad("%s: files of tests name each other: %s", path, strings.Join(s.read, ", ")).
			WithHint("list every file under the config's tests")
	}
	src, err := exchange.Open(path, nil, s.options)
	if err != nil {
		return err
	}
	defer src.Close()
	s.read = append(s.read, path)
	defer func() { s.read = s.read[:len(s.read)-1] }()
	return s.readSource(src)
}

// addScenarios adds each scenario's tests once for each of its configs.
func (s *suite) addScenarios(file string) error {
	for _, entry := range s.config.At("scenarios").AsList() {
		scenarios, err := s.loaded(&entry)
		if err != nil {
			s.tests = append(s.tests, test{Node: &entry, file: file, skip: err.Error()})
		}
		for _, scenario := range scenarios.AsList() {
			if err := s.addScenario(&scenario, file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *suite) addScenario(scenario *doc.Node, file string) error {
	var parts [2][]test
	for i, key := range []string{"config", "tests"} {
		start := len(s.tests)
		if err := s.addTests(cmp.Or(scenario.At(key), &doc.Node{Kind: doc.Mapping, Line: scenario.Line}), file, s.refs); err != nil {
			return err
		}
		parts[i], s.tests = slices.Clone(s.tests[start:]), s.tests[:start]
	}
	if len(parts[0])*len(parts[1]) > mostExpansions {
		return fault.Bad("%s:%d: the scenario makes more than 10,000 tests, which is the limit", file, scenario.Line)
	}
	for _, config := range parts[0] {
		for _, t := range parts[1] {
			t.Node, t.skip = over(config.Node, t.Node), cmp.Or(config.skip, t.skip)
			s.tests = append(s.tests, t)
		}
	}
	return nil
}

// over lays a test over defaults: assertions add up, mappings merge one level
// deep, and otherwise the test wins.
func over(defaults, n *doc.Node) *doc.Node {
	combined := []doc.Node{list("assert", slices.Concat(defaults.At("assert").AsList(), n.At("assert").AsList())...)}
	for _, key := range []string{"vars", "options", "metadata"} {
		if own := n.At(key); own == nil || own.Kind == doc.Mapping {
			combined = append(combined, mapping(key, merge(defaults.At(key).Members(), own.Members())...))
		}
	}
	return &doc.Node{Kind: doc.Mapping, Line: n.Line, Items: merge(merge(defaults.Members(), n.Members()), combined)}
}
