package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// complains is wants, for what a command prints on stderr.
func (o outcome) complains(code int, texts ...string) {
	o.t.Helper()
	o.stdout = o.stderr
	o.wants(code, texts...)
}

// One address serves two deployments in turn, so their runs have one fingerprint.
func TestStoredGateTakesEachSidesOwnDevRun(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	var deployed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := `{"output": "ok"}`
		if request, _ := io.ReadAll(r.Body); deployed.Load() && strings.Contains(string(request), "question dev-1-0") {
			answer = `{"output": "no"}`
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	u := recordedSet(t, "  api: {type: http, url: '"+server.URL+"'}\n", same("heldout", 30),
		group{"dev", "a", "status: smoke", "pp", "pp"})
	u.exits(0, "run", "api", "--name", "before-dev")
	u.exits(0, "run", "api", "--drawer", "heldout", "--name", "before")
	deployed.Store(true)
	u.exits(0, "run", "api", "--drawer", "heldout", "--name", "after")
	u.try("gate", "--runs", "before", "after").complains(0, "come from before-dev", "the same deployment")

	u.exits(0, "run", "api", "--name", "after-dev")
	u.try("gate", "--runs", "before", "after", "before-dev", "after-dev").wants(1, "smoke regression")
	u.try("gate", "--runs", "before", "after", "after-dev").complains(0, "come from after-dev")

	// A named run that cannot serve is not passed over for another.
	u.exits(0, "run", "api", "--case", "dev-1-0", "--name", "part")
	u.exits(0, "run", "cand", "--name", "stranger")
	u.try("gate", "--runs", "before", "after", "before-dev", "part").complains(4, "part does not cover")
	u.try("gate", "--runs", "before", "after", "stranger").complains(4, "stranger ran neither")
}

func TestStoredGateDecidesOnTheRunsThatAreMeant(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := recordedSet(t, "", same("heldout", 30))
	u.exits(0, "gate", "base", "cand", "--name", "old")
	if o := u.exits(0, "gate", "--runs", "base", "cand"); strings.Contains(o.stderr, "since these runs") {
		t.Errorf("nothing has changed, but:\n%s", o.stderr)
	}
	u.try("gate", "--runs", "base", "cand", "--drawer", "sealed").complains(4, "ran on heldout, not on sealed")

	look := strings.TrimSpace(u.exits(0, "ledger", "reserve").stdout)
	u.exits(0, "run", "cand", "--drawer", "heldout", "--look", look, "--shard", "1/2")
	u.try("gate", "--runs", "base", "cand").complains(4, "shards that are not merged")
	u.exits(0, "gate", "--runs", "base", "old")
	u.exits(0, "run", "cand", "--drawer", "heldout", "--look", look, "--shard", "2/2")
	u.exits(0, "merge", "cand")
	u.exits(0, "gate", "--runs", "base", "cand")
}

func TestStoredGateWarnsOfChangesSinceItsRuns(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, c := range []struct{ file, from, to, want string }{
		{"heldout/cases.yaml", "equals: ok", "equals: fine", "the cases in heldout have changed"},
		{"heldout/cases.yaml", "capability: a", "capability: a, critical: true", "the cases in heldout have changed"},
		{"goldset.yaml", "systems:", "never: [{contains: ok}]\nsystems:", "conditions, rubric or checkers have changed"},
	} {
		u := recordedSet(t, "", same("heldout", 30))
		u.exits(0, "gate", "base", "cand")
		u.put(c.file, strings.Replace(textOf(t, filepath.Join(u.dir, c.file)), c.from, c.to, 1))
		u.try("gate", "--runs", "base", "cand").complains(0, c.want)
	}
}
