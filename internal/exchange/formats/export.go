package formats

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// ExportOptions say which cases to export, and how.
type ExportOptions struct {
	To           string // the format; if empty, the extension of File
	File         string // where the caller will put the content
	Drawers      []set.Drawer
	Capabilities []string // all if empty
}

// Exported is a file's content, and what is in it.
type Exported struct {
	Count    int      `json:"exported"`
	Format   string   `json:"format"`
	File     string   `json:"file"`
	Warnings []string `json:"warnings"`
	Content  []byte   `json:"-"`
}

// Export writes cases that are not protected in another format.
func Export(s *set.Set, o ExportOptions) (*Exported, error) {
	for _, drawer := range o.Drawers {
		if err := access.MayExport(drawer); err != nil {
			return nil, err
		}
	}
	format := named(cmp.Or(o.To, strings.TrimPrefix(filepath.Ext(o.File), ".")))
	if format.Write == nil {
		hint := fault.Suggest(strings.ToLower(o.To), ExportNames())
		if o.To == "" {
			return nil, fault.Bad("name a format with --to").WithHint("%s", hint)
		}
		return nil, fault.Bad("the format %q is not known", o.To).WithHint("%s", hint)
	}
	if err := o.Check(s); err != nil {
		return nil, err
	}
	if err := s.Decrypt(o.Drawers...); err != nil {
		return nil, err
	}
	cases, warnings := o.choose(s)
	var content bytes.Buffer
	omitted, err := format.Write(&content, s, cases)
	return &Exported{len(cases), format.Name, o.File, append(warnings, omitted...), content.Bytes()}, err
}

// Check refuses an unknown capability, and a file among the set's own.
func (o ExportOptions) Check(s *set.Set) error {
	for _, name := range o.Capabilities {
		used := slices.ContainsFunc(s.Cases, func(c *set.Case) bool { return c.Capability == name })
		if known := s.Header.Capabilities; !used && !known.Has(name) {
			return fault.Bad("there is no capability %q", name).WithHint("%s", fault.Suggest(name, known.Names()))
		}
	}
	target, _ := filepath.Abs(o.File)
	inside, _ := filepath.Rel(s.Dir, target)
	top, _, _ := strings.Cut(filepath.ToSlash(inside), "/")
	if o.File != "" && (top == set.HeaderFile || slices.Contains(set.Drawers(), set.Drawer(top))) {
		return fault.Bad("%s is among the set's own files", o.File).WithHint("write the export somewhere else")
	}
	return nil
}

// choose returns the wanted cases, and warnings. It leaves out the inbox's variations of a protected case.
func (o ExportOptions) choose(s *set.Set) ([]*set.Case, []string) {
	cases, withheld := access.Public.Split(s, s.Where(func(c *set.Case) bool {
		wanted := len(o.Capabilities) == 0 || slices.Contains(o.Capabilities, c.Capability)
		return wanted && slices.Contains(o.Drawers, c.Drawer)
	}))
	warnings := []string{}
	if len(withheld) > 0 {
		warnings = append(warnings, "left out "+phrase.Count(len(withheld), "case")+" whose anchor is protected")
	}
	if n := len(s.In(set.Inbox)); len(cases) == 0 && n > 0 && !slices.Contains(o.Drawers, set.Inbox) {
		warnings = append(warnings, "there is nothing to export; --drawer inbox takes the "+phrase.Count(n, "case")+" there")
	}
	return cases, warnings
}
