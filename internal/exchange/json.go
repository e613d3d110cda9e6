package exchange

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/goldset/goldset/internal/doc"
)

// sniffJSON judges by the first line that has any content.
func sniffJSON(head []byte) (isJSON, isJSONL bool) {
	head, _ = io.ReadAll(StrictJSON(bytes.NewReader(head)))
	for line := range bytes.Lines(head) {
		line = jsonContent(line)
		if len(line) == 0 {
			continue
		}
		rest := bytes.TrimSpace(line[1:])
		if line[0] == '{' {
			return len(rest) == 0 || bytes.IndexAny(rest, `"}`) == 0, jsontext.Value(line).IsValid(doc.Lenient)
		}
		return line[0] == '[' && (len(rest) == 0 || bytes.IndexAny(rest, `{["]`) == 0), false
	}
	return false, false
}

// jsonContent returns the value on a line, less the comma that is left when a list is cut into lines.
func jsonContent(line []byte) []byte { return bytes.TrimSuffix(doc.JSONContent(line), []byte(",")) }

// First returns the first value that EachValue visits, or nil if there is none or it cannot be read.
func (s *Source) First() *doc.Node {
	if s.first == nil && s.IsJSON {
		err := s.EachValue(func(n *doc.Node) error {
			s.first = n
			return errStop
		})
		if s.first == nil {
			s.firstErr = err
		}
	}
	return s.first
}

// EachValue visits, in bounded memory, the lines of JSONL, the items of a JSON list, or the one value of any other
// JSON file. It stops at the first error, its own or the visitor's.
func (s *Source) EachValue(visit func(*doc.Node) error) error {
	if s.firstErr != nil {
		return s.firstErr
	}
	var parser doc.JSONParser
	parse := func(line int, text []byte) error {
		n, err := parser.Parse(text, line)
		if err != nil {
			return s.Explain(err)
		}
		return visit(&n)
	}
	if s.IsJSONL {
		return s.EachLine(StrictJSON(s.Text()), jsonContent, parse)
	}
	return s.eachDocument(parse)
}

// NamedJSONL reports whether the source's name says that it is JSONL.
func (s *Source) NamedJSONL() bool { return s.Ext == ".jsonl" || s.Ext == ".ndjson" }

// EachLine visits each line of the source's text that trim leaves something of.
func (s *Source) EachLine(text io.Reader, trim func([]byte) []byte, visit func(line int, text []byte) error) error {
	scanner := bufio.NewScanner(fullReader{text})
	scanner.Buffer(make([]byte, headBytes), maxRowBytes)
	line := 1
	for ; scanner.Scan(); line++ {
		if content := trim(scanner.Bytes()); len(content) > 0 {
			if err := visit(line, content); err != nil {
				return err
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return s.Fail(line, "%w", errRowTooLong)
	}
	return s.Explain(scanner.Err())
}

// fullReader fills the buffer on each read. A Scanner searches its whole line again after each, so small reads
// would make a long line take quadratic time.
type fullReader struct{ io.Reader }

func (f fullReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.Reader.Read(p[n:])
		n += more
	}
	return n, err
}

// eachDocument visits values that may span lines, and the items of those that are lists.
func (s *Source) eachDocument(visit func(line int, text []byte) error) error {
	d := NewDecoder(transform.NewReader(s.Text(), &jsonCleaner{longestString: maxRowBytes}))
	for {
		d.Allow(maxRowBytes, errRowTooLong)
		if d.InputOffset() == 0 && !s.NamedJSONL() {
			d.Allow(maxWholeBytes, errWholeTooLong)
		}
		var text jsontext.Value
		var err error
		if kind := d.PeekKind(); kind == '[' && d.StackDepth() == 0 || kind == ']' {
			_, err = d.ReadToken()
		} else {
			text, err = d.ReadValue()
		}
		syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case errors.Is(err, errRowTooLong):
			return s.Fail(1+d.input.breaks, "%w", errRowTooLong)
		case errors.Is(err, errWholeTooLong):
			return s.Explain(errWholeTooLong)
		case isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
			return s.Fail(d.lineAt(syntax.ByteOffset), "not valid JSON: it ends before the value is complete")
		case isSyntax:
			return s.Explain(&doc.Error{Line: d.lineAt(syntax.ByteOffset), Message: "not valid JSON: " + syntax.Err.Error()})
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return s.Explain(err)
		case text != nil:
			if err := visit(d.lineAt(d.InputOffset())-bytes.Count(text, []byte("\n")), text); err != nil {
				return err
			}
		}
	}
}

// Decoder reads JSON in pieces, each within a limit, so that the size of the whole does not matter.
type Decoder struct {
	*jsontext.Decoder
	input *limitedReader
}

// NewDecoder returns a decoder that reads nothing until Allow is called.
func NewDecoder(r io.Reader) Decoder {
	input := &limitedReader{Reader: r}
	return Decoder{jsontext.NewDecoder(input, doc.Lenient), input}
}

// Allow lets the decoder read that many more bytes, after which it fails with tooLong.
func (d Decoder) Allow(size int, tooLong error) { d.input.room, d.input.tooLong = size, tooLong }

func (d Decoder) lineAt(offset int64) int {
	unread := d.UnreadBuffer()
	passed := min(max(int(offset-d.InputOffset()), 0), len(unread))
	return 1 + d.input.breaks - bytes.Count(unread[passed:], []byte("\n"))
}

// limitedReader counts the line breaks that are read, and fails once there is no room for more bytes.
type limitedReader struct {
	io.Reader
	breaks, room int
	tooLong      error
}

func (l *limitedReader) Read(p []byte) (int, error) {
	if l.room <= 0 {
		return 0, l.tooLong
	}
	n, err := l.Reader.Read(p)
	l.room -= n
	l.breaks += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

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
