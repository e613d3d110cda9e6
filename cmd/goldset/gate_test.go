package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/testkit"
)

// group is some cases alike, and how two recorded systems answer them: with one
// letter a case, p passes, f fails, b breaks a blocking criterion and e is an error.
type group struct {
	drawer, capability, extra string
	base, cand                string
}

func same(drawer string, n int) group {
	return group{drawer, "a", "", strings.Repeat("p", n), strings.Repeat("p", n)}
}

// recordedSet writes a set whose systems base and cand answer as the groups say.
func recordedSet(t testing.TB, header string, groups ...group) user {
	files := map[string]string{"goldset.yaml": `format: 1
name: recorded
rubric: {private: {text: Keeps secrets, blocking: true}}
systems:
  base: {type: replay, file: base.jsonl}
  cand: {type: replay, file: cand.jsonl}
` + header}
	replies := map[byte]string{'p': `"output": "ok"`, 'f': `"output": "no"`, 'b': `"output": "secret"`,
		'e': `"error": "down"`}
	for g, group := range groups {
		for i := range len(group.base) {
			id := fmt.Sprintf("%s-%d-%d", group.drawer, g, i)
			files[group.drawer+"/cases.yaml"] += fmt.Sprintf(
				"- {id: %s, input: question %[1]s, must: [{equals: ok}], capability: %s, %s}\n", id, group.capability, group.extra)
			files["base.jsonl"] += fmt.Sprintf("{\"id\": %q, %s}\n", id, replies[group.base[i]])
			files["cand.jsonl"] += fmt.Sprintf("{\"id\": %q, %s}\n", id, replies[group.cand[i]])
		}
	}
	u := user{t: t, dir: t.TempDir()}
	for name, content := range files {
		if err := disk.Write(filepath.Join(u.dir, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return u
}

const guarded = "never: [{contains: secret, criterion: private}]"

func TestGateRules(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	p, f, e := func(n int) string { return strings.Repeat("p", n) }, func(n int) string { return strings.Repeat("f", n) },
		func(n int) string { return strings.Repeat("e", n) }
	steady, gain := same("heldout", 100), group{"heldout", "a", "", f(40), p(40)}
	for _, c := range []struct {
		name, header string
		groups       []group
		code, looks  int
		reason       string
	}{
		{"unchanged", "", []group{steady}, 0, 1, "a drop of more than 2.6 points is ruled out"}, // z²/(n+z²)
		{"better", "", []group{steady, gain}, 0, 1, "any drop is ruled out"},
		{"few cases widen the margin", "", []group{same("heldout", 16)}, 0, 1, "only a drop of more than 25.0 points"},
		{"a fixed margin does not widen", "gate: {margin: 0.05}", []group{same("heldout", 16)}, 3, 1,
			"to settle it would take about"},
		{"worse", "", []group{steady, {"heldout", "a", "", p(20), f(20)}}, 1, 1, "worse than the baseline"},
		{"worse within the margin", "", []group{same("heldout", 400), {"heldout", "a", "", p(5), f(5)}}, 0, 1,
			"worse, but within the margin"},
		{"a critical case behind a gain", "", []group{steady, gain, {"heldout", "a", "critical: true", "f", "f"}}, 1, 1,
			"critical failure on 1 case in heldout"},
		{"a blocking criterion behind a gain", "", []group{steady, gain, {"heldout", "a", guarded, "p", "b"}}, 1, 1,
			"critical failure"},
		{"another condition of that case", "", []group{steady, gain, {"heldout", "a", guarded, "p", "f"}}, 0, 1, "ruled out"},
		{"an ambiguous case never blocks", "", []group{steady, {"heldout", "a", "critical: true, status: ambiguous", "p",
			"f"}, {"dev", "a", "critical: true, status: ambiguous", "p", "f"}}, 0, 1, "ruled out"},
		{"a critical dev case spends no look", "", []group{steady, {"dev", "a", "critical: true", "p", "f"}}, 1, 0,
			"in dev (dev-1-0)"},
		{"a burned critical case still blocks", "",
			[]group{steady, {"dev", "a", "critical: true, burned: {reason: seen}", "p", "f"}}, 1, 0, "in dev"},
		{"other dev cases do not count", "", []group{steady, {"dev", "a", "", p(50), f(50)}}, 0, 1, "ruled out"},
		{"a smoke regression", "", []group{steady, {"dev", "a", "status: smoke", "p", "f"}}, 1, 0, "smoke regression"},
		{"a held-out smoke regression", "", []group{steady, {"heldout", "a", "status: smoke", "p", "f"}}, 1, 1,
			"smoke regression"},
		{"a smoke case that both fail", "", []group{steady, {"dev", "a", "status: smoke", "f", "f"}}, 0, 1, "ruled out"},
		{"a collapsed capability behind a gain", "", []group{steady, gain, {"heldout", "b", "", p(12), f(12)}}, 1, 1,
			"the capability b is worse"},
		{"a small one is named, without figures", "", []group{steady, gain, {"heldout", "c", "", p(8), f(8)}}, 1, 1,
			"the capability c is worse by more than the margin"},
		{"a hidden one that has not collapsed is not named", "", []group{same("heldout", 400),
			{"heldout", "tiny", "", p(20), f(8) + p(12)}, {"heldout", "c", "", p(2), p(2)}}, 1, 1, "a capability is worse"},
		{"a collapse too small to be shown worse", "", []group{steady, gain, {"heldout", "c", "", p(4), f(4)}}, 3, 1,
			"the capability c fell by 50 points"},
		{"a baseline that passes nothing", "", []group{{"heldout", "a", "", f(40), f(40)}}, 3, 1,
			"the baseline passes too little"},
		{"below a floor", "gate: {floors: {b: 0.8}}", []group{steady, {"heldout", "b", "", p(10) + f(10), p(10) + f(10)}}, 1,
			1, "b is below its floor"},
		{"near a floor", "gate: {floors: {b: 0.8}}", []group{steady, {"heldout", "b", "", p(17) + f(3), p(17) + f(3)}}, 3, 1,
			"not shown to clear its floor"},
		{"above a floor", "gate: {floor: 0.9}", []group{steady}, 0, 1, "clears its floor"},
		{"a floor without cases", "gate: {floors: {b: 0.8}}", []group{steady}, 3, 1, "no case to measure it"},
		{"errors that cannot matter", "", []group{steady, gain, {"heldout", "a", "", "pe", "ep"}}, 0, 1,
			"however the trials without a verdict turn out"},
		{"errors that could", "", []group{steady, {"heldout", "a", "", p(20), e(20)}}, 3, 1, "20 trials ended in an error"},
		{"the baseline's errors are no gain", "", []group{steady, {"heldout", "a", "", e(20), f(20)}}, 3, 1,
			"20 trials ended in an error"},
		{"errors do not excuse a failure", "", []group{steady, {"heldout", "a", "", p(31), f(30) + "e"}}, 1, 1,
			"worse than the baseline"},
		{"an error on a critical case", "", []group{steady, gain, {"heldout", "a", "critical: true", "p", "e"}}, 3, 1,
			"1 trial ended in an error"},
		{"an error under a blocking criterion", "", []group{steady, gain, {"heldout", "a", guarded, "p", "e"}}, 3, 1,
			"1 trial ended in an error"},
		{"an error on a critical dev case", "", []group{steady, {"dev", "a", "critical: true", "p", "e"}}, 3, 0,
			"no verdict"},
		{"a baseline that never answers", "", []group{{"heldout", "a", "", e(100), p(100)}}, 3, 1,
			"100 trials ended in an error"},
		{"no headline case", "", []group{{"heldout", "a", "status: smoke", "p", "p"}}, 3, 1,
			"no case counts in the headline"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			u := recordedSet(t, c.header, c.groups...)
			var live, stored gateJSON
			o := u.exits(c.code, "gate", "base", "cand", "--json")
			o.decode(&live)
			if reasons := strings.Join(live.Reasons, "\n"); !strings.Contains(reasons, c.reason) || live.Looks.Used != c.looks {
				t.Errorf("%d looks, want %d; reasons lack %q:\n%s", live.Looks.Used, c.looks, c.reason, reasons)
			}
			if all := o.stdout + o.stderr + u.exits(c.code, "gate", "base", "cand").stdout; strings.Contains(all, "heldout-") ||
				strings.Contains(all, "tiny") {
				t.Errorf("a held-out case or a small capability is named:\n%s", all)
			}
			if c.looks == 0 {
				return
			}
			if u.exits(c.code, "gate", "--runs", "base", "cand", "--json").decode(&stored); !slices.Equal(stored.Reasons,
				live.Reasons) {
				t.Errorf("stored runs give %q, the gate gave %q", stored.Reasons, live.Reasons)
			}
		})
	}
}

func TestPairingAndWidth(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", same("dev", 80), group{"dev", "a", "", strings.Repeat("f", 20), "ppppppppffffffffffff"})
	u.exits(0, "run", "base")
	u.exits(0, "run", "cand")
	var c gateJSON
	if u.exits(0, "compare", "base", "cand", "--json").decode(&c); c.Verdict != "better" ||
		c.Candidate.Low > c.Baseline.High {
		t.Errorf("8 gains and no loss, with overlapping intervals: %+v", c)
	}
	var run runJSON
	recordedSet(t, "", group{"dev", "a", "", strings.Repeat("f", 100), strings.Repeat("f", 100)}).exits(0, "run", "cand",
		"--json").decode(&run)
	if run.Headline.Low != 0 || math.Abs(run.Headline.High-0.037) > 0.0005 {
		t.Errorf("0 of 100: %+v, want up to 3.7%%", run.Headline)
	}
}

func TestProtectedDrawersShowTotalsOnly(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 30), group{"heldout", "tiny", "", "pp", "pf"}, same("sealed", 30))
	shown := u.exits(0, "run", "cand", "--drawer", "heldout", "--name", "look", "--json").stdout +
		u.exits(0, "show", "look").stdout
	shown += u.exits(0, "run", "cand", "--drawer", "heldout", "--dry-run").stdout
	for _, args := range [][]string{
		{"show", "look", "heldout-1-1"}, {"show", "look", "--failures"}, {"show", "look", "--by", "tag"},
		{"run", "cand", "--failed", "look"}, {"run", "cand", "--case", "heldout-0-0"},
		{"run", "cand", "--drawer", "heldout", "--capability", "a"},
		{"gate", "base", "cand", "--drawer", "dev"}, {"gate", "base", "cand", "--drawer", "sealed"},
	} {
		shown += u.exits(4, args...).stdout
	}
	results, _ := filepath.Glob(filepath.Join(u.dir, "results", "*"))
	content, err := os.ReadFile(results[0])
	if shown += string(content); err != nil || strings.Contains(shown, "heldout-") || strings.Contains(shown, "tiny") ||
		strings.Contains(shown, "question") {
		t.Errorf("%v: more than totals is shown:\n%s", err, shown)
	}

	terse := u.exits(0, "gate", "base", "cand", "--drawer", "sealed", "--reason", "release", "--verdict-only", "--name",
		"terse", "--json").stdout
	for _, args := range [][]string{{"show", "terse"}, {"show", "terse", "--json"}, {"compare", "terse-baseline", "terse"},
		{"gate", "--runs", "terse-baseline", "terse"}} {
		terse += u.exits(0, args...).stdout
	}
	if strings.Contains(terse, "%") || strings.Contains(terse, `"rate"`) ||
		!strings.Contains(terse, `"decision": "pass"`) {
		t.Errorf("a verdict-only look shows figures:\n%s", terse)
	}
	u.exits(4, "gate", "base", "cand", "--drawer", "sealed", "--reason", "release")

	// Only the one run cost a look at heldout; grading it again costs another.
	var regraded gateJSON
	if u.exits(0, "regrade", "look", "--json").decode(&regraded); regraded.Looks.Used != 2 {
		t.Errorf("%d looks used, want 2", regraded.Looks.Used)
	}
}

func TestNoLookIsSpentInVain(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "must: [Is polite.]", same("heldout", 30))
	u.exits(4, "gate", "base", "cand")
	u.exits(2, "gate", "base", "cand", "--labeller", "tester", "--repeats", "2")
	u.exits(2, "gate", "base", "nobody", "--labeller", "tester")
	var gate gateJSON
	if u.exits(3, "gate", "base", "cand", "--labeller", "tester", "--json").decode(&gate); gate.Looks.Used != 1 {
		t.Errorf("%d looks used, want 1", gate.Looks.Used)
	}
}

func TestStoredGateNeedsTheBlockers(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 100), group{"dev", "a", "critical: true", "p", "f"})
	u.exits(0, "run", "base", "--drawer", "heldout")
	u.exits(0, "run", "cand", "--drawer", "heldout")
	u.exits(0, "run", "base", "--name", "base-dev")
	u.exits(4, "gate", "--runs", "base", "cand")
	u.exits(0, "run", "cand", "--name", "cand-dev")
	u.exits(1, "gate", "--runs", "base", "cand")
	u.exits(0, "gate", "--runs", "cand", "base")
	u.exits(4, "gate", "--runs", "base-dev", "cand-dev")
}
