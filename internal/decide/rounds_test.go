package decide

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/testkit"
)

const allRounds = 3

// afterRound returns a run as it stood when its gate had made so many rounds.
func afterRound(whole *result.Run, round int) *result.Run {
	r := *whole
	r.Repeats, r.Rounds = allRounds, round%allRounds
	r.Rows = slices.Clone(r.Rows)
	for i := range r.Rows {
		r.Rows[i].Trials = r.Rows[i].Trials[:round]
	}
	return &r
}

// inRounds decides after each round until that settles it, and returns the share of a whole gate's calls.
func inRounds(t *testing.T, e Evidence, storedBase bool) (stats.Decision, float64) {
	base, cand := e.Base, e.Cand
	for round := 1; ; round++ {
		calls := float64(round) / (2 * allRounds)
		if e.Cand = afterRound(cand, round); !storedBase {
			e.Base = afterRound(base, round)
			calls *= 2
		}
		if d := gate(t, e); d.Settled() || round == allRounds {
			return d.Decision, calls
		}
	}
}

// savings compares three ways to gate the same trials: all rounds, stopping early, and that against a stored baseline.
type savings struct {
	calls      [3]float64 // for an unchanged system, as a share
	pass, fail [3]float64 // in percent: at a drop of the margin, and of an unchanged system
}

func simulateSavings(t *testing.T, unchanged, dropped func() Evidence) (s savings) {
	share := 1 / float64(*replications)
	for range *replications {
		for i, e := range []Evidence{unchanged(), dropped()} {
			decisions, calls := [3]stats.Decision{gate(t, e).Decision}, [3]float64{1}
			decisions[1], calls[1] = inRounds(t, e, false)
			decisions[2], calls[2] = inRounds(t, e, true)
			for way, decision := range decisions {
				if i == 0 {
					s.calls[way] += calls[way] * share
				}
				if i == 0 && decision == stats.Fail {
					s.fail[way] += 100 * share
				} else if i == 1 && decision == stats.Pass {
					s.pass[way] += 100 * share
				}
			}
		}
	}
	return s
}

func (s savings) String() string {
	return fmt.Sprintf("%.2f | %.2f | %.1f, %.1f, %.1f | %.1f, %.1f, %.1f |",
		s.calls[1], s.calls[2], s.pass[0], s.pass[1], s.pass[2], s.fail[0], s.fail[1], s.fail[2])
}

// rise is the most that stopping early adds to either error, in points.
func (s savings) rise() float64 {
	return max(s.pass[1]-s.pass[0], s.pass[2]-s.pass[0], s.fail[1]-s.fail[0], s.fail[2]-s.fail[0])
}

func headlineOnly(blocks []block) Evidence {
	for i := range blocks {
		blocks[i].capability = ""
	}
	base, cand := runs(set.Heldout, blocks...)
	return Evidence{Base: base, Cand: cand}
}

// everyRule adds a floor of 60%, and a limit of a tenth of its scale on a score that is higher for a pass.
func everyRule(rng *rand.Rand, blocks []block, margin float64) Evidence {
	base, cand := runs(set.Heldout, blocks...)
	for _, r := range []*result.Run{base, cand} {
		r.Scores = doc.Map[result.ScoreDefinition]{{Name: "s", Value: result.ScoreDefinition{Scale: stats.Scale{High: 1}}}}
		for _, row := range r.Rows {
			for i, trial := range row.Trials {
				value := 0.5 * rng.Float64()
				if trial.Verdict == check.Pass {
					value += 0.5
				}
				row.Trials[i].AddScore(result.Score{Name: "s", Value: value})
			}
		}
	}
	rules := set.GateRules{Floor: new(0.6), Scores: doc.Map[float64]{{Name: "s", Value: margin}}}
	return Evidence{Base: base, Cand: cand, Rules: rules}
}

func TestSimulateStoppingEarly(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	rng := rand.New(rand.NewPCG(7, 8))
	for _, families := range []int{40, 100, 300} {
		margin := 1 / math.Sqrt(float64(families))
		same, worse := world{families, allRounds, 0, false}, world{families, allRounds, margin, true}
		s := simulateSavings(t,
			func() Evidence { return headlineOnly(same.blocks(rng)) }, func() Evidence {
				return headlineOnly(worse.blocks(rng))
			})
		t.Logf("| the headline | %d | %s", families, s)
		slack := 0.6 / math.Sqrt(float64(*replications))
		if s.calls[1] > 0.55+slack || s.calls[2] > 0.30+slack || s.rise() > 1.5+noise(1.5) {
			t.Errorf("%d families: %s", families, s)
		}
		s = simulateSavings(t, func() Evidence { return everyRule(rng, same.blocks(rng), margin) },
			func() Evidence { return everyRule(rng, worse.blocks(rng), margin) })
		t.Logf("| every rule | %d | %s", families, s)
		if s.rise() > 1.5+noise(1.5) {
			t.Errorf("%d families, with every rule: %s", families, s)
		}
	}
}

// Each simulated trial is one of a task's real ones, drawn at random.
func TestSimulateStoppingEarlyOnTauBench(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	var trials []struct {
		Task   int `json:"task_id"`
		Reward float64
	}
	data, err := os.ReadFile(testkit.Data(t, "tau-bench/gpt-4o-airline.json"))
	if err != nil || json.Unmarshal(data, &trials) != nil {
		t.Fatal("the data cannot be read")
	}
	const tasks = 50
	var rewards [tasks][]float64
	rate := 0.0
	for _, trial := range trials {
		rewards[trial.Task] = append(rewards[trial.Task], trial.Reward)
		rate += trial.Reward / float64(len(trials))
	}
	rng := rand.New(rand.NewPCG(9, 10))
	draw := func(task int, kept float64) (letters string) {
		for range allRounds {
			passes := rewards[task][rng.IntN(len(rewards[task]))] == 1 && rng.Float64() < kept
			letters += map[bool]string{true: "p", false: "f"}[passes]
		}
		return letters
	}
	gateOf := func(drop float64) func() Evidence {
		return func() Evidence {
			blocks := make([]block, tasks)
			for task := range blocks {
				blocks[task] = block{"", draw(task, 1), draw(task, 1-drop/rate)}
			}
			return headlineOnly(blocks)
		}
	}
	s := simulateSavings(t, gateOf(0), gateOf(1/math.Sqrt(tasks)))
	t.Logf("| τ-bench | %d | %s", tasks, s)
	if s.calls[1] > 0.85 || s.rise() > 1.5+noise(1.5) {
		t.Error(s)
	}
}

// criticalGate has 20 critical cases that pass 97% of the time, but for the candidate's first.
func criticalGate(t *testing.T, rng *rand.Rand, rule set.CriticalRule, first float64) stats.Decision {
	draw := func(chance float64, trials int) (letters string) {
		for range trials {
			letters += map[bool]string{true: "p", false: "F"}[rng.Float64() < chance]
		}
		return letters
	}
	var pairs []Pair
	for i := range 20 {
		chance := 0.97
		if i == 0 {
			chance = first
		}
		cand := row(fmt.Sprint(i), "", draw(chance, allRounds))
		if cand.Blocks() {
			cand.Recheck = &result.Recheck{
				Candidate: result.TallyOf(row("", "", draw(chance, result.RecheckTrials)).Trials),
				Baseline:  result.TallyOf(row("", "", draw(0.97, result.RecheckTrials)).Trials),
			}
		}
		pairs = append(pairs, Pair{Cand: cand})
	}
	base, cand := runs(set.Heldout, steady("", 20))
	rules := set.GateRules{Critical: rule}
	return gate(t, Evidence{Blockers: Blockers{Pairs: pairs, Rule: rule}, Base: base, Cand: cand, Rules: rules}).Decision
}

func TestSimulateNewCriticalFailures(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	for _, c := range []struct {
		rule               set.CriticalRule
		first, least, most float64
	}{
		{set.CriticalAny, 0.97, 84, 84}, {set.CriticalNew, 0.97, 0, 1}, {set.CriticalNew, 0.8, 5, 25},
		{set.CriticalNew, 0.5, 80, 90}, {set.CriticalNew, 0, 100, 100},
	} {
		failed := 0.0
		for range *replications {
			if criticalGate(t, rng, c.rule, c.first) == stats.Fail {
				failed += 100 / float64(*replications)
			}
		}
		t.Logf("critical: %s, with one case at %g: %.1f%% fail", c.rule, c.first, failed)
		if failed < c.least-noise(c.least)-1e-6 || failed > c.most+noise(c.most)+1e-6 {
			t.Errorf("critical: %s, with one case at %g: %.1f%% fail", c.rule, c.first, failed)
		}
	}
}
