package label

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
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

// Calibrate needs only marks and digests, not outputs. No labels may have been laid over r.
func (v *Overlay) Calibrate(r *result.Run) (*Calibration, error) {
	if r.Scoreless() {
		return nil, fault.Refused("%s shows no figures, being a verdict-only look or a shard of one", r.Name)
	}
	if r.FailedIn != "" {
		return nil, fault.Refused("%s ran only the cases that failed in %s, which stand for no others", r.Name, r.FailedIn).
			WithHint("name a run of all of dev")
	}
	if err := r.Detailed(); err != nil {
		return nil, err
	}
	c := &Calibration{
		Run: r.Name, System: r.System.Name, Drawer: r.Drawer, JudgeName: r.Judge.Name, Fingerprint: r.Judge.Fingerprint,
		Graded: result.Rate(result.Headline(r.Rows)), Differences: []Difference{}, Notes: []string{},
	}
	pairs, method, err := v.evidence(r)
	if err != nil {
		return nil, err
	}
	c.Accuracy = accuracyOf(pairs)
	c.Judge = accuracyOf(slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return !p.judged() }))
	c.Code = accuracyOf(slices.DeleteFunc(slices.Clone(pairs), pair.judged))
	for _, p := range v.pairsIn(r, nil) {
		if !p.decided() {
			c.Undecided++
		}
	}
	v.listDifferences(c, pairs)
	if c.correct(r, method); c.Method == OtherRun {
		c.doubt(lean(pairs, func(result.Row) bool { return true }), v.possible(r, c.Corrected.Estimate))
	}
	if v.book.Encrypted > 0 {
		c.note("Left out for want of a key: %s.", phrase.Count(v.book.Encrypted, "encrypted record"))
	}
	return c, nil
}

func (c *Calibration) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// evidence prefers a random sample of the run, unless that is tiny and there are more labels elsewhere.
func (v *Overlay) evidence(r *result.Run) ([]pair, Method, error) {
	sample := v.withoutFewProtected(v.labelledSample(r))
	if len(sample) >= FewestToCalibrate {
		return sample, SameRun, nil
	}
	pooled, err := v.pool(r, func(other *result.Run) bool { return other.ID != r.ID && sameCheckers(r, other) },
		func(p pair) bool { return !p.judged() || p.run.Judge.Fingerprint == r.Judge.Fingerprint })
	if len(sample) >= len(pooled) {
		return sample, SameRun, err
	}
	return pooled, OtherRun, err
}

func sameCheckers(a, b *result.Run) bool {
	for _, part := range a.GraderParts {
		if other, used := b.GraderParts.Get(part.Name); used && other != part.Value && strings.HasPrefix(part.Name, "checker:") {
			return false
		}
	}
	return true
}

// labelledSample returns the labelled beginning of a run's draw. A person may skip
// an output now and then; beyond a skipped one, only what the queue drew counts.
func (v *Overlay) labelledSample(r *result.Run) (sample []pair) {
	const labelledPerSkip = 5
	labelled, skipped := 0, 0
	for _, t := range drawFrom(r) {
		p, ok := v.pairOf(t)
		if c := v.book.set.Case(t.row.ID); !ok && (c == nil || c.Digest != t.row.Digest || c.Status == set.Retired) {
			continue // the queue does not offer it
		}
		if !ok {
			if skipped++; skipped > 1+labelled/labelledPerSkip {
				break
			}
			continue
		}
		drawn := skipped == 0 || slices.ContainsFunc(p.labels, func(l *Label) bool { return l.Chosen == Sampled })
		if drawn {
			labelled++
		}
		if drawn && p.decided() {
			sample = append(sample, p)
		}
	}
	return sample
}

func (v *Overlay) listDifferences(c *Calibration, pairs []pair) {
	for _, p := range pairs {
		if p.passed() == p.labels.has(Pass) {
			continue
		}
		if v.protected(p) {
			c.Protected++
			continue
		}
		d := Difference{Case: p.row.ID, Run: p.run.Name, By: "code", Automatic: Fail, People: Pass}
		if p.judged() {
			d.By = "judge"
		}
		if p.passed() {
			d.Automatic, d.People = Pass, Fail
		}
		for _, l := range p.labels {
			d.Note = cmp.Or(d.Note, l.Note)
		}
		c.Differences = append(c.Differences, d)
	}
	slices.SortFunc(c.Differences, func(a, b Difference) int { return cmp.Compare(a.Case, b.Case) })
}

func (c *Calibration) correct(r *result.Run, method Method) {
	c.Corrected = stats.UndefinedEstimate()
	switch {
	case c.Items == 0 && r.Counts().Pending > 0:
		c.note("The run leaves trials to people. To hold a judge against their labels, name one in %s and run `goldset regrade %s`.", set.HeaderFile, r.Name)
		return
	case c.Items == 0:
		return
	case r.Counts().Pending > 0:
		c.note("The pass rate is not corrected, since the run leaves trials to people; `goldset show %s` has it with their labels.", r.Name)
		return
	case method == SameRun:
		c.Corrected = c.Counts.CorrectSameRun(c.Graded)
	case !c.Counts.Informative():
		c.note("The pass rate cannot be corrected: the labels are no random sample of this run, and they lack good or bad outputs, or the grader did no better than chance on them.")
		return
	default:
		c.Corrected = c.Counts.CorrectOtherRun(c.Graded)
	}
	if !c.Corrected.Estimate.Defined() {
		c.note("The pass rate cannot be corrected: the grader's mistakes on the labelled outputs cannot explain its rate on this run. Label a sample of this run.")
		return
	}
	c.Method = method
}

// doubt says where the labels speak against what method B assumes, and withdraws its
// figure where they show that it is wrong.
func (c *Calibration) doubt(lean Verdict, possible bool) {
	beyond := c.Graded.Rate > c.Sensitivity.Estimate || c.Graded.Rate < 1-c.Specificity.Estimate
	switch {
	case lean != "" && (beyond || !possible):
		c.Corrected, c.Method = stats.UndefinedEstimate(), ""
		c.note("The pass rate cannot be corrected: the labelled outputs seem picked from those that the grader %sed, which distorts sensitivity and specificity too. Label a sample of this run.", lean)
	case lean != "":
		c.note("The labelled outputs lean towards those that the grader %sed. If they were picked by its verdict, every figure here is distorted. Label a sample of this run.", lean)
	case beyond:
		c.note("This run's rate is beyond what the grader's mistakes would allow, so it may err differently here, and the interval may be too narrow. Label a sample of this run.")
	}
}
