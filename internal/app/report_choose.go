package app

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// ReportOptions say how to find and compare the runs of a report.
type ReportOptions struct {
	Drawer set.Drawer // narrows the choice of runs
	Common bool       // compare the shared cases of runs that differ in their cases
}

// Report returns the report of up to two stored runs, the baseline's first. A gate's
// runs give its decision. Without names it is of the latest gate, else of the latest
// run and the last one before it that is comparable, else of the latest run.
func (rs *Records) Report(names []string, o ReportOptions) (*Report, error) {
	switch len(names) {
	case 0:
		return rs.reportLatest(o.Drawer)
	case 1:
		r, err := rs.Find(names[0], o.Drawer)
		if err != nil {
			return nil, err
		}
		if r.Gate != nil && r.Gate.Role == result.Candidate {
			return rs.reportGateOf(r)
		}
		return rs.ReportRun(r)
	}
	base, cand, err := rs.FindPair(names[0], names[1], o.Drawer)
	if err != nil {
		return nil, err
	}
	switch ofOneGate := inGate(base, cand, result.Baseline) && cand.Gate.Role == result.Candidate && base.Drawer == cand.Drawer; {
	case ofOneGate && rs.Set == nil:
		return rs.reportUndecided(base, cand, errors.New("the gate's rules are in its set, which is not here"))
	case ofOneGate && cand.Drawer.Protected():
		return rs.reportDecided(base, cand)
	case ofOneGate:
		return rs.reportGateOf(cand)
	}
	return rs.reportPair(base, cand, o.Common)
}

func (rs *Records) reportPair(base, cand *result.Run, common bool) (*Report, error) {
	c, err := rs.Compare(base, cand, decide.CompareOptions{Common: common})
	if err != nil {
		return nil, err
	}
	return rs.ReportComparison(base, cand, c)
}

// inGate reports whether r has a role in the gate that made other.
func inGate(r, other *result.Run, role result.Role) bool {
	return r.Gate != nil && other.Gate != nil && r.Gate.ID == other.Gate.ID && r.Gate.Role == role
}

// latest returns the whole of the last stored run that is wanted, or nil.
func (rs *Records) latest(wanted func(head *result.Run) bool) (*result.Run, error) {
	if rs.Set == nil {
		return nil, nil
	}
	heads, err := rs.Store.Heads()
	for _, head := range slices.Backward(heads) {
		if wanted(head) {
			return rs.read(head)
		}
	}
	return nil, err
}

func (rs *Records) runOfGate(other *result.Run, drawer set.Drawer, role result.Role) (*result.Run, error) {
	if other == nil || other.Gate == nil {
		return nil, nil
	}
	return rs.latest(func(r *result.Run) bool { return r.Drawer == drawer && inGate(r, other, role) })
}

func (rs *Records) reportLatest(drawer set.Drawer) (*Report, error) {
	if rs.Set == nil {
		return nil, fault.Bad("there is no set here").WithHint("name its folder with -C, or name results files")
	}
	newer := 0
	gated, err := rs.latest(func(r *result.Run) bool {
		if r.Gate == nil {
			newer++
		}
		return r.Gate != nil && r.Gate.Role == result.Candidate && (drawer == "" || r.Gate.Drawer == drawer)
	})
	if err != nil {
		return nil, err
	}
	if gated == nil {
		return rs.reportLatestRuns(drawer)
	}
	rep, err := rs.reportGateOf(gated)
	if err == nil && newer > 0 {
		rep.Notes = append(rep.Notes, fmt.Sprintf("This is the latest gate, of %s; %s came after it.", gated.Date(), phrase.Count(newer, "run")))
	}
	return rep, err
}

func (rs *Records) reportLatestRuns(drawer set.Drawer) (*Report, error) {
	cand, err := rs.Find("", drawer)
	if err != nil {
		return nil, err
	}
	base, err := rs.latest(func(r *result.Run) bool { return r.ID != cand.ID && alike(r, cand) })
	if err != nil {
		return nil, err
	}
	if base != nil {
		if rep, err := rs.reportPair(base, cand, false); err == nil || fault.KindOf(err) != fault.Refusal {
			return rep, err
		}
	}
	return rs.ReportRun(cand)
}

// alike reports whether two runs took in the same cases and were graded by the same rules.
func alike(a, b *result.Run) bool {
	return a.Drawer == b.Drawer && a.Cases == b.Cases && a.Grader == b.Grader && a.Shard == result.Shard{} && b.Shard == result.Shard{}
}

// runsOfGate returns the runs on a drawer of the gate that made r; either may be nil.
func (rs *Records) runsOfGate(r *result.Run, drawer set.Drawer) (base, cand *result.Run, err error) {
	if cand, err = rs.runOfGate(r, drawer, result.Candidate); err == nil {
		base, err = rs.runOfGate(r, drawer, result.Baseline)
	}
	return base, cand, err
}

// reportGateOf decides a stored gate again, given one of its candidate's runs.
func (rs *Records) reportGateOf(r *result.Run) (*Report, error) {
	base, cand, err := rs.runsOfGate(r, r.Gate.Drawer)
	switch {
	case err != nil:
		return nil, err
	case base != nil && cand != nil:
		return rs.reportDecided(base, cand)
	case cand == nil && r.Blockers() && rs.Set != nil:
		return rs.reportBlockers(r)
	}
	return rs.ReportRun(r)
}

func (rs *Records) reportDecided(base, cand *result.Run) (*Report, error) {
	devBase, devCand, err := rs.runsOfGate(cand, set.Dev)
	if err != nil {
		return nil, err
	}
	g, err := rs.GateStored(base, cand, slices.DeleteFunc([]*result.Run{devBase, devCand}, func(r *result.Run) bool { return r == nil }), nil)
	if err != nil {
		return rs.reportUndecided(base, cand, err)
	}
	return rs.ReportGate(g)
}

// reportUndecided shows what is left of a gate that cannot be decided again here.
func (rs *Records) reportUndecided(base, cand *result.Run, cause error) (*Report, error) {
	rep, err := rs.reportPair(base, cand, false)
	if err != nil {
		var m *Measurement
		if m, err = rs.measurement(base, cand, nil); err != nil {
			return nil, err
		}
		if rep, err = rs.report(m.Baseline.Sentence+" "+m.Candidate.Sentence, m, nil); err != nil {
			return nil, err
		}
	}
	rep.Notes = append(rep.Notes, fmt.Sprintf("These are a gate's runs, but this is not its decision: %v.", cause))
	return rep, nil
}

// reportBlockers reports on a gate that never came to its look.
func (rs *Records) reportBlockers(cand *result.Run) (*Report, error) {
	base, err := rs.runOfGate(cand, set.Dev, result.Baseline)
	if err != nil {
		return nil, err
	}
	bases, pairs := rowsByID(base), make([]decide.Pair, len(cand.Rows))
	for i, row := range cand.Rows {
		if pairs[i] = (decide.Pair{Base: result.Row{Case: row.Case}, Cand: row}); row.Status == set.Smoke {
			pairs[i].Base.Trials = bases[row.ID].Trials
		}
	}
	baseline := set.Digest("")
	if base != nil {
		baseline = base.System.Fingerprint
	}
	earlier, err := rs.earlier(cand.System.Fingerprint, baseline, cand)
	if err != nil {
		return nil, err
	}
	d := decide.GateOnBlockers(decide.Blockers{Pairs: pairs, Earlier: earlier}, cand.Gate.Drawer, cand.Gate.Candidate)
	if d == nil {
		rep, err := rs.ReportRun(cand)
		if err == nil {
			rep.Notes = append(rep.Notes, fmt.Sprintf("The gate that made this run has no decision yet: `%s` goes on with it.", cand.ResumeCommand()))
		}
		return rep, err
	}
	book, err := ledger.OpenLocal(rs.Set)
	if err != nil {
		return nil, err
	}
	return rs.ReportGate(endedOnDev(d, cand, book.Status(cand.Gate.Drawer)))
}

// onDev returns the latest whole dev runs of a measurement's versions, or nil.
func (rs *Records) onDev(m *Measurement) (*Measurement, error) {
	if m.cand == nil {
		return nil, nil
	}
	wholeDev := func(r *result.Run) bool { return r.Drawer == set.Dev && r.Whole() && r.System.Fingerprint != "" }
	cand, err := rs.latest(func(r *result.Run) bool { return wholeDev(r) && r.System.Fingerprint == m.cand.System.Fingerprint })
	if cand == nil || err != nil {
		return nil, err
	}
	base, err := rs.latest(func(r *result.Run) bool {
		if !wholeDev(r) || r.ID == cand.ID || !alike(r, cand) {
			return false
		}
		if m.base == nil { // a gate runs no baseline on dev unless it has smoke cases
			return m.cand.Blockers() && r.System.Name == m.cand.Gate.Baseline
		}
		return r.System.Fingerprint == m.base.System.Fingerprint && m.base.System.Fingerprint != cand.System.Fingerprint
	})
	if err != nil {
		return nil, err
	}
	if base != nil {
		if c, err := rs.Compare(base, cand, decide.CompareOptions{}); err == nil {
			return rs.measurement(base, cand, &c)
		}
	}
	return rs.measurement(nil, cand, nil)
}
