package formats

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

func TestImportedConditionsTellRightAnswersFromNearMisses(t *testing.T) {
	grader, err := check.New(&set.Set{Dir: t.TempDir()}, nil, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range []struct{ row, pass, fail string }{
		{`"target":"23"`, "It is 23.|23|(23)|x=23", "It is 423.|-23|1.23|23 or 24"},
		{`"target":"-7"`, "It is -7.", "It is 7.|It is -17."},
		{`"target":"C++"`, "It is in c++.", "It is in C."},
		{`"target":"C"`, "It is in C.", "It is in C++.|It is basic"},
		{`"target":"B","choices":["x","y","z"]`, "ANSWER: B|ANSWER: **B**|**Answer:** B|ANSWER: $B$|ANSWER: (B)",
			"ANSWER: B or C|ANSWER: B, C|ANSWER: C|ANSWER: Both"},
		{`"expected":"B"`, "B|B) y|The answer is B.", "A|Because|Answer: B or C"},
		{`"expected":"no"`, "No.|I think no, not yes", "Yes, and no|I do not know"},
		{`"expected":"5 km"`, "5 km|It is 5 KM.|- 5 km|(5 km)|far.5 km", "25 km|2.5 km|0,5 km|.5 km|3-5 km|5 km²|5 kmh"},
		{`"expected":"30 days"`, "Within 30 days.|In 2026, 30 days", "130 days|1/30 days"},
		{`"expected":"500 km"`, "In 2026 500 km", "1 500 km|1,500 km|1'500 km"},
		{`"expected":"EUR 40"`, "EUR 40.|EUR 40, once|EUR 40.00.", "EUR 400|EUR 40.50|EUR 40,000|EUR 40 000|EUR 40k"},
		{`"expected":"3,5 kg"`, "It is 3,5 kg", "13,5 kg"},
		{`"expected":"3 °C"`, "+3 °C|3 °C", "-3 °C|−3 °C|It is –3 °C"},
		{`"expected":"$5 million"`, "It made $5 million.", "-$5 million"},
		{`"expected":"valid"`, `Valid.|**valid**|_valid_|{"a":"Caf\u00e9\nvalid"}|{"a":"x\nvalid"}`,
			"That is invalid|validé|non-valid|not_valid"},
		{`"expected":"東京"`, "それは東京です", "京都"},
		{`"expected":"18 or older"`, "You must be 18 or older.", "You must be 12 or older|18"},
		{`"expected":"3 or more | many"`, "3 or more|Many.", "2 or more|3"},
		{`"expected":"Monday or later"`, "On Monday or later", "Friday or later"},
		{`"expected":"3 or 4 days"`, "In 3 or 4 days", "In weeks: 3"},
		{`"expected":"Paris or Lyon"`, "Lyon|Paris", "Nice"},
		{`"expected":"1 500"`, "1 500|1500|It is 1,500.", "500|21 500|1 500 000"},
		{`"expected":"['Ghent', 'Gent']"`, "In Gent.|ghent", "Bruges"},
		{`"expected":{"text":["Ghent"],"answer_start":[3]}`, "In Ghent.", "3"},
	} {
		var c set.Case
		_, err := readText(`{"input":"q",`+e.row+`}`, "", func(r exchange.Record) error {
			c = r.Case
			return nil
		})
		if err != nil || len(c.Must) == 0 {
			t.Fatalf("%s: %+v, %v", e.row, c, err)
		}
		for want, outputs := range map[check.Verdict]string{check.Pass: e.pass, check.Fail: e.fail} {
			for output := range strings.SplitSeq(outputs, "|") {
				if grade, err := grader.Grade(t.Context(), &c, system.Reply{Output: output}); err != nil || grade.Verdict != want {
					t.Errorf("%s: %q should %s, and gives %s, %v", e.row, output, want, grade.Verdict, err)
				}
			}
		}
	}
}

func TestAGuessedConditionPassesItsOwnReference(t *testing.T) {
	testkit.Slow(t)
	grader, err := check.New(&set.Set{Dir: t.TempDir()}, nil, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split("1|5|0|12|500|000|1.500|1,234|3,5|.|,| | |\u00a0|'|-|−|+|%|€|$|(|)|/|e|kg|EUR|°C|"+
		"No|yes|true|B|a|é|ß|東京|５|½|²|_|!| or | / |;", "|")
	random := rand.New(rand.NewPCG(1, 2))
	checked := 0
	for range 400 {
		separator := []string{",", ";"}[random.IntN(2)]
		file, cells := "question"+separator+"expected\n", []string{}
		for range 10 {
			cell := ""
			for range 1 + random.IntN(4) {
				cell += parts[random.IntN(len(parts))]
			}
			cells = append(cells, cell)
			file += "q" + separator + `"` + cell + "\"\n"
		}
		_, err := readText(file, "csv", func(r exchange.Record) error {
			cell := cells[r.Row-2]
			judged := func(c *condition.Condition) bool { return c.Kind == condition.Judge }
			if len(r.Case.Must) == 0 || r.Case.Must[0].Has(judged) {
				return nil
			}
			checked++
			grade, err := grader.Grade(t.Context(), &r.Case, system.Reply{Output: cell})
			// A whole list is no answer to a question that wants one of its items.
			if grade.Verdict != check.Pass && exchange.SplitList(cell) == nil {
				t.Errorf("%q fails %s", cell, r.Case.Must)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked < 3000 {
		t.Errorf("only %d references made a condition", checked)
	}
}
