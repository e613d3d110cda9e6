package plain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
)

// putRow puts a row's cells into the draft. A case from a set's own file is taken as it is.
func (r *reader) putRow(d *draft, row *doc.Node) error {
	verbatim := d.Own && r.table == nil
	for _, b := range r.layout.bindings {
		cell := follow(&row.Items[b.column], b.path)
		blank := cell == nil || cell.Kind == doc.Null ||
			cell.Kind == doc.Text && !verbatim && strings.TrimSpace(cell.Text) == ""
		// A blank empties the field only in a stamped row, or where JSON gives the key.
		if r.src.Update && (!blank || d.Stamp != "" || r.table == nil && cell != nil) {
			d.Given = append(d.Given, b.field.String())
		}
		var err error
		switch {
		case blank:
		case r.isLog && b.guessed && b.field.key == "meta" && !cell.Scalar():
			r.use(leftOut, b.name)
		case verbatim && b.guessed:
			if err = d.put(b.field, *cell); err == nil {
				r.use(b.field.String(), b.name)
			}
		default:
			err = r.putCell(d, b, cell)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	for _, heading := range r.layout.leftOut {
		r.use(leftOut, heading)
	}
	return nil
}

// putCell fills a field from a cell that is not blank.
func (r *reader) putCell(d *draft, b binding, cell *doc.Node) (err error) {
	if b.isReference {
		return r.putReference(d, b, cell)
	}
	value := *cell
	if cell.Kind == doc.Text || b.field.isDate() {
		value, err = r.parseCell(b, cell.AsText())
	}
	switch kind := condition.Kind(b.field.part); {
	case err != nil:
	case b.guessed && b.field == field{key: "state"} && value.Scalar():
		err = badValuef("it is no JSON mapping")
	case b.guessed && b.field == field{key: "meta"} && value.Scalar():
		err = d.put(field{"meta", b.name}, value)
	case b.field.isCondition() && (kind == condition.Contains || kind == condition.Retrieved):
		err = d.putSought(b, &value)
	default:
		err = d.put(b.field, value)
	}
	if isBadValue(err) && b.guessed && !b.field.isCondition() && b.field.key != "input" {
		if !slices.Contains(r.used, exchange.Mapped{Field: "meta." + b.name, Column: b.name}) {
			r.src.Warn("%s:%d: %s does not fit the field %s (%v); such values are kept in meta",
				r.src.Name, d.Row, b.name, b.field, err)
		}
		b.field = field{"meta", b.name}
		err = d.put(b.field, *cell)
	}
	if err != nil {
		return err
	}
	r.use(b.field.String(), b.name)
	return nil
}

// putReference makes conditions of a right answer.
func (r *reader) putReference(d *draft, b binding, cell *doc.Node) (err error) {
	if r.table != nil && isFormulaError(strings.TrimSpace(cell.Text)) {
		return badValuef("%s is a spreadsheet's error, not a value", strings.TrimSpace(cell.Text))
	}
	if r.references == nil {
		if r.references, err = r.src.References(nil, exchange.Auto); err != nil {
			return err
		}
	}
	made := r.references.Apply(&d.Record, cell, r.column(b))
	if len(made) == 0 && r.references.Scorer().Name == exchange.None {
		r.use("solution", b.name)
	}
	condition.Walk(func(c *condition.Condition) {
		if c.Kind != condition.Any {
			r.use("must."+string(c.Kind), b.name)
		}
	}, made)
	return nil
}

// putSought looks for each item of a list, and for any other value as it stands.
func (d *draft) putSought(b binding, value *doc.Node) error {
	if list := exchange.Unpack(value); list.Is(doc.List) && len(list.Items) > 0 && list.Items[0].Kind == doc.Text {
		value = list
	}
	switch c := (condition.Condition{Kind: condition.Kind(b.field.part), Text: value.Text}); {
	case b.field.key == "must" && c.WantsProseVerbatim():
		d.Doubt("under %s, %s; --map expected=COLUMN has a judge check its substance", b.name, exchange.VerbatimWarning)
	case exchange.SplitList(value.Text) != nil:
		d.Doubt(`under %s, what looks like a list is looked for as one text; write ["a", "b"] to look for each`, b.name)
	}
	return d.put(b.field, *value)
}

// parseCell returns the value that text stands for in a field.
func (r *reader) parseCell(b binding, content string) (doc.Node, error) {
	f := b.field
	trimmed := strings.TrimSpace(content)
	exported := r.table != nil && r.table.Guarded
	if exported && !f.isCondition() {
		if n, ok := readJSONCell(f.String(), trimmed); ok {
			return n, nil
		}
	}
	switch {
	case r.table != nil && f.key != "meta" && isFormulaError(trimmed):
		return doc.Node{}, badValuef("%s is a spreadsheet's error, not a value", trimmed)
	case f.isDate():
		return r.parseDate(b, width.Fold.String(trimmed))
	case f.isCondition() && f.part == string(condition.Number):
		return r.parseNumber(b, trimmed)
	case f.isCondition() && f.part != "":
		return readOperand(condition.Kind(f.part), trimmed)
	case f.key != "input" || exported:
		return readTypedCell(f.String(), trimmed)
	case r.table != nil && strings.HasPrefix(trimmed, "["):
		n := exchange.Unpack(new(text(trimmed)))
		if len(n.Items) > 0 && n.Items[0].At("role") != nil && n.Items[0].At("content") != nil {
			return *n, nil // a conversation
		}
	}
	return text(content), nil
}

func (r *reader) parseDate(b binding, cell string) (doc.Node, error) {
	t, err := r.src.ParseTime(cell, r.column(b), true)
	switch {
	case errors.Is(err, calendar.ErrAmbiguous):
		return doc.Node{}, fault.Bad("%q could be read in two ways", cell).WithHint("add --day-first or --month-first")
	case err != nil || cell == "":
		return text(""), asBadValue(err)
	}
	return text(string(calendar.Of(t))), nil
}

func (r *reader) parseNumber(b binding, cell string) (doc.Node, error) {
	number, err := r.src.ParseNumber(cell, r.column(b))
	if errors.Is(err, exchange.ErrAmbiguousNumber) {
		return doc.Node{}, fault.Bad("%w", err).WithHint("add --decimal-point or --decimal-comma")
	} else if err != nil {
		return doc.Node{}, badValuef("%.40q cannot be read as a number", cell)
	}
	return doc.Node{Kind: doc.Number, Text: number}, nil
}

// column returns a binding's column, less a workbook's numbers. A value that stands in no column has an empty one.
func (r *reader) column(b binding) exchange.Column {
	c := exchange.Column{Name: b.name, IsStoredNumber: r.cells.Number(b.column) != ""}
	c.Semicolons = r.table != nil && r.table.Separator == ';'
	if b.column < 0 {
		return c
	}
	c.Values = func(yield func(string) bool) {
		again := *r
		again.src = new(*r.src) // the main reading gives the warnings and errors
		_ = r.eachRow(&again, func(row *doc.Node) error {
			passedOver := again.cells.Number(b.column) != ""
			return exchange.StopUnless(passedOver || yield(strings.TrimSpace(cellAt(row, b.name).AsText())))
		})
	}
	return c
}
