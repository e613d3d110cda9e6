// Package report gathers from stored runs what a report and `goldset show` tell. Package view words it.
package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Report is all that a report shows, in any format. It holds no protected case's
// id, text or result.
type Report struct {
	Sentence string           `json:"summary"`
	Date     calendar.Date    `json:"date"`
	Set      *Set             `json:"set"`  // nil for files outside any set
	Gate     *decide.Decision `json:"gate"` // nil unless the report is of a gate

	// Protected and Dev are the measurements on the two kinds of drawer; either may be
	// nil. With both, Dev holds the latest dev runs of the same versions.
	Protected *Measurement `json:"protected"`
	Dev       *Measurement `json:"dev"`

	Ranking   *decide.Ranking   `json:"ranking,omitempty"` // in place of the gate and the measurements
	Confusion *decide.Confusion `json:"-"`                 // of Dev; nil until ReadHealth, and unless it classifies

	Runs    []Run        `json:"runs"`  // every run that the report draws on
	Cases   []CaseResult `json:"cases"` // dev's, the most pressing first
	Unmet   string       `json:"-"`     // the threshold given to the command that the run missed, if any
	Notes   []string     `json:"notes"`
	Health  *SetHealth   `json:"-"` // nil until AddHealth, and without a set
	Version string       `json:"-"` // of goldset

	Waivers []set.CaseWaiver `json:"waivers,omitempty"` // as of today

	records *records.Records
}

// Set is the set as it stands today.
type Set struct {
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

// Drawer returns the drawer that was measured.
func (m *Measurement) Drawer() set.Drawer {
	if m.Comparison != nil {
		return m.Comparison.Drawer
	}
	return m.Candidate.Drawer
}

// Sentence says what was found.
func (m *Measurement) Sentence() string {
	switch {
	case m.Comparison != nil:
		return m.Comparison.Sentence
	case m.Baseline != nil:
		return m.Baseline.Sentence + " " + m.Candidate.Sentence
	}
	return m.Candidate.Sentence
}

// Notes returns what must be known beside the figures.
func (m *Measurement) Notes() []string {
	if m.Comparison != nil {
		return m.Comparison.Notes
	}
	return m.Candidate.Notes
}

// Scored reports whether there is a rate or a verdict.
func (m *Measurement) Scored() bool {
	if c := m.Comparison; c != nil {
		return c.Figures == nil || c.Difference.N > 0
	}
	return m.Baseline == nil && m.Candidate.Totals != nil && m.Candidate.Headline.N > 0
}

// Run says where a run's figures come from.
type Run struct {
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

func (rep *Report) note(format string, args ...any) {
	rep.Notes = append(rep.Notes, fmt.Sprintf(format, args...))
}

func ofRun(rs *records.Records, r *result.Run) (*Report, error) { return build(rs, nil, r, nil, nil) }

// OfOutcome returns the report of a run that was just made.
func OfOutcome(rs *records.Records, outcome *measure.Outcome) (*Report, error) {
	rep, err := ofRun(rs, outcome.Stored)
	if err == nil && outcome.Unmet != nil && fault.KindOf(outcome.Unmet) == fault.Finding {
		rep.Unmet = outcome.Unmet.Error()
	}
	return rep, err
}

// OfComparison returns the report of two runs and their comparison.
func OfComparison(rs *records.Records, base, cand *result.Run, c decide.Comparison) (*Report, error) {
	return build(rs, base, cand, &c, nil)
}

// OfGate returns the report of a gate's decision.
func OfGate(rs *records.Records, d *gate.Decision) (*Report, error) {
	c := d.Comparison
	c.Sentence = d.Finding
	return build(rs, d.Runs.Base, d.Runs.Cand, &c, d)
}

func measurement(rs *records.Records, base, cand *result.Run, c *decide.Comparison) (m *Measurement, err error) {
	m = &Measurement{Comparison: c, base: base, cand: cand}
	if m.Candidate, err = rs.Summary(cand, ""); err != nil || base == nil {
		return m, err
	}
	summary, err := rs.Summary(base, "")
	m.Baseline = &summary
	return m, err
}

func newReport(rs *records.Records) *Report {
	rep := &Report{Date: calendar.Today(), Notes: []string{}, records: rs}
	if s := rs.Set; s != nil {
		rep.Set = &Set{s.Header.Name, max(s.Header.Version, 1), s.Header.Owner, s.Header.Reviewed}
		rep.Waivers = s.Waivers(rep.Date)
	}
	return rep
}

// build returns the report of one run or two, of a gate's decision, or of both. What there is not is nil.
func build(rs *records.Records, base, cand *result.Run, c *decide.Comparison, d *gate.Decision) (_ *Report, err error) {
	rep := newReport(rs)
	var m *Measurement
	if cand != nil {
		if m, err = measurement(rs, base, cand, c); err != nil {
			return nil, err
		}
		rep.Sentence = m.Sentence()
	}
	var blockers Measurement
	var earlier []*Measurement
	if d != nil {
		rep.Gate, rep.Sentence = &d.Decision, d.Sentence
		blockers = Measurement{base: d.Runs.DevBase, cand: d.Runs.DevCand}
		for _, old := range d.Earlier {
			earlier = append(earlier, &Measurement{cand: old.Stored})
		}
	}
	if m != nil && access.Detail(m.base, m.cand) == decide.EveryCase {
		rep.Dev = m
	} else {
		rep.Protected = m
		if rep.Dev, err = onDev(rs, cmp.Or(m, &blockers)); err != nil {
			return nil, err
		}
	}
	rep.Runs = reportedRuns(append([]*Measurement{rep.Protected, &blockers, rep.Dev}, earlier...)...)
	return rep, addCases(rs, rep, &blockers)
}

func reportedRuns(measurements ...*Measurement) (runs []Run) {
	for _, m := range measurements {
		if m == nil {
			continue
		}
		for _, r := range []*result.Run{m.base, m.cand} {
			if r == nil || r == m.cand && slices.ContainsFunc(runs, func(listed Run) bool { return listed.ID == r.ID }) {
				continue
			}
			run := Run{
				Ref: decide.RefOf(r), Who: r.Who, Model: r.System.Model, Declared: r.System.Version, Cases: r.Cases,
				Grader: r.Grader, Judge: r.Judge.Name, Source: r.Source, Look: r.Look, Blockers: r.IsOfBlockers(),
			}
			if r.Gate != nil && r.Look != nil {
				run.Reason = r.Gate.Reason
			}
			runs = append(runs, run)
		}
	}
	return runs
}
