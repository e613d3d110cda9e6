package set

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/yamledit"
)

// planner turns a transaction's drafts into the new content of files. Its Set has
// the header, keys and attached files as they will be, and no cases.
type planner struct {
	*Set
	tx             *Tx
	kept           []*draft // those that are not removed
	recipients     Digest
	anchors        map[string]func() (*Case, error) // of the drafts that are variants, in plain text
	changedAnchors map[string]bool
	sealedFiles    map[string]Digest // what the stubs say of their attached files
}

func (tx *Tx) prepare() error {
	header, err := headerFrom(tx.next)
	if err != nil {
		return refusal(err)
	}
	p := &planner{Set: &Set{Dir: tx.Dir, Header: header, source: tx.next, vault: NewVault(header.Recipients)}, tx: tx, recipients: header.RecipientsDigest()}
	if p.recipients != tx.Header.RecipientsDigest() || header.Locks(Inbox) != tx.Header.Locks(Inbox) {
		tx.Reseal()
	}
	p.findAnchors()
	p.recallFiles()
	if err := inParallel(p.kept, p.decide); err != nil {
		return err
	}
	for _, step := range []func() error{p.spliceFiles, p.appendCases, p.settleFiles, p.verify} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func refusal(err error) error {
	return fault.Bad("nothing was changed, because the set would have errors:\n%w", err)
}

// findAnchors drafts the encrypted variants of edited anchors, whose stubs hold digests of what they inherit.
func (p *planner) findAnchors() {
	tx := p.tx
	p.anchors, p.changedAnchors = map[string]func() (*Case, error){}, map[string]bool{}
	for _, c := range tx.Cases {
		anchor := tx.drafted[c.VariantOf]
		if c.Locked == nil || anchor == nil || !p.Header.Locks(c.Drawer) || !p.changedAnchors[c.VariantOf] && !anchor.hiddenChanged() {
			continue
		}
		if _, touched := tx.drafted[c.ID]; !touched {
			_, _ = tx.draftOf(c.ID)
		}
		p.changedAnchors[c.VariantOf] = true
	}
	p.kept = slices.DeleteFunc(slices.Clone(tx.drafts), func(d *draft) bool { return d.removed })
	for _, d := range p.kept {
		id := d.now.VariantOf
		if anchor := p.draftOrLoaded(id); anchor != nil && p.anchors[id] == nil {
			own := *anchor // so that opening it races with nothing
			p.anchors[id] = sync.OnceValues(func() (*Case, error) { return &own.now, own.open(p.vault) })
		}
	}
}

func (p *planner) draftOrLoaded(id string) *draft {
	if d, touched := p.tx.drafted[id]; touched {
		return d
	}
	if c := p.tx.byID[id]; c != nil {
		return &draft{loaded: c, now: c.onDisk()}
	}
	return nil
}

// recallFiles takes the digests of encrypted attachments from the stubs.
func (p *planner) recallFiles() {
	_, locked := fileUsers(p.tx.Cases)
	p.sealedFiles = map[string]Digest{}
	for name, c := range locked {
		p.sealedFiles[name], _ = c.Locked.Files.Get(name)
		if !exists(p.source, name) && exists(p.source, name+sealedSuffix) {
			p.files.digests.Store(name, p.sealedFiles[name])
		}
	}
}

// untouched returns the cases that the transaction leaves alone.
func (p *planner) untouched() []*Case {
	return p.tx.Where(func(c *Case) bool { _, touched := p.tx.drafted[c.ID]; return !touched })
}

// settleFiles leaves each attached file of the drafts in one form: plain if a plain case uses it, else encrypted.
func (p *planner) settleFiles() error {
	var touched []*Case
	after := p.untouched()
	for _, d := range p.tx.drafts {
		if d.loaded != nil {
			touched = append(touched, d.loaded)
		}
		if !d.removed {
			touched, after = append(touched, &d.final), append(after, &d.final)
		}
	}
	names, ofStubs := fileUsers(touched)
	for name := range ofStubs {
		names[name] = true
	}
	plain, locked := fileUsers(after)
	stale := p.staleFiles()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !sealable(name) || !plain[name] && locked[name] == nil {
			continue
		}
		if err := p.settleFile(name, plain[name], stale[name]); err != nil {
			return err
		}
	}
	return nil
}

// staleFiles returns the attached files of the cases that get new recipients.
func (p *planner) staleFiles() map[string]bool {
	stale := map[string]bool{}
	for _, d := range p.kept {
		if d.seal && d.wasLocked() && d.loaded.Locked.Recipients != p.recipients {
			for _, file := range d.final.Locked.Files {
				stale[file.Name] = true
			}
		}
	}
	return stale
}

func (p *planner) settleFile(name string, keepPlain, stale bool) error {
	isPlain, isSealed := exists(p.source, name), exists(p.source, name+sealedSuffix)
	if keepPlain && (!isSealed || p.sealedFiles[name] == "") || !isPlain && (!isSealed || !keepPlain && !stale) {
		return nil
	}
	data, err := p.source.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = p.vault.openFile(p.source, name)
	}
	if err != nil {
		return err
	}
	if want, known := p.sealedFiles[name]; isSealed && known && want != Sum(data) {
		return fault.Bad("%s is not the file that locked cases keep in %[1]s%s, so nothing was changed", name, sealedSuffix).WithHint("give it another name")
	}
	if keepPlain {
		p.tx.WriteFile(name, data)
		p.tx.RemoveFile(name + sealedSuffix)
		return nil
	}
	if data, err = p.vault.Seal(data); err != nil {
		return err
	}
	p.tx.WriteFile(name+sealedSuffix, data)
	p.tx.RemoveFile(name)
	return nil
}

// verify reads the set as it will be, and compares the cases of every changed file with what was meant.
func (p *planner) verify() error {
	next, problems, err := LoadFrom(p.Dir, p.source)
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
			meant = append(meant, &draft{drawer: c.Drawer, final: c.onDisk()})
		}
	}
	return inParallel(meant, func(d *draft) error {
		got := next.Case(d.final.ID)
		if got == nil || got.Drawer != d.drawer || canonical(got.Written()) != canonical(d.final) {
			return layoutError(string(d.drawer)+": "+d.final.ID, yamledit.ErrLayout)
		}
		return nil
	})
}
