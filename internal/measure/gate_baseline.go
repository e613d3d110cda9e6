package measure

import (
	"context"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// withBaselineHint adds to an error of the baseline how to gate without it.
func (g *GatePlan) withBaselineHint(err error) error {
	hint := gate.BaselineHint(g.session.records, g.spec, g.drawer.newRun(result.System{}, 1))
	return fault.New(fault.KindOf(err), "%w", err).WithHint("%s", phrase.Join("; ", fault.HintOf(err), hint))
}

// askBaseline runs the baseline on the dev cases that failed critically, unless it is known how it does on
// them, and reports whether it has. The decision stands without it, so a baseline that cannot answer is a warning.
func (g *GatePlan) askBaseline(ctx context.Context, failures []decide.CriticalFailure) bool {
	var filter result.Filter
	for _, f := range failures {
		if f.Baseline == nil {
			filter.Cases = append(filter.Cases, f.Case)
		}
	}
	if filter.IsZero() || g.spec.Against != "" || g.runs.DevBase != nil {
		return false
	}
	var r *result.Run
	p, err := g.session.newPlan(ctx, set.Dev, filter, result.Shard{})
	if err == nil {
		r, err = g.addRun(ctx, p, result.Baseline, false)
	}
	if err == nil {
		err = p.execute(ctx)
	}
	if err != nil {
		g.session.warn("the baseline could not be tried on the cases that failed: " + err.Error())
		return false
	}
	g.runs.DevBase = r
	return true
}
