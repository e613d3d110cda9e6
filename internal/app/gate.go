package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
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
	LookOptions
	Controls
}

// Gate runs dev's blockers, then both systems on a protected drawer, and decides.
func Gate(ctx context.Context, s *set.Set, o GateOptions) (*Gated, error) {
	repeats, err := checkRepeats(o.Repeats)
	if err != nil {
		return nil, err
	}
	x, err := newSession(s, o.Controls)
	if err != nil {
		return nil, err
	}
	defer x.close()
	g := &gate{session: x, repeats: repeats, labeller: o.Labeller, spec: result.Gate{
		ID: result.NewID(), Name: o.Name, Baseline: o.Baseline, Candidate: o.Candidate, Drawer: cmp.Or(o.Drawer, set.Heldout),
		Margin: o.Margin, Reason: o.Reason, Look: o.Look, VerdictOnly: o.VerdictOnly,
	}}
	return g.run(ctx)
}

// ResumeGate finishes a gate that was stopped or had errors, given any of its runs.
// It spends a look only if the gate had not come that far. The options may repeat
// those that it began with, but not differ from them.
func ResumeGate(ctx context.Context, s *set.Set, name string, o GateOptions) (*Gated, error) {
	x, err := newSession(s, o.Controls)
	if err != nil {
		return nil, err
	}
	defer x.close()
	r, runs, err := x.resumable(name)
	if err != nil {
		return nil, err
	}
	if r.Gate == nil {
		return nil, fault.Bad("%s was not made by a gate", r.Name).WithHint("use `%s`", r.ResumeCommand())
	}
	if !o.agreesWith(r) {
		return nil, fault.Refused("the gate began with other systems or settings, and goes on as it began").WithHint("use `%s`", r.ResumeCommand())
	}
	g := &gate{session: x, spec: *r.Gate, repeats: r.Repeats, labeller: o.Labeller}
	g.earlier = slices.DeleteFunc(runs, func(other *result.Run) bool { return other.Gate == nil || other.Gate.ID != r.Gate.ID })
	return g.run(ctx)
}

func (o GateOptions) agreesWith(r *result.Run) bool {
	spec := r.Gate
	return cmp.Or(o.Baseline, spec.Baseline) == spec.Baseline && cmp.Or(o.Candidate, spec.Candidate) == spec.Candidate &&
		cmp.Or(o.Drawer, spec.Drawer) == spec.Drawer && cmp.Or(o.Repeats, r.Repeats) == r.Repeats &&
		(o.Margin == nil || spec.Margin != nil && *o.Margin == *spec.Margin) && (!o.VerdictOnly || spec.VerdictOnly)
}

type gate struct {
	*session
	spec     result.Gate
	repeats  int
	labeller string
	earlier  []*result.Run // its runs so far, if it is resumed
	sides    []*system.Instance
}

var roles = []result.Role{result.Baseline, result.Candidate}

func (g *gate) run(ctx context.Context) (*Gated, error) {
	st, err := g.open(ctx)
	if err != nil {
		return nil, err
	}
	defer g.closeStage(st)
	var l *look
	if g.earlierRun(st.drawer, result.Candidate) == nil {
		o := LookOptions{Reason: g.spec.Reason, Look: g.spec.Look, VerdictOnly: g.spec.VerdictOnly, Labeller: g.labeller}
		if l, err = g.clear(ctx, "gate", st, g.sides, g.repeats, o); err != nil {
			return nil, err
		}
	}
	blockers, err := g.blockers()
	if err != nil {
		return nil, err
	}
	if g.DryRun {
		return nil, g.describe(st, blockers, l)
	}
	pairs, devRun, err := g.runBlockers(ctx, blockers)
	if err != nil {
		return nil, err
	}
	if l != nil {
		earlier, err := g.Records.earlier(g.sides[1].Fingerprint, g.sides[0].Fingerprint, devRun)
		if err != nil {
			return nil, err
		}
		if d := decide.GateOnBlockers(decide.Blockers{Pairs: pairs, Earlier: earlier}, st.drawer, g.spec.Candidate); d != nil {
			return endedOnDev(d, devRun, l.ledger.Status(st.drawer)), nil
		}
	}
	if l != nil && devRun != nil && runner.Reaches(g.spent, g.MaxCost) {
		return nil, fault.New(fault.NoAnswer, "no look was spent: %w after dev's critical and smoke cases", runner.ErrCostLimit).
			WithHint("they are kept; go on with `%s`", devRun.ResumeCommand())
	}
	runs, err := g.runStage(ctx, st, roles, l)
	if err != nil {
		return nil, err
	}
	return g.decide(runs[0], runs[1], pairs, devRun, g.spec.Margin)
}

func (g *gate) open(ctx context.Context) (*stage, error) {
	if g.spec.Drawer == set.Dev {
		return nil, decide.ErrGateOnDev()
	}
	if err := checkMargin(g.spec.Margin); err != nil {
		return nil, err
	}
	cases, err := g.selectCases(g.spec.Drawer, result.Filter{})
	if err != nil {
		return nil, err
	}
	for _, name := range []string{g.spec.Baseline, g.spec.Candidate} {
		sys, err := g.session.open(ctx, name)
		if err != nil {
			return nil, err
		}
		g.sides = append(g.sides, sys)
	}
	return g.newStage(ctx, g.spec.Drawer, cases, result.Filter{}, result.Shard{})
}

func checkMargin(margin *float64) error {
	if margin != nil && !(*margin >= 0 && *margin < 1) {
		return fault.Bad("the margin must be a fraction from 0 up to 1: 0.05 is 5 points")
	}
	return nil
}

func (g *gate) describe(st *stage, blockers []*set.Case, l *look) error {
	d, err := g.dryRun(st, g.sides, g.repeats, l)
	d.add(g.Set, &stage{drawer: st.drawer, cases: blockers, judge: st.judge}, len(blockerRoles(blockers)), g.repeats)
	return cmp.Or(err, error(d))
}

// blockerRoles leaves the baseline out unless a smoke case needs it.
func blockerRoles(blockers []*set.Case) []result.Role {
	if slices.ContainsFunc(blockers, func(c *set.Case) bool { return c.Status == set.Smoke }) {
		return roles
	}
	return roles[1:]
}

func (g *gate) runBlockers(ctx context.Context, blockers []*set.Case) ([]decide.Pair, *result.Run, error) {
	if len(blockers) == 0 {
		return nil, nil, nil
	}
	var filter result.Filter
	for _, c := range blockers {
		filter.Cases = append(filter.Cases, c.ID)
	}
	st, err := g.newStage(ctx, set.Dev, blockers, filter, result.Shard{})
	if err != nil {
		return nil, nil, err
	}
	defer g.closeStage(st)
	if err := g.preflight(ctx, st, g.sides, g.repeats); err != nil {
		return nil, nil, err
	}
	runs, err := g.runStage(ctx, st, blockerRoles(blockers), nil)
	if err != nil {
		return nil, nil, err
	}
	cand := runs[len(runs)-1]
	return g.pairBlockers(blockers, runs[0], cand), cand, nil
}

// runStage makes or resumes the runs of those roles, after spending the look, if any.
func (g *gate) runStage(ctx context.Context, st *stage, wanted []result.Role, l *look) ([]*result.Run, error) {
	systems := g.sides[len(roles)-len(wanted):]
	var runs []*result.Run
	for _, role := range wanted {
		runs = append(runs, g.earlierRun(st.drawer, role))
	}
	if !slices.Contains(runs, nil) {
		return g.resume(ctx, st, runs, systems)
	}
	if st.drawer.Protected() && l == nil {
		return nil, fault.Refused("the baseline's run of this gate is gone, so it cannot be resumed").WithHint("start a new gate")
	}
	if err := g.prepare(ctx, st, systems, g.repeats, l); err != nil {
		return nil, err
	}
	for i, role := range wanted {
		spec := g.spec
		spec.Role = role
		runs[i] = g.newRun(st, describe(systems[i]), g.repeats)
		runs[i].Gate, runs[i].Name = &spec, cmp.Or(runName(spec, st.drawer), runs[i].Name)
	}
	return runs, g.execute(ctx, st, runs, systems, l, nil)
}

func runName(spec result.Gate, drawer set.Drawer) string {
	name := spec.Name
	if name != "" && spec.Role == result.Baseline {
		name += "-baseline"
	}
	if name != "" && drawer == set.Dev {
		name += "-dev"
	}
	return name
}

func (g *gate) earlierRun(drawer set.Drawer, role result.Role) *result.Run {
	for _, r := range slices.Backward(g.earlier) {
		if r.Drawer == drawer && r.Gate.Role == role {
			return r
		}
	}
	return nil
}
