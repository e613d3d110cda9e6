package set

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/goldset/goldset/internal/testkit"
)

// snapshot is the files of a set that git would see, by name.
type snapshot map[string]string

func snapshotOf(tb testing.TB, dir string) snapshot {
	files := snapshot{}
	for _, file := range txtar.Parse([]byte(tree(tb, dir, false))).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// restore makes dir hold these files, and with clean no others.
func (s snapshot) restore(tb testing.TB, dir string, clean bool) {
	for name := range snapshotOf(tb, dir) {
		if _, kept := s[name]; clean && !kept {
			must(tb, os.Remove(filepath.Join(dir, name)))
		}
	}
	for name, content := range s {
		write(tb, dir, name, content)
	}
}

const casesPerSet = 8

// anySet returns a set, and a change that moves some of its cases towards dev.
func anySet(r *rand.Rand) (archive string, change func(*Tx) error) {
	order := []Drawer{Dev, Heldout, Sealed, Inbox}
	files, moves := map[string]string{}, map[string]Drawer{}
	for i := range casesPerSet {
		id, from, capability := fmt.Sprint("case", i), r.IntN(len(order)), "pq"[r.IntN(2)]
		files[fmt.Sprintf("%s/%c.yaml", order[from], capability)] +=
			fmt.Sprintf("- {id: %s, input: x, must: y, capability: %c}\n", id, capability)
		moves[id] = order[r.IntN(from+1)]
	}
	archive = plainHeader
	for _, name := range slices.Sorted(maps.Keys(files)) {
		archive += "-- " + name + " --\n" + files[name]
	}
	branchable, logged := r.IntN(2) == 0, r.IntN(2) == 0
	return archive, func(tx *Tx) (err error) {
		tx.Branchable = func() bool { return branchable }
		tx.RaiseVersion()
		tx.WriteFile(LocalDir+"/records", []byte("{}\n"))
		if logged {
			tx.WriteFile("ledger/event.json", []byte("{}\n"))
		}
		for _, id := range slices.Sorted(maps.Keys(moves)) {
			err = cmp.Or(err, tx.Move(id, moves[id]))
		}
		return err
	}
}

func TestNothingAfterAKillLosesACase(t *testing.T) {
	testkit.Slow(t)
	outcomes := map[string]int{}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		archive, change := anySet(r)
		dir := testkit.Tree(t, archive)
		before := snapshotOf(t, dir)
		copies := crashes(t, dir, change)
		after := snapshotOf(t, dir)
		for step, crashed := range copies {
			killed := snapshotOf(t, crashed)
			_, unplanned := os.Stat(filepath.Join(crashed, planFile))
			action := disturb(t, r, crashed, before, killed)
			t.Logf("seed %d, step %d: %s", seed, step, action)
			outcome := checkRecovery(t, crashed, before, after)
			if outcome == "reported" && (action == "nothing" || action == "reset and clean") {
				t.Fatalf("a whole set has errors: %s", findings(t, crashed))
			}
			outcomes[outcome]++

			// Popping the stash, or going back to the branch, lets a journal that was kept be finished.
			if newJournal(crashed).pending() && unplanned == nil {
				killed.restore(t, crashed, true)
				open(t, crashed)
				if !maps.Equal(snapshotOf(t, crashed), after) {
					t.Fatalf("not finished:\n%s", tree(t, crashed, true))
				}
			}
		}
	}
	for _, outcome := range []string{"finished", "not applied", "reported"} {
		if outcomes[outcome] < 10 {
			t.Errorf("outcomes: %v", outcomes)
		}
	}
}

// disturb does to the files what a person or git might do next, and names that.
func disturb(t *testing.T, r *rand.Rand, dir string, before, killed snapshot) string {
	edited := func(files snapshot) snapshot {
		names := slices.Sorted(maps.Keys(files))
		files = maps.Clone(files)
		files[names[r.IntN(len(names))]] += "# edited\n"
		return files
	}
	actions := []string{"nothing", "reset", "reset and clean", "check out", "edit"}
	action := actions[r.IntN(len(actions))]
	switch action {
	case "reset", "reset and clean":
		before.restore(t, dir, action != "reset")
	case "check out":
		edited(before).restore(t, dir, true)
	case "edit":
		edited(killed).restore(t, dir, true)
	}
	return action
}

// checkRecovery loads the set, which must then be whole or say that it is not, and names the outcome.
func checkRecovery(t *testing.T, dir string, before, after snapshot) string {
	found := snapshotOf(t, dir)
	s, problems, err := Load(dir)
	must(t, err)
	now, all := snapshotOf(t, dir), tree(t, dir, false)
	for i := range casesPerSet {
		if !strings.Contains(all, fmt.Sprintf("{id: case%d,", i)) {
			t.Fatalf("case%d is lost:\n%s", i, all)
		}
	}
	if strings.Contains(all, "# edited") != strings.Contains(fmt.Sprint(found), "# edited") {
		t.Fatalf("the edit is lost:\n%s", all)
	}
	kept := newJournal(dir).pending()
	switch {
	case kept && !maps.Equal(now, found):
		t.Fatalf("a journal that does not fit changed the files:\n%s", all)
	case problems.Err() != nil:
		return "reported"
	case kept && Recover(dir) == "":
		t.Fatalf("a journal is passed over in silence:\n%s", all)
	}
	for outcome, files := range map[string]snapshot{"not applied": before, "finished": after} {
		whole := t.TempDir()
		files.restore(t, whole, true)
		if drawersOf(open(t, whole)) == drawersOf(s) {
			return outcome
		}
	}
	t.Fatalf("half a change, and no error:\n%s", all)
	return ""
}

func drawersOf(s *Set) (text string) {
	for i := range casesPerSet {
		text += " " + string(s.Case(fmt.Sprint("case", i)).Drawer)
	}
	return text
}

// The first release wrote files in the order of their names, and here it has got as far as the header.
func TestJournalOfTheFirstRelease(t *testing.T) {
	const a, b = "- {id: a, input: x, must: y, capability: p}\n", "- {id: b, input: z, must: y, capability: p}\n"
	const header = "format: 1\nname: t\n"
	stopped := func(headerNow string) string {
		dir := t.TempDir()
		snapshot{
			HeaderFile: headerNow, "heldout/p.yaml": a, "inbox/p.yaml": b, journalDir + "/2": b,
			planFile: fmt.Sprintf(`{"format": 1, "files": [
				{"name": "dev/p.yaml", "before": "", "after": %q}, {"name": "goldset.yaml", "before": %q, "after": %q},
				{"name": "heldout/p.yaml", "before": %[1]q, "after": %[4]q},
				{"name": "inbox/p.yaml", "before": %[4]q, "after": ""}]}`,
				Sum([]byte(a)), Sum([]byte(header)), Sum([]byte(header+"version: 2\n")), Sum([]byte(b))),
		}.restore(t, dir, false)
		return dir
	}
	dir := stopped(header + "version: 2\n")
	write(t, dir, "dev/p.yaml", a)
	equal(t, summary(open(t, dir)), "2 a:dev/p.yaml b:heldout/p.yaml")

	reset := stopped(header)
	equal(t, summary(open(t, reset)), "1 b:inbox/p.yaml a:heldout/p.yaml")
	must(t, Update(reset, func(tx *Tx) error { return tx.Add(Dev, newCase("c", "p")) }))
	equal(t, summary(open(t, reset))+Recover(reset), "1 b:inbox/p.yaml c:dev/p.yaml a:heldout/p.yaml")
}
