package plain

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/sheet"
)

// rowFunc visits the rows of a reader's source, and stops at the first error.
type rowFunc func(r *reader, visit func(row *doc.Node) error) error

// ReadTable reads a CSV, a TSV or a workbook.
func ReadTable(src *exchange.Source, out *exchange.Output) error { return read(src, out, tableRows) }

// ReadJSON reads JSON or JSONL.
func ReadJSON(src *exchange.Source, out *exchange.Output) error { return read(src, out, jsonRows) }

// ReadYAML reads a list of rows.
func ReadYAML(src *exchange.Source, out *exchange.Output) error { return read(src, out, yamlRows) }

// ReadLines reads one input a line.
func ReadLines(src *exchange.Source, out *exchange.Output) error { return read(src, out, lineRows) }

// FormatOf names the format of a source that is no other tool's.
func FormatOf(src *exchange.Source) string {
	switch {
	case sheet.IsZip(src.Head):
		return "xlsx"
	case src.Ext == ".yaml" || src.Ext == ".yml":
		return "yaml"
	case src.NamedJSONL() || src.IsJSONL:
		return "jsonl"
	case src.Ext == ".json" || src.IsJSON:
		return "json"
	case src.Ext == ".tsv":
		return "tsv"
	}
	return "csv"
}

func tableRows(r *reader, visit func(*doc.Node) error) error {
	if err := r.openTable(); err != nil {
		return err
	}
	row := mapping(make([]doc.Node, len(r.table.Columns))...)
	err := r.table.EachRow(func(cells sheet.Row) error {
		r.cells = cells
		row.Line = cells.Line
		for i, cell := range cells.Cells {
			row.Items[i] = member(r.table.Columns[i], text(cell))
		}
		return visit(&row)
	})
	r.src.Warnings = slices.Concat(r.table.Notes, r.src.Warnings)
	return err
}

func (r *reader) openTable() (err error) {
	r.table, err = r.src.Table(func(key string) bool {
		usual := usualColumnOf(key).keys != nil
		_, named := namedField(key)
		mapped := slices.ContainsFunc(r.mapped, func(b binding) bool { return sheet.Key(b.name) == key })
		return usual || named || mapped || key == stampColumn
	})
	if err != nil {
		return err
	}
	columns := r.table.Columns
	for _, b := range r.mapped {
		if column, _ := locate(columns, b.name); column < 0 && b.name != "" {
			return r.src.Fail(r.table.Line, "there is no column %q", b.name).WithHint("%s", fault.Suggest(b.name, columns))
		}
	}
	l := r.layOut(columns)
	r.table.Guarded = l.stamp >= 0 || r.src.Update
	switch {
	case r.src.Update && !l.fills("id"):
		return r.src.Fail(r.table.Line, "--update needs a column of ids").
			WithHint("start from `goldset export`, or add --map id=COLUMN")
	case !r.src.Update && !l.fills("input") && !r.setByFlag(field{key: "input"}):
		return r.errNoInput(columns)
	}
	return nil
}

func jsonRows(r *reader, visit func(*doc.Node) error) error {
	return r.src.EachValue(r.unwrapping(visit))
}

// unwrapping returns a visitor of values that passes on the rows inside one such as {"data": [...]}, and takes bare
// text for an input. Once a value turns out to be a row, the rest are too.
func (r *reader) unwrapping(visit func(*doc.Node) error) func(*doc.Node) error {
	wrapped := true
	return func(value *doc.Node) error {
		rows := []doc.Node{*value}
		if wrapped {
			rows, wrapped = r.rowsInside(value)
		}
		return exchange.VisitAll(rows, func(row *doc.Node) error {
			if row.Kind == doc.Text {
				row = inputRow(row.Line, row.Text)
			}
			return visit(row)
		})
	}
}

func inputRow(line int, input string) *doc.Node {
	return &doc.Node{Kind: doc.Mapping, Line: line, Items: []doc.Node{member("input", text(input))}}
}

// rowsInside returns the list of rows that a value holds, or else the value itself.
func (r *reader) rowsInside(value *doc.Node) (rows []doc.Node, found bool) {
	const mostKeysOfWrapper = 50
	isRow := func(n *doc.Node) bool {
		l := r.layOut(headingsOf(n))
		return l.fills("input") || r.src.Update && l.fills("id")
	}
	plurals := []string{"questions", "prompts", "queries", "inputs", "messages"} // which could also name a row's input
	for _, list := range value.Members()[:min(len(value.Members()), mostKeysOfWrapper)] {
		holdsRows := list.Kind == doc.List && len(list.Items) > 0 && isRow(&list.Items[0]) && list.Items[0].Get("role") == nil
		if holdsRows && (!isRow(value) || slices.Contains(plurals, list.Key)) {
			return list.Items, true
		}
	}
	if rows := exchange.Transposed(value, exchange.IsRowNumber); len(rows) > 0 && isRow(value) {
		return rows, true
	}
	return []doc.Node{*value}, false
}

func yamlRows(r *reader, visit func(*doc.Node) error) error {
	data, err := r.src.Whole()
	if err != nil {
		return err
	}
	visit = r.unwrapping(visit)
	for item, err := range doc.YAMLItems(data) {
		if err != nil {
			return r.src.Explain(err)
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func lineRows(r *reader, visit func(*doc.Node) error) error {
	return r.src.EachLine(r.src.Text(), bytes.TrimSpace, func(line int, content []byte) error {
		if !utf8.Valid(content) {
			return sheet.NotUnicode(r.src.Name, line)
		}
		return visit(inputRow(line, string(content)))
	})
}
