package app

import (
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/result"
)

// Gated is a gate's decision and the runs behind it. Base and Cand are nil if it
// ended before its look.
type Gated struct {
	decide.Decision
	Base, Cand *result.Run `json:"-"`
	DevRun     *result.Run `json:"-"` // the candidate on dev's blockers, if there are any
}

// Resumable returns one of the gate's runs that has errors to try again, or nil
// if there is none or no retry could make it pass.
func (g *Gated) Resumable() *result.Run {
	if g.Crashing {
		return nil
	}
	for _, r := range []*result.Run{g.Cand, g.Base, g.DevRun} {
		if r != nil && r.Counts().Error > 0 {
			return r
		}
	}
	return nil
}

// ExplainBlockers returns the first few dev cases that fail a gate or gave it errors.
func (rs *Records) ExplainBlockers(g *Gated) ([]decide.CaseOutputs, error) {
	const most = 5
	var shown []decide.CaseOutputs
	explain := func(r *result.Run, ids []string) error {
		cases, err := rs.Explain(r, ids[:min(len(ids), most-len(shown))]...)
		shown = append(shown, cases...)
		return err
	}
	own := slices.Clone(g.Blocking)
	for _, old := range g.Earlier {
		own = slices.DeleteFunc(own, func(id string) bool { return slices.Contains(old.Cases, id) })
		if err := explain(old.Stored, old.Cases); err != nil {
			return nil, err
		}
	}
	if g.DevRun == nil {
		return shown, nil
	}
	if len(g.Blocking) == 0 && g.DevRun.Blockers() {
		own = decide.Summarise(g.DevRun).Errored
	}
	err := explain(g.DevRun, own)
	return shown, err
}
