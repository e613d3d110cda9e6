// Package sheet reads tables as people save them (CSV, TSV and xlsx), and writes
// tables whose cells never become formulas.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
)

// MaxColumns bounds the width of a table.
const MaxColumns = 2000

// Options say what a file cannot say about itself.
type Options struct {
	Encoding string                // of text without a byte order mark; UTF-8 if empty
	Sheet    string                // of a workbook; if empty, the one with the most known headings
	Known    func(key string) bool // whether a heading's Key is expected, which tells the header from a title
}

// Table is a header, and the rows below it. They can be read once.
type Table struct {
	Name      string   // of the file, for messages
	Columns   []string // the headings, trimmed
	Line      int      // of the header
	Separator rune     // 0 in a workbook
	Notes     []string // what was passed over; complete once the rows are read

	// Guarded says that WriteCSV made the file, so the apostrophe that keeps a cell from becoming a formula is taken
	// off again, even if the file comes back saved as a workbook. Set it before reading rows.
	Guarded bool

	padded    bool                // the header has spaces around its cells, so those in the rows are layout too
	continued []int               // the file's columns that hold the rest of a long text, last first
	next      func() (Row, error) // returns the file's rows from its start, and then io.EOF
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

func (r Row) filled() int {
	return lists.Count(r.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// isMarkdown reports whether the row is a Markdown fence, or the line below a Markdown table's header.
func (r Row) isMarkdown() bool {
	if r.filled() == 1 {
		return strings.TrimSpace(r.Cells[0]) == "```"
	}
	return len(r.Cells) > 2 && r.Cells[0] == "" && strings.Contains(r.Cells[1], "---") &&
		strings.Trim(strings.Join(r.Cells, ""), " :-") == ""
}

// Read finds the header of a CSV, a TSV or a workbook. Text is read as the rows
// are asked for, so r must stay open until then.
func Read(name string, r io.Reader, o Options) (*Table, error) {
	buffered := bufio.NewReader(r)
	switch start, _ := buffered.Peek(4); {
	case IsZip(start):
		return readWorkbook(name, buffered, o)
	case bytes.Equal(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, fault.Bad("%s: this is an old .xls workbook, or one with a password", name).
			WithHint("save it as .xlsx, without a password")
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
		last = r
		gap = false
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

// EachRow visits the rows, less empty ones and repeats of the header. It stops at the first error.
func (t *Table) EachRow(visit func(Row) error) error {
	for {
		row, err := t.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if row.Line <= t.Line || row.filled() == 0 || row.isMarkdown() {
			continue
		}
		if err := t.fit(&row); err != nil {
			return err
		}
		if t.repeatsHeader(row) {
			t.note("%s:%d: passed over a repeat of the header", t.Name, row.Line)
		} else if err := visit(row); err != nil {
			return err
		}
	}
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// All returns what EachRow visits, less the empty cells at the end of each row.
func (t *Table) All() (rows []Row, err error) {
	err = t.EachRow(func(row Row) error {
		end := len(row.Cells)
		for end > 0 && row.Cells[end-1] == "" {
			end--
		}
		row.Cells = slices.Clone(row.Cells[:end])
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// fit joins the pieces of long texts, and gives a row one cell for each column.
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
	row.Cells = padded(row.Cells, columns)[:columns]
	for i, cell := range row.Cells {
		if t.padded {
			cell = strings.Trim(cell, " ")
		}
		if t.Guarded {
			cell = Unguard(cell)
		}
		row.Cells[i] = cell
	}
	return nil
}

func (t *Table) repeatsHeader(row Row) bool {
	same := func(cell, heading string) bool { return trimHeading(cell) == heading }
	return len(t.Columns) > 1 && slices.EqualFunc(row.Cells, t.Columns, same)
}

func trimHeading(cell string) string { return strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")) }

// newTable takes the header from the first rows of a table.
func newTable(name string, first []Row, h header, next func() (Row, error)) *Table {
	t := &Table{Name: name, Line: first[h.index].Line, next: next}
	t.Columns = lists.Map(first[h.index].Cells, trimHeading)
	for x := len(t.Columns) - 1; x > 0; x-- {
		if strings.TrimSuffix(t.Columns[x-1], continued)+continued == t.Columns[x] {
			t.Columns = slices.Delete(t.Columns, x, x+1)
			t.continued = append(t.continued, x)
		}
	}
	if h.index > 0 {
		titles := phrase.Count(h.index, "title row")
		t.note("%s:%d: took this as the header, and passed over %s above it", name, t.Line, titles)
	}
	return t
}

func errEmpty(name string) error { return fault.Bad("%s: the file is empty", name) }

// mostTitleRows is how many rows that are not empty may stand above the header.
const mostTitleRows = 20

// header is the row that is most likely to name the columns.
type header struct {
	index  int
	known  int // headings that the caller expects
	filled int
}

// beats reports whether a row is the header, and the one above it only a title. A
// row of data may hold a known word too, so one such word is not enough.
func (h header) beats(above header) bool {
	if h.known == above.known {
		return h.known > 0 && above.filled == 1 && h.filled > 1
	}
	return h.known > above.known && (h.known > 1 || h.known == h.filled || h.filled > above.filled)
}

// findHeader picks, among rows that are not empty, the one with the most known
// headings. If none has any, it is the first that is more than half as wide as the table.
func findHeader(rows []Row, known func(string) bool) header {
	widest := 0
	for _, row := range rows {
		widest = max(widest, row.filled())
	}
	var best header
	for i, row := range rows {
		h := header{index: i, known: countKnown(row, known), filled: row.filled()}
		if i == 0 || h.beats(best) || best.known == 0 && 2*best.filled <= widest && h.filled > best.filled {
			best = h
		}
	}
	return best
}

func countKnown(row Row, known func(string) bool) int {
	const longestHeading = 100
	return lists.Count(row.Cells, func(cell string) bool {
		return known != nil && len(cell) <= longestHeading && Key(cell) != "" && known(Key(cell))
	})
}
