package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/goldset/goldset/internal/testkit"
)

func TestVerdictOnlyStaysSo(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "gate: {margin: 0.2}\n", same("heldout", 40), group{"heldout", "a", "", "ppp", "ffe"})
	u.exits(3, "run", "cand", "--drawer", "heldout", "--name", "open")
	u.try("run", "--resume", "open", "--verdict-only").complains(4, "--verdict-only")

	u.exits(0, "run", "base", "--drawer", "heldout", "--verdict-only", "--name", "b", "--min", "0.5")
	u.exits(0, "run", "--resume", "b", "--min", "0.5")
	u.try("run", "--resume", "b", "--min", "0.9").complains(4, "--min")
	u.exits(3, "run", "cand", "--drawer", "heldout", "--verdict-only", "--name", "c")
	shown := u.exits(3, "run", "--resume", "c", "--verdict-only").stdout + u.exits(0, "regrade", "b").stdout +
		u.exits(0, "regrade", "b", "--json").stdout
	if strings.Contains(shown, "%") || strings.Contains(shown, `"rate"`) {
		t.Errorf("figures are shown:\n%s", shown)
	}

	first := u.exits(0, "gate", "--runs", "b", "c").stdout
	for _, rules := range []string{"{margin: 0.01}", "{margin: 0.2, floor: 0.99}", "{margin: 0.2, floors: {a: 0.99}}"} {
		u.put("goldset.yaml",
			regexp.MustCompile(`gate: .*`).ReplaceAllString(textOf(t, filepath.Join(u.dir, "goldset.yaml")), "gate: "+rules))
		o := u.try("gate", "--runs", "b", "c")
		if o.complains(0, "keeps its own"); o.stdout != first {
			t.Errorf("under %s the gate says:\n%s\nwhere it said:\n%s", rules, o.stdout, first)
		}
	}
}

func TestFloorsCannotProbeAHiddenCapability(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 60), group{"heldout", "tiny", "", "pppp", "pppp"})
	u.exits(0, "gate", "base", "cand")
	rewrite(u, "goldset.yaml", "systems:", "gate: {floors: {tiny: 0.3}}\nsystems:")
	u.try("gate", "--runs", "base", "cand").wants(3, "set after the look")
	u.try("gate", "base", "cand").wants(0, "tiny clears its floor")
}

func TestAnOldDevRunNamesNoCaseThatIsProtectedToday(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", group{"dev", "a", "critical: true", "ppf", "ffp"})
	u.exits(0, "run", "base")
	u.exits(0, "run", "cand")
	lines := strings.SplitAfterN(textOf(t, filepath.Join(u.dir, "dev", "cases.yaml")), "\n", 2)
	u.put("heldout/cases.yaml", lines[0])
	u.put("dev/cases.yaml", lines[1])
	for _, command := range []string{"show cand", "show cand --failures", "compare base cand", "compare cand base",
		"report base cand", "agenda"} {
		args := strings.Fields(command)
		if shown := u.try(args...).stdout + u.try(append(args, "--json")...).stdout; strings.Contains(shown, "dev-0-0") ||
			!strings.Contains(shown, "dev-0-1") {
			t.Errorf("%s:\n%s", command, shown)
		}
	}
}

// randomGroups returns held-out capabilities of the given sizes, with random results.
func randomGroups(rng *rand.Rand, letters string, sizes ...int) []group {
	var groups []group
	for i, size := range sizes {
		g := group{drawer: "heldout", capability: fmt.Sprint("skill-", i)}
		for range size {
			g.base += string("pppf"[rng.IntN(4)])
			g.cand += string(letters[rng.IntN(len(letters))])
		}
		groups = append(groups, g)
	}
	return groups
}

// shuffled deals the groups' pairs of results anew among all their cases.
func shuffled(rng *rand.Rand, groups ...group) []group {
	var pairs []string
	for _, g := range groups {
		for i := range len(g.base) {
			pairs = append(pairs, g.base[i:i+1]+g.cand[i:i+1])
		}
	}
	rng.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	var dealt []group
	for _, g := range groups {
		size := len(g.base)
		g.base, g.cand = "", ""
		for _, pair := range pairs[:size] {
			g.base, g.cand = g.base+pair[:1], g.cand+pair[1:]
		}
		dealt, pairs = append(dealt, g), pairs[size:]
	}
	return dealt
}

// Two sets that differ only in which protected cases failed must look the same.
// The hidden capabilities are too small to collapse, which a gate may tell.
func TestNothingShownDependsOnWhichProtectedCasesFailed(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	varying := regexp.MustCompile(`[0-9a-f]{6,}|(\.\d{10})\d+|"clock": \d+`)
	transcript := func(groups []group) string {
		u := recordedSet(t, "", append(groups, same("dev", 3))...)
		var all strings.Builder
		for _, command := range []string{
			"gate base cand --name g --report r.html --report r.md --report r.xml", "gate --runs g-baseline g", "show g",
			"show g --failures",
			"compare g-baseline g", "regrade g --name again", "run --resume g", "history", "items", "audit", "agenda",
			"calibrate g", "power --from g-baseline g",
			"report g", "list --drawer heldout", "ledger", "lint", "agreement", "validate",
		} {
			for _, args := range [][]string{strings.Fields(command), strings.Fields(command + " --json")} {
				o := u.try(args...)
				fmt.Fprintln(&all, args, o.code, o.stdout, o.stderr)
			}
		}
		for _, name := range []string{"r.html", "r.md", "r.xml"} {
			all.WriteString(u.readReport(name))
		}
		return varying.ReplaceAllString(strings.ReplaceAll(all.String(), u.dir, ""), "$1")
	}
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 1))
		groups := randomGroups(rng, "pppf", 10+rng.IntN(30), 3, 3, 3, 2+rng.IntN(2))
		other := append(shuffled(rng, groups[0]), shuffled(rng, groups[1:]...)...)
		if one, two := transcript(groups), transcript(other); one != two {
			t.Errorf("seed %d:\n%s", seed, diff.Diff("one", []byte(one), "other", []byte(two)))
		}
	}
}

func TestOnlyListedSystemsGetProtectedCases(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "heldout: {systems: [cand]}\n", same("heldout", 12))
	u.try("gate", "base", "cand").complains(4, `"base" is not one`)
	u.exits(0, "run", "cand", "--drawer", "heldout")
	rewrite(u, "goldset.yaml", "[cand]", "[other]")
	u.exits(0, "regrade", "cand") // it calls no system
	rewrite(u, "goldset.yaml", "[other]}", "[cand]}\njudge: base\nmust: [Is polite.]")
	u.try("run", "cand", "--drawer", "heldout").complains(4, `"base" is not one`)
}
