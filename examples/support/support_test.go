package support

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

func open(t *testing.T) *set.Set {
	t.Helper()
	s, err := set.Open("set")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryCapabilityIsCoveredInEveryDrawer(t *testing.T) {
	s := open(t)
	for _, capability := range s.Header.Capabilities.Names() {
		for drawer, least := range map[set.Drawer]int{set.Dev: 10, set.Heldout: 10, set.Sealed: 4} {
			families := s.Where(func(c *set.Case) bool {
				return c.Drawer == drawer && c.Capability == capability && c.Runnable() && c.InHeadline() && c.Family == c.ID
			})
			if len(families) < least {
				t.Errorf("%s has %d families in %s, want at least %d", capability, len(families), drawer, least)
			}
		}
	}
}

func TestCasesSayThatAModelMadeThemUp(t *testing.T) {
	for _, c := range open(t).Cases {
		if c.Origin.Kind != set.Hypothesis || len(c.Must) > 0 && c.LabelledBy != "model" {
			t.Errorf("%s has origin %q and is labelled by %q", c.ID, c.Origin.Kind, c.LabelledBy)
		}
	}
}

func TestSolutionsPassAndWrongAnswersFail(t *testing.T) {
	s := open(t)
	cases := s.Where((*set.Case).Runnable)
	grader, err := check.New(s, cases, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(c *set.Case, answer set.Answer, want check.Verdict) {
		if grade, err := grader.GradeAnswer(t.Context(), c, answer); err != nil || grade.Verdict != want {
			t.Errorf("%s: %s is graded %+v (%v), want %s", c.ID, answer, grade, err, want)
		}
	}
	for _, c := range cases {
		if c.Solution != "" {
			expect(c, c.Solution, check.Pass)
		}
		for _, wrong := range c.Wrong {
			expect(c, wrong, check.Fail)
		}
		expect(c, set.Answer(doc.Quote("")), check.Fail)
	}
}

func TestWorkerGoesOnAfterARequestThatItCannotUse(t *testing.T) {
	const question = `"messages": [{"role": "user", "content": "How much is shipping?"}]`
	var out bytes.Buffer
	if err := Serve(Baseline, strings.NewReader("{}\n{"+question+`, "state": [1]}`+"\n{"+question+"}\n"),
		&out); err != nil {
		t.Fatal(err)
	}
	replies := json.NewDecoder(&out)
	for _, want := range []string{"no message", "state", "$4.95"} {
		var r reply
		if err := replies.Decode(&r); err != nil || !strings.Contains(r.Error+r.Output, want) {
			t.Errorf("got %+v (%v), want %q in it", r, err, want)
		}
	}
}
