package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

func (rs *Records) decide(base, cand *result.Run, blockers []decide.Pair, devRun *result.Run, margin *float64) (*Gated, error) {
	rules, warnings, err := rs.rulesFor(base, cand, margin)
	if err != nil {
		return nil, err
	}
	earlier, err := rs.earlier(cand.System.Fingerprint, base.System.Fingerprint, cand, devRun)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(cand.Rows, func(row result.Row) bool { return row.CriticalFailures() > 0 }) {
		for i := range earlier {
			earlier[i].Critical = false // it would say the same twice
		}
	}
	d, err := decide.Gate(decide.Evidence{
		Blockers: decide.Blockers{Pairs: blockers, Earlier: earlier}, Base: base, Cand: cand, Rules: rules, LabelError: rs.labelError(),
	})
	if err != nil {
		return nil, err
	}
	d.Warnings = slices.Concat(d.Warnings, warnings, rs.outdated(base, cand))
	d.Notes = append(d.Notes, triedBefore(earlier, base, cand)...)
	for _, r := range []*result.Run{base, cand} {
		if r.Look != nil && r.Look.Used >= d.Looks.Used {
			d.Looks = decide.Looks{Used: r.Look.Used, Budget: r.Look.Budget}
		}
	}
	d.Notes = append(d.Notes, rs.judgeNotes(base, cand)...)
	return &Gated{d, base, cand, devRun}, nil
}

// rulesFor returns the header's rules with the given margin, if any, or else the
// gate's own. After a verdict-only look they are those that stood when it was spent.
func (rs *Records) rulesFor(base, cand *result.Run, margin *float64) (rules set.GateRules, warnings []string, err error) {
	rules = rs.Set.Header.Gate
	terse := slices.DeleteFunc([]*result.Run{cand, base}, func(r *result.Run) bool { return !r.VerdictOnly() })
	if len(terse) > 0 && terse[0].Look.Rules != nil {
		rules = *terse[0].Look.Rules
		if set.SumJSON(rules) != set.SumJSON(rs.Set.Header.Gate) {
			warnings = []string{"the gate's settings in " + set.HeaderFile + " have changed since this verdict-only look, " +
				"which keeps its own, since trying others would tell the score"}
		}
	}
	if cand.Gate != nil {
		rules.Margin = cmp.Or(cand.Gate.Margin, rules.Margin)
	}
	if len(terse) > 0 && margin != nil && (rules.Margin == nil || *rules.Margin != *margin) {
		return rules, nil, fault.Refused("a verdict-only look keeps its margin, since trying others would tell the score").
			WithHint("leave --margin out: the one that stood at the look applies")
	}
	rules.Margin = cmp.Or(margin, rules.Margin)
	return rules, warnings, nil
}

// GateRuns decides from stored runs, and costs no look. The names are the baseline's
// and the candidate's runs on a protected drawer, and optionally their dev runs;
// without those, the latest of the same fingerprints that cover the blockers are taken.
func (rs *Records) GateRuns(names []string, drawer set.Drawer, margin *float64) (*Gated, error) {
	if err := checkMargin(margin); err != nil {
		return nil, err
	}
	if drawer == set.Dev {
		return nil, decide.ErrGateOnDev()
	}
	var protected, dev []*result.Run
	for _, name := range names {
		r, err := rs.findForGate(name, drawer)
		if err != nil {
			return nil, err
		}
		if r.Drawer.Protected() {
			protected = append(protected, r)
		} else {
			dev = append(dev, r)
		}
	}
	if len(protected) == 0 {
		return nil, decide.ErrGateOnDev()
	}
	if len(protected) != 2 {
		return nil, fault.Refused("the gate needs two runs on one protected drawer, the baseline's and then the candidate's, and has %d", len(protected))
	}
	base, cand := protected[0], protected[1]
	if err := rs.checkDevRuns(base, cand, dev); err != nil {
		return nil, err
	}
	return rs.GateStored(base, cand, dev, margin)
}

// findForGate takes a system's name to mean its latest run on the protected drawer.
func (rs *Records) findForGate(name string, drawer set.Drawer) (*result.Run, error) {
	r, err := rs.Find(name, cmp.Or(drawer, set.Heldout))
	if err != nil {
		r, err = rs.Find(name, "")
	}
	switch {
	case err != nil || !r.Drawer.Protected():
		return r, err
	case drawer != "" && r.Drawer != drawer:
		return nil, fault.Refused("%s ran on %s, not on %s", r.Name, r.Drawer, drawer)
	case name == r.System.Name && name != r.Name:
		return r, rs.refuseOvertaken(r)
	}
	return r, nil
}

// refuseOvertaken keeps an old run from standing in for shards that nobody has merged.
func (rs *Records) refuseOvertaken(r *result.Run) error {
	heads, err := rs.Store.Heads()
	if err != nil {
		return err
	}
	for _, head := range slices.Backward(heads) {
		if head.ID == r.ID {
			break
		}
		if head.Shard.Count > 0 && head.Drawer == r.Drawer && head.System.Name == r.System.Name && !head.SameLook(r) {
			return fault.Refused("the latest runs of %s on %s are shards that are not merged", r.System.Name, r.Drawer).
				WithHint("join them with `goldset merge %s`, or name the earlier run %s", r.System.Name, r.Name)
		}
	}
	return nil
}

// GateStored is GateRuns for runs that are at hand.
func (rs *Records) GateStored(base, cand *result.Run, dev []*result.Run, margin *float64) (*Gated, error) {
	blockers, err := rs.blockers()
	if err != nil {
		return nil, err
	}
	namedBase, namedCand := namedFor(result.Baseline, base, dev), namedFor(result.Candidate, cand, dev)
	devCand, err := rs.blockerRun(cand, blockers, namedCand)
	if err != nil {
		return nil, err
	}
	devBase, err := rs.blockerRun(base, smokeCases(blockers), namedBase)
	if err != nil {
		return nil, err
	}
	gated, err := rs.decide(base, cand, rs.pairBlockers(blockers, devBase, devCand), devCand, margin)
	if err != nil {
		return nil, err
	}
	gated.Warnings = append(gated.Warnings, rs.changesSince(cand)...)
	doubt := func(devRun, r *result.Run) {
		if devRun != nil && mayBeOtherDeployment(devRun, r) {
			gated.Warnings = append(gated.Warnings, fmt.Sprintf("dev's blockers come from %s of %s, and nothing shows that it met the same deployment as %s; "+
				"name the two dev runs after the others, or give the system a version", devRun.Name, devRun.Date(), r.Name))
		}
	}
	if namedBase == nil || namedBase == namedCand {
		doubt(devBase, base)
	}
	if namedCand == nil {
		doubt(devCand, cand)
	}
	return gated, nil
}

// mayBeOtherDeployment reports whether two runs of one fingerprint can be of two versions of a service.
func mayBeOtherDeployment(a, b *result.Run) bool {
	oneGate := a.Gate != nil && b.Gate != nil && a.Gate.ID == b.Gate.ID
	return b.System.Type == string(set.HTTP) && b.System.Version == "" && !oneGate
}

// changesSince warns of all that a run made today would measure otherwise.
func (rs *Records) changesSince(r *result.Run) (warnings []string) {
	const since = " have changed since these runs, so this decision is about the earlier ones"
	cases, rows := rs.Set.Runnable(r.Drawer), rowsByID(r)
	countedOtherwise := func(c *set.Case) bool { return !countedAlike(rows[c.ID].Case, result.Snapshot(c)) }
	if r.Cases != set.DigestOfCases(cases) || r.Detailed() == nil && slices.ContainsFunc(cases, countedOtherwise) {
		warnings = append(warnings, "the cases in "+string(r.Drawer)+since)
	}
	if !rs.gradedAsToday(r, cases...) {
		warnings = append(warnings, "the judge, the set-wide conditions, rubric or checkers"+since)
	}
	return warnings
}

// countedAlike compares what decides a case's weight, and is no part of its digest.
func countedAlike(was, is *result.Case) bool {
	return was != nil && was.Critical == is.Critical && was.Status == is.Status && was.Burned == is.Burned && was.Capability == is.Capability && was.Family == is.Family
}
