package report

import (
	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// ExplainOptions say how to sum up a stored run. With neither list asked for, a few failures are explained.
type ExplainOptions struct {
	By       decide.By
	Failures bool // explain every case that did not pass
	// Confusion sets the answers' classes against the cases', in place of the few failures.
	Confusion bool
	Unstable  bool // explain every case that passed only sometimes
}

// Explained is a run's summary, with the outputs of cases that did not pass.
type Explained struct {
	decide.Summary
	*decide.Confusion
	Failures []decide.CaseOutputs `json:"failures,omitzero"` // Outputs, if a list was asked for

	IDs     []string             `json:"-"` // of all the cases to explain
	Shown   int                  `json:"-"` // how many of them were looked up
	Outputs []decide.CaseOutputs `json:"-"` // of those, if they are on this machine
}

// Explain sums up a run, and finds out why its cases failed.
func Explain(rs *records.Records, r *result.Run, o ExplainOptions) (*Explained, error) {
	const shownUnasked = 10
	summary, err := rs.Summary(r, o.By)
	if err != nil {
		return nil, err
	}
	e := &Explained{Summary: summary}
	if o.Confusion {
		e.Confusion, err = Confusion(rs, r)
		return e, err
	}
	if summary.Cases != nil && o.Unstable {
		e.IDs = summary.Unstable
	} else if summary.Cases != nil {
		e.IDs = summary.NotPassed()
	}
	if !o.Failures && !o.Unstable {
		e.Shown = min(len(e.IDs), shownUnasked)
		e.Outputs, err = access.Explain(rs.Set, r, e.IDs[:e.Shown]...)
		return e, err
	}
	if err := access.MayList(r); err != nil {
		return nil, err
	}
	e.Shown = len(e.IDs)
	e.Outputs, err = access.Explain(rs.Set, r, e.IDs...)
	e.Failures = append([]decide.CaseOutputs{}, e.Outputs...)
	return e, err
}

// UnfinishedLatest returns the run that a name would mean had it finished, or nil. A drawer narrows the choice.
func UnfinishedLatest(rs *records.Records, name string, drawer set.Drawer) *result.Run {
	runs, _ := rs.Store.Resumable() // a damaged file is told of where it matters
	runs = lists.Keep(runs, func(r *result.Run) bool { return drawer == "" || r.Drawer == drawer })
	if r, err := result.Choose(runs, name); err == nil && r.Unfinished {
		return r
	}
	return nil
}

// CaseInRun is one case's outputs in one run.
type CaseInRun struct {
	decide.Ref
	decide.CaseOutputs
}

// OfCase returns a case's outputs in a run.
func OfCase(rs *records.Records, r *result.Run, id string) (CaseInRun, error) {
	cases, err := access.Outputs(rs.Set, r, id)
	if err != nil {
		return CaseInRun{}, err
	}
	return CaseInRun{decide.RefOf(r), cases[0]}, nil
}
