package set

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/fault"
)

// loadSettled loads a set as it is between two commits. It takes no lock and
// writes nothing unless it meets one.
func loadSettled(dir string) (*Set, Problems, error) {
	j := newJournal(dir)
	before, _ := j.ReadFile(generationFile)
	if !j.pending() {
		s, problems, err := LoadFrom(dir, j.folder)
		if after, _ := j.ReadFile(generationFile); bytes.Equal(before, after) {
			return s, problems, err
		}
	}
	if unlock, err := j.lock(); err == nil {
		defer unlock()
		if j.recover() == nil {
			return LoadFrom(dir, j.folder)
		}
	}
	finished, err := j.finishedInMemory()
	if err != nil {
		return nil, nil, err
	}
	return LoadFrom(dir, finished)
}

func (j journal) pending() bool {
	_, err := os.Lstat(j.path(journalDir))
	return err == nil
}

// settle finishes or drops a commit that was cut short.
func (j journal) settle() error {
	if !j.pending() {
		return nil
	}
	unlock, err := j.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return j.recover()
}

func (j journal) recover() error {
	p, err := j.readPlan()
	if err != nil {
		return err
	}
	if len(p.Files) == 0 {
		return j.discard()
	}
	return j.apply(p)
}

// readPlan returns no files if there is nothing to finish: the commit never
// started, or one of its files was edited before any had been written.
func (j journal) readPlan() (plan, error) {
	var p plan
	data, err := j.ReadFile(planFile)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	unusable := fault.Bad("%s holds a change that was cut short, and cannot be finished", journalDir).
		WithHint("plan.json there lists the files in the order of their numbers; put them in place, and delete the folder")
	if json.Unmarshal(data, &p) != nil || p.Format != 1 {
		return p, unusable
	}
	started, edited := false, false
	for i, file := range p.Files {
		if !j.owns(file.Name) {
			return p, unusable
		}
		now, err := j.current(file.Name)
		if err != nil {
			return p, err
		}
		_, missing := os.Stat(j.staged(i))
		started = started || file.After != "" && (missing != nil || now == file.After) || file.After == "" && now == ""
		edited = edited || now != file.Before
	}
	if edited && !started {
		p.Files = nil
	}
	return p, nil
}

// owns reports whether a file lies in the set, links followed, and outside hidden
// folders such as .git. A journal may have come with a stranger's repository.
func (j journal) owns(name string) bool {
	root, err := filepath.EvalSymlinks(j.dir)
	if err != nil || !fs.ValidPath(name) {
		return false
	}
	for at, rest := j.path(name), ""; ; at, rest = filepath.Dir(at), filepath.Join(filepath.Base(at), rest) {
		if linked, err := filepath.EvalSymlinks(at); err == nil {
			inside, err := filepath.Rel(root, filepath.Join(linked, rest))
			inside = filepath.ToSlash(inside)
			return err == nil && (!strings.HasPrefix(inside, ".") || strings.HasPrefix(inside, LocalDir+"/"))
		}
	}
}

// finishedInMemory is for a folder that cannot be written.
func (j journal) finishedInMemory() (Source, error) {
	p, err := j.readPlan()
	finished := overlay{j.folder, map[string][]byte{}}
	for i, file := range p.Files {
		data, missing := os.ReadFile(j.staged(i))
		switch now, _ := j.current(file.Name); {
		case missing != nil && file.After != "", now == file.After:
		case now == file.Before:
			finished.changed[file.Name] = data
		case file.After != "":
			finished.changed[file.Name+interruptedSuffix] = data
		}
	}
	return finished, err
}
