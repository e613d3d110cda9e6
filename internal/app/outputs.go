package app

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// CaseOutputs is one case in one run, with its text.
type CaseOutputs struct {
	Case    string    `json:"case"`
	Source  *set.Case `json:"definition"` // as it is today; nil if it is gone
	Changed bool      `json:"changed"`    // since the run
	Outputs []Output  `json:"outputs"`
}

// Output is one trial.
type Output struct {
	Repeat int `json:"repeat"`
	system.Reply
	Verdict    check.Verdict   `json:"verdict"`
	Labelled   bool            `json:"labelled,omitempty"` // a person's label settled it
	Conditions []check.Outcome `json:"conditions"`
	Error      string          `json:"error,omitempty"`
}

// mayShow reports whether a case's trials in a run may be seen: those of a
// protected run only once the case is in dev.
func (rs *Records) mayShow(r *result.Run, id string) bool {
	if c := rs.Set.Case(id); c != nil {
		return c.Drawer == set.Dev || c.Drawer == set.Inbox && !r.Drawer.Protected() && !c.Encrypted()
	}
	return !r.Drawer.Protected()
}

// Outputs returns the trials of those cases in a run. It refuses protected cases.
func (rs *Records) Outputs(r *result.Run, ids ...string) ([]CaseOutputs, error) {
	rows, shown := rowsByID(r), make([]CaseOutputs, len(ids))
	index := map[string]int{}
	for i, id := range ids {
		if !rs.mayShow(r, id) {
			return nil, fault.Refused("how a protected case fared is not shown").
				WithHint("`goldset show %s --reveal critical`, or --reveal N, moves failed cases to dev and shows them", r.Name)
		}
		row, ok := rows[id]
		if !ok {
			return nil, cmp.Or(r.Detailed(), error(fault.Bad("%s did not run a case %q", r.Name, id)))
		}
		c := rs.Set.Case(id)
		shown[i], index[id] = CaseOutputs{id, c, c == nil || c.Digest != row.Digest, []Output{}}, i
	}
	if len(ids) == 0 {
		return shown, nil
	}
	for t, err := range rs.Store.Trials(r) {
		if err != nil {
			return nil, err
		}
		if i, ok := index[t.Case]; ok && t.Graded() {
			shown[i].Outputs = append(shown[i].Outputs, outputOf(t, rows[t.Case].Marks))
		}
	}
	for _, c := range shown {
		slices.SortFunc(c.Outputs, func(a, b Output) int { return a.Repeat - b.Repeat })
	}
	return shown, nil
}

func outputOf(t *result.Trial, marks result.Marks) Output {
	o := Output{Repeat: t.Repeat, Verdict: t.Verdict, Conditions: append([]check.Outcome{}, t.Conditions...), Error: t.Error}
	if t.Reply != nil {
		o.Reply = *t.Reply
	}
	if t.Verdict == check.Pending && t.Repeat < len(marks) {
		o.Verdict = result.Mark(marks[t.Repeat]).Verdict()
		o.Labelled = o.Verdict != check.Pending
	}
	return o
}

// Why words why a case did not pass: the first error, or the conditions that
// failed in its first failed trial with what was found instead.
func (c CaseOutputs) Why() []string {
	for _, o := range c.Outputs {
		if o.Verdict == check.Error {
			return []string{"error: " + o.Error}
		}
		if o.Verdict != check.Fail {
			continue
		}
		var reasons []string
		for _, outcome := range o.Conditions {
			if outcome.Verdict == check.Fail {
				reasons = append(reasons, WordOutcome(outcome))
			}
		}
		if o.Labelled {
			reasons = append(reasons, "labelled as failing")
		}
		return reasons
	}
	return nil
}

// WordOutcome words a condition with what checking it found.
func WordOutcome(o check.Outcome) string {
	text := "must: " + o.Condition
	if o.Never {
		text = "never: " + o.Condition
	}
	if o.Detail != "" {
		text += " → " + o.Detail
	}
	return text
}

// Explain is Outputs for views that can do without: it returns nothing if the
// trials are not on this machine, and passes over protected cases.
func (rs *Records) Explain(r *result.Run, ids ...string) ([]CaseOutputs, error) {
	shown, err := rs.Outputs(r, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !rs.mayShow(r, id) })...)
	if errors.Is(err, result.ErrNoTrials) {
		return nil, nil
	}
	return shown, err
}
