package exchange

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"github.com/goldset/goldset/internal/doc"
)

// StrictJSON makes valid JSON of what Python writes and people paste: NaN and Infinity become null, and comments
// and Markdown fences are dropped. Lines keep their numbers.
func StrictJSON(r io.Reader) io.Reader { return transform.NewReader(r, new(jsonCleaner)) }

type jsonCleaner struct {
	longestString int // in bytes; 0 for no limit

	inString, afterBackslash, inComment bool
	stringBytes                         int
}

func (j *jsonCleaner) Reset() { *j = jsonCleaner{longestString: j.longestString} }

func (j *jsonCleaner) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written+len("null") > len(dst) {
			return written, read, transform.ErrShortDst
		}
		switch c := src[read]; {
		case c == '\n':
			j.Reset()
		case j.afterBackslash:
			j.afterBackslash = false
		case j.inString && j.longestString > 0 && j.stringBytes >= j.longestString:
			return written, read, errRowTooLong
		case j.inString:
			j.stringBytes++
			j.inString = c != '"'
			j.afterBackslash = c == '\\'
		case j.inComment || c == '/' || c == '#' || c == '`':
			j.inComment = true
			continue
		case c == '"':
			j.inString = true
			j.stringBytes = 0
		case c == 'N' || c == 'I' || c == '-':
			if len(src)-read < len("-Infinity") && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			if n := nonNumber(src[read:]); n > 0 {
				written += copy(dst[written:], "null")
				read += n - 1
				continue
			}
		}
		dst[written] = src[read]
		written++
	}
	return written, read, nil
}

// nonNumber returns the length of the NaN or infinity that text starts with, or 0.
func nonNumber(text []byte) int {
	for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
		if bytes.HasPrefix(text, []byte(word)) {
			return len(word)
		}
	}
	return 0
}

// EscapeJSON writes some characters of a value as \u escapes, for a file that cannot hold them. All must be below
// U+10000, and valid only inside a JSON string.
func EscapeJSON(value doc.JSON, needsEscape func(rune) bool) string {
	var b strings.Builder
	for _, r := range string(value) {
		if needsEscape(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
