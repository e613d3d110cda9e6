package health

import (
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/markdown"
	"github.com/goldset/goldset/internal/phrase"
)

// DiffSection is a heading with its lines. Those that give details start with two spaces.
type DiffSection struct {
	Title string
	Lines []string
}

// diffWriter words a diff. All text from the set passes through quote.
type diffWriter struct {
	quote func(text string) string
	most  int // cases in a section
}

const longestQuote = 120

// Summary says in a sentence what has changed.
func (d *Diff) Summary() string {
	var parts []string
	for _, part := range []struct {
		changes []CaseChange
		verb    string
	}{{d.Added, "added"}, {d.Removed, "removed"}, {d.Changed, "changed"}, {d.Moved, "moved"}} {
		if len(part.changes) > 0 {
			parts = append(parts, phrase.Count(len(part.changes), "case")+" "+part.verb)
		}
	}
	if len(d.Header) > 0 {
		parts = append(parts, phrase.Count(len(d.Header), "header key")+" changed")
	}
	if len(parts) == 0 {
		return "no case has changed."
	}
	return strings.Join(parts, ", ") + "."
}

// Consequence says what the changes mean for the version and for earlier results.
func (d *Diff) Consequence() string {
	switch {
	case d.VersionBefore == 0:
		return fmt.Sprintf("The set is new, at version %d.", d.Version)
	case d.NeedsVersion():
		return fmt.Sprintf("What is measured has changed, but the version has not gone up: make it %d.", d.VersionBefore+1)
	case d.Measured:
		return fmt.Sprintf("What is measured has changed (version %d to %d), so measure the baseline again.", d.VersionBefore, d.Version)
	case d.Version != d.VersionBefore:
		return fmt.Sprintf("What is measured is the same, though the version went from %d to %d.", d.VersionBefore, d.Version)
	}
	return "What is measured is the same, so earlier results stay comparable."
}

// Sections returns the changes as plain text, with at most that many cases in each section.
func (d *Diff) Sections(most int) []DiffSection {
	return diffWriter{func(text string) string { return phrase.Clip(text, longestQuote) }, most}.sections(d)
}

// Markdown returns the diff as a comment for a pull request. Text from the set stands
// in code spans, where it can neither be markup nor mention anyone.
func (d *Diff) Markdown(most int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Golden set changes\n\nSince %s: %s\n\n**%s**\n", codeSpan(d.Ref), d.Summary(), d.Consequence())
	for _, section := range (diffWriter{codeSpan, most}).sections(d) {
		fmt.Fprintf(&b, "\n#### %s\n\n", section.Title)
		for _, line := range section.Lines {
			text := strings.TrimLeft(line, " ")
			fmt.Fprintf(&b, "%s- %s\n", line[:len(line)-len(text)], text)
		}
	}
	if b.Len() > markdown.Room && most > 1 {
		return d.Markdown(min(most, markdown.Room) / 2)
	}
	return b.String()
}

func codeSpan(text string) string { return markdown.Code(text, longestQuote) }

func (w diffWriter) sections(d *Diff) []DiffSection {
	var sections []DiffSection
	add := func(title string, count int, lines func(i int) []string) {
		section := DiffSection{Title: title}
		for i := range min(count, w.most) {
			section.Lines = append(section.Lines, lines(i)...)
		}
		if count > w.most {
			section.Lines = append(section.Lines, "and "+phrase.Int(count-w.most)+" more")
		}
		if count > 0 {
			sections = append(sections, section)
		}
	}
	add("Added", len(d.Added), func(i int) []string { return []string{w.withInput(d.Added[i])} })
	add("Removed", len(d.Removed), func(i int) []string { return []string{w.withInput(d.Removed[i])} })
	add("Changed", len(d.Changed), func(i int) []string {
		lines := []string{w.place(d.Changed[i])}
		for _, field := range d.Changed[i].Fields {
			lines = append(lines, "  "+w.field(field.Field, field))
		}
		return lines
	})
	add("Moved", len(d.Moved), func(i int) []string {
		return []string{fmt.Sprintf("%s from %s to %s", w.quote(d.Moved[i].Case), d.Moved[i].From, d.Moved[i].Drawer)}
	})
	add("Header", len(d.Header), func(i int) []string { return []string{w.field(w.quote(d.Header[i].Field), d.Header[i].FieldChange)} })
	return sections
}

func (w diffWriter) place(c CaseChange) string {
	if c.Capability == "" {
		return fmt.Sprintf("%s (%s)", w.quote(c.Case), c.Drawer)
	}
	return fmt.Sprintf("%s (%s, %s)", w.quote(c.Case), c.Drawer, w.quote(c.Capability))
}

func (w diffWriter) withInput(c CaseChange) string {
	if c.Input == "" {
		return w.place(c)
	}
	return w.place(c) + ": " + w.quote(c.Input)
}

func (w diffWriter) field(name string, f FieldChange) string {
	before, after := fromFirstDifference(f.Before, f.After)
	switch {
	case f.Before == "" && f.After == "":
		return name
	case f.Before == "":
		return name + ": now " + w.quote(after)
	case f.After == "":
		return name + ": was " + w.quote(before)
	}
	return name + ": " + w.quote(before) + " → " + w.quote(after)
}

// fromFirstDifference drops a long start that two values share, so that cutting them short leaves the difference in sight.
func fromFirstDifference(before, after doc.JSON) (string, string) {
	const context = 30
	a, b := []rune(before.Text()), []rune(after.Text())
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < 2*context || max(len(a), len(b)) <= longestQuote {
		return string(a), string(b)
	}
	return "…" + string(a[same-context:]), "…" + string(b[same-context:])
}
