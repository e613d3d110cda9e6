package app

import (
	"cmp"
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
	return rs.GateStored(protected[0], protected[1], dev, margin)
}

// findForGate takes a system's name to mean its latest run on the protected drawer.
func (rs *Records) findForGate(name string, drawer set.Drawer) (*result.Run, error) {
	if r, err := rs.Find(name, cmp.Or(drawer, set.Heldout)); err == nil {
		return r, nil
	}
	return rs.Find(name, "")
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
	devCand, err := rs.blockerRun(cand, blockers, dev)
	if err != nil {
		return nil, err
	}
	devBase, err := rs.blockerRun(base, slices.DeleteFunc(slices.Clone(blockers), func(c *set.Case) bool { return c.Status != set.Smoke }), dev)
	if err != nil {
		return nil, err
	}
	gated, err := rs.decide(base, cand, pairBlockers(blockers, devBase, devCand), devCand, margin)
	if err == nil && cand.Cases != set.DigestOfCases(rs.Set.Runnable(cand.Drawer)) {
		gated.Warnings = append(gated.Warnings, "the cases in "+string(cand.Drawer)+" have changed since these runs, so this decision is about the earlier ones")
	}
	return gated, err
}

// blockerRun finds a dev run of the same version as r that covers the blockers.
func (rs *Records) blockerRun(r *result.Run, blockers []*set.Case, given []*result.Run) (*result.Run, error) {
	if len(blockers) == 0 {
		return nil, nil
	}
	heads, err := rs.Store.Heads()
	if err != nil {
		return nil, err
	}
	parts := check.Parts(rs.Set, blockers, nil)
	for _, head := range slices.Backward(slices.Concat(heads, given)) {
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
	for _, part := range parts {
		if used, ok := r.GraderParts.Get(part.Name); ok && used != part.Value && part.Name != "judge" {
			return false
		}
	}
	rows := rowsByID(r)
	return !slices.ContainsFunc(cases, func(c *set.Case) bool {
		row, ok := rows[c.ID]
		return !ok || row.Digest != c.Digest
	})
}
