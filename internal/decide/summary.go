// Package decide turns runs into a summary, a comparison or a gate's decision. It
// reads and writes nothing, and says no more than the Detail that it is given.
package decide

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Detail is how much a result may say. Package access decides it.
type Detail int

// The levels of detail.
const (
	VerdictOnly Detail = iota // no figure
	TotalsOnly                // no case, and no group of few cases
	EveryCase
)

// Ref says which run a view is of.
type Ref struct {
	Run         string        `json:"run"`
	ID          string        `json:"id"`
	System      string        `json:"system"`
	Fingerprint set.Digest    `json:"fingerprint"`
	Commit      string        `json:"commit,omitempty"`
	Drawer      set.Drawer    `json:"drawer"`
	Date        calendar.Date `json:"date"`
	SetVersion  int           `json:"set_version,omitempty"`
	Repeats     int           `json:"repeats"`
	Shard       string        `json:"shard,omitempty"`
}

// RefOf returns the reference to a run.
func RefOf(r *result.Run) Ref {
	return Ref{
		Run: r.Name, ID: r.ID, System: r.System.Name, Fingerprint: r.System.Fingerprint, Commit: r.System.Commit,
		Drawer: r.Drawer, Date: r.Date(), SetVersion: r.SetVersion, Repeats: r.Repeats, Shard: r.Shard.String(),
	}
}

// Looks says how far a protected drawer is used up.
type Looks struct {
	Used   int `json:"used"`
	Budget int `json:"budget"`
}

// Summary is what a run found.
type Summary struct {
	Ref
	Complete bool   `json:"complete"`
	Sentence string `json:"summary"`

	*result.Totals // nil for a run that shows no score
	*Cases         // nil for a protected drawer
	*Breakdown     // nil unless asked for

	Reused   *int          `json:"reused,omitempty"` // trials; nil unless that was asked for
	Looks    *Looks        `json:"looks,omitempty"`
	Optimism *stats.Number `json:"optimism,omitempty"`
	Notes    []string      `json:"notes"`
}

// Cases is the part of a summary that only dev may show.
type Cases struct {
	Failed   []string `json:"failed"`   // cases with a trial that failed
	Critical []string `json:"critical"` // those of them that block a release
	Unstable []string `json:"unstable"` // those of them that also passed
	Errored  []string `json:"errored"`
	Unscored []string `json:"unscored,omitempty"` // cases with a score that could not be had

	// TestTypes is by capability, then test type, if there are variants or contrasts.
	TestTypes doc.Map[doc.Map[stats.Rate]] `json:"test_types,omitzero"`
	// VariantGap is the variants' rate less their anchors'.
	VariantGap *stats.Difference `json:"variant_gap,omitempty"`
}

// NotPassed returns the cases with a failed trial or an error, the critical failures and the errors first.
func (c *Cases) NotPassed() []string {
	return lists.Distinct(c.Critical, c.Errored, c.Unscored, c.Failed)
}

// WithErrors returns the cases with an error in a trial or in a score.
func (c *Cases) WithErrors() []string { return lists.Distinct(c.Errored, c.Unscored) }

// Summarise sums up a run, also in the groups of by unless that is "".
func Summarise(r *result.Run, detail Detail, by By) Summary {
	s := Summary{Ref: RefOf(r), Totals: r.Totals, Notes: []string{}}
	counts := r.Counts()
	if r.Totals != nil {
		counts = r.Totals.Trials
	}
	s.Complete = counts.Complete() && (r.Totals != nil || r.RequireRows() == nil)
	if detail == EveryCase {
		s.Cases = casesOf(r.Rows)
		s.Breakdown = breakDown(r, by)
	}
	s.Sentence = s.sentence(r, counts)
	if r.Look != nil {
		s.Looks = &Looks{r.Look.Used, r.Look.Budget}
		s.Notes = append(s.Notes, r.Look.Extensions...)
		if r.Totals != nil && r.Totals.Headline.N > 0 {
			s.Optimism = optimism(r.Totals.Headline, r.Look.Used, &s.Notes)
		}
	}
	if r.Totals != nil {
		s.Notes = append(s.Notes, notesOnTotals(r.Totals)...)
		s.Notes = append(s.Notes, notesOnScores(r)...)
		s.Notes = append(s.Notes, faultNotes(s.System, r.Totals.Spend)...)
	}
	if reused := r.ReusedTrials(); reused > 0 || r.Reuses != "" {
		s.Reused = &reused
		s.Notes = noteCount(s.Notes, "Reused from an earlier run: %s, graded by today's conditions. "+
			"The system was not asked again, so they are no new evidence.", reused, "answer")
	}
	if r.FailedIn != "" {
		s.TestTypes, s.VariantGap = nil, nil
		s.Notes = append(s.Notes, chosenNote(s.System))
	}
	return s
}

func (s *Summary) sentence(r *result.Run, counts result.Counts) string {
	where := string(r.Drawer)
	switch {
	case r.Shard != result.Shard{}:
		where = fmt.Sprintf("shard %s of %s", r.Shard, r.Drawer)
	case !r.Whole():
		where = "the chosen dev cases"
	case r.Source != "":
		where = "its imported results"
	}
	var sentence string
	switch {
	case r.Totals == nil && r.VerdictOnly():
		sentence = fmt.Sprintf("%s ran on %s; a verdict-only look shows no score.", s.System, where)
	case r.Totals == nil:
		sentence = fmt.Sprintf("%s ran on %s; only the merged run shows a score.", s.System, where)
	case r.FailedIn != "":
		passing := lists.Count(r.Rows, result.Row.AllPassed)
		sentence = fmt.Sprintf("%s passes %s of the %s that failed in %s.",
			s.System, phrase.Int(passing), phrase.Count(len(r.Rows), "case"), r.FailedIn)
	case r.Totals.Headline.N == 0 && counts.Undecided() == 0:
		sentence = fmt.Sprintf("%s ran on %s, where no case counts in the headline.", s.System, where)
	case r.Totals.Headline.N == 0:
		sentence = fmt.Sprintf("%s has no pass rate on %s.", s.System, where)
	default:
		sentence = fmt.Sprintf("%s passes %s of %s.", s.System, phrase.Rate(r.Totals.Headline), where)
	}
	if !counts.Complete() {
		sentence += " Incomplete: " + undecided(counts, r.Scoreless()) + "."
	}
	return sentence
}

// undecided words the trials that neither passed nor failed. If noFigures, it does not
// count the pending ones: the others are those that the code failed.
func undecided(c result.Counts, noFigures bool) string {
	var parts []string
	if c.Error > 0 {
		parts = append(parts, phrase.Count(c.Error, "trial")+" ended in an error")
	}
	if c.Awaited() > 0 && noFigures {
		parts = append(parts, "trials pending a label")
	} else if c.Awaited() > 0 {
		parts = append(parts, phrase.Count(c.Awaited(), "trial")+" pending a label")
	}
	if c.Unscored > 0 {
		parts = append(parts, phrase.Count(c.Unscored, "trial")+" with a score that could not be had")
	}
	if c.Untried > 0 {
		parts = append(parts, phrase.Count(c.Untried, "trial")+" not yet tried")
	}
	return phrase.List(parts, len(parts))
}

// optimism returns how far that many looks may have raised the rate, and adds a note if they may have.
func optimism(rate stats.Rate, looks int, notes *[]string) *stats.Number {
	value := stats.Optimism(float64(rate.Rate), rate.N, looks)
	if value > 0 {
		*notes = append(*notes, fmt.Sprintf("Possible optimism after %s: %s points, if the best of them is kept.",
			phrase.Count(looks, "look"), phrase.Points(value)))
	}
	return new(stats.Number(value))
}

// noteCount adds a note with a count of something in place of its %s, unless the count is zero.
func noteCount(notes []string, format string, n int, noun string) []string {
	if n == 0 {
		return notes
	}
	return append(notes, fmt.Sprintf(format, phrase.Count(n, noun)))
}

// noteNames adds a note with a list of names in place of its %s, unless there are none.
func noteNames(notes []string, format string, names []string) []string {
	if len(names) == 0 {
		return notes
	}
	return append(notes, fmt.Sprintf(format, phrase.List(names, 10)))
}

func notesOnTotals(t *result.Totals) (notes []string) {
	left := noteCount(nil, "%s", t.LeftOut.Smoke, "smoke case")
	left = noteCount(left, "%s", t.LeftOut.Ambiguous, "ambiguous case")
	left = noteCount(left, "%s", t.LeftOut.Burned, "burned case")
	left = noteCount(left, "%s", t.LeftOut.Undecided, "undecided case")
	notes = noteNames(notes, "Not in the headline: %s.", left)
	if t.Hidden > 0 {
		notes = append(notes, hiddenNote(t.Hidden))
	}
	notes = noteCount(notes, "The token limit cut off %s, graded as far as they go.", t.Truncated, "answer")
	notes = noteCount(notes, "The provider refused or filtered %s, graded on what came back.", t.Blocked, "answer")
	if t.Cost != nil {
		notes = noteCount(notes, "The cost leaves out %s of unknown cost.", t.Unpriced, "answer")
	}
	return notes
}

// faultNotes says what went wrong in trials that have a verdict all the same.
func faultNotes(system string, spend result.Spend) []string {
	var notes []string
	if spend.Retried > 0 {
		notes = append(notes, fmt.Sprintf("%s crashed or timed out %s before a retry answered.",
			system, phrase.Count(spend.Retried, "time")))
	}
	if spend.Secrets > 0 {
		notes = append(notes, fmt.Sprintf("%s of %s held a secret. It was graded as said, and is stored redacted.",
			phrase.Count(spend.Secrets, "reply"), system))
	}
	return notes
}

func hiddenNote(n int) string {
	return fmt.Sprintf("Not shown: %s. The result of fewer than %d families, "+
		"shown or found by subtraction, tells which case failed.",
		phrase.Count(n, "capability"), result.MinFamiliesShown)
}

func casesOf(rows []result.Row) *Cases {
	c := &Cases{
		Failed:   ids(rows, func(r result.Row) bool { return r.Trials.Fails() > 0 }),
		Critical: ids(rows, func(r result.Row) bool { return r.CriticalFailures() > 0 }),
		Unstable: ids(rows, func(r result.Row) bool { return r.Trials.Fails() > 0 && r.Trials.Passes() > 0 }),
		Errored:  ids(rows, func(r result.Row) bool { return r.Trials.Errors() > 0 }),
		Unscored: ids(rows, func(r result.Row) bool { return slices.ContainsFunc(r.Trials, result.Trial.Unscored) }),
	}
	headline := result.Headline(rows)
	if !slices.ContainsFunc(headline, func(r result.Row) bool { return r.Type != "" }) {
		return c
	}
	for _, capability := range result.Group(headline, ByCapability.names) {
		types := result.Rates(result.Group(capability.Value, ByType.names))
		c.TestTypes = append(c.TestTypes, doc.Entry[doc.Map[stats.Rate]]{Name: capability.Name, Value: types})
	}
	if gap := variantGap(headline); gap.N > 0 {
		c.VariantGap = &gap
	}
	return c
}

// variantGap pairs each variant with its anchor.
func variantGap(rows []result.Row) stats.Difference {
	anchors := result.ByID(rows)
	var pairs []Pair
	for _, row := range rows {
		if anchor, ok := anchors[cmp.Or(row.VariantOf, row.Family)]; ok && row.Type == set.Invariance {
			pairs = append(pairs, Pair{anchor, row})
		}
	}
	return stats.Final.Compare(passCounts(pairs, asTheyAre))
}

func ids(rows []result.Row, keep func(result.Row) bool) []string {
	kept := []string{}
	for _, row := range rows {
		if keep(row) {
			kept = append(kept, row.ID)
		}
	}
	return kept
}
