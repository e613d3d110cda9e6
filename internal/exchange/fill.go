package exchange

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// fill puts a row's cells into the draft. A case from a set's own file is taken as it is.
func (r *reader) fill(d *draft, row *doc.Node, record *Record) error {
	for _, b := range r.layout.bindings {
		cell := follow(&row.Items[b.column], b.path)
		exact := record.Own && r.table == nil
		blank := cell == nil || cell.Kind == doc.Null || cell.Kind == doc.Text && !exact && strings.TrimSpace(cell.Text) == ""
		if r.src.Update && (!blank || record.Stamp != "" || r.table == nil && cell != nil) {
			record.Given = append(record.Given, b.field.String())
		}
		switch {
		case blank:
		case r.log && b.guessed && b.field.key == "meta" && !cell.Scalar():
			r.use(leftOut, b.name)
		case exact && b.guessed:
			if err := d.put(b.field, *cell); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
			r.use(b.field.String(), b.name)
		default:
			if err := r.put(d, b, cell, row.Line); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
		}
	}
	for _, column := range r.layout.leftOut {
		r.use(leftOut, r.layout.headings[column])
	}
	return nil
}

// put fills a field from a cell that is not blank.
func (r *reader) put(d *draft, b binding, cell *doc.Node, line int) (err error) {
	value := *cell
	if cell.Kind == doc.Text || b.field.isDate() {
		value, err = r.typed(b, cell.AsText())
	}
	switch {
	case err != nil:
	case b.guessed && b.field.key == "state" && b.field.part == "" && value.Scalar():
		err = problem("it is no JSON mapping")
	case b.guessed && b.field == field{key: "meta"} && value.Scalar():
		err = d.put(field{"meta", b.name}, value)
	case b.expected:
		if value.Kind == doc.Mapping {
			b.field.part = string(set.Fields)
		}
		err = d.put(field{key: "must"}, expectation(value))
	default:
		err = d.put(b.field, value)
	}
	if isProblem(err) && b.guessed && !b.field.isCondition() && b.field.key != "input" {
		if !slices.Contains(r.used, Mapped{"meta." + b.name, b.name}) {
			r.misfits = append(r.misfits, fmt.Sprintf("%s:%d: %s does not fit the field %s (%v); such values are kept in meta", r.src.Name, line, b.name, b.field, err))
		}
		b.field = field{"meta", b.name}
		err = d.put(b.field, *cell)
	}
	if err == nil && b.expected && !r.sawFiller && isFiller(cell.Text) {
		r.sawFiller = true
		r.misfits = append(r.misfits, fmt.Sprintf("%s:%d: %q under %s is taken as text that the answer must contain; empty such cells if they stand for no answer", r.src.Name, line, cell.Text, b.name))
	}
	if err == nil {
		r.use(b.field.String(), b.name)
	}
	return err
}

// typed returns the value that text stands for in a field.
func (r *reader) typed(b binding, content string) (doc.Node, error) {
	f, trimmed := b.field, strings.TrimSpace(content)
	exported := r.table != nil && r.table.Guarded
	if n, ok := literal(f.String(), trimmed); ok && exported && !f.isCondition() {
		return n, nil
	}
	switch {
	case r.table != nil && f.key != "meta" && isFormulaError(trimmed):
		return doc.Node{}, problem("%s is a spreadsheet's error, not a value", trimmed)
	case f.isDate() || f.isCondition() && f.part == string(set.Number):
		return r.spelt(b, trimmed)
	case f.isCondition() && f.part != "":
		return readOperand(set.ConditionKind(f.part), trimmed)
	case f.key == "input" && r.table != nil && !exported && isConversation(trimmed):
		return doc.ParseJSON([]byte(trimmed), 1)
	case f.key == "input" && !exported:
		return text(content), nil
	}
	return readTyped(f.String(), trimmed)
}

// isFiller reports whether a cell may say only that there is no expected answer yet.
func isFiller(cell string) bool {
	return slices.Contains([]string{"-", "--", "–", "—", "?", "n/a", "tbd", "todo", "nan", "null"}, strings.ToLower(strings.TrimSpace(cell)))
}

func isFormulaError(cell string) bool {
	return slices.Contains([]string{"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}, cell)
}

func isConversation(cell string) bool {
	if !strings.HasPrefix(cell, "[") {
		return false
	}
	n, err := doc.ParseJSON([]byte(cell), 1)
	return err == nil && len(n.Items) > 0 && n.Items[0].At("role") != nil && n.Items[0].At("content") != nil
}
