package sheet

// headerReach is how many rows that are not empty may stand above the header.
const headerReach = 20

// header is the row that is most likely to name the columns.
type header struct {
	index  int
	known  int // headings that the caller expects
	filled int
}

// outdoes reports whether a row is the header, and the one above it only a title. A
// row of data may hold a known word too, so one such word is not enough.
func (h header) outdoes(above header) bool {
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
		if i == 0 || h.outdoes(best) || best.known == 0 && 2*best.filled <= widest && h.filled > best.filled {
			best = h
		}
	}
	return best
}

func countKnown(row Row, known func(string) bool) (n int) {
	const longestHeading = 100
	for _, cell := range row.Cells {
		if known != nil && len(cell) <= longestHeading && Key(cell) != "" && known(Key(cell)) {
			n++
		}
	}
	return n
}
