package measure

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// GateOptions say what to gate.
type GateOptions struct {
	Baseline, Candidate string
	Drawer              set.Drawer // heldout if empty
	Repeats             int        // 1 if 0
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
	base, err := s.openSystem(ctx, g.spec.Baseline)
	if err != nil {
		return nil, err
	}
	cand, err := s.openSystem(ctx, g.spec.Candidate)
	if err != nil {
		return nil, err
	}
	g.systems = map[result.Role]*system.Instance{result.Baseline: base, result.Candidate: cand}
	if err := g.planDrawer(ctx, o.Labeller); err != nil {
		return nil, err
	}
	return g, g.planBlockers(ctx)
}

// Gate plans a gate and decides it.
func (s *Session) Gate(ctx context.Context, o GateOptions) (*gate.Decision, error) {
	plan, err := s.PlanGate(ctx, o)
	if err != nil {
		return nil, err
	}
	return plan.Execute(ctx)
}

func (s *Session) specifyGate(o GateOptions) (*GatePlan, error) {
	if o.Resume == "" {
		repeats, err := checkRepeats(o.Repeats)
		return &GatePlan{session: s, repeats: repeats, spec: result.Gate{
			ID: result.NewID(), Name: o.Name, Baseline: o.Baseline, Candidate: o.Candidate,
			Drawer: cmp.Or(o.Drawer, set.Heldout), Margin: o.Margin, Reason: o.Reason, Look: o.Look, VerdictOnly: o.VerdictOnly,
		}}, err
	}
	r, all, err := s.findResumable(o.Resume)
	switch {
	case err != nil:
		return nil, err
	case r.Gate == nil:
		return nil, fault.Bad("%s was not made by a gate", r.Name).WithHint("use `%s`", r.ResumeCommand())
	case !o.agreesWith(r):
		return nil, fault.Refused("the gate began with other systems or settings, and goes on as it began").
			WithHint("use `%s`", r.ResumeCommand())
	}
	begun := slices.DeleteFunc(all, func(other *result.Run) bool { return !other.SameGate(r) })
	return &GatePlan{session: s, repeats: r.Repeats, spec: *r.Gate, begun: begun}, nil
}

func (o GateOptions) agreesWith(r *result.Run) bool {
	spec := r.Gate
	return cmp.Or(o.Baseline, spec.Baseline) == spec.Baseline &&
		cmp.Or(o.Candidate, spec.Candidate) == spec.Candidate &&
		cmp.Or(o.Drawer, spec.Drawer) == spec.Drawer &&
		cmp.Or(o.Repeats, r.Repeats) == r.Repeats &&
		(o.Margin == nil || spec.Margin != nil && *o.Margin == *spec.Margin) &&
		(!o.VerdictOnly || spec.VerdictOnly)
}

func (g *GatePlan) planDrawer(ctx context.Context, labeller string) (err error) {
	p := g.drawer
	resumed := g.begunRun(p, result.Candidate) != nil
	if resumed && g.begunRun(p, result.Baseline) == nil {
		return fault.Refused("the baseline's run of this gate is gone, so it cannot be resumed").WithHint("start a new gate")
	}
	if g.runs.Base, err = g.addRun(ctx, p, result.Baseline, resumed); err != nil {
		return err
	}
	if g.runs.Cand, err = g.addRun(ctx, p, result.Candidate, resumed); err != nil || resumed {
		return err
	}
	return p.authorize(ctx, "gate", access.LookOptions{
		Reason: g.spec.Reason, Look: g.spec.Look, VerdictOnly: g.spec.VerdictOnly, Labeller: labeller,
	})
}

func (g *GatePlan) planBlockers(ctx context.Context) error {
	cases, err := gate.Blockers(g.session.set)
	if err != nil || len(cases) == 0 {
		return err
	}
	var filter result.Filter
	for _, c := range cases {
		filter.Cases = append(filter.Cases, c.ID)
	}
	if g.blockers, err = g.session.newPlan(ctx, set.Dev, filter, result.Shard{}); err != nil {
		return err
	}
	if len(gate.NeedBaseline(cases)) > 0 {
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
		if p == g.blockers {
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
		if d, err := g.beforeLook(); d != nil || err != nil {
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
