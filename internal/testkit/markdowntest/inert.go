// Package markdowntest reads Markdown with an independent parser.
package markdowntest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

// CheckInert fails a test if a document has, outside code spans, any element but
// plain structure, anything that GitHub would link, or a table whose rows differ in width.
func CheckInert(t testing.TB, document string) {
	t.Helper()
	var page strings.Builder
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := parser.Convert([]byte(document), &page); err != nil {
		t.Errorf("%v", err)
	}
	inert := regexp.MustCompile(`<code>[^<]*</code>|</?(h[34]|p|strong|ul|li|table|thead|tbody|tr|th|td)>`)
	rest := inert.ReplaceAllString(page.String(), " ")
	if live := regexp.MustCompile("[<@#`*\\\\$|]|&lt;|://|www\\.|:\\w+:|GH-\\d").FindString(rest); live != "" {
		t.Errorf("%q is live in\n%s\nwhich renders as\n%s", live, document, &page)
	}
	width := 0 // a parser drops a row's extra cells in silence
	for line := range strings.Lines(document) {
		bars := strings.Count(line, "|") - strings.Count(line, `\|`)
		switch {
		case !strings.HasPrefix(line, "|"):
			width = 0
		case width == 0:
			width = bars
		case bars != width:
			t.Errorf("this row has %d bars, and its table %d: %s", bars, width, line)
		}
	}
}
