package set

import (
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/yamledit"
)

// rewriter turns a transaction's drafts into the new content of files. Its Set has
// the header, keys and attached files as they will be, and no cases.
type rewriter struct {
	*Set
	tx             *Tx
	kept           []*draft                         // those that are not removed
	anchors        map[string]func() (*Case, error) // of the drafts that are variants, in plain text
	changedAnchors map[string]bool                  // by id: their encrypted variants need new digests
	encryptedFiles map[string]Digest                // what the stubs say of their attached files
}

// rewrite puts the content of every file that changes in tx.next.
func (tx *Tx) rewrite() error {
	header, err := headerFrom(tx.next)
	if err != nil {
		return refusal(err)
	}
	next := &Set{Dir: tx.Dir, Header: header, source: tx.next, vault: NewVault(header.Recipients)}
	p := &rewriter{Set: next, tx: tx}
	if p.vault.digest != tx.vault.digest || header.Locks(Inbox) != tx.Header.Locks(Inbox) {
		tx.Reencrypt()
	}
	p.draftDependents()
	p.findAnchors()
	p.recallAttachments()
	if err := inParallel(p.kept, p.decideForm); err != nil {
		return err
	}
	steps := []func() error{p.spliceFiles, p.appendCases, p.keepFolders, p.convertAttachments, p.verify}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func refusal(err error) error {
	return fault.Bad("nothing was changed, because the set would have errors:\n%w", err)
}

// draftDependents drafts the cases that change with their anchors: encrypted variants, whose stubs hold digests of
// what they inherit, and those in the inbox whose GoverningDrawer changes.
func (p *rewriter) draftDependents() {
	tx := p.tx
	p.changedAnchors = map[string]bool{}
	for _, c := range tx.Cases {
		anchor, root := tx.drafted[c.VariantOf], tx.drafted[c.Family]
		stale := c.Locked != nil && anchor != nil && (p.changedAnchors[c.VariantOf] || anchor.hiddenChanged())
		if stale {
			p.changedAnchors[c.VariantOf] = true
		}
		familyMoves := c.Drawer == Inbox && root != nil && root.loaded != nil && root.drawer != root.loaded.Drawer
		if !tx.touched(c) && (stale || familyMoves) {
			tx.track(newDraft(c))
		}
	}
}

// locks is Set.Locks for a draft.
func (p *rewriter) locks(d *draft) bool {
	const mostAnchors = 1000 // ends a loop of anchors, which is refused later
	for range mostAnchors {
		anchor := p.draftOrLoaded(d.now.Anchor())
		if d.drawer != Inbox || anchor == nil || len(p.Header.Recipients) == 0 || p.Header.LockInbox {
			break
		}
		d = anchor
	}
	return p.Header.Locks(d.drawer)
}

func (p *rewriter) findAnchors() {
	tx := p.tx
	p.anchors = map[string]func() (*Case, error){}
	p.kept = slices.DeleteFunc(slices.Clone(tx.drafts), func(d *draft) bool { return d.removed })
	for _, d := range p.kept {
		id := d.now.VariantOf
		d.locks = p.locks(d)
		if anchor := p.draftOrLoaded(id); anchor != nil && p.anchors[id] == nil {
			own := *anchor // a copy, since the anchor itself may be decrypted at the same time
			p.anchors[id] = sync.OnceValues(func() (*Case, error) { return &own.now, own.open(p.vault) })
		}
	}
}

func (p *rewriter) draftOrLoaded(id string) *draft {
	if d, touched := p.tx.drafted[id]; touched {
		return d
	}
	if c := p.tx.byID[id]; c != nil {
		return newDraft(c)
	}
	return nil
}

func (p *rewriter) untouched() []*Case {
	return p.tx.Where(func(c *Case) bool { return !p.tx.touched(c) })
}

// unchangedFiles returns copies of the cases in the files that stay as they are.
func (p *rewriter) unchangedFiles() map[string][]*Case {
	files := map[string][]*Case{}
	for _, c := range p.tx.Cases {
		if _, changed := p.tx.next.changed[c.File]; !changed {
			copied := c.asStored().placedAs(c)
			copied.Family = "" // loading works it out again
			files[c.File] = append(files[c.File], &copied)
		}
	}
	return files
}

// verify reads the set as it will be, and compares the cases of every changed file with what was meant.
func (p *rewriter) verify() error {
	next, problems, err := load(p.Dir, p.source, p.unchangedFiles())
	if err != nil {
		return refusal(err)
	}
	for _, problem := range problems {
		if problem.Rule == "syntax" {
			return layoutError(problem.File, yamledit.ErrLayout)
		}
	}
	if err := problems.Err(); err != nil {
		return refusal(err)
	}
	meant := slices.Clone(p.kept)
	for _, c := range p.untouched() {
		if _, changed := p.tx.next.changed[c.File]; changed {
			meant = append(meant, &draft{drawer: c.Drawer, final: c.asStored()})
		}
	}
	return inParallel(meant, func(d *draft) error {
		got := next.Case(d.final.ID)
		if got == nil || got.Drawer != d.drawer || !sameContent(got.Written(), d.final) {
			return layoutError(string(d.drawer)+": "+d.final.ID, yamledit.ErrLayout)
		}
		return nil
	})
}
