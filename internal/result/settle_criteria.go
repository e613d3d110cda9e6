package result

import (
	"strconv"
	"strings"
)

// SettleCriteria is Settle for the marks of each criterion. settle returns Passed or
// Failed for a trial in which the criterion waits, or Waiting to leave it.
func (r *Run) SettleCriteria(settle func(criterion string, row *Row, repeat int) Mark) {
	for i, column := range r.Criteria {
		cells := strings.Fields(string(column.Value))
		for j, cell := range cells {
			index, text, _ := strings.Cut(cell, ":")
			row, err := strconv.Atoi(index)
			if err != nil || row < 0 || row >= len(r.Rows) {
				continue
			}
			marks := []byte(text)
			for repeat, mark := range marks {
				if Mark(mark) == Waiting {
					marks[repeat] = byte(settle(column.Name, &r.Rows[row], repeat))
				}
			}
			cells[j] = index + ":" + string(marks)
		}
		r.Criteria[i].Value = Column(strings.Join(cells, " "))
	}
}
