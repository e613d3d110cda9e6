package screen

import (
	"fmt"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Cell is a table's cell with a style.
type Cell struct {
	Style Style
	Text  string
}

// Table collects rows.
type Table struct {
	printer *Printer
	writer  table.Writer
}

// Table starts a table. A heading that starts with ">" aligns its column to the right.
func (p *Printer) Table(headings ...string) *Table {
	t := &Table{p, table.NewWriter()}
	t.writer.SetStyle(table.Style{Box: table.BoxStyle{PaddingLeft: "  "}})
	var row table.Row
	var columns []table.ColumnConfig
	for i, heading := range headings {
		align := text.AlignLeft
		if strings.HasPrefix(heading, ">") {
			heading, align = heading[1:], text.AlignRight
		}
		columns = append(columns, table.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align})
		row = append(row, t.cell(Cell{Faint, heading}))
	}
	t.writer.SetColumnConfigs(columns)
	if strings.Trim(strings.Join(headings, ""), ">") != "" {
		t.writer.AppendHeader(row)
	}
	return t
}

// Row adds a row of Cells, or of values that print as plain text.
func (t *Table) Row(cells ...any) {
	row := make(table.Row, len(cells))
	for i, value := range cells {
		cell, ok := value.(Cell)
		if !ok {
			cell.Text = fmt.Sprint(value)
		}
		row[i] = t.cell(cell)
	}
	t.writer.AppendRow(row)
}

func (t *Table) cell(c Cell) string {
	return t.printer.paint(c.Style, strings.ReplaceAll(strings.ReplaceAll(Clean(c.Text), "\n", " "), "\t", " "))
}

// Print writes the table.
func (t *Table) Print() {
	for line := range strings.Lines(t.writer.Render()) {
		t.printer.write(strings.TrimSuffix(line, "\n"))
	}
}

const barWidth = 21 // odd, so that a scale around zero has a middle

// Bar draws an estimate and its interval on a scale from one value to another,
// with a tick at zero if that is inside the scale.
func Bar[T ~float64](estimate, low, high, from, to T) string {
	if math.IsNaN(float64(estimate + low + high)) {
		return ""
	}
	at := func(x T) int {
		return min(max(int(math.Round(float64((x-from)/(to-from))*(barWidth-1))), 0), barWidth-1)
	}
	bar := []rune(strings.Repeat("·", barWidth))
	for i := at(low); i <= at(high); i++ {
		bar[i] = '─'
	}
	if from < 0 && to > 0 {
		if bar[at(0)] = '│'; low <= 0 && high >= 0 {
			bar[at(0)] = '┼'
		}
	}
	bar[at(estimate)] = '●'
	return string(bar)
}
