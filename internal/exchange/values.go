package exchange

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

const (
	// maxRowBytes bounds a line of JSONL, an item of a list, and any text. A trace may hold more than its case.
	maxRowBytes = 2 * set.MaxCaseBytes
	// maxWholeBytes bounds a file that is read whole, such as a list inside a mapping.
	maxWholeBytes = 256 << 20
)

var (
	errRowTooLong   = errors.New("a row is longer than 32 MiB, which is the limit")
	errWholeTooLong = errors.New("the file is longer than 256 MiB, which is the limit for one that is read whole; " +
		"write the records as JSONL, one a line")
)

// Whole returns all of Text.
func (s *Source) Whole() ([]byte, error) {
	size, err := io.Copy(io.Discard, io.LimitReader(s.Text(), maxWholeBytes+1))
	if err == nil && size > maxWholeBytes {
		err = errWholeTooLong
	}
	if err != nil {
		return nil, s.Explain(err)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(s.Text(), data); err != nil {
		return nil, s.Explain(err)
	}
	return data, nil
}

// IsJSON reports whether the source starts as JSON or JSONL does.
func (s *Source) IsJSON() bool {
	line := s.firstLine()
	if len(line) == 0 {
		return false
	}
	rest := bytes.TrimSpace(line[1:])
	return line[0] == '{' && (len(rest) == 0 || bytes.IndexAny(rest, `"}`) == 0) ||
		line[0] == '[' && (len(rest) == 0 || bytes.IndexAny(rest, `{["]`) == 0)
}

// firstLine returns the first line of the head that may hold JSON.
func (s *Source) firstLine() []byte {
	head, _ := io.ReadAll(Lenient(bytes.NewReader(s.Head)))
	for line := range bytes.Lines(head) {
		if content := jsonContent(line); len(content) > 0 {
			return content
		}
	}
	return nil
}

// jsonContent allows the comma that is left when a list is cut into lines.
func jsonContent(line []byte) []byte { return bytes.TrimSuffix(doc.JSONContent(line), []byte(",")) }

// First returns the first of Values, or nil if there is none or it cannot be read.
func (s *Source) First() *doc.Node {
	if !s.peeked {
		s.peeked = true
		for n, err := range s.Values() {
			s.first, s.firstErr = n, err
			break
		}
	}
	return s.first
}

// Values yields, in bounded memory, the lines of JSONL, the items of a JSON list,
// or the one value of any other JSON file. After an error nothing more is yielded.
func (s *Source) Values() iter.Seq2[*doc.Node, error] {
	return func(yield func(*doc.Node, error) bool) {
		if s.firstErr != nil {
			yield(nil, s.firstErr)
			return
		}
		var parser doc.JSONParser
		each := s.documents
		if s.isJSONL() {
			each = func(visit func(int, []byte) error) error { return eachLine(Lenient(s.Text()), jsonContent, visit) }
		}
		err := each(func(line int, text []byte) error {
			n, err := parser.Parse(text, line)
			if err == nil && !yield(&n, nil) {
				return errStopped
			}
			return err
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, s.Explain(err))
		}
	}
}

var errStopped = errors.New("stopped")

func (s *Source) namedJSONL() bool { return s.Ext() == ".jsonl" || s.Ext() == ".ndjson" }

// isJSONL reports whether the first line holds a whole mapping.
func (s *Source) isJSONL() bool {
	line := s.firstLine()
	return bytes.HasPrefix(line, []byte("{")) && jsontext.Value(line).IsValid(doc.Lenient)
}

// eachLine visits the content of each line that has any.
func eachLine(r io.Reader, content func([]byte) []byte, visit func(line int, text []byte) error) error {
	scanner := bufio.NewScanner(filling{r})
	scanner.Buffer(make([]byte, headBytes), maxRowBytes)
	line := 1
	for ; scanner.Scan(); line++ {
		if text := content(scanner.Bytes()); len(text) > 0 {
			if err := visit(line, text); err != nil {
				return err
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return &doc.Error{Line: line, Message: errRowTooLong.Error()}
	}
	return scanner.Err()
}

// filling fills the buffer on each read. A Scanner searches its whole line again after each.
type filling struct{ io.Reader }

func (f filling) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = f.Reader.Read(p[n:])
		n += more
	}
	return n, err
}

// documents visits values that may span lines, and the items of those that are lists.
func (s *Source) documents(visit func(line int, text []byte) error) error {
	input := &meter{Reader: transform.NewReader(s.Text(), &lenient{longestText: maxRowBytes})}
	dec := jsontext.NewDecoder(input, doc.Lenient)
	lineAt := func(offset int64) int {
		unread := dec.UnreadBuffer()
		passed := min(max(int(offset-dec.InputOffset()), 0), len(unread))
		return 1 + input.breaks - bytes.Count(unread[passed:], []byte("\n"))
	}
	for {
		input.room, input.tooLong = maxRowBytes, errRowTooLong
		if dec.InputOffset() == 0 && !s.namedJSONL() {
			input.room, input.tooLong = maxWholeBytes, errWholeTooLong
		}
		var text jsontext.Value
		var err error
		if kind := dec.PeekKind(); kind == '[' && dec.StackDepth() == 0 || kind == ']' {
			_, err = dec.ReadToken()
		} else if text, err = dec.ReadValue(); err == nil {
			err = visit(lineAt(dec.InputOffset())-bytes.Count(text, []byte("\n")), text)
		}
		syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case errors.Is(err, errRowTooLong):
			return &doc.Error{Line: 1 + input.breaks, Message: errRowTooLong.Error()}
		case errors.Is(err, errWholeTooLong):
			return errWholeTooLong
		case isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
			return &doc.Error{Line: lineAt(syntax.ByteOffset), Message: "not valid JSON: it ends before the value is complete"}
		case isSyntax:
			return &doc.Error{Line: lineAt(syntax.ByteOffset), Message: "not valid JSON: " + syntax.Err.Error()}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

// meter counts the line breaks that are read, and fails once there is no room for more bytes.
type meter struct {
	io.Reader
	breaks, room int
	tooLong      error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.room <= 0 {
		return 0, m.tooLong
	}
	n, err := m.Reader.Read(p)
	m.room -= n
	m.breaks += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
