package sheet

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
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
	headings := lists.Map(s.Columns, func(column Column) string { return column.Heading })
	rows := append([][]string{headings}, s.Rows...)
	return csv.NewWriter(w).WriteAll(lists.Map(rows, func(row []string) []string { return lists.Map(row, guard) }))
}

func guard(cell string) string {
	return phrase.If(needsGuard(cell), "'") + strings.ReplaceAll(cell, "\x00", "\ufffd")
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

const (
	guideSheet   = "How to edit"
	continued    = " (continued)"
	defaultWidth = 14
	textFormat   = 49 // "@": what is typed into the cell stays text, 007 and =1+1 too
)

// WriteXLSX writes a workbook whose cells are all text. Text too long for a cell
// runs on in further columns, which Read joins again.
func (s Sheet) WriteXLSX(w io.Writer) error {
	s = s.withContinuations()
	b := builder{file: excelize.NewFile(), tab: cmp.Or(s.Name, "Sheet1")}
	defer b.file.Close()
	b.check(b.file.SetSheetName("Sheet1", b.tab))
	b.layOut(s.Columns)
	for y, row := range s.Rows {
		for x, cell := range row {
			b.put(x, y+1, cell)
		}
	}
	b.check(b.file.AutoFilter(b.tab, "A1:"+b.cell(len(s.Columns)-1, len(s.Rows)), nil))
	if len(s.Guide) > 0 {
		b.guide(s.Guide)
	}
	if b.err != nil {
		return b.err
	}
	return b.file.Write(w)
}

// builder keeps the first error of many small steps.
type builder struct {
	file *excelize.File
	tab  string
	err  error
}

func (b *builder) check(err error) { b.err = cmp.Or(b.err, err) }

func (b *builder) cell(x, y int) string {
	name, err := excelize.CoordinatesToCellName(x+1, y+1)
	b.check(err)
	return name
}

func (b *builder) put(x, y int, text string) {
	if text != "" {
		b.check(b.file.SetCellStr(b.tab, b.cell(x, y), escape(text)))
	}
}

// escape writes what XML cannot hold as _x001B_, and guards text that looks like
// that (ECMA-376 part 1, 22.9.2.19). Reading undoes it.
func escape(text string) string {
	var b strings.Builder
	for i, r := range text {
		if needsEscape(r, text[i:]) {
			fmt.Fprintf(&b, "_x%04X_", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func needsEscape(r rune, rest string) bool {
	if strings.HasPrefix(rest, "_x") && len(rest) >= len("_x0000") {
		_, err := strconv.ParseUint(rest[2:6], 16, 16)
		return err == nil
	}
	return r < ' ' && r != '\n' && r != '\t' || r == '\ufffe' || r == '\uffff'
}

func (b *builder) style(font excelize.Font, wrap bool) int {
	alignment := &excelize.Alignment{WrapText: wrap, Vertical: "top"}
	style, err := b.file.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &font, Alignment: alignment})
	b.check(err)
	return style
}

func (b *builder) layOut(columns []Column) {
	plain, faint := b.style(excelize.Font{}, true), b.style(excelize.Font{Color: "808080"}, false)
	for x, column := range columns {
		letter := strings.TrimSuffix(b.cell(x, 0), "1")
		style := plain
		if column.Faint {
			style = faint
		}
		b.check(b.file.SetColWidth(b.tab, letter, letter, cmp.Or(column.Width, defaultWidth)))
		b.check(b.file.SetColStyle(b.tab, letter, style))
		b.put(x, 0, column.Heading)
		b.addDropDown(x, column.Choices)
	}
	b.check(b.file.SetCellStyle(b.tab, "A1", b.cell(len(columns)-1, 0), b.style(excelize.Font{Bold: true}, true)))
	b.check(b.file.SetPanes(b.tab, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
}

// addDropDown adds a drop-down list, if Excel can hold it: 255 characters, separated by commas.
func (b *builder) addDropDown(x int, choices []string) {
	list := excelize.NewDataValidation(true)
	list.Sqref = b.cell(x, 1) + ":" + b.cell(x, excelize.TotalRows-1)
	if len(choices) > 0 && !strings.ContainsAny(strings.Join(choices, ""), `,="`) && list.SetDropList(choices) == nil {
		b.check(b.file.AddDataValidation(b.tab, list))
	}
}

func (b *builder) guide(paragraphs []string) {
	const width = 110
	b.tab = guideSheet
	_, err := b.file.NewSheet(b.tab)
	b.check(err)
	b.check(b.file.SetColWidth(b.tab, "A", "A", width))
	b.check(b.file.SetColStyle(b.tab, "A", b.style(excelize.Font{}, true)))
	for y, paragraph := range paragraphs {
		b.put(0, y, paragraph)
	}
}

// withContinuations returns the sheet with enough columns for its longest texts.
func (s Sheet) withContinuations() Sheet {
	wide := Sheet{Name: s.Name, Guide: s.Guide, Rows: make([][]string, len(s.Rows))}
	for x, column := range s.Columns {
		pieces := make([][]string, len(s.Rows))
		most := 1
		for y, row := range s.Rows {
			pieces[y] = cellPieces(row[x])
			most = max(most, len(pieces[y]))
		}
		wide.Columns = append(wide.Columns, column)
		for range most - 1 {
			wide.Columns = append(wide.Columns, Column{Heading: column.Heading + continued})
		}
		for y := range s.Rows {
			wide.Rows[y] = append(wide.Rows[y], padded(pieces[y], most)...)
		}
	}
	return wide
}

// cellPieces splits text at Excel's limit for a cell, which counts UTF-16 units.
func cellPieces(text string) (pieces []string) {
	start, units := 0, 0
	for i, r := range text {
		size := utf16.RuneLen(r)
		if needsEscape(r, text[i:]) {
			size = len("_x0000_")
		}
		units += size
		if units > excelize.TotalCellChars {
			pieces = append(pieces, text[start:i])
			start, units = i, size
		}
	}
	return append(pieces, text[start:])
}
