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
	"github.com/goldset/goldset/internal/sheet"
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
	value := *cell
	if cell.Kind == doc.Text || b.field.isDate() {
		value, err = r.parseCell(b, cell.AsText())
	}
	switch {
	case err != nil:
	case b.guessed && b.field == field{key: "state"} && value.Scalar():
		err = badValuef("it is no JSON mapping")
	case b.guessed && b.field == field{key: "meta"} && value.Scalar():
		err = d.put(field{"meta", b.name}, value)
	case b.isReference:
		kind, conditions := exchange.GuessConditions(value)
		b.field.part = string(kind)
		err = d.decode("must", conditions)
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
	if b.isReference && !r.warnedOfPlaceholder && isPlaceholder(cell.Text) {
		r.warnedOfPlaceholder = true
		r.src.Warn("%s:%d: %q under %s is taken as text that the answer must contain; "+
			"empty such cells if they stand for no answer", r.src.Name, d.Row, cell.Text, b.name)
	}
	r.use(b.field.String(), b.name)
	return nil
}

// isPlaceholder reports whether a cell may say only that there is no expected answer yet.
func isPlaceholder(cell string) bool {
	placeholders := []string{"-", "--", "–", "—", "?", "n/a", "tbd", "todo", "nan", "null"}
	return slices.Contains(placeholders, strings.ToLower(strings.TrimSpace(cell)))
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
		return r.parseNumber(b, width.Fold.String(trimmed))
	case f.isCondition() && f.part != "":
		return readOperand(condition.Kind(f.part), trimmed)
	case f.key != "input" || exported:
		return readTypedCell(f.String(), trimmed)
	case r.table != nil && strings.HasPrefix(trimmed, "["):
		n, err := doc.ParseJSON([]byte(trimmed), 1)
		if err == nil && len(n.Items) > 0 && n.Items[0].At("role") != nil && n.Items[0].At("content") != nil {
			return n, nil // a conversation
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
	point, comma := sheet.ParseNumber(cell, '.'), sheet.ParseNumber(cell, ',')
	ambiguous := point != "" && comma != "" && point != comma
	mark := r.src.Decimal
	if r.cells.Number(b.column) != "" { // whatever the author's country, a workbook's number is shown with a point
		mark = '.'
	} else if mark == 0 && ambiguous {
		mark = r.src.DecimalMark(r.column(b))
	}
	// Only a comma in the cell, or semicolons in the file, suggest a country where 1.234 is a thousand.
	if mark == 0 && ambiguous && (strings.Contains(cell, ",") || r.table != nil && r.table.Separator == ';') {
		return doc.Node{}, fault.Bad("%q could be read in two ways, as %s or %s", cell, point, comma).
			WithHint("add --decimal-point or --decimal-comma")
	}
	n := doc.Node{Kind: doc.Number, Text: point}
	if mark == ',' || mark == 0 && point == "" {
		n.Text = comma
	}
	if n.Text == "" {
		return n, badValuef("%.40q cannot be read as a number", cell)
	}
	return n, nil
}

// column returns a binding's column, less a workbook's numbers. A value that stands in no column has an empty one.
func (r *reader) column(b binding) exchange.Column {
	return exchange.Column{Name: b.name, Each: func(visit func(string)) {
		if b.column < 0 {
			return
		}
		again := *r
		again.src = new(*r.src) // the main reading gives the warnings and errors
		_ = r.eachRow(&again, func(row *doc.Node) error {
			if again.cells.Number(b.column) == "" {
				visit(strings.TrimSpace(cellAt(row, b.name).AsText()))
			}
			return nil
		})
	}}
}
