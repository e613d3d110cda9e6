package ledger

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestSharingLeavesTheCheckoutAlone(t *testing.T) {
	remote, a, b := clones(t, "2")
	write(t, a, "staged.txt", "work in progress")
	runGit(t, a, "add", "staged.txt")
	state := func() string {
		return runGit(t, a, "rev-parse", "HEAD") + runGit(t, a, "ls-files", "--stage") + runGit(t, a, "branch") +
			runGit(t, a, "for-each-ref", "refs/goldset/scratch")
	}
	before := state()
	check(t, spend(t, b, runOf("bot")))
	check(t, spend(t, a, runOf("bot")))
	wantError(t, spend(t, b, runOf("bot")), fault.Refusal, "2 of 2 looks")
	if after := state(); after != before {
		t.Errorf("the checkout went from\n%s\nto\n%s", before, after)
	}
	if files := strings.Fields(runGit(t, remote, "ls-tree", "-r", "--name-only", branchName)); len(files) != 2 ||
		!strings.HasPrefix(files[0], "ledger/20260601T000000Z-look-") {
		t.Errorf("the branch holds %q", files)
	}
	runGit(t, remote, "fsck", "--strict")
}

func TestLostRaceIsDecidedAgain(t *testing.T) {
	testkit.Slow(t)
	for budget, want := range map[string]int{"1": 1, "2": 2} {
		_, a, b := clones(t, budget)
		l, raced := open(t, a), false
		_, err := l.record(t.Context(), func() (Event, error) {
			if !raced {
				raced = true
				check(t, spend(t, b, runOf("rival")))
			}
			return l.stamp(l.eventOf(runOf("bot"))), l.Allow(runOf("bot"))
		})
		if (err == nil) != (want == 2) {
			t.Errorf("with a budget of %s: %v", budget, err)
		}
		wantUsed(t, a, want)
		wantUsed(t, b, want)
	}
}

func TestUnreachableRemote(t *testing.T) {
	remote, a, b := clones(t, "5")
	check(t, spend(t, b, runOf("bot")))
	wantUsed(t, a, 1)
	check(t, os.Rename(remote, remote+".away"))

	l := open(t, a)
	wantWarning(t, l, "out of reach")
	wantUsed(t, a, 1)
	wantError(t, spend(t, a, runOf("bot")), fault.Refusal, "out of reach")
	_, err := l.PublishReveal(t.Context(), l.set.In(set.Heldout), "run")
	wantError(t, err, fault.Refusal, "out of reach")
	check(t, l.RecordAccess(t.Context(), set.Heldout, "labelling"))

	check(t, os.Rename(remote+".away", remote))
	check(t, spend(t, a, runOf("bot")))
	if events := open(t, b).Events(); len(events) != 3 || events[1].Kind != KindAccess {
		t.Errorf("the other clone has %+v", events)
	}
}

func TestRejectedPushIsNoLook(t *testing.T) {
	remote, a, _ := clones(t, "5")
	runGit(t, remote, "config", "receive.hideRefs", branchRef)
	wantError(t, spend(t, a, runOf("bot")), fault.Refusal, "may push")
	wantUsed(t, a, 0)
}

func TestPasswordStaysOutOfMessages(t *testing.T) {
	t.Setenv("GIT_ALLOW_PROTOCOL", "file") // so git gives up before it connects
	dir := writeSet(t, t.TempDir(), "heldout: {ledger_remote: 'https://ci:hunter2@git.invalid/set.git'}")
	runGit(t, dir, "init")
	err := spend(t, dir, runOf("bot"))
	if wantError(t, err, fault.Refusal, "https://git.invalid/set.git"); strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func TestAnotherClonesRotationChangesNoCount(t *testing.T) {
	testkit.Slow(t)
	_, a, b := clones(t, "2")
	check(t, spend(t, a, runOf("bot")))
	rotate(t, a, "h3")
	check(t, spend(t, a, runOf("bot")))
	check(t, spend(t, a, runOf("bot")))

	wantUsed(t, b, 1)
	wantWarning(t, open(t, b), "demoted 2 cases that this checkout still protects")
	check(t, spend(t, b, runOf("bot")))
	wantError(t, spend(t, b, runOf("bot")), fault.Refusal, "2 of 2 looks")
	wantUsed(t, a, 2)
}

func TestSetsDoNotMixAndKeepTheirLooksWhenMoved(t *testing.T) {
	_, a, b := clones(t, "2")
	const header = "heldout: {ledger_remote: origin}"
	twin := writeSet(t, filepath.Join(a, "évals", "twin one"), header)
	check(t, spend(t, twin, runOf("bot")))
	wantUsed(t, a, 0)
	check(t, spend(t, a, runOf("bot")))
	wantUsed(t, twin, 1)

	moved := writeSet(t, filepath.Join(b, "moved"), header)
	wantUsed(t, moved, 1)
	write(t, moved, set.HeaderFile, "format: 1\nname: another\n"+header)
	wantUsed(t, moved, 0)
}

func TestMistakingASetForMovedLeavesNoTrace(t *testing.T) {
	_, a, b := clones(t, "2")
	check(t, spend(t, writeSet(t, filepath.Join(a, "twin"), "heldout: {ledger_remote: origin}"), runOf("bot")))
	check(t, spend(t, b, runOf("bot")))
	wantUsed(t, a, 1)
}

func TestDeletedBranchIsRestored(t *testing.T) {
	remote, a, b := clones(t, "5")
	check(t, spend(t, b, runOf("bot")))
	wantUsed(t, a, 1)
	runGit(t, remote, "update-ref", "-d", branchRef)
	check(t, spend(t, a, runOf("bot")))
	if files := strings.Fields(runGit(t, remote, "ls-tree", "-r", "--name-only", branchName)); len(files) != 2 {
		t.Errorf("the branch holds %q", files)
	}
}

func TestNewerEventOnTheBranch(t *testing.T) {
	_, a, b := clones(t, "5")
	newer := Event{Format: 2, ID: "x", Kind: "novel"}
	commit, err := (&branch{set: load(t, a), root: a}).commit(t.Context(), []Event{newer})
	check(t, err)
	runGit(t, a, "push", "origin", commit+":"+branchRef)
	_, err = Open(t.Context(), load(t, b))
	wantError(t, err, fault.BadInput, newer.Path()+" on the branch goldset-ledger: the event has format 2")
}
