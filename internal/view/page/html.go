package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

// mostRows of a block keep a report small enough to mail.
const mostRows = 60

// Stylesheet is a web page's style, for a server to offer at Links.Stylesheet.
//
//go:embed html/report.css
var Stylesheet string

// Script filters a web page's cases, for a server to offer at Links.Script. The page can be read without it.
//
//go:embed html/report.js
var Script string

//go:embed html/*.html
var templateFiles embed.FS

// Links are the addresses in a page that is served. With none, the page holds its
// style and script, and a policy that allows nothing else.
type Links struct {
	Stylesheet, Script string
	Back               string // the page that leads to this one
}

// document is what the outermost template takes.
type document struct {
	Title    Title
	Links    Links
	Header   []Block // those before the first section
	Body     []Block
	Sections []*Group // those with a link
	Style    template.CSS
	Script   template.JS
	Policy   string
}

// WriteHTML writes the page as a web page.
func (p *Page) WriteHTML(w io.Writer, links Links) error {
	d := document{Title: p.title(), Links: links}
	for _, b := range p.shown(HTML, mostRows) {
		g, grouped := b.(*Group)
		if grouped && g.Link != "" {
			d.Sections = append(d.Sections, g)
		}
		if grouped || d.Body != nil {
			d.Body = append(d.Body, b)
		} else {
			d.Header = append(d.Header, b)
		}
	}
	if links.Stylesheet == "" {
		// A browser hashes the text after it has turned CRLF into LF.
		style, script := screen.Clean(Stylesheet), screen.Clean(Script)
		d.Style, d.Script = template.CSS(style), template.JS(script) //nolint:gosec // embedded in the program
		d.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
			hashSource(style), hashSource(script))
	}
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, "document", d); err != nil {
		return err
	}
	_, err := io.WriteString(w, screen.Clean(text.String())) // control characters could hide or reorder text
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"shown":      func(p Page) []Block { return p.shown(HTML, mostRows) },
		"kind":       func(b Block) string { return reflect.Indirect(reflect.ValueOf(b)).Type().Name() },
		"text":       Text.html,
		"words":      func(words string) template.HTML { return Textf("%s", words).html() },
		"name":       func(name string) string { return phrase.Clip(name, longestName) },
		"figure":     splitFigure,
		"int":        phrase.Int,
		"rate":       phrase.Rate,
		"difference": phrase.Difference,
		"verdict":    phrase.Verdict,
		"tone":       ToneOf,
		"rateBar":    RateBar,
	}).ParseFS(templateFiles, "html/*.html"))
})

func (t Text) html() template.HTML {
	return template.HTML(t.render(htmlWords, template.HTMLEscapeString)) //nolint:gosec // both escape
}

// htmlWords escapes words, and sets what they have in backticks as code.
func htmlWords(words string) string {
	escaped := template.HTMLEscapeString(clipSentence(words))
	parts := strings.Split(escaped, "`")
	if len(parts)%2 == 0 {
		return escaped
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return strings.Join(parts, "")
}

// figure is a rate or a difference in words.
type figure struct{ Estimate, Interval string }

func splitFigure(words string) figure {
	estimate, interval, _ := strings.Cut(words, " ")
	return figure{estimate, strings.TrimPrefix(interval, "points ")}
}

// WithTotal returns the rows, then the total.
func (d Differences) WithTotal() []Difference { return append(slices.Clone(d.Rows), d.Total) }

// Headline returns the sentence without the word that stands above it.
func (v *Verdict) Headline() string {
	return strings.Replace(strings.TrimPrefix(v.Sentence, v.Word+": "), "do not release", "Do not release", 1)
}

// Choice is an entry in a menu of the filter.
type Choice struct {
	Name  string
	Cases int
}

// Outcomes counts the cases by their outcomes, in the order in which those first appear.
func (all Cases) Outcomes() (menu []Choice) {
	for _, c := range all.Rows {
		for _, outcome := range []string{c.Outcome, c.Also} {
			if i := slices.IndexFunc(menu, func(choice Choice) bool { return choice.Name == outcome }); i >= 0 {
				menu[i].Cases++
			} else if outcome != "" {
				menu = append(menu, Choice{outcome, 1})
			}
		}
	}
	return menu
}

// Capabilities returns those of the cases, sorted.
func (all Cases) Capabilities() []string {
	names := map[string]bool{}
	for _, c := range all.Rows {
		names[c.Capability] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
