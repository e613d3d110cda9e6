package page

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

// markdownRoom is how many bytes a document may have. GitHub takes 65,536 characters in a
// comment, and whoever posts it may add a few.
const markdownRoom = 60_000

// Markdown returns the page as a comment for a pull request, with at most so many rows in a
// list or table, and fewer if it would not fit.
func (p *Page) Markdown(most int) string {
	for most = min(most, markdownRoom/4); ; most /= 2 {
		w := &markdown{most: most}
		w.page(p)
		if w.Len() <= markdownRoom || most == 0 {
			return strings.TrimPrefix(w.String(), "\n")
		}
	}
}

// markdown renders blocks. Each begins with an empty line.
type markdown struct {
	strings.Builder
	most int // rows of a block
}

func (w *markdown) page(p *Page) {
	for _, b := range p.shown(Markdown, w.most) {
		b.markdown(w)
	}
}

func (w *markdown) paragraph(inert string) { w.WriteString("\n" + inert + "\n") }

func (t Text) markdown() string { return strings.TrimSpace(t.render(inertWords, codeSpan)) }
func prose(words string) string { return strings.TrimSpace(inertWords(words)) }

// emphasised sets the tones that stand out in bold.
func emphasised(tone Tone, t Text) string {
	inert := t.markdown()
	if inert == "" || tone == Plain || tone == Faint {
		return inert
	}
	return "**" + inert + "**"
}

func (Gap) markdown(*markdown)          {}
func (Chart) markdown(*markdown)        {}
func (s Sentence) markdown(w *markdown) { w.paragraph(emphasised(s.Tone, s.Text)) }
func (r Rates) markdown(w *markdown)    { r.table(longestName).markdown(w) }
func (all Facts) markdown(w *markdown)  { all.Table().markdown(w) }

func (t Title) markdown(w *markdown) {
	w.paragraph("### " + prose(t.Kind) + phrase.If(t.Set != "", ": "+Name(t.Set).markdown()))
}

func (g *Group) markdown(w *markdown) {
	if g.Kind == "section" {
		w.paragraph("#### " + prose(g.Title))
	}
	w.page(&g.Page)
}

func (v *Verdict) markdown(w *markdown) {
	w.paragraph(emphasised(Strong, Textf("%s", v.Sentence)))
	w.page(&v.Page)
}

func (q Quote) markdown(w *markdown) {
	w.paragraph(Textf("%s%s", phrase.If(q.Label != "", q.Label+": "), Literal(q.Text, longestSentence)).markdown())
}

func (f Finding) markdown(w *markdown) {
	w.paragraph(emphasised(Strong, Textf("%s: %s.", f.Status, f.Title)) + " " + prose(f.Detail+" "+f.Advice))
}

func (l *List) markdown(w *markdown) {
	w.WriteString("\n")
	for _, item := range l.Rows {
		w.WriteString("- " + phrase.If(l.Kind == Tasks, "[ ] ") + item.Text.markdown() + "\n")
		for _, detail := range item.Details {
			w.WriteString("  - " + detail.markdown() + "\n")
		}
	}
}

func (all Cases) markdown(w *markdown) {
	var l List
	for _, c := range all.Rows[:min(len(all.Rows), w.most/2)] { // a case takes several lines
		item := Item{Text: Textf("%s, %s", Name(c.ID), c.Outcome)}
		if c.Input != "" {
			item.Text = Textf("%s: %s", item.Text, Literal(c.Input, 120))
		}
		for _, reason := range c.Why[:min(len(c.Why), 2)] {
			item.Details = append(item.Details, Literal(reason, 200))
		}
		l.Rows = append(l.Rows, item)
	}
	l.markdown(w)
	if rest := len(all.Rows) + all.Unlisted - len(l.Rows); rest > 0 {
		leftOut(rest).markdown(w)
	}
}

func (d Differences) markdown(w *markdown) {
	t := newTable("By "+d.Heading, "", "", "Difference ("+d.Level()+" interval)", "Verdict")
	t.Headings[1].Text, t.Headings[2].Text = Name(d.Baseline), Name(d.Candidate)
	for _, row := range d.Rows {
		verdict := Toned(ToneOf(row.Verdict), phrase.Verdict(row.Verdict))
		t.Row(Name(row.Name), row.Baseline, row.Candidate, phrase.Difference(row.Difference), verdict)
	}
	t.markdown(w)
}

// markdown leaves out the columns without text, such as those of bars.
func (t *Table) markdown(w *markdown) {
	var columns []int
	for i := range t.Headings {
		if slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[i].Text.String() != "" }) {
			columns = append(columns, i)
		}
	}
	if len(columns) == 0 {
		return
	}
	// Parsers differ on whether a backslash before \| escapes the backslash.
	bars := strings.NewReplacer(`\|`, `\ \|`, "|", `\|`)
	line := func(row []Cell) (inert string) {
		for _, i := range columns {
			inert += "| " + bars.Replace(emphasised(row[i].Tone, row[i].Text)) + " "
		}
		return inert + "|\n"
	}
	w.WriteString("\n" + line(t.Headings) + strings.Repeat("|---", len(columns)) + "|\n")
	for _, row := range t.Rows {
		w.WriteString(line(row))
	}
}

// In Markdown, text could be a link, an image, HTML or a mention of someone. Only a code span
// makes it inert: a backslash would not do, since GitHub finds mentions and addresses after
// it has removed those.

// codeSpan returns one line of text as a code span.
func codeSpan(text string) string {
	text = screen.Clean(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

var (
	// wordPattern finds words, and takes what is in backticks as one.
	wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\(?`[^`]+`[).,;:?]*|\\S+") })
	// A word that mixes letters and digits is not harmless: GH-12 and a commit's hash become links.
	harmless = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\pL[\pL\pM'’/-]*|(n=|[+-])?\d+([.,/-]\d+)*%?|--[a-z][a-z-]*|→|)$`)
	})
)

// inertWords returns words on one line, with each that could mean something in a code span.
func inertWords(sentence string) string {
	sentence = clipSentence(sentence)
	words := wordPattern().FindAllString(sentence, -1)
	for i, word := range words {
		start := len(word) - len(strings.TrimLeft(word, "("))
		end := max(start, len(strings.TrimRight(word, ").,;:?")))
		core := word[start:end]
		if harmless().MatchString(core) {
			continue
		}
		if len(core) > 2 && core[0] == '`' && core[len(core)-1] == '`' {
			core = core[1 : len(core)-1]
		}
		words[i] = word[:start] + codeSpan(core) + word[end:]
	}
	inert := strings.Join(words, " ")
	if inert == "" {
		return phrase.If(sentence != "", " ")
	}
	// Only punctuation may touch a literal: with a word or a code span, it could read as one address or span.
	before := strings.HasPrefix(sentence, " ") || !strings.ContainsAny(inert[:1], ").,;:?")
	after := strings.HasSuffix(sentence, " ") || !strings.HasSuffix(inert, "(")
	return phrase.If(before, " ") + inert + phrase.If(after, " ")
}
