package set

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/yamledit"
)

// caseFile is a file of cases with the drafts that change it.
type caseFile struct {
	name   string
	drafts []*draft
	data   []byte // its new content
}

// byFile groups drafts by the file that fileOf names, and leaves out those for which it returns "".
func byFile(drafts []*draft, fileOf func(*draft) string) []*caseFile {
	files := map[string]*caseFile{}
	for _, d := range drafts {
		if name := fileOf(d); name != "" {
			files[name] = cmp.Or(files[name], &caseFile{name: name})
			files[name].drafts = append(files[name].drafts, d)
		}
	}
	return slices.SortedFunc(maps.Values(files), func(a, b *caseFile) int { return cmp.Compare(a.name, b.name) })
}

// editFiles works out the files' new content.
func (p *rewriter) editFiles(files []*caseFile, edit func(f *caseFile, text string) (string, error)) error {
	return inParallel(files, func(f *caseFile) (err error) {
		f.data, err = editedText(p.source, f.name, func(text string) (string, error) { return edit(f, text) })
		return err
	})
}

// spliceFiles changes the cases that stay where they are, and takes the others out.
func (p *rewriter) spliceFiles() error {
	staying := slices.DeleteFunc(slices.Clone(p.kept), (*draft).isAppended)
	converting := byFile(staying, func(d *draft) string {
		if !d.converts() {
			return ""
		}
		return d.loaded.File
	})
	// Their texts are read in a pass of their own, so that the cases of one file are encrypted side by side.
	readTexts := func(f *caseFile, text string) (string, error) { return f.visit(text, (*draft).readText) }
	if err := p.editFiles(converting, readTexts); err != nil {
		return err
	}
	if err := inParallel(staying, func(d *draft) error { return d.finishText(p.vault) }); err != nil {
		return err
	}
	files := byFile(p.tx.drafts, func(d *draft) string {
		if d.loaded == nil || !d.removed && !d.edited && !d.isAppended() && d.final.Locked == d.loaded.Locked {
			return ""
		}
		return d.loaded.File
	})
	err := p.editFiles(files, func(f *caseFile, text string) (string, error) { return f.visit(text, (*draft).splice) })
	for _, f := range files {
		p.tx.next.changed[f.name] = f.data
	}
	return err
}

// visit calls do for each of the file's drafts, with the item that holds its case.
func (f *caseFile) visit(text string, do func(*draft, yamledit.Editable) error) (string, error) {
	byID, byLine := map[string]*draft{}, map[int]*draft{}
	for _, d := range f.drafts {
		byID[d.loaded.ID], byLine[d.loaded.Line] = d, d
	}
	visit := func(d *draft, item yamledit.Editable) error {
		if d == nil {
			return nil
		}
		if !d.removed && d.drawer == d.loaded.Drawer && d.reencrypt && d.converts() {
			item.IncludeLooseComments() // they may be about the case, so they are encrypted with it
		}
		return do(d, item)
	}
	lines := slices.Sorted(maps.Keys(byLine))
	if IsJSONL(f.name) {
		return yamledit.RewriteLines(text, lines, func(number int, item yamledit.Editable) error {
			return visit(byLine[number], item)
		})
	}
	return yamledit.Rewrite(text, lines, func(item *yamledit.Item) error {
		return visit(byID[strings.TrimSpace(item.Field("id"))], item)
	})
}

func (d *draft) readText(item yamledit.Editable) error {
	text, err := item.Text()
	d.text = caseText(text)
	return err
}

// splice makes the draft's change to the item that holds its case.
func (d *draft) splice(item yamledit.Editable) error {
	d.keepText(item)
	switch {
	case d.removed:
		item.Remove()
	case d.drawer != d.loaded.Drawer:
		defer item.Remove()
		return d.readText(item)
	case d.converts():
		text, err := d.text.as(&d.final, IsJSONL(d.loaded.File) && d.text.fitsJSONL())
		if err != nil {
			return err
		}
		d.displaced = !item.Replace(string(text))
		if d.displaced {
			item.Remove()
		}
	case !d.restore(item):
		before, after, err := d.change()
		item.Patch(before, after)
		return err
	}
	return nil
}

// appendCases writes the cases that are new to a file.
func (p *rewriter) appendCases() error {
	leaving := slices.DeleteFunc(slices.Clone(p.kept), func(d *draft) bool { return !d.isAppended() })
	err := inParallel(leaving, func(d *draft) error {
		if d.displaced {
			return nil
		}
		return d.finishText(p.vault)
	})
	if err != nil {
		return err
	}
	placements := map[Drawer]*placement{}
	for _, drawer := range Drawers() {
		if placements[drawer], err = p.placementIn(drawer); err != nil {
			return err
		}
	}
	files := byFile(leaving, func(d *draft) string {
		if d.displaced && !IsJSONL(d.loaded.File) {
			return d.loaded.File
		}
		return placements[d.drawer].fileFor(p.capabilityOf(d), d.text)
	})
	if err := p.editFiles(files, (*caseFile).append); err != nil {
		return err
	}
	for _, f := range files {
		p.tx.next.changed[p.finalName(f)] = f.data
	}
	return nil
}

func (f *caseFile) append(text string) (string, error) {
	texts := make([]string, len(f.drafts))
	for i, d := range f.drafts {
		item, err := d.text.as(&d.final, IsJSONL(f.name))
		if err != nil {
			return "", err
		}
		texts[i] = yamledit.Trim(string(item))
	}
	if IsJSONL(f.name) {
		return yamledit.AppendLines(text, texts), nil
	}
	return yamledit.Append(text, texts)
}

func (p *rewriter) capabilityOf(d *draft) string {
	if anchor := p.draftOrLoaded(d.now.VariantOf); d.now.Capability == "" && anchor != nil {
		return anchor.now.Capability
	}
	return d.now.Capability
}
