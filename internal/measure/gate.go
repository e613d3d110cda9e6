package measure

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// GateOptions say what to gate.
type GateOptions struct {
	Baseline, Candidate string
	Against             string     // a stored run, in place of Baseline
	Drawer              set.Drawer // heldout if empty
	Repeats             int        // the header's if 0, and else 1
	StopEarly           *bool      // the header's if nil
	Margin              *float64   // in place of the header's
	Name                string     // of the candidate's run; the others' names start with it
	// Resume names any run of a gate to finish, which costs a look only if the gate had not
	// come that far. The other options may repeat those that it began with, but not differ from them.
	Resume string
	access.LookOptions
}

// GatePlan is the two plans of a gate: dev's blockers, and then the protected drawer.
type GatePlan struct {
	session *Session
	spec    result.Gate
	repeats int
	begun   []*result.Run // the gate's runs so far, if it is resumed
	systems map[result.Role]*system.Instance

	blockers, drawer *Plan // blockers is nil if dev has none
	runs             gate.Runs
	awaiting         map[string]bool // the cases to recheck, even if they pass this time
}

// PlanGate plans a gate.
func (s *Session) PlanGate(ctx context.Context, o GateOptions) (g *GatePlan, err error) {
	if g, err = s.specifyGate(o); err != nil {
		return nil, err
	}
	if err := cmp.Or(access.MayGate(g.spec.Drawer), gate.CheckMargin(g.spec.Margin)); err != nil {
		return nil, err
	}
	if g.drawer, err = s.newPlan(ctx, g.spec.Drawer, result.Filter{}, result.Shard{}); err != nil {
		return nil, err
	}
	if err := g.openSystems(ctx); err != nil {
		return nil, err
	}
	if o.Resume == "" {
		g.warnOfStoppedGate()
	}
	if g.repeats == 0 {
		g.repeats = g.usualRepeats()
	}
	if g.spec.Recheck {
		if g.awaiting, err = gate.AwaitingRecheck(s.records, g.systems[result.Candidate].Fingerprint); err != nil {
			return nil, err
		}
	}
	if err := g.planDrawer(ctx, o.Labeller); err != nil {
		return nil, err
	}
	return g, g.planBlockers(ctx)
}

func (g *GatePlan) openSystems(ctx context.Context) (err error) {
	g.systems = map[result.Role]*system.Instance{}
	if g.spec.Against == "" {
		if g.systems[result.Baseline], err = g.session.openSystem(ctx, g.spec.Baseline); err != nil {
			return g.withBaselineHint(err)
		}
		g.spec.BaseVersion = g.systems[result.Baseline].Fingerprint
	}
	g.systems[result.Candidate], err = g.session.openSystem(ctx, g.spec.Candidate)
	return err
}

// Gate plans a gate and decides it.
func (s *Session) Gate(ctx context.Context, o GateOptions) (*gate.Decision, error) {
	plan, err := s.PlanGate(ctx, o)
	if err != nil {
		return nil, err
	}
	return plan.Execute(ctx)
}

func (g *GatePlan) planDrawer(ctx context.Context, labeller string) (err error) {
	p := g.drawer
	resumed := g.begunRun(p, result.Candidate) != nil
	p.inSteps = g.runRounds
	switch {
	case g.spec.Against != "":
		err = gate.CheckBaseline(g.runs.Base, p.newRun(result.System{}, 1), g.session.set.Header.Gate)
		if g.runs.Base.RequireRows() != nil {
			err = g.withBaselineHint(err)
		}
	case resumed && g.begunRun(p, result.Baseline) == nil:
		return fault.Refused("the baseline's run of this gate is gone, so it cannot be resumed").WithHint("start a new gate")
	default:
		g.runs.Base, err = g.addRun(ctx, p, result.Baseline, resumed)
	}
	if err != nil {
		return err
	}
	if g.runs.Cand, err = g.addRun(ctx, p, result.Candidate, resumed); err != nil || resumed {
		return err
	}
	if err := gate.CheckScoreLimits(&g.session.set.Header, p.cases); err != nil {
		return err
	}
	return p.authorize(ctx, "gate", access.LookOptions{
		Reason: g.spec.Reason, Look: g.spec.Look, VerdictOnly: g.spec.VerdictOnly, Pin: g.spec.Pin, Labeller: labeller,
	})
}

func (g *GatePlan) planBlockers(ctx context.Context) error {
	cases, err := gate.Blockers(g.session.set)
	if err != nil {
		return err
	}
	var filter result.Filter
	for _, c := range g.session.set.Runnable(set.Dev) {
		if g.awaiting[c.ID] || slices.Contains(cases, c) {
			filter.Cases = append(filter.Cases, c.ID)
		}
	}
	if filter.IsZero() {
		return nil
	}
	if g.blockers, err = g.session.newPlan(ctx, set.Dev, filter, result.Shard{}); err != nil {
		return err
	}
	g.blockers.inSteps = func(ctx context.Context, runs []runner.LoggedRun) error {
		return g.runAndRecheck(ctx, g.blockers, runs)
	}
	if g.spec.Against == "" && (g.spec.Recheck || len(gate.NeedBaseline(cases)) > 0) {
		if g.runs.DevBase, err = g.addRun(ctx, g.blockers, result.Baseline, true); err != nil {
			return err
		}
	}
	if g.runs.DevCand, err = g.addRun(ctx, g.blockers, result.Candidate, true); err != nil {
		return err
	}
	return g.blockers.preflight(ctx, g.repeats, false)
}

// addRun adds one side's run to a plan: the one that is begun, if there is one to resume, or else a new one.
func (g *GatePlan) addRun(ctx context.Context, p *Plan, role result.Role, resume bool) (*result.Run, error) {
	sys := g.systems[role]
	if begun := g.begunRun(p, role); begun != nil && resume {
		return p.reopen(ctx, begun, sys)
	}
	r := p.newRun(describe(sys), g.repeats)
	r.Gate = new(g.spec)
	r.Gate.Role = role
	if g.spec.Name != "" {
		r.Name = g.spec.Name
		if role == result.Baseline {
			r.Name += "-baseline"
		}
		if p.drawer == set.Dev {
			r.Name += "-dev"
		}
	}
	p.add(r, sys)
	return r, nil
}

func (g *GatePlan) begunRun(p *Plan, role result.Role) *result.Run {
	for _, r := range slices.Backward(g.begun) {
		if r.Drawer == p.drawer && r.Gate.Is(role) {
			return r
		}
	}
	return nil
}

// Estimate makes no call.
func (g *GatePlan) Estimate() (Estimate, error) {
	e, err := g.drawer.Estimate()
	if g.blockers != nil {
		e.count(g.blockers)
	}
	return e, err
}

// Execute runs dev's blockers, then, unless they decide, the protected drawer. It puts the decision on record.
func (g *GatePlan) Execute(ctx context.Context) (*gate.Decision, error) {
	d, err := g.runAndDecide(ctx)
	if base := g.systems[result.Baseline]; base != nil && base.Caused(err) {
		return nil, g.withBaselineHint(err)
	}
	if err == nil {
		d.PutOnRecord(g.session.records)
	}
	return d, err
}

func (g *GatePlan) runAndDecide(ctx context.Context) (*gate.Decision, error) {
	s, look := g.session, g.drawer.look
	if look != nil {
		if err := look.CheckReachable(); err != nil { // before paying for the blockers
			return nil, err
		}
	}
	if g.blockers != nil {
		if err := g.blockers.execute(ctx); err != nil {
			return nil, err
		}
	}
	if look != nil {
		d, err := g.beforeLook()
		if d != nil && g.askBaseline(ctx, d.Critical) {
			d, err = g.beforeLook()
		}
		if d != nil || err != nil {
			return d, err
		}
		result.StartNow(g.drawer.runs...) // they were planned before the blockers, and are listed after them
	}
	if err := g.drawer.execute(ctx); err != nil {
		return nil, err
	}
	return gate.Decide(s.records, g.runs, g.spec.Margin)
}

// beforeLook returns the decision or the error of a gate that should spend no look.
func (g *GatePlan) beforeLook() (*gate.Decision, error) {
	s := g.session
	dev := gate.Runs{DevBase: g.runs.DevBase, DevCand: g.runs.DevCand}
	d, err := gate.BeforeLook(s.records, g.spec, g.runs.Base.System.Fingerprint, g.runs.Cand.System.Fingerprint, dev)
	if d == nil && err == nil && dev.DevCand != nil && runner.ReachesLimit(s.spent, s.MaxCost) {
		err = fault.New(fault.NoAnswer, "no look was spent: %w after dev's critical and smoke cases", runner.ErrCostLimit).
			WithHint("they are kept; go on with `%s`", dev.DevCand.ResumeCommand())
	}
	return d, err
}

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
