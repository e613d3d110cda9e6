package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/testkit"
)

// wholeCase has every field that lint asks for, and an input like no other's.
func wholeCase(id, capability string) string {
	return fmt.Sprintf("- id: %s\n  input: Where is parcel %x?\n  must: [{contains: soon}]\n  never: [{contains: lost}]\n"+
		"  capability: %s\n  critical: true\n  origin: {kind: traffic}\n  labelled_by: tester\n  verified: 2026-06-01\n",
		id, sha256.Sum256([]byte(id)), capability)
}

// committedSet is version 5 of a set in git, with that many cases in each drawer: a-dev-0, b-dev-1 and so on.
func committedSet(t testing.TB, counts map[string]int) user {
	u := user{t: t, dir: t.TempDir()}
	files := map[string]string{"goldset.yaml": "format: 1\nname: shop\nversion: 5\ncapabilities: {a: A, b: B}\n"}
	for drawer, count := range counts {
		for i := range count {
			capability := string("ab"[i%2])
			files[drawer+"/"+capability+".yaml"] += wholeCase(fmt.Sprintf("%s-%s-%d", capability, drawer, i), capability)
		}
	}
	u.writeFiles(files)
	u.git("init", "-b", "main")
	u.commitAll()
	return u
}

func (u user) commitAll() {
	u.git("add", "-A")
	u.git("commit", "-m", "Change the set")
}

func (u user) wantCounts(want string) {
	u.t.Helper()
	var list struct {
		Total struct{ Dev, Heldout, Inbox int }
	}
	u.exits(0, "list", "--summary", "--json").decode(&list)
	got := fmt.Sprintf("dev %d heldout %d inbox %d", list.Total.Dev, list.Total.Heldout, list.Total.Inbox)
	if got != want {
		u.t.Errorf("got %s, want %s", got, want)
	}
}

type placedCase struct {
	ID, Drawer, Digest, Capability string
	Critical                       bool
}

func (u user) placedCases() map[string]placedCase {
	u.t.Helper()
	var list struct{ Cases []placedCase }
	u.exits(0, "list", "--drawer", "all", "--json").decode(&list)
	cases := map[string]placedCase{}
	for _, c := range list.Cases {
		cases[c.ID] = c
	}
	return cases
}

// onBothBranches commits the work on the branches left and right, and returns how git's merge of them ended.
func (u user) onBothBranches(work func(side string)) outcome {
	u.t.Helper()
	for _, side := range []string{"right", "left"} {
		u.git("switch", "-c", side, "main")
		work(side)
		u.commitAll()
	}
	return u.launch("git", "merge", "right")
}

func (u user) replaceIn(name, old, replacement string) {
	u.put(name, strings.Replace(textOf(u.t, filepath.Join(u.dir, name)), old, replacement, 1))
}

func (u user) addCase(id string) {
	u.exits(0, "add", "--id", id, "--input", fmt.Sprintf("%x", sha256.Sum256([]byte(id))), "--capability", "a",
		"--must", "contains: soon", "--never", "contains: lost", "--critical", "--origin", "traffic")
}

func TestBranchesThatAddCasesMergeCleanly(t *testing.T) {
	testkit.Slow(t)
	works := map[string]func(u user, side string){
		"add": func(u user, side string) { u.addCase(side) },
		"add and split": func(u user, side string) {
			for i := range 3 {
				u.addCase(fmt.Sprint(side, i))
			}
			u.exits(0, "split")
		},
		"import": func(u user, side string) {
			sheet := filepath.Join(u.t.TempDir(), "new.csv")
			user{t: u.t}.put(sheet, fmt.Sprintf("input,expected,capability\nTurn %s,yes,a\nKeep %[1]s,no,b\n", side))
			u.exits(0, "import", sheet, "--drawer", "heldout")
		},
		"vary": func(u user, side string) {
			u.exits(0, "vary", "a-dev-0", "--kind", "context", "--count", "1", "--seed", fmt.Sprint(len(side)))
		},
	}
	for name, work := range works {
		for _, locked := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", locked ", locked), func(t *testing.T) {
				t.Parallel()
				u := committedSet(t, map[string]int{"dev": 2, "heldout": 2})
				if locked {
					key, err := age.GenerateX25519Identity()
					succeed(t, err)
					u.exits(0, "lock", "--recipient", key.Recipient().String(), "--inbox")
					u.commitAll()
					u.env = []string{"GOLDSET_IDENTITY=" + key.String()}
				}
				want := map[string]placedCase{}
				u.onBothBranches(func(side string) {
					work(u, side)
					maps.Copy(want, u.placedCases())
				}).wants(0)
				if got := u.placedCases(); !maps.Equal(got, want) || len(got) < 6 {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}

// Git takes a folder whose files have all moved for renamed, and would send new ones after them.
func TestNewCaseStaysInTheInboxThatAnotherBranchEmptied(t *testing.T) {
	u := committedSet(t, map[string]int{"inbox": 4})
	u.onBothBranches(func(side string) {
		if side == "left" {
			u.exits(0, "split", "--dev", "0")
		} else {
			u.addCase("new")
		}
	}).wants(0)
	u.wantCounts("dev 0 heldout 4 inbox 1")
}

func TestBranchesThatRaiseOneVersion(t *testing.T) {
	testkit.Slow(t)
	const finding = "version 6 is also another set"
	u := committedSet(t, map[string]int{"dev": 2})
	u.onBothBranches(func(side string) {
		u.put("dev/"+side+".yaml", wholeCase(side, "a"))
		u.replaceIn("goldset.yaml", "version: 5", "version: 6")
	}).wants(0)
	u.exits(1, "lint").wants(1, "goldset.yaml:3: error:", finding, "write version: 7 [version-reused]")

	u.git("reset", "--hard", "HEAD^")
	u.exits(0, "lint")
	u.git("merge", "--no-commit", "right")
	u.exits(1, "lint").wants(1, finding)

	u.commitAll()
	u.put("README.md", "Later work.\n")
	u.commitAll()
	u.exits(1, "lint").wants(1, finding)

	u.replaceIn("goldset.yaml", "version: 6", "version: 7")
	for _, since := range []string{"main", "right", "HEAD"} {
		u.exits(0, "lint", "--strict", "--since", since)
	}
	u.commitAll()
	u.exits(0, "lint", "--strict")
}

func TestBranchesThatRaiseToDifferentVersions(t *testing.T) {
	u := committedSet(t, map[string]int{"dev": 2})
	u.onBothBranches(func(side string) {
		u.put("dev/"+side+".yaml", wholeCase(side, "a"))
		u.replaceIn("goldset.yaml", "version: 5", "version: "+map[string]string{"left": "6", "right": "8"}[side])
	}).wants(1, "goldset.yaml")
	u.exits(1, "lint").wants(1, "git left a conflict here", "a version above those of both")
	u.git("checkout", "--ours", "goldset.yaml")
	u.exits(1, "lint").wants(1, "write version: 9")
}

func TestBranchesThatMakeTheSameSplit(t *testing.T) {
	u := committedSet(t, map[string]int{"inbox": 8})
	u.onBothBranches(func(side string) {
		u.put(side+".md", side)
		u.exits(0, "split")
	}).wants(0)
	u.exits(0, "lint", "--strict")
	u.wantCounts("dev 5 heldout 3 inbox 0")
}

func TestCaseThatBranchesDealToDifferentDrawers(t *testing.T) {
	u := committedSet(t, map[string]int{"inbox": 1})
	u.onBothBranches(func(side string) {
		u.exits(0, "split", map[string]string{"left": "--dev", "right": "--heldout"}[side], "0")
	})
	u.exits(1, "lint").wants(1, "keep only the one in dev", "[duplicate-id]")
}

func TestMergeThatChangesACase(t *testing.T) {
	testkit.Slow(t)
	appended := func(u user, name, id string) {
		u.put(name, textOf(u.t, filepath.Join(u.dir, name))+wholeCase(id, "a"))
	}
	t.Run("git follows a file to another drawer", func(t *testing.T) {
		u := committedSet(t, map[string]int{"inbox": 4})
		u.onBothBranches(func(side string) {
			if side == "left" {
				u.exits(0, "split", "--dev", "0")
			} else {
				appended(u, "inbox/a.yaml", "by-hand")
			}
		}).wants(0)
		u.exits(0, "lint").wants(0, "by-hand: the merge moved the case from inbox to heldout", "[changed-by-merge]")
	})
	t.Run("a conflict is resolved badly", func(t *testing.T) {
		u := committedSet(t, map[string]int{"inbox": 2})
		u.onBothBranches(func(side string) { appended(u, "inbox/a.yaml", side) }).wants(1)
		u.exits(1, "lint").wants(1, "inbox/a.yaml:10: error: git left a conflict here; keep each case whole")
		for _, marker := range []string{"<<<<<<< HEAD\n", "=======\n", ">>>>>>> right\n"} {
			u.replaceIn("inbox/a.yaml", marker, "")
		}
		u.exits(0, "lint").wants(0, "left: the merge changed the case")
		u.git("checkout", "--ours", "inbox/a.yaml")
		u.commitAll()
		u.exits(0, "lint").wants(0, "right: the merge lost the case", "git show HEAD^2:./inbox/a.yaml")
		appended(u, "inbox/a.yaml", "right")
		u.exits(0, "lint", "--strict")
	})
}
