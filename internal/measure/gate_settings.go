package measure

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// specifyGate settles what a gate is to do: as it began if it is resumed, and else by the options and the header.
func (s *Session) specifyGate(o GateOptions) (g *GatePlan, err error) {
	if o.Resume != "" {
		g, err = s.findBegunGate(o)
	} else {
		g, err = s.newGate(o)
	}
	if err != nil {
		return nil, err
	}
	if against := cmp.Or(g.spec.Against, o.Against); against != "" {
		if g.runs.Base, err = gate.FindBaseline(s.records, against, g.spec.Drawer); err != nil {
			return nil, err
		}
		base := g.runs.Base
		g.spec.Against, g.spec.Baseline, g.spec.Drawer = base.ID, base.System.Name, base.Drawer
		g.spec.BaseVersion = base.System.Fingerprint
	}
	g.spec.Drawer = cmp.Or(g.spec.Drawer, set.Heldout)
	return g, nil
}

func (s *Session) newGate(o GateOptions) (*GatePlan, error) {
	rules := s.set.Header.Gate
	_, err := checkRepeats(o.Repeats)
	return &GatePlan{session: s, repeats: o.Repeats, spec: result.Gate{
		ID: result.NewID(), Name: o.Name, Baseline: o.Baseline, Candidate: o.Candidate, Drawer: o.Drawer,
		Margin: o.Margin, Reason: o.Reason, Look: o.Look, VerdictOnly: o.VerdictOnly, Pin: o.Pin,
		StopEarly: *cmp.Or(o.StopEarly, &rules.StopEarly), Recheck: rules.Critical == set.CriticalNew,
	}}, err
}

func (s *Session) findBegunGate(o GateOptions) (*GatePlan, error) {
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
		*cmp.Or(o.StopEarly, &spec.StopEarly) == spec.StopEarly &&
		(!o.VerdictOnly || spec.VerdictOnly) && (!o.Pin || spec.Pin) && (o.Against == "" || spec.Against != "")
}

// usualRepeats returns the header's number, as far as a replay has recorded that many.
func (g *GatePlan) usualRepeats() int {
	repeats := max(g.session.set.Header.Gate.Repeats, 1)
	for _, sys := range g.systems {
		repeats = min(repeats, cmp.Or(sys.Recorded(), repeats))
	}
	return repeats
}

// warnOfStoppedGate points to a gate of the same candidate that has had its look, and can be finished on that.
func (g *GatePlan) warnOfStoppedGate() {
	stopped, _ := g.session.records.Store.Unfinished() // a damaged file is told of where it matters
	for _, r := range stopped {
		alike := r.System.Fingerprint == g.systems[result.Candidate].Fingerprint && r.Drawer == g.spec.Drawer
		alike = alike && r.Gate.Is(result.Candidate) && r.Gate.BaseVersion == g.spec.BaseVersion
		if alike && len(g.session.records.ChangedSince(r)) == 0 {
			g.session.warn("a gate of these versions was stopped on " + string(r.Date()) + ", or has its result on " +
				"another branch; `" + r.ResumeCommand() + "` would finish it with no new look")
		}
	}
}
