package set

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/yamledit"
)

// Undo is what a transaction replaced in the cases and the header. It holds plain text, and is never stored.
type Undo struct {
	cases         []*draft
	header        []headerChange
	versionRaised bool
}

// headerChange is one call of SetHeader. A key that is not there has a null value.
type headerChange struct {
	path          []string
	before, after doc.JSON
}

// Undo returns the way to take the transaction back, which is complete once that has been committed.
func (tx *Tx) Undo() *Undo {
	tx.undo = cmp.Or(tx.undo, &Undo{})
	return tx.undo
}

// fillUndo comes before the rewrite, which drafts further cases that only follow from these.
func (tx *Tx) fillUndo() {
	if tx.undo == nil {
		return
	}
	*tx.undo = Undo{slices.Clone(tx.drafts), tx.headerChanges, tx.versionRaised}
	for _, d := range tx.drafts {
		d.keepsText = true
	}
}

// Empty reports whether there is nothing to take back. u may be nil.
func (u *Undo) Empty() bool { return u == nil || len(u.cases)+len(u.header) == 0 }

// Moved returns the ids of the cases that went to another drawer.
func (u *Undo) Moved() (ids []string) {
	for _, d := range u.cases {
		if d.loaded != nil && d.loaded.Drawer != d.drawer {
			ids = append(ids, d.now.ID)
		}
	}
	return ids
}

var errChangedSince = fault.Refused("that has been changed again since, so it cannot be undone")

// TakeBack puts back what an earlier transaction replaced, and leaves all else. The version
// goes up and never down, since a run may have been made in between.
func (tx *Tx) TakeBack(u *Undo) error {
	for _, done := range u.cases {
		if err := tx.takeBackCase(done); err != nil {
			return err
		}
	}
	for _, change := range slices.Backward(u.header) {
		if err := tx.SetHeader(change.before, change.path...); err != nil {
			return err
		}
		if tx.headerChanges[len(tx.headerChanges)-1].before.Canonical() != change.after.Canonical() {
			return errChangedSince
		}
	}
	if u.versionRaised {
		tx.RaiseVersion()
	}
	return nil
}

func (tx *Tx) takeBackCase(done *draft) error {
	id := done.now.ID
	if done.removed {
		if err := tx.Add(done.loaded.Drawer, done.before(tx.vault)); err != nil {
			return err
		}
		tx.drafted[id].restored = done.earlier
		return nil
	}
	if tx.Case(id) == nil {
		return errChangedSince
	}
	d, err := tx.draftOf(id)
	if err != nil {
		return err
	}
	if err := d.open(tx.vault); err != nil && !errors.Is(err, ErrNoKey) {
		return err
	}
	is, left := d.now, done.now
	if is.Locked != nil || left.Locked != nil {
		is, left = is.Stub(), left.Stub()
	}
	switch {
	case d.drawer != done.drawer || !sameContent(is, left):
		return errChangedSince
	case done.loaded == nil:
		return tx.Remove(id)
	}
	d.drawer = done.loaded.Drawer
	if !done.edited {
		return nil
	}
	d.restored = done.earlier
	return tx.Edit(id, func(c *Case) { *c = done.before(tx.vault) })
}

// before returns the case as it was loaded, decrypted if the key is at hand.
func (d *draft) before(v *Vault) Case {
	loaded := newDraft(d.loaded)
	_ = loaded.open(v) // without the key, only the readable fields were changed
	return loaded.now
}

// keepText notes a plain case's text with its comments, for an Undo.
func (d *draft) keepText(item yamledit.Editable) {
	if d.keepsText && !d.wasLocked() {
		text, _ := item.Text() // without it, an Undo still puts back the fields
		d.earlier = caseText(text)
	}
}

// restore writes the text that an Undo has kept, unless that would lose a comment written since.
func (d *draft) restore(item yamledit.Editable) (done bool) {
	if d.restored == "" || d.wasLocked() || d.restored.isJSON() != IsJSONL(d.loaded.File) {
		return false
	}
	now, err := item.Text()
	kept := d.restored.comments()
	for comment := range strings.Lines(caseText(now).comments()) {
		if !strings.Contains(kept, strings.TrimSpace(comment)) {
			return false
		}
	}
	return err == nil && item.Replace(string(d.restored))
}
