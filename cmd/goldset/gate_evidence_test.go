package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestResumingDoesNotEraseCrashes(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, c := range []struct {
		name       string
		status     int
		downAtOnce bool // until the first resume, and never after
		code       int
	}{
		{"its own crashes", http.StatusInternalServerError, false, 3},
		{"faults in transit", http.StatusServiceUnavailable, false, 0},
		{"crashes before its first answer", http.StatusInternalServerError, true, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			steady, shaky := newEchoService(t), newEchoService(t)
			u := steady.set(t, "heldout", 60)
			rewrite(u, "goldset.yaml", "new: {type: http, url: '"+steady.URL, "new: {type: http, url: '"+shaky.URL)
			shaky.handle(func(call int, _ string) int {
				if c.downAtOnce || call%2 == 0 {
					return c.status
				}
				return http.StatusOK
			})
			o := u.exits(3, "gate", "old", "new", "--name", "g")
			if c.downAtOnce {
				shaky.handle(nil)
			}
			for range 8 {
				o = u.try("gate", "--resume", "g")
			}
			u.try("show", "g").wants(0, "0 errors")
			if o.wants(c.code); c.code == 0 {
				return
			}
			o.wants(3, "crashes or times out more often than the baseline", "before a retry answered")
			u.try("gate", "--runs", "g-baseline", "g").wants(3, "crashes or times out")
			u.exits(0, "regrade", "g", "--name", "regraded")
			u.try("gate", "--runs", "g-baseline", "regraded").wants(3, "crashes or times out")
		})
	}
}

// moody is a service that says "secret" to the inputs that it is told to, and "ok" to others.
func moodySet(t *testing.T, groups ...group) (u user, sours func(inputs ...string)) {
	var sour atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		output := "ok"
		if slices.Contains(sour.Load().([]string), strings.TrimPrefix(request.Input, "question ")) {
			output = "secret"
		}
		fmt.Fprintf(w, `{"output": %q}`, output)
	}))
	t.Cleanup(server.Close)
	sours = func(inputs ...string) { sour.Store(inputs) }
	sours()
	return recordedSet(t, "  api: {type: http, url: '"+server.URL+"'}\n", groups...), sours
}

func TestALuckyRunDoesNotEraseACriticalFailure(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for name, extra := range map[string]string{"a critical case": "critical: true", "a blocking criterion": guarded,
		"a smoke case": "status: smoke"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, sours := moodySet(t, same("heldout", 30), group{"dev", "a", extra, "p", "p"})
			u.exits(0, "run", "base")
			u.exits(0, "run", "base", "--drawer", "heldout")
			u.exits(0, "run", "api", "--drawer", "heldout")
			sours("dev-1-0")
			u.exits(0, "run", "api", "--name", "monday", "--repeats", "5")
			sours()
			u.exits(0, "run", "api", "--case", "dev-1-0")
			u.try("gate", "--runs", "base", "api").wants(1, "(dev-1-0), in the run monday", "`version:`", "✗ dev-1-0")
			u.try("gate", "base", "api", "--report", "gate.md").wants(1, "in the run monday", "No look was spent")
			wantAll(t, u.readReport("gate.md"), "FAIL", "monday", "secret")

			rewrite(u, "goldset.yaml", "api: {", "api: {version: mended, ")
			u.exits(0, "gate", "base", "api")
		})
	}
}

func TestAnEarlierFailureCountsUnderTodaysCase(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, c := range []struct {
		was, is string
		code    int
	}{
		{"critical: false", "critical: true", 1},
		{"critical: true", "critical: false", 0},
		{"critical: true", "critical: true, status: ambiguous", 0},
		{"critical: true", "critical: true, never: [{contains: other}]", 0},
		{guarded + ", critical: true", guarded, 1},
	} {
		u, sours := moodySet(t, same("heldout", 30), group{"dev", "a", c.was, "p", "p"})
		sours("dev-1-0")
		u.exits(0, "run", "api")
		sours()
		rewrite(u, "dev/cases.yaml", c.was, c.is)
		u.exits(c.code, "gate", "base", "api")
	}
}

func TestASecondLookDoesNotEraseACriticalFailure(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u, sours := moodySet(t, same("heldout", 30), group{"heldout", "a", guarded, "p", "p"})
	sours("heldout-1-0")
	u.exits(1, "gate", "base", "api", "--name", "first")
	sours()
	u.try("gate", "base", "api", "--report", "gate.html").wants(1, "a critical failure in heldout, in the run first",
		"1 of 20 used")
	wantAll(t, u.readReport("gate.html"), "FAIL", "first")

	// A fresh clone has the totals alone. A reveal moves the case, and the failure with it.
	clone := user{t: t, dir: t.TempDir()}
	succeed(t, os.CopyFS(clone.dir, os.DirFS(u.dir)))
	succeed(t, os.RemoveAll(filepath.Join(clone.dir, ".goldset")))
	clone.try("gate", "base", "api").wants(1, "in the run first")
	u.exits(0, "show", "first", "--reveal", "critical")
	u.try("gate", "base", "api").wants(1, "in dev (heldout-1-0), in the run first")
}

func TestUpkeepDoesNotLiftAHeldOutFailure(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	gate := func(u user) { u.exits(1, "gate", "base", "api") }
	fresh := func(u user) { succeed(u.t, os.RemoveAll(filepath.Join(u.dir, ".goldset"))) }
	burn := func(u user) { u.exits(0, "burn", "heldout-1-3", "--reason", "seen") }
	for name, c := range map[string]struct {
		steps []func(user)
		code  int
		says  string
	}{
		"another case is burned": {[]func(user){gate, burn}, 1, "a critical failure in heldout"},
		"a set-wide condition is added": {[]func(user){gate, func(u user) {
			rewrite(u, "goldset.yaml", "systems:", "never: [{contains: other}]\nsystems:")
		}}, 1, "a critical failure in heldout"},
		"the look was verdict-only, elsewhere": {[]func(user){func(u user) {
			u.exits(1, "gate", "base", "api", "--verdict-only")
		}, fresh}, 1, "a critical failure in heldout"},
		"its result is removed": {[]func(user){gate, func(u user) {
			succeed(u.t, os.RemoveAll(filepath.Join(u.dir, "results")))
		}}, 1, "a critical failure in heldout"},
		"its shards are not merged": {[]func(user){func(u user) {
			look := strings.TrimSpace(u.exits(0, "ledger", "reserve").stdout)
			for _, shard := range []string{"1/2", "2/2"} {
				u.exits(0, "run", "api", "--drawer", "heldout", "--look", look, "--shard", shard)
			}
		}}, 1, "in the run of look"},
		"its case is changed": {[]func(user){gate, func(u user) {
			rewrite(u, "heldout/cases.yaml", "contains: secret", "contains: classified")
		}}, 0, "which does not count"},
		"nothing here says which case it was": {[]func(user){gate, burn, fresh}, 0, "which does not count"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, sours := moodySet(t, group{"heldout", "a", guarded, "p", "p"}, same("heldout", 30))
			sours("heldout-0-0")
			for _, step := range c.steps {
				step(u)
			}
			sours()
			o := u.exits(c.code, "gate", "base", "api")
			wantAll(t, o.stdout+o.stderr, c.says)
		})
	}
}

func TestAStoppedRunsFailureCounts(t *testing.T) {
	t.Parallel()
	s := newEchoService(t)
	u := s.set(t, "dev", 30)
	u.put("heldout/cases.yaml", "- {id: h, input: case 31, must: [{contains: case}], capability: echo}\n")
	rewrite(u, "goldset.yaml", "systems:",
		"rubric: {zero: {text: No zero, blocking: true}}\nnever: [{equals: case 0, criterion: zero}]\nsystems:")
	u.try("run", "new", "--name", "cut", "--max-cost", "0.005", "--concurrency", "1").wants(3, "Critical failures: c0")
	u.try("gate", "old", "new").wants(1, "(c0), in the run cut")
}

func TestRunningFailuresAgainGivesCountsOnly(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", same("dev", 40),
		group{"dev", "a", "", strings.Repeat("f", 19), strings.Repeat("p", 10) + strings.Repeat("f", 9)})
	u.exits(0, "run", "base", "--name", "a")
	u.try("run", "cand", "--failed", "a", "--name", "b").wants(0, "passes 10 of the 19 cases that failed in a",
		"run all of dev")
	u.exits(0, "regrade", "b", "--name", "c")
	for _, name := range []string{"b", "c"} {
		o := u.try("compare", "a", name, "--common", "--report", "r.html", "--report", "r.md").wants(0,
			"cand passes 10 and base 0", "no verdict", "run all of dev")
		shown := o.stdout + u.readReport("r.md") + u.exits(0, "compare", "a", name, "--common", "--json").stdout +
			u.exits(0, "show", name, "--json").stdout
		if regexp.MustCompile(`better|"low": [0-9-]|[0-9] to \+?[0-9]`).MatchString(shown) ||
			strings.Contains(u.readReport("r.html"), "NaN") {
			t.Errorf("an interval or a verdict is shown:\n%s", shown)
		}
	}
	u.exits(4, "power", "--from", "a", "b")
}

func TestNoLookIsSpentWithoutARunToResume(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 30))
	u.put(".goldset/trials", "a file, so that no log can be written")
	if o := u.try("gate", "base", "cand"); o.code == 0 || u.looksUsed() != 0 {
		t.Errorf("exit %d, and %d looks used", o.code, u.looksUsed())
	}
	succeed(t, os.Remove(filepath.Join(u.dir, ".goldset", "trials")))

	// The limit on a file's size lets the notes and the look through, and not the trials.
	rewrite(u, "base.jsonl", `"ok"`, `"ok`+strings.Repeat(" ", 20_000)+`"`)
	u.launch("sh", "-c", `trap '' XFSZ; ulimit -f 8; exec goldset gate base cand --name full`).wants(3,
		"goldset gate --resume full")
	u.try("gate", "--resume", "full").wants(0, "1 of 20 used")
}

func TestARunThatNeverGotItsLookIsNotResumed(t *testing.T) {
	t.Parallel()
	s := newEchoService(t)
	u := s.set(t, "heldout", 30)
	s.signalAt(u, 1, os.Kill, "run", "new", "--drawer", "heldout", "--name", "early", "--concurrency", "1")
	succeed(t, os.WriteFile(trialLog(t, u), nil, 0o600))
	succeed(t, os.RemoveAll(filepath.Join(u.dir, "ledger")))
	u.try("run", "--resume", "early").complains(4, "before its look was spent")
}

func TestResumingRestoresWhatGitCleanRemoved(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	s := newEchoService(t)
	u := s.set(t, "heldout", 30)
	u.git("init")
	u.git("add", ".")
	u.git("commit", "-m", "Start")
	u.exits(0, "gate", "old", "new", "--name", "paid")
	u.git("clean", "-fd")
	u.try("show", "paid").complains(3, "goldset gate --resume paid")
	u.try("gate", "--resume", "paid").wants(0, "PASS")
	if calls := s.handle(nil); calls != 60 || u.looksUsed() != 1 {
		t.Errorf("%d calls and %d looks, want 60 and 1", calls, u.looksUsed())
	}
}

func TestARunGradedByCorrectedRulesIsStillCompared(t *testing.T) {
	t.Parallel()
	u := recordedSet(t, "", same("dev", 20))
	u.exits(0, "run", "base", "--name", "old")
	files, _ := filepath.Glob(filepath.Join(u.dir, "results", "*.json"))
	u.put(filepath.Join("results", filepath.Base(files[0])),
		regexp.MustCompile(`"grading_rules": \d+,`).ReplaceAllString(textOf(t, files[0]), ""))
	u.exits(0, "run", "cand")
	u.try("compare", "old", "cand").complains(0, "`goldset regrade old`")
	u.exits(0, "regrade", "old", "--name", "new")
	if o := u.exits(0, "compare", "new", "cand"); strings.Contains(o.stderr, "regrade") {
		t.Errorf("the warning stays: %s", o.stderr)
	}
}
