package label

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Method is a way to correct a pass rate for the grader's mistakes.
type Method string

// The methods.
const (
	SameRun  Method = "A" // the labelled outputs are a random sample of the run
	OtherRun Method = "B" // they are not, and the grader is taken to err on the run as it did on them
)

// Calibration holds a run's grader against people. Its own Accuracy is of all automatic verdicts.
type Calibration struct {
	Run    string     `json:"run"`
	System string     `json:"system"`
	Drawer set.Drawer `json:"drawer"`
	Accuracy

	JudgeName   string     `json:"judge_name"` // "" if the run had none
	Fingerprint set.Digest `json:"judge_fingerprint"`
	Judge       Accuracy   `json:"judge"` // on the cases with a judged condition
	Code        Accuracy   `json:"code"`  // on the others

	Graded    stats.Rate     `json:"headline"`  // as code and judge gave it
	Corrected stats.Estimate `json:"corrected"` // as people would give it
	Method    Method         `json:"method"`    // "" if it cannot be corrected

	Undecided   int          `json:"undecided"` // outputs of the run on which people disagree or are unsure
	Differences []Difference `json:"differences"`
	Protected   int          `json:"protected_differences"` // not named
	Notes       []string     `json:"notes"`
}

// Difference is an output on which people and the grader differ.
type Difference struct {
	Case      string  `json:"case"`
	Run       string  `json:"run"`
	By        string  `json:"by"` // judge or code
	Automatic Verdict `json:"automatic"`
	People    Verdict `json:"people"`
	Note      string  `json:"note,omitempty"`
}

// Calibrate holds a run's verdicts against people's. It needs none of its outputs.
// No labels may have been laid over r.
func (ov *Overlay) Calibrate(r *result.Run) (*Calibration, error) {
	if r.Scoreless() {
		return nil, fault.Refused("%s shows no figures, being a verdict-only look or a shard of one", r.Name)
	}
	if r.FailedIn != "" {
		return nil, fault.Refused("%s ran only the cases that failed in %s, which stand for no others", r.Name, r.FailedIn).
			WithHint("name a run of all of dev")
	}
	if err := r.RequireRows(); err != nil {
		return nil, err
	}
	c := &Calibration{
		Run: r.Name, System: r.System.Name, Drawer: r.Drawer, JudgeName: r.Judge.Name, Fingerprint: r.Judge.Fingerprint,
		Graded: result.Rate(result.Headline(r.Rows)), Differences: []Difference{}, Notes: []string{},
	}
	trials, method, err := ov.evidence(r)
	if err != nil {
		return nil, err
	}
	c.Accuracy = accuracyOf(trials)
	c.Judge = accuracyOf(lists.Keep(trials, labelledTrial.judged))
	c.Code = accuracyOf(lists.Keep(trials, func(t labelledTrial) bool { return !t.judged() }))
	c.Undecided = lists.Count(ov.labelledIn(r, nil), func(t labelledTrial) bool { return !t.labels.conclusive() })
	ov.listDifferences(c, trials)
	if c.Judge.mayBeChance() {
		c.note("The judge is not shown to do better than chance, so do not rely on the rates that it gives. " +
			"Try a stronger model or clearer statements, or label more outputs.")
	}
	c.correctRate(r, method)
	if c.Method == OtherRun {
		c.checkOtherRun(pickedBy(trials, func(result.Row) bool { return true }), ov.possible(r, c.Corrected.Estimate))
	}
	if ov.labels.Encrypted > 0 {
		c.note("Left out for want of a key: %s.", phrase.Count(ov.labels.Encrypted, "encrypted record"))
	}
	return c, nil
}

func (c *Calibration) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// evidence prefers a random sample of the run, unless that is tiny and there are more labels elsewhere.
func (ov *Overlay) evidence(r *result.Run) ([]labelledTrial, Method, error) {
	sample := ov.withoutFewProtected(ov.labelledSample(r))
	if len(sample) >= FewestToCalibrate {
		return sample, SameRun, nil
	}
	pooled, err := ov.pool(r, func(other *result.Run) bool { return other.ID != r.ID && sameCheckers(r, other) },
		func(t labelledTrial) bool { return !t.judged() || t.run.Judge.Fingerprint == r.Judge.Fingerprint })
	if len(sample) >= len(pooled) {
		return sample, SameRun, err
	}
	return pooled, OtherRun, err
}

func sameCheckers(a, b *result.Run) bool {
	return !slices.ContainsFunc(a.GraderParts, func(part doc.Entry[set.Digest]) bool {
		other, used := b.GraderParts.Get(part.Name)
		return used && other != part.Value && strings.HasPrefix(part.Name, "checker:")
	})
}

// labelledSample returns the labelled beginning of a run's random sample. A person may skip
// an output now and then; beyond a skipped one, only what the queue drew counts.
func (ov *Overlay) labelledSample(r *result.Run) (sample []labelledTrial) {
	const labelledPerSkip = 5
	labelled, skipped := 0, 0
	for _, ref := range sampleOf(r) {
		t, ok := ov.labelled(ref)
		c := ov.labels.set.Case(t.row.ID)
		switch {
		case !ok && (c == nil || c.Digest != t.row.Digest || c.Status == set.Retired): // the queue does not offer it
		case !ok && skipped > labelled/labelledPerSkip:
			return sample
		case !ok:
			skipped++
		case skipped == 0 || slices.ContainsFunc(t.labels, func(l *Label) bool { return l.Chosen == Sampled }):
			labelled++
			if t.labels.conclusive() {
				sample = append(sample, t)
			}
		}
	}
	return sample
}

func (ov *Overlay) listDifferences(c *Calibration, trials []labelledTrial) {
	for _, t := range trials {
		if t.passed() == t.labels.has(Pass) {
			continue
		}
		if ov.protected(t) {
			c.Protected++
			continue
		}
		d := Difference{Case: t.row.ID, Run: t.run.Name, By: "code", Automatic: Fail, People: Pass}
		if t.judged() {
			d.By = "judge"
		}
		if t.passed() {
			d.Automatic, d.People = Pass, Fail
		}
		for _, l := range t.labels {
			d.Note = cmp.Or(d.Note, l.Note)
		}
		c.Differences = append(c.Differences, d)
	}
	slices.SortFunc(c.Differences, func(a, b Difference) int { return cmp.Compare(a.Case, b.Case) })
}

// correctRate sets Corrected and Method, or notes why the pass rate cannot be corrected.
func (c *Calibration) correctRate(r *result.Run, method Method) {
	c.Corrected = stats.UndefinedEstimate()
	switch {
	case c.Items == 0 && r.Counts().Pending > 0:
		c.note("The run leaves trials to people. "+
			"To hold a judge against their labels, name one in %s and run `goldset regrade %s`.", set.HeaderFile, r.Name)
		return
	case c.Items == 0:
		return
	case r.Counts().Pending > 0:
		c.note("The pass rate is not corrected, since the run leaves trials to people; "+
			"`goldset show %s` has it with their labels.", r.Name)
		return
	case method == SameRun:
		c.Corrected = c.Counts.CorrectSameRun(c.Graded)
	case !c.Counts.Informative():
		c.note("The pass rate cannot be corrected: the labels are no random sample of this run, " +
			"and they lack good or bad outputs, or the grader did no better than chance on them.")
		return
	default:
		c.Corrected = c.Counts.CorrectOtherRun(c.Graded)
	}
	if !c.Corrected.Estimate.Defined() {
		c.note("The pass rate cannot be corrected: the grader's mistakes on the labelled outputs " +
			"cannot explain its rate on this run. Label a sample of this run.")
		return
	}
	c.Method = method
}

// checkOtherRun notes where the labels speak against what the method OtherRun assumes, and withdraws its
// figure where they show that it is wrong.
func (c *Calibration) checkOtherRun(pickedBy Verdict, possible bool) {
	beyond := c.Graded.Rate > c.Sensitivity.Estimate || c.Graded.Rate < 1-c.Specificity.Estimate
	switch {
	case pickedBy != "" && (beyond || !possible):
		c.Corrected = stats.UndefinedEstimate()
		c.Method = ""
		c.note("The pass rate cannot be corrected: the labelled outputs seem picked from those that the grader %sed, "+
			"which distorts sensitivity and specificity too. Label a sample of this run.", pickedBy)
	case pickedBy != "":
		c.note("The labelled outputs lean towards those that the grader %sed. "+
			"If they were picked by its verdict, every figure here is distorted. Label a sample of this run.", pickedBy)
	case beyond:
		c.note("This run's rate is beyond what the grader's mistakes would allow, so it may err differently here, " +
			"and the interval may be too narrow. Label a sample of this run.")
	}
}

// possible reports whether people could give a run that pass rate, whatever they
// made of the outputs that they have not decided.
func (ov *Overlay) possible(r *result.Run, rate stats.Number) bool {
	rows := result.Headline(r.Rows)
	least, most := result.PassCounts(rows), result.PassCounts(rows)
	for i := range rows {
		least[i].Passes, most[i].Passes = 0, most[i].Trials
		for _, ref := range gradedTrials(r, &rows[i]) {
			switch t, labelled := ov.labelled(ref); {
			case !labelled || !t.labels.conclusive():
			case t.labels.has(Pass):
				least[i].Passes++
			default:
				most[i].Passes--
			}
		}
	}
	const rounding = 1e-9
	return stats.PassRate(least).Rate-rounding <= rate && rate <= stats.PassRate(most).Rate+rounding
}
