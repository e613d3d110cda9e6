package sheet

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"
)

// Sheet is a table to be written.
type Sheet struct {
	Name    string // of a workbook's tab
	Columns []Column
	Rows    [][]string // each with a cell for every column
	Guide   []string   // paragraphs for whoever fills it in, on a second tab of a workbook
}

// Column is a heading, and how a workbook shows the cells below it.
type Column struct {
	Heading string
	Width   float64  // in characters; 0 is a narrow default
	Choices []string // offered in a drop-down list
	Faint   bool     // not for editing
}

// WriteCSV writes UTF-8 with the byte order mark that Excel needs. A cell that a
// spreadsheet would take for a formula gets an apostrophe, which Table.Guarded takes off.
func (s Sheet) WriteCSV(w io.Writer) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	headings := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		headings[i] = column.Heading
	}
	writer := csv.NewWriter(w)
	for _, row := range append([][]string{headings}, s.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(cell, "\x00", "\ufffd")
			if needsGuard(cell) {
				cells[i] = "'" + cells[i]
			}
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

// needsGuard looks past apostrophes, so that guarding can be undone for any text.
func needsGuard(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	if strings.IndexAny(cell, "\t\r") == 0 {
		return true
	}
	return strings.IndexAny(strings.TrimLeftFunc(cell, unicode.IsSpace), "=+-@＝＋－＠") == 0
}

// Unguard takes off the apostrophe that WriteCSV puts before a cell.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		return cell[1:]
	}
	return cell
}
