package set

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// placement chooses the files of a drawer that new cases go to. Git cannot merge what two
// branches add to the end of one file, so in a set that may have branches they get new files.
type placement struct {
	drawer     Drawer
	named      map[string]string // the files at its top, by their names in lower case
	jsonl      string            // its first file, if all are JSONL
	branchable func() bool
}

// placementIn looks at the drawer as it was, so that replacing all of its cases keeps its kind of file.
func (p *rewriter) placementIn(drawer Drawer) (*placement, error) {
	names, err := p.tx.source.List(string(drawer))
	names = slices.DeleteFunc(names, func(name string) bool { return !HoldsCases(name) })
	h := &placement{drawer: drawer, named: map[string]string{}, branchable: p.tx.Branchable}
	for _, name := range names {
		h.named[strings.ToLower(name)] = name
	}
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !IsJSONL(name) }) {
		h.jsonl = names[0]
	}
	return h, err
}

func (h *placement) fileFor(capability string, text caseText) string {
	base := path.Join(string(h.drawer), safeName(capability))
	switch asJSONL := h.jsonl != "" && text.fitsJSONL(); {
	case h.branchable() && asJSONL:
		return base + unhashed + "jsonl"
	case h.branchable():
		return base + unhashed + "yaml"
	case asJSONL:
		return cmp.Or(h.named[base+".jsonl"], h.jsonl)
	}
	return cmp.Or(h.named[base+".yaml"], h.named[base+".yml"], base+".yaml")
}

// unhashed stands in a new file's name until its content is known.
const unhashed = ".unhashed."

// finalName names a new file by a hash of its content, so that two branches use one name
// only if they wrote the same.
func (p *rewriter) finalName(f *caseFile) string {
	base, ext, isNew := strings.Cut(f.name, unhashed)
	if !isNew {
		return f.name
	}
	for hash := Sum(f.data); ; hash = Sum([]byte(hash)) {
		if name := base + "." + hash.Short() + "." + ext; !exists(p.source, name) {
			return name
		}
	}
}

// keepFolders leaves a hidden file in a folder whose last file goes. Git would take the
// folder for renamed, and send another branch's new cases after the old ones.
func (p *rewriter) keepFolders() error {
	folders := map[string]bool{}
	for name, data := range p.tx.next.changed {
		if data == nil && HoldsCases(name) {
			folders[path.Dir(name)] = true
		}
	}
	for folder := range folders {
		left, err := p.source.List(folder)
		if err != nil {
			return err
		}
		if len(left) == 0 && p.tx.Branchable() {
			p.tx.WriteFile(path.Join(folder, ".gitkeep"), nil)
		}
	}
	return nil
}

// safeName turns a capability into a file name that every system accepts.
func safeName(capability string) string {
	const longest = 50 // characters, of up to four bytes each
	words := strings.FieldsFunc(strings.ToLower(capability), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '_'
	})
	runes := []rune(strings.Join(words, "-"))
	name := string(runes[:min(len(runes), longest)])
	if windowsDevice().MatchString(name) {
		return name + "-cases"
	}
	return cmp.Or(name, "cases")
}

var windowsDevice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(con|prn|aux|nul|(com|lpt)\d)$`)
})
