package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

type symptomJSON struct{ ID, Status, Detail, Cure string }

// audit returns the symptoms by id, having checked that the exit code and the cures fit them.
func (u user) audit() map[string]symptomJSON {
	u.t.Helper()
	var audit struct{ Symptoms []symptomJSON }
	o, code, symptoms := u.try("audit", "--json"), 0, map[string]symptomJSON{}
	o.decode(&audit)
	for _, s := range audit.Symptoms {
		if symptoms[s.ID] = s; s.Status == "found" {
			code = 1
		}
		if s.Detail == "" || (s.Cure == "") != (s.Status == "ok") {
			u.t.Errorf("evidence or cure is amiss: %+v", s)
		}
	}
	if o.code != code {
		u.t.Errorf("exit code %d, want %d", o.code, code)
	}
	return symptoms
}

// expect checks one symptom's status, and a piece of its evidence.
func (u user) expect(id, status, evidence string) {
	u.t.Helper()
	if s := u.audit()[id]; s.Status != status || !strings.Contains(s.Detail, evidence) {
		u.t.Errorf("got %+v, want %s with %q", s, status, evidence)
	}
}

// badHabit gives one symptom, and perhaps others that follow from the same neglect.
type badHabit struct {
	id, evidence string
	change       func(*habits)
	also         []string
}

func badHabits() []badHabit {
	oneOf := func(kind string) func(*habits) {
		return func(h *habits) {
			h.origin = func(n int) string { return map[bool]string{true: kind, false: "traffic"}[n == 7] }
		}
	}
	return []badHabit{
		{"saturated", "Above 95% since 2026-01-05; bot scored 96.0% (88.9 to 98.6, n=75) on heldout",
			func(h *habits) { h.devRate, h.heldoutRate = 0.97, 0.97 }, nil},
		{"dev-gap", "92.0% (87.7 to 94.9, n=225) on dev and 60.0% (48.7 to 70.3, n=75) on heldout: +32.0",
			func(h *habits) { h.devRate, h.heldoutRate = 0.921, 0.601 }, nil},
		{"stale", "as git had them on 2026-10-05. Shipped since then: 1 commit outside the set, 1 new system version",
			func(h *habits) { h.rotations = 1 }, []string{"rotation-due"}},
		{"unverified", "150 of 300 cases", func(h *habits) { h.verifies = false }, nil},
		{"no-origin", "1 of 300 cases. In dev: c7.", oneOf(""), nil},
		{"little-traffic", "150 of 300 cases",
			func(h *habits) { h.origin = func(n int) string { return []string{"traffic", "hypothesis"}[n%2] } }, nil},
		{"many-variants", "375 variants beside 300 other cases", func(h *habits) { h.variants = 5 }, nil},
		{"benchmark-cases", "1 of 300 cases. In dev: c7.", oneOf("benchmark"), nil},
		{"capability-count", "4 capabilities", func(h *habits) { h.capabilities = 4 }, nil},
		{"capability-count", "9 capabilities", func(h *habits) { h.capabilities, h.perDrawer = 9, 8 }, nil},
		{"small-capabilities", "skill-0 (58.4 to 91.9, n=20)", func(h *habits) { h.perDrawer = 5 }, nil},
		{"builders-only", "Builders wrote every", func(h *habits) { h.author = "bot-dev" }, nil},
		{"labels-unmeasured", "two people", func(h *habits) { h.labellers = h.labellers[:1] }, nil},
		{"judge-uncalibrated", "verdicts of grader", func(h *habits) { h.labellers = nil }, []string{"labels-unmeasured"}},
		{"looks-low", "0 of 3 at heldout", func(h *habits) { h.budget, h.rotations = 3, 1 },
			[]string{"stale", "rotation-due"}},
		{"rotation-due", "ran out on 2027-01-05", func(h *habits) { h.rotations = 1 }, []string{"stale"}},
		{"inbox-short", "skill-0 0 of 8", func(h *habits) { h.rotations, h.stocks = 0, false },
			[]string{"stale", "rotation-due"}},
		{"no-owner", "nobody", func(h *habits) { h.owner = "" }, nil},
		{"old-review", "2026-01-05", func(h *habits) { h.reviews = false }, nil},
	}
}

func TestAuditOfAWellKeptSetFindsNothing(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	k := liveYear(t, goodHabits())
	for id, s := range k.audit() {
		if s.Status != "ok" {
			t.Errorf("%+v", s)
		}
		if !slices.ContainsFunc(badHabits(), func(h badHabit) bool { return h.id == id }) {
			t.Errorf("no test gives a set the symptom %s", id)
		}
	}

	// Left alone, the set runs out of time and its scores go out of date.
	k.goTo("2027-04-04")
	k.expect("inbox-short", "ok", "not near")
	k.goTo("2027-04-06")
	k.expect("inbox-short", "found", "skill-0 0 of 8")
	k.expect("saturated", "unknown", "over three months old")
	k.expect("stale", "ok", "Nothing has shipped")
	k.git("tag", "-a", "v2", "-m", "A release")
	k.expect("stale", "found", "1 tag")
	k.expect("rotation-due", "ok", "2027-07-05")
	k.goTo("2027-06-05")
	k.expect("rotation-due", "found", "runs out on 2027-07-05")
}

func TestAuditFindsEachSymptom(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, bad := range badHabits() {
		t.Run(bad.id, func(t *testing.T) {
			t.Parallel()
			h := goodHabits()
			h.usesGit = bad.id == "stale"
			bad.change(&h)
			symptoms := liveYear(t, h).audit()
			if s := symptoms[bad.id]; s.Status != "found" || !strings.Contains(s.Detail, bad.evidence) {
				t.Errorf("got %+v, want it found with %q", s, bad.evidence)
			}
			for id, s := range symptoms {
				if id != bad.id && (s.Status == "found") != slices.Contains(bad.also, id) {
					t.Errorf("beside it: %+v", s)
				}
			}
		})
	}
}

func TestStaleWithoutGitGoesByTheRuns(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, ships := range []bool{true, false} {
		t.Run(fmt.Sprint("ships=", ships), func(t *testing.T) {
			t.Parallel()
			h := goodHabits()
			h.usesGit, h.rotations, h.ships = false, 0, ships
			k := liveYear(t, h)
			if !ships {
				k.expect("stale", "ok", "Nothing has shipped")
				k.goTo("2027-06-01")
				k.expect("stale", "unknown", "No commit or run says")
				return
			}
			k.expect("stale", "found", "same cases since 2026-01-05. Shipped since then: 4 new system versions")
			k.addCases("dev")
			k.expect("stale", "ok", "changed since the run of 2027-01-05")
		})
	}
}

func TestBookkeepingDoesNotFreshenAStaleSet(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	h := goodHabits()
	h.rotations = 0
	k := liveYear(t, h)
	k.exits(0, "verify", "c1")
	k.git("commit", "-qam", "Verify a case")
	k.expect("stale", "found", "as git had them")
	// What shipped over a quarter ago is still not covered.
	k.goTo("2027-05-01")
	k.write("bot.py", "")
	k.git("add", "-A")
	k.git("commit", "-qm", "Change the product")
	k.goTo("2027-12-01")
	k.expect("stale", "found", "on 2027-01-08. Shipped since then: 1 commit outside the set.")
	const file = "dev/from-2026-01-05.jsonl"
	k.write(file, strings.Replace(k.read(file), "Question 1", "Another question", 1))
	k.expect("stale", "ok", "differ from those that git had")
}
