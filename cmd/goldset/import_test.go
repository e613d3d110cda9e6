package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/testkit"
)

var _ = program("import-echo", func() { _, _ = io.Copy(os.Stdout, os.Stdin) }) &&
	program("import-sorter", importSorter) && program("import-intents", importIntents)

func importSorter() {
	prompt, _ := io.ReadAll(os.Stdin)
	_, request, _ := strings.Cut(strings.ToLower(string(prompt)), "request: ")
	switch {
	case strings.Contains(request, "@") || strings.Contains(request, "4111"):
		os.Exit(1)
	case strings.Contains(request, "refund"):
		fmt.Println("Not delivery, I think.\n**Refunds**")
	case strings.Contains(request, "parcel"):
		fmt.Println(`{"capability": "delivery"}`)
	default:
		fmt.Println("None.")
	}
}

// intentModel finds the training question that shares the rarest words with a question.
type intentModel struct {
	Intents []string         // of each training question
	Uses    map[string][]int // the questions that hold each word
}

// trainIntents learns from every step-th training question, and returns the model as JSON.
func trainIntents(t *testing.T, step int) []byte {
	training, err := os.ReadFile(testkit.Data(t, "banking77/train.csv"))
	rows, csvErr := csv.NewReader(bytes.NewReader(training)).ReadAll()
	model := intentModel{Uses: map[string][]int{}}
	for i := 1; i < len(rows); i += step {
		for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(rows[i][0])))) {
			model.Uses[word] = append(model.Uses[word], len(model.Intents))
		}
		model.Intents = append(model.Intents, rows[i][1])
	}
	text, jsonErr := json.Marshal(model)
	if err := errors.Join(err, csvErr, jsonErr); err != nil {
		t.Fatal(err)
	}
	return text
}

// importIntents is a worker that answers from the model in a file.
func importIntents() {
	var model intentModel
	text, _ := os.ReadFile(os.Args[1])
	_ = json.Unmarshal(text, &model)
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct{ Input string }
		if requests.Decode(&request) != nil {
			return
		}
		scores, best := make([]float64, len(model.Intents)), 0
		for word := range strings.FieldsSeq(strings.ToLower(request.Input)) {
			weight := math.Log(float64(len(scores)) / float64(len(model.Uses[word])))
			for _, i := range model.Uses[word] {
				if scores[i] += weight; scores[i] > scores[best] {
					best = i
				}
			}
		}
		fmt.Printf("{\"output\": %q}\n", model.Intents[best])
	}
}

func TestBanking77FromImportToGate(t *testing.T) {
	testkit.Slow(t)
	questions := testkit.Data(t, "banking77/test.csv")
	u := user{t: t, dir: testkit.Tree(t, fmt.Sprintf(`-- goldset.yaml --
format: 1
name: banking
systems:
  few: {type: worker, command: [import-intents, few.json]}
  many: {type: worker, command: [import-intents, many.json]}
-- few.json --
%s
-- many.json --
%s
`, trainIntents(t, 40), trainIntents(t, 2)))}
	var imported struct {
		Imported     int
		NotSampled   int      `json:"not_sampled"`
		Capabilities []string `json:"new_capabilities"`
	}
	command := []string{"import", questions, "--sample", "40", "--map", "must.equals=category", "--set",
		"origin.kind=benchmark", "--json"}
	u.exits(0, command...).decode(&imported)
	// The file has 40 questions for each of 77 intents, and a few differ only in a word or a mark.
	if imported.Imported < 3000 || imported.Imported+imported.NotSampled != 77*40 || len(imported.Capabilities) != 77 {
		t.Fatalf("imported %+v", imported)
	}
	u.exits(0, "split")
	if u.exits(0, command...).decode(&imported); imported.Imported != 0 {
		t.Errorf("a second import added %d cases", imported.Imported)
	}
	var run struct{ Headline struct{ Rate float64 } }
	if u.exits(0, "run", "many", "--json").decode(&run); run.Headline.Rate < 0.4 || run.Headline.Rate > 0.9 {
		t.Errorf("nearest neighbours pass %v", run.Headline.Rate)
	}
	var gate struct{ Decision, Verdict string }
	if u.exits(0, "gate", "few", "many", "--json").decode(&gate); gate.Decision != "pass" || gate.Verdict != "better" {
		t.Errorf("with twenty times the training: %+v", gate)
	}
	u.exits(1, "gate", "many", "few")
}

const beforeEditing = `-- goldset.yaml --
format: 1
name: support
capabilities: {refunds: Apply the policy}
rubric: {policy: Names the rule}
-- dev/cases.yaml --
# From the March review.
- id: late
  input: "I bought it 45 days ago."   # verbatim
  must:
    - {contains: 30 days, criterion: policy}
  capability: refunds
  note: old
- {id: both, input: Is it free?, must: [Says no.], capability: refunds}
- {id: emptied, input: Hello, must: [Greets.], capability: refunds}
- {id: guessed, input: Where is it?, must: [Asks which order.], capability: refunds, classified_by: sorter,
   critical: true}
- {id: removed, input: Bye, must: [Says bye.], capability: refunds}
`

func TestUpdateChangesOnlyWhatWasEdited(t *testing.T) {
	u := user{t: t, dir: testkit.Tree(t, beforeEditing)}
	u.exits(0, "export", "-o", "cases.xlsx")
	book, err := excelize.OpenFile(filepath.Join(u.dir, "cases.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	if must, _ := book.GetCellValue("Cases", "D2"); must != "contains: 30 days [criterion: policy]" {
		t.Errorf("the conditions are shown as %q", must)
	}
	for cell, text := range map[string]string{
		"D2": "contains: 30 days [criterion: policy]\nOffers store credit.", "D3": "Says yes.", "D4": "", "B5": "delivery",
		"F5": "no",
		"K1": "Reviewer", "K2": "support-lead", "B7": "Refunds", "C7": "=2+2", "D7": "number: 4",
	} {
		err = errors.Join(err, book.SetCellStr("Cases", cell, text))
	}
	path := filepath.Join(u.dir, "dev", "cases.yaml")
	cases, _ := os.ReadFile(path)
	meanwhile := strings.NewReplacer("note: old", "note: new", "Says no.", "Gives the price.").Replace(string(cases))
	if err := errors.Join(err, book.RemoveRow("Cases", 6), book.Save(),
		os.WriteFile(path, []byte(meanwhile), 0o644)); err != nil {
		t.Fatal(err)
	}

	if o := u.exits(0, "import", "cases.xlsx", "--dry-run"); !strings.Contains(o.stdout,
		"--update takes the changes over") {
		t.Errorf("without --update: %s", o.stdout)
	}
	o := u.exits(0, "import", "cases.xlsx", "--update")
	for _, want := range []string{"Imported 1 case to inbox and updated 2; 2 skipped", "late: must, meta.Reviewer",
		"guessed: capability, critical",
		"cases.xlsx:3: must of both was changed both here and",
		"cases.xlsx:4: emptied is left as it was, since with this edit it lacks a condition"} {
		if !strings.Contains(o.stdout, want) {
			t.Errorf("no %q in\n%s", want, o.stdout)
		}
	}
	after, _ := os.ReadFile(path)
	for _, want := range []string{"# From the March review.", `"I bought it 45 days ago."   # verbatim`,
		"- {contains: 30 days, criterion: policy}\n    - Offers store credit.",
		"note: new", "Gives the price.", "Greets.", "id: removed", "capability: delivery}"} {
		if !strings.Contains(string(after), want) {
			t.Errorf("no %q in\n%s", want, after)
		}
	}
	if o := u.exits(0, "import", "cases.xlsx", "--update"); !strings.Contains(o.stdout,
		"Imported 0 cases; 3 already there; 2 skipped") {
		t.Errorf("a second update: %s", o.stdout)
	}
}
