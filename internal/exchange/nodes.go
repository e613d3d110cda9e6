package exchange

import (
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/sheet"
)

// Nodes yields Values, or else the rows of a table as mappings from each heading's
// sheet.Key to its text. What the table passed over is added to notes.
func (s *Source) Nodes(known func(key string) bool, notes *[]string) iter.Seq2[*doc.Node, error] {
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

// Time reads a time written as text, as seconds or a thousandth part of them since
// 1970, or in a table as a spreadsheet's day number. No value, or 0, is the zero time.
func (s *Source) Time(n *doc.Node) (time.Time, error) {
	text := strings.TrimSpace(n.AsText())
	if count, err := strconv.ParseFloat(text, 64); err == nil {
		if t, ok := s.countedTime(text, count); ok {
			return t, nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	date, err := calendar.Parse(text, s.Order)
	switch {
	case errors.Is(err, calendar.ErrAmbiguous):
		return time.Time{}, s.Fail(n.Line, "%w", err).WithHint("say which with --day-first or --month-first")
	case err != nil:
		return time.Time{}, s.Fail(n.Line, "%v", err)
	}
	return date.Time(), nil
}

func (s *Source) countedTime(text string, count float64) (time.Time, bool) {
	const spreadsheetDayOf1970, secondsADay = 25569, 86400
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && nanos > 1e17 {
		return time.Unix(0, nanos), true
	}
	if count > 30_000 && count < 80_000 && !s.IsJSON() {
		count = (count - spreadsheetDayOf1970) * secondsADay
	}
	for range 3 {
		if count > 1e11 {
			count /= 1000
		}
	}
	if count > 1e8 && count < 1e11 {
		return time.UnixMicro(int64(count * 1e6)).UTC(), true
	}
	return time.Time{}, count == 0
}
