package ledger

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

func TestRules(t *testing.T) {
	sealed := func(reason string) func(*Request) {
		return func(r *Request) { r.Drawer, r.Reason = set.Sealed, reason }
	}
	for name, c := range map[string]struct {
		header  string
		change  func(*Request)
		refusal string
	}{
		"plain": {},
		"dev has no rules": {"heldout: {budget: 0, systems: [other]}",
			func(r *Request) { r.Drawer, r.Shards = set.Dev, 3 }, ""},
		"inbox":                  {"", func(r *Request) { r.Drawer = set.Inbox }, "goldset split"},
		"shard with no look":     {"", func(r *Request) { r.Shard, r.Shards = 1, 2 }, "ledger reserve"},
		"no budget":              {"heldout: {budget: 0}", nil, "goldset ledger extend"},
		"on the day":             {"heldout: {rotate_on: 2026-06-01}", nil, ""},
		"the day after":          {"heldout: {rotate_on: 2026-05-31}", nil, "due for rotation on 2026-05-31"},
		"sealed, no reason":      {"", sealed(""), "--reason release"},
		"sealed, another reason": {"", sealed("curious"), "--reason release"},
		"sealed, release":        {"", sealed("Release"), ""},
		"sealed, spent":          {"sealed: {budget: 0}", sealed("model-change"), "rotate --drawer sealed"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, r := writeSet(t, t.TempDir(), c.header), runOf("bot")
			if c.change != nil {
				c.change(&r)
			}
			allowErr, spendErr := open(t, dir).Allow(r), spend(t, dir, r)
			want := 0
			if c.refusal != "" {
				wantError(t, allowErr, fault.Refusal, c.refusal)
				wantError(t, spendErr, fault.Refusal, c.refusal)
			} else if check(t, allowErr); r.Drawer.Protected() {
				want = 1
			}
			if got := len(open(t, dir).Events()); got != want {
				t.Errorf("%d events, want %d (%v)", got, want, spendErr)
			}
		})
	}
}

func TestLookAsStored(t *testing.T) {
	look, err := open(t, writeSet(t, t.TempDir(), "")).Spend(t.Context(), runOf("bot"))
	check(t, err)
	got, _ := json.Marshal(look)
	if want := `{"id":"` + look.ID +
		`","rotation":"initial","used":1,"budget":20,"rotate_on":null,"extensions":[]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExtensionsEndWithTheirRotation(t *testing.T) {
	dir := writeSet(t, t.TempDir(), "heldout: {budget: 1, rotate_on: 2026-06-01}")
	check(t, spend(t, dir, runOf("bot")))
	t.Setenv("GOLDSET_NOW", "2026-06-10")
	x, err := open(t, dir).Extend(t.Context(), set.Heldout, 0, "", "hotfix")
	check(t, err)
	if want := "extended by 1 look and until 2026-06-24 (tester, 2026-06-10): hotfix"; x.String() != want {
		t.Errorf("got %q, want %q", x, want)
	}
	check(t, spend(t, dir, runOf("bot")))
	wantError(t, spend(t, dir, runOf("bot")), fault.Refusal, "2 of 2 looks")
	rotate(t, dir, "h3")
	if s := open(t, dir).Status(set.Heldout); s.Used != 0 || s.Budget != 1 || s.RotateOn != "2026-06-01" ||
		len(s.Extensions) != 0 {
		t.Errorf("after a rotation: %+v", s)
	}
}

func TestRemakingARotationGivesNoFreeLooks(t *testing.T) {
	dir := writeSet(t, t.TempDir(), "")
	first := rotate(t, dir, "h3")
	check(t, spend(t, dir, runOf("bot")))
	check(t, os.Remove(filepath.Join(dir, first.Path())))
	rotate(t, writeSet(t, dir, ""), "h3")
	wantUsed(t, dir, 1)
}

func TestCasesThatMovedSinceLoadingAreNotRun(t *testing.T) {
	dir := writeSet(t, t.TempDir(), "")
	l := open(t, dir)
	writeSet(t, dir, "version: 2")
	_, err := l.Spend(t.Context(), runOf("bot"))
	wantError(t, err, fault.Refusal, "version 1 to 2")
}

func TestReservedLook(t *testing.T) {
	dir := writeSet(t, t.TempDir(), "heldout: {budget: 1, rotate_on: 2026-06-01}")
	look, err := open(t, dir).Reserve(t.Context(), Request{Drawer: set.Heldout, VerdictOnly: true})
	check(t, err)
	claim := func(system string, shard, shards int) Request {
		r := runOf(system)
		r.Look, r.Shard, r.Shards = look.ID, shard, shards
		return r
	}
	for _, r := range []Request{claim("old", 1, 2), claim("new", 1, 2), claim("old", 2, 2)} {
		got, err := open(t, dir).Spend(t.Context(), r)
		if check(t, err); got.ID != look.ID || got.Used != 1 || !got.VerdictOnly {
			t.Fatalf("claimed %+v", got)
		}
	}
	last := claim("new", 2, 2)
	changed, unknown, elsewhere := claim("new", 2, 2), last, last
	changed.Systems[0].Fingerprint, unknown.Look, elsewhere.Drawer = "v1:bb", "feed", set.Sealed
	for refusal, r := range map[string]Request{
		"already used for shard 1/2 of new": claim("new", 1, 2),
		"cover new, old, third":             claim("third", 1, 2),
		"in 2 shards, not 3":                claim("new", 3, 3),
		"in 2 shards, not 1":                claim("new", 0, 0),
		"new has changed":                   changed,
		"no reserved look":                  unknown,
		"reserved for heldout":              elsewhere,
	} {
		wantError(t, spend(t, dir, r), fault.Refusal, refusal)
	}
	t.Setenv("GOLDSET_NOW", "2026-06-03")
	wantError(t, spend(t, dir, last), fault.Refusal, "due for rotation")
	t.Setenv("GOLDSET_NOW", "2026-06-02")
	check(t, open(t, dir).Allow(last))
	write(t, dir, "heldout/cases.yaml", cases("h1"))
	wantError(t, spend(t, dir, last), fault.Refusal, "other cases")
	rotate(t, dir, "h3")
	wantError(t, spend(t, dir, last), fault.Refusal, "another rotation")
}

func TestAnOrdinaryLookCannotBeClaimed(t *testing.T) {
	dir, r := writeSet(t, t.TempDir(), ""), runOf("bot")
	look, err := open(t, dir).Spend(t.Context(), r)
	check(t, err)
	r.Look = look.ID
	wantError(t, spend(t, dir, r), fault.Refusal, "no reserved look")
}

func TestUnreadableEventIsNoFreeLook(t *testing.T) {
	const head = `{"format": 1, "id": "a1", "time": "2026-06-01T00:00:00Z", `
	for content, want := range map[string]string{
		``:                                   "damaged",
		`{}`:                                 "damaged",
		`<<<<<<< HEAD`:                       "damaged",
		head + `"kind": "look"}`:             "what every look has",
		head + `"kind": "peek"}`:             `"peek" is not known`,
		`{"format": 2, "id": {"is": "new"}}`: "install a newer goldset",
		`{"time": "noon", "format": 2}`:      "install a newer goldset",
	} {
		dir := writeSet(t, t.TempDir(), "")
		write(t, dir, "ledger/x.json", content)
		_, err := Open(t.Context(), load(t, dir))
		wantError(t, err, fault.BadInput, want)
		wantError(t, Lint(load(t, dir)).Err(), fault.BadInput, "ledger/x.json:1: ")
	}
}

func TestEventsAsEditorsAndCheckoutsLeaveThem(t *testing.T) {
	dir := writeSet(t, t.TempDir(), "")
	check(t, spend(t, dir, runOf("bot")))
	e := open(t, dir).Events()[0]
	write(t, dir, e.Path(), "\ufeff"+strings.ReplaceAll(string(e.Content()), "\n", "\r\n"))
	write(t, dir, "ledger/copy.json", string(e.Content()))
	write(t, dir, "ledger/README.md", "Do not edit.")
	write(t, dir, "ledger/._copy.json", "\x00")
	wantUsed(t, dir, 1)
}

func TestFork(t *testing.T) {
	dir, other := writeSet(t, t.TempDir(), ""), writeSet(t, t.TempDir(), "")
	rotate(t, dir, "h3")
	merged := rotate(t, other, "h4")
	write(t, dir, merged.Path(), string(merged.Content()))
	if problems := Lint(load(t, dir)); len(problems) != 1 || problems[0].Rule != ruleFork {
		t.Fatalf("got %v", problems)
	}
	wantError(t, spend(t, dir, runOf("bot")), fault.Refusal, "one parent")
	rotate(t, dir, "h5")
	check(t, Lint(load(t, dir)).Err())
	check(t, spend(t, dir, runOf("bot")))
}

func TestSpentCasesStayOut(t *testing.T) {
	for name, back := range map[string]string{
		"reworded": strings.Replace(cases("h1"), "question", "query", 1),
		"renamed":  strings.Replace(cases("h1"), "id: h1", "id: fresh", 1),
	} {
		dir := writeSet(t, t.TempDir(), "")
		rotate(t, dir, "h3")
		write(t, dir, "heldout/back.yaml", back)
		if problems := Lint(load(t, dir)); len(problems) != 1 || problems[0].Rule != ruleSpent ||
			problems[0].File != "heldout/back.yaml" {
			t.Errorf("%s: got %v", name, problems)
		}
		wantError(t, spend(t, dir, runOf("bot")), fault.Refusal, "was demoted on 2026-06-01")
	}
}

func TestAccessIsNoLook(t *testing.T) {
	dir := writeSet(t, t.TempDir(), "")
	check(t, open(t, dir).RecordAccess(t.Context(), set.Dev, "labelling"))
	check(t, open(t, dir).RecordAccess(t.Context(), set.Heldout, "labelling"))
	if events := open(t, dir).Events(); len(events) != 1 || events[0].Kind != KindAccess || events[0].Who != "tester" {
		t.Errorf("got %+v", events)
	}
	wantUsed(t, dir, 0)
}

func TestLookInCIWarns(t *testing.T) {
	t.Setenv("CI", "true")
	l := open(t, writeSet(t, t.TempDir(), ""))
	_, err := l.Spend(t.Context(), runOf("bot"))
	check(t, err)
	wantWarning(t, l, "will be lost")
}
