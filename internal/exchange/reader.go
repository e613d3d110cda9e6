package exchange

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// leftOut stands in a mapping for the field of a column that has none.
const leftOut = "(left out)"

// reader makes cases of rows: mappings from a column's name to its value.
type reader struct {
	src    *Source
	rows   func(*reader) iter.Seq2[*doc.Node, error]
	table  *sheet.Table // set by rows, if the source is one
	cells  sheet.Row    // of the table's row in hand
	mapped []mappedField
	fixed  []fixedValue
	log    bool // the rows record traffic, so whatever is nested in them may be the system's answer

	layout    *layout // of the row in hand
	layouts   map[string]*layout
	spellings map[string]spelling // of the columns that were surveyed
	used      []Mapped
	misfits   []string
	sawFiller bool
	first     []string // the first row's headings
}

type mappedField struct {
	field  field
	column string
}

type fixedValue struct {
	field field
	value doc.Node
}

func newReader(src *Source) (*reader, error) {
	r := &reader{src: src, spellings: map[string]spelling{}, layouts: map[string]*layout{}}
	for _, a := range src.Map {
		f, err := parseField(a.Field)
		if err != nil {
			return nil, fmt.Errorf("--map %s=%s: %w", a.Field, a.Value, err)
		}
		if !isList(f.key) && slices.ContainsFunc(r.mapped, func(m mappedField) bool { return m.field == f }) {
			return nil, fault.Bad("--map gives %s twice", f).WithHint("for an input of several columns, use --map input.NAME=COLUMN for each")
		}
		r.mapped = append(r.mapped, mappedField{f, a.Value})
		r.log = r.log || f.key == "input" && strings.ContainsAny(a.Value, ".[") && src.IsJSON()
	}
	for _, a := range src.Set {
		fixed, err := r.fix(a)
		if err != nil {
			return nil, fmt.Errorf("--set %s=%s: %w", a.Field, a.Value, err)
		}
		r.fixed = append(r.fixed, fixed)
		r.log = r.log || fixed.field.key == "origin" && strings.EqualFold(a.Value, string(set.Traffic)) && src.IsJSON()
	}
	return r, nil
}

func (r *reader) fix(a Assignment) (fixedValue, error) {
	f, err := parseField(a.Field)
	if err != nil {
		return fixedValue{}, err
	}
	value, err := r.typed(binding{field: f, column: -1, name: "--set " + a.Field}, a.Value)
	if err == nil {
		err = new(draft).put(f, value)
	}
	return fixedValue{f, value}, err
}

func (r *reader) read(emit func(Record) error) (Extras, error) {
	for row, err := range r.rows(r) {
		if err != nil {
			return Extras{}, err
		}
		record, err := r.record(row)
		if err == nil {
			err = emit(record)
		}
		if err != nil {
			return Extras{}, err
		}
	}
	return r.extras(), r.checkUsed()
}

func headingsOf(row *doc.Node) []string {
	headings := make([]string, len(row.Members()))
	for i := range headings {
		headings[i] = row.Items[i].Key
	}
	return headings
}

func (r *reader) record(row *doc.Node) (Record, error) {
	record := Record{Row: row.Line}
	if row.Kind != doc.Mapping {
		record.Skip = "it is " + row.Kind.String() + ", not a mapping of named values"
		return record, nil
	}
	if size, _ := row.Size(); size > maxRowBytes {
		return record, r.src.Fail(row.Line, "%w", errRowTooLong)
	}
	if len(row.Items) > sheet.MaxColumns {
		return record, r.src.Fail(row.Line, "the row has more than 2,000 columns or keys, which is the limit")
	}
	r.useLayoutOf(row)
	if record.Own = r.layout.stamp >= 0 || r.isCase(row); r.layout.stamp >= 0 {
		record.Stamp = curate.Stamp(row.Items[r.layout.stamp].Text)
	}
	var d draft
	if err := r.fill(&d, row, &record); isProblem(err) && r.layout.stamp < 0 && !r.src.Update {
		record.Skip = err.Error()
	} else if err != nil {
		return record, r.src.Fail(row.Line, "%w", err)
	}
	record.Case = r.finish(&d)
	if record.Skip == "" && record.Case.Input == "" && (record.Case.ID == "" || !record.Own && !r.src.Update) {
		record.Skip = "it has no input"
	}
	if r.isTotals(&record) {
		record.Skip = "it is a row of totals"
	}
	return record, nil
}

func (r *reader) isTotals(record *Record) bool {
	added := r.layout.stamp >= 0 && record.Stamp == "" // to an exported sheet, whose first column is the id
	if r.table == nil || record.Own && !added || record.Case.Capability != "" {
		return false
	}
	name := record.Case.Input.Text()
	if added && name == "" {
		name = record.Case.ID
	}
	return slices.Contains([]string{"total", "totals", "grand total"}, strings.ToLower(name))
}

// useLayoutOf remembers layouts, as the rows of a log come in a few shapes.
func (r *reader) useLayoutOf(row *doc.Node) {
	const mostRemembered = 1000
	if r.layout != nil && slices.EqualFunc(row.Items, r.layout.headings, func(n doc.Node, heading string) bool { return n.Key == heading }) {
		return
	}
	headings := headingsOf(row)
	if r.first == nil {
		r.first = headings
	}
	if len(r.layouts) == mostRemembered {
		clear(r.layouts)
	}
	shape := fmt.Sprintf("%q", headings)
	if r.layout = r.layouts[shape]; r.layout == nil {
		r.layout = r.layOut(headings)
		r.layouts[shape] = r.layout
	}
}

// isCase reports whether a row is a case as a set's own files hold them.
func (r *reader) isCase(row *doc.Node) bool {
	foreign := func(member doc.Node) bool { return !slices.Contains(doc.Keys[set.Case](), member.Key) }
	return r.table == nil && row.At("id").Is(doc.Text) && row.Either("capability", "must", "never", "variant_of") != nil && !slices.ContainsFunc(row.Items, foreign)
}

func (r *reader) finish(d *draft) set.Case {
	for _, fixed := range r.fixed {
		_ = d.put(fixed.field, fixed.value) // fix has tried it
	}
	return d.finish()
}

func (r *reader) use(field, column string) {
	const mostListed = 200
	if m := (Mapped{field, column}); len(r.used) < mostListed && !slices.Contains(r.used, m) {
		r.used = append(r.used, m)
	}
}

func (r *reader) extras() Extras {
	extras := Extras{Mapping: r.used, Notes: r.misfits}
	if r.table != nil {
		extras.Notes = append(r.table.Notes, extras.Notes...)
	}
	for _, m := range r.used {
		if m.Field == leftOut && isRecordedAnswer(sheet.Key(m.Column)) {
			extras.Notes = append(extras.Notes, fmt.Sprintf("%s: left out %q as a recorded answer, since conditions are written before seeing one; "+
				"if it is the right answer, add --map must.contains=COLUMN", r.src.Name, m.Column))
		}
	}
	return extras
}

// checkUsed reports, for rows that need not all have the same keys, a path that none had.
func (r *reader) checkUsed() error {
	if r.table != nil || r.first == nil {
		return nil
	}
	if column := r.unused(); column != "" {
		return fault.Bad("%s: no row has a usable value at %q", r.src.Name, column).WithHint("the first row has %s", phrase.List(r.first, 20))
	}
	if !r.src.Update && !slices.ContainsFunc(r.used, func(used Mapped) bool { return strings.HasPrefix(used.Field, "input") || used.Field == "variant_of" }) {
		return r.errNoInput(r.first)
	}
	return nil
}

func (r *reader) errNoInput(headings []string) error {
	headings = slices.Clone(headings)
	for i, heading := range headings {
		headings[i] = fmt.Sprintf("%q", phrase.Clip(heading, 40))
	}
	lines := ""
	if r.table != nil && (len(headings) == 1 || r.src.Ext() == ".txt") {
		lines = ", or --from lines if each line is an input"
	}
	if slices.ContainsFunc(headings, func(heading string) bool { return strings.HasPrefix(sheet.Key(heading), "pass") }) {
		lines += "; if these are results, add --from results"
	}
	return fault.Bad("%s: found no input among %s", r.src.Name, cmp.Or(phrase.List(headings, 20), "its keys")).
		WithHint("name it with --map input=COLUMN, or a path such as --map input=request.text%s", lines)
}

// unused returns a column that a flag names and that gave no value.
func (r *reader) unused() string {
	for _, m := range r.mapped {
		if m.column != "" && !slices.ContainsFunc(r.used, func(used Mapped) bool { return used.Column == m.column }) {
			return m.column
		}
	}
	return ""
}
