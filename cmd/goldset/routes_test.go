package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/goldset/goldset"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/testkit"
)

// route is a way to a gate's decision. It is given a fresh copy of a set.
type route func(u user) gateJSON

func gateOf(o outcome) (g gateJSON) {
	o.decode(&g)
	return g
}

func live(u user) gateJSON { return gateOf(u.try("gate", "base", "cand", "--json", "--name", "g")) }

func resumed(u user) gateJSON {
	live(u)
	u.try("gate", "--resume", "g")
	if o := u.try("gate", "--resume", "g", "--json"); o.stdout != "" {
		return gateOf(o)
	}
	return gateOf(u.try("gate", "--resume", "g-dev", "--json"))
}

// stored runs each side in that many shards, or whole for 0.
func stored(shards int) route {
	return func(u user) gateJSON {
		look := strings.TrimSpace(u.exits(0, "ledger", "reserve").stdout)
		for _, system := range []string{"base", "cand"} {
			for _, drawer := range [][]string{{"--drawer", "dev"}, {"--drawer", "heldout", "--look", look}} {
				run := append([]string{"run", system}, drawer...)
				if shards == 0 {
					u.try(run...)
					continue
				}
				for i := range shards {
					u.try(append(run, "--shard", fmt.Sprintf("%d/%d", i+1, shards))...)
				}
				u.try("merge", system)
			}
		}
		return gateOf(u.try("gate", "--runs", "base", "cand", "--json"))
	}
}

func reported(u user) gateJSON {
	live(u)
	var report struct{ Gate gateJSON }
	u.try("report", "--json").decode(&report)
	return report.Gate
}

func fromGo(u user) gateJSON {
	s, err := goldset.Open(u.dir)
	succeed(u.t, err)
	d, err := s.Gate(u.t.Context(), goldset.Named("base"), goldset.Named("cand"), goldset.Options{})
	succeed(u.t, err)
	return gateJSON{Decision: string(d.Outcome), Reasons: d.Reasons}
}

// checkRoute holds a route to the live gate's decision and first reason, on random sets.
func checkRoute(t *testing.T, sets int, other route) {
	seen := map[string]bool{}
	for seed := range sets {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		letters := []string{"pppppf", "ppf", "ppppppppe", "pppf"}[seed%4]
		groups := randomGroups(rng, letters, 20+rng.IntN(40), 5+rng.IntN(20), 4+rng.IntN(5))
		groups[0].extra = guarded
		groups = append(groups, group{"dev", "a", "critical: true", "p", string("pppppf"[rng.IntN(6)])},
			group{"dev", "a", "status: smoke", "pf", "pf"})
		if seed%4 == 1 {
			groups[0].cand = "b" + groups[0].cand[1:]
		}
		want, got := live(recordedSet(t, "", groups...)), other(recordedSet(t, "", groups...))
		if seen[want.Decision] = true; got.Decision != want.Decision || got.Reasons[0] != want.Reasons[0] {
			t.Errorf("seed %d: %s for %q, where the live gate gives %s for %q", seed, got.Decision, got.Reasons, want.Decision,
				want.Reasons)
		}
	}
	if len(seen) < 3 {
		t.Errorf("the sets gave only the decisions %v", seen)
	}
}

func TestEveryRouteGivesTheSameDecision(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for name, other := range map[string]route{"resumed": resumed, "stored": stored(0), "merged": stored(2),
		"reported": reported, "from Go": fromGo} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkRoute(t, 8, other)
		})
	}
}

func sameDecisionThroughTemporal(t *testing.T, address string) {
	checkRoute(t, 4, func(u user) gateJSON {
		f := &fleet{user: u, flags: []string{"--temporal", address, "--temporal-queue", result.NewID()}}
		defer f.worker(f.machine(""), 16).kill()
		gate := f.coordinate("gate", "base", "cand", "--json")
		<-gate.ended
		return gateOf(outcome{t: t, stdout: gate.stdout.String()})
	})
}
