package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func userOfEmptySet(t *testing.T) user {
	return user{t: t, dir: testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: formats\n")}
}

type foreignCase struct{ ID, Note, Drawer, Digest string }

func foreignCases(u user) []foreignCase {
	var listed struct{ Cases []foreignCase }
	u.exits(0, "list", "--json").decode(&listed)
	return listed.Cases
}

func TestImportedConfigGivesPromptfoosVerdicts(t *testing.T) {
	testkit.Program(t, "cat")
	u := userOfEmptySet(t)
	var report struct {
		Imported   int
		NotCarried []struct{ Case, Reason string } `json:"not_carried"`
	}
	u.exits(0, "import", testkit.Data(t, "formats/promptfoo-oracle/promptfooconfig.yaml"), "--json").decode(&report)
	u.exits(0, "split", "--dev", "1", "--heldout", "0", "--sealed", "0")
	var run struct{ Failed []string }
	u.exits(0, "run", "cmd:cat", "--json").decode(&run)

	passes := map[string]bool{}
	for _, row := range testkit.Rows(t, "formats/promptfoo-oracle/verdicts.csv") {
		passes[row[0]] = row[2] == "true"
	}
	agreed := 0
	for _, c := range foreignCases(u) {
		want, known := passes[c.Note]
		listed := slices.ContainsFunc(report.NotCarried, func(lost struct{ Case, Reason string }) bool {
			return lost.Case == c.ID
		})
		switch {
		case !known || listed != (c.Drawer == "inbox"):
			t.Errorf("%s is in %s; listed as not carried over: %v", c.ID, c.Drawer, listed)
		case listed:
		case slices.Contains(run.Failed, c.ID) == want:
			t.Errorf("%s differs in silence: promptfoo passes it: %v", c.ID, want)
		default:
			agreed++
		}
	}
	if report.Imported != 58 || agreed != 53 {
		t.Errorf("imported %d of 58, and %d give promptfoo's verdict, want 53", report.Imported, agreed)
	}
}

func TestImportedTableGivesTheLeaderboard(t *testing.T) {
	var report struct {
		Runs []struct {
			System, Date string
			Cases        int
			Trials       struct{ Pass int }
		}
	}
	userOfEmptySet(t).exits(0, "import", testkit.Data(t, "swe-bench/results.csv"), "--json").decode(&report)
	got := map[string]string{}
	for _, run := range report.Runs {
		got[run.System] = fmt.Sprintf("%s %d %d", run.Date, run.Trials.Pass, run.Cases)
	}
	scores := testkit.Rows(t, "swe-bench/scores.csv")
	for _, row := range scores {
		if want := strings.Join(row[1:4], " "); got[row[0]] != want {
			t.Errorf("%s: %s, want %s", row[0], got[row[0]], want)
		}
	}
	if len(report.Runs) != len(scores) {
		t.Errorf("%d runs of %d systems", len(report.Runs), len(scores))
	}
}

// awkwardCases returns JSONL of cases whose texts some tool would take for a template, a file, a number or a line
// break.
func awkwardCases(random *rand.Rand, count int) string {
	pieces := []string{"{{input}}", "{{ env.HOME }}", "{%", "{#", "#}", "{", "}", "file://x.txt", "package:a", "\n",
		"\r\n", "\t", " ", `"`, "'", `\`,
		"007", "1.10", "2026-01-02", "null", "é", "e\u0301", "😀", "\u2028", "\u0085", "\x7f", "\x01", "\ufeff", "- ", ": ",
		"$ref", `{"a":1}`}
	text := func() string {
		var b strings.Builder
		for range random.IntN(5) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String() + []string{"w", "w\n"}[random.IntN(2)]
	}
	type object = map[string]any
	condition := func() any {
		return []any{
			text(), object{"contains": text()}, object{"equals": text(), "exact": true}, object{"regex": `(?i)a\pL`},
			object{"json": true},
			object{"number": json.Number("12345678901234567890.10"), "tolerance": 0.5}, object{"fields": object{"$ref": text()}},
			object{"tool": object{"name": "t", "args": object{"a": text()}}}, object{"contains": text(), "path": "a.b"},
			object{"any": []any{object{"contains": text()}, object{"equals": text()}}},
		}[random.IntN(10)]
	}
	var lines strings.Builder
	for i := range count {
		c := object{"id": fmt.Sprint("Case ", i), "input": text() + fmt.Sprint(i), "capability": "c",
			"must": []any{condition()}}
		maps.Copy(c, []object{
			{}, {"never": []any{condition(), condition()}}, {"input": object{"n": i, "no": []string{text()}, "input": text()}},
			{"history": []object{{"role": "assistant", "content": text()}}},
			{"turns": []string{text()}, "state": object{"k": text()}},
			{"tool_results": object{"t": text()}}, {"variant_of": "Case 0", "reviewed_by": "tester", "must": nil},
		}[min(i, random.IntN(7))])
		line, _ := json.Marshal(c)
		lines.Write(append(line, '\n'))
	}
	return lines.String()
}

func TestExportToOtherToolsAndBackKeepsDigests(t *testing.T) {
	const count = 300
	digests := func(u user) map[string]string {
		all := map[string]string{}
		for _, c := range foreignCases(u) {
			all[c.ID] = c.Digest
		}
		return all
	}
	from := user{t: t, dir: testkit.Tree(t,
		"-- goldset.yaml --\nformat: 1\nname: formats\nnever: [{contains: sorry}]\n-- dev/cases.jsonl --\n"+
			awkwardCases(rand.New(rand.NewPCG(1, 2)), count))}
	want := digests(from)
	for format, name := range map[string]string{"promptfoo": "promptfooconfig.yaml", "inspect": "dataset.jsonl"} {
		path, to := filepath.Join(t.TempDir(), name), userOfEmptySet(t)
		from.exits(0, "export", "--to", format, "-o", path)
		imported := to.exits(0, "import", path)
		if got := digests(to); len(got) != count || !maps.Equal(got, want) ||
			strings.Contains(imported.stdout, "Not carried") {
			t.Errorf("%s: %d cases came back, not all as they were\n%s", format, len(got), imported.stdout)
		}
	}
}
