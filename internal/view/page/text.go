package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/phrase"
)

// The most characters that Markdown and HTML show.
const (
	longestName     = 80
	longestSentence = 1000
)

// Tone is how a sentence or a cell stands out. Its value is its class in HTML.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Strong  Tone = "strong"
	Faint   Tone = "faint"
	Good    Tone = "good"
	Bad     Tone = "bad"
	Caution Tone = "caution"
	// Only HTML shows the next two, since its readers may not know goldset.
	Intro  Tone = "intro"   // how to read a section or a figure
	NoData Tone = "no-data" // why a section is empty
)

// Text is one line of words and literals.
type Text []span

type span struct {
	text    string
	literal bool
}

// Literal is a name or an excerpt, on one line of at most so many characters. Markdown sets
// it as code, and a backtick in it means nothing. In other text, backticks enclose code.
func Literal(text string, most int) Text { return Text{{phrase.Clip(text, most), true}} }

// Name is a Literal of the usual length.
func Name[T ~string](name T) Text { return Literal(string(name), longestName) }

// Textf is fmt.Sprintf that keeps the literals of the Text among its arguments. With such
// arguments, the verbs must be %s, %v, %d or %%.
func Textf(format string, args ...any) Text {
	isText := func(arg any) bool {
		_, ok := arg.(Text)
		return ok
	}
	if !slices.ContainsFunc(args, isText) {
		return Text{{text: fmt.Sprintf(format, args...)}}
	}
	var text Text
	var words strings.Builder
	next := 0
	for i := 0; i < len(format); i++ {
		if format[i] == '%' && format[i+1] != '%' {
			if inner, ok := args[next].(Text); ok {
				text = append(append(text, span{text: words.String()}), inner...)
				words.Reset()
			} else {
				fmt.Fprint(&words, args[next])
			}
			next++
			i++
			continue
		}
		words.WriteByte(format[i])
		if format[i] == '%' {
			i++
		}
	}
	return append(text, span{text: words.String()})
}

func (t Text) String() string {
	if len(t) == 1 {
		return t[0].text
	}
	same := func(text string) string { return text }
	return t.render(same, same)
}

// render escapes words and literals, each in their own way.
func (t Text) render(words, literal func(string) string) string {
	var line, pending strings.Builder
	for _, s := range t {
		if !s.literal || s.text == "" {
			pending.WriteString(s.text)
			continue
		}
		if pending.Len() == 0 && line.Len() > 0 { // two literals that touch would read as one
			pending.WriteString(" ")
		}
		line.WriteString(words(pending.String()) + literal(s.text))
		pending.Reset()
	}
	return line.String() + words(pending.String())
}

// clipSentence is phrase.Clip that keeps a space at either end, where a literal may adjoin.
func clipSentence(words string) string {
	clipped := phrase.Clip(words, longestSentence)
	if strings.HasPrefix(words, " ") {
		clipped = " " + clipped
	}
	if strings.HasSuffix(words, " ") && clipped != " " {
		clipped += " "
	}
	return clipped
}
