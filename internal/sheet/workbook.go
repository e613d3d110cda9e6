package sheet

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lazy"
)

const (
	maxWorkbookBytes  = 256 << 20 // unpacked
	maxWorkbookCells  = 3_000_000 // with the empty ones before the last of each row, which take as much room
	significantDigits = 15        // all that a spreadsheet shows or compares
	digits            = "0123456789"
)

func readWorkbook(name string, r io.Reader, o Options) (t *Table, err error) {
	unreadable := func(cause any) error {
		return fault.Bad("%s: not a readable .xlsx workbook: %v", name, cause).WithHint("save it as .xlsx or CSV")
	}
	defer func() {
		if cause := recover(); cause != nil { // excelize panics on some damaged files
			t, err = nil, unreadable(cause)
		}
	}()
	// With equal limits nothing is unpacked into temporary files.
	limits := excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes}
	file, err := excelize.OpenReader(r, limits)
	if err != nil && strings.Contains(err.Error(), "unzip size exceeds") {
		return nil, tooLarge(name, "unpacks to more than 256 MiB")
	} else if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	has, err := inspectXML(name, file)
	if err != nil {
		return nil, err
	}
	names := file.GetSheetList()
	if len(names) == 0 {
		return nil, unreadable("it has no sheets")
	}
	if o.Sheet != "" {
		i := slices.IndexFunc(names, func(sheet string) bool { return strings.EqualFold(sheet, o.Sheet) })
		if i < 0 {
			return nil, fault.Bad("%s: there is no sheet %q", name, o.Sheet).WithHint("%s", fault.Suggest(o.Sheet, names))
		}
		names = names[i : i+1]
	}
	var sheets []worksheet
	props, _ := file.GetWorkbookProps()
	for _, sheet := range names {
		w := worksheet{file: file, has: has, name: sheet, dateStyles: map[int]bool{}}
		w.from1904 = props.Date1904 != nil && *props.Date1904
		if err := w.read(o.Known); err != nil {
			return nil, unreadable(err)
		}
		if len(w.rows) > 0 && (sheet != guideSheet || o.Sheet != "") {
			sheets = append(sheets, w)
		}
	}
	return chooseSheet(name, sheets)
}

func chooseSheet(name string, sheets []worksheet) (*Table, error) {
	if len(sheets) == 0 {
		return nil, errEmpty(name)
	}
	best := slices.MaxFunc(sheets, func(a, b worksheet) int { return a.rank() - b.rank() })
	unread := best.rows
	t := newTable(name, best.rows, best.header, func() (row Row, err error) {
		if len(unread) == 0 {
			return row, io.EOF
		}
		row, unread = unread[0], unread[1:]
		return row, nil
	})
	for _, row := range best.rows[best.header.index:] {
		t.Columns = padded(t.Columns, len(row.Cells)-len(t.continued))
	}
	if best.uncalculated != "" {
		t.note("%s: the formula in %s has no saved result, so it is read as empty; open the workbook and save it",
			name, best.uncalculated)
	}
	for _, other := range sheets {
		if other.name != best.name {
			t.note("%s: read the sheet %q and not %q; --sheet chooses another", name, best.name, other.name)
		}
	}
	return t, nil
}

// padded returns cells, with empty ones added until there are at least that many.
func padded(cells []string, least int) []string {
	return append(cells, make([]string, max(0, least-len(cells)))...)
}

type worksheet struct {
	file   *excelize.File
	has    features
	name   string
	rows   []Row // those that are not empty
	header header

	from1904     bool // where the workbook counts days from
	dateStyles   map[int]bool
	uncalculated string // the first cell whose formula has no saved result
}

func (w *worksheet) rank() int {
	if visible, _ := w.file.GetSheetVisible(w.name); !visible {
		return -1
	}
	return w.header.known
}

func (w *worksheet) read(known func(string) bool) error {
	shown, err := w.file.GetRows(w.name)
	if err != nil {
		return err
	}
	stored, err := w.file.GetRows(w.name, excelize.Options{RawCellValue: true})
	if err != nil {
		return err
	}
	numbers := make([][]string, len(shown))
	for y, cells := range shown {
		numbers[y] = make([]string, len(cells))
		for x, cell := range cells {
			if y < len(stored) && x < len(stored[y]) && (stored[y][x] != cell || isFraction(cell)) {
				cells[x], numbers[y][x] = w.value(x, y, cell, stored[y][x])
			}
			if cell == "" && w.has.formulas && w.uncalculated == "" {
				w.checkFormula(x, y)
			}
			cells[x] = strings.ReplaceAll(cells[x], "\r\n", "\n")
		}
	}
	if err := w.fillMerged(shown); err != nil {
		return err
	}
	for y, cells := range shown {
		if row := (Row{y + 1, cells, numbers[y]}); row.filled() > 0 {
			w.rows = append(w.rows, row)
		}
	}
	w.header = findHeader(w.rows[:min(len(w.rows), mostTitleRows+1)], known)
	return nil
}

func (w *worksheet) checkFormula(x, y int) {
	cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
	if formula, _ := w.file.GetCellFormula(w.name, cell); formula == "" {
		return
	}
	// CellTypeFormula is a saved result in text, here an empty one.
	if kind, _ := w.file.GetCellType(w.name, cell); kind != excelize.CellTypeFormula {
		w.uncalculated = cell
	}
}

func isFraction(cell string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	return fraction != "" && strings.Trim(whole, digits)+strings.Trim(fraction, digits) == ""
}

// value returns a cell as its author sees it, and the number that it holds. A date is
// written as 2026-03-23, since how one is shown depends on the reader's country.
func (w *worksheet) value(x, y int, shown, stored string) (text, number string) {
	cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
	kind, _ := w.file.GetCellType(w.name, cell)
	serial, err := strconv.ParseFloat(stored, 64)
	shown = strings.TrimSpace(shown)
	switch {
	case kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString || kind == excelize.CellTypeDate:
		return stored, ""
	case err != nil || kind == excelize.CellTypeBool || kind == excelize.CellTypeFormula:
		return shown, ""
	case w.isDate(cell):
		if day, err := excelize.ExcelDateToTime(serial, w.from1904); err == nil {
			shown = strings.TrimSuffix(day.Round(time.Second).Format(time.DateTime), " 00:00:00")
		}
		return shown, ""
	case strings.Contains(shown, "E+"): // an order or card number, too long for the general format
		shown = strconv.FormatFloat(serial, 'f', -1, 64)
	case serial < 0 && strings.ContainsAny(shown, digits[1:]) && !strings.ContainsAny(shown, "-−–("):
		shown = "-" + shown // the format shows the sign only by a colour
	}
	return shown, strconv.FormatFloat(serial, 'g', significantDigits, 64)
}

var formatLiterals = lazy.Regexp(`"[^"]*"|\[[^]]*]|\\.`)

func (w *worksheet) isDate(cell string) bool {
	index, _ := w.file.GetCellStyle(w.name, cell)
	if _, known := w.dateStyles[index]; !known {
		w.dateStyles[index] = w.isDateStyle(index)
	}
	return w.dateStyles[index]
}

func (w *worksheet) isDateStyle(index int) bool {
	style, err := w.file.GetStyle(index)
	if err != nil {
		return false
	}
	if style.CustomNumFmt != nil {
		return strings.ContainsAny(formatLiterals().ReplaceAllString(*style.CustomNumFmt, ""), "dDyY")
	}
	id := style.NumFmt // built-in formats, from ECMA-376 part 1, 18.8.30
	return id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58
}

// fillMerged gives a cell that spans several rows to each of them.
func (w *worksheet) fillMerged(rows [][]string) error {
	if !w.has.merges {
		return nil
	}
	merged, err := w.file.GetMergeCells(w.name, true)
	for _, m := range merged {
		x, top, _ := excelize.CellNameToCoordinates(m.GetStartAxis())
		_, bottom, _ := excelize.CellNameToCoordinates(m.GetEndAxis())
		for y := top; x > 0 && x <= MaxColumns && y > 0 && y < min(bottom, len(rows)); y++ {
			if len(rows[y]) > 0 {
				rows[y] = padded(rows[y], x)
				rows[y][x-1] = Row{Cells: rows[top-1]}.Cell(x - 1)
			}
		}
	}
	return err
}

func tooLarge(name, how string) error {
	return fault.Bad("%s: the workbook %s, which is the limit", name, how).
		WithHint("delete the sheets and columns that are not needed, or save it as CSV")
}

// features are what a workbook may lack. Asking excelize about either makes it hold every cell of the sheet.
type features struct{ merges, formulas bool }

// inspectXML looks over the XML, and checks its size, before excelize builds cells of it.
func inspectXML(name string, file *excelize.File) (has features, err error) {
	cells := 0
	for _, part := range file.Pkg.Range {
		data, _ := part.([]byte)
		lastX, lastY := 0, 0
		for tag := range bytes.SplitSeq(data, []byte("<")) {
			if len(tag) > maxRowBytes && bytes.HasPrefix(data, []byte("<")) {
				return has, tooLarge(name, "has a cell longer than 32 MiB")
			}
			end := bytes.IndexAny(tag, " \t\r\n/>")
			element, attributes := tag[:max(end, 0)], tag[max(end, 0):]
			element = element[bytes.IndexByte(element, ':')+1:]
			has.merges = has.merges || string(element) == "mergeCell"
			has.formulas = has.formulas || string(element) == "f"
			if string(element) != "c" {
				continue
			}
			_, place, _ := bytes.Cut(attributes, []byte(`r="`))
			place, _, _ = bytes.Cut(place, []byte(`"`))
			x, y, _ := excelize.CellNameToCoordinates(string(place))
			if y != lastY {
				lastX = 0
			}
			cells += max(x-lastX, 1)
			lastX, lastY = x, y
			if cells > maxWorkbookCells {
				return has, tooLarge(name, "has more than 3,000,000 cells")
			}
		}
	}
	return has, nil
}
