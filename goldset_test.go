package goldset_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset"
	"github.com/goldset/goldset/internal/testkit"
)

func TestProtectedRunShowsTotalsAndResumes(t *testing.T) {
	dir := writeSums()
	defer os.RemoveAll(dir)
	set, err := goldset.Open(dir)
	check(err)
	down := true
	flaky := goldset.Func("adder", "v1", func(ctx context.Context, r goldset.Request) (goldset.Reply, error) {
		switch {
		case down && r.Input == "1 + 2":
			return goldset.Reply{}, errors.New("down")
		case down && r.Input == "2 + 3":
			panic("bug")
		}
		return adder(61)(ctx, r)
	})
	run, err := set.Run(t.Context(), flaky, goldset.Options{Drawer: goldset.Heldout})
	if err != nil || run.Complete || run.Trials != (goldset.Trials{Pass: 28, Fail: 10, Error: 2}) || run.Failed != nil {
		t.Fatalf("%v: %+v", err, run)
	}
	down = false
	if run, err = set.Resume(t.Context(), run.Name, flaky, goldset.Options{}); err != nil ||
		run.Headline.String() != "75.0% (59.8 to 85.8, n=40)" {
		t.Fatalf("%v: %+v", err, run)
	}
	if stored, err := set.Stored("adder@v1"); err != nil || stored.Trials != run.Trials {
		t.Errorf("%v: %+v", err, stored)
	}
	tester, err := set.Tester(t.Context(), flaky, goldset.Options{})
	check(err)
	defer tester.Close()
	if _, err := tester.Try(t.Context(), "heldout-1"); !goldset.Refused(err) {
		t.Errorf("a held-out case ran on its own: %v", err)
	}
}

func TestAgentReplyIsChecked(t *testing.T) {
	set, err := goldset.Open(testkit.Tree(t, `
-- goldset.yaml --
{format: 1, name: agent}
-- dev/cases.yaml --
- id: refund
  input: {order: A-1}
  state: {paid: 5}
  capability: refunds
  must: [{tool: {name: refund, args: {order: A-1}}}, {state: {paid: 0}}, {retrieved: policy},
    {equals: '{"order":"A-1"}{"paid":5}'}]
`))
	check(err)
	run, err := set.Run(t.Context(),
		goldset.Func("agent", "1", func(_ context.Context, r goldset.Request) (goldset.Reply, error) {
			return goldset.Reply{
				Output: r.Input + string(r.State), State: map[string]int{"paid": 0}, Context: []goldset.Passage{{ID: "policy"}},
				ToolCalls: []goldset.ToolCall{{Name: "refund", Args: map[string]string{"order": "A-1"}}},
			}, nil
		}), goldset.Options{})
	if err != nil || run.Trials.Pass != 1 {
		t.Errorf("%v: %+v", err, run)
	}
}

func TestRefusalSaysWhatToDo(t *testing.T) {
	set, err := goldset.Open(testkit.Tree(t, `
-- goldset.yaml --
{format: 1, name: small, heldout: {budget: 1}, systems: {bot: {type: replay, file: bot.jsonl}}}
-- heldout/cases.yaml --
- {id: hello, input: Hello, capability: greeting, must: [{contains: hi}]}
-- bot.jsonl --
{"id": "hello", "output": "Hi"}
`))
	check(err)
	heldout := goldset.Options{Drawer: goldset.Heldout}
	if run, err := set.Run(t.Context(), goldset.Named("bot"), heldout); err != nil || run.Trials.Pass != 1 {
		t.Fatalf("%v: %+v", err, run)
	}
	if _, err := set.Run(t.Context(), goldset.Named("bot"), heldout); !goldset.Refused(err) ||
		!strings.Contains(err.Error(), "goldset rotate") {
		t.Errorf("a second look: %v", err)
	}
}

func TestGateAgainstAPinnedRun(t *testing.T) {
	dir := writeSums()
	defer os.RemoveAll(dir)
	const header = "{format: 1, name: sums, scores: {whole: {expr: '1'}}}"
	check(os.WriteFile(filepath.Join(dir, "goldset.yaml"), []byte(header), 0o644))
	set, err := goldset.Open(dir)
	check(err)
	pinned := goldset.Options{Drawer: goldset.Heldout, Repeats: 3, Pin: true}
	base, err := set.Run(t.Context(), goldset.Func("adder", "v1", adder(61)), pinned)
	check(errors.Join(err, os.RemoveAll(filepath.Join(dir, ".goldset"))))
	early := goldset.Options{Repeats: 3, StopEarly: new(true)}
	d, err := set.GateAgainst(t.Context(), base.Name, goldset.Func("adder", "v2", adder(1000)), early)
	if err != nil || d.Outcome != goldset.Pass || d.Rounds != 1 || d.Scores["whole"].Candidate.Value != 1 {
		t.Errorf("%v: %+v", err, d)
	}
}
