package plain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// flags are --map and --set, parsed.
type flags struct {
	mapped []binding // with no place among a row's columns yet
	fixed  []fixedValue
	isLog  bool // the rows record traffic, so whatever is nested in them may be the system's answer
}

type fixedValue struct {
	field field
	value doc.Node
}

func (r *reader) parseFlags() error {
	for _, a := range r.src.Map {
		f, err := parseField(a.Field)
		if err != nil {
			return fmt.Errorf("--map %s=%s: %w", a.Field, a.Value, err)
		}
		if !isList(f.key) && slices.ContainsFunc(r.mapped, func(b binding) bool { return b.field == f }) {
			return fault.Bad("--map gives %s twice", f).
				WithHint("for an input of several columns, use --map input.NAME=COLUMN for each")
		}
		isReference := IsReference(sheet.Key(a.Field))
		r.mapped = append(r.mapped, binding{field: f, column: -1, name: a.Value, isReference: isReference})
		r.isLog = r.isLog || r.src.IsJSON && f.key == "input" && strings.ContainsAny(a.Value, ".[")
	}
	for _, a := range r.src.Set {
		f, err := parseField(a.Field)
		if err == nil {
			err = r.addFixed(f, a.Value)
		}
		if err != nil {
			return fmt.Errorf("--set %s=%s: %w", a.Field, a.Value, err)
		}
	}
	return nil
}

func (r *reader) addFixed(f field, content string) error {
	value, err := r.parseCell(binding{field: f, column: -1}, content)
	if err != nil {
		return err
	}
	r.fixed = append(r.fixed, fixedValue{f, value})
	r.isLog = r.isLog || r.src.IsJSON && f.key == "origin" && strings.EqualFold(content, string(set.Traffic))
	return new(draft).put(f, value)
}

// setByFlag reports whether a flag says what fills a field. --set adds to conditions and tags, and so leaves them open.
func (r *reader) setByFlag(f field) bool {
	mapped := func(b binding) bool { return b.field == f || f.key == "input" && b.field.key == f.key }
	fixed := func(v fixedValue) bool { return v.field == f && !f.isCondition() && f.key != "tags" }
	return slices.ContainsFunc(r.mapped, mapped) || slices.ContainsFunc(r.fixed, fixed)
}

// unusedColumn returns a column that --map names and that gave no value, or "".
func (r *reader) unusedColumn() string {
	for _, b := range r.mapped {
		if b.name != "" && !slices.ContainsFunc(r.used, func(m exchange.Mapped) bool { return m.Column == b.name }) {
			return b.name
		}
	}
	return ""
}

// Required reports whether the flags or the file's own marks rule out other tools' formats.
// The error is that of a --map or --set that cannot be read.
func Required(src *exchange.Source) (bool, error) {
	r, err := newReader(src, nil)
	if err != nil {
		return false, err
	}
	isEssential := func(b binding) bool { // no tool's format has a check of retrieval, so that one only adds
		return b.field.key == "input" || b.field.isCondition() && b.field.part != string(condition.Retrieved)
	}
	// Cells under promptfoo's __expected have a syntax of their own, whatever is mapped.
	mapped := slices.ContainsFunc(r.mapped, isEssential) && !bytes.Contains(src.Head, []byte("__expected"))
	return src.Update || src.IsJSONL && isCase(src.First()) || mapped, nil
}

// WithFlags applies --map and --set to the cases that another tool's format reads.
func WithFlags(format string, read exchange.ReadFunc) exchange.ReadFunc {
	return func(src *exchange.Source, out *exchange.Output) error {
		r, err := newReader(src, nil)
		if err != nil {
			return err
		}
		add := out.Add
		out.Add = func(record exchange.Record) error {
			d := draft{Record: record}
			if err := r.putMapped(&d); isBadValue(err) {
				d.Skip = err.Error()
			} else if err != nil {
				return src.Fail(record.Row, "%w", err)
			}
			r.finish(&d)
			return add(d.Record)
		}
		if err := read(src, out); err != nil {
			return err
		}
		out.Mapping = append(out.Mapping, r.used...)
		if r.references != nil {
			out.Choices = append(out.Choices, r.references.Choices...)
		}
		if column := r.unusedColumn(); column != "" {
			return fault.Bad("%s: read as %s, no case has a value at %q", src.Name, format, column).
				WithHint("to reach any key or column, map the input too (--map input=PATH), or add --from %s", FormatOf(src))
		}
		return nil
	}
}

// putMapped looks for each mapped column in the record's own row, and then in what its format kept in meta.
func (r *reader) putMapped(d *draft) error {
	for _, b := range r.mapped {
		cell := cellAt(d.Node, b.name)
		if cell == nil {
			meta, _ := doc.ParseJSON([]byte(d.Case.Meta), 1)
			cell = cellAt(&meta, b.name)
		}
		if d.Skip != "" || strings.TrimSpace(cell.AsText()) == "" {
			continue
		}
		if err := r.putCell(d, b, cell); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return nil
}
