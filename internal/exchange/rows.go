package exchange

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/sheet"
)

// Table starts to read the source as a table. See sheet.Options for known.
func (s *Source) Table(known func(key string) bool) (*sheet.Table, error) {
	return sheet.Read(s.Name, s.decompressed(), sheet.Options{Encoding: s.Encoding, Sheet: s.Sheet, Known: known})
}

// EachRow is EachValue for JSON. Of a table it visits each row, as a mapping from a heading's sheet.Key to the cell.
// Under the unrounded keys, a workbook's numbers are as it stores them, and not as it shows them.
func (s *Source) EachRow(known func(key string) bool, unrounded []string, visit func(*doc.Node) error) error {
	if s.IsJSON {
		return s.EachValue(visit)
	}
	table, err := s.Table(known)
	if err != nil {
		return err
	}
	var columns []int
	blank := doc.Node{Kind: doc.Mapping}
	for i, heading := range table.Columns {
		if key := sheet.Key(heading); key != "" && i < sheet.MaxColumns && blank.Get(key) == nil {
			columns = append(columns, i)
			blank.Items = append(blank.Items, doc.Node{Kind: doc.Text, Key: key})
		}
	}
	err = table.EachRow(func(row sheet.Row) error {
		cells := slices.Clone(blank.Items)
		for i, column := range columns {
			cells[i].Line = row.Line
			cells[i].Text = row.Cell(column)
			if slices.Contains(unrounded, cells[i].Key) {
				cells[i].Text = cmp.Or(row.Number(column), row.Cell(column))
			}
		}
		return visit(&doc.Node{Kind: doc.Mapping, Line: row.Line, Items: cells})
	})
	s.Warnings = append(s.Warnings, table.Notes...)
	return err
}

// FirstRow returns the first that EachRow visits, or nil.
func (s *Source) FirstRow(known func(key string) bool) (first *doc.Node) {
	if s.IsJSON {
		return s.First()
	}
	again := *s // whose warnings are dropped, as the main reading gives them
	_ = again.EachRow(known, nil, func(row *doc.Node) error {
		first = row
		return errStop
	})
	s.lastFirstRow = first
	return first
}

// EachItem is EachRow for a tool whose file may hold pages of its API: it visits the Items of each row.
func (s *Source) EachItem(known func(key string) bool, visit func(*doc.Node) error) error {
	return s.EachRow(known, nil, func(row *doc.Node) error { return VisitAll(Items(row), visit) })
}

// VisitAll visits each of some values, and stops at the first error.
func VisitAll(values []doc.Node, visit func(*doc.Node) error) error {
	for _, value := range values {
		if err := visit(&value); err != nil {
			return err
		}
	}
	return nil
}

// FirstItem returns the first that EachItem visits, or nil. A workbook is slow to open, so it is not opened again
// for each format that asks.
func (s *Source) FirstItem(known func(key string) bool) *doc.Node {
	if sheet.IsZip(s.Head) && s.lastFirstRow != nil {
		return s.lastFirstRow
	}
	if items := Items(s.FirstRow(known)); len(items) > 0 {
		return &items[0]
	}
	return nil
}

// Items returns the list in a page of an API, such as {"data": [...]}, the rows of a data frame, or else the value
// itself.
func Items(n *doc.Node) []doc.Node {
	if items := n.Either("data", "goldens", "examples"); items.Is(doc.List) && n.Either("input", "inputs") == nil {
		return items.Items
	}
	if columns := n.Members(); len(columns) > 1 && columns[0].Kind == doc.Mapping {
		if rows := Transposed(n, IsRowNumber); rows != nil {
			return rows
		}
	}
	return n.AsList()
}

// Transposed returns the rows of a table that is written a column at a time, as pandas
// does by default: {"question": {"0": …, "1": …}, "answer": {"0": …, "1": …}}, or
// with a list for each column. Lists of mappings are one row's messages instead.
func Transposed(table *doc.Node, isLabel func(string) bool) (rows []doc.Node) {
	for x, column := range table.Members() {
		if column.Kind != table.Items[0].Kind || len(column.Items) != len(table.Items[0].Items) {
			return nil
		}
		for y, cell := range column.Items {
			labelled := column.Kind == doc.Mapping && isLabel(cell.Key) && cell.Key == table.Items[0].Items[y].Key
			if listed := column.Kind == doc.List && cell.Kind != doc.Mapping; !labelled && !listed {
				return nil
			}
			if x == 0 {
				rows = append(rows, doc.Node{Kind: doc.Mapping, Line: cell.Line})
			}
			cell.Key = column.Key
			rows[y].Items = append(rows[y].Items, cell)
		}
	}
	return rows
}

// IsRowNumber reports whether a label is one that pandas gives the rows of a frame with no index of its own.
func IsRowNumber(label string) bool {
	_, err := strconv.Atoi(label)
	return err == nil
}

// Texts returns each item of a list, or any other value by itself, as text.
func Texts(n *doc.Node) []string {
	return lists.Map(n.AsList(), func(item doc.Node) string { return item.AsText() })
}
