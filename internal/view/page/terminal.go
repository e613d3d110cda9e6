package page

import (
	"fmt"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

const longestInColumn = 40 // characters of a plot's names

// Print shows the page in a terminal.
func (p *Page) Print(out *screen.Printer) {
	w := &terminal{out: out, format: Terminal, most: math.MaxInt, quote: out.Quote}
	w.page(p)
}

// terminal renders blocks as lines of text.
type terminal struct {
	out    *screen.Printer
	format Format
	most   int // rows of a block
	quote  func(text string)

	started, gap, afterHeading bool
}

var styles = map[Tone]screen.Style{
	Strong: screen.Strong, Faint: screen.Faint, Good: screen.Good, Bad: screen.Bad, Caution: screen.Caution,
}

func (w *terminal) page(p *Page) {
	for _, b := range p.shown(w.format, w.most) {
		b.terminal(w)
	}
}

// begin prints the gap that is due before any more text.
func (w *terminal) begin() {
	if w.gap && w.started && !w.afterHeading {
		w.out.Blank()
	}
	w.started, w.gap, w.afterHeading = true, false, false
}

func (w *terminal) line(tone Tone, format string, args ...any) {
	w.begin()
	w.out.Styled(styles[tone], format, args...)
}

func (Title) terminal(*terminal)        {}
func (Chart) terminal(*terminal)        {}
func (Gap) terminal(w *terminal)        { w.gap = true }
func (s Sentence) terminal(w *terminal) { w.line(s.Tone, "%s", s.Text) }
func (r Rates) terminal(w *terminal)    { r.table(longestInColumn).terminal(w) }

func (g *Group) terminal(w *terminal) {
	if g.Kind == "section" {
		w.gap = true
		w.line(Strong, "%s", g.Title)
		w.afterHeading = true
	}
	w.page(&g.Page)
}

func (v *Verdict) terminal(w *terminal) {
	w.line(v.Tone, "%s", v.Sentence)
	w.page(&v.Page)
}

func (q Quote) terminal(w *terminal) {
	w.begin()
	if q.Label != "" {
		w.line(Plain, "%s:", q.Label)
	}
	w.quote(q.Text)
}

func (f Finding) terminal(w *terminal) {
	w.gap = true
	w.line(f.Tone, "%s: %s (%s)", f.Status, f.ID, f.Title)
	w.line(Plain, "  %s", phrase.Clip(f.Detail, longestSentence))
	if f.Advice != "" {
		w.line(Plain, "  → %s", f.Advice)
	}
}

func (l *List) terminal(w *terminal) {
	marker := map[ListKind]string{Lines: "  ", Bullets: "  - ", Tasks: "  - "}[l.Kind]
	tone := map[ListKind]Tone{Notes: Faint}[l.Kind]
	for _, item := range l.Rows {
		w.line(tone, "%s%s", marker, item.Text)
		for _, detail := range item.Details {
			w.line(tone, "    %s", detail)
		}
	}
}

func (all Cases) terminal(w *terminal) {
	for _, c := range all.Rows {
		input := phrase.If(c.Input != "", ": "+phrase.Clip(c.Input, 70))
		w.line(Plain, "✗ %s%s%s", c.ID, phrase.If(c.Note != "", " ("+c.Note+")"), input)
		for _, reason := range c.Why {
			w.line(Faint, "    %s", phrase.Clip(reason, 400))
		}
	}
}

func (all Facts) terminal(w *terminal) {
	for _, of := range all {
		var parts []string
		for _, fact := range of.Facts {
			if name, value := strings.ToLower(fact[0]), fact[1]; value != "" {
				parts = append(parts, phrase.If(!strings.Contains(value, name), name+" ")+value)
			}
		}
		if len(parts) > 0 {
			w.line(Plain, "%s: %s.", of.Name, strings.Join(parts, "; "))
		}
	}
}

func (d Differences) terminal(w *terminal) {
	end := math.Ceil(max(0.1, reach(d.Rows))*10-1e-9) / 10
	scale := fmt.Sprintf("%-10s0%10s", fmt.Sprintf("-%.0f", end*100), fmt.Sprintf("+%.0f", end*100))
	t := newTable(d.Heading, ">n", ">points", ">"+d.Level()+" interval", scale, "")
	for _, row := range d.Rows {
		tone := ToneOf(row.Verdict)
		t.Row(Literal(row.Name, longestInColumn), row.N, phrase.Signed(row.Estimate),
			phrase.SignedInterval(row.Low, row.High), Axis{Low: -end, High: end}.Bar(row.Estimate, row.Low, row.High),
			Toned(tone, phrase.If(tone != Plain, string(row.Verdict))))
	}
	t.terminal(w)
}

func (t *Table) terminal(w *terminal) {
	if len(t.Rows) == 0 {
		return
	}
	rows := t.Rows
	if t.Headed() {
		w.gap = true
		rows = append([][]Cell{t.Headings}, rows...)
	}
	w.begin()
	widths := make([]int, len(t.Headings))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columnsOf(cell.plain()))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			content := cell.plain()
			padding := strings.Repeat(" ", widths[i]-columnsOf(content))
			content = w.out.Paint(styles[cell.Tone], content)
			if t.Headings[i].Right {
				line.WriteString("  " + padding + content)
			} else {
				line.WriteString("  " + content + padding)
			}
		}
		w.out.Unwrapped(line.String())
	}
}

// columnsOf returns how wide a line is. It goes by characters, since finding their clusters is slow.
func columnsOf(line string) (columns int) {
	for _, r := range line {
		columns += text.RuneWidth(r)
	}
	return columns
}

// plain returns a cell on one line that cannot steer a terminal.
func (c Cell) plain() string {
	if c.Text == nil && c.Bar != nil {
		return c.Bar.characters()
	}
	return strings.ReplaceAll(strings.ReplaceAll(screen.Clean(c.Text.String()), "\n", " "), "\t", " ")
}

func (b *Bar) characters() string {
	const width = 21 // odd, so that a scale around zero has a middle
	at := func(p Position) int { return int(math.Round(float64(p) * (width - 1))) }
	bar := []rune(strings.Repeat("·", width))
	for i := at(b.Low); i <= at(b.High); i++ {
		bar[i] = '─'
	}
	switch {
	case b.Zero > 0 && b.Low <= b.Zero && b.Zero <= b.High:
		bar[at(b.Zero)] = '┼'
	case b.Zero > 0:
		bar[at(b.Zero)] = '│'
	}
	bar[at(b.Mid)] = '●'
	return string(bar)
}
