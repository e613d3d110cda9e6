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
func (p *planner) editFiles(files []*caseFile, edit func(f *caseFile, text string) (string, error)) error {
	return inParallel(files, func(f *caseFile) (err error) {
		f.data, err = editedText(p.source, f.name, func(text string) (string, error) { return edit(f, text) })
		return err
	})
}

func (p *planner) keep(files []*caseFile) {
	for _, f := range files {
		p.tx.next.changed[f.name] = f.data
	}
}

// spliceFiles changes the cases that stay where they are, and takes the others out.
func (p *planner) spliceFiles() error {
	staying := slices.DeleteFunc(slices.Clone(p.kept), (*draft).leaves)
	converting := byFile(staying, func(d *draft) string {
		if !d.converts() {
			return ""
		}
		return d.loaded.File
	})
	if err := p.editFiles(converting, reader{}.rewrite); err != nil {
		return err
	}
	if err := inParallel(staying, func(d *draft) error { return d.finish(p.vault) }); err != nil {
		return err
	}
	files := byFile(p.tx.drafts, func(d *draft) string {
		if d.loaded == nil || !d.removed && !d.edited && !d.leaves() && d.final.Locked == d.loaded.Locked {
			return ""
		}
		return d.loaded.File
	})
	defer p.keep(files)
	return p.editFiles(files, splicer{}.rewrite)
}

// visitor does something to a case in a file of either kind.
type visitor interface {
	item(d *draft, item *yamledit.Item) error
	line(d *draft, line *yamledit.Line) error
}

func (f *caseFile) visit(text string, v visitor) (string, error) {
	byID, byLine := map[string]*draft{}, map[int]*draft{}
	for _, d := range f.drafts {
		byID[d.loaded.ID], byLine[d.loaded.Line] = d, d
	}
	// A case that is encrypted in its place takes loose comments in with it: they may be about it.
	claims := func(d *draft) bool { return !d.removed && d.drawer == d.loaded.Drawer && d.seal && d.converts() }
	lines := slices.Sorted(maps.Keys(byLine))
	if IsJSONL(f.name) {
		return yamledit.RewriteLines(text, lines, func(number int, line func(claim bool) *yamledit.Line) error {
			return v.line(byLine[number], line(claims(byLine[number])))
		})
	}
	return yamledit.Rewrite(text, lines, func(item *yamledit.Item) error {
		d := byID[strings.TrimSpace(item.Field("id"))]
		if d == nil {
			return nil
		}
		if claims(d) {
			item.Claim()
		}
		return v.item(d, item)
	})
}

// reader takes the cases' texts and changes nothing.
type reader struct{}

func (r reader) rewrite(f *caseFile, text string) (string, error) { return f.visit(text, r) }

func (reader) item(d *draft, item *yamledit.Item) error {
	text, err := item.Text()
	d.text = caseText(text)
	return err
}

func (reader) line(d *draft, line *yamledit.Line) error {
	d.text = lineText(*line)
	return nil
}

// splicer makes the changes.
type splicer struct{}

func (s splicer) rewrite(f *caseFile, text string) (string, error) { return f.visit(text, s) }

func (splicer) item(d *draft, item *yamledit.Item) error {
	switch {
	case d.removed:
		item.Remove()
	case d.drawer != d.loaded.Drawer:
		defer item.Remove()
		return reader{}.item(d, item)
	case d.converts():
		text, err := d.text.as(&d.final, false)
		if d.evicted = err == nil && !item.Replace(string(text)); d.evicted {
			item.Remove()
		}
		return err
	default:
		before, after, err := d.change()
		item.Patch(before, after)
		return err
	}
	return nil
}

func (splicer) line(d *draft, line *yamledit.Line) error {
	switch {
	case d.removed:
	case d.drawer != d.loaded.Drawer:
		d.text = lineText(*line)
	case d.converts() && !d.text.fitsJSONL():
		d.evicted = true
	case d.converts():
		text, err := d.text.as(&d.final, true)
		*line, _ = text.line()
		return err
	default:
		before, after, err := d.change()
		line.Value = yamledit.PatchJSON(line.Value, before, after)
		return err
	}
	*line = yamledit.Line{}
	return nil
}

// appendCases writes the cases that are new to a file.
func (p *planner) appendCases() error {
	leaving := slices.DeleteFunc(slices.Clone(p.kept), func(d *draft) bool { return !d.leaves() })
	err := inParallel(leaving, func(d *draft) error {
		if d.evicted {
			return nil
		}
		return d.finish(p.vault)
	})
	if err != nil {
		return err
	}
	homes := map[Drawer]*homes{}
	for _, drawer := range Drawers() {
		if homes[drawer], err = p.homesIn(drawer); err != nil {
			return err
		}
	}
	files := byFile(leaving, func(d *draft) string {
		if d.evicted && !IsJSONL(d.loaded.File) {
			return d.loaded.File
		}
		return homes[d.drawer].of(p.capabilityOf(d), d.text)
	})
	if err := p.editFiles(files, (*caseFile).append); err != nil {
		return err
	}
	for _, f := range files {
		p.tx.next.changed[p.nameOf(f)] = f.data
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

func (p *planner) capabilityOf(d *draft) string {
	if anchor := p.draftOrLoaded(d.now.VariantOf); d.now.Capability == "" && anchor != nil {
		return anchor.now.Capability
	}
	return d.now.Capability
}
