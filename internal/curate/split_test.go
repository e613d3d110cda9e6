package curate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const drawersArchive = `-- goldset.yaml --
format: 1
name: support
-- heldout/cases.yaml --
- {id: parcel, input: My parcel was left in the rain outside the wrong house and every book in it is ruined,
  capability: c, must: [ok]}
- {id: wet, variant_of: parcel, input: Wet books, reviewed_by: support-lead}
- {id: other, input: Where is my order, capability: c, must: [ok]}
-- inbox/cases.yaml --
- {id: copy, input: Where is my order, capability: c, must: [fine]}
- {id: twin, input: My parcel was left in the rain outside the wrong house and every shoe in it is ruined,
  capability: c, must: [ok]}
`

// lockedDrawers returns a locked set, and leaves its key at hand.
func lockedDrawers(t *testing.T) string {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOLDSET_IDENTITY", key.String())
	dir := testkit.Tree(t, drawersArchive)
	if err := set.Update(dir,
		func(tx *set.Tx) error { return tx.SetHeader([]string{key.Recipient().String()}, "recipients") }); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSplitFindsTwinsOfEncryptedCases(t *testing.T) {
	dir := lockedDrawers(t)
	report, err := Split(dir, SplitOptions{Dev: 1, DryRun: true})
	if err != nil || report.Heldout != 2 || len(report.Warnings) != 0 {
		t.Errorf("with the key: %+v, %v", report, err)
	}
	t.Setenv("GOLDSET_IDENTITY", "")
	report, err = Split(dir, SplitOptions{Dev: 1})
	if err != nil || report.Heldout != 1 || len(report.Warnings) != 1 {
		t.Errorf("without it: %+v, %v", report, err)
	}
}

func TestNothingLeavesALockedDrawerWithoutTheKey(t *testing.T) {
	dir := lockedDrawers(t)
	t.Setenv("GOLDSET_IDENTITY", "")
	_, rotateErr := Rotate(t.Context(), dir, RotateOptions{Drawer: set.Heldout, Force: true})
	_, burnErr := Burn(dir, []string{"parcel"}, "seen")
	_, revealErr := reveal(dir, []string{"parcel"}, "run")
	for _, err := range []error{rotateErr, burnErr, revealErr} {
		if fault.KindOf(err) != fault.Refusal {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, set.LedgerDir)); err == nil {
		t.Error("the ledger has an event")
	}
}

func TestRevealMovesTheFamilyOnceAndBurnsNothing(t *testing.T) {
	dir := lockedDrawers(t)
	for _, want := range [][]string{{"parcel", "wet"}, {}} {
		if moved, err := reveal(dir, []string{"wet"}, "bot-1"); err != nil || !slices.Equal(moved, want) {
			t.Fatalf("moved %q, %v; want %q", moved, err, want)
		}
	}
	s, err := set.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if c := s.Case("wet"); c.Drawer != set.Dev || c.Encrypted() || c.Burned != nil || s.Header.Version != 2 {
		t.Errorf("version %d has %+v", s.Header.Version, c)
	}
	l, err := ledger.OpenLocal(s)
	if err != nil {
		t.Fatal(err)
	}
	if events := l.Events(); len(events) != 1 || events[0].Run != "bot-1" || events[0].Cases[1].From != set.Heldout {
		t.Errorf("the ledger has %+v", events)
	}
}

func BenchmarkSplit(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var cases strings.Builder
			for i := range n {
				fmt.Fprintf(&cases,
					`{"id": "c%[1]d", "input": "Where is order %[1]d?", "capability": "k%[2]d", "must": [{"contains": "%[1]d"}]}`+"\n",
					i, i%8)
			}
			for b.Loop() {
				dir := testkit.Tree(b, "-- goldset.yaml --\nformat: 1\nname: large\n")
				if err := disk.Write(filepath.Join(dir, "inbox", "cases.jsonl"), []byte(cases.String())); err != nil {
					b.Fatal(err)
				}
				if report, err := Split(dir, SplitOptions{Dev: 25, Heldout: 15}); err != nil || report.Heldout != n*15/40 {
					b.Fatalf("%+v, %v", report, err)
				}
			}
		})
	}
}
