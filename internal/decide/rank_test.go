package decide

import (
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// evenly spreads a run's cost over its cases.
func evenly(r *result.Run) map[string]float64 {
	costs := map[string]float64{}
	for _, row := range r.Rows {
		costs[row.ID] = *r.Totals.Cost / float64(len(r.Rows))
	}
	return costs
}

func TestRankPicks(t *testing.T) {
	all := times(100, "p")
	for _, c := range []struct {
		name, cheap, pick string
		rows              int
	}{
		{"a cheaper one that is as good", times(99, "p") + "f", "new", 2},
		{"not one that is only not shown worse", times(98, "p") + times(2, "f"), "old", 2},
		{"not one that is worse", times(90, "p") + times(10, "f"), "old", 2},
		{"not one with a critical failure", times(99, "p") + "F", "old", 2},
		{"not one with an error on a critical case", times(99, "p") + "E", "old", 2},
		{"not one whose errors could be a drop", times(91, "p") + times(9, "e"), "old", 2},
		{"one with many errors is left out", times(5, "p") + times(95, "e"), "old", 1},
	} {
		dear, cheap := runs(set.Dev, block{"a", all, c.cheap})
		dear.Totals.Cost, cheap.Totals.Cost = new(10.0), new(0.01)
		options := RankOptions{Rules: set.GateRules{Margin: new(0.05)}, Costs: evenly}
		k, err := Rank([]*result.Run{cheap, dear}, EveryCase, options)
		if err != nil || k.Pick != c.pick || len(k.Rows) != c.rows {
			t.Errorf("%s: %v, %+v", c.name, err, k)
		}
	}
}

func TestACriticalFailureAtTheTopGivesWayToOneThatCouldBeBest(t *testing.T) {
	for _, c := range []struct{ name, clean, pick string }{
		{"an equal one", times(99, "p") + "f", "new"},
		{"one that is not shown worse", times(98, "p") + times(2, "f"), "new"},
		{"not one that is far worse", times(60, "p") + times(40, "f"), "old"},
	} {
		failing, clean := runs(set.Dev, block{"a", "F " + times(99, "p"), c.clean})
		failing.Totals.Cost, clean.Totals.Cost = new(1.0), new(2.0)
		k := mustRank(t, RankOptions{}, failing, clean)
		warned := strings.Contains(strings.Join(k.Warnings, ""), "would fail a gate")
		if k.Pick != c.pick || warned != (c.pick == "old") {
			t.Errorf("%s: %s, %q", c.name, k.Pick, k.Warnings)
		}
	}
}

func TestThePickFollowsTheGatesRulesForSingleCases(t *testing.T) {
	waived := RankOptions{Waived: []string{"case-0"}}
	onlyNew := RankOptions{Rules: set.GateRules{Critical: set.CriticalNew}}
	for _, c := range []struct {
		name        string
		options     RankOptions
		status      set.Status
		dear, cheap string // how each does on two cases, of which the first has the status
		pick        string
		warning     string
	}{
		{"both fail", RankOptions{}, "", "F p", "F f", "old",
			"old has a critical failure on 1 case, which would fail a gate"},
		{"both fail a waived case", waived, "", "F p", "F f", "new", ""},
		{"the top one fails a waived case", waived, "", "f f", "F p", "new", ""},
		{"an error on a waived case", waived, "", "p p", "E p", "new", ""},
		{"a failure that is not new", onlyNew, "", "F p", "F f", "new", ""},
		{"one that may be new", onlyNew, "", "p p", "F p", "old", ""},
		{"the top one has one that may be new", onlyNew, "", "f f", "F p", "new",
			"new has a critical failure that is new against old; a gate would recheck it"},
		{"the cheaper one breaks a smoke case", RankOptions{}, set.Smoke, "p p", "f f", "old", ""},
		{"the top one does", RankOptions{}, set.Smoke, "p f", "f p", "new",
			"new has a smoke regression against old; a gate against that would fail it"},
	} {
		dear, cheap := runs(set.Dev, block{"a", c.dear, c.cheap}, steady("a", 200))
		dear.Rows[0].Status, cheap.Rows[0].Status = c.status, c.status
		dear.Totals.Cost, cheap.Totals.Cost = new(2.0), new(1.0)
		c.options.Rules.Margin = new(0.05)
		c.options.Costs = evenly
		if k := mustRank(t, c.options, dear, cheap); k.Pick != c.pick || strings.Join(k.Warnings, "") != c.warning {
			t.Errorf("%s: %s, %q", c.name, k.Pick, k.Warnings)
		}
	}
}

func TestAThirdSystemsErrorsDoNotHideThatThePickIsWorse(t *testing.T) {
	dear, cheap := runs(set.Dev, block{"a", times(10, "p"), times(10, "f")}, steady("a", 90))
	erring, _ := runs(set.Dev, block{"a", times(10, "e") + times(45, "p f"), times(100, "p")})
	erring.ID, erring.System = "3", result.System{Name: "erring"}
	dear.Totals.Cost, cheap.Totals.Cost = new(2.0), new(1.0)
	k := mustRank(t, RankOptions{Costs: evenly}, dear, cheap, erring)
	if !slices.Contains(k.Warnings, "new is shown to be worse than old on all the cases where both have a verdict") {
		t.Errorf("%s, %q", k.Pick, k.Warnings)
	}
}

func TestARivalOfUnknownCostIsNamed(t *testing.T) {
	dear, partly := runs(set.Dev, steady("a", 100))
	dear.Totals.Cost, partly.Totals.Cost, partly.Totals.Unpriced = new(3.0), new(1.0), 1
	k := mustRank(t, RankOptions{}, dear, partly)
	if k.Pick != "old" || !strings.Contains(strings.Join(k.Warnings, ""), "old may cost more than new") ||
		!strings.Contains(strings.Join(k.Notes, ""), "The cost of 1 system is not known") {
		t.Errorf("%s, %q, %q", k.Pick, k.Warnings, k.Notes)
	}
}

func TestThePickIsHeldToTheLatencyLimit(t *testing.T) {
	for _, c := range []struct {
		name, ranking, last string
		times               float64
		pick, warning       string
	}{
		{"within the limit", "r", "f", 1.5, "new", ""},
		{"over it", "r", "f", 5, "old", ""},
		{"not if they ran apart", "", "f", 5, "new", ""},
		{"the leader is over it", "r", "p", 5, "new",
			"new is over the limit on latency against old; a gate against that would fail it"},
	} {
		dear, cheap := runs(set.Dev, block{"a", times(100, "p"), times(99, "p") + c.last})
		dear.Totals.Cost, cheap.Totals.Cost = new(2.0), new(1.0)
		dear.Ranking, cheap.Ranking = c.ranking, c.ranking
		for i := range dear.Rows {
			dear.Rows[i].Trials[0].LatencyMS, cheap.Rows[i].Trials[0].LatencyMS = 100, 100*c.times
		}
		k := mustRank(t, RankOptions{Rules: set.GateRules{Margin: new(0.05), Latency: new(2.0)}}, dear, cheap)
		if k.Pick != c.pick || strings.Join(k.Warnings, "") != c.warning {
			t.Errorf("%s: %s, %q", c.name, k.Pick, k.Warnings)
		}
	}
}

func TestARankingWordsCriticalFailuresByCase(t *testing.T) {
	base, cand := runs(set.Dev, block{"a", "FFF FpF ppp", "FFF FpF ppp"})
	k, err := Rank([]*result.Run{base, cand}, EveryCase, RankOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if top := k.Rows[0]; top.CriticalFailures != 5 || top.Critical() != "a critical failure on 2 cases" {
		t.Errorf("%d trials, %q", top.CriticalFailures, top.Critical())
	}
}

func TestPreferenceClaimsNoMoreThanTheJudgeDecided(t *testing.T) {
	base, cand := runs(set.Dev, steady("a", 80))
	prefer := func(differing check.PairOutcome) *Preference {
		judged := make([]Judged, len(cand.Rows))
		for i, row := range cand.Rows {
			judged[i] = Judged{Case: row.ID, Of: row.Case, Preferred: check.Preferred{Outcome: check.Identical}}
			if i < 20 {
				judged[i].Outcome = differing
			}
		}
		return Prefer(base, cand, "", judged)
	}
	if p := prefer(check.Win); p.Verdict != stats.Better || p.Preference.Rate != 0.625 {
		t.Errorf("%s", p.Sentence)
	}
	if p := prefer(check.Unjudged); p.Complete || p.Preference.Low > 0.375 || p.Preference.High < 0.625 {
		t.Errorf("%s", p.Sentence)
	}
	if p := prefer(check.OrderDecided); p.Preference.Low.Defined() || !strings.Contains(p.Sentence, "by the order") {
		t.Errorf("%s", p.Sentence)
	}
}
