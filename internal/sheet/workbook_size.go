package sheet

import (
	"bytes"

	"github.com/xuri/excelize/v2"

	"github.com/goldset/goldset/internal/fault"
)

func tooLarge(name, how string) error {
	return fault.Bad("%s: the workbook %s, which is the limit", name, how).
		WithHint("delete the sheets and columns that are not needed, or save it as CSV")
}

// features are what a workbook may lack. Asking excelize about either makes it hold every cell of the sheet.
type features struct{ merges, formulas bool }

// survey looks over the XML, and checks its size, before excelize builds cells of it.
func survey(name string, file *excelize.File) (has features, err error) {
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
