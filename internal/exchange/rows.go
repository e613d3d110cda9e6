package exchange

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/doc"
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
	return first
}

// EachItem is EachRow for a tool whose file may hold pages of its API: it visits the Items of each row.
func (s *Source) EachItem(known func(key string) bool, visit func(*doc.Node) error) error {
	return s.EachRow(known, nil, func(row *doc.Node) error {
		for _, item := range Items(row) {
			if err := visit(&item); err != nil {
				return err
			}
		}
		return nil
	})
}

// FirstItem returns the first that EachItem visits, or nil. A workbook is not opened for it: tools write text, and
// a workbook is slow to open.
func (s *Source) FirstItem(known func(key string) bool) *doc.Node {
	if sheet.IsZip(s.Head) {
		return nil
	}
	if items := Items(s.FirstRow(known)); len(items) > 0 {
		return &items[0]
	}
	return nil
}

// Items returns the list in a page of an API, such as {"data": [...]}, or else the value itself.
func Items(n *doc.Node) []doc.Node {
	if items := n.Either("data", "goldens", "examples"); items.Is(doc.List) && n.Either("input", "inputs") == nil {
		return items.Items
	}
	return n.AsList()
}
