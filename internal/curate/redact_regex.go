package curate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/lazy"
)

var (
	// regexPieces finds an escape such as \b, or else a run of text that stands for itself.
	// A bare dot counts as text, since people seldom escape those of an address.
	regexPieces    = lazy.Regexp(`\\[[:alnum:]]|(?:\\[[:punct:] ]|[^\\^$|?*+()\[\]{}])+`)
	matchesOperand = lazy.Regexp(`\bmatches "(?:[^"\\]|\\.)*"`)
)

// regex redacts a regular expression, where jo@example.com is written jo@example\.com.
func (r *redactor) regex(pattern string) string {
	return regexPieces().ReplaceAllStringFunc(pattern, func(piece string) string {
		var plain []byte
		var offsets []int // in piece, of each byte of plain and of its end
		for i := 0; i < len(piece); i++ {
			offsets = append(offsets, i)
			if piece[i] == '\\' {
				i++
			}
			plain = append(plain, piece[i])
		}
		offsets = append(offsets, len(piece))
		redacted := r.text(string(plain))
		if redacted == string(plain) {
			return piece
		}
		// What stands before the first placeholder and after the last keeps its spelling.
		head, tail := 0, 0
		for head < min(len(plain), len(redacted)) && plain[head] == redacted[head] {
			head++
		}
		for head+tail < min(len(plain), len(redacted)) && plain[len(plain)-1-tail] == redacted[len(redacted)-1-tail] {
			tail++
		}
		return piece[:offsets[head]] + regexp.QuoteMeta(redacted[head:len(redacted)-tail]) + piece[offsets[len(plain)-tail]:]
	})
}

// expr redacts an expression, and the regular expressions in it.
func (r *redactor) expr(code string) string {
	return r.text(matchesOperand().ReplaceAllStringFunc(code, func(operand string) string {
		pattern, err := strconv.Unquote(strings.TrimPrefix(operand, "matches "))
		if redacted := r.regex(pattern); err == nil && redacted != pattern {
			return "matches " + strconv.Quote(redacted)
		}
		return operand
	}))
}
