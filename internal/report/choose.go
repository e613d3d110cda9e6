package report

import (
	"errors"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Options say how to find and compare the runs of a report.
type Options struct {
	Drawer set.Drawer // narrows the choice of runs
	Common bool       // compare the shared cases of runs that differ in their cases
}

// OfNames returns the report of stored runs: of two, the baseline's first, and of more their ranking.
// A gate's runs give its decision. Without names it is of the latest gate, else of the latest
// run and the last one before it that is comparable, else of the latest run.
func OfNames(rs *records.Records, names []string, o Options) (*Report, error) {
	switch len(names) {
	case 0:
		return reportLatest(rs, o.Drawer)
	case 1:
		r, err := rs.Find(names[0], o.Drawer)
		if err != nil {
			return nil, err
		}
		if r.Gate.Is(result.Candidate) {
			return reportGateOf(rs, r)
		}
		return ofRun(rs, r)
	}
	if len(names) > 2 {
		return OfRankedNames(rs, names, o)
	}
	base, cand, err := rs.FindPair(names[0], names[1], o.Drawer)
	if err != nil {
		return nil, err
	}
	ofOneGate := cand.Gate.Is(result.Candidate) &&
		(base.SameGate(cand) && base.Gate.Is(result.Baseline) || cand.Gate.Against == base.ID)
	switch {
	case !ofOneGate || base.Drawer != cand.Drawer:
		return reportPair(rs, base, cand, o.Common)
	case rs.Set == nil:
		return reportUndecided(rs, base, cand, errors.New("the gate's rules are in its set, which is not here"))
	case cand.IsOfBlockers():
		return reportGateOf(rs, cand)
	}
	runs, err := gate.RunsOf(rs, cand)
	if err != nil {
		return nil, err
	}
	runs.Base, runs.Cand = base, cand // they may be files from elsewhere
	return reportDecided(rs, runs)
}

func reportPair(rs *records.Records, base, cand *result.Run, common bool) (*Report, error) {
	c, err := rs.Compare(base, cand, decide.CompareOptions{Common: common})
	if err != nil {
		return nil, err
	}
	return OfComparison(rs, base, cand, c)
}

func reportLatest(rs *records.Records, drawer set.Drawer) (*Report, error) {
	if rs.Set == nil {
		return nil, fault.Bad("there is no set here").WithHint("name its folder with -C, or name results files")
	}
	newer := 0
	gated, err := rs.Latest(func(r *result.Run) bool {
		if r.Gate == nil {
			newer++
		}
		return r.Gate.Is(result.Candidate) && (drawer == "" || r.Gate.Drawer == drawer)
	})
	if err != nil {
		return nil, err
	}
	if gated == nil {
		return reportLatestRuns(rs, drawer)
	}
	rep, err := reportGateOf(rs, gated)
	if err == nil && newer > 0 {
		rep.note("This is the latest gate, of %s; %s came after it.", gated.Date(), phrase.Count(newer, "run"))
	}
	return rep, err
}

func reportLatestRuns(rs *records.Records, drawer set.Drawer) (*Report, error) {
	cand, err := rs.Find("", drawer)
	if err != nil {
		return nil, err
	}
	if cand.Ranking != "" {
		return OfRankedNames(rs, []string{cand.ID}, Options{})
	}
	base, err := rs.Latest(func(r *result.Run) bool { return r.ID != cand.ID && sameCasesAndGrader(r, cand) })
	if err != nil {
		return nil, err
	}
	if base != nil {
		if rep, err := reportPair(rs, base, cand, false); err == nil || fault.KindOf(err) != fault.Refusal {
			return rep, err
		}
	}
	return ofRun(rs, cand)
}

func sameCasesAndGrader(a, b *result.Run) bool {
	unsharded := a.Shard == result.Shard{} && b.Shard == result.Shard{}
	return unsharded && a.Drawer == b.Drawer && a.Cases == b.Cases && a.Grader == b.Grader
}

// reportGateOf reports on a stored gate, given one of its candidate's runs.
func reportGateOf(rs *records.Records, r *result.Run) (*Report, error) {
	runs, err := gate.RunsOf(rs, r)
	switch {
	case err != nil:
		return nil, err
	case runs.Base != nil && runs.Cand != nil:
		return reportDecided(rs, runs)
	case runs.Cand == nil && r.IsOfBlockers() && rs.Set != nil:
		return reportBlockers(rs, r)
	}
	return ofRun(rs, r)
}

func reportDecided(rs *records.Records, runs gate.Runs) (*Report, error) {
	d, err := gate.FromRuns(rs, runs, nil)
	if err != nil {
		return reportUndecided(rs, runs.Base, runs.Cand, err)
	}
	return reportStanding(rs, d, runs.Cand)
}

// reportStanding leads with the decision on record where that stands, and says if today's would be another.
func reportStanding(rs *records.Records, today *gate.Decision, cand *result.Run) (*Report, error) {
	decided, err := gate.ReadDecisions(rs.Set)
	if err != nil {
		return nil, err
	}
	record, shown := decided.Of(cand), *today
	stands := decided.Stands(record, today)
	if stands {
		record.Restore(&shown.Decision)
	}
	rep, err := OfGate(rs, &shown)
	switch {
	case err != nil || record == nil || record.Decision == today.Decision.Decision:
	case stands:
		rep.note("That is the decision of %s. By today's cases, rules and labels these runs would give %s",
			record.Date(), today.Sentence)
	default:
		rep.note("%s", record.Superseded())
	}
	return rep, err
}

// reportUndecided shows what is left of a gate that cannot be decided again here.
func reportUndecided(rs *records.Records, base, cand *result.Run, cause error) (*Report, error) {
	rep, err := reportPair(rs, base, cand, false)
	if err != nil {
		if rep, err = build(rs, base, cand, nil, nil); err != nil {
			return nil, err
		}
	}
	record, err := leadWithRecord(rs, rep, cand)
	if record != nil {
		rep.note("That is the decision of %s. It cannot be checked against today's rules: %v.", record.Date(), cause)
	} else {
		rep.note("These are a gate's runs, but this is not its decision: %v.", cause)
	}
	return rep, err
}

// leadWithRecord makes a report that of the gate whose candidate made a run, if its decision is on record.
func leadWithRecord(rs *records.Records, rep *Report, cand *result.Run) (*gate.Record, error) {
	decided, err := gate.ReadDecisions(rs.Set)
	record := decided.Of(cand)
	if record != nil {
		rep.Gate = &decide.Decision{}
		rep.Gate.Notes, rep.Gate.Warnings = []string{}, []string{}
		record.Restore(rep.Gate)
		rep.Sentence = record.Sentence
	}
	return record, err
}

// reportBlockers reports on a gate that never came to its look.
func reportBlockers(rs *records.Records, cand *result.Run) (*Report, error) {
	d, err := gate.Again(rs, cand)
	if err != nil {
		return nil, err
	}
	if d != nil {
		return reportStanding(rs, d, cand)
	}
	rep, err := ofRun(rs, cand)
	if err != nil {
		return nil, err
	}
	record, err := leadWithRecord(rs, rep, cand)
	if record != nil {
		rep.note("That is the decision of %s. By today's cases, rules and labels, dev would not have stopped the gate: "+
			"`%s` goes on with it.", record.Date(), cand.ResumeCommand())
	} else {
		rep.note("The gate that made this run has no decision yet: `%s` goes on with it.", cand.ResumeCommand())
	}
	return rep, err
}

// onDev returns the latest whole dev runs of a measurement's versions, or nil.
func onDev(rs *records.Records, m *Measurement) (*Measurement, error) {
	if m.cand == nil {
		return nil, nil
	}
	wholeDev := func(r *result.Run) bool { return r.Drawer == set.Dev && r.Whole() && r.System.Fingerprint != "" }
	version := m.cand.System.Fingerprint
	cand, err := rs.Latest(func(r *result.Run) bool { return wholeDev(r) && r.System.Fingerprint == version })
	if cand == nil || err != nil {
		return nil, err
	}
	base, err := rs.Latest(func(r *result.Run) bool {
		if !wholeDev(r) || r.ID == cand.ID || !sameCasesAndGrader(r, cand) {
			return false
		}
		if m.base == nil { // a gate runs no baseline on dev unless it has smoke cases
			return m.cand.IsOfBlockers() && r.System.Name == m.cand.Gate.Baseline
		}
		return r.System.Fingerprint == m.base.System.Fingerprint && m.base.System.Fingerprint != version
	})
	if err != nil {
		return nil, err
	}
	if base != nil {
		if c, err := rs.Compare(base, cand, decide.CompareOptions{}); err == nil {
			return measurement(rs, base, cand, &c)
		}
	}
	return measurement(rs, nil, cand, nil)
}
