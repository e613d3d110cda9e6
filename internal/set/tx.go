package set

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
)

// Tx is a change to a set in the making. Its Set stays as it was loaded. It is
// not safe for concurrent use.
type Tx struct {
	*Set
	// Branchable reports whether the set is in git's history, so that another branch may be changing it too.
	Branchable func() bool

	next    overlay           // the files as they will be
	drafts  []*draft          // in the order in which they were first touched
	drafted map[string]*draft // by the id that each has now; nil for an id that was given up
	raised  bool
	reseal  bool
	err     error // of a method that returns none
}

// Lock waits until no other command is changing the set that dir belongs to. Load
// works meanwhile; Update takes the same lock, so its holder must not call it.
func Lock(dir string) (unlock func(), err error) {
	if dir, err = Find(dir); err != nil {
		return nil, err
	}
	file, err := (&Set{Dir: dir}).Local("set.lock")
	if err != nil {
		return nil, err
	}
	if unlock, err = disk.Lock(file); err != nil {
		return nil, err
	}
	left, err := newJournal(dir).settle()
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
	if err := tx.prepare(); err != nil {
		return err
	}
	return j.commit(base, tx.next.changed)
}

// WriteFiles replaces files of the set in dir, all or none. The caller holds Lock.
func WriteFiles(dir string, files map[string][]byte) error {
	return newJournal(dir).commit(folder{dir: dir}, files)
}

// Add puts a new case in a drawer, in the file that homes chooses.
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
	added := &draft{drawer: d, now: c, edited: true}
	tx.drafts, tx.drafted[c.ID] = append(tx.drafts, added), added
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
	if c.Drawer = d.drawer; d.loaded != nil {
		c.File, c.Line, c.Family = d.loaded.File, d.loaded.Line, d.loaded.Family
	}
	change(&c)
	c.Locked = d.now.Locked
	if c, err = copyCase(&c); err != nil {
		return err
	}
	if noKey != nil && c.hidden() != d.now.hidden() {
		return d.fail(noKey)
	}
	if c.ID != id {
		if err := tx.checkFree(c.ID); err != nil {
			return err
		}
		tx.drafted[id], tx.drafted[c.ID] = nil, d
	}
	d.now, d.edited = c, true
	return nil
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
		d.removed, tx.drafted[id] = true, nil
	}
	return err
}

// Reseal brings every case and attached file into the form that the header asks
// for at the commit: encrypted to its recipients, or plain. A change to the
// recipients or to lock_inbox does so by itself.
func (tx *Tx) Reseal() {
	tx.reseal = true
	for _, c := range tx.Cases {
		if _, touched := tx.drafted[c.ID]; !touched && (c.Locked != nil || c.Drawer != Dev) {
			_, _ = tx.draftOf(c.ID)
		}
	}
}

// ReadFile returns a file of the set with the changes of WriteFile and RemoveFile.
// The commit fails if it replaces a file that was edited after it was read.
func (tx *Tx) ReadFile(name string) ([]byte, error) { return tx.next.ReadFile(path.Clean(name)) }

// WriteFile writes any other file of the set, named with forward slashes, in the same commit.
func (tx *Tx) WriteFile(name string, data []byte) { tx.put(name, append([]byte{}, data...)) }

// RemoveFile is WriteFile's opposite.
func (tx *Tx) RemoveFile(name string) { tx.put(name, nil) }

func (tx *Tx) put(name string, data []byte) {
	if name = path.Clean(name); !fs.ValidPath(name) {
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
	d = &draft{loaded: c, drawer: c.Drawer, now: c.onDisk()}
	tx.drafts, tx.drafted[id] = append(tx.drafts, d), d
	return d, nil
}
