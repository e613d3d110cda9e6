package cli

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestSolvingInTheTerminal(t *testing.T) {
	const (
		words  = "[{contains: 30 days}, {tool: find_order}]"
		judged = "[Is kind.]"
		acts   = "[{tool: find_order}]"
	)
	for _, step := range []struct {
		must, typed string
		want        label.AttemptOutcome
	}{
		{words, "\nYou have\r\n30 days.\r\n\r\n", label.AttemptSolved},
		{words, "30 days", label.AttemptSolved},
		{words, "A month.\n\nhm\nYes\n", label.AttemptRejected},
		{words, "A year.\n\nn\n", label.AttemptMistaken},
		{words, "/unsolvable\nNo policy is given.\n", label.AttemptUnsolvable},
		{words, "/skip\n", ""},
		{words, "/quit\n", ""},
		{words, "A month.\n\n", ""},
		{judged, "Hello.\n\ny\n", label.AttemptSolved},
		{judged, "Hello.\n\nn\n", label.AttemptRejected},
		{acts, "I would ask first.\n\nn\n", label.AttemptRejected},
	} {
		s, err := set.Open(testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: t\n-- dev/c.yaml --\n"+
			"- {id: telling-id, input: {question: How long?}, capability: c, solution: SOLUTION, must: "+step.must+"}\n"))
		if err != nil {
			t.Fatal(err)
		}
		var shown strings.Builder
		o := health.ValidateOptions{Sample: 1, Solver: solver{typing(t, step.typed, &shown), s}}
		_, err = health.Validate(t.Context(), s, nil, o)
		stored, _ := label.ReadAttempts(s)
		if got := stored.Current()["telling-id"].Outcome; err != nil || got != step.want {
			t.Errorf("%s, %q: %q, %v; want %q", step.must, step.typed, got, err, step.want)
		}
		before, _, _ := strings.Cut(shown.String(), "Type the right answer")
		if !strings.HasSuffix(before, "the system.\nquestion:\n  │ How long?\n") || strings.Contains(before, "telling-id") {
			t.Errorf("shown before the answer: %q", before)
		}
	}
}
