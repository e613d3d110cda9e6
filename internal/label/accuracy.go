package label

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Accuracy holds automatic verdicts against people's, on one output from each family.
type Accuracy struct {
	Items       int             `json:"items"`
	Counts      stats.Confusion `json:"counts"`
	Sensitivity stats.Estimate  `json:"sensitivity"` // the share of good outputs that it passes
	Specificity stats.Estimate  `json:"specificity"` // the share of bad outputs that it fails
	Kappa       stats.Estimate  `json:"kappa"`
	Measured    calendar.Date   `json:"measured"` // the day of the newest label
}

// Calibrated reports whether people have found enough outputs, good and bad, for the figures to mean something.
func (a Accuracy) Calibrated() bool {
	return a.Items >= FewestToCalibrate && a.Counts.TP+a.Counts.FN > 0 && a.Counts.TN+a.Counts.FP > 0
}

// FewestToCalibrate is the number of outputs below which every interval is some 40 points wide or more.
const FewestToCalibrate = 20

// pair is a graded trial and the labels of its output.
type pair struct {
	trialRef
	labels panel
}

func (p pair) decided() bool { return p.labels.has(Pass) != p.labels.has(Fail) }

// judged reports whether the case has a judged condition. A result does not say which
// condition failed, so the verdict on such a case counts as the judge's.
func (p pair) judged() bool { return p.labels[0].Judged }

func (p pair) passed() bool { return p.trial().Verdict == check.Pass }

func accuracyOf(pairs []pair) Accuracy {
	var counts stats.Confusion
	var newest time.Time
	for _, p := range pairs {
		counts.Add(p.labels.has(Pass), p.passed())
		if last := p.labels[len(p.labels)-1].Time; last.After(newest) {
			newest = last
		}
	}
	a := Accuracy{len(pairs), counts, counts.Sensitivity().Interval(), counts.Specificity().Interval(), counts.Kappa(), ""}
	if len(pairs) > 0 {
		a.Measured = calendar.Of(newest)
	}
	return a
}

// JudgeRecord is a judge's accuracy over all stored runs.
type JudgeRecord struct {
	Accuracy
	Lean Verdict // the judge's verdict by which the labelled outputs seem picked, or ""
}

// Caveat returns a sentence, with a space before it, if the figures may be distorted.
func (r JudgeRecord) Caveat() string {
	if r.Lean == "" {
		return ""
	}
	return fmt.Sprintf(" The labelled outputs lean towards those that it %sed; if they were picked by its verdict, both figures are distorted.", r.Lean)
}

// JudgeRecord returns how the judge with that fingerprint (Run.Judge.Fingerprint) has
// done against people, in all stored runs. It reads no run unless judged outputs have labels.
func (v *Overlay) JudgeRecord(fingerprint set.Digest) (JudgeRecord, error) {
	if !slices.ContainsFunc(v.book.Labels, func(l *Label) bool { return l.Judged }) {
		return JudgeRecord{Accuracy: accuracyOf(nil)}, nil
	}
	pairs, err := v.pool(nil, func(r *result.Run) bool { return r.Judge.Fingerprint == fingerprint }, pair.judged)
	judged := func(row result.Row) bool {
		c := v.book.set.Case(row.ID)
		return c != nil && (c.Encrypted() || check.Judged(v.book.set, []*set.Case{c}) > 0)
	}
	return JudgeRecord{accuracyOf(pairs), lean(pairs, judged)}, err
}

// pool returns one decided pair from each family: from first if it has one, else from the newest run that has.
func (v *Overlay) pool(first *result.Run, wantRun func(*result.Run) bool, want func(pair) bool) ([]pair, error) {
	heads, err := v.store.Heads()
	if err != nil {
		return nil, err
	}
	const logsSearched = 4 // for imported labels' text, since this is on the way of every run and show
	var pairs []pair
	families, runs, reader := map[string]bool{}, 0, *v
	take := func(r *result.Run) {
		runs++
		reader.noLogs = runs > logsSearched
		for _, p := range reader.pairsIn(r, families) {
			if !families[p.row.FamilyID()] && p.decided() && want(p) {
				families[p.row.FamilyID()], pairs = true, append(pairs, p)
			}
		}
	}
	if first != nil {
		take(first)
	}
	for _, head := range slices.Backward(heads) {
		if head.Scoreless() || !wantRun(head) {
			continue
		}
		r, err := v.store.ReadFile(head.Path)
		if err != nil {
			return nil, err
		}
		take(r)
	}
	return v.withoutFewProtected(pairs), nil
}

// withoutFewProtected drops the protected cases if they are so few that the counts would tell how each fared.
func (v *Overlay) withoutFewProtected(pairs []pair) []pair {
	open := slices.DeleteFunc(slices.Clone(pairs), v.protected)
	if len(pairs)-len(open) < result.MinFamiliesShown {
		return open
	}
	return pairs
}

func (v *Overlay) protected(p pair) bool {
	return !access.MayShowCase(v.book.set, p.run, p.row.ID)
}

// pairsIn returns, in random order, a run's labelled trials outside the given families.
func (v *Overlay) pairsIn(r *result.Run, except map[string]bool) (pairs []pair) {
	for i := range r.Rows {
		row := &r.Rows[i]
		if len(v.book.byCase[row.ID]) == 0 || except[row.FamilyID()] || row.Status == set.Ambiguous {
			continue
		}
		for _, t := range gradedTrials(r, row) {
			if p, ok := v.pairOf(t); ok {
				pairs = append(pairs, p)
			}
		}
	}
	shuffle(pairs, func(p pair) set.Digest { return lot("pair", p.row.ID, p.repeat) })
	return pairs
}

// pairOf fails if the trial has no label, or was graded by other rules than people went by.
// Without a judge, only the failures among a judged case's trials are graded, which is no fair test.
func (v *Overlay) pairOf(t trialRef) (pair, bool) {
	p := pair{t, v.panelOf(t)}
	if len(p.labels) == 0 || p.judged() && t.run.Judge.Name == "" {
		return p, false
	}
	for _, today := range v.todaysRules() {
		criterion, isCriterion := strings.CutPrefix(today.Name, "criterion:")
		applies := today.Name == "conditions" || isCriterion && p.labels[0].Criteria[criterion] != ""
		if then, used := t.run.GraderParts.Get(today.Name); applies && used && then != today.Value {
			return p, false
		}
	}
	return p, true
}

// todaysRules returns the set-wide conditions and the whole rubric, digested as a run's grader parts are.
func (v *Overlay) todaysRules() doc.Map[set.Digest] {
	if v.rules == nil {
		var usesAll set.Case
		for _, id := range v.book.set.Header.Rubric.Names() {
			usesAll.Must = append(usesAll.Must, set.Condition{Modifiers: set.Modifiers{Criterion: id}})
		}
		v.rules = check.Parts(v.book.set, []*set.Case{&usesAll}, nil)
	}
	return v.rules
}
