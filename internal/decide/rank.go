package decide

import (
	"cmp"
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

// Ranking is several runs on the same cases, the best first.
type Ranking struct {
	Drawer   set.Drawer `json:"drawer"`
	Complete bool       `json:"complete"`
	Sentence string     `json:"summary"`
	Rows     []Ranked   `json:"rows"`

	// Pick is the cheapest system that is shown to be good enough, or else the top one.
	Pick       string `json:"pick"`
	PickRun    string `json:"pick_run"`
	PickReason string `json:"pick_reason"`
	Definition string `json:"definition,omitempty"` // the pick's, as YAML, if the header lacks it

	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings"`

	WithErrors *result.Run `json:"-"` // one of the runs that resuming could complete, or nil
}

// Ranked is one run of a ranking. Its rate and scores are of the cases that all the runs share.
type Ranked struct {
	Ref
	Label            string                     `json:"-"` // its system, or its run if another has that system too
	Headline         stats.Rate                 `json:"headline"`
	Scores           doc.Map[result.ScoreTotal] `json:"scores"`
	Cost             *float64                   `json:"cost"`           // of the whole run; nil unless all of it is known
	CostPerTrial     *float64                   `json:"cost_per_trial"` // on the shared cases; nil if unknown
	Latency          result.Latency             `json:"latency_ms"`
	Trials           result.Counts              `json:"trials"`
	CriticalFailures int                        `json:"critical_failures"` // trials
	CriticalCases    int                        `json:"-"`
	Truncated        int                        `json:"truncated"` // answers cut off by the token limit
	CouldBeBest      bool                       `json:"could_be_best"`
	Picked           bool                       `json:"-"`

	Stored *result.Run  `json:"-"`
	shared []result.Row // in the same order for every run
}

// Critical words the run's critical failures by case, as a gate does, or returns "".
func (r Ranked) Critical() string {
	return phrase.If(r.CriticalCases > 0, criticalFailureOn(r.CriticalCases))
}

func criticalFailureOn(cases int) string {
	return criticalFailure + " on " + phrase.Count(cases, "case")
}

// RankOptions say how to rank.
type RankOptions struct {
	Common bool          // rank on the shared cases of runs that differ in their cases
	Rules  set.GateRules // say what is good enough
	Waived []string      // the dev cases that cannot block today
	Costs  CaseCosts     // asked only about a run that answered further cases, or some more often
}

// Rank ranks two or more runs.
func Rank(runs []*result.Run, detail Detail, o RankOptions) (*Ranking, error) {
	shared, err := sharedRows(runs, detail, o.Common)
	if err != nil {
		return nil, err
	}
	k := &Ranking{Drawer: runs[0].Drawer, Complete: true, Notes: []string{}, Warnings: rankingDoubts(runs)}
	isDecided := func(row result.Row) bool { return row.Trials.Decided() > 0 }
	decided := lists.Map(shared, func(rows []result.Row) int { return lists.Count(rows, isDecided) })
	for i, r := range runs {
		row := ranked(r, shared[i], runs)
		k.Complete = k.Complete && row.Trials.Complete()
		// Errors may fall on the hard cases, and would take those from every other system too.
		if decided[i] > 0 && 10*decided[i] >= 9*slices.Max(decided) {
			k.Rows = append(k.Rows, row)
		} else {
			k.Notes = append(k.Notes, fmt.Sprintf("%s is left out: %s.", row.Label, undecided(row.Trials, false)))
		}
		if row.Trials.Retriable() > 0 {
			k.WithErrors = r
		}
	}
	if err := k.measure(detail); err != nil {
		return nil, err
	}
	k.addCosts(o.Costs)
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return len(r.Rows) > len(shared[0]) }) {
		k.Notes = append(k.Notes, fmt.Sprintf("Only the %s in common are ranked.", phrase.Count(len(shared[0]), "case")))
	}
	slices.SortStableFunc(k.Rows, func(a, b Ranked) int {
		return cmp.Or(cmp.Compare(b.Headline.Rate, a.Headline.Rate),
			a.Trials.Undecided()-b.Trials.Undecided(), betterScoresFirst(a, b, o.Rules), cheaperFirst(a, b))
	})
	k.choose(detail, o)
	k.word()
	return k, nil
}

// sharedRows returns each run's rows of the cases that all ran, or why the runs cannot be ranked.
func sharedRows(runs []*result.Run, detail Detail, common bool) ([][]result.Row, error) {
	switch {
	case len(runs) < 2:
		return nil, fault.Bad("a ranking takes two runs or more").
			WithHint("one name is enough only for a run that rank made, once all of that ranking have finished")
	case detail == VerdictOnly:
		return nil, fault.Refused("a verdict-only look, or a shard of a protected drawer, shows no figures to rank by")
	}
	others := map[string]int{} // by case, how many of the other runs share it with the first
	anyReused := slices.ContainsFunc(runs, func(r *result.Run) bool { return r.ReusedTrials() > 0 })
	for i, r := range runs[1:] {
		pairs, err := pairRuns(runs[0], r, detail, common)
		for _, before := range runs[:i+1] {
			if before.ID == r.ID {
				return nil, fault.Bad("the run %s is named twice", r.Name)
			}
			err = cmp.Or(err, sameGrader(before, r))
			if anyReused && before.System.Fingerprint == r.System.Fingerprint {
				alike, _ := Match(before.Rows, r.Rows)
				err = cmp.Or(err, refuseReused(before, r, alike))
			}
		}
		if err != nil {
			return nil, err
		}
		if chosen := chosenBy(runs[0], r, pairs); chosen != "" {
			return nil, fault.Refused("these cases were chosen for failing in %s, so they rank nothing", chosen).
				WithHint("run all of dev")
		}
		for _, p := range pairs {
			others[p.Cand.ID]++
		}
	}
	shared := make([][]result.Row, len(runs))
	for i, r := range runs {
		shared[i] = lists.Keep(r.Rows, func(row result.Row) bool { return others[row.ID] >= len(runs)-1 })
		slices.SortFunc(shared[i], func(a, b result.Row) int { return cmp.Compare(a.ID, b.ID) })
	}
	return shared, nil
}

func ranked(r *result.Run, shared []result.Row, all []*result.Run) Ranked {
	row := Ranked{Ref: RefOf(r), Label: r.System.Name, Stored: r, shared: shared}
	if slices.ContainsFunc(all, func(other *result.Run) bool { return other != r && other.System.Name == r.System.Name }) {
		row.Label = r.Name
	}
	for _, c := range shared {
		row.Trials.AddRow(c)
		row.CriticalFailures += c.CriticalFailures()
	}
	row.CriticalCases = lists.Count(shared, result.Row.Blocks)
	return row
}

// measure gives the rows their figures, on the headline cases that have a verdict in every one.
func (k *Ranking) measure(detail Detail) error {
	const none = "no headline case has a verdict in every run"
	if len(k.Rows) == 0 {
		return fault.New(fault.NoAnswer, none)
	}
	headlines := make([][]result.Row, len(k.Rows))
	unpaired := 0
	for place := range k.Rows[0].shared {
		switch {
		case slices.ContainsFunc(k.Rows, func(r Ranked) bool { return !r.shared[place].InHeadline() }):
		case slices.ContainsFunc(k.Rows, func(r Ranked) bool { return r.shared[place].Trials.Decided() == 0 }):
			unpaired++
		default:
			for i, r := range k.Rows { // the first run says which cases are one family
				headlines[i] = append(headlines[i], result.Row{Case: k.Rows[0].shared[place].Case, Trials: r.shared[place].Trials})
			}
		}
	}
	switch families := result.Rate(headlines[0]).N; {
	case families == 0:
		return fault.New(fault.NoAnswer, none)
	case detail != EveryCase && families < min(result.MinFamiliesShown, k.Rows[0].Stored.Totals.Headline.N):
		return errTooFewShared()
	}
	k.Notes = noteCount(k.Notes, "Left out for want of a verdict in one of the runs: %s.", unpaired, "case")
	samples := make([][]stats.Sample, len(k.Rows))
	for i, headline := range headlines {
		cases := result.PassCounts(headline)
		k.Rows[i].Headline = stats.PassRate(cases)
		for _, c := range cases {
			samples[i] = append(samples[i], stats.Sample{Value: float64(c.Passes) / float64(c.Trials), Family: c.Family})
		}
	}
	for i, could := range stats.CouldBeBest(samples) {
		k.Rows[i].CouldBeBest = could
	}
	k.addScores(headlines, detail)
	return nil
}

// Runs returns the runs, the best first.
func (k *Ranking) Runs() []*result.Run {
	return lists.Map(k.Rows, func(row Ranked) *result.Run { return row.Stored })
}

func (k *Ranking) word() {
	top := k.Rows[0]
	contenders := lists.Count(k.Rows, func(r Ranked) bool { return r.CouldBeBest })
	k.Sentence = fmt.Sprintf("%s of %s could be the best on %s; %s has the highest rate, %s.",
		phrase.Int(contenders), phrase.Count(len(k.Rows), "system"), k.Drawer, top.Label, phrase.Rate(top.Headline))
	if contenders == 1 && top.CouldBeBest {
		k.Sentence = fmt.Sprintf("Only %s, of %s, could be the best on %s: %s.",
			top.Label, phrase.Count(len(k.Rows), "system"), k.Drawer, phrase.Rate(top.Headline))
	}
	if !k.Complete {
		k.Sentence += " Incomplete: some trials have no verdict or lack a score."
	}
	k.Notes = append(k.Notes, "The top rate was chosen for being highest, so it is optimistic. "+
		"Confirm the pick with `goldset gate`.")
}

// rankingDoubts finds signs that the runs are not of so many versions, or not graded alike.
func rankingDoubts(runs []*result.Run) []string {
	warnings := []string{}
	first := map[set.Digest]*result.Run{}
	for _, r := range runs {
		if same := first[r.System.Fingerprint]; same != nil && r.System.Fingerprint != "" && r.Source == "" {
			warnings = append(warnings, same.Name+" and "+r.Name+" are of one version, so any difference is noise")
		} else {
			first[r.System.Fingerprint] = r
		}
	}
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Source != runs[0].Source }) {
		warnings = append(warnings, differentTools)
	}
	return warnings
}
