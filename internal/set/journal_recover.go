package set

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

// A commit here is the journal's write of several files at once, and not git's.

// loadBetweenCommits never returns half of a commit. Unless it meets one, it takes no lock and writes nothing.
func loadBetweenCommits(dir string) (*Set, Problems, error) {
	j := newJournal(dir)
	before, _ := j.ReadFile(generationFile)
	if !j.pending() {
		s, problems, err := LoadFrom(dir, j.folder)
		if after, _ := j.ReadFile(generationFile); bytes.Equal(before, after) {
			return s, problems, err
		}
	}
	if unlock, err := j.lock(commitLock); err == nil {
		defer unlock()
		_, _ = j.recover() // what cannot be finished on disk is finished in memory
	}
	left, err := j.inspect()
	if err != nil {
		return nil, nil, err
	}
	s, problems, err := LoadFrom(dir, overlay{j.folder, left.toWrite()})
	return s, append(left.problems(), problems...), err
}

// Recover finishes a change that a stopped command left, if it can. It returns a warning if it cannot and the
// files hold no part of it, as after a reset or on another branch. Otherwise it returns "".
func Recover(dir string) string {
	dir, err := Find(dir)
	if err != nil {
		return ""
	}
	left, err := newJournal(dir).lockAndRecover()
	if err != nil || left.fits() || len(left.written) > 0 {
		return ""
	}
	return fmt.Sprintf("a command was stopped while it wrote, and %s changed since, so its change is not applied; "+
		"it waits in %s until you delete that or change the set again", phrase.List(left.changed, mostNamed), journalDir)
}

const mostNamed = 5

func (j journal) pending() bool {
	_, err := os.Lstat(j.path(journalDir))
	return err == nil
}

// lockAndRecover is recover for a caller that lacks the journal's lock.
func (j journal) lockAndRecover() (unfinishedCommit, error) {
	if !j.pending() {
		return unfinishedCommit{}, nil
	}
	unlock, err := j.lock(commitLock)
	if err != nil {
		return unfinishedCommit{}, err
	}
	defer unlock()
	return j.recover()
}

// recover finishes a commit that was cut short, if it fits. One that does not is kept,
// since it fits again once a stash is popped or its branch is checked out.
func (j journal) recover() (unfinishedCommit, error) {
	left, err := j.inspect()
	if err != nil || !left.fits() {
		return left, err
	}
	return unfinishedCommit{}, j.apply(left.plan)
}

// unfinishedCommit is a commit that was cut short, held against the files as they are now.
type unfinishedCommit struct {
	plan
	waiting map[string][]byte // what is still to be written; nil bytes remove a file
	written []string          // the files that are as the commit wrote them
	changed []string          // the files that are not as the commit left them
}

// fits reports whether finishing the commit would give exactly the files that it planned.
func (r unfinishedCommit) fits() bool { return len(r.changed) == 0 }

func (r unfinishedCommit) toWrite() map[string][]byte {
	if r.fits() {
		return r.waiting
	}
	return nil
}

// problems has an error if the files hold half of a commit that cannot be finished.
func (r unfinishedCommit) problems() Problems {
	if r.fits() || len(r.written) == 0 {
		return nil
	}
	message := fmt.Sprintf("a command was stopped after it wrote %s, and %s changed since, so the set holds half of "+
		"its change; undo what changed, and the next command finishes it; or undo what it wrote (with git: "+
		"restore and clean); or mend the set by hand from the files in %s, and delete that folder",
		phrase.List(r.written, mostNamed), phrase.List(r.changed, mostNamed), journalDir)
	return Problems{fileError(ruleInterrupted, planFile, 1, message)}
}

// inspect compares the journal with the files. It returns the zero value if the commit never started, or has ended.
func (j journal) inspect() (unfinishedCommit, error) {
	p, err := j.readPlan()
	if err != nil {
		return unfinishedCommit{}, err
	}
	left := unfinishedCommit{plan: p, waiting: map[string][]byte{}}
	for i, file := range p.Files {
		now, err := j.current(file.Name)
		if err != nil {
			return unfinishedCommit{}, err
		}
		// Putting a file in place takes it out of the journal, so after a git reset it cannot be written again.
		staged, err := os.ReadFile(j.staged(i))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unfinishedCommit{}, err
		}
		if now != file.After && (staged != nil || file.After == "") {
			left.waiting[file.Name] = staged
		}
		switch {
		case now != file.After && (now != file.Before || digestOfFile(staged) != file.After):
			left.changed = append(left.changed, file.Name)
		case file.After != "" && staged == nil && !file.local(): // no reset takes back a local file
			left.written = append(left.written, file.Name)
		}
	}
	if len(left.waiting) == 0 {
		return unfinishedCommit{}, nil
	}
	return left, nil
}

func (j journal) readPlan() (plan, error) {
	var p plan
	data, err := j.ReadFile(planFile)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	usable := json.Unmarshal(data, &p, doc.V1) == nil && p.Format == 1
	for _, file := range p.Files {
		usable = usable && j.mayWrite(file.Name)
	}
	if !usable {
		return p, fault.Bad("%s holds a change that was cut short, and cannot be finished", journalDir).
			WithHint("plan.json there lists the files in the order of their numbers; put them in place, and delete the folder")
	}
	return p, nil
}

// mayWrite reports whether a file lies in the set, links followed, and outside hidden
// folders such as .git. A journal may have come with a stranger's repository.
func (j journal) mayWrite(name string) bool {
	root, err := filepath.EvalSymlinks(j.dir)
	if err != nil || !fs.ValidPath(name) {
		return false
	}
	inside, err := filepath.Rel(root, followLinks(j.path(name)))
	inside = filepath.ToSlash(inside)
	return err == nil && (!strings.HasPrefix(inside, ".") || strings.HasPrefix(inside, LocalDir+"/"))
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) string {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		return linked
	}
	return filepath.Join(followLinks(filepath.Dir(path)), filepath.Base(path))
}
