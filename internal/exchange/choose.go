package exchange

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// Names returns what --from takes: the plain formats, then the others.
func Names(others []Format) []string {
	names := plainFormats()
	for _, format := range others {
		names = append(names, format.Name)
	}
	return names
}

// Choose returns the named format or, without a name, the one that the source is
// in. Its Read heeds the source's Map and Set.
func Choose(others []Format, name string, src *Source) (Format, error) {
	r, err := newReader(src)
	if err != nil {
		return Format{}, err
	}
	if len(bytes.TrimSpace(src.Head)) == 0 && len(src.Head) < headBytes {
		return Format{}, fault.Bad("%s: the file is empty", src.Name)
	}
	name = strings.ToLower(name)
	for _, format := range others {
		if format.Name == name || name == "" && !r.wantsPlain() && format.Recognise != nil && format.Recognise(src) {
			return r.adjust(format), nil
		}
	}
	if name == "" {
		name = src.plainFormat()
	}
	if r.rows = plainRows(name); r.rows == nil {
		return Format{}, fault.Bad("the format %q is not known", name).WithHint("%s", fault.Suggest(name, Names(others)))
	}
	return Format{Name: name, Read: func(_ *Source, emit func(Record) error) (Extras, error) { return r.read(emit) }}, nil
}

// wantsPlain reports whether the flags or the file's own marks rule out other tools' formats.
func (r *reader) wantsPlain() bool {
	if r.src.Update || r.src.isJSONL() && r.src.First() != nil && r.isCase(r.src.First()) {
		return true
	}
	// Cells under promptfoo's __expected have a syntax of their own, whatever is mapped.
	return !bytes.Contains(r.src.Head, []byte("__expected")) &&
		slices.ContainsFunc(r.mapped, func(m mappedField) bool { return m.field.key == "input" || m.field.isCondition() })
}

// adjust applies Map and Set to another tool's cases.
func (r *reader) adjust(format Format) Format {
	read := format.Read
	if read == nil || len(r.mapped)+len(r.fixed) == 0 {
		return format
	}
	format.Read = func(src *Source, emit func(Record) error) (Extras, error) {
		extras, err := read(src, func(record Record) error {
			if record.Skip != "" {
				return emit(record)
			}
			d := draft{Case: record.Case}
			if err := r.fillMapped(&d, record); isProblem(err) {
				record.Skip = err.Error()
			} else if err != nil {
				return src.Fail(record.Row, "%w", err)
			}
			record.Case = r.finish(&d)
			return emit(record)
		})
		if err != nil {
			return extras, err
		}
		extras.Mapping = append(extras.Mapping, r.used...)
		return extras, r.checkMapped(format.Name)
	}
	return format
}

// fillMapped looks for each mapped column in the record's own row, and then in what its reader kept in meta.
func (r *reader) fillMapped(d *draft, record Record) error {
	for _, m := range r.mapped {
		cell := cellAt(record.Node, m.column)
		if cell == nil {
			meta, _ := doc.ParseJSON([]byte(d.Meta), 1)
			cell = cellAt(&meta, m.column)
		}
		if strings.TrimSpace(cell.AsText()) == "" {
			continue
		}
		if err := r.put(d, binding{field: m.field, column: -1, name: m.column}, cell, record.Row); err != nil {
			return fmt.Errorf("%s: %w", m.column, err)
		}
	}
	return nil
}

func (r *reader) checkMapped(format string) error {
	if column := r.unused(); column != "" {
		return fault.Bad("%s: read as %s, no case has a value at %q", r.src.Name, format, column).
			WithHint("to reach any key or column, map the input too (--map input=PATH), or add --from %s", r.src.plainFormat())
	}
	return nil
}
