package set

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// crashes returns the folder as a process killed before each step of the commit would leave it.
func crashes(tb testing.TB, dir string, change func(tx *Tx) error) []string {
	var copies []string
	j := newJournal(dir)
	j.step = func() {
		copies = append(copies, tb.TempDir())
		must(tb, os.CopyFS(copies[len(copies)-1], os.DirFS(dir)))
	}
	must(tb, j.update(change))
	return copies
}

func rotation(tx *Tx) error {
	tx.RaiseVersion()
	tx.WriteFile("ledger/event.json", []byte("{}\n"))
	return cmp.Or(tx.Move("a", Dev), tx.Move("b", Dev), tx.Move("c", Heldout))
}

const beforeRotation = plainHeader + `-- dev/p.yaml --
- {id: d, input: x, must: y, capability: p}
-- heldout/old.yaml --
- {id: a, input: x, must: y, capability: p}
- {id: b, input: x, must: y, capability: q}
-- inbox/new.yaml --
- {id: c, input: x, must: y, capability: p}
`

func TestKillAtAnyStepLeavesAllOrNothing(t *testing.T) {
	dir := testkit.Tree(t, beforeRotation)
	before := tree(t, dir, false)
	outcomes := map[string]int{}
	for _, crashed := range crashes(t, dir, rotation) {
		// A reader that cannot write sees the same as one that mends.
		j := newJournal(crashed)
		left, err := j.inspect()
		must(t, err)
		unmended, problems, err := LoadFrom(crashed, overlay{j.folder, left.toWrite()})
		must(t, cmp.Or(err, problems.Err()))
		mended := open(t, crashed)
		equal(t, summary(unmended), summary(mended))
		outcomes[tree(t, crashed, false)]++
		if newJournal(crashed).pending() {
			t.Error("the journal is still there")
		}
	}
	if len(outcomes) != 2 || outcomes[before] < 5 || outcomes[tree(t, dir, false)] < 5 {
		t.Errorf("outcomes: %v", outcomes)
	}
}

func summary(s *Set) string {
	text := fmt.Sprint(s.Header.Version)
	for _, c := range s.Cases {
		text += " " + c.ID + ":" + c.File
	}
	return text
}

func TestReadOnlyFolderWithAnUnfinishedCommit(t *testing.T) {
	dir := testkit.Tree(t, beforeRotation)
	copies := crashes(t, dir, rotation)
	crashed := copies[len(copies)-5]
	// Unlike permissions, this stops the superuser too.
	lock := filepath.Join(crashed, LocalDir, commitLock)
	must(t, cmp.Or(os.Remove(lock), os.Symlink(filepath.Join("no", "such"), lock)))
	equal(t, summary(open(t, crashed)), summary(open(t, dir)))
	if !newJournal(crashed).pending() {
		t.Error("the folder was written")
	}
}

func TestFileEditedDuringAnUpdateIsKept(t *testing.T) {
	dir := testkit.Tree(t, beforeRotation)
	var edited string
	refused(t, Update(dir, func(tx *Tx) error {
		write(t, dir, "dev/p.yaml", "# by hand\n")
		edited = tree(t, dir, false)
		return rotation(tx)
	}), "dev/p.yaml was changed while")
	equal(t, tree(t, dir, false), edited)
}

func TestJournalHoldsNoTextOfACaseBeingLocked(t *testing.T) {
	key := newKey(t)
	for _, crashed := range crashes(t, testkit.Tree(t, commented),
		func(tx *Tx) error { return tx.SetHeader([]string{key}, "recipients") }) {
		if local := tree(t, filepath.Join(crashed, LocalDir), true); strings.Contains(local, "secret") {
			t.Fatal(local)
		}
	}
}

func TestJournalCannotReachOutsideTheSet(t *testing.T) {
	for _, name := range []string{"../outside", ".git/hooks/pre-commit", "link/outside"} {
		dir := filepath.Join(t.TempDir(), "set")
		write(t, dir, HeaderFile, "format: 1\nname: t\n")
		write(t, dir, journalDir+"/0", "x")
		write(t, dir, planFile, fmt.Sprintf(`{"format": 1, "files": [{"name": %q, "after": %q}]}`, name, Sum([]byte("x"))))
		must(t, os.Symlink("..", filepath.Join(dir, "link")))
		_, err := Open(dir)
		refused(t, err, "cannot be finished")
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}

func TestWritersQueueAndReadersSeeWholeCommits(t *testing.T) {
	const writers, rounds = 4, 5
	dir := testkit.Tree(t, beforeRotation)
	var writing sync.WaitGroup
	for range writers {
		writing.Go(func() {
			for range rounds {
				if err := Update(dir,
					func(tx *Tx) error { return tx.Move("d", []Drawer{Inbox, Dev}[tx.RaiseVersion()%2]) }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { writing.Wait(); close(done) }()
	for reading := true; reading; {
		select {
		case <-done:
			reading = false
		default:
		}
		s, err := Open(dir)
		if err != nil || s.Case("d") == nil || (s.Case("d").Drawer == Dev) != (s.Header.Version%2 == 1) {
			<-done
			t.Fatalf("half a commit: %v", err)
		}
	}
	if version := open(t, dir).Header.Version; version != 1+writers*rounds {
		t.Errorf("version %d", version)
	}
}
