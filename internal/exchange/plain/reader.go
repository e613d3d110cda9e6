// Package plain reads and writes the files that are no other tool's: tables, JSON, YAML and lines of text.
// Each row is a mapping from a column's name to its value, and makes one case.
package plain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// leftOut stands in the mapping of columns for the field of a column that fills none.
const leftOut = "(left out)"

// reader makes cases of rows.
type reader struct {
	flags
	src     *exchange.Source
	eachRow rowFunc
	table   *sheet.Table // set by eachRow, if the source is one
	cells   sheet.Row    // of the table's current row

	layout        *layout // of the current row
	layouts       map[string]*layout
	firstHeadings []string
	used          []exchange.Mapped
	references    *exchange.References // nil until one is read
}

// draft is a record whose case is being put together.
type draft struct {
	exchange.Record
	meta doc.Node // to be laid over the case's own
}

func newReader(src *exchange.Source, eachRow rowFunc) (*reader, error) {
	r := &reader{src: src, eachRow: eachRow, layouts: map[string]*layout{}}
	return r, r.parseFlags()
}

func read(src *exchange.Source, out *exchange.Output, eachRow rowFunc) error {
	r, err := newReader(src, eachRow)
	if err != nil {
		return err
	}
	err = eachRow(r, func(row *doc.Node) error {
		var d draft
		if err := r.readRow(&d, row); err != nil {
			return err
		}
		return out.Add(d.Record)
	})
	if err != nil {
		return err
	}
	out.Mapping = r.used
	if r.references != nil {
		out.Choices = r.references.Choices
	} else if src.Scorer != "" {
		src.Warn("%s: --scorer is for a column of right answers, and none was read; name it with --map expected=COLUMN",
			src.Name)
	}
	for _, m := range r.used {
		r.warnOfColumn(m)
	}
	return r.checkUsed()
}

// warnOfColumn says what a user may not expect of a column that fills no field.
func (r *reader) warnOfColumn(m exchange.Mapped) {
	key := sheet.Key(m.Column)
	unused := m.Field == leftOut || strings.HasPrefix(m.Field, "meta.")
	switch {
	case unused && (key == "choices" || key == "options") && r.references != nil:
		r.src.Warn("%s: the system is not shown %q; to send them, add --map input.question=COLUMN --map input.%s=%[2]q",
			r.src.Name, m.Column, key)
	case unused && isLabel(key) && r.references == nil && !slices.ContainsFunc(r.used, givesCondition):
		r.src.Warn("%s: no column gives a condition; if %q holds the right answer, import again with --map expected=%[2]q",
			r.src.Name, m.Column)
	case m.Field == leftOut && isRecordedAnswer(key):
		r.src.Warn("%s: left out %q as a recorded answer, since conditions are written before seeing one; "+
			"if it is the right answer, add --map expected=COLUMN", r.src.Name, m.Column)
	}
}

func givesCondition(m exchange.Mapped) bool {
	return strings.HasPrefix(m.Field, "must") || strings.HasPrefix(m.Field, "never")
}

func (r *reader) readRow(d *draft, row *doc.Node) error {
	d.Row = row.Line
	if row.Kind != doc.Mapping {
		d.Skip = "it is " + row.Kind.String() + ", not a mapping of named values"
		return nil
	}
	if err := r.src.CheckSize(row); err != nil {
		return err
	}
	r.useLayoutOf(row)
	exported := r.layout.stamp >= 0
	d.Own = exported || r.table == nil && isCase(row)
	if exported {
		d.Stamp = curate.Stamp(row.Items[r.layout.stamp].Text)
	}
	// To skip a row of an edited sheet would lose the edit, so there a bad value stops the import.
	if err := r.putRow(d, row); isBadValue(err) && !exported && !r.src.Update {
		d.Skip = err.Error()
	} else if err != nil {
		return r.src.Fail(row.Line, "%w", err)
	}
	r.finish(d)
	switch knownByID := d.Case.ID != "" && (d.Own || r.src.Update); {
	case r.isTotals(d):
		d.Skip = "it is a row of totals"
	case d.Skip == "" && d.Case.Input == "" && !knownByID:
		d.Skip = "it has no input"
	}
	return nil
}

// isCase reports whether a row is a case as a set's own files hold them.
func isCase(row *doc.Node) bool {
	unknown := func(member doc.Node) bool { return !slices.Contains(doc.Keys[set.Case](), member.Key) }
	return row.At("id").Is(doc.Text) && row.Either("capability", "must", "never", "variant_of") != nil &&
		!slices.ContainsFunc(row.Items, unknown)
}

// isTotals recognises the sum that someone put under a table. In an exported sheet its label stands where the id does.
func (r *reader) isTotals(d *draft) bool {
	if r.table == nil || d.Stamp != "" || d.Case.Capability != "" {
		return false
	}
	label := d.Case.Input.Text()
	if d.Own && label == "" {
		label = d.Case.ID
	}
	return slices.Contains([]string{"total", "totals", "grand total"}, strings.ToLower(label))
}

// useLayoutOf remembers layouts, as the rows of a log come in a few shapes.
func (r *reader) useLayoutOf(row *doc.Node) {
	const mostRemembered = 1000
	hasKey := func(n doc.Node, heading string) bool { return n.Key == heading }
	if r.layout != nil && slices.EqualFunc(row.Items, r.layout.headings, hasKey) {
		return
	}
	headings := headingsOf(row)
	if r.firstHeadings == nil {
		r.firstHeadings = headings
	}
	if len(r.layouts) == mostRemembered {
		clear(r.layouts)
	}
	shape := fmt.Sprintf("%q", headings)
	if r.layouts[shape] == nil {
		r.layouts[shape] = r.layOut(headings)
	}
	r.layout = r.layouts[shape]
}

// finish applies --set, and joins the case's meta.
func (r *reader) finish(d *draft) {
	for _, fixed := range r.fixed {
		_ = d.put(fixed.field, fixed.value) // parseFlags has tried it
	}
	if d.meta.Kind != doc.Null {
		d.Case.Meta = putJSON(d.Case.Meta, nil, d.meta)
	}
	d.Case.Line = 0
}

// use records for the report that a column filled a field.
func (r *reader) use(field, column string) {
	const mostListed = 200
	if m := (exchange.Mapped{Field: field, Column: column}); len(r.used) < mostListed && !slices.Contains(r.used, m) {
		r.used = append(r.used, m)
	}
}

// checkUsed reports, for rows that need not all have the same keys, a path or an input that none had.
func (r *reader) checkUsed() error {
	givesInput := func(m exchange.Mapped) bool { return strings.HasPrefix(m.Field, "input") || m.Field == "variant_of" }
	switch column := r.unusedColumn(); {
	case r.table != nil || r.firstHeadings == nil:
	case column != "":
		return fault.Bad("%s: no row has a usable value at %q", r.src.Name, column).
			WithHint("the first row has %s", phrase.List(r.firstHeadings, 20))
	case !r.src.Update && !slices.ContainsFunc(r.used, givesInput):
		return r.errNoInput(r.firstHeadings)
	}
	return nil
}

func (r *reader) errNoInput(headings []string) error {
	quoted := lists.Map(headings, func(heading string) string { return strconv.Quote(phrase.Clip(heading, 40)) })
	hint := "name it with --map input=COLUMN, or a path such as --map input=request.text"
	if r.table != nil && (len(headings) == 1 || r.src.Ext == ".txt") {
		hint += ", or --from lines if each line is an input"
	}
	if slices.ContainsFunc(headings, func(heading string) bool { return strings.HasPrefix(sheet.Key(heading), "pass") }) {
		hint += "; if these are results, add --from results"
	}
	among := cmp.Or(phrase.List(quoted, 20), "its keys")
	return fault.Bad("%s: found no input among %s", r.src.Name, among).WithHint("%s", hint)
}
