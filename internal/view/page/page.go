// Package page is the one model of what goldset shows: a list of blocks, which it renders for
// a terminal, as Markdown, as HTML and as JUnit XML. Blocks hold plain text and the renderers
// escape all of it, so users' and models' text stays text.
package page

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/phrase"
)

// Format is a way to render a page.
type Format string

// The formats.
const (
	Terminal Format = "terminal"
	Markdown Format = "markdown"
	HTML     Format = "html"
	JUnit    Format = "junit"
)

// FormatNamed returns the format of a file with that name for it or that extension, or "".
func FormatNamed(name string) Format {
	return map[string]Format{
		"html": HTML, "htm": HTML, "markdown": Markdown, "md": Markdown, "junit": JUnit, "xml": JUnit,
	}[strings.ToLower(name)]
}

// FormatOf returns the format that a file's name implies, or "".
func FormatOf(path string) Format { return FormatNamed(strings.TrimPrefix(filepath.Ext(path), ".")) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Format) UnmarshalText(text []byte) error {
	*f = FormatNamed(string(text))
	if *f == "" {
		return errors.New("the formats are html, markdown and junit")
	}
	return nil
}

// Page is a list of blocks: a whole page, or a part of one. Its zero value is ready for use.
type Page struct {
	All      bool     // the reader has asked for every row of long lists
	Warnings []string // for stderr, whatever the format

	blocks []Block
	tests  []func() []Test
}

// Block is one element of a page. HTML renders it by its row in the template "blocks", and JUnit
// as a terminal does.
type Block interface {
	terminal(w *terminal)
	markdown(w *markdown)
}

// Add adds a block.
func (p *Page) Add(b Block) { p.blocks = append(p.blocks, b) }

// Test adds a test.
func (p *Page) Test(t Test) { p.Tests(func() []Test { return []Test{t} }) }

// Tests adds tests that are made only for JUnit, since there may be one for every case.
func (p *Page) Tests(tests func() []Test) { p.tests = append(p.tests, tests) }

// Warn adds warnings. Only those of the outermost page are shown.
func (p *Page) Warn(messages ...string) { p.Warnings = append(p.Warnings, messages...) }

// Line adds a plain sentence.
func (p *Page) Line(format string, args ...any) { p.Say(Plain, format, args...) }

// Say adds a sentence in a tone.
func (p *Page) Say(tone Tone, format string, args ...any) {
	p.Add(Sentence{tone, Textf(format, args...)})
}

// Gap parts what follows from what came before, if there is both.
func (p *Page) Gap() *Page {
	p.Add(Gap{})
	return p
}

// Quote adds a case's or a system's text under a label, unless it is empty.
func (p *Page) Quote(label, text string) { p.If(text != "").Add(Quote{Label: label, Text: text}) }

// If returns the page if the condition holds, and otherwise a page that is never shown.
func (p *Page) If(condition bool) *Page {
	if !condition {
		return new(Page)
	}
	return p
}

// Group is a part of a page. It is left out if there is nothing in it to show.
type Group struct {
	Page
	Kind     string // section, figure or fold; "" for a group that only limits the formats
	Title    string // only a section's is shown outside HTML
	ID, Link string // a section's anchor in HTML, and its name in the list of sections

	formats []Format // nil for all
}

func (g *Group) in(format Format) bool { return g.formats == nil || slices.Contains(g.formats, format) }

func (p *Page) group(g *Group) *Page {
	g.All = p.All
	p.Add(g)
	return &g.Page
}

// Only adds a part that is shown in these formats alone.
func (p *Page) Only(formats ...Format) *Page { return p.group(&Group{formats: formats}) }

// Section adds a part under a heading.
func (p *Page) Section(title string) *Page { return p.LinkedSection("", "", title) }

// LinkedSection adds a section that the top of a web page links to.
func (p *Page) LinkedSection(id, link, title string) *Page {
	return p.group(&Group{Kind: "section", Title: title, ID: id, Link: link})
}

// Figure adds a part for a plot or a table, and the sentences that are its caption.
func (p *Page) Figure(title string) *Page { return p.group(&Group{Kind: "figure", Title: title}) }

// Fold adds a part that a web page shows on request.
func (p *Page) Fold(title string) *Page { return p.group(&Group{Kind: "fold", Title: title}) }

// rowBlock is a block that is a list of rows, and can be cut short.
type rowBlock interface {
	length() int
	first(n int) Block
}

// shown returns the blocks that a format shows, with at most so many rows in each.
func (p *Page) shown(format Format, most int) []Block {
	var blocks []Block
	for _, b := range p.blocks {
		switch b := b.(type) {
		case *Group:
			if !b.in(format) {
				continue
			}
			if inner := b.shown(format, most); b.Kind == "" {
				blocks = append(blocks, inner...)
			} else if len(inner) > 0 {
				blocks = append(blocks, b)
			}
		case rowBlock:
			if n := min(b.length(), most); n > 0 {
				blocks = append(blocks, b.first(n))
			}
			if rest := b.length() - most; rest > 0 {
				blocks = append(blocks, leftOut(rest))
			}
		case Sentence:
			if format == HTML || b.Tone != Intro && b.Tone != NoData {
				blocks = append(blocks, b)
			}
		default:
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func leftOut(rows int) Sentence {
	return Sentence{Faint, Textf("Left out for want of room: %s more.", phrase.Int(rows))}
}

// title returns the block that a document begins with.
func (p *Page) title() (title Title) {
	if len(p.blocks) > 0 {
		title, _ = p.blocks[0].(Title)
	}
	return title
}
