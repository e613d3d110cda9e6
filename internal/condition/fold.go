package condition

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold removes the differences that a reader would not count: letter case, the style of quotes and
// runs of white space. It puts one space at each end, so that " no " is found at the start too.
func fold(text string) string {
	if !isASCII(text) {
		text = norm.NFC.String(cases.Fold().String(norm.NFD.String(asSeen(text))))
	}
	var room [256]byte // most texts fit, and so stay off the heap
	folded := append(slices.Grow(room[:0], len(text)+2), ' ')
	for _, r := range text {
		switch r {
		case '‘', '’', '‚', '‛', 'ʼ':
			r = '\''
		case '“', '”', '„', '‟':
			r = '"'
		}
		if 'A' <= r && r <= 'Z' {
			r += 'a' - 'A'
		}
		if !unicode.IsSpace(r) {
			folded = utf8.AppendRune(folded, r)
		} else if folded[len(folded)-1] != ' ' {
			folded = append(folded, ' ')
		}
	}
	if folded[len(folded)-1] != ' ' {
		folded = append(folded, ' ')
	}
	return string(folded)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// asSeen drops the characters that do not show, and writes typeset letters, digits, hyphens and
// spaces as plain ones. It is not NFKC as a whole, which would turn 10² into 102.
func asSeen(text string) string {
	if isASCII(text) {
		return text
	}
	var seen strings.Builder
	seen.Grow(len(text))
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			seen.WriteByte(byte(r))
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		case r == '\u2010', r == '\u2011', r == '−':
			seen.WriteByte('-')
		case r == '…':
			seen.WriteString("...")
		case unicode.Is(unicode.Zs, r):
			seen.WriteByte(' ')
		case isTypeset(r):
			seen.WriteString(norm.NFKC.String(string(r)))
		default:
			seen.WriteRune(r)
		}
	}
	return norm.NFC.String(seen.String())
}

// isTypeset is true of ligatures, and of full-width and mathematical letters and digits.
func isTypeset(r rune) bool {
	inBlock := 0xFB00 <= r && r <= 0xFFEF || 0x1D400 <= r && r <= 0x1D7FF
	return inBlock && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
