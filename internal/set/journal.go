package set

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// A commit puts the new content of every file in the journal, then a plan that
// names them, and then moves them into place. Until the plan is there nothing has
// changed; from then on anyone can finish the job, while it still fits the files.
// Old content is never copied, so locking leaves no plain text behind.
const (
	journalDir        = LocalDir + "/journal"
	planFile          = journalDir + "/plan.json"
	generationFile    = LocalDir + "/generation" // changes before any file does
	setLock           = "set.lock"               // held from reading a set to writing it
	commitLock        = "commit.lock"            // held while the journal is in use
	interruptedSuffix = ".interrupted"           // of a file that an earlier release could not put in place
	ruleInterrupted   = "interrupted"
)

type journal struct {
	folder
	step func() // called between any two changes to the disk, where tests stop it
}

type plan struct {
	Format int           `json:"format"`
	Files  []plannedFile `json:"files"`
}

type plannedFile struct {
	Name   string `json:"name"`
	Before Digest `json:"before"` // "" if there is no such file
	After  Digest `json:"after"`  // "" removes it
}

func (f plannedFile) local() bool { return strings.HasPrefix(f.Name, LocalDir+"/") }

// order sorts the files so that a case is in its new file before it leaves its old one, wherever the commit
// stops: new files come first, and cases only move towards dev. Local files, which git cannot restore, are last.
func (f plannedFile) order() []int {
	if f.local() {
		return []int{2}
	}
	top, _, _ := strings.Cut(f.Name, "/")
	return []int{min(len(f.Before), 1), Drawer(top).Distance()}
}

func digestOfFile(data []byte) Digest {
	if data == nil {
		return ""
	}
	return Sum(data)
}

func newJournal(dir string) journal { return journal{folder{dir: dir}, func() {}} }

func (j journal) staged(i int) string { return j.path(path.Join(journalDir, strconv.Itoa(i))) }

func (j journal) current(name string) (Digest, error) {
	data, err := j.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return digestOfFile(data), err
}

func (j journal) lock(name string) (unlock func(), err error) {
	file, err := (&Set{Dir: j.dir}).PrepareLocal(name)
	if err != nil {
		return nil, err
	}
	return disk.Lock(file)
}

// commit writes all the changes or none, if the files are still as base has them.
func (j journal) commit(base Source, changed map[string][]byte) error {
	p := plan{Format: 1}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		before, err := base.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		file := plannedFile{name, digestOfFile(before), digestOfFile(changed[name])}
		if file.Before != file.After {
			p.Files = append(p.Files, file)
		}
	}
	if len(p.Files) == 0 {
		return nil
	}
	slices.SortStableFunc(p.Files, func(a, b plannedFile) int { return slices.Compare(a.order(), b.order()) })
	unlock, err := j.lock(commitLock)
	if err != nil {
		return err
	}
	defer unlock()
	if err := j.discard(); err != nil { // an unfinished commit that no longer fits the files
		return err
	}
	if err := j.stage(p, changed); err != nil {
		return errors.Join(err, j.discard())
	}
	return j.apply(p)
}

// stage writes the journal. Its last step, the plan, is the point from which the commit counts as made.
func (j journal) stage(p plan, changed map[string][]byte) error {
	if err := os.Mkdir(j.path(journalDir), 0o755); err != nil {
		return err
	}
	writable := map[string]bool{}
	for i, file := range p.Files {
		j.step()
		var err error
		if dir := filepath.Dir(j.target(file)); !writable[dir] {
			err = checkWritable(dir)
			writable[dir] = true
		}
		if err == nil && file.After != "" {
			err = disk.Write(j.staged(i), changed[file.Name])
		}
		if err != nil {
			return fault.Bad("%s cannot be written, so nothing was changed: %w", file.Name, err)
		}
	}
	j.step()
	for _, file := range p.Files {
		if now, err := j.current(file.Name); err != nil {
			return err
		} else if now != file.Before {
			return fault.Bad("%s was changed while this command ran, so nothing was written", file.Name).
				WithHint("run the command again")
		}
	}
	if err := os.WriteFile(j.path(generationFile), []byte(rand.Text()), 0o644); err != nil {
		return err
	}
	syncFolder(j.path(journalDir))
	defer syncFolder(j.path(journalDir))
	data, err := doc.Indented(p)
	if err != nil {
		return err
	}
	return disk.Write(j.path(planFile), data)
}

func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	probe := filepath.Join(dir, ".goldset-probe")
	if err := os.WriteFile(probe, nil, 0o600); err != nil {
		return err
	}
	return os.Remove(probe)
}

// syncFolder makes a folder's entries outlast a power cut, where the system can.
func syncFolder(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		f.Close()
	}
}

// target is the file to change: a symbolic link is written through, and removed itself.
func (j journal) target(file plannedFile) string {
	if linked, err := filepath.EvalSymlinks(j.path(file.Name)); err == nil && file.After != "" {
		return linked
	}
	return j.path(file.Name)
}

// apply removes files only after all others are written, so that no case is ever in none of them.
func (j journal) apply(p plan) error {
	folders := map[string]bool{}
	for _, removing := range []bool{false, true} {
		for i, file := range p.Files {
			if (file.After == "") != removing {
				continue
			}
			j.step()
			if err := j.place(i, file); err != nil {
				return fault.Bad("a change to the set is half written: %w", err).
					WithHint("mend that; the next command finishes the change")
			}
			folders[filepath.Dir(j.path(file.Name))] = true
		}
	}
	for dir := range folders {
		syncFolder(dir)
	}
	return j.discard()
}

// place makes one change, unless it is made already.
func (j journal) place(i int, file plannedFile) error {
	switch now, err := j.current(file.Name); {
	case err != nil || now == file.After:
		return err
	case now != file.Before:
		return fmt.Errorf("%s was edited meanwhile", file.Name)
	case file.After == "":
		return os.Remove(j.target(file))
	}
	target := j.target(file)
	if info, err := os.Stat(target); err == nil {
		_ = os.Chmod(j.staged(i), info.Mode().Perm())
	}
	if os.Rename(j.staged(i), target) == nil {
		return nil
	}
	// The target's folder has gone, or is on another disk.
	data, err := os.ReadFile(j.staged(i))
	if err != nil {
		return err
	}
	if err := disk.Write(target, data); err != nil {
		return err
	}
	return os.Remove(j.staged(i))
}

func interrupted(name string) Problem {
	return fileError(ruleInterrupted, name, 1, "a command was stopped as it wrote this to "+
		strings.TrimSuffix(name, interruptedSuffix)+", which was then edited; merge the two, and delete this one")
}

func (j journal) discard() error {
	j.step()
	if err := os.Remove(j.path(planFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	j.step()
	return os.RemoveAll(j.path(journalDir))
}
