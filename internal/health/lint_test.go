package health

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// lintTree writes a set in which KEPT stands for a case's bookkeeping, and FULL
// for that and a condition.
func lintTree(t *testing.T, header, files string) string {
	t.Helper()
	const kept = "capability: a, origin: {kind: traffic}, labelled_by: lead, verified: 2026-01-01"
	files = strings.NewReplacer("KEPT", kept, "FULL", "must: [Kind.], "+kept).Replace(files)
	return testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: x\n"+header+"\n"+files)
}

func expectFindings(t *testing.T, dir string, want ...string) {
	t.Helper()
	report, err := Lint(t.Context(), dir, "")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Case))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q\n%v", got, want, report.Findings)
	}
}

func TestLintRules(t *testing.T) {
	t.Setenv("GOLDSET_NOW", "2026-06-01")
	const dev, heldout, inbox = "-- dev/a.yaml --\n", "\n-- heldout/a.yaml --\n", "\n-- inbox/a.yaml --\n"
	for _, test := range []struct {
		name, header, files string
		want                []string
	}{
		{"one input twice", "", dev + "- {id: a, input: x, FULL}\n- {id: b, input: x, FULL}",
			[]string{"warning duplicate-input b"}},
		{"one input in two states", "", dev + "- {id: a, input: x, state: 1, FULL}\n- {id: b, input: x, state: 2, FULL}",
			nil},
		{"a retired case replaced", "", dev + "- {id: a, input: x, status: retired}\n- {id: b, input: x, FULL}", nil},
		{"a retired case is still seen", "",
			dev + "- {id: a, input: x, status: retired}" + heldout + "- {id: b, input: x, FULL}",
			[]string{"error duplicate-input b"}},
		{"a copy in the inbox", "", heldout + "- {id: a, input: x, FULL}" + inbox + "- {id: b, input: x}",
			[]string{"warning duplicate-input b"}},
		{"drafts with no input", "", inbox + "- {id: a}\n- {id: b}", nil},
		{"files that are missing", "",
			inbox + "- {id: a, input: x, files: {f: files/a}}\n- {id: b, input: x, files: {f: files/b}}",
			[]string{"warning bad-file a", "warning bad-file b"}},
		{"only never", "", dev + "- {id: a, input: x, never: [Rude.], KEPT}", []string{"warning only-never a"}},
		{"a condition twice", "", dev + "- {id: a, input: x, must: [{contains: Y}, {contains: y}], KEPT}",
			[]string{"warning duplicate-condition a"}},
		{"a condition for two criteria", "rubric: {p: P, q: Q}",
			dev + "- {id: a, input: x, must: [{contains: y, criterion: p}, {contains: y, criterion: q}], KEPT}", nil},
		{"must and never", "", dev + "- {id: a, input: x, must: [{tool: t}], never: [{tool: t}], KEPT}",
			[]string{"error contradiction a"}},
		{"must and never in the inbox", "", inbox + "- {id: a, input: x, never: [Kind.], FULL}",
			[]string{"warning contradiction a"}},
		{"against the header", "never: [{contains: sorry}]", dev + "- {id: a, input: x, must: [{equals: So sorry}], KEPT}",
			[]string{"error contradiction a"}},
		{"within the header", "must: [Kind.]\nnever: [Kind.]", "", []string{"error contradiction "}},
		{"never is narrower", "", dev + "- {id: a, input: x, must: [{contains: refund}], never: [{contains: no refund}, " +
			"{contains: refund, exact: true}, {contains: refund, path: b}], KEPT}", nil},
		{"a contrast with the same answer", "", dev + "- {id: a, input: x, FULL}\n- {id: b, input: y, contrast_of: a, FULL}",
			[]string{"warning same-contrast b"}},
		{"a bare variant", "", dev + "- {id: a, input: x, FULL}\n- {id: b, input: y, variant_of: a}",
			[]string{"warning missing-field b", "warning unreviewed-variant b"}},
		{"a variation of nothing", "", dev + "- {id: a, input: x, variation: typo, FULL}",
			[]string{"warning missing-field a"}},
		{"expiry", "", dev + "- {id: a, input: x, expires: 2026-05-31, FULL}\n- {id: b, input: y, expires: 2026-06-01, FULL}",
			[]string{"warning expired a"}},
		{"critical but ambiguous", "", dev + "- {id: a, input: x, critical: true, status: ambiguous, FULL}",
			[]string{"warning critical-ambiguous a"}},
		{"an order number", "", inbox + "- id: a\n  input: Café order #123 is late", []string{"warning cut-by-comment a"}},
		{"# in text, and a comment", "",
			inbox + "- id: a\n  input: 'Order #1' # one\n  critical: true #two\n  note: |\n    see: this #3", nil},
		{"a quoted # after another value's text", "", inbox + "- {id: order, input: 'My order #116'}", nil},
		{"a comma in a number", "", dev + "- {id: a, input: x, must: [contains: 1,000], KEPT}",
			[]string{"warning judged-value a"}},
		{"a blank input", "", inbox + "- {id: a, input: ' '}\n- {id: b, input: '', note: On purpose}",
			[]string{"warning empty-input a"}},
		{"a stranger", "people: {dev: builder}", dev + "- {id: a, input: x, FULL}", []string{"warning unknown-person a"}},
		{"a misnamed drawer", "", "-- held_out/a.yaml --\n-- notes/a.yaml --\n", []string{"warning misnamed-folder "}},
	} {
		t.Run(test.name, func(t *testing.T) {
			expectFindings(t, lintTree(t, "capabilities: {a: Answer}\n"+test.header, test.files), test.want...)
		})
	}
}

func TestLintNamesAnUndeclaredCapabilityOnce(t *testing.T) {
	dir := lintTree(t, "", "-- dev/a.yaml --\n- {id: a, input: x, FULL}\n- {id: b, input: y, FULL}")
	expectFindings(t, dir, "warning undeclared-capability a")
}

func TestLintFindsProtectedCasesThatRanInDev(t *testing.T) {
	dir := lintTree(t, "capabilities: {a: Answer}",
		"-- heldout/a.yaml --\n- {id: renamed, input: x, FULL}\n- {id: reworded, input: y, FULL}\n"+
			"- {id: unseen, input: z, FULL}")
	s, err := set.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for drawer, cases := range map[set.Drawer][]*result.Case{
		set.Dev:     {{ID: "old-name", InputDigest: s.Case("renamed").InputDigest}, {ID: "reworded"}},
		set.Heldout: {result.Snapshot(s.Case("unseen"))},
	} {
		run := result.New(result.System{Name: "bot"}, drawer)
		for _, c := range cases {
			run.Rows = append(run.Rows, result.Row{Case: c, Trials: result.Trials{{Verdict: check.Pass}}})
		}
		if err := result.NewStore(s).Save(run); err != nil {
			t.Fatal(err)
		}
	}
	expectFindings(t, dir, "error run-in-dev renamed", "error run-in-dev reworded")
}

func BenchmarkLint(b *testing.B) {
	var files strings.Builder
	files.WriteString("-- goldset.yaml --\nformat: 1\nname: x\n-- dev/a.jsonl --\n")
	for i := range 100_000 {
		fmt.Fprintf(&files, `{"id": "c%d", "input": "question %[1]d", `+
			`"must": [{"contains": "a"}], "never": [{"contains": "b"}], "capability": "a"}`+"\n", i)
	}
	dir := testkit.Tree(b, files.String())
	for b.Loop() {
		if _, err := Lint(b.Context(), dir, ""); err != nil {
			b.Fatal(err)
		}
	}
}
