package condition

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// WholeWords matches an answer that holds the text, and not only as a part of a longer word or number.
const WholeWords Kind = "whole_words"

var wholeWordsKind = definition{
	name:        WholeWords,
	takes:       modifiersTaken{selectors: true},
	description: "The output holds this text as contains has it, and not just inside a longer word or number.",
	short:       nameAndQuotedText,
	words:       func(c Condition) string { return "Contains " + curlyQuoted(c.Text) + " as whole words" },
	choice:      "Contains the whole words",
	reads:       findsInAnswer,
	match:       matchWholeWords,
}

func matchWholeWords(_ *Trial, c *Condition, s *Subject) Finding {
	sought := strings.TrimSpace(fold(c.Text))
	return foundIn(s, c.Text, holdsWhole(s.fold(), sought) || holdsWhole(fold(unescapedText(s)), sought))
}

// HasWholeWords reports whether the condition whole_words, with that operand, matches a text that is not JSON.
func HasWholeWords(text, operand string) bool {
	return holdsWhole(fold(text), strings.TrimSpace(fold(operand)))
}

// unescapedText returns a JSON subject without the escapes that hide a letter or join the next word, as \n does.
// It returns "" for a subject that has none.
func unescapedText(s *Subject) string {
	if !strings.Contains(s.Text, `\`) {
		return ""
	}
	n, err := s.JSON()
	if err != nil {
		return ""
	}
	return strings.NewReplacer(`\\`, `\`, `\n`, " ", `\r`, " ", `\t`, " ").Replace(string(n.JSON()))
}

// holdsWhole takes folded texts.
func holdsWhole(text, sought string) bool {
	for from := 0; sought != ""; {
		i := strings.Index(text[from:], sought)
		if i < 0 {
			break
		}
		start := from + i
		if !runsOnBefore(text[:start], sought) && !runsOnAfter(sought, text[start+len(sought):]) {
			return true
		}
		from = start + 1
	}
	return false
}

// edgeSyntax holds patterns for the text beside a find, and for the find itself.
type edgeSyntax struct {
	numberBefore, groupBefore, group, amount *regexp.Regexp
	numberAfter, noCents                     *regexp.Regexp
}

var edgePatterns = sync.OnceValue(func() *edgeSyntax {
	return &edgeSyntax{
		numberBefore: regexp.MustCompile(`(?:\d[.,:/']|[^\pL.]\.|[-–]\p{Sc}?)$`), // also a sign, or a range
		groupBefore:  regexp.MustCompile(`(?:^|[^\d.,])\d{1,3} $`),
		group:        regexp.MustCompile(`^\d{3}(?:\D|$)`),
		amount:       regexp.MustCompile(`^\p{Sc}?\d`),
		numberAfter:  regexp.MustCompile(`^(?:[-–.,:/']\d| \d{3}(?:\D|$))`),
		noCents:      regexp.MustCompile(`^[.,]00?(?:[^\d.,]|[.,]\D)`),
	}
})

// edgeReach is how many bytes beside a find decide whether it stands alone.
const edgeReach = 8

// runsOnBefore reports whether the word or number that a find starts with begins earlier.
func runsOnBefore(before, found string) bool {
	before = before[max(0, len(before)-edgeReach):]
	first, _ := utf8.DecodeRuneInString(found)
	// A hyphen or an underscore joins what is before it, as in non-refundable and not_valid.
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(strings.TrimSuffix(before, "-"), "_"))
	if inWord(first) && inWord(previous) {
		return true
	}
	p := edgePatterns()
	return p.amount.MatchString(found) && p.numberBefore.MatchString(before) ||
		p.group.MatchString(found) && p.groupBefore.MatchString(before)
}

// runsOnAfter reports whether the word or number that a find ends with goes on. That of 40.00 does not.
func runsOnAfter(found, after string) bool {
	after = after[:min(len(after), edgeReach)]
	last, _ := utf8.DecodeLastRuneInString(found)
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "_"))
	if inWord(last) && inWord(next) {
		return true
	}
	p := edgePatterns()
	return unicode.IsDigit(last) && p.numberAfter.MatchString(after) && !p.noCents.MatchString(after)
}

// inWord is false of the scripts in which a word need not end at a space.
func inWord(r rune) bool {
	unspaced := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mn, unicode.Mc) && !unspaced && r != 'ー'
}
