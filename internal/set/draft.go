package set

import (
	"cmp"
	"errors"
	"path"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/yamledit"
)

// draft is what a transaction makes of one case.
type draft struct {
	loaded    *Case      // nil for a new case
	drawer    Drawer     // where it will be
	now       Case       // as written, with the edits; a stub until it is opened
	plaintext *plaintext // set once it is opened
	edited    bool
	removed   bool

	removedItems doc.Map[[]int] // see Tx.MarkRemoved
	keepsText    bool           // for an Undo
	earlier      caseText       // what it keeps
	restored     caseText       // what an Undo puts back, if it can

	// Worked out for the commit.
	locks     bool     // it is to be encrypted
	reencrypt bool     // it gets a new ciphertext
	final     Case     // what its file will hold
	text      caseText // the case with its comments, if it moves or converts
	displaced bool     // its new form cannot stand where the old one did, so it moves to the end of a file
}

func newDraft(c *Case) *draft { return &draft{loaded: c, drawer: c.Drawer, now: c.asStored()} }

func (d *draft) wasLocked() bool { return d.loaded != nil && d.loaded.Locked != nil }

// converts reports whether a plain case becomes a stub, or a stub a plain case.
func (d *draft) converts() bool { return d.wasLocked() != (d.final.Locked != nil) }

// isAppended reports whether the case is added to the end of a file.
func (d *draft) isAppended() bool {
	return d.loaded == nil || d.drawer != d.loaded.Drawer || d.displaced
}

func (d *draft) fail(err error) error {
	return fault.New(fault.KindOf(err), "%s: %w", d.now.ID, err)
}

func (d *draft) open(v *Vault) error {
	if d.now.Locked == nil {
		return nil
	}
	inner, err := v.openStub(d.loaded)
	if err == nil {
		d.plaintext = inner
		d.now = inner.withReadable(&d.now)
	}
	return err
}

// hiddenChanged reports whether an edit reached beyond the readable fields.
func (d *draft) hiddenChanged() bool {
	switch {
	case !d.edited || d.loaded == nil:
		return d.edited
	case d.plaintext != nil:
		return d.now.hiddenFields() != d.plaintext.hiddenFields()
	}
	before := d.loaded.asStored()
	return d.now.hiddenFields() != before.hiddenFields()
}

// decideForm works out what the case's file will hold, all but a new ciphertext.
func (p *rewriter) decideForm(d *draft) error {
	if !d.locks {
		if err := d.open(p.vault); err != nil {
			return d.fail(err)
		}
		d.final = d.now
		return nil
	}
	var old *Locked
	if d.wasLocked() {
		old = d.loaded.Locked
		d.final = d.now.stubWith(old)
	}
	d.reencrypt = old == nil || d.hiddenChanged() || p.tx.reencryptAll && old.Recipients != p.vault.digest
	needed := d.reencrypt || d.now.VariantOf != d.loaded.VariantOf
	if !needed && !p.tx.reencryptAll && !p.changedAnchors[d.now.VariantOf] {
		return nil
	}
	locked, err := p.lockedPart(d)
	if errors.Is(err, ErrNoKey) && !needed {
		return nil
	} else if err != nil {
		return d.fail(err)
	}
	if !d.reencrypt {
		locked.Recipients, locked.Age = old.Recipients, old.Age
	}
	d.final = d.now.stubWith(locked)
	return nil
}

// lockedPart returns what a stub says of the case inside it.
func (p *rewriter) lockedPart(d *draft) (*Locked, error) {
	if err := d.open(p.vault); err != nil {
		return nil, err
	}
	whole := d.now
	whole.Drawer = d.drawer
	locked := &Locked{Recipients: p.vault.digest}
	if anchor := p.anchors[whole.VariantOf]; anchor != nil {
		plain, err := anchor()
		if err != nil {
			return nil, err
		}
		whole.Inherit(plain)
	}
	var err error
	if locked.Digest, locked.InputDigest, err = p.Digests(&whole); err != nil {
		return nil, err
	}
	locked.Missing = whole.missingContent()
	for _, file := range d.now.Files {
		if name := path.Clean(file.Value); !locked.Files.Has(name) {
			digest, _ := p.fileDigest(name)
			locked.Files = append(locked.Files, doc.Entry[Digest]{Name: name, Value: digest})
		}
	}
	// Once it is encrypted, loading cannot see what is wrong inside.
	var problems Problems
	if d.drawer != Inbox {
		whole.File = string(d.drawer)
		p.checkContent(&problems, &whole)
	}
	return locked, problems.Err()
}

// change returns the case as its file has it and as it will, or nil if they are the same.
func (d *draft) change() (before, after *doc.Node, err error) {
	if !d.edited && d.final.Locked == d.loaded.Locked {
		return nil, nil, nil
	}
	was := d.loaded.asStored()
	return d.difference(&was, &d.final)
}

func (d *draft) difference(was, is *Case) (before, after *doc.Node, err error) {
	a, errA := doc.NodeOf(was)
	b, errB := doc.NodeOf(is)
	err = cmp.Or(errA, errB)
	if err != nil || a.JSON() == b.JSON() {
		return nil, nil, err
	}
	for _, list := range d.removedItems {
		yamledit.MarkRemoved(a.Get(list.Name), list.Value...)
	}
	return &a, &b, nil
}

// plainText returns the case as text with the edits made. d.text is what was taken from its file.
func (d *draft) plainText() (caseText, error) {
	if d.loaded == nil {
		return render(&d.now, false)
	}
	text, was := d.text, d.loaded.asStored()
	if d.plaintext != nil {
		text, was = d.plaintext.text, d.plaintext.Case
	} else if !d.edited {
		return text, nil
	}
	before, after, err := d.difference(&was, &d.now)
	if before == nil {
		return text, err
	}
	return text.patch(before, after)
}

// encrypt gives the stub its ciphertext, once that is known to read back as the case.
func (d *draft) encrypt(v *Vault) error {
	text, err := d.plainText()
	if err != nil {
		return err
	}
	if back, err := text.decode(); err != nil || !sameContent(back, d.now) {
		return layoutError(d.now.ID, yamledit.ErrLayout)
	}
	d.final.Locked.Age, err = v.encryptText(text)
	return err
}

// finishText turns the text that was taken from the case's file into the one that it will have.
func (d *draft) finishText(v *Vault) (err error) {
	if d.reencrypt && d.final.Locked.Age == "" {
		if err := d.encrypt(v); err != nil {
			return err
		}
	}
	switch {
	case d.loaded == nil && !d.reencrypt:
		d.text = d.restored
	case d.loaded == nil || d.converts() && d.reencrypt:
		d.text = ""
	case d.converts():
		beside := d.text.comments()
		d.text, err = d.plainText()
		d.text = caseText(beside) + d.text
	case d.isAppended():
		var before, after *doc.Node
		before, after, err = d.change()
		if before != nil {
			d.text, err = d.text.patch(before, after)
		}
	}
	return err
}
