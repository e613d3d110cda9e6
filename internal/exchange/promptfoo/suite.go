// Package promptfoo reads and writes promptfoo's configs and files of tests.
package promptfoo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
)

var yamlKeys = lazy.Regexp(`(?m)^(?:tests|defaultTest|prompts|providers|scenarios|(?:- +|  )?(?:vars|assert)) *:`)

// Recognise reports whether a source is a config, or a file of tests in YAML, JSON, JSONL, CSV or xlsx.
func Recognise(src *exchange.Source) bool {
	if !src.IsJSON {
		return isYAML(src) || hasExpectedColumn(src)
	}
	first := src.First()
	isConfig := first.Either("tests", "scenarios") != nil && first.Either("prompts", "providers", "defaultTest") != nil
	return isConfig || holdsTests(first.At("tests")) || first.At("vars").Is(doc.Mapping) || first.At("assert").Is(doc.List)
}

func holdsTests(n *doc.Node) bool {
	return slices.ContainsFunc(n.AsList(), func(test doc.Node) bool { return test.Either("vars", "assert") != nil })
}

func isYAML(src *exchange.Source) bool {
	return !hasExt(src.Ext, ".csv", ".tsv", ".xlsx") && yamlKeys().Match(src.Head)
}

// suite is a config with the files that it names read in.
type suite struct {
	src      *exchange.Source // the file that the user named
	refs     *references
	config   *doc.Node // nil for a file of tests alone
	defaults *doc.Node
	tests    []test
	reading  []string // the files of tests being read, outermost first
}

// test is one entry under tests.
type test struct {
	*doc.Node
	file string
	refs *references
	err  error // why it makes no case
}

// Read makes cases of the tests, and systems of a config's prompts and providers.
func Read(src *exchange.Source, out *exchange.Output) error {
	s := &suite{src: src, refs: &references{folder: folder{filepath.Dir(src.Path)}}}
	if err := s.readSource(src); err != nil {
		return err
	}
	if len(s.tests) == 0 {
		return fault.Bad("%s: it has no promptfoo tests", src.Name)
	}
	prompts, known := s.prompts()
	shape := s.shape(prompts, known)
	if err := s.addCases(shape, out); err != nil {
		return err
	}
	out.Systems = s.systems(prompts, shape)
	out.Mapping = []exchange.Mapped{
		{Field: "input", Column: "vars (" + strings.Join(shape.names, ", ") + ")"},
		{Field: "must, never", Column: "assert"},
	}
	return nil
}

func (s *suite) readSource(src *exchange.Source) error {
	if !src.IsJSON && !isYAML(src) && !hasExt(src.Ext, ".yaml", ".yml") {
		return s.readTable(src)
	}
	root, err := readTree(src)
	if err != nil {
		return err
	}
	refs := &references{folder: s.refs.folder, root: root}
	if len(s.reading) > 0 || root.Either("tests", "scenarios", "prompts", "providers") == nil {
		return s.addTests(cmp.Or(root.At("tests"), root), src.Name, refs)
	}
	s.config, s.refs = root, refs
	if s.defaults, err = s.resolve(root.At("defaultTest")); err != nil {
		return src.Fail(root.At("defaultTest").Line, "defaultTest: %v", err)
	}
	for _, key := range []string{"extensions", "redteam", "derivedMetrics", "nunjucksFilters"} {
		if n := root.At(key); n != nil && n.AsText() != "[]" {
			s.src.Warn("%s:%d: %s is not carried over", src.Name, n.Line, key)
		}
	}
	if err := s.addTests(root.At("tests"), src.Name, refs); err != nil {
		return err
	}
	return s.addScenarios(src.Name)
}

func readTree(src *exchange.Source) (*doc.Node, error) {
	if !src.IsJSON || hasExt(src.Ext, ".yaml", ".yml") {
		data, err := src.Whole()
		if err != nil {
			return nil, err
		}
		root, err := parse(data)
		return root, src.Explain(err)
	}
	var values []doc.Node
	err := src.EachValue(func(n *doc.Node) error {
		values = append(values, *n)
		return nil
	})
	return oneOrList(values), err
}

// resolve returns n, or what it points to or names.
func (s *suite) resolve(n *doc.Node) (*doc.Node, error) {
	if n.Is(doc.Text) {
		return s.refs.load(n.Text)
	}
	return s.refs.follow(n)
}

func (s *suite) addTests(entries *doc.Node, file string, refs *references) error {
	for _, entry := range entries.AsList() {
		var paths []string
		n, err := refs.follow(&entry)
		switch {
		case err != nil:
		case n.Is(doc.Text) || n.At("path") != nil:
			paths, err = refs.find(cmp.Or(n.At("path"), n).AsText())
		case n.Is(doc.Mapping) || entry.Kind == doc.Mapping && holdsTests(n): // a $ref may point to a list
			for _, item := range n.AsList() {
				s.tests = append(s.tests, test{Node: &item, file: file, refs: refs})
			}
		default:
			err = fmt.Errorf("a test must be a mapping with vars and assert, not %s", entry.Kind)
		}
		if err != nil {
			s.tests = append(s.tests, test{Node: &entry, file: file, err: err})
		}
		for _, path := range paths {
			if err := s.addFile(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *suite) addFile(path string) error {
	if len(s.reading) > 1 {
		return fault.Bad("%s: files of tests name each other: %s", path, strings.Join(s.reading, ", ")).
			WithHint("list every file under the config's tests")
	}
	src, err := exchange.Open(path, nil, s.src.Options)
	if err != nil {
		return err
	}
	defer src.Close()
	s.reading = append(s.reading, path)
	defer func() { s.reading = s.reading[:len(s.reading)-1] }()
	return s.readSource(src)
}

// addScenarios adds each scenario's tests once for each of its configs.
func (s *suite) addScenarios(file string) error {
	for _, entry := range s.config.At("scenarios").AsList() {
		scenarios, err := s.resolve(&entry)
		if err != nil {
			s.tests = append(s.tests, test{Node: &entry, file: file, err: err})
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
	var parts [2][]test // its configs, which are read as tests are, and its tests
	for i, key := range []string{"config", "tests"} {
		start := len(s.tests)
		entries := cmp.Or(scenario.At(key), &doc.Node{Kind: doc.Mapping, Line: scenario.Line})
		if err := s.addTests(entries, file, s.refs); err != nil {
			return err
		}
		parts[i] = slices.Clone(s.tests[start:])
		s.tests = s.tests[:start]
	}
	if len(parts[0])*len(parts[1]) > mostExpansions {
		return fault.Bad("%s:%d: the scenario makes more than 10,000 tests, which is the limit", file, scenario.Line)
	}
	for _, config := range parts[0] {
		for _, t := range parts[1] {
			t.Node = layOver(config.Node, t.Node)
			t.err = cmp.Or(config.err, t.err)
			s.tests = append(s.tests, t)
		}
	}
	return nil
}

// layOver lays a test over defaults: assertions add up, mappings merge one level
// deep, and otherwise the test wins.
func layOver(defaults, n *doc.Node) *doc.Node {
	combined := []doc.Node{list("assert", slices.Concat(defaults.At("assert").AsList(), n.At("assert").AsList())...)}
	for _, key := range []string{"vars", "options", "metadata"} {
		if own := n.At(key); own == nil || own.Kind == doc.Mapping {
			combined = append(combined, mapping(key, merge(defaults.At(key).Members(), own.Members())...))
		}
	}
	return &doc.Node{Kind: doc.Mapping, Line: n.Line, Items: merge(merge(defaults.Members(), n.Members()), combined)}
}
