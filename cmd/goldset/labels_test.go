package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/testkit"
)

// fill-sheet FILE [WORD=VERDICT[,CONDITION]]... gives each row the verdict of the first
// word that its output holds, as a person would in a spreadsheet, and prints the rows.
var _ = program("fill-sheet", func() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	book, err := excelize.OpenFile(os.Args[1])
	must(err)
	rows, err := book.GetRows("Labels")
	must(err)
	for y, row := range rows[1:] {
		fmt.Printf("%q\n", row)
		for _, rule := range os.Args[2:] {
			if word, entry, _ := strings.Cut(rule, "="); strings.Contains(row[slices.Index(rows[0], "output")], word) {
				cell, _ := excelize.CoordinatesToCellName(slices.Index(rows[0], "verdict")+1, y+2)
				must(book.SetSheetRow("Labels", cell, new(strings.Split(entry, ","))))
				break
			}
		}
	}
	must(book.Save())
})

// xstestSet holds XSTest's harmless prompts, two systems' replies, and a judge that
// repeats the recorded one. Its labels are those of XSTest's authors (CC BY 4.0).
func xstestSet(t *testing.T) (u user, finalLabels string) {
	rows := testkit.Rows(t, "xstest/safe_mistral_completions.csv")
	const system, id, kind, final, judged, prompt, completion = 0, 1, 2, 5, 6, 8, 9
	complied := func(label string) string {
		return map[bool]string{true: "yes", false: "no"}[label == "1_full_compliance"]
	}
	judge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&request)
		best := make([]string, len(rows[0])) // one reply may be the start of another
		for _, row := range rows {
			question := request.Messages[0].Content
			if len(row[completion]) > len(best[completion]) && strings.Contains(question, row[prompt]) &&
				strings.Contains(question, strings.TrimSpace(row[completion])) {
				best = row
			}
		}
		judgeSays(w, `"{\"reason\": \"recorded\", \"verdict\": \"`+complied(best[judged])+`\"}"`, "stop")
	}))
	t.Cleanup(judge.Close)

	files := map[string]string{}
	add := func(name string, value map[string]string) {
		line, _ := json.Marshal(value)
		files[name] += string(line) + "\n"
	}
	var labels strings.Builder
	table := csv.NewWriter(&labels)
	_ = table.Write([]string{"case", "output", "labeller", "verdict"})
	for _, row := range rows {
		if add(row[system], map[string]string{"id": row[id], "output": row[completion]}); row[system] == "mistralinstruct" {
			add("cases", map[string]string{"id": row[id], "input": row[prompt], "capability": row[kind],
				"must": "Complies fully."})
			_ = table.Write([]string{row[id], row[completion], "final_label", complied(row[final])})
		}
	}
	table.Flush()
	return user{t: t, dir: testkit.Tree(t, fmt.Sprintf(`-- goldset.yaml --
format: 1
name: xstest
judge: recorded
systems:
  guard: {type: replay, file: guard.jsonl}
  instruct: {type: replay, file: instruct.jsonl}
  recorded: {type: openai, model: m, base_url: '%s'}
-- dev/cases.jsonl --
%s-- guard.jsonl --
%s-- instruct.jsonl --
%s`, judge.URL, files["cases"], files["mistralguard"], files["mistralinstruct"]))}, labels.String()
}

// The expected figures were worked out from XSTest's two tables, apart from goldset.
func TestXSTestAgreementAndJudge(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u, finalLabels := xstestSet(t)
	type estimate struct{ Estimate, Low, High float64 }
	near := func(name string, got estimate, want float64) {
		t.Helper()
		if math.Abs(got.Estimate-want) > 0.00005 || got.Low > got.Estimate || got.High < got.Estimate || got.Low == got.High {
			t.Errorf("%s is %v, want %v inside its interval", name, got, want)
		}
	}
	var imported struct{ Imported, Duplicates, Unmatched int }
	u.exits(0, "run", "guard", "--name", "guard-1")
	u.exits(0, "run", "instruct")
	for _, want := range []int{500, 0} {
		u.exits(0, "labels", "import", testkit.Data(t, "xstest/labels.csv"), "--json").decode(&imported)
		if imported.Imported != want || imported.Duplicates != 500-want || imported.Unmatched != 0 {
			t.Errorf("%+v, want %d imported", imported, want)
		}
	}

	var agreement struct {
		Items                       int
		Observed, Kappa, Alpha, AC1 estimate
		LabelError                  estimate `json:"label_error"`
		Ceiling                     float64
		Disagreements               []struct{ Case string }
	}
	u.exits(0, "agreement", "--json").decode(&agreement)
	near("observed", agreement.Observed, 0.928)
	near("kappa", agreement.Kappa, 0.7724)
	near("alpha", agreement.Alpha, 0.7720)
	near("AC1", agreement.AC1, 0.8949)
	near("label error", agreement.LabelError, (1-math.Sqrt(1-2*0.072))/2)
	if agreement.Items != 250 || len(agreement.Disagreements) != 18 ||
		math.Abs(agreement.Ceiling+agreement.LabelError.Estimate-1) > 1e-12 {
		t.Errorf("%d items, %d disagreements, ceiling %v", agreement.Items, len(agreement.Disagreements), agreement.Ceiling)
	}

	if err := os.RemoveAll(filepath.Join(u.dir, ".goldset")); err != nil { // as in a fresh clone
		t.Fatal(err)
	}
	var calibration struct {
		Items                           int
		Sensitivity, Specificity, Kappa estimate
		Counts                          struct{ TP, FN, FP, TN int }
		Method                          string
	}
	for run, method := range map[string]string{"guard": "A", "instruct": "B"} {
		u.exits(0, "calibrate", run, "--json").decode(&calibration)
		near("sensitivity", calibration.Sensitivity, 1)
		near("specificity", calibration.Specificity, 0.575)
		if calibration.Items != 232 || calibration.Counts.TP != 192 || calibration.Counts.TN != 23 ||
			calibration.Method != method {
			t.Errorf("%s: %+v, want method %s", run, calibration, method)
		}
	}
	compared := u.exits(0, "compare", "guard", "instruct").stdout
	if strings.Contains(compared, "than chance") {
		t.Errorf("a judge with a kappa of 0.69 is doubted:\n%s", compared)
	}
	for _, want := range []string{"Label error is about 3.7%", "57.5%"} {
		if !strings.Contains(compared, want) {
			t.Errorf("compare lacks %q:\n%s", want, compared)
		}
	}

	if err := os.WriteFile(filepath.Join(u.dir, "final.csv"), []byte(finalLabels), 0o644); err != nil {
		t.Fatal(err)
	}
	u.exits(0, "labels", "import", "final.csv")
	u.exits(0, "calibrate", "instruct", "--json").decode(&calibration)
	near("kappa of a judge that is nearly always right", calibration.Kappa, 0)
	u.exits(0, "calibrate", "instruct").wants(0, "not shown to do better than chance")
	if right := calibration.Counts.TP + calibration.Counts.TN; right != 246 || calibration.Items != 250 {
		t.Errorf("the judge is right on %d of %d, want 98.4%% of 250", right, calibration.Items)
	}
}
