// Package gate gathers a gate's evidence from runs, and has package decide rule on it.
// A gate that has just run and one that is read from stored runs both go through it.
package gate

import (
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Runs are the runs that a gate decides from.
type Runs struct {
	Base, Cand *result.Run // on the protected drawer; nil if the gate ended before its look
	// DevBase and DevCand hold dev's blockers. They are nil if there are none, and
	// DevBase also if none is a smoke case.
	DevBase, DevCand *result.Run
}

// storedBase reports whether the gate was made against a stored run.
func (runs Runs) storedBase() bool { return decide.HeldAgainst(runs.Cand, runs.Base) }

// Decision is a gate's decision and the runs behind it.
type Decision struct {
	decide.Decision
	Runs Runs `json:"-"`
}

// CheckMargin refuses a margin that is no fraction. It may be nil.
func CheckMargin(margin *float64) error {
	if margin != nil && !(*margin >= 0 && *margin < 1) {
		return fault.Bad("the margin must be a fraction from 0 up to 1: 0.05 is 5 points")
	}
	return nil
}

// BeforeLook decides what dev's blockers and the earlier runs of the candidate's
// version decide alone, and otherwise returns nil. base and cand are fingerprints.
func BeforeLook(rs *records.Records, spec result.Gate, base, cand set.Digest, runs Runs) (*Decision, error) {
	g := gatherer{rs, rs.Set.Header.Gate.Critical, runs, base, cand, spec.Against != ""}
	blockers, err := g.blockers(rowsOf(runs.DevCand))
	if err != nil {
		return nil, err
	}
	d := decide.GateOnBlockers(blockers, spec.Drawer, spec.Candidate)
	if d == nil {
		return nil, nil
	}
	looks, err := ledger.OpenLocal(rs.Set)
	if err != nil {
		return nil, err
	}
	status := looks.Status(spec.Drawer)
	d.Looks = decide.Looks{Used: status.Used, Budget: status.Budget}
	if runs.DevCand != nil {
		d.CandidateRun = new(decide.RefOf(runs.DevCand))
	} else {
		d.CandidateRun = &d.Earlier[0].Ref
	}
	return &Decision{*d, runs}, nil
}

// Decide decides a gate that has had its look. margin may be nil.
func Decide(rs *records.Records, runs Runs, margin *float64) (*Decision, error) {
	base, cand := runs.Base, runs.Cand
	rules, warnings, err := access.GateRules(&rs.Set.Header, base, cand, margin)
	if err != nil {
		return nil, err
	}
	cases, err := Blockers(rs.Set)
	if err != nil {
		return nil, err
	}
	g := gatherer{rs, rules.Critical, runs, base.System.Fingerprint, cand.System.Fingerprint, runs.storedBase()}
	blockers, err := g.blockers(rowsToday(rs.Set, runs.DevCand, cases))
	if err != nil {
		return nil, err
	}
	d, err := decide.Gate(decide.Evidence{
		Blockers: blockers, Base: base, Cand: cand,
		Rules: rules, Detail: access.Detail(base, cand), LabelError: rs.LabelError(),
	})
	if err != nil {
		return nil, err
	}
	for _, r := range []*result.Run{base, cand} {
		if r.Look != nil && (r.Look.Used >= d.Looks.Used || runs.storedBase()) {
			d.Looks = decide.Looks{Used: r.Look.Used, Budget: r.Look.Budget}
		}
	}
	d.Warnings = append(d.Warnings, slices.Concat(warnings, rs.Outdated(base, cand))...)
	decided, _ := ReadDecisions(rs.Set) // PutOnRecord tells of a damaged one, which must not cost this decision
	d.Notes = slices.Concat(storedBaselineNote(base, cand), d.Notes,
		triedBefore(blockers.Earlier, decided, base, cand), rs.LabelNotes(base, cand))
	return &Decision{d, runs}, nil
}

// ResumeCommand returns the command that could settle an inconclusive gate by trying its errors again, or "".
func (d *Decision) ResumeCommand() string {
	if d.Decision.Decision != stats.Inconclusive || d.Crashing {
		return ""
	}
	for _, r := range []*result.Run{d.Runs.Cand, d.Runs.Base, d.Runs.DevCand} {
		if r != nil && r.Retriable() && (r != d.Runs.Base || !d.Runs.storedBase()) {
			return r.ResumeCommand()
		}
	}
	return ""
}

// Explain returns the first few dev cases that fail the gate, or else that gave it errors.
func (d *Decision) Explain(s *set.Set) ([]decide.CaseOutputs, error) {
	const most = 5
	var shown []decide.CaseOutputs
	explain := func(r *result.Run, ids []string) error {
		cases, err := access.Explain(s, r, ids[:min(len(ids), most-len(shown))]...)
		shown = append(shown, cases...)
		return err
	}
	own := slices.Clone(d.Blocking)
	for _, old := range d.Earlier {
		own = slices.DeleteFunc(own, func(id string) bool { return slices.Contains(old.Cases, id) })
		if err := explain(old.Stored, old.Cases); err != nil {
			return nil, err
		}
	}
	dev := d.Runs.DevCand
	if dev == nil {
		return shown, nil
	}
	if len(d.Blocking) == 0 && dev.IsOfBlockers() {
		own = decide.Summarise(dev, access.Detail(dev), "").Errored
	}
	err := explain(dev, own)
	return shown, err
}
