package exchange

import (
	"bytes"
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
	return r.src.Update || slices.ContainsFunc(r.mapped, func(m mappedField) bool { return m.field.key == "input" || m.field.isCondition() }) ||
		r.src.isJSONL() && r.src.First() != nil && r.isCase(r.src.First())
}

// adjust applies Map and Set to another tool's cases. Their columns are what their reader kept in meta.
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
			if err := r.fillFromMeta(&d, record.Row); isProblem(err) {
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
		return extras, r.checkMeta(format.Name)
	}
	return format
}

func (r *reader) fillFromMeta(d *draft, line int) error {
	if len(r.mapped) == 0 {
		return nil
	}
	meta, _ := doc.ParseJSON([]byte(d.Meta), 1)
	for _, m := range r.mapped {
		column, path := locate(headingsOf(&meta), m.column)
		for _, outer := range []string{"meta.", "metadata."} {
			if column < 0 {
				column, path = locate(headingsOf(&meta), strings.TrimPrefix(m.column, outer))
			}
		}
		if column < 0 {
			continue
		}
		if cell := follow(&meta.Items[column], path); strings.TrimSpace(cell.AsText()) != "" {
			if err := r.put(d, binding{field: m.field, column: -1, name: m.column}, cell, line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) checkMeta(format string) error {
	if column := r.unused(); column != "" {
		return fault.Bad("%s: read as %s, no case has %q in its meta", r.src.Name, format, column).
			WithHint("to reach any key or column, map the input too (--map input=PATH), or add --from %s", r.src.plainFormat())
	}
	return nil
}
