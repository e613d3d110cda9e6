package exchange

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// Lenient reads JSON as Python writes it and as people paste it: NaN and Infinity
// become null, and comments and Markdown fences are dropped. Lines keep their numbers.
func Lenient(r io.Reader) io.Reader { return transform.NewReader(r, new(lenient)) }

type lenient struct {
	longestText int // in bytes; 0 for no limit

	inText, escaped, dropping bool
	textBytes                 int
}

func (l *lenient) Reset() { *l = lenient{longestText: l.longestText} }

func (l *lenient) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if written+len("null") > len(dst) {
			return written, read, transform.ErrShortDst
		}
		switch c := src[read]; {
		case c == '\n':
			l.Reset()
		case l.escaped:
			l.escaped = false
		case l.inText && l.longestText > 0 && l.textBytes >= l.longestText:
			return written, read, errRowTooLong
		case l.inText:
			l.textBytes++
			l.inText, l.escaped = c != '"', c == '\\'
		case l.dropping || c == '/' || c == '#' || c == '`':
			l.dropping = true
			read++
			continue
		case c == '"':
			l.inText, l.textBytes = true, 0
		case c == 'N' || c == 'I' || c == '-':
			if len(src)-read < len("-Infinity") && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			if n := nonNumber(src[read:]); n > 0 {
				written, read = written+copy(dst[written:], "null"), read+n
				continue
			}
		}
		dst[written] = src[read]
		written, read = written+1, read+1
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
