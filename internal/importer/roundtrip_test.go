package importer_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const importHeader = "-- goldset.yaml --\nformat: 1\nname: t\nrubric: {policy: Names the rule}\n"

// awkward makes cases out of text that spreadsheets and parsers like to change.
type awkward struct{ *rand.Rand }

func pick[T any](g awkward, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g awkward) text() string {
	var b strings.Builder
	for range 1 + g.IntN(3) {
		b.WriteString(pick(g, "refund", "two words", "=1+1", "'=1+1", "''", "+", "-3", "@me", "- item", "007", "1,50",
			"1e3", "TRUE", "null", "03/04/2026",
			" ", "\t", "\n", "\r", "\r\n", "\u00a0", "\ufeff", "\u2028", "\x00", "\x1b[0m", "\x7f", "\uffff", "\ufffd", "é",
			"e\u0301", "😀", "日本語", "＝",
			`"`, `""`, `"quoted"`, `"a\nb"`, `\`, ",", ";", "|", "{", `{"a":1}`, `["x"]`, "[]", "{{input}}", "<b>&amp;",
			"_x000D_", "_x005F_", "#N/A", "```",
			"contains: x", "judge: ", "State: Ohio", " [criterion: policy]", "user: hi", "id", "Total"))
	}
	return b.String()
}

func (g awkward) words() string { return g.text() + pick(g, "w", "w ", "]") }

func (g awkward) mapping() doc.JSON {
	value := pick(g, doc.Quote(g.text()), "12345678901234567890123", "1.10", "true", "null", `[1,"1"]`, "{}")
	return `{` + doc.Quote(g.text()) + `:` + value + `,"key":` + doc.Quote(g.text()) + `}`
}

func (g awkward) condition() condition.Condition {
	c := pick(g,
		condition.Condition{Kind: condition.Judge, Text: g.words()},
		condition.Condition{Kind: condition.Contains, Text: g.words(), Modifiers: condition.Modifiers{Exact: g.IntN(2) == 0}},
		condition.Condition{Kind: condition.Equals, Text: pick(g, "", g.text()),
			Modifiers: condition.Modifiers{Path: pick(g, "", "a.b[0]")}},
		condition.Condition{Kind: condition.Regex, Text: pick(g, `^\d{1,3}$`, `a, b: [c]`, " ")},
		condition.Condition{Kind: condition.Number, Text: pick(g, "18", "-0.50", "1e3", "1,234"),
			Modifiers: condition.Modifiers{Tolerance: pick(g, 0, 0.01, 1e-9)}},
		condition.Condition{Kind: condition.JSON, Value: pick[doc.JSON](g, "", `{"type":"object"}`)},
		condition.Condition{Kind: condition.Fields, Value: g.mapping()},
		condition.Condition{Kind: condition.Tool, Text: "refund", Value: pick(g, "", g.mapping())},
		condition.Condition{Kind: condition.Any, Any: []condition.Condition{{Kind: condition.Contains, Text: g.words()},
			{Kind: condition.Judge, Text: g.words()}}})
	if c.Kind != condition.Any {
		c.Criterion = pick(g, "", "policy")
	}
	return c
}

func several[T any](g awkward, next func() T) (items []T) {
	for range g.IntN(3) {
		items = append(items, next())
	}
	return items
}

func (g awkward) aCase(n int) set.Case {
	c := set.Case{
		ID: fmt.Sprint(pick(g, "case ", "00", "=", "-"), n), Capability: pick(g, "refunds", "=late, or lost"),
		Input: pick(g, doc.Quote(g.text()), doc.Quote(g.text()), doc.Quote(""), g.mapping()),
		Must:  append(several(g, g.condition), g.condition()), Never: several(g, g.condition),
		Turns: several(g, g.text), Tags: several(g, g.text), Note: pick(g, "", g.text()),
		State: pick(g, "", g.mapping(), doc.Quote(g.text()), "5"), Meta: pick(g, "", g.mapping(), `{"ticket":"007"}`, "[1]"),
		History: several(g, func() set.Message {
			return set.Message{Role: pick(g, set.RoleUser, set.RoleSystem), Content: pick(g, "", g.text())}
		}),
		Solution: set.Answer(pick(g, "", doc.Quote(g.text()), g.mapping())),
		Wrong:    several(g, func() set.Answer { return set.Answer(pick(g, doc.Quote(g.text()), g.mapping())) }),
		Critical: g.IntN(2) == 0, Status: pick(g, set.Active, set.Smoke),
		Burned: pick(g, nil, &set.Burn{Date: "2026-01-02", Reason: g.text()}),
		Origin: pick(g, set.Origin{}, set.Origin{Kind: set.Incident, Date: "2026-03-04", Ref: g.text()}),
	}
	if n%40 == 1 {
		c.Input = doc.Quote(strings.Repeat("😀 "+g.text(), 12_000)) // past the limit of a workbook's cell
	}
	if g.IntN(4) == 0 {
		c.ToolResults = doc.Map[doc.JSON]{{Name: "look_up", Value: g.mapping()}}
	}
	return c
}

func awkwardSet(t *testing.T, seed uint64) *set.Set {
	g := awkward{rand.New(rand.NewPCG(seed, 0))}
	dir := testkit.Tree(t, importHeader)
	var lines bytes.Buffer
	for n := range 80 {
		c := g.aCase(n)
		for _, c := range []set.Case{{ID: c.ID + "v", VariantOf: c.ID, Input: doc.Quote(g.text())}, c}[min(1, n%10):] {
			line, _ := doc.Marshal(c)
			fmt.Fprintln(&lines, line)
		}
	}
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "dev"), 0o755),
		os.WriteFile(filepath.Join(dir, "dev", "cases.jsonl"), lines.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	return openImported(t, dir)
}

func openImported(tb testing.TB, dir string) *set.Set {
	tb.Helper()
	s, err := set.Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func importContent(tb testing.TB, dir string, content []byte, o importer.Options) *importer.Report {
	tb.Helper()
	src, err := exchange.NewSource("stdin", bytes.NewReader(content), exchange.Options{Update: o.Update})
	if err != nil {
		tb.Fatal(err)
	}
	defer src.Close()
	report, err := importer.Cases(tb.Context(), dir, []*exchange.Source{src}, o)
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

func TestExportThenImportChangesNothing(t *testing.T) {
	testkit.Slow(t)
	for seed, format := range []string{"jsonl", "csv", "csv", "xlsx", "xlsx"} {
		t.Run(fmt.Sprint(format, seed), func(t *testing.T) { roundTrip(t, awkwardSet(t, uint64(seed)), format) })
	}
}

func roundTrip(t *testing.T, original *set.Set, format string) {
	exported, err := formats.Export(original, formats.ExportOptions{To: format, Drawers: []set.Drawer{set.Dev}})
	if err != nil {
		t.Fatal(err)
	}
	dir := testkit.Tree(t, importHeader)
	report := importContent(t, dir, exported.Content,
		importer.Options{ImportOptions: curate.ImportOptions{Drawer: set.Dev}})
	imported := openImported(t, dir)
	for _, want := range original.Cases {
		got := imported.Case(want.ID)
		if got == nil {
			t.Fatalf("%s is missing; skipped: %v", want.ID, report.Skipped)
		}
		if got.Digest != want.Digest || set.SumJSON(got.Written()) != set.SumJSON(want.Written()) {
			gotJSON, _ := doc.Marshal(got)
			wantJSON, _ := doc.Marshal(want)
			t.Fatalf("came back as\n%.2000s\nwant\n%.2000s", gotJSON, wantJSON)
		}
	}
	for _, update := range []bool{false, true} {
		again := importContent(t, original.Dir, exported.Content,
			importer.Options{ImportOptions: curate.ImportOptions{Drawer: set.Inbox, Update: update}})
		if again.Duplicates != len(original.Cases) {
			t.Errorf("update %t: %d of %d are duplicates; changes %v, skipped %v", update, again.Duplicates,
				len(original.Cases), again.Changes, again.Skipped)
		}
	}
}
