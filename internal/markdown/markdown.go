// Package markdown makes text inert in Markdown, where it could otherwise be a link,
// an image, HTML, a mention of someone or the end of a table's cell.
package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

// Room is how many bytes a document may have. GitHub takes 65,536 characters in a
// comment, and whoever posts it may add a few.
const Room = 60_000

// Code returns text as a code span on one line, cut to most characters.
func Code(text string, most int) string {
	text, fence := screen.Clean(phrase.Clip(text, most)), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

var (
	token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\(?`[^`]+`[).,;:]*|\\S+") })
	// A word that mixes letters and digits is not harmless: GH-12 and a commit's hash become links.
	harmless = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\pL[\pL\pM'’/-]*|(n=|[+-])?\d+([.,/-]\d+)*%?|--[a-z][a-z-]*|)$`)
	})
)

// Text returns a sentence on one line, cut to most characters, with each word that
// could mean something to Markdown or GitHub in a code span. A backslash would not
// do, since mentions and addresses are found after it has been removed.
func Text(sentence string, most int) string {
	words := token().FindAllString(phrase.Clip(sentence, most), -1)
	for i, word := range words {
		start := len(word) - len(strings.TrimLeft(word, "("))
		end := max(start, len(strings.TrimRight(word, ").,;:")))
		core := word[start:end]
		if harmless().MatchString(core) {
			continue
		}
		if len(core) > 2 && core[0] == '`' && core[len(core)-1] == '`' {
			core = core[1 : len(core)-1]
		}
		words[i] = word[:start] + Code(core, most) + word[end:]
	}
	return strings.Join(words, " ")
}

// Row returns a line of a table, from cells that are inert already.
func Row(cells ...string) string {
	// Parsers differ on whether a backslash before \| escapes the backslash.
	escape := strings.NewReplacer(`\|`, `\ \|`, "|", `\|`)
	line := "|"
	for _, cell := range cells {
		line += " " + escape.Replace(cell) + " |"
	}
	return line + "\n"
}
