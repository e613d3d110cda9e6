package app

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// mayShow reports whether a case's trials in a run may be seen: those of a
// protected run only once the case is in dev.
func (rs *Records) mayShow(r *result.Run, id string) bool {
	if c := rs.Set.Case(id); c != nil {
		return c.Drawer == set.Dev || c.Drawer == set.Inbox && !r.Drawer.Protected() && !c.Encrypted()
	}
	return !r.Drawer.Protected()
}

// Outputs returns the trials of those cases in a run. It refuses protected cases.
func (rs *Records) Outputs(r *result.Run, ids ...string) ([]decide.CaseOutputs, error) {
	rows, shown := rowsByID(r), make([]decide.CaseOutputs, len(ids))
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
		shown[i], index[id] = decide.CaseOutputs{Case: id, Source: c, Changed: c == nil || c.Digest != row.Digest, Outputs: []decide.Output{}}, i
	}
	if len(ids) == 0 {
		return shown, nil
	}
	for t, err := range rs.Store.Transcripts(r) {
		if err != nil {
			return nil, err
		}
		if i, ok := index[t.Case]; ok && t.Graded() {
			shown[i].Outputs = append(shown[i].Outputs, decide.OutputOf(t, rows[t.Case].Trials))
		}
	}
	for _, c := range shown {
		slices.SortFunc(c.Outputs, func(a, b decide.Output) int { return a.Repeat - b.Repeat })
	}
	return shown, nil
}

// Explain is Outputs for views that can do without: it returns nothing if the
// trials are not on this machine, and passes over protected cases.
func (rs *Records) Explain(r *result.Run, ids ...string) ([]decide.CaseOutputs, error) {
	shown, err := rs.Outputs(r, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !rs.mayShow(r, id) })...)
	if errors.Is(err, result.ErrNoTrials) {
		return nil, nil
	}
	return shown, err
}
