package view

import (
	"fmt"
	"io"
	"strings"

	"github.com/goldset/goldset/internal/markdown"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/stats"
)

// Markdown writes a report that fits in a comment on a pull request.
func Markdown(w io.Writer, rep *report.Report) error {
	for most := 40; ; most /= 2 {
		c := comment{most: most}
		if c.report(rep); c.Len() <= markdown.Room || most == 0 {
			_, err := io.WriteString(w, c.String())
			return err
		}
	}
}

// comment is a Markdown document with at most so many items in a list or table.
type comment struct {
	strings.Builder
	most int
}

func code(name string) string  { return markdown.Code(name, longestName) }
func prose(text string) string { return markdown.Text(text, longestSentence) }

func (c *comment) paragraph(text string) { c.WriteString("\n" + text + "\n") }

// some writes the first of n items, and counts the rest.
func (c *comment) some(n, most int, item func(i int)) {
	for i := range min(n, most) {
		item(i)
	}
	if n > most {
		c.paragraph("And " + phrase.Int(n-most) + " more, left out for want of room.")
	}
}

func (c *comment) list(lines []string) {
	if len(lines) > 0 {
		c.WriteString("\n")
		c.some(len(lines), c.most, func(i int) { c.WriteString("- " + prose(lines[i]) + "\n") })
	}
}

func (c *comment) heads(cells ...string) {
	c.WriteString("\n" + markdown.Row(cells...) + strings.Repeat("|---", len(cells)) + "|\n")
}

func (c *comment) report(rep *report.Report) {
	c.WriteString("### " + title(rep))
	if rep.Set != nil {
		c.WriteString(": " + code(rep.Set.Name))
	}
	c.WriteString("\n")
	c.paragraph("**" + prose(rep.Sentence) + "**")
	c.list(details(rep))
	main := rep.Main()
	if main != nil {
		c.measurement(main, rep.Gate != nil)
	}
	if rep.Dev != nil && rep.Dev != main {
		c.paragraph("#### On dev, where the team sees the cases")
		c.measurement(rep.Dev, true)
	}
	c.failures(notable(rep, report.Waiting))
	c.provenance(rep)
}

func (c *comment) measurement(m *report.Measurement, withSentence bool) {
	if withSentence {
		c.paragraph(prose(sentenceOf(m)))
	}
	sides := sidesOf(m)
	if len(sides) > 0 {
		heads := []string{""}
		for _, s := range sides {
			heads = append(heads, code(s.Name))
		}
		c.heads(heads...)
		for _, row := range sideFacts(sides) {
			c.WriteString(markdown.Row(append([]string{row.Name}, row.Values...)...))
		}
	}
	if f := figuresOf(m); f != nil {
		c.differences(m, sides)
		c.paragraph(changeWords(f))
	} else if len(sides) == 1 && len(sides[0].Capabilities) > 0 {
		rates := sides[0].Capabilities
		c.heads("Capability", "Pass rate (95% interval)")
		c.some(len(rates), c.most, func(i int) { c.WriteString(markdown.Row(code(rates[i].Name), phrase.Rate(rates[i].Value))) })
	}
	c.list(notesOf(m))
}

func (c *comment) differences(m *report.Measurement, sides []side) {
	by, all := groupsOf(figuresOf(m))
	if len(all) == 0 {
		return
	}
	c.heads("By "+string(by), code(sides[0].Name), code(sides[1].Name), "Difference ("+level(all)+" interval)", "Verdict")
	c.some(len(all), c.most, func(i int) {
		g := all[i].Value
		verdict := phrase.Verdict(g.Verdict)
		if g.Verdict != stats.Unclear {
			verdict = "**" + verdict + "**"
		}
		c.WriteString(markdown.Row(code(all[i].Name), phrase.Rate(g.Baseline), phrase.Rate(g.Candidate), phrase.Difference(g.Difference.Difference), verdict))
	})
}

func (c *comment) failures(cases []report.CaseResult) {
	if len(cases) == 0 {
		return
	}
	c.paragraph(fmt.Sprintf("#### Dev cases that did not pass (%s)\n", phrase.Int(len(cases))))
	c.some(len(cases), c.most/2, func(i int) {
		failed := cases[i]
		fmt.Fprintf(c, "- %s, %s", code(failed.Case), failed.Standing)
		if failed.Input != "" {
			c.WriteString(": " + markdown.Code(failed.Input, 120))
		}
		c.WriteString("\n")
		for _, reason := range failed.Candidate.Why[:min(len(failed.Candidate.Why), 2)] {
			c.WriteString("  - " + markdown.Code(reason, 200) + "\n")
		}
	})
}

func (c *comment) provenance(rep *report.Report) {
	c.heads("Run", "Drawer", "Date", "System version", "Commit", "Set version", "Cases")
	optional := func(text string) string { return only(text != "", code(text)) }
	for _, r := range rep.Runs {
		c.WriteString(markdown.Row(code(r.Run), prose(string(r.Drawer)), prose(string(r.Date)), optional(string(r.Fingerprint)),
			optional(r.Commit[:min(len(r.Commit), 12)]), only(r.SetVersion > 0, phrase.Int(r.SetVersion)), optional(string(r.Cases))))
	}
	c.paragraph(strings.TrimSpace(prose(looksOf(rep)) + " A rate is followed by its 95% interval and n, which counts a case and its variants as one."))
}
