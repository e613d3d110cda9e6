package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
)

// Stylesheet is the page's style, for a server to offer at Links.Stylesheet.
//
//go:embed page/report.css
var Stylesheet string

// Script filters the page's list of cases, for a server to offer at Links.Script.
// The page can be read without it.
//
//go:embed page/report.js
var Script string

//go:embed page/*.html
var pageFiles embed.FS

// Links are the addresses in a page that is served. With none, the page holds its
// style and script, and a policy that allows nothing else.
type Links struct {
	Stylesheet, Script string
	Back               string // the page that leads to this one
}

// HTML writes a report as a web page.
func HTML(w io.Writer, rep *report.Report, links Links) error {
	p := &page{Report: rep, Links: links}
	if links.Stylesheet == "" {
		// A browser hashes the text after it has turned CRLF into LF.
		style, script := screen.Clean(Stylesheet), screen.Clean(Script)
		p.Style, p.Script = template.CSS(style), template.JS(script) //nolint:gosec // embedded in the program
		p.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hashSource(style), hashSource(script))
	}
	return render(w, p)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// render spells out control characters, which could hide or reorder text.
func render(w io.Writer, p *page) error {
	var b strings.Builder
	if err := templates().ExecuteTemplate(&b, "document", p); err != nil {
		return err
	}
	_, err := io.WriteString(w, screen.Clean(b.String()))
	return err
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"name":       func(text any) string { return phrase.Clip(fmt.Sprint(text), longestName) },
		"words":      words,
		"int":        phrase.Int,
		"count":      phrase.Count,
		"list":       phrase.List,
		"money":      phrase.Money,
		"rate":       phrase.Rate,
		"percent":    phrase.Percent[stats.Number],
		"signed":     phrase.Signed[stats.Number],
		"interval":   phrase.Interval,
		"between":    phrase.SignedInterval,
		"difference": phrase.Difference,
		"verdict":    phrase.Verdict,
		"trials":     trialWords,
	}).ParseFS(pageFiles, "page/*.html"))
})

// words escapes a sentence, and sets what it has in backticks as code.
func words(sentence string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(phrase.Clip(sentence, longestSentence)), "`")
	if len(parts)%2 == 0 {
		parts = []string{strings.Join(parts, "`")}
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, "")) //nolint:gosec // escaped above
}
