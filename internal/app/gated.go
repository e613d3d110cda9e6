package app

import (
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

// Resumable returns one of the gate's runs that has errors to try again, or nil.
func (g *Gated) Resumable() *result.Run {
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
	if g.DevRun == nil {
		return nil, nil
	}
	ids := g.Blocking
	if len(ids) == 0 && g.DevRun.Blockers() {
		ids = decide.Summarise(g.DevRun).Errored
	}
	return rs.Explain(g.DevRun, ids[:min(len(ids), most)]...)
}
