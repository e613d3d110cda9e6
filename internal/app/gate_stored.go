package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// blockers returns the dev cases that can fail a gate: the critical and smoke
// cases, and revealed ones that a blocking criterion applies to, since revealing a
// critical failure must not be a way round it.
func (rs *Records) blockers() ([]*set.Case, error) {
	book, err := ledger.OpenLocal(rs.Set)
	if err != nil {
		return nil, err
	}
	revealed := map[string]bool{}
	for _, event := range book.Events() {
		for _, spent := range event.Cases {
			revealed[spent.ID] = revealed[spent.ID] || event.Kind == ledger.KindReveal
		}
	}
	return slices.DeleteFunc(rs.Set.Runnable(set.Dev), func(c *set.Case) bool {
		blocks := c.Critical || c.Status == set.Smoke || revealed[c.ID] && result.HasBlocking(&rs.Set.Header, c)
		return !blocks || c.Status == set.Ambiguous
	}), nil
}

// pairBlockers takes the blockers' rows from two dev runs, as the cases stand today.
func pairBlockers(blockers []*set.Case, base, cand *result.Run) []decide.Pair {
	bases, cands := rowsByID(base), rowsByID(cand)
	pairs := make([]decide.Pair, len(blockers))
	for i, c := range blockers {
		pairs[i].Cand = cands[c.ID].As(c)
		if pairs[i].Base.Case = pairs[i].Cand.Case; c.Status == set.Smoke {
			pairs[i].Base = bases[c.ID].As(c)
		}
	}
	return pairs
}

func rowsByID(r *result.Run) map[string]result.Row {
	rows := map[string]result.Row{}
	if r != nil {
		for _, row := range r.Rows {
			rows[row.ID] = row
		}
	}
	return rows
}

func (rs *Records) decide(base, cand *result.Run, blockers []decide.Pair, devRun *result.Run, margin *float64) (*Gated, error) {
	rules := rs.Set.Header.Gate
	rules.Margin = cmp.Or(margin, rules.Margin)
	d, err := decide.Gate(decide.Evidence{Blockers: blockers, Base: base, Cand: cand, Rules: rules, LabelError: rs.labelError()})
	if err != nil {
		return nil, err
	}
	for _, r := range []*result.Run{base, cand} {
		if r.Look != nil && r.Look.Used >= d.Looks.Used {
			d.Looks = decide.Looks{Used: r.Look.Used, Budget: r.Look.Budget}
		}
	}
	d.Notes = append(d.Notes, rs.judgeNotes(cand)...)
	return &Gated{d, base, cand, devRun}, nil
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

// checkDevRuns refuses a named dev run that would be passed over for a stored one.
func (rs *Records) checkDevRuns(base, cand *result.Run, dev []*result.Run) error {
	blockers, err := rs.blockers()
	if err != nil {
		return err
	}
	for _, r := range dev {
		needed := blockers
		switch {
		case r == namedFor(result.Candidate, cand, dev):
		case r == namedFor(result.Baseline, base, dev):
			needed = smokeCases(blockers)
		default:
			return fault.Refused("%s ran neither the baseline's version nor the candidate's, or another named run did too", r.Name).
				WithHint("name one dev run for each side, the baseline's first")
		}
		if !covers(r, needed, check.Parts(rs.Set, needed, nil)) {
			return fault.Refused("%s does not cover today's %s, critical or smoke", r.Name, phrase.Count(len(needed), "blocking case")).
				WithHint("make a dev run with `goldset run %s`, which costs no look", r.System.Name)
		}
	}
	return nil
}

// namedFor returns the dev run of r's version, or nil. Where the two sides have one
// fingerprint, as two deployments behind one address do, the order tells them apart.
func namedFor(role result.Role, r *result.Run, dev []*result.Run) *result.Run {
	own := slices.DeleteFunc(slices.Clone(dev), func(d *result.Run) bool { return d.System.Fingerprint != r.System.Fingerprint })
	switch {
	case len(own) == 0:
		return nil
	case role == result.Baseline:
		return own[0]
	}
	return own[len(own)-1]
}

func smokeCases(cases []*set.Case) []*set.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c *set.Case) bool { return c.Status != set.Smoke })
}

// GateStored is GateRuns for runs that are at hand.
func (rs *Records) GateStored(base, cand *result.Run, dev []*result.Run, margin *float64) (*Gated, error) {
	kept := rs.Set.Header.Gate.Margin
	if cand.Gate != nil {
		kept = cmp.Or(cand.Gate.Margin, kept)
	}
	if (base.VerdictOnly() || cand.VerdictOnly()) && margin != nil && (kept == nil || *kept != *margin) {
		return nil, fault.Refused("a verdict-only look keeps its margin, since trying others would tell the score").
			WithHint("leave --margin out: the gate's own applies, or gate.margin in %s", set.HeaderFile)
	}
	margin = cmp.Or(margin, kept)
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
	gated, err := rs.decide(base, cand, pairBlockers(blockers, devBase, devCand), devCand, margin)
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
	if r.Cases != set.DigestOfCases(cases) || slices.ContainsFunc(cases, func(c *set.Case) bool { return !countedAlike(rows[c.ID].Case, result.Snapshot(c)) }) {
		warnings = append(warnings, "the cases in "+string(r.Drawer)+since)
	}
	if !gradedBy(r, check.Parts(rs.Set, cases, nil)) {
		warnings = append(warnings, "the set-wide conditions, rubric or checkers"+since)
	}
	return warnings
}

// countedAlike compares what decides a case's weight, and is no part of its digest.
func countedAlike(was, is *result.Case) bool {
	return was != nil && was.Critical == is.Critical && was.Status == is.Status && was.Burned == is.Burned && was.Capability == is.Capability && was.Family == is.Family
}

// blockerRun finds a dev run of the same version as r that covers the blockers:
// the given one, which may be nil, or else the latest.
func (rs *Records) blockerRun(r *result.Run, blockers []*set.Case, given *result.Run) (*result.Run, error) {
	if len(blockers) == 0 {
		return nil, nil
	}
	heads, err := rs.Store.Heads()
	if err != nil {
		return nil, err
	}
	if given != nil {
		heads = append(slices.Clip(heads), given)
	}
	parts := check.Parts(rs.Set, blockers, nil)
	for _, head := range slices.Backward(heads) {
		if head.Drawer != set.Dev || head.System.Fingerprint != r.System.Fingerprint {
			continue
		}
		candidate, err := rs.read(head)
		if err != nil {
			return nil, err
		}
		if covers(candidate, blockers, parts) {
			return candidate, nil
		}
	}
	return nil, fault.Refused("no stored dev run of this version of %s covers today's %s, critical or smoke", r.System.Name, phrase.Count(len(blockers), "blocking case")).
		WithHint("make one with `goldset run %s`, which costs no look", r.System.Name)
}

// covers reports whether a run graded the cases by today's conditions and rubric.
func covers(r *result.Run, cases []*set.Case, parts doc.Map[set.Digest]) bool {
	rows := rowsByID(r)
	return gradedBy(r, parts) && !slices.ContainsFunc(cases, func(c *set.Case) bool {
		row, ok := rows[c.ID]
		return !ok || row.Digest != c.Digest
	})
}

// gradedBy leaves out the judge, whose digest is known only once it is opened.
func gradedBy(r *result.Run, parts doc.Map[set.Digest]) bool {
	return !slices.ContainsFunc(parts, func(part doc.Entry[set.Digest]) bool {
		used, ok := r.GraderParts.Get(part.Name)
		return ok && used != part.Value && part.Name != "judge"
	})
}
