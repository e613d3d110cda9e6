// Package sheet reads tables as people save them (CSV, TSV and xlsx), and writes
// tables whose cells never become formulas.
package sheet

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

// MaxColumns bounds the width of a table.
const MaxColumns = 2000

// Options say what a file cannot say about itself.
type Options struct {
	Encoding string                // of text without a byte order mark; UTF-8 if empty
	Sheet    string                // of a workbook; if empty, the one with the most known headings
	Known    func(key string) bool // whether the caller expects a heading with that Key; it tells the header from a title
}

// Table is a header, and the rows below it. They can be read once.
type Table struct {
	Name      string   // of the file, for messages
	Columns   []string // the headings, trimmed
	Line      int      // of the header
	Separator rune     // 0 in a workbook
	Notes     []string // what was passed over; complete once the rows are read

	// Guarded says that Write made the file, so the apostrophe that keeps a cell of
	// a CSV from becoming a formula is taken off again. Set it before reading rows.
	Guarded bool

	padded    bool  // the header has spaces around its cells, so the rows' are layout too
	continued []int // the file's columns that hold the rest of a long text, last first
	rows      iter.Seq2[Row, error]
}

// Row is a row with a cell for each column.
type Row struct {
	Line  int // where it starts in a text file; its number in a workbook
	Cells []string

	numbers []string
}

// Cell returns the text in a column, and "" for column -1.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Number returns the number that a workbook stores in a column, which its text may
// show rounded. It is "" for any other cell, and for a whole number shown as it is.
func (r Row) Number(column int) string { return Row{Cells: r.numbers}.Cell(column) }

func (r Row) filled() (n int) {
	for _, cell := range r.Cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// isRule reports whether the row is Markdown's: a fence, or the line below a header.
func (r Row) isRule() bool {
	dashes := func(cell string) bool { return strings.Trim(cell, " :-") == "" }
	if r.filled() == 1 {
		return strings.TrimSpace(r.Cells[0]) == "```"
	}
	return len(r.Cells) > 2 && r.Cells[0] == "" && strings.Contains(r.Cells[1], "---") && !slices.ContainsFunc(r.Cells, func(cell string) bool { return !dashes(cell) })
}

// Read finds the header of a CSV, a TSV or a workbook. Text is read as the rows
// are asked for, so r must stay open until then.
func Read(name string, r io.Reader, o Options) (*Table, error) {
	buffered := bufio.NewReader(r)
	switch start, _ := buffered.Peek(4); {
	case IsZip(start):
		return readWorkbook(name, buffered, o)
	case bytes.Equal(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, fault.Bad("%s: this is an old .xls workbook, or one with a password", name).WithHint("save it as .xlsx, without a password")
	}
	text, err := Decode(buffered, o.Encoding)
	if err != nil {
		return nil, err
	}
	return readText(name, text, o)
}

// IsZip reports whether a file that starts so is a ZIP archive, as a workbook is.
func IsZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// Key returns a heading in lower case with "_" between its words, so that
// "Expected Output", "expected-output" and "expectedOutput:" are one name.
func Key(heading string) string {
	var b strings.Builder
	var last rune
	gap := false
	for _, r := range width.Fold.String(heading) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			gap = true
			continue
		}
		if b.Len() > 0 && (gap || unicode.IsLower(last) && unicode.IsUpper(r)) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
		last, gap = r, false
	}
	return b.String()
}

// Among returns an Options.Known for a list of headings.
func Among(headings ...string) func(string) bool {
	return func(key string) bool {
		return slices.ContainsFunc(headings, func(heading string) bool { return Key(heading) == key })
	}
}

// Column returns the index of the first of these headings that the table has, or -1.
func (t *Table) Column(headings ...string) int {
	for _, heading := range headings {
		key := Key(heading)
		if i := slices.IndexFunc(t.Columns, func(column string) bool { return Key(column) == key }); i >= 0 {
			return i
		}
	}
	return -1
}

// Rows yields the rows, less empty ones and repeats of the header. After an
// error nothing more is yielded.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range t.rows {
			if err == nil && (row.Line <= t.Line || row.filled() == 0 || row.isRule()) {
				continue
			}
			if err == nil {
				err = t.fit(&row)
			}
			if err == nil && t.repeatsHeader(row) {
				t.Notes = append(t.Notes, fmt.Sprintf("%s:%d: passed over a repeat of the header", t.Name, row.Line))
			} else if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// All returns what Rows yields, less the empty cells at the end of each row.
func (t *Table) All() ([]Row, error) {
	var rows []Row
	for row, err := range t.Rows() {
		if err != nil {
			return nil, err
		}
		end := len(row.Cells)
		for end > 0 && row.Cells[end-1] == "" {
			end--
		}
		row.Cells = slices.Clone(row.Cells[:end])
		rows = append(rows, row)
	}
	return rows, nil
}

func (t *Table) fit(row *Row) error {
	for _, x := range t.continued {
		if x < len(row.Cells) {
			row.Cells[x-1] += row.Cells[x]
			row.Cells = slices.Delete(row.Cells, x, x+1)
		}
		if x < len(row.numbers) {
			row.numbers = slices.Delete(row.numbers, x, x+1)
		}
	}
	columns := len(t.Columns)
	if columns > MaxColumns {
		return fault.Bad("%s:%d: %w", t.Name, row.Line, errTooWide)
	}
	if len(row.Cells) > columns && (Row{Cells: row.Cells[columns:]}).filled() > 0 {
		return fault.Bad("%s:%d: line %[2]d has %d fields and the header %d", t.Name, row.Line, len(row.Cells), columns).
			WithHint(`put double quotes around a cell that holds the separator, as in "Hello, world"`)
	}
	row.Cells = append(row.Cells, make([]string, max(0, columns-len(row.Cells)))...)[:columns]
	for i, cell := range row.Cells {
		if t.padded {
			cell = strings.Trim(cell, " ")
		}
		if t.Guarded && t.Separator != 0 {
			cell = Unguard(cell)
		}
		row.Cells[i] = cell
	}
	return nil
}

func (t *Table) repeatsHeader(row Row) bool {
	return len(t.Columns) > 1 && slices.EqualFunc(row.Cells, t.Columns, func(cell, heading string) bool { return trimHeading(cell) == heading })
}

func trimHeading(cell string) string { return strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")) }

// newTable takes the header from the first rows of a table.
func newTable(name string, first []Row, h header, rows iter.Seq2[Row, error]) *Table {
	t := &Table{Name: name, Line: first[h.index].Line, rows: rows}
	for _, cell := range first[h.index].Cells {
		t.Columns = append(t.Columns, trimHeading(cell))
	}
	for x := len(t.Columns) - 1; x > 0; x-- {
		if strings.TrimSuffix(t.Columns[x-1], continued)+continued == t.Columns[x] {
			t.Columns, t.continued = slices.Delete(t.Columns, x, x+1), append(t.continued, x)
		}
	}
	if h.index > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s:%d: took this as the header, and passed over %s above it", name, t.Line, phrase.Count(h.index, "title row")))
	}
	return t
}

func errEmpty(name string) error { return fault.Bad("%s: the file is empty", name) }
