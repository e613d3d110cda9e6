package set

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

const (
	undoHeader = "format: 1\nname: shop\nversion: 1\ncapabilities:\n  refunds: By the rules # the big one\n"
	undoInbox  = `- id: other
  input: Hello

# from a ticket
- id: late
  input: Money back?
  must:
    # the legal wording
    - contains: 30 days # see the terms
    - Is polite
  capability: refunds
`
)

func TestUndoPutsBackTheTextAndLeavesTheRest(t *testing.T) {
	dropFirst := func(c *Case) { c.Must = c.Must[1:] }
	for name, change := range map[string]func(*Tx) error{
		"edit":   func(tx *Tx) error { return tx.Edit("late", dropFirst) },
		"remove": func(tx *Tx) error { return tx.Remove("late") },
		"move":   func(tx *Tx) error { return tx.Move("late", Dev) },
		"add":    func(tx *Tx) error { return tx.Add(Inbox, Case{ID: "new", Input: `"Hi"`, Capability: "refunds"}) },
		"header": func(tx *Tx) error {
			return cmp.Or(tx.SetHeader("lead", "owner"), tx.SetHeader("Other", "capabilities", "refunds"))
		},
	} {
		dir := testkit.Tree(t, "-- goldset.yaml --\n"+undoHeader+"-- inbox/refunds.yaml --\n"+undoInbox)
		var undo *Undo
		err := cmp.Or(
			Update(dir, func(tx *Tx) error {
				undo = tx.Undo()
				tx.RaiseVersion()
				return change(tx)
			}),
			Update(dir, func(tx *Tx) error { return tx.Edit("other", func(c *Case) { c.Input = `"Bye"` }) }),
			Update(dir, func(tx *Tx) error { return tx.TakeBack(undo) }),
		)
		header, _ := os.ReadFile(filepath.Join(dir, HeaderFile))
		inbox, _ := os.ReadFile(filepath.Join(dir, "inbox", "refunds.yaml"))
		got := strings.ReplaceAll(string(header)+string(inbox), "\n\n", "\n")
		want := strings.NewReplacer("version: 1", "version: 3", "Hello", "Bye", "\n\n", "\n").Replace(undoHeader + undoInbox)
		if err != nil || strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
		if Update(dir, func(tx *Tx) error { return tx.TakeBack(undo) }) == nil {
			t.Errorf("%s was undone twice", name)
		}
	}
}
