package app

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Report is all that a report shows, in any format. It holds no protected case's
// id, text or result.
type Report struct {
	Sentence string           `json:"summary"`
	Date     calendar.Date    `json:"date"`
	Set      *ReportedSet     `json:"set"`  // nil for files outside any set
	Gate     *decide.Decision `json:"gate"` // nil unless the report is of a gate

	// Protected and Dev are the measurements on the two kinds of drawer; either may be
	// nil. With both, Dev holds the latest dev runs of the same versions.
	Protected *Measurement `json:"protected"`
	Dev       *Measurement `json:"dev"`

	Runs    []ReportedRun `json:"runs"`  // every run that the report draws on
	Cases   []CaseResult  `json:"cases"` // dev's, the most pressing first
	Unmet   string        `json:"-"`     // the threshold given to the command that the run missed, if any
	Notes   []string      `json:"notes"`
	Health  *SetHealth    `json:"-"` // nil until AddHealth, and without a set
	Version string        `json:"-"` // of goldset
}

// ReportedSet is the set as it stands today.
type ReportedSet struct {
	Name     string        `json:"name"`
	Version  int           `json:"version"`
	Owner    string        `json:"owner,omitempty"`
	Reviewed calendar.Date `json:"reviewed"`
}

// Measurement is one run, or two on the same cases.
type Measurement struct {
	Baseline   *decide.Summary    `json:"baseline"` // nil for a single run
	Candidate  decide.Summary     `json:"candidate"`
	Comparison *decide.Comparison `json:"comparison"` // nil too if the per-case results are not at hand

	base, cand *result.Run
}

// ReportedRun says where a run's figures come from.
type ReportedRun struct {
	decide.Ref
	Who      string       `json:"who,omitempty"`
	Model    string       `json:"model,omitempty"`
	Declared string       `json:"version,omitempty"` // the version that the system declares
	Cases    set.Digest   `json:"cases_digest,omitempty"`
	Grader   set.Digest   `json:"grader_digest,omitempty"`
	Judge    string       `json:"judge,omitempty"`
	Source   string       `json:"source,omitempty"`
	Look     *result.Look `json:"look,omitempty"`
	Reason   string       `json:"reason,omitempty"` // for the look
	Blockers bool         `json:"blockers,omitempty"`
}

// Main returns the measurement that the report is about: nil for a gate that ended before its look.
func (rep *Report) Main() *Measurement {
	if rep.Gate != nil {
		return rep.Protected
	}
	return cmp.Or(rep.Protected, rep.Dev)
}

// ReportRun returns the report of one run.
func (rs *Records) ReportRun(r *result.Run) (*Report, error) {
	m, err := rs.measurement(nil, r, nil)
	if err != nil {
		return nil, err
	}
	return rs.report(m.Candidate.Sentence, m, nil)
}

// ReportComparison returns the report of two runs and their comparison.
func (rs *Records) ReportComparison(base, cand *result.Run, c decide.Comparison) (*Report, error) {
	m, err := rs.measurement(base, cand, &c)
	if err != nil {
		return nil, err
	}
	return rs.report(c.Sentence, m, nil)
}

// ReportGate returns the report of a gate's decision.
func (rs *Records) ReportGate(g *Gated) (*Report, error) {
	if g.Cand == nil {
		return rs.report(g.Sentence, nil, g)
	}
	c := g.Comparison
	c.Sentence = g.Finding
	m, err := rs.measurement(g.Base, g.Cand, &c)
	if err != nil {
		return nil, err
	}
	return rs.report(g.Sentence, m, g)
}

func (rs *Records) measurement(base, cand *result.Run, c *decide.Comparison) (m *Measurement, err error) {
	m = &Measurement{Comparison: c, base: base, cand: cand}
	if m.Candidate, err = rs.Summary(cand, ""); err != nil || base == nil {
		return m, err
	}
	summary, err := rs.Summary(base, "")
	m.Baseline = &summary
	return m, err
}

// dropHidden takes the ids of cases that are protected today out of a dev run's lists.
func (rs *Records) dropHidden(r *result.Run, lists ...*[]string) {
	for _, ids := range lists {
		*ids = slices.DeleteFunc(slices.Clone(*ids), func(id string) bool { return !rs.mayList(r, id) })
	}
}

func (rs *Records) mayList(r *result.Run, id string) bool {
	return !r.Drawer.Protected() && (rs.Set == nil || rs.mayShow(r, id))
}

func (rs *Records) report(sentence string, m *Measurement, g *Gated) (rep *Report, err error) {
	rep = &Report{Sentence: sentence, Date: calendar.Today(), Notes: []string{}}
	if s := rs.Set; s != nil {
		rep.Set = &ReportedSet{s.Header.Name, max(s.Header.Version, 1), s.Header.Owner, s.Header.Reviewed}
	}
	var blockers Measurement
	if g != nil {
		rep.Gate, blockers.cand = &g.Decision, g.DevRun
		if blockers.base, err = rs.runOfGate(g.DevRun, set.Dev, result.Baseline); err != nil {
			return nil, err
		}
	}
	if m != nil && !m.cand.Drawer.Protected() && (m.base == nil || !m.base.Drawer.Protected()) {
		rep.Dev = m
	} else {
		rep.Protected = m
		if rep.Dev, err = rs.onDev(cmp.Or(m, &blockers)); err != nil {
			return nil, err
		}
	}
	var earlier []*Measurement
	for i := 0; g != nil && i < len(g.Earlier); i++ {
		earlier = append(earlier, &Measurement{cand: g.Earlier[i].Stored})
	}
	rep.Runs = reportedRuns(append([]*Measurement{rep.Protected, &blockers, rep.Dev}, earlier...)...)
	return rep, rs.addCases(rep, &blockers)
}

func reportedRuns(measurements ...*Measurement) (runs []ReportedRun) {
	for _, m := range measurements {
		if m == nil {
			continue
		}
		for _, r := range []*result.Run{m.base, m.cand} {
			if r == nil || r == m.cand && slices.ContainsFunc(runs, func(listed ReportedRun) bool { return listed.ID == r.ID }) {
				continue
			}
			run := ReportedRun{
				Ref: decide.RefOf(r), Who: r.Who, Model: r.System.Model, Declared: r.System.Version, Cases: r.Cases,
				Grader: r.Grader, Judge: r.Judge.Name, Source: r.Source, Look: r.Look, Blockers: r.Blockers(),
			}
			if r.Gate != nil && r.Look != nil {
				run.Reason = r.Gate.Reason
			}
			runs = append(runs, run)
		}
	}
	return runs
}
