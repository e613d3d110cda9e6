package doc

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseJSON reads one JSON value that starts on the given line. An error is an *Error.
func ParseJSON(data []byte, line int) (Node, error) {
	return new(JSONParser).Parse(data, line)
}

// MaxReplyValues bounds the JSON that a system or a server sends. As a tree, a list of
// small numbers takes forty times the room of its text, and every trial in flight has one.
const MaxReplyValues = 500_000

// ErrTooManyValues is the error of JSON past MaxReplyValues, which may well be valid.
var ErrTooManyValues = errors.New("the JSON is over the limit of 500,000 values")

// ParseReplyJSON is ParseJSON within MaxReplyValues.
func ParseReplyJSON(data []byte) (Node, error) {
	p := replyParsers.Get().(*JSONParser)
	defer replyParsers.Put(p)
	return p.Parse(data, 1)
}

// replyParsers keeps parsers between calls, since their buffers cost more to make than a short reply does to read.
var replyParsers = sync.Pool{New: func() any { return &JSONParser{Reply: true} }}

// JSONParser is ParseJSON for many values in a row: it reuses its buffers.
type JSONParser struct {
	Reply bool // keep within MaxReplyValues

	dec     jsontext.Decoder
	data    []byte
	counted int // the offset up to which line breaks have been counted
	line    int
	stack   []Node // the items of the lists and mappings that are open
	kept    int    // items of the lists and mappings that have ended
}

// Parse is ParseJSON.
func (p *JSONParser) Parse(data []byte, line int) (Node, error) {
	if err := checkUnicode(data, line); err != nil {
		return Node{}, err
	}
	if p.Reply && tooManyValues(data) {
		return Node{}, ErrTooManyValues
	}
	p.data = data
	p.line, p.counted = line, 0
	p.stack = p.stack[:0]
	p.kept = 0
	// Text cut in the middle of an emoji leaves half a surrogate pair, which is read as U+FFFD.
	p.dec.Reset(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true))
	n, err := p.value(0)
	if err != nil {
		return Node{}, p.explain(err)
	}
	if _, err := p.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return Node{}, errorAt(p.lineAt(p.dec.InputOffset()), "not valid JSON: more follows the first value")
	}
	return n, nil
}

// tooManyValues counts the items and members up to any fault, without building them.
func tooManyValues(data []byte) bool {
	if len(data) < 2*MaxReplyValues {
		return false
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), Lenient)
	for values := 0; values <= MaxReplyValues; {
		within, length := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			return false
		}
		if within == '[' && token.Kind() != ']' || within == '{' && length%2 == 1 {
			values++
		}
	}
	return true
}

func (p *JSONParser) value(depth int) (Node, error) {
	token, err := p.dec.ReadToken()
	if err != nil {
		return Node{}, err
	}
	n := Node{Kind: kindOf(byte(token.Kind())), Line: p.lineAt(p.dec.InputOffset())}
	switch token.Kind() {
	case 'n':
	case '[':
		err = p.items(&n, ']', depth+1)
	case '{':
		err = p.items(&n, '}', depth+1)
	default:
		n.Text = token.String()
	}
	return n, err
}

func (p *JSONParser) items(n *Node, end jsontext.Kind, depth int) error {
	if depth > MaxDepth {
		return tooDeep(n.Line)
	}
	start := len(p.stack)
	for p.dec.PeekKind() != end {
		item, err := p.value(depth)
		if err == nil && n.Kind == Mapping {
			key := item
			item, err = p.value(depth)
			item.Key, item.Line = key.Text, key.Line
		}
		if err != nil {
			return err
		}
		if len(p.stack) >= maxListItems {
			return errorAt(n.Line, "a list or mapping has more than 1,000,000 items, which is the limit")
		}
		p.stack = append(p.stack, item)
	}
	p.kept += len(p.stack) - start
	if p.kept > maxTreeValues {
		return errorAt(n.Line, "the JSON holds more than 5,000,000 values, which is the limit")
	}
	n.Items = append([]Node(nil), p.stack[start:]...)
	p.stack = p.stack[:start]
	_, err := p.dec.ReadToken()
	return err
}

func (p *JSONParser) lineAt(offset int64) int {
	if end := min(int(offset), len(p.data)); end > p.counted {
		p.line += bytes.Count(p.data[p.counted:end], []byte{'\n'})
		p.counted = end
	}
	return p.line
}

func (p *JSONParser) explain(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok || errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(p.line, "not valid JSON: it ends before the value is complete")
	case errors.Is(err, jsontext.ErrDuplicateName):
		key := syntax.JSONPointer.LastToken()
		return errorAt(p.lineAt(syntax.ByteOffset), "the key %q is there twice; remove one", key)
	}
	return errorAt(p.lineAt(syntax.ByteOffset), "not valid JSON: %v", syntax.Err)
}

func checkUnicode(data []byte, line int) error {
	if utf8.Valid(data) {
		return nil
	}
	for text := range bytes.Lines(data) {
		if !utf8.Valid(text) {
			break
		}
		line++
	}
	return errorAt(line, "the text is not Unicode; save the file as UTF-8")
}
