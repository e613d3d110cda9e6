package exchange

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// maxValueBytes bounds one JSON value. A trace may hold far more than the case that is taken from it.
const maxValueBytes = 16 * set.MaxCaseBytes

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
		for n := range s.Values() {
			s.first = n
			break
		}
	}
	return s.first
}

// Values yields, in bounded memory, the lines of JSONL, the items of a JSON list,
// or the one value of any other JSON file. After an error nothing more is yielded.
func (s *Source) Values() iter.Seq2[*doc.Node, error] {
	return func(yield func(*doc.Node, error) bool) {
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

// isJSONL reports whether the first line holds a whole mapping.
func (s *Source) isJSONL() bool {
	line := s.firstLine()
	return bytes.HasPrefix(line, []byte("{")) && jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// eachLine visits the content of each line that has any.
func eachLine(r io.Reader, content func([]byte) []byte, visit func(line int, text []byte) error) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, headBytes), maxValueBytes)
	line := 1
	for ; scanner.Scan(); line++ {
		if text := content(scanner.Bytes()); len(text) > 0 {
			if err := visit(line, text); err != nil {
				return err
			}
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return tooLong(line)
	}
	return scanner.Err()
}

func tooLong(line int) error {
	return &doc.Error{Line: line, Message: "one JSON value is longer than 256 MiB, which is the limit; write the records as JSONL, one a line"}
}

// documents visits values that may span lines, and the items of those that are lists.
func (s *Source) documents(visit func(line int, text []byte) error) error {
	passed := lineCounter{line: 1}
	dec := jsontext.NewDecoder(io.TeeReader(Lenient(s.Text()), &passed), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		var text jsontext.Value
		var err error
		if kind := dec.PeekKind(); kind == '[' && dec.StackDepth() == 0 || kind == ']' {
			_, err = dec.ReadToken()
		} else if text, err = dec.ReadValue(); err == nil {
			err = visit(passed.lineAt(dec.InputOffset()-int64(len(text))), text)
		}
		syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
		switch {
		case isSyntax && errors.Is(err, io.ErrUnexpectedEOF):
			return &doc.Error{Line: passed.lineAt(syntax.ByteOffset), Message: "not valid JSON: it ends before the value is complete"}
		case isSyntax:
			return &doc.Error{Line: passed.lineAt(syntax.ByteOffset), Message: "not valid JSON: " + syntax.Err.Error()}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

// lineCounter turns rising offsets in the text written to it into lines.
type lineCounter struct {
	pending bytes.Buffer
	offset  int64
	line    int
}

func (c *lineCounter) Write(p []byte) (int, error) {
	if c.pending.Len() > maxValueBytes {
		return 0, tooLong(c.line)
	}
	return c.pending.Write(p)
}

func (c *lineCounter) lineAt(offset int64) int {
	passed := c.pending.Next(int(max(0, offset-c.offset)))
	c.offset += int64(len(passed))
	c.line += bytes.Count(passed, []byte("\n"))
	return c.line
}
