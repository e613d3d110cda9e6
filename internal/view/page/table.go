package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
)

// Table is rows of cells. Headings that are all empty are not shown.
type Table struct {
	Class    string // in HTML: "", or facts or matrix, whose first cells are the rows' headings
	Headings []Cell
	Rows     [][]Cell
}

// Cell is a cell of a table.
type Cell struct {
	Tone   Tone
	Text   Text
	Bar    *Bar   // a terminal has room for it only in a cell without text
	Note   string // for HTML, below the text
	NoWrap bool
	Right  bool // in a heading: the column is aligned to the right, as numbers are
}

// Toned returns a cell of text in a tone.
func Toned(tone Tone, text string) Cell { return Cell{Tone: tone, Text: Text{{text: text}}} }

// WithBar returns a cell of a figure, in words and drawn.
func WithBar(text string, bar *Bar) Cell { return Cell{Text: Text{{text: text}}, Bar: bar} }

// Table adds a table. A heading that starts with ">" aligns its column to the right.
func (p *Page) Table(headings ...string) *Table {
	t := newTable(headings...)
	p.Add(t)
	return t
}

func newTable(headings ...string) *Table {
	t := &Table{}
	for _, heading := range headings {
		heading, right := strings.CutPrefix(heading, ">")
		t.Headings = append(t.Headings, Cell{Tone: Faint, Text: Text{{text: heading}}, Right: right})
	}
	return t
}

// Row adds a row. A value is a Cell, Text, a *Bar, a date, a count, a rate, or what fmt prints.
func (t *Table) Row(values ...any) {
	row := make([]Cell, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case Cell:
			row[i] = value
		case Text:
			row[i].Text = value
		case *Bar:
			row[i].Bar = value
		case calendar.Date:
			row[i] = Cell{Text: Text{{text: string(value)}}, NoWrap: true}
		case int:
			row[i] = Toned(Plain, phrase.Int(value))
		case stats.Rate:
			row[i] = Toned(Plain, phrase.Rate(value))
		default:
			row[i] = Toned(Plain, fmt.Sprint(value))
		}
	}
	t.Rows = append(t.Rows, row)
}

// Headed reports whether any column has a heading.
func (t *Table) Headed() bool {
	return slices.ContainsFunc(t.Headings, func(c Cell) bool { return c.Text.String() != "" })
}

func (t *Table) length() int       { return len(t.Rows) }
func (t *Table) first(n int) Block { return &Table{t.Class, t.Headings, t.Rows[:n]} }

// Facts sets the same facts of a few things side by side. A terminal gives each thing a line.
type Facts []FactsOf

// FactsOf is the facts of one thing, each as its name and its value, which may be empty.
type FactsOf struct {
	Name  string
	Facts [][2]string
}

// Table returns the facts with a column for each thing, leaving out those that none has.
func (all Facts) Table() *Table {
	t := newTable("")
	t.Class = "facts"
	for _, of := range all {
		t.Headings = append(t.Headings, Cell{Text: Name(of.Name)})
	}
	for i, fact := range all[0].Facts {
		row := []any{fact[0]}
		for _, of := range all {
			row = append(row, of.Facts[i][1])
		}
		if slices.ContainsFunc(row[1:], func(value any) bool { return value != "" }) {
			t.Row(row...)
		}
	}
	return t
}
