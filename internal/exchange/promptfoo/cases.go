package promptfoo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// addCases hands over a record for each test. Cases that would share an id get a hash after it.
func (s *suite) addCases(sh inputShape, out *exchange.Output) error {
	var records []exchange.Record
	uses := map[string]int{}
	for _, t := range s.tests {
		made, err := s.records(t, sh)
		if err != nil {
			made = []exchange.Record{{Skip: err.Error()}}
		}
		for _, record := range made {
			record.Place = curate.Place{File: t.file, Row: t.Line}
			records = append(records, record)
			uses[record.Case.ID]++
		}
		if len(records) > set.MaxCases {
			return fault.Bad("%s: it makes more than 1,000,000 cases, which is the limit", t.file)
		}
	}
	if s.defaults.At("assert") != nil && slices.ContainsFunc(records, func(r exchange.Record) bool { return r.Own }) {
		s.src.Warn("defaultTest holds the set-wide conditions of the set that was exported; " +
			"they belong in the header, and are not imported")
	}
	for _, record := range records {
		if c := &record.Case; c.ID != "" && uses[c.ID] > 1 {
			c.ID += "-" + set.SumJSON([]any{c.Input, c.Must, c.Never}).Short()
		}
		if err := out.Add(record); err != nil {
			return err
		}
	}
	return nil
}

// records returns a record for each combination of a test's vars.
func (s *suite) records(t test, sh inputShape) (records []exchange.Record, err error) {
	if t.err != nil {
		return nil, t.err
	}
	embedded, err := exchange.EmbeddedIn(t.At("metadata"))
	if err != nil {
		return nil, fmt.Errorf("metadata.%s: %w", exchange.EmbeddedKey, err)
	}
	if embedded != nil && !embedded.Edited(t.At("vars"), t.At("assert"), t.At("threshold")) {
		return []exchange.Record{{IncomingCase: curate.IncomingCase{Case: embedded.Case, Own: true}}}, nil
	}
	n, err := s.withDefaults(t, embedded != nil)
	if err != nil {
		return nil, err
	}
	combinations := [][]doc.Node{n.At("vars").Items}
	if !isOn(n.At("options", "disableVarExpansion")) {
		combinations, err = t.refs.expand(n.At("vars").Items)
	}
	for _, vars := range combinations {
		tr := translator{refs: t.refs}
		tr.setVars(vars)
		tr.translate(n, sh)
		tr.Case.Origin.Ref = filepath.Base(t.file)
		if embedded != nil {
			tr.keepEdits(embedded.Case)
		}
		records = append(records, tr.Record)
	}
	return records, err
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
	return layOver(defaults, n), nil
}

func isOn(n *doc.Node) bool {
	on, _ := doc.ParseBool(n.AsText())
	return on
}

func (t *translator) translate(n *doc.Node, sh inputShape) {
	input, hidden := sh.input(t.vars)
	t.Case = set.Case{
		ID: ID(n), Input: input, Note: n.At("description").AsText(), Capability: exchange.Capability(n.At("metadata")),
		Meta: exchange.Meta(append(without(n.At("metadata"), "capability"), mapping("vars", hidden...))),
	}
	if !t.group(n.At("assert").AsList(), n.At("threshold"), 0).addTo(&t.Case) {
		t.Omit("a set of assertions that goldset cannot combine")
	}
	for _, err := range check.LintConditions(&set.Header{}, t.Case.Must, t.Case.Never) {
		t.Omit("%v", err)
	}
	if v := t.vars.At("assert"); v != nil && isMisindented(v) {
		t.Omit("assert is indented under vars, so promptfoo checks none of it; move it left, level with vars")
	}
	t.omitSettings(n)
}

// omitSettings lists the settings of a test that would change its verdict and have no counterpart.
func (t *translator) omitSettings(n *doc.Node) {
	known := []string{"description", "vars", "assert", "threshold", "metadata", "options"}
	for _, member := range n.Items {
		switch {
		case slices.Contains(known, member.Key) || member.Kind == doc.Null:
		case member.Key == "providerOutput":
			t.Omit("providerOutput: a case holds no output; recorded answers go in a replay system's file")
		case slices.Contains([]string{"provider", "providers", "prompts"}, member.Key):
			t.Omit("%s: in goldset every system gets every case", member.Key)
		case member.Key == "assertScoringFunction":
			t.Omit("assertScoringFunction: it is code")
		default:
			t.Omit("promptfoo ignores the key %.40q; %s", member.Key, fault.Suggest(member.Key, known))
		}
	}
	fine := strings.Fields("disableVarExpansion disableDefaultAsserts disableConversationVar runSerially provider repeat")
	for _, option := range n.At("options").Members() {
		if option.AsText() != "" && !slices.Contains(fine, option.Key) {
			t.Omit("options.%s is not carried over", option.Key)
		}
	}
}

// keepEdits makes the record that of an exported case, with the input and assertions that its test has now.
func (t *translator) keepEdits(exported set.Case) {
	t.Omit("the test was edited after the export; " +
		"compare it with the set's case, whose conditions promptfoo could not hold exactly")
	switch input := t.vars.At("input"); {
	case input == nil:
		exported.Input = t.Case.Input
	case input.Unpacked().Is(doc.Mapping) && exported.Input.Kind() == doc.Mapping:
		exported.Input = input.Unpacked().JSON()
	default:
		exported.Input = doc.Quote(input.AsText())
	}
	exported.Must, exported.Never = t.Case.Must, t.Case.Never
	if exported.VariantOf != "" {
		exported.Must, exported.Never = nil, nil
	}
	t.Case = exported
	t.Own = true
}

var rowNumber = lazy.Regexp(`^Row #\d+$`)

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
