package page

import (
	"regexp"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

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
