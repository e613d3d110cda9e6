package exchange

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/sheet"
)

// plainRows returns what reads the rows of the formats that are only rows, or nil.
func plainRows(format string) func(*reader) iter.Seq2[*doc.Node, error] {
	switch format {
	case "csv", "tsv", "xlsx":
		return (*reader).tableRows
	case "json", "jsonl":
		return func(r *reader) iter.Seq2[*doc.Node, error] { return r.unwrapped(r.src.Values()) }
	case "yaml":
		return func(r *reader) iter.Seq2[*doc.Node, error] { return r.unwrapped(r.yamlRows()) }
	case "lines":
		return (*reader).lineRows
	}
	return nil
}

func plainFormats() []string { return []string{"csv", "tsv", "xlsx", "json", "jsonl", "yaml", "lines"} }

// plainFormat names the format of a source that is no other tool's.
func (s *Source) plainFormat() string {
	switch ext := s.Ext(); {
	case sheet.IsZip(s.Head):
		return "xlsx"
	case ext == ".yaml" || ext == ".yml":
		return "yaml"
	case s.namedJSONL() || s.isJSONL():
		return "jsonl"
	case ext == ".json" || s.IsJSON():
		return "json"
	case ext == ".tsv":
		return "tsv"
	}
	return "csv"
}

func (r *reader) knows(key string) bool {
	_, usual := usualField(key)
	_, named := namedField(key)
	return usual || named || key == stampColumn ||
		slices.ContainsFunc(r.mapped, func(m mappedField) bool { return sheet.Key(m.column) == key })
}

func (r *reader) tableRows() iter.Seq2[*doc.Node, error] {
	return func(yield func(*doc.Node, error) bool) {
		if err := r.openTable(); err != nil {
			yield(nil, err)
			return
		}
		row := mapping(make([]doc.Node, len(r.table.Columns))...)
		for cells, err := range r.table.Rows() {
			row.Line, r.cells = cells.Line, cells
			for i, cell := range cells.Cells[:min(len(cells.Cells), len(row.Items))] {
				if r.table.Guarded && r.table.Separator == 0 { // an exported CSV may come back saved as a workbook
					cell = sheet.Unguard(cell)
				}
				row.Items[i] = member(r.table.Columns[i], text(cell))
			}
			if !yield(&row, err) {
				return
			}
		}
	}
}

func (r *reader) openTable() (err error) {
	if r.table, err = r.src.Table(r.knows); err != nil {
		return err
	}
	columns := r.table.Columns
	for _, m := range r.mapped {
		if column, _ := locate(columns, m.column); column < 0 && m.column != "" {
			return r.src.Fail(r.table.Line, "there is no column %q", m.column).WithHint("%s", fault.Suggest(m.column, columns))
		}
	}
	l := r.layOut(columns)
	r.table.Guarded = l.stamp >= 0 || r.src.Update
	switch {
	case r.src.Update && !l.fills("id"):
		return r.src.Fail(r.table.Line, "--update needs a column of ids").WithHint("start from `goldset export`, or add --map id=COLUMN")
	case !r.src.Update && !l.fills("input") && !r.settled(field{key: "input"}):
		return r.errNoInput(columns)
	}
	return nil
}

// unwrapped yields the rows inside a value such as {"data": [...]}, and takes bare text for an input.
func (r *reader) unwrapped(values iter.Seq2[*doc.Node, error]) iter.Seq2[*doc.Node, error] {
	return func(yield func(*doc.Node, error) bool) {
		wrapped := true
		for value, err := range values {
			if err != nil {
				yield(nil, err)
				return
			}
			rows := []doc.Node{*value}
			if wrapped {
				rows, wrapped = r.inside(value)
			}
			for _, row := range rows {
				if row.Kind == doc.Text {
					row = doc.Node{Kind: doc.Mapping, Line: row.Line, Items: []doc.Node{member("input", row)}}
				}
				if !yield(&row, nil) {
					return
				}
			}
		}
	}
}

// inside returns the list of rows that a value holds, or else the value itself.
func (r *reader) inside(value *doc.Node) (rows []doc.Node, found bool) {
	const mostKeysOfWrapper = 50
	isRow := func(n *doc.Node) bool {
		l := r.layOut(headingsOf(n))
		return l.fills("input") || r.src.Update && l.fills("id")
	}
	for _, list := range value.Members()[:min(len(value.Members()), mostKeysOfWrapper)] {
		holdsRows := list.Kind == doc.List && len(list.Items) > 0 && isRow(&list.Items[0]) && list.Items[0].Get("role") == nil
		if holdsRows && (!isRow(value) || slices.Contains([]string{"questions", "prompts", "queries", "inputs", "messages"}, list.Key)) {
			return list.Items, true
		}
	}
	if rows := byIndex(value); len(rows) > 0 && isRow(value) {
		return rows, true
	}
	return []doc.Node{*value}, false
}

// byIndex returns the rows of a table that is written a column at a time, as pandas
// does by default: {"question": {"0": …, "1": …}, "answer": {"0": …, "1": …}}, or
// with a list for each column. Lists of mappings are one row's messages instead.
func byIndex(table *doc.Node) (rows []doc.Node) {
	for x, column := range table.Members() {
		if column.Kind != table.Items[0].Kind || len(column.Items) != len(table.Items[0].Items) {
			return nil
		}
		for y, cell := range column.Items {
			_, err := strconv.Atoi(cell.Key)
			indexed := err == nil && cell.Key == table.Items[0].Items[y].Key
			if listed := column.Kind == doc.List && cell.Kind != doc.Mapping; !indexed && !listed {
				return nil
			}
			if x == 0 {
				rows = append(rows, doc.Node{Kind: doc.Mapping, Line: cell.Line})
			}
			rows[y].Items = append(rows[y].Items, member(column.Key, cell))
		}
	}
	return rows
}

func (r *reader) yamlRows() iter.Seq2[*doc.Node, error] {
	return func(yield func(*doc.Node, error) bool) {
		data, err := r.src.Whole()
		if err != nil {
			yield(nil, err)
			return
		}
		for row, err := range doc.YAMLItems(data) {
			if err != nil {
				err = r.src.Explain(err)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

func (r *reader) lineRows() iter.Seq2[*doc.Node, error] {
	return func(yield func(*doc.Node, error) bool) {
		err := eachLine(r.src.Text(), bytes.TrimSpace, func(line int, content []byte) error {
			if !utf8.Valid(content) {
				return &doc.Error{Line: line, Message: "the text is not Unicode"}
			}
			if !yield(&doc.Node{Kind: doc.Mapping, Line: line, Items: []doc.Node{member("input", text(string(content)))}}, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, r.src.Explain(err))
		}
	}
}
