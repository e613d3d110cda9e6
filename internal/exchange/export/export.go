// Package export writes a set's open cases in any of the formats.
package export

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Options say which cases to export, and how.
type Options struct {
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

// Cases writes cases that are not protected in another format.
func Cases(s *set.Set, o Options) (*Exported, error) {
	for _, drawer := range o.Drawers {
		if err := access.MayExport(drawer); err != nil {
			return nil, err
		}
	}
	exporter, err := o.exporter()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(o.check(s), s.Decrypt(o.Drawers...)); err != nil {
		return nil, err
	}
	e := &Exported{Format: exporter.Name, File: o.File, Warnings: []string{}}
	cases := o.choose(s, e)
	var content bytes.Buffer
	notes, err := exporter.Write(&content, s, cases)
	e.Count, e.Content, e.Warnings = len(cases), content.Bytes(), append(e.Warnings, notes...)
	return e, err
}

// Formats returns what --to takes.
func Formats() (names []string) {
	for _, exporter := range exporters() {
		names = append(names, exporter.Name)
	}
	return names
}

func exporters() []exchange.Exporter { return append(exchange.Exporters(), foreign.Exporters()...) }

func (o Options) exporter() (exchange.Exporter, error) {
	name := strings.ToLower(cmp.Or(o.To, strings.TrimPrefix(filepath.Ext(o.File), ".")))
	if i := slices.Index(Formats(), name); i >= 0 {
		return exporters()[i], nil
	}
	if o.To == "" {
		return exchange.Exporter{}, fault.Bad("name a format with --to").WithHint("%s", fault.Suggest("", Formats()))
	}
	return exchange.Exporter{}, fault.Bad("the format %q is not known", o.To).WithHint("%s", fault.Suggest(name, Formats()))
}

func (o Options) check(s *set.Set) error {
	for _, name := range o.Capabilities {
		if !s.Header.Capabilities.Has(name) && !slices.ContainsFunc(s.Cases, func(c *set.Case) bool { return c.Capability == name }) {
			return fault.Bad("there is no capability %q", name).WithHint("%s", fault.Suggest(name, s.Header.Capabilities.Names()))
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

// choose leaves out what waits in the inbox as a variation of a protected case.
func (o Options) choose(s *set.Set, e *Exported) []*set.Case {
	cases, withheld := access.Public.Split(s, s.Where(func(c *set.Case) bool {
		return slices.Contains(o.Drawers, c.Drawer) && (len(o.Capabilities) == 0 || slices.Contains(o.Capabilities, c.Capability))
	}))
	if len(withheld) > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("left out %s whose anchor is protected", phrase.Count(len(withheld), "case")))
	}
	if waiting := len(s.In(set.Inbox)); len(cases) == 0 && waiting > 0 && !slices.Contains(o.Drawers, set.Inbox) {
		e.Warnings = append(e.Warnings, fmt.Sprintf("there is nothing to export; --drawer inbox takes the %s there", phrase.Count(waiting, "case")))
	}
	return cases
}
