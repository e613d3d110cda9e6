package decide

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Comparison is how a candidate differs from a baseline on the same cases.
type Comparison struct {
	BaselineRun  *Ref          `json:"baseline_run"`
	CandidateRun *Ref          `json:"candidate_run"`
	Drawer       set.Drawer    `json:"drawer"`
	Complete     bool          `json:"complete"`
	Verdict      stats.Verdict `json:"verdict"`
	Sentence     string        `json:"summary"`
	// ChosenBy names the run whose failures these cases are. Such a sample gets counts, and no interval or verdict.
	ChosenBy string `json:"chosen_by,omitempty"`

	*Figures // nil after a verdict-only look, or if a gate ended before its look

	LabelError *LabelError `json:"label_error"` // nil if it was never measured
	Notes      []string    `json:"notes"`
	Warnings   []string    `json:"warnings"` // reasons to doubt that the right things were compared
}

// Figures are a comparison's numbers. Both rates come from the shared cases alone.
type Figures struct {
	Baseline     stats.Rate       `json:"baseline"`
	Candidate    stats.Rate       `json:"candidate"`
	Difference   stats.Difference `json:"difference"`
	Improved     int              `json:"improved"`
	Regressed    int              `json:"regressed"`
	Capabilities doc.Map[Group]   `json:"capabilities"`
	Hidden       int              `json:"hidden_capabilities"`
	By           By               `json:"by,omitempty"`
	Groups       doc.Map[Group]   `json:"groups,omitzero"`

	Scores doc.Map[ScoreComparison] `json:"scores,omitzero"`

	// On dev only.
	ImprovedCases  []string `json:"improved_cases,omitzero"`
	RegressedCases []string `json:"regressed_cases,omitzero"`
	CriticalCases  []string `json:"critical_cases,omitzero"`

	CriticalFailures Sides[int]            `json:"critical_failures"`
	Economy          Sides[result.Economy] `json:"economy"` // of the whole runs
	Optimism         *stats.Number         `json:"optimism,omitempty"`
}

// Sides holds a figure for each of two runs.
type Sides[T any] struct {
	Baseline  T `json:"baseline"`
	Candidate T `json:"candidate"`
}

// CompareOptions say how to compare.
type CompareOptions struct {
	Common     bool // compare the shared cases of runs that differ in their cases
	By         By
	LabelError *LabelError
}

// Compare compares two runs case by case.
func Compare(base, cand *result.Run, detail Detail, o CompareOptions) (Comparison, error) {
	pairs, err := pairRuns(base, cand, detail, o.Common)
	if err != nil {
		return Comparison{}, err
	}
	if len(pairs) < max(len(base.Rows), len(cand.Rows)) && detail == VerdictOnly {
		return Comparison{}, fault.Refused("a verdict-only look gives no verdict on a part of its cases")
	}
	if err := refuseReused(base, cand, pairs); err != nil {
		return Comparison{}, err
	}
	return compare(base, cand, pairs, detail, o), nil
}

// refuseReused keeps a trial from being set against itself, which would show a system without noise.
func refuseReused(base, cand *result.Run, pairs []Pair) error {
	if trials := reusedOnBothSides(base, cand, pairs); trials > 0 && base.ID != cand.ID {
		return fault.Refused("%s and %s share %s, which is no new evidence", base.Name, cand.Name,
			phrase.Count(trials, "reused trial")).WithHint("run the system again without --reuse")
	}
	return nil
}

func compare(base, cand *result.Run, pairs []Pair, detail Detail, o CompareOptions) Comparison {
	c := Comparison{
		BaselineRun: new(RefOf(base)), CandidateRun: new(RefOf(cand)), Drawer: cand.Drawer,
		LabelError: o.LabelError, Notes: []string{},
	}
	if base.Drawer != set.Dev { // the cases have moved to dev since
		c.Drawer = base.Drawer
	}
	c.Figures = figures(pairs, detail, stageOf(base, cand))
	c.Verdict = c.Difference.Verdict
	c.ChosenBy = chosenBy(base, cand, pairs)
	counts := undecidedIn(pairs)
	c.Complete = counts.Complete() && c.Difference.N > 0
	c.Warnings = doubts(base, cand, pairs)
	for _, r := range []*result.Run{base, cand} {
		if r.Look != nil {
			c.Notes = lists.Distinct(c.Notes, r.Look.Extensions)
		}
	}
	if stageOf(base, cand) == stats.Interim {
		c.Notes = append(c.Notes, "Since the gate stopped early, the intervals of differences, and the bound, are at 99%.")
	}
	if detail == VerdictOnly {
		c.Figures = nil
	} else {
		c.addDetail(base, cand, pairs, o.By)
		c.addScores(base, cand, pairs, detail)
	}
	c.Sentence = c.sentence()
	if c.ChosenBy != "" {
		c.keepToCounts(pairs)
	}
	if !counts.Complete() {
		c.Sentence += " Incomplete: " + undecided(counts, c.Figures == nil) + "."
	}
	c.Notes = append(c.Notes, c.labelNote())
	return c
}

// keepToCounts is for cases that were chosen for having failed. Some of those pass
// the next time by chance alone, so any interval on them would show a gain.
func (c *Comparison) keepToCounts(pairs []Pair) {
	c.Verdict = stats.Unclear
	base, cand := c.Names()
	c.Sentence = fmt.Sprintf("No verdict, since these cases were chosen for failing in %s.", c.ChosenBy)
	c.Notes = append(c.Notes, chosenNote(c.CandidateRun.System))
	if c.Figures == nil {
		return
	}
	basePasses := lists.Count(pairs, func(p Pair) bool { return p.Base.AllPassed() })
	candPasses := lists.Count(pairs, func(p Pair) bool { return p.Cand.AllPassed() })
	c.Sentence = fmt.Sprintf("Of %s that failed in %s, %s passes %s and %s %s. That is no verdict.",
		phrase.Count(len(pairs), "case"), c.ChosenBy, cand, phrase.Int(candPasses), base, phrase.Int(basePasses))
	c.Baseline, c.Candidate = c.Baseline.WithoutInterval(), c.Candidate.WithoutInterval()
	c.Difference = c.Difference.WithoutTest()
	for _, groups := range []doc.Map[Group]{c.Capabilities, c.Groups} {
		for i, group := range groups {
			g := group.Value
			difference := stats.GroupDifference{Difference: g.Difference.WithoutTest(), AdjustedP: stats.Undefined()}
			groups[i].Value = Group{g.Baseline.WithoutInterval(), g.Candidate.WithoutInterval(), difference, stats.Unclear}
		}
	}
}

func chosenNote(system string) string {
	return "Some cases that failed once pass the next time by chance alone. To learn whether the change helps, " +
		"run all of dev: `goldset run " + system + "`."
}

// stageOf returns Interim if one of the runs ends where it does because of how the two compared.
func stageOf(base, cand *result.Run) stats.Stage {
	return stats.Stage(cand.Rounds > 0 || base.Rounds > 0 && HeldAgainst(base, cand))
}

// HeldAgainst reports whether a run was made by a gate that had that stored run as its baseline.
func HeldAgainst(r, stored *result.Run) bool { return r.Gate != nil && r.Gate.Against == stored.ID }

func figures(pairs []Pair, detail Detail, stage stats.Stage) *Figures {
	headline := lists.Keep(pairs, Pair.inHeadline)
	scored := passCounts(headline, asTheyAre)
	f := &Figures{Difference: stage.Compare(scored)}
	f.Baseline, f.Candidate = ratesOfSides(scored)
	improved := lists.Keep(headline, func(p Pair) bool { return p.Change() > 0 })
	regressed := lists.Keep(headline, func(p Pair) bool { return p.Change() < 0 })
	f.Improved, f.Regressed = len(improved), len(regressed)
	for _, p := range pairs {
		f.CriticalFailures.Baseline += p.Base.CriticalFailures()
		f.CriticalFailures.Candidate += p.Cand.CriticalFailures()
	}
	if detail != EveryCase {
		hidden := hiddenCapabilities(headline)
		f.Capabilities = compareGroups(byCapability(headline), hidden, stage)
		f.Hidden = len(hidden)
		return f
	}
	f.Capabilities = compareGroups(byCapability(headline), nil, stage)
	f.ImprovedCases, f.RegressedCases = pairIDs(improved), pairIDs(regressed)
	f.CriticalCases = pairIDs(lists.Keep(pairs, func(p Pair) bool { return p.Cand.CriticalFailures() > 0 }))
	return f
}

func (c *Comparison) addDetail(base, cand *result.Run, pairs []Pair, by By) {
	c.Economy = Sides[result.Economy]{economyOf(base), economyOf(cand)}
	if by != "" && by != ByCapability {
		c.By = by
		c.Groups = compareGroups(pairGroups(by.groups(base), by.groups(cand)), nil, stageOf(base, cand))
	}
	if cand.Look != nil && c.Candidate.N > 0 {
		c.Optimism = optimism(c.Candidate, cand.Look.Used, &c.Notes)
	}
	if apart := len(base.Rows) + len(cand.Rows) - 2*len(pairs); apart > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Only the %s in common are compared, of %s and %s.",
			phrase.Count(len(pairs), "case"), phrase.Int(len(base.Rows)), phrase.Int(len(cand.Rows))))
	}
	c.noteEconomy(base, cand, pairs)
	outside := lists.Keep(pairs, func(p Pair) bool { return !p.inHeadline() })
	c.Notes = noteCount(c.Notes, "Not in the headline: %s (smoke, ambiguous or burned).", len(outside), "case")
	unpaired := lists.Keep(pairs, func(p Pair) bool { return p.inHeadline() && !p.decided() })
	c.Notes = noteCount(c.Notes, "Left out for want of a verdict in one of the runs: %s.", len(unpaired), "case")
	if c.Hidden > 0 {
		c.Notes = append(c.Notes, hiddenNote(c.Hidden))
	}
	if cut := c.Economy.Baseline.Truncated + c.Economy.Candidate.Truncated; cut > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("The token limit cut off %s (%s of the candidate's).",
			phrase.Count(cut, "answer"), phrase.Int(c.Economy.Candidate.Truncated)))
	}
	if blocked := c.Economy.Baseline.Blocked + c.Economy.Candidate.Blocked; blocked > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("The provider refused or filtered %s (%s of the candidate's).",
			phrase.Count(blocked, "answer"), phrase.Int(c.Economy.Candidate.Blocked)))
	}
	baseName, candName := c.Names()
	c.Notes = append(c.Notes, faultNotes(baseName, c.Economy.Baseline.Spend)...)
	c.Notes = append(c.Notes, faultNotes(candName, c.Economy.Candidate.Spend)...)
}

// noteEconomy says where the two sides' cost and latency are not of the same trials.
func (c *Comparison) noteEconomy(base, cand *result.Run, pairs []Pair) {
	baseName, candName := c.Names()
	measured := false
	for _, side := range []doc.Entry[result.Economy]{
		{Name: baseName, Value: c.Economy.Baseline}, {Name: candName, Value: c.Economy.Candidate},
	} {
		e := side.Value
		measured = measured || e.Cost != nil || e.Latency.Median.Defined()
		if e.Cost != nil && e.Unpriced > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("The cost of %s leaves out %s of unknown cost.",
				side.Name, phrase.Count(e.Unpriced, "answer")))
		}
	}
	uneven := func(p Pair) bool {
		return answersIn(p.Base)*len(p.Cand.Trials) != answersIn(p.Cand)*len(p.Base.Trials)
	}
	if measured && (len(pairs) < max(len(base.Rows), len(cand.Rows)) || slices.ContainsFunc(pairs, uneven)) {
		c.Notes = append(c.Notes, "Cost and latency are of each whole run, and the two did not answer the same cases.")
	}
}

func economyOf(r *result.Run) result.Economy {
	totalled := *r
	if r.Totals == nil {
		totalled.UpdateTotals()
	}
	return totalled.Totals.Economy
}

// Names returns what to call the two sides: their systems, or if those have one name, their runs.
func (c *Comparison) Names() (base, cand string) {
	switch a, b := c.BaselineRun, c.CandidateRun; {
	case a != nil && b != nil && a.System != b.System:
		return a.System, b.System
	case a != nil && b != nil && a.Run != b.Run:
		return a.Run, b.Run
	}
	return "the baseline", "the candidate"
}

func (c *Comparison) sentence() string {
	base, cand := c.Names()
	sentence := fmt.Sprintf("%s is %s than %s on %s", cand, c.Verdict, base, c.Drawer)
	if c.Verdict == stats.Unclear {
		sentence = fmt.Sprintf("No difference is shown between %s and %s on %s", base, cand, c.Drawer)
	}
	switch {
	case c.Figures == nil:
		return sentence + "."
	case c.Difference.N == 0:
		return fmt.Sprintf("No headline case has a verdict for both %s and %s.", base, cand)
	}
	return sentence + ": " + phrase.Difference(c.Difference) + "." + c.scoresSentence()
}

// doubts finds signs that the two runs are not of two versions, or not graded alike.
func doubts(base, cand *result.Run, pairs []Pair) []string {
	warnings := []string{}
	switch same := !slices.ContainsFunc(pairs, func(p Pair) bool { return !p.sameOutputs() }); {
	case base.ID == cand.ID:
		warnings = append(warnings, "both sides are the same run")
	case base.System.Fingerprint == cand.System.Fingerprint && base.System.Fingerprint != "" && base.Source == "":
		warnings = append(warnings, "both runs are of the same version of the system, so any difference is noise")
	case same:
		warnings = append(warnings, "the two versions gave identical outputs throughout; "+
			"check that they really ran different code (an old checkout can import today's, as an editable Python install does)")
	}
	if base.Source != cand.Source {
		warnings = append(warnings, differentTools)
	}
	return warnings
}

const differentTools = "the runs were graded by different tools, which may account for a difference"

// LabelError is the share of labels that are wrong, as measured on N items.
type LabelError struct {
	stats.Estimate
	N int `json:"n"`
}

func (e LabelError) size() string { return phrase.Rate(e.Of(e.N)) }

// fewestForLabelError is the number of items below which one disagreement would decide the estimate.
const fewestForLabelError = 10

// TooFew reports whether the estimate rests on too few items to be put in words.
func (e LabelError) TooFew() bool { return e.N < fewestForLabelError }

// Sentence words the error, and the ceiling that it sets.
func (e LabelError) Sentence() string {
	if e.TooFew() {
		return fmt.Sprintf("Label error was measured on %s, too few to tell; it takes %d.",
			phrase.Count(e.N, "item"), fewestForLabelError)
	}
	ceiling := phrase.Percent(1 - e.Estimate.Estimate)
	return fmt.Sprintf("Label error is about %s, so a perfect system would score about %s.", e.size(), ceiling)
}

const labelsUnmeasured = "Label error never measured, so nothing is known of how wrong the conditions are."

// EverydayNotes leaves out the note that matters only where a release is decided.
func (c *Comparison) EverydayNotes() []string {
	return lists.Keep(c.Notes, func(note string) bool { return note != labelsUnmeasured })
}

func (c *Comparison) labelNote() string {
	switch e := c.LabelError; {
	case e == nil:
		return labelsUnmeasured
	case c.Figures != nil && !e.TooFew() && stats.WithinLabelError(c.Difference.Estimate, e.Estimate.Estimate):
		return "The difference is no larger than the estimated label error of " + e.size() + "."
	default:
		return e.Sentence()
	}
}
