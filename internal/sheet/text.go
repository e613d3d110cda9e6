package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
)

const (
	sniffBytes  = 64 << 10
	maxRowBytes = 32 << 20 // the largest case with every character a doubled quote
	noSeparator = '\x1f'   // for a table of one column, whose commas are text
)

// Decode reads r as text in the named encoding, unless a byte order mark names another.
func Decode(r io.Reader, encoding string) (io.Reader, error) {
	if encoding == "" {
		return disk.Text(r), nil
	}
	named, err := htmlindex.Get(encoding)
	if err != nil {
		return nil, fault.Bad("the encoding %q is not known", encoding).
			WithHint("use a name such as windows-1252, iso-8859-2, macintosh, shift_jis, gbk or utf-16le")
	}
	return transform.NewReader(r, unicode.BOMOverride(named.NewDecoder())), nil
}

// NotUnicode is the error for a line that is in some other encoding.
func NotUnicode(name string, line int) error {
	return fault.Bad("%s:%d: the text is not Unicode", name, line).
		WithHint("save the file as UTF-8, or name its encoding, as in --encoding windows-1252")
}

func readText(name string, r io.Reader, o Options) (*Table, error) {
	buffered := bufio.NewReaderSize(r, sniffBytes)
	start, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fault.Bad("%s: %w", name, err)
	}
	r = buffered
	if bytes.Contains(start, []byte("\r")) && endsLinesWithCR(start) {
		r = transform.NewReader(r, runes.Map(crToLF))
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
	}
	d, first, h := sniff(start, o.Known)
	if len(first) == 0 || len(bytes.Trim(start, ",;| \t\r\n")) == 0 {
		return nil, errEmpty(name)
	}
	if err := checkText(name, start[:bytes.LastIndexByte(start, '\n')+1], 1); err != nil {
		return nil, err
	}
	t := newTable(name, first, h, d.rows(name, r, first[h.index].Line))
	t.Separator = d.separator
	t.padded = d.padded
	return t, nil
}

// endsLinesWithCR recognises the line ends of Excel's "Macintosh" CSV.
func endsLinesWithCR(start []byte) bool {
	end := bytes.IndexAny(start, "\r\n")
	return start[end] == '\r' && !bytes.Contains(start, []byte("\r\n")) && bytes.Count(start[:end], []byte(`"`))%2 == 0
}

func crToLF(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// dialect is how a text file separates its cells.
type dialect struct {
	separator rune
	padded    bool // with spaces around the separator
}

// sniff picks the separator that gives the best header.
func sniff(start []byte, known func(string) bool) (best dialect, first []Row, h header) {
	for _, separator := range ",;\t|" {
		d := dialect{separator: separator}
		rows := d.firstRows(start)
		candidate := findHeader(rows, known)
		if len(rows) > 0 && (first == nil || slices.Compare(candidate.rank(rows), h.rank(first)) > 0) {
			best, first, h = d, rows, candidate
		}
	}
	if first == nil {
		return best, nil, h
	}
	headings := first[h.index].Cells
	if len(headings) == 1 {
		best.separator = noSeparator
	} else if !slices.ContainsFunc(headings[1:], unpadded) {
		best.padded = true
		first = best.firstRows(start)
		h = findHeader(first, known)
	}
	return best, first, h
}

func unpadded(heading string) bool { return heading == strings.Trim(heading, " ") }

// rank orders the headers that different separators give: by known headings, then by
// having columns at all, and early, as the wrong separator finds some in any sentence.
func (h header) rank(rows []Row) []int {
	row := rows[h.index]
	return []int{h.known, min(len(row.Cells), 2), -row.Line, len(row.Cells)}
}

func (d dialect) reader(r io.Reader, lazy bool) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = d.separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lazy
	reader.TrimLeadingSpace = d.padded && d.separator != '\t'
	return reader
}

func (d dialect) firstRows(start []byte) []Row {
	var rows []Row
	for reader := d.reader(bytes.NewReader(start), true); len(rows) <= mostTitleRows; {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		line, _ := reader.FieldPos(0)
		if row := (Row{Line: line, Cells: cells}); row.filled() > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// rows returns a Table's next. It reads with lazy quotes, so that 5" screen needs none around it. That would also
// let an open quote swallow the rows after it, which checkQuotes refuses.
func (d dialect) rows(name string, r io.Reader, headerLine int) func() (Row, error) {
	unread := rawText{separator: byte(d.separator)}
	reader := d.reader(io.TeeReader(r, &unread), true)
	line := 1
	return func() (row Row, err error) {
		offset := reader.InputOffset()
		if row.Cells, err = reader.Read(); err != nil {
			return row, fault.Bad("%s:%d: %w", name, line, err) // which keeps io.EOF in the chain
		}
		raw := unread.Next(int(reader.InputOffset() - offset))
		unread.count = cellCount{}
		row.Line, _ = reader.FieldPos(0)
		if err = checkText(name, raw, line); err == nil && row.Line >= headerLine {
			err = d.checkQuotes(name, row, raw)
		}
		line += bytes.Count(raw, []byte("\n"))
		return row, err
	}
}

// rawText holds the text of the row that is being read.
type rawText struct {
	bytes.Buffer
	separator byte
	count     cellCount
}

// cellCount counts the cells of a long row as it comes, since each takes forty times the room of its separator.
type cellCount struct {
	offset, cells int
	quoted        bool
}

func (b *rawText) Write(p []byte) (int, error) {
	const mostCells = 100_000 // far more than MaxColumns, as spreadsheets add empty ones
	for count := &b.count; b.Len() > mostCells && count.offset < b.Len(); count.offset++ {
		switch c := b.Bytes()[count.offset]; {
		case c == '"':
			count.quoted = !count.quoted
		case c == b.separator && !count.quoted:
			count.cells++
		}
	}
	switch {
	case b.Len() > maxRowBytes:
		return 0, errors.New("the row is longer than 32 MiB, which is the limit; a quote may be left open")
	case b.count.cells > mostCells:
		return 0, errTooWide
	}
	return b.Buffer.Write(p)
}

var errTooWide = errors.New("a row has more than 2,000 columns, which is the limit")

func (d dialect) checkQuotes(name string, row Row, raw []byte) error {
	holdsQuote := func(cell string) bool { return strings.Contains(cell, `"`) }
	if bytes.Count(raw, []byte(`"`))%2 == 0 && !slices.ContainsFunc(row.Cells, holdsQuote) {
		return nil
	}
	if _, err := d.reader(bytes.NewReader(raw), false).Read(); !errors.Is(err, csv.ErrQuote) {
		return nil
	}
	return fault.Bad("%s:%d: a cell starts with a double quote and does not end with one", name, row.Line).
		WithHint(`put quotes around the whole cell and double those inside it, as in """Hello"" she said"`)
}

func checkText(name string, raw []byte, line int) error {
	for text := range bytes.Lines(raw) {
		if !utf8.Valid(text) {
			return NotUnicode(name, line)
		}
		if bytes.IndexByte(text, 0) >= 0 {
			return fault.Bad("%s:%d: there is a NUL character, which no text holds", name, line).
				WithHint("remove it; if the file is UTF-16 without a byte order mark, add --encoding utf-16le")
		}
		line++
	}
	return nil
}
