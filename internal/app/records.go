package app

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Records is a set's stored runs as they are shown: with people's labels laid over them.
type Records struct {
	Set      *set.Set // nil if only files are to be found
	Store    *result.Store
	Scorer   string   // which score counts in another tool's file that has several
	Warnings []string // about the other tools' files that were read
	trust

	todaysJudge func() (*system.Instance, error)
}

// OpenRecords returns the records of a set, which may be nil.
func OpenRecords(s *set.Set) (*Records, error) {
	rs := &Records{Set: s, Store: result.NewStore(s)}
	if s == nil {
		return rs, nil
	}
	rs.todaysJudge = sync.OnceValues(func() (*system.Instance, error) { return identifyJudge(s) })
	return rs, rs.openLabels(s, rs.Store)
}

// All returns every finished run, oldest first.
func (rs *Records) All() ([]*result.Run, error) {
	runs, err := rs.Store.All()
	for _, r := range runs {
		rs.settle(r)
	}
	return runs, err
}

// read returns the whole of a run whose head is known.
func (rs *Records) read(head *result.Run) (*result.Run, error) {
	r, err := rs.Store.ReadFile(head.Path)
	if err == nil {
		rs.settle(r)
	}
	return r, err
}

// Summary sums up a run, in groups other than capabilities too if by is set.
func (rs *Records) Summary(r *result.Run, by decide.By) (summary decide.Summary, err error) {
	summary = decide.Summarise(r)
	summary.Notes = append(summary.Notes, rs.judgeNotes(r)...)
	if summary.Cases != nil {
		rs.dropHidden(r, &summary.Failed, &summary.Critical, &summary.Unstable, &summary.Errored)
	}
	summary.Breakdown, err = decide.BreakDown(r, cmp.Or(by, decide.ByCapability))
	return summary, err
}

// Compare compares two runs, with the label error beside the difference.
func (rs *Records) Compare(base, cand *result.Run, o decide.CompareOptions) (decide.Comparison, error) {
	o.LabelError = rs.labelError()
	c, err := decide.Compare(base, cand, o)
	if err != nil {
		return c, err
	}
	if c.Figures != nil {
		rs.dropHidden(cand, &c.ImprovedCases, &c.RegressedCases, &c.CriticalCases)
	}
	c.Notes = append(c.Notes, rs.judgeNotes(base, cand)...)
	if base.Rules != cand.Rules {
		c.Warnings = append(c.Warnings, rs.outdated(base, cand)...)
	}
	return c, nil
}

// outdated warns of the runs that a rule of grading, corrected since, may have graded otherwise.
func (rs *Records) outdated(runs ...*result.Run) (warnings []string) {
	for _, r := range runs {
		if r.Source == "" && r.Rules < check.Rules && rs.rulesTouch(r) {
			warnings = append(warnings, fmt.Sprintf("%s was graded by rules that goldset has since corrected, which may change its verdicts; "+
				"`goldset regrade %[1]s` grades its outputs by today's", r.Name))
		}
	}
	return warnings
}

func (rs *Records) rulesTouch(r *result.Run) bool {
	return rs.Set == nil || slices.ContainsFunc(r.Rows, func(row result.Row) bool {
		c := rs.Set.Case(row.ID)
		return c == nil || c.Encrypted() || check.Changed(r.Rules, &rs.Set.Header, c)
	})
}

// Merge joins shards into one stored run. One name alone, a system's or one that
// the shards share, means the latest of each of its shards.
func (rs *Records) Merge(names []string, name string) (*result.Run, error) {
	shards, err := rs.Store.FindShards(names)
	if err != nil {
		return nil, err
	}
	merged, err := result.Merge(shards)
	if err != nil {
		return nil, err
	}
	merged.Name = cmp.Or(name, merged.Name)
	if err := rs.Store.SaveMerged(merged, shards); err != nil {
		return nil, err
	}
	rs.settle(merged)
	return merged, nil
}
