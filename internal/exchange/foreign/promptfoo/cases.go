package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

func (s *suite) emit(sh shape, emit func(exchange.Record) error) error {
	var records []exchange.Record
	named := map[string]int{}
	for _, t := range s.tests {
		made, err := s.records(t, sh)
		if err != nil {
			made = []exchange.Record{{Skip: err.Error()}}
		}
		for _, record := range made {
			record.File, record.Row = t.file, t.Line
			records = append(records, record)
			named[record.Case.ID]++
		}
		if len(records) > set.MaxCases {
			return fault.Bad("%s: it makes more than 1,000,000 cases, which is the limit", t.file)
		}
	}
	if s.defaults.At("assert") != nil && slices.ContainsFunc(records, func(r exchange.Record) bool { return r.Own }) {
		s.note("defaultTest holds the set-wide conditions of the set that was exported; they belong in the header, and are not imported")
	}
	for _, record := range records {
		if c := &record.Case; c.ID != "" && named[c.ID] > 1 {
			c.ID += "-" + set.SumJSON([]any{c.Input, c.Must, c.Never}).Short()
		}
		if err := emit(record); err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) records(t test, sh shape) ([]exchange.Record, error) {
	if t.skip != "" {
		return nil, errors.New(t.skip)
	}
	parcel, err := carry.Unpack(t.At("metadata"))
	if err != nil {
		return nil, fmt.Errorf("metadata.%s: %w", carry.Key, err)
	}
	if parcel != nil && !parcel.Edited(t.At("vars"), t.At("assert"), t.At("threshold")) {
		return []exchange.Record{{Case: parcel.Case, Own: true}}, nil
	}
	n, err := s.withDefaults(t, parcel != nil)
	if err != nil {
		return nil, err
	}
	combinations := [][]doc.Node{n.At("vars").Items}
	if !isOn(n.At("options", "disableVarExpansion")) {
		if combinations, err = t.refs.expand(n.At("vars").Items); err != nil {
			return nil, err
		}
	}
	var records []exchange.Record
	for _, vars := range combinations {
		tr := translator{refs: t.refs}
		tr.resolve(vars)
		c := tr.testCase(n, sh)
		c.Origin.Ref = filepath.Base(t.file)
		if parcel != nil {
			c = tr.edited(parcel.Case, c)
		}
		records = append(records, exchange.Record{Case: c, Lost: tr.lost, Own: parcel != nil})
	}
	return records, nil
}

// withDefaults lays a test over defaultTest. That of an export holds the
// set-wide conditions, which are no case's own.
func (s *suite) withDefaults(t test, exported bool) (*doc.Node, error) {
	n, err := t.refs.withVars(t.Node)
	if err != nil || s.defaults == nil {
		return n, err
	}
	defaults, err := s.refs.withVars(s.defaults)
	if err != nil {
		return nil, fmt.Errorf("defaultTest: %w", err)
	}
	defaults.Items = without(defaults, "description")
	if exported || isOn(n.At("options", "disableDefaultAsserts")) {
		defaults.Items = without(defaults, "assert")
	}
	return over(defaults, n), nil
}

func isOn(n *doc.Node) bool {
	on, _ := doc.ParseBool(n.AsText())
	return on
}

func (t *translator) testCase(n *doc.Node, sh shape) set.Case {
	c := set.Case{ID: ID(n), Note: n.At("description").AsText(), Capability: carry.Capability(n.At("metadata"))}
	input, hidden := sh.input(t.vars)
	c.Input = input
	c.Meta = carry.Meta(append(without(n.At("metadata"), "capability"), mapping("vars", hidden...)))
	if !t.group(n.At("assert").AsList(), n.At("threshold"), 0).addTo(&c) {
		t.lose("a set of assertions that goldset cannot combine")
	}
	for _, err := range check.LintConditions(&set.Header{}, c.Must, c.Never) {
		t.lose("%v", err)
	}
	if v := t.vars.At("assert"); v != nil && slid(v) {
		t.lose("assert is indented under vars, so promptfoo checks none of it; move it left, level with vars")
	}
	t.checkSettings(n)
	return c
}

// checkSettings lists the settings of a test that would change its verdict and have no counterpart.
func (t *translator) checkSettings(n *doc.Node) {
	known := []string{"description", "vars", "assert", "threshold", "metadata", "options"}
	for _, member := range n.Items {
		switch {
		case slices.Contains(known, member.Key) || member.Kind == doc.Null:
		case member.Key == "providerOutput":
			t.lose("providerOutput: a case holds no output; recorded answers go in a replay system's file")
		case slices.Contains([]string{"provider", "providers", "prompts"}, member.Key):
			t.lose("%s: in goldset every system gets every case", member.Key)
		case member.Key == "assertScoringFunction":
			t.lose("assertScoringFunction: it is code")
		default:
			t.lose("promptfoo ignores the key %.40q; %s", member.Key, fault.Suggest(member.Key, known))
		}
	}
	for _, option := range n.At("options").Members() {
		switch option.Key {
		case "disableVarExpansion", "disableDefaultAsserts", "disableConversationVar", "runSerially", "provider", "repeat":
		default:
			if option.AsText() != "" {
				t.lose("options.%s is not carried over", option.Key)
			}
		}
	}
}

// edited returns an exported case with the input and assertions that its test has now.
func (t *translator) edited(exported, now set.Case) set.Case {
	t.lose("the test was edited after the export; compare it with the set's case, whose conditions promptfoo could not hold exactly")
	named := exported.Input.Kind() == doc.Mapping
	exported.Input, exported.Must, exported.Never = now.Input, now.Must, now.Never
	if input := t.vars.At("input"); input.Unpacked().Is(doc.Mapping) && named {
		exported.Input = input.Unpacked().JSON()
	} else if input != nil {
		exported.Input = doc.Quote(input.AsText())
	}
	if exported.VariantOf != "" {
		exported.Must, exported.Never = nil, nil
	}
	return exported
}

var rowNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Row #\d+$`) })

// ID returns the id that a test's description makes, or "" if it has none of its own.
func ID(test *doc.Node) string {
	description := test.At("description").AsText()
	if rowNumber().MatchString(description) {
		return ""
	}
	const longest = 60
	words := strings.Split(sheet.Key(strings.ToLower(curate.RedactText(description))), "_")
	id := ""
	for _, word := range words {
		if len(id)+len(word) > longest {
			return cmp.Or(id, "test-") + set.Sum([]byte(description)).Short()
		}
		id += word + "-"
	}
	return strings.TrimSuffix(id, "-")
}
