package plain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// WriteJSONL writes a case a line. Like the sheets, it is read back with every digest unchanged.
func WriteJSONL(w io.Writer, _ *set.Set, cases []*set.Case) ([]string, error) {
	for _, c := range cases {
		written := c.Written()
		written.Locked = nil
		line, err := doc.Marshal(written)
		if err == nil {
			_, err = fmt.Fprintln(w, line)
		}
		if err != nil {
			return nil, err
		}
	}
	return warnOfAttachments(cases), nil
}

func warnOfAttachments(cases []*set.Case) []string {
	ids := set.IDs(lists.Keep(cases, func(c *set.Case) bool { return len(c.Files) > 0 }))
	if len(ids) == 0 {
		return nil
	}
	named := phrase.List(ids, 5)
	return []string{"the files attached to " + named + " are named, not included; another set needs a copy of them"}
}

// WriteCSV writes a sheet for people to edit.
func WriteCSV(w io.Writer, s *set.Set, cases []*set.Case) ([]string, error) {
	return warnOfAttachments(cases), writeSheet(w, s, cases, sheet.Sheet.WriteCSV)
}

// WriteXLSX writes that sheet as a workbook, with a tab of instructions.
func WriteXLSX(w io.Writer, s *set.Set, cases []*set.Case) ([]string, error) {
	return warnOfAttachments(cases), writeSheet(w, s, cases, sheet.Sheet.WriteXLSX)
}

func writeSheet(w io.Writer, s *set.Set, cases []*set.Case, save func(sheet.Sheet, io.Writer) error) (err error) {
	rows := make([]doc.Map[doc.JSON], len(cases))
	for i, c := range cases {
		if rows[i], err = curate.Fields(c); err != nil {
			return err
		}
	}
	out := sheet.Sheet{Name: "Cases", Columns: sheetColumns(s, rows), Guide: guide()}
	for _, fields := range rows {
		cells := make([]string, len(out.Columns))
		for i, column := range out.Columns {
			value, _ := fields.Get(column.Heading)
			cells[i] = writeCell(column.Heading, value)
		}
		cells[len(cells)-1] = string(curate.StampOf(fields))
		out.Rows = append(out.Rows, cells)
	}
	return save(out, w)
}

// sheetColumns returns those that people edit most, then the others that any case uses, then the stamp.
func sheetColumns(s *set.Set, rows []doc.Map[doc.JSON]) []sheet.Column {
	columns := []sheet.Column{
		{Heading: "id", Width: 22, Faint: true},
		{Heading: "capability", Width: 18, Choices: s.Header.Capabilities.Names()},
		{Heading: "input", Width: 50},
		{Heading: "must", Width: 45},
		{Heading: "never", Width: 35},
		{Heading: "critical", Width: 10, Choices: []string{"yes", "no"}},
		{Heading: "status", Choices: []string{"active", string(set.Ambiguous), string(set.Smoke), string(set.Retired)}},
		{Heading: "note", Width: 30},
	}
	usual := lists.Map(columns, func(column sheet.Column) string { return column.Heading })
	used := lists.Distinct(lists.Map(rows, doc.Map[doc.JSON].Names)...)
	others := lists.Keep(used, func(name string) bool { return !slices.Contains(usual, name) })
	rank := func(name string) int {
		key, _, _ := strings.Cut(name, ".")
		return slices.Index(doc.Keys[set.Case](), key)
	}
	slices.SortStableFunc(others, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, name := range others {
		column := sheet.Column{Heading: name, Width: 16}
		if isList(name) || holdsJSON(name) || name == "solution" {
			column.Width = 35
		}
		columns = append(columns, column)
	}
	return append(columns, sheet.Column{Heading: stampColumn, Faint: true})
}

func guide() []string {
	return []string{
		"Each row is a case: something that is put to the system (input), what a good answer must do, " +
			"and what it must never do.",
		"In must and never, write one condition a line (Alt+Enter starts a new line). " +
			"A plain sentence is decided by a judge: Offers store credit instead.",
		"For a check that needs no judge, start the line with its kind. contains: 30 days, or equals: yes, or number: 18.5",
		"Leave a closing [criterion: …] in place. It ties the condition to the rubric.",
		"To add a case, fill in a new row and leave its id empty. " +
			"To take a case out of use, set its status to retired: deleting a row changes nothing.",
		"Leave the id and " + stampColumn + " columns as they are. You may sort, filter, and add columns of your own.",
		"Whoever keeps the set brings your changes in with: goldset import FILE --update",
	}
}
