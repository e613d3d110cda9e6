package label

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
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

// mayBeChance reports whether there are enough labels, and they do not rule out that the verdicts are guesses.
func (a Accuracy) mayBeChance() bool { return a.Calibrated() && a.Kappa.Low <= 0 }

// FewestToCalibrate is the number of outputs below which every interval is some 40 points wide or more.
const FewestToCalibrate = 20

// labelledTrial is a graded trial, with people's labels of its output.
type labelledTrial struct {
	trialRef
	labels outputLabels
}

// judged reports whether the case has a judged condition. A result does not say which
// condition failed, so the verdict on such a case counts as the judge's.
func (t labelledTrial) judged() bool { return t.labels[0].Judged }

func (t labelledTrial) passed() bool { return t.trial().Verdict == check.Pass }

func accuracyOf(trials []labelledTrial) Accuracy {
	a := Accuracy{Items: len(trials)}
	for _, t := range trials {
		a.Counts.Add(t.labels.has(Pass), t.passed())
		a.Measured = max(a.Measured, calendar.Of(t.labels[len(t.labels)-1].Time))
	}
	a.Sensitivity = a.Counts.Sensitivity().Interval()
	a.Specificity = a.Counts.Specificity().Interval()
	a.Kappa = a.Counts.Kappa()
	return a
}

// JudgeRecord is a judge's accuracy over all stored runs.
type JudgeRecord struct {
	Accuracy
	PickedBy Verdict // the judge's verdict by which the labelled outputs seem picked, or ""
}

// Caveat returns a sentence, with a space before it, if the figures may be distorted or mere chance.
func (r JudgeRecord) Caveat() string {
	if r.PickedBy == "" && r.mayBeChance() {
		return " That is not shown to be better than chance."
	}
	if r.PickedBy == "" {
		return ""
	}
	return fmt.Sprintf(" The labelled outputs lean towards those that it %sed; "+
		"if they were picked by its verdict, both figures are distorted.", r.PickedBy)
}

// JudgeRecord returns how the judge with that fingerprint (Run.Judge.Fingerprint) has
// done against people, in all stored runs. It reads no run unless judged outputs have labels.
func (ov *Overlay) JudgeRecord(fingerprint set.Digest) (JudgeRecord, error) {
	if !slices.ContainsFunc(ov.labels.Labels, func(l *Label) bool { return l.Judged }) {
		return JudgeRecord{Accuracy: accuracyOf(nil)}, nil
	}
	byThisJudge := func(r *result.Run) bool { return r.Judge.Fingerprint == fingerprint }
	trials, err := ov.pool(nil, byThisJudge, labelledTrial.judged)
	judged := func(row result.Row) bool {
		c := ov.labels.set.Case(row.ID)
		return c != nil && (c.Encrypted() || check.CountJudged(ov.labels.set, []*set.Case{c}) > 0)
	}
	return JudgeRecord{accuracyOf(trials), pickedBy(trials, judged)}, err
}

// pool returns one conclusively labelled trial from each family: from first, which may be nil, if it has one,
// and else from the newest wanted run that has.
func (ov *Overlay) pool(
	first *result.Run, wantRun func(*result.Run) bool, wantTrial func(labelledTrial) bool,
) (pooled []labelledTrial, err error) {
	heads, err := ov.runs.List()
	if err != nil {
		return nil, err
	}
	// Matching imported labels by their text takes a run's log. Few are read, since every run and show comes here.
	logsLeft := 4
	reader := *ov
	families := map[string]bool{}
	take := func(r *result.Run) {
		reader.noLogs = logsLeft <= 0
		logsLeft--
		for _, t := range reader.labelledIn(r, families) {
			if !families[t.row.FamilyID()] && t.labels.conclusive() && wantTrial(t) {
				families[t.row.FamilyID()] = true
				pooled = append(pooled, t)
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
		r, err := ov.runs.ReadFile(head.Path)
		if err != nil {
			return nil, err
		}
		take(r)
	}
	return ov.withoutFewProtected(pooled), nil
}

// withoutFewProtected drops the protected cases if they are so few that the counts would tell how each fared.
func (ov *Overlay) withoutFewProtected(trials []labelledTrial) []labelledTrial {
	open := slices.DeleteFunc(slices.Clone(trials), ov.protected)
	if len(trials)-len(open) < result.MinFamiliesShown {
		return open
	}
	return trials
}

func (ov *Overlay) protected(t labelledTrial) bool {
	return !access.MayShowCase(ov.labels.set, t.run, t.row.ID)
}

// labelledIn returns, in random order, a run's labelled trials outside the given families.
func (ov *Overlay) labelledIn(r *result.Run, except map[string]bool) (trials []labelledTrial) {
	for i := range r.Rows {
		row := &r.Rows[i]
		if len(ov.labels.byCase[row.ID]) == 0 || except[row.FamilyID()] || row.Status == set.Ambiguous {
			continue
		}
		for _, ref := range gradedTrials(r, row) {
			if t, ok := ov.labelled(ref); ok {
				trials = append(trials, t)
			}
		}
	}
	shuffle(trials, func(t labelledTrial) set.Digest { return randomKey("pair", t.row.ID, t.repeat) })
	return trials
}

// labelled returns a trial with its labels. ok is false if it has none, or was graded by other rules than people
// went by. Without a judge, only the failures among a judged case's trials are graded, which is no fair test.
func (ov *Overlay) labelled(ref trialRef) (t labelledTrial, ok bool) {
	t = labelledTrial{ref, ov.labelsOf(ref)}
	if len(t.labels) == 0 || t.judged() && t.run.Judge.Name == "" {
		return t, false
	}
	for _, today := range ov.todaysRules() {
		criterion, isCriterion := strings.CutPrefix(today.Name, "criterion:")
		applies := today.Name == "conditions" || isCriterion && t.labels[0].Criteria[criterion] != ""
		if then, used := t.run.GraderParts.Get(today.Name); applies && used && then != today.Value {
			return t, false
		}
	}
	return t, true
}

// todaysRules returns the set-wide conditions and the whole rubric, digested as a run's grader parts are.
func (ov *Overlay) todaysRules() doc.Map[set.Digest] {
	if ov.rules == nil {
		var usesAll set.Case
		for _, id := range ov.labels.set.Header.Rubric.Names() {
			usesAll.Must = append(usesAll.Must, condition.Condition{Modifiers: condition.Modifiers{Criterion: id}})
		}
		ov.rules = check.GraderParts(ov.labels.set, []*set.Case{&usesAll}, nil)
	}
	return ov.rules
}

// pickedBy returns the grader's verdict that the labelled outputs have more often than chance would draw from
// their runs, or "". Picking outputs by people's verdict does no harm, but picking them by the grader's
// misstates its sensitivity and specificity. among says which rows of a run they could have come from.
func pickedBy(trials []labelledTrial, among func(result.Row) bool) Verdict {
	rates := map[*result.Run]stats.Number{}
	var expected stats.Number
	for _, t := range trials {
		if _, known := rates[t.run]; !known {
			rows := slices.DeleteFunc(result.Headline(t.run.Rows), func(row result.Row) bool { return !among(row) })
			rates[t.run] = result.Rate(rows).Rate
		}
		expected += rates[t.run]
	}
	expected /= stats.Number(len(trials))
	switch share := stats.Proportion(lists.Count(trials, labelledTrial.passed), len(trials)); {
	case share.High < expected:
		return Fail
	case share.Low > expected:
		return Pass
	}
	return ""
}
