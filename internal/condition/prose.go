package condition

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CountWords estimates the words of a text. In a script that sets no spaces between them, it takes two signs for one.
func CountWords(text string) int {
	halves := 0
	for field := range strings.FieldsSeq(text) {
		unspaced := 0
		for _, r := range field {
			if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				unspaced++
			}
		}
		halves += max(2, unspaced)
	}
	return halves / 2
}

// EndsSentence reports whether a text ends as a sentence does.
func EndsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, " \r\n\t\"”'’)"))
	return strings.ContainsRune(".!?。！？", last)
}

// IsSentence reports whether a text is so long that hardly any right answer has it word for word.
func IsSentence(text string) bool {
	const sentence, longPhrase = 6, 10 // words
	if len(text) < 2*sentence {
		return false
	}
	words := CountWords(text)
	return words >= longPhrase || words >= sentence && EndsSentence(text)
}

// WantsProseVerbatim reports whether the condition looks for a sentence, without exact to show that this is meant.
func (c *Condition) WantsProseVerbatim() bool {
	return (c.Kind == Contains || c.Kind == WholeWords) && !c.Exact && IsSentence(c.Text)
}
