package set

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
)

// Tx is a change to a set in the making. Its Set stays as it was loaded. It is not safe for concurrent use.
//
// A change takes three steps. The methods here keep a draft of each case that they touch. Then a rewriter
// turns the drafts into the new content of files, and reads that back. Last, the journal puts it on disk.
type Tx struct {
	*Set
	// Branchable reports whether the set is in git's history, so that another branch may be changing it too.
	Branchable func() bool

	next          overlay           // the files as they will be
	drafts        []*draft          // in the order in which they were first touched
	drafted       map[string]*draft // by the id that each has now; nil for an id that was given up
	versionRaised bool
	reencryptAll  bool
	headerChanges []headerChange // less that of the version
	undo          *Undo          // nil unless it was asked for
	err           error          // of a method that returns none; it fails the commit
}

// Lock waits until no other command is changing the set that dir belongs to. Load
// works meanwhile; Update takes the same lock, so its holder must not call it.
func Lock(dir string) (unlock func(), err error) {
	if dir, err = Find(dir); err != nil {
		return nil, err
	}
	j := newJournal(dir)
	if unlock, err = j.lock(setLock); err != nil {
		return nil, err
	}
	left, err := j.lockAndRecover()
	if err := cmp.Or(err, left.problems().Err()); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// Update takes the set's lock, opens it afresh, calls change and then writes all
// of the changes or none. It writes nothing that Open would refuse.
func Update(dir string, change func(tx *Tx) error) error {
	dir, err := Find(dir)
	if err != nil {
		return err
	}
	return newJournal(dir).update(change)
}

func (j journal) update(change func(tx *Tx) error) error {
	unlock, err := Lock(j.dir)
	if err != nil {
		return err
	}
	defer unlock()
	base := folder{j.dir, new(sync.Map)}
	s, problems, err := LoadFrom(j.dir, base)
	if err = cmp.Or(err, problems.Err()); err != nil {
		return err
	}
	defer s.Close()
	tx := &Tx{Set: s, next: overlay{base, map[string][]byte{}}, drafted: map[string]*draft{}}
	tx.Branchable = sync.OnceValue(func() bool { return git.Committed(j.dir, HeaderFile) })
	if err := change(tx); err != nil {
		return err
	}
	if tx.err != nil || len(tx.drafts)+len(tx.next.changed) == 0 {
		return tx.err
	}
	tx.fillUndo()
	if err := tx.rewrite(); err != nil {
		return err
	}
	return j.commit(base, tx.next.changed)
}

// WriteFiles replaces files of the set in dir, all or none. The caller holds Lock.
func WriteFiles(dir string, files map[string][]byte) error {
	return newJournal(dir).commit(folder{dir: dir}, files)
}

// Add puts a new case in a drawer, in a file that is named after its capability.
func (tx *Tx) Add(d Drawer, c Case) error {
	if c.Encrypted() {
		return fault.Bad("%s: an encrypted case cannot be added", c.ID)
	}
	c = c.Written()
	c.Locked = nil
	c, err := copyCase(&c)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkDrawer(d), tx.checkFree(c.ID)); err != nil {
		return err
	}
	tx.track(&draft{drawer: d, now: c, edited: true})
	return nil
}

// Edit lets change alter a copy of a case as it is written, with the edits made
// so far. An encrypted case is decrypted for it if the key is at hand; otherwise
// change gets the readable fields, and may alter only those.
func (tx *Tx) Edit(id string, change func(c *Case)) error {
	d, err := tx.draftOf(id)
	if err != nil {
		return err
	}
	noKey := d.open(tx.vault)
	if noKey != nil && !errors.Is(noKey, ErrNoKey) {
		return noKey
	}
	c, err := copyCase(&d.now)
	if err != nil {
		return err
	}
	c.Drawer = d.drawer
	if d.loaded != nil {
		c.File, c.Line, c.Family = d.loaded.File, d.loaded.Line, d.loaded.Family
	}
	change(&c)
	c.Locked = d.now.Locked
	if c, err = copyCase(&c); err != nil {
		return err
	}
	if noKey != nil && c.hiddenFields() != d.now.hiddenFields() {
		return d.fail(noKey)
	}
	if c.ID != id {
		if err := tx.checkFree(c.ID); err != nil {
			return err
		}
		tx.drafted[id], tx.drafted[c.ID] = nil, d
	}
	d.now = c
	d.edited = true
	return nil
}

// MarkRemoved says which items of a case's list, such as "must", an Edit takes out and does not
// reword, so that their comments go with them. Places count from 0, in the list as it was loaded.
func (tx *Tx) MarkRemoved(id, key string, places []int) error {
	d, err := tx.draftOf(id)
	if err == nil {
		d.removedItems = append(d.removedItems, doc.Entry[[]int]{Name: key, Value: places})
	}
	return err
}

// Move takes a case, with its comments, to where Add would put it in another drawer.
func (tx *Tx) Move(id string, to Drawer) error {
	if err := checkDrawer(to); err != nil {
		return err
	}
	d, err := tx.draftOf(id)
	if err == nil {
		d.drawer = to
	}
	return err
}

// Remove deletes a case and its comments. Its attached files stay.
func (tx *Tx) Remove(id string) error {
	d, err := tx.draftOf(id)
	if err == nil {
		d.removed = true
		tx.drafted[id] = nil
	}
	return err
}

// Reencrypt brings every case and attached file into the form that the header asks
// for at the commit: encrypted to its recipients, or plain. A change to the
// recipients or to lock_inbox does so by itself.
func (tx *Tx) Reencrypt() {
	tx.reencryptAll = true
	for _, c := range tx.Cases {
		if !tx.touched(c) && (c.Locked != nil || c.Drawer != Dev) {
			tx.track(newDraft(c))
		}
	}
}

// ReadFile returns a file of the set with the changes of WriteFile and RemoveFile.
// The commit fails if it replaces a file that was edited after it was read.
func (tx *Tx) ReadFile(name string) ([]byte, error) { return tx.next.ReadFile(path.Clean(name)) }

// WriteFile writes any other file of the set, named with forward slashes, in the same commit.
func (tx *Tx) WriteFile(name string, data []byte) { tx.put(name, append([]byte{}, data...)) }

// RemoveFile removes a file of the set in the same commit.
func (tx *Tx) RemoveFile(name string) { tx.put(name, nil) }

func (tx *Tx) put(name string, data []byte) {
	name = path.Clean(name)
	if !fs.ValidPath(name) {
		tx.err = fault.Bad("%q is not a path inside the set", name)
		return
	}
	tx.next.changed[name] = data
}

func checkDrawer(d Drawer) error {
	if !slices.Contains(Drawers(), d) {
		return fault.Bad("there is no drawer %q", d)
	}
	return nil
}

func (tx *Tx) checkFree(id string) error {
	d, touched := tx.drafted[id]
	switch first := tx.byID[id]; {
	case id == "":
		return fault.Bad("a case needs an id")
	case d != nil:
		return fault.Bad("the id %q is already used", id)
	case first != nil && !touched:
		return fault.Bad("the id %q is already used at %s:%d", id, first.File, first.Line)
	}
	return nil
}

func (tx *Tx) draftOf(id string) (*draft, error) {
	d, touched := tx.drafted[id]
	if d != nil {
		return d, nil
	} else if touched {
		return nil, fault.Bad("there is no case %q any more", id)
	}
	c, err := tx.Lookup(id)
	if err != nil {
		return nil, err
	}
	return tx.track(newDraft(c)), nil
}

func (tx *Tx) track(d *draft) *draft {
	tx.drafts = append(tx.drafts, d)
	tx.drafted[d.now.ID] = d
	return d
}

// touched reports whether a case of the loaded set has a draft, or had one and gave up its id.
func (tx *Tx) touched(c *Case) bool {
	_, ok := tx.drafted[c.ID]
	return ok
}
