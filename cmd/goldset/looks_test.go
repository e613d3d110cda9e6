package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// looks-bot says ok, and leaves a file in LOOKS_CALLS for each gate that calls it.
var _ = program("looks-bot", func() {
	if err := os.WriteFile(filepath.Join(os.Getenv("LOOKS_CALLS"), os.Getenv("LOOKS_GATE")), nil, 0o644); err != nil {
		panic(err)
	}
	fmt.Println("ok")
})

func looksSet(policy string) string {
	return `-- goldset.yaml --
format: 1
name: looks
heldout: {` + policy + `}
systems:
  old: {type: command, command: [looks-bot], version: '1'}
  new: {type: command, command: [looks-bot], version: '2'}
-- heldout/cases.yaml --
- {id: late, input: Where is my order, capability: orders, must: [{contains: ok}]}
- {id: lost, input: It never came, capability: orders, must: [{contains: ok}]}
`
}

func (u user) looksUsed() int {
	u.t.Helper()
	var ledger struct{ Heldout struct{ Used int } }
	u.exits(0, "ledger", "--json").decode(&ledger)
	return ledger.Heldout.Used
}

// raceGates starts twenty gates at once, spread over the folders, with five of seven looks left.
func raceGates(t *testing.T, dirs ...string) {
	for range 2 {
		user{t: t, dir: dirs[0]}.exits(0, "ledger", "reserve")
	}
	calls, outcomes := t.TempDir(), make([]outcome, 20)
	var gates sync.WaitGroup
	for i := range outcomes {
		u := user{t, dirs[i%len(dirs)], []string{"LOOKS_CALLS=" + calls, fmt.Sprint("LOOKS_GATE=", i)}}
		gates.Go(func() { outcomes[i] = u.try("gate", "old", "new", "--json") })
	}
	gates.Wait()

	ranAs := map[int]bool{}
	for i, o := range outcomes {
		_, err := os.Stat(filepath.Join(calls, fmt.Sprint(i)))
		if called := err == nil; called && (o.code == 0 || o.code == 3) {
			var gate struct{ Looks struct{ Used int } }
			o.decode(&gate)
			if ranAs[gate.Looks.Used] {
				t.Errorf("two gates were look %d", gate.Looks.Used)
			}
			ranAs[gate.Looks.Used] = true
		} else if called || o.code != 4 || !strings.Contains(o.stderr, "7 of 7 looks") {
			t.Errorf("gate %d (called a system: %t) ended with %d: %s", i, called, o.code, o.stderr)
		}
	}
	if want := map[int]bool{3: true, 4: true, 5: true, 6: true, 7: true}; !maps.Equal(ranAs, want) {
		t.Errorf("the gates that ran were looks %v, want 3 to 7", ranAs)
	}
	for _, dir := range dirs {
		if used := (user{t: t, dir: dir}).looksUsed(); used != 7 {
			t.Errorf("%s counts %d looks, want 7", dir, used)
		}
	}
}

func TestTwentyGatesShareFiveLooks(t *testing.T) {
	testkit.Slow(t)
	raceGates(t, testkit.Tree(t, looksSet("budget: 7")))
}

func TestTwentyGatesInTwoClonesShareFiveLooks(t *testing.T) {
	testkit.Slow(t)
	first, top := testkit.Tree(t, looksSet("budget: 7, ledger_remote: origin")), t.TempDir()
	remote, second := filepath.Join(top, "remote.git"), filepath.Join(top, "second")
	for _, args := range [][]string{
		{"init"}, {"add", "."}, {"commit", "-m", "Start"},
		{"clone", "--bare", ".", remote}, {"remote", "add", "origin", remote}, {"clone", remote, second},
	} {
		if _, err := (git.Command{Dir: first, Env: environment()}).Output(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	raceGates(t, first, second)
}

func TestGatePaysForNothingWhileTheSharedLedgerIsDown(t *testing.T) {
	dir := testkit.Tree(t, looksSet("ledger_remote: gone.git")+
		"-- dev/cases.yaml --\n- {id: fire, input: It burns, capability: orders, critical: true, must: [{contains: ok}]}\n")
	if _, err := (git.Command{Dir: dir, Env: environment()}).Output(t.Context(), "init"); err != nil {
		t.Fatal(err)
	}
	calls := t.TempDir()
	u := user{t, dir, []string{"LOOKS_CALLS=" + calls, "LOOKS_GATE=0"}}
	u.exits(0, "gate", "old", "new", "--dry-run")
	if said := u.exits(4, "gate", "old", "new").stderr; strings.Count(said, "out of reach") != 1 {
		t.Errorf("the cause should be said once: %s", said)
	}
	if called, _ := os.ReadDir(calls); len(called) > 0 {
		t.Error("a system was called")
	}
}

// A rotation writes many files, so most kills that are timed by its first leave it half done.
func TestKilledRotationIsAllOrNothing(t *testing.T) {
	const capabilities = 40
	archive := "-- goldset.yaml --\nformat: 1\nname: killed\n"
	for i := range capabilities {
		for _, drawer := range []string{"heldout", "inbox"} {
			archive += fmt.Sprintf("-- %[1]s/c%[2]d.yaml --\n- {id: %[1]s-%[2]d, input: %[1]s %[2]d, capability: c%[2]d, "+
				"must: [{contains: ok}]}\n", drawer, i)
		}
	}
	for _, firstSign := range []string{set.LocalDir, "dev", set.LedgerDir} {
		u := user{t: t, dir: testkit.Tree(t, archive)}
		killOnSight(t, u, filepath.Join(u.dir, firstSign), "rotate")

		var ledger struct{ Events []struct{ Kind string } }
		u.exits(0, "ledger", "--json").decode(&ledger)
		s, err := set.Open(u.dir)
		if err != nil {
			t.Fatal(err)
		}
		got := [...]int{len(s.In(set.Inbox)), len(s.In(set.Heldout)), len(s.In(set.Dev)), s.Header.Version,
			len(ledger.Events)}
		if got != [...]int{capabilities, capabilities, 0, 1, 0} && got != [...]int{0, capabilities, capabilities, 2, 1} {
			t.Errorf("killed once %s was there: inbox, heldout, dev, version and events are %v", firstSign, got)
		}
	}
}

func killOnSight(t *testing.T, u user, path string, args ...string) {
	cmd, ended := u.command(args...), make(chan error, 1)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case <-ended:
			return
		case <-time.After(200 * time.Microsecond):
			if _, err := os.Stat(path); err == nil {
				_ = cmd.Process.Kill()
			}
		}
	}
}
