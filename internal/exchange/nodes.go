package exchange

import (
	"cmp"
	"iter"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/sheet"
)

// Nodes yields Values, or else the rows of a table as mappings from each heading's
// sheet.Key to its text. What the table passed over is added to notes. Under the
// exact keys, a workbook's numbers are as it stores them, and not as it shows them.
func (s *Source) Nodes(known func(key string) bool, notes *[]string, exact ...string) iter.Seq2[*doc.Node, error] {
	if s.IsJSON() {
		return s.Values()
	}
	return func(yield func(*doc.Node, error) bool) {
		table, err := s.Table(known)
		if err != nil {
			yield(nil, err)
			return
		}
		var columns []int
		var members []doc.Node
		seen := map[string]bool{}
		for i, heading := range table.Columns {
			if key := sheet.Key(heading); key != "" && !seen[key] {
				seen[key], columns, members = true, append(columns, i), append(members, doc.Node{Kind: doc.Text, Key: key})
			}
		}
		for row, err := range table.Rows() {
			n := &doc.Node{Kind: doc.Mapping, Line: row.Line, Items: append([]doc.Node(nil), members...)}
			for i, column := range columns {
				n.Items[i].Text, n.Items[i].Line = row.Cell(column), row.Line
				if slices.Contains(exact, n.Items[i].Key) {
					n.Items[i].Text = cmp.Or(row.Number(column), row.Cell(column))
				}
			}
			if !yield(n, err) {
				return
			}
		}
		*notes = append(*notes, table.Notes...)
	}
}

// FirstNode returns the first of Nodes, or nil. A workbook is not opened for it:
// tools write text, and a workbook is slow to open.
func (s *Source) FirstNode(known func(key string) bool) *doc.Node {
	if s.IsJSON() {
		return s.First()
	}
	if !sheet.IsZip(s.Head) {
		for n, err := range s.Nodes(known, new([]string)) {
			if err == nil {
				return n
			}
		}
	}
	return nil
}
