package web

import (
	"bytes"
	"html/template"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// longestMarkdown is the most bytes that are laid out. A longer answer is shown as it is.
const longestMarkdown = 64 << 10

// markdown has no parser for HTML, links or images, so those stay text: they fetch nothing, lead nowhere, and
// hide nothing from someone who judges the answer.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	blocks := parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 200), util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400), util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewParagraphParser(), 1000),
	)
	inlines := parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewEmphasisParser(), 500),
	)
	// The content policy allows no style attribute, which is how cells are otherwise aligned.
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return goldmark.New(goldmark.WithParser(parser.NewParser(blocks, inlines)), goldmark.WithExtensions(tables),
		goldmark.WithRendererOptions(html.WithHardWraps()))
})

// markdownOf lays out an answer. It returns "" for one with no Markdown in it.
func markdownOf(answer string) template.HTML {
	if len(answer) > longestMarkdown {
		return ""
	}
	source := []byte(answer)
	document := markdown().Parser().Parse(text.NewReader(source))
	formatted := false
	var signs []*ast.Emphasis
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.Document, *ast.Paragraph, *ast.Text, *ast.CodeBlock:
		case *ast.Emphasis:
			if !isInsideWord(n, source) {
				formatted = true
			} else if entering {
				signs = append(signs, n)
			}
		case *ast.Heading:
			n.Level, formatted = 3, true // below the page's own
		default:
			formatted = true
		}
		return ast.WalkContinue, nil
	})
	for _, n := range signs {
		keepStars(n)
	}
	var page bytes.Buffer
	if !formatted || markdown().Renderer().Render(&page, source, document) != nil {
		return ""
	}
	return template.HTML(page.String()) // the renderer escapes all text
}

// isInsideWord reports whether stars follow a letter or a digit, as in 2*3*4, where they are not emphasis.
func isInsideWord(n *ast.Emphasis, source []byte) bool {
	before, ok := n.PreviousSibling().(*ast.Text)
	if !ok || before.SoftLineBreak() {
		return false
	}
	last, _ := utf8.DecodeLastRune(before.Segment.Value(source))
	return unicode.IsDigit(last) || last <= unicode.MaxASCII && unicode.IsLetter(last) || last == ')'
}

func keepStars(n *ast.Emphasis) {
	stars := bytes.Repeat([]byte("*"), n.Level)
	n.Parent().InsertBefore(n.Parent(), n, ast.NewString(stars))
	n.Parent().InsertAfter(n.Parent(), n, ast.NewString(stars))
}
