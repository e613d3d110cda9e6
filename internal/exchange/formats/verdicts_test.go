package formats

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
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
