package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

// life-crash repeats what it was sent where only an error message would show it.
var _ = program("life-crash", func() {
	_, _ = io.Copy(os.Stderr, os.Stdin)
	os.Exit(1)
})

// life-judge passes everything, for a reason that quotes the whole question.
var _ = program("life-judge", func() {
	question, _ := io.ReadAll(os.Stdin)
	_ = json.NewEncoder(os.Stdout).Encode(
		map[string]string{"reason": strings.Join(secretPattern.FindAllString(string(question), -1), " "), "verdict": "yes"})
})

const lifeCases = 32

// life is a set in which every text of a case, and every output for it, holds the case's secret.
type life struct {
	user
	outside   string // a folder for what is not the set's: recorded replies, files to import
	recipient string
	failing   []string // on the candidate; nothing but its result sets the last one apart
}

func lifeID(n int) string { return fmt.Sprintf("case-%02d", n) }

func newLife(t *testing.T) life {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	l := life{user: user{t, t.TempDir(), []string{"GOLDSET_IDENTITY=" + key.String()}}, outside: t.TempDir(),
		recipient: key.Recipient().String()}
	l.write(filepath.Join(l.dir, set.HeaderFile), fmt.Sprintf(`format: 1
name: life
capabilities: {orders: Find an order, refunds: Give money back}
heldout: {budget: 3}
sealed: {budget: 2}
judge: grader
systems:
  old: {type: replay, file: %q}
  new: {type: replay, file: %q}
  crash: {type: command, command: [life-crash], version: '1'}
  grader: {type: command, command: [life-judge], version: '1'}
`, filepath.Join(l.outside, "old.jsonl"), filepath.Join(l.outside, "new.jsonl")))

	var cases, prompt, labels strings.Builder
	labels.WriteString("case,output,labeller,verdict\n")
	for n := range lifeCases {
		id := lifeID(n)
		input := fmt.Sprintf("Dear %[1]s my %[1]sa order %[1]sb is %[1]sc late %[1]sd and %[1]se lost", secretOf(id))
		fmt.Fprintln(&prompt, "Example:", input)
		fmt.Fprintf(&cases, `# A comment on %[2]s
- id: %[1]s
  input: %[4]s
  history: [{role: user, content: Earlier %[2]s}]
  state: {order: %[2]s}
  must: [{contains: Found %[2]s}]
  never: [{regex: 'Sorry %[2]s'}]
  solution: Found %[2]s
  wrong: [Sorry %[2]s, Found %[2]s and lost it]
  note: About %[2]s
  meta: {ticket: %[2]s}
  capability: %[3]s
  origin: {kind: traffic, date: 2026-01-05, ref: %[2]s}
  expires: 2026-05-01
`, id, secretOf(id), []string{"orders", "refunds"}[n%2], input)
		fmt.Fprintf(&labels, "%s,%s,first,pass\n%[1]s,%[2]s,second,fail\n", id, secretOf(id))
		if n%5 == 0 {
			fmt.Fprintf(&cases, "  files: {receipt: files/%s.txt}\n", id)
			l.write(filepath.Join(l.dir, "files", id+".txt"), "Receipt "+secretOf(id))
		}
	}
	l.write(filepath.Join(l.dir, "inbox", "cases.yaml"), cases.String())
	l.write(filepath.Join(l.outside, "import.jsonl"), `{"id": "case-00", "input": "Another question"}`+"\n")
	l.write(filepath.Join(l.outside, "labels.csv"), labels.String())
	l.write(filepath.Join(l.outside, "prompt.txt"), prompt.String())
	l.record("old")
	l.record("new")
	l.commit()
	return l
}

// commit gives diff and lint a past in which every case was plain. The repository is
// kept outside, as nothing can take a text out of git's history.
func (l *life) commit() {
	l.env = append(l.env, "GIT_DIR="+filepath.Join(l.outside, "git"), "GIT_WORK_TREE="+l.dir)
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Start"}} {
		if _, err := (git.Command{Dir: l.dir, Env: append(environment(), l.env...)}).Output(l.t.Context(),
			args...); err != nil {
			l.t.Fatal(err)
		}
	}
}

func (l life) write(path, content string) {
	l.t.Helper()
	if err := disk.Write(path, []byte(content)); err != nil {
		l.t.Fatal(err)
	}
}

// record writes a system's replies, which are right but for the given cases.
func (l life) record(system string, failing ...string) {
	var replies strings.Builder
	for n := range lifeCases {
		id, word := lifeID(n), "Found"
		if slices.Contains(failing, id) {
			word = "Sorry"
		}
		fmt.Fprintf(&replies, `{"id": %q, "output": "%s %s", "tool_calls": [{"name": "find", "args": {"order": %[3]q}}], `+
			`"context": [{"id": "d", "text": %[3]q}]}`+"\n", id, word, secretOf(id))
	}
	l.write(filepath.Join(l.outside, system+".jsonl"), replies.String())
}

// ids returns the cases of the drawers, read without the key.
func (l life) ids(drawers ...set.Drawer) (ids []string) {
	l.t.Helper()
	s, err := set.Open(l.dir)
	if err != nil {
		l.t.Fatal(err)
	}
	for _, c := range s.Cases {
		if slices.Contains(drawers, c.Drawer) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (l life) edit(id string, change func(*set.Case)) {
	l.t.Helper()
	if err := set.Update(l.dir, func(tx *set.Tx) error { return tx.Edit(id, change) }); err != nil {
		l.t.Fatal(err)
	}
}

// step runs a command of the story, which must keep the secrets like any other.
func (l life) step(code int, args ...string) outcome {
	l.t.Helper()
	o := l.exits(code, args...)
	for _, leak := range l.leaks(o.stdout + o.stderr) {
		l.t.Errorf("goldset %q: %s", args, leak)
	}
	return o
}

func (l life) gate(code int, decision string, used int) {
	l.t.Helper()
	var gate struct{ Decision string }
	l.step(code, "gate", "old", "new", "--margin", "0.5", "--json").decode(&gate)
	if got := l.looksUsed(); gate.Decision != decision || got != used {
		l.t.Fatalf("the gate decided %q and %d looks are used; want %q and %d", gate.Decision, got, decision, used)
	}
}

func TestLifeOfASet(t *testing.T) {
	testkit.Slow(t)
	l := newLife(t)
	few, many := l.attempts()
	l.sweep(t, "inbox", few)

	l.step(0, "split", "--dev", "6", "--heldout", "12", "--sealed", "2", "--keep", "12")
	heldout := l.ids(set.Heldout)
	critical, ordinary := heldout[0], heldout[len(heldout)-1]
	l.edit(critical, func(c *set.Case) { c.Critical = true })
	l.edit(heldout[1], func(c *set.Case) {
		c.Must = append(c.Must, condition.Condition{Kind: condition.Judge, Text: "Is kind about " + secretOf(c.ID)})
	})
	l.record("new", critical, ordinary)
	l.failing = []string{critical, ordinary}
	l.step(0, "run", "old")
	l.step(0, "run", "new", "--drawer", "heldout") // its trials are plain until the lock
	l.sweep(t, "split", many)

	l.step(0, "lock", "--recipient", l.recipient)
	l.step(0, "vary", heldout[2], "--kind", "casing")
	heldout = l.ids(set.Heldout)
	l.step(3, "run", "crash", "--drawer", "sealed", "--reason", "release")
	l.sweep(t, "lock", few)

	l.gate(1, "fail", 1) // this version's failure is on record, so no look is spent
	for i, id := range l.ids(set.Dev)[:2] {
		l.record("new", critical, ordinary, id)
		l.gate(1, "fail", 2+i)
	}
	l.step(4, "gate", "old", "new")
	l.sweep(t, "refusal", few)

	if o := l.step(0, "show", "new", "--reveal", "critical"); !strings.Contains(o.stdout, secretOf(critical)) {
		t.Errorf("the revealed failure is not shown:\n%s", o.stdout)
	}
	if left := l.ids(set.Heldout); len(left) != len(heldout)-1 || slices.Contains(left, critical) {
		t.Fatalf("after revealing %s, heldout has %q", critical, left)
	}
	l.sweep(t, "reveal", few)

	l.step(0, "rotate")
	if left := l.ids(set.Heldout); len(left) != 12 || slices.Contains(left, ordinary) {
		t.Fatalf("after the rotation, heldout has %q", left)
	}
	l.sweep(t, "rotate", few)

	l.gate(1, "fail", 0) // the revealed critical case blocks from dev, and no look is spent
	l.failing = l.ids(set.Heldout)[11:]
	l.record("new", l.failing...)
	l.gate(0, "pass", 1)
	l.sweep(t, "gate", many)
}
