package result

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/system"
)

// Totals is all that may be shown of a run on any drawer.
type Totals struct {
	Trials           Counts              `json:"trials"` // those outside the headline too
	Headline         stats.Rate          `json:"headline"`
	Capabilities     doc.Map[stats.Rate] `json:"capabilities"`
	Hidden           int                 `json:"hidden_capabilities"`
	PassK            []PassK             `json:"pass_k"`
	CriticalFailures int                 `json:"critical_failures"`
	LeftOut          LeftOut             `json:"left_out"`
	Economy

	Scores       doc.Map[ScoreTotal] `json:"scores,omitzero"`
	HiddenScores []string            `json:"hidden_scores,omitempty"` // those on too few protected families
}

// PassK is the chance that K trials of a case all pass.
type PassK struct {
	K int `json:"k"`
	stats.Rate
}

// LeftOut counts the cases that ran but are not in the headline.
type LeftOut struct {
	Smoke     int `json:"smoke"`
	Ambiguous int `json:"ambiguous"`
	Burned    int `json:"burned"`
	Undecided int `json:"undecided"` // no trial passed or failed
}

// Spend is what a run's calls took, those of retried trials too.
type Spend struct {
	Cost        *float64     `json:"cost"`                     // nil if no trial reported one
	Unpriced    int          `json:"unpriced_trials,omitzero"` // answers of unknown cost
	Tokens      system.Usage `json:"tokens"`
	JudgeCost   *float64     `json:"judge_cost"`
	JudgeTokens system.Usage `json:"judge_tokens"`
	JudgeCalls  int          `json:"judge_calls"`
	Truncated   int          `json:"truncated"` // answers cut off by the token limit
	Blocked     int          `json:"blocked"`   // answers that the provider refused or filtered
	Secrets     int          `json:"replies_with_secret,omitzero"`
	Retried     int          `json:"crashes_retried,omitzero"` // crashes in trials that were answered in the end

	UserCost   *float64     `json:"user_cost,omitempty"` // the simulated user's
	UserTokens system.Usage `json:"user_tokens,omitzero"`
	UserCalls  int          `json:"user_calls,omitzero"`
	OutOfTurns int          `json:"out_of_turns,omitzero"` // conversations that reached max_turns
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Cost, s.JudgeCost = addCosts(s.Cost, other.Cost), addCosts(s.JudgeCost, other.JudgeCost)
	s.Tokens, s.JudgeTokens = s.Tokens.Plus(other.Tokens), s.JudgeTokens.Plus(other.JudgeTokens)
	s.Unpriced += other.Unpriced
	s.JudgeCalls += other.JudgeCalls
	s.Truncated += other.Truncated
	s.Blocked += other.Blocked
	s.Secrets += other.Secrets
	s.Retried += other.Retried
	s.UserCost, s.UserTokens = addCosts(s.UserCost, other.UserCost), s.UserTokens.Plus(other.UserTokens)
	s.UserCalls += other.UserCalls
	s.OutOfTurns += other.OutOfTurns
}

// Total returns the known cost of the system, the judge and the simulated user together.
func (s Spend) Total() float64 {
	return *cmp.Or(addCosts(addCosts(s.Cost, s.JudgeCost), s.UserCost), new(0.0))
}

// addCosts rounds to twelve decimals, so that a sum is the same in any order.
func addCosts(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new((math.Round(*a*1e12) + math.Round(*b*1e12)) / 1e12)
}

// Economy holds the figures for choosing a model, and for finance.
type Economy struct {
	Spend
	CostPerPass stats.Number `json:"cost_per_pass"` // the system's cost for each trial that passed
	Latency     Latency      `json:"latency_ms"`
	FirstToken  *Latency     `json:"first_token_ms,omitempty"` // nil unless answers were streamed
}

// Latency sums up how long answers took, in milliseconds.
type Latency struct {
	Median stats.Number `json:"median"`
	P95    stats.Number `json:"p95"`
}

// UpdateTotals works out the run's totals from its rows.
func (r *Run) UpdateTotals() {
	r.CriticalCleared = allCleared(r.Rows)
	if r.Scoreless() {
		r.Totals = nil
		r.CriticalFailure = r.Shard == Shard{} && slices.ContainsFunc(r.Rows, Row.Blocks)
		return
	}
	headline := Headline(r.Rows)
	t := &Totals{Trials: r.Counts(), Headline: Rate(headline), PassK: passK(headline), LeftOut: leftOut(r.Rows)}
	t.Capabilities = Rates(Group(headline, capabilityOf))
	if r.Drawer.Protected() {
		t.hide(HiddenCapabilities(headline))
	}
	if r.FailedIn != "" {
		t.Headline = t.Headline.WithoutInterval()
		t.PassK = []PassK{}
		DropIntervals(t.Capabilities)
	}
	t.addScores(r, headline)
	var firstTokens []float64
	for _, row := range r.Rows {
		t.CriticalFailures += row.CriticalFailures()
		for _, trial := range row.Trials {
			if trial.FirstTokenMS > 0 {
				firstTokens = append(firstTokens, float64(trial.FirstTokenMS))
			}
		}
	}
	t.Economy = Economy{Spend: r.Spend, CostPerPass: stats.Undefined(), Latency: LatencyOf(r.Rows)}
	if len(firstTokens) > 0 {
		t.FirstToken = new(sumUpTimes(firstTokens))
	}
	if r.Spend.Cost != nil && r.Spend.Unpriced == 0 && t.Trials.Pass > 0 {
		t.CostPerPass = stats.Number(*r.Spend.Cost / float64(t.Trials.Pass))
	}
	r.Totals = t
}

// DropIntervals is for cases that were chosen by their outcome, which stand for no others.
func DropIntervals(rates doc.Map[stats.Rate]) {
	for i := range rates {
		rates[i].Value = rates[i].Value.WithoutInterval()
	}
}

// Counts counts the trials in the run's rows.
func (r *Run) Counts() (c Counts) {
	for _, row := range r.Rows {
		c.AddRow(row)
	}
	return c
}

// ReusedTrials counts the trials whose answers are those of an earlier run.
func (r *Run) ReusedTrials() (n int) {
	for _, row := range r.Rows {
		n += row.Trials.count(func(t Trial) bool { return t.Reused })
	}
	return n
}

// LatencyOf sums up how long the rows' answers took.
func LatencyOf(rows []Row) Latency {
	times := make([]float64, 0, len(rows))
	for _, row := range rows {
		for _, trial := range row.Trials {
			if trial.LatencyMS > 0 {
				times = append(times, trial.LatencyMS)
			}
		}
	}
	return sumUpTimes(times)
}

// sumUpTimes leaves the times sorted.
func sumUpTimes(times []float64) Latency {
	slices.Sort(times)
	return Latency{quantile(times, 0.5), quantile(times, 0.95)}
}

// quantile interpolates between the two nearest of the sorted values.
func quantile(sorted []float64, q float64) stats.Number {
	if len(sorted) == 0 {
		return stats.Undefined()
	}
	whole, part := math.Modf(q * float64(len(sorted)-1))
	below, above := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return stats.Number(math.Round((below+part*(above-below))*100) / 100)
}

func passK(rows []Row) []PassK {
	const mostShown = 16
	cases := PassCounts(rows)
	most := 0
	for _, c := range cases {
		most = max(most, c.Trials)
	}
	powers := []PassK{}
	for k := 1; k <= most && most > 1; k++ {
		if k < mostShown || k == most {
			powers = append(powers, PassK{k, stats.PassPowerK(cases, k)})
		}
	}
	return powers
}

func leftOut(rows []Row) (out LeftOut) {
	for _, row := range rows {
		switch {
		case row.Status == set.Smoke:
			out.Smoke++
		case row.Status == set.Ambiguous:
			out.Ambiguous++
		case row.Burned:
			out.Burned++
		case row.Trials.Decided() == 0:
			out.Undecided++
		}
	}
	return out
}

// Headline returns the rows that count in the pass rate.
func Headline(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !r.InHeadline() })
}

// PassCounts returns the rows' decided trials, with their families numbered.
func PassCounts(rows []Row) []stats.Case {
	cases := make([]stats.Case, len(rows))
	numbers := make(FamilyNumbers, len(rows))
	for i, row := range rows {
		cases[i] = stats.Case{Passes: row.Trials.Passes(), Trials: row.Trials.Decided(), Family: numbers.Of(row.Case)}
	}
	return cases
}

// Rate returns the pass rate of the rows.
func Rate(rows []Row) stats.Rate { return stats.PassRate(PassCounts(rows)) }

// Rates returns the pass rate of each group.
func Rates(groups doc.Map[[]Row]) doc.Map[stats.Rate] {
	rates := make(doc.Map[stats.Rate], len(groups))
	for i, group := range groups {
		rates[i] = doc.Entry[stats.Rate]{Name: group.Name, Value: Rate(group.Value)}
	}
	return rates
}

// FamilyNumbers numbers families from 0 as they are met, which is how package stats tells them apart.
type FamilyNumbers map[string]int

// Of returns the number of a case's family, which is the next one if the family is new.
func (numbers FamilyNumbers) Of(c *Case) int {
	number, known := numbers[c.FamilyID()]
	if !known {
		number = len(numbers)
		numbers[c.FamilyID()] = number
	}
	return number
}

func capabilityOf(r Row) []string { return []string{r.Capability} }

// Group puts each item under each of its names but "", and sorts the groups by name.
func Group[T any](items []T, names func(T) []string) doc.Map[[]T] {
	groups := map[string][]T{}
	for _, item := range items {
		for _, name := range names(item) {
			groups[name] = append(groups[name], item)
		}
	}
	delete(groups, "")
	return sortedByName(groups)
}

func sortedByName[T any](values map[string]T) (sorted doc.Map[T]) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, doc.Entry[T]{Name: name, Value: values[name]})
	}
	return sorted
}
