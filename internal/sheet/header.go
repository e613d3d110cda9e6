package sheet

// headerReach is how many rows that are not empty may stand above the header.
const headerReach = 20

// header is the row that is most likely to name the columns.
type header struct {
	index  int
	known  int // headings that the caller expects
	filled int
}

func (h header) beats(other header) bool {
	return h.known > other.known || h.known == other.known && h.filled > other.filled
}

// findHeader picks, among rows that are not empty, the one with the most known
// headings. If none has any, it is the first that is more than half as wide as the table.
func findHeader(rows []Row, known func(string) bool) header {
	var best header
	widest := 0
	for i, row := range rows {
		h := header{index: i, known: countKnown(row, known), filled: row.filled()}
		widest = max(widest, h.filled)
		title := best.filled == 1 && h.known > 0 && h.beats(best)
		if h.known > best.known || title {
			best = h
		}
	}
	if best.known > 0 {
		return best
	}
	for i, row := range rows {
		if 2*row.filled() > widest {
			return header{index: i, filled: row.filled()}
		}
	}
	return header{}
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
