package curate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// Fields returns what a case holds, in the parts that can be edited apart: its
// keys, with origin and the plain texts of meta as origin.kind, meta.ticket and so on.
func Fields(c *set.Case) (doc.Map[doc.JSON], error) {
	written := c.Written()
	written.Locked = nil
	whole, err := doc.NodeOf(written)
	var fields doc.Map[doc.JSON]
	for _, member := range whole.Items {
		splits := member.Kind == doc.Mapping && len(member.Items) > 0 && (member.Key == "origin" || member.Key == "meta")
		member.Items = slices.DeleteFunc(member.Items, func(part doc.Node) bool {
			apart := splits && part.Kind == doc.Text && isHeading(part.Key)
			if apart {
				fields = append(fields, doc.Entry[doc.JSON]{Name: member.Key + "." + part.Key, Value: part.JSON()})
			}
			return apart
		})
		if !splits || len(member.Items) > 0 {
			fields = append(fields, doc.Entry[doc.JSON]{Name: member.Key, Value: member.JSON()})
		}
	}
	return fields, err
}

// isHeading reports whether a key can be the heading of a column, and come back unchanged.
func isHeading(key string) bool {
	const longest = 60
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_- ", r)
	}
	return key != "" && len(key) <= longest && key == strings.TrimSpace(key) && !strings.ContainsFunc(key, odd)
}

// assemble is the reverse of Fields.
func assemble(fields doc.Map[doc.JSON]) (c set.Case, err error) {
	whole := doc.Node{Kind: doc.Mapping}
	for _, field := range fields {
		value, err := doc.ParseJSON([]byte(field.Value), 1)
		if err != nil {
			return c, err
		}
		whole.Put(strings.SplitN(field.Name, ".", 2), value)
	}
	err = doc.Unmarshal([]byte(whole.JSON()), &c)
	return c, err
}

// Stamp records what each field of a case held when it was exported, so that an
// update can tell an edit in the sheet from a later change to the set.
type Stamp string

const stampVersion = "v1"

// StampOf returns the stamp for a case's Fields.
func StampOf(fields doc.Map[doc.JSON]) Stamp {
	hashes := []string{stampVersion}
	for _, field := range fields {
		hashes = append(hashes, field.Name+"="+fieldHash(field.Value))
	}
	return Stamp(strings.Join(hashes, ";"))
}

func fieldHash(value doc.JSON) string {
	if value == "" {
		return ""
	}
	return set.Sum([]byte(value.Canonical())).Short()
}

// hashes returns the stamp's hash for each field, or nil if it is not that case's stamp.
func (s Stamp) hashes(id string) map[string]string {
	parts := strings.Split(strings.TrimSpace(string(s)), ";")
	hashes := map[string]string{}
	for _, part := range parts {
		name, value, _ := strings.Cut(part, "=")
		hashes[name] = value
	}
	if parts[0] != stampVersion || hashes["id"] != fieldHash(doc.Quote(id)) {
		return nil
	}
	return hashes
}

// idHash returns the hash of the id that the row was exported with.
func (s Stamp) idHash() string {
	_, rest, _ := strings.Cut(string(s), ";id=")
	hash, _, _ := strings.Cut(rest, ";")
	return hash
}

// idsWithoutRow returns, by their hashes, the ids of the cases that no row names. A row with
// such a stamp is no copy: its id was changed, as a spreadsheet turns 007 into 7.
func idsWithoutRow(s *set.Set, incoming []IncomingCase) map[string]string {
	ids := map[string]string{}
	for _, c := range s.Cases {
		ids[fieldHash(doc.Quote(c.ID))] = c.ID
	}
	for i := range incoming {
		delete(ids, fieldHash(doc.Quote(incoming[i].Case.ID)))
	}
	return ids
}

// Revision is a case with the edits of a row.
type Revision struct {
	ID     string   `json:"id"`
	Fields []string `json:"fields"` // that change
	Case   set.Case `json:"-"`

	changesMeasure bool // runs of its drawer will differ
}

// edits returns the fields that a row sets; an empty value clears one. With a stamp's
// hashes these are only the fields that differ from them.
func (row *IncomingCase) edits(exported map[string]string) (doc.Map[doc.JSON], error) {
	fields, err := Fields(&row.Case)
	for _, name := range row.Given {
		if !fields.Has(name) {
			fields = append(fields, doc.Entry[doc.JSON]{Name: name})
		}
	}
	for name := range exported { // a heading of meta may come back in another letter case
		if fields.Has(name) {
			continue
		}
		recased := func(heading string) bool { return exported[heading] == "" && strings.EqualFold(heading, name) }
		if i := slices.IndexFunc(fields.Names(), recased); i >= 0 {
			fields[i].Name = name
		}
	}
	return slices.DeleteFunc(fields, func(field doc.Entry[doc.JSON]) bool {
		return field.Name == "id" || exported != nil && exported[field.Name] == fieldHash(field.Value)
	}), err
}

// withoutSpreadsheetEdits leaves out, with a caution, the edits of an exported row that may be a spreadsheet's own.
func (p *importPlanner) withoutSpreadsheetEdits(row *IncomingCase, fields, edits doc.Map[doc.JSON]) doc.Map[doc.JSON] {
	return slices.DeleteFunc(edits, func(edit doc.Entry[doc.JSON]) bool {
		value, _ := fields.Get(edit.Name)
		was, now := singleValue(value), singleValue(edit.Value)
		automatic := was != now && sheet.Reformatted(was, now)
		if automatic {
			p.caution(row, "%s of %s stays %.40q: a spreadsheet may have turned it into %.40q by itself; if that was meant, "+
				"change it in the set", edit.Name, row.Case.ID, was, now)
		}
		return automatic
	})
}

// singleValue returns the text of a single value, or of a list of one, and else "".
func singleValue(value doc.JSON) string {
	n, err := doc.ParseJSON([]byte(value), 1)
	if items := n.AsList(); err == nil && len(items) == 1 && items[0].Scalar() {
		return items[0].Text
	}
	return ""
}

// revise makes the edits to a case's fields. One that has changed in the set too, since
// the export, is a conflict.
func revise(id string, exported map[string]string, fields, edits doc.Map[doc.JSON]) (r Revision, err error) {
	r.ID = id
	for _, edit := range edits {
		now, _ := fields.Get(edit.Name)
		if fieldHash(now) == fieldHash(edit.Value) {
			continue
		}
		if exported != nil && exported[edit.Name] != fieldHash(now) {
			return r, fmt.Errorf("%s of %s was changed both here and, since the export, in the set; "+
				"export again and redo the edit", edit.Name, id)
		}
		if i := slices.Index(fields.Names(), edit.Name); i >= 0 {
			fields[i] = edit
		} else {
			fields = append(fields, edit)
		}
		r.Fields = append(r.Fields, edit.Name)
	}
	confirmed := slices.Contains(r.Fields, "capability")
	r.Case, err = assemble(slices.DeleteFunc(fields, func(field doc.Entry[doc.JSON]) bool {
		return field.Value == "" || confirmed && field.Name == "classified_by"
	}))
	return r, err
}

// update plans the change to the case that a row names, and returns why it cannot be made.
func (p *importPlanner) update(row *IncomingCase, current *set.Case) (reason string) {
	row.Case.Capability = p.spellCapability(row.Case.Capability)
	exported := row.Stamp.hashes(row.Case.ID)
	edits, err := row.edits(exported)
	switch {
	case err != nil:
		return err.Error()
	case len(edits) == 0:
		p.duplicate(row, current.ID)
		return ""
	case p.set.GoverningDrawer(current).Protected():
		return fmt.Sprintf("%s belongs to %s, which a file cannot change", current.ID, p.set.GoverningDrawer(current))
	case current.Encrypted():
		return fmt.Sprintf("%s is encrypted, and no key is at hand", current.ID)
	}
	fields, err := Fields(current)
	if err != nil {
		return err.Error()
	}
	if exported != nil {
		edits = p.withoutSpreadsheetEdits(row, fields, edits)
	}
	r, err := revise(current.ID, exported, fields, edits)
	if err != nil {
		return err.Error()
	}
	if len(r.Fields) == 0 {
		p.duplicate(row, current.ID)
		return ""
	}
	if current.Burned != nil && r.Case.Burned == nil {
		return current.ID + " is burned, which is permanent"
	}
	if current.Drawer != set.Inbox && r.Case.Status != set.Retired {
		reason = p.whyUnfit(&r.Case, current.Drawer)
	}
	reason = cmp.Or(p.whyBadFamily(&r.Case), reason)
	if reason != "" {
		return fmt.Sprintf("%s is left as it was, since with this edit %s", current.ID, reason)
	}
	digest, _, _ := p.set.Digests(p.inherited(&r.Case))
	affectsResults := func(field string) bool {
		return slices.Contains([]string{"capability", "status", "critical", "reviewed_by"}, field)
	}
	differs := digest != current.Digest || slices.ContainsFunc(r.Fields, affectsResults)
	r.changesMeasure = differs && current.Drawer != set.Inbox
	p.requireCapability(r.Case.Capability)
	p.Updated = append(p.Updated, r)
	return ""
}
