package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/aws/smithy-go/eventstream"

	"github.com/goldset/goldset/internal/doc"
)

// ErrBrokenOff is the error of a stream that stops before its end, or within an event.
var ErrBrokenOff error = &Transit{errors.New("the stream broke off before its end")}

// framing is how a stream keeps its events apart.
type framing int

const (
	notStreamed framing = iota
	serverSentEvents
	jsonLines
	awsEvents
)

func framingOf(contentType string) framing {
	kind, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch _, subtype, _ := strings.Cut(strings.TrimSpace(kind), "/"); strings.TrimPrefix(subtype, "x-") {
	case "event-stream":
		return serverSentEvents
	case "ndjson", "jsonl", "jsonlines", "json-lines", "stream+json":
		return jsonLines
	case "vnd.amazon.eventstream":
		return awsEvents
	}
	return notStreamed
}

// Event is one message of a stream. Its data lasts until the next is read.
type Event struct {
	Name string // "" if it has none
	Data []byte
}

// Events is a response that comes as a stream.
type Events struct {
	framing framing
	body    io.Reader
	limit   int       // bytes of one event
	sent    time.Time // of the request
}

// Waited returns the time since the request was sent.
func (e *Events) Waited() time.Duration { return time.Since(e.sent) }

// readSize is what one read of a connection may bring. An event wraps each token in 100 bytes or more,
// so a stream would fill the usual 4 KiB with a sentence or two.
const readSize = 16 << 10

var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// Each hands over the events as they come, until take has had the last or there are no more.
func (e *Events) Each(take func(Event) (last bool, err error)) error {
	buffer := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buffer)
	next := e.reader(buffer[:])
	for {
		event, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if last, err := take(event); last || err != nil {
			return err
		}
	}
}

// reader returns a function that reads an event, or io.EOF after the last.
func (e *Events) reader(buffer []byte) func() (Event, error) {
	if e.framing == awsEvents {
		return (&awsReader{body: bufio.NewReader(e.body), decoder: eventstream.NewDecoder()}).next
	}
	lines := &lineReader{scanner: bufio.NewScanner(e.body), limit: e.limit}
	lines.scanner.Buffer(buffer, e.limit)
	lines.scanner.Split(lines.split)
	if e.framing == jsonLines {
		return lines.nextJSON
	}
	return lines.nextEvent
}

// lineReader reads the two framings that are text.
type lineReader struct {
	scanner *bufio.Scanner
	limit   int
	begun   bool
	afterCR bool // the last line ended in a carriage return, which a line feed may follow
	cut     bool // the last line had no end
	closed  bool // an empty line was taken together with the last line
	name    string
	data    []byte
}

// split takes the three line ends that server-sent events allow.
func (r *lineReader) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if r.afterCR && len(data) > 0 && data[0] == '\n' {
		advance, data = 1, data[1:]
	}
	line, _, ended := bytes.Cut(data, []byte("\n"))
	line, _, returned := bytes.Cut(line, []byte("\r"))
	r.closed = !returned && len(data) > len(line)+1 && data[len(line)+1] == '\n'
	switch {
	case r.closed:
		r.afterCR = false
		advance += 2
	case ended || returned:
		r.afterCR = returned
		advance++
	case !atEOF || len(line) == 0:
		return 0, nil, nil
	default:
		r.cut = true
	}
	advance += len(line)
	if !r.begun {
		r.begun, line = true, bytes.TrimPrefix(line, []byte(byteOrderMark))
	}
	return advance, line, nil
}

// end returns why there is no further line.
func (r *lineReader) end() error {
	if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
		return overLimit(r.limit)
	}
	return cmp.Or(r.scanner.Err(), io.EOF)
}

func (r *lineReader) nextJSON() (Event, error) {
	for r.scanner.Scan() {
		line := bytes.TrimSpace(r.scanner.Bytes())
		if r.cut && !isWhole(line) {
			return Event{}, cmp.Or(r.scanner.Err(), ErrBrokenOff)
		}
		if len(line) > 0 {
			return Event{Data: line}, nil
		}
	}
	return Event{}, r.end()
}

// nextEvent follows the HTML standard, but for a last event that no empty line follows. Many
// servers leave that line out, so the event counts if its data is plainly whole.
func (r *lineReader) nextEvent() (Event, error) {
	var event Event
	r.data = r.data[:0]
	for r.scanner.Scan() {
		line := r.scanner.Bytes()
		if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok && r.closed && len(r.data) == 0 {
			return Event{event.Name, data}, nil // most events have one line of data, which needs no copy
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			r.data = append(append(r.data, value...), '\n')
		case "event":
			if r.name != string(value) { // most events have the name of the one before
				r.name = string(value)
			}
			event.Name = r.name
		}
		if len(r.data) > r.limit {
			return Event{}, overLimit(r.limit)
		}
		if (len(line) == 0 || r.closed) && (len(r.data) > 0 || event.Name != "") {
			return Event{event.Name, bytes.TrimSuffix(r.data, []byte("\n"))}, nil
		}
	}
	event.Data = bytes.TrimSuffix(r.data, []byte("\n"))
	switch err := r.end(); {
	case !errors.Is(err, io.EOF), len(r.data) == 0 && event.Name == "" && !r.cut:
		return Event{}, err
	case !isWhole(event.Data):
		return Event{}, ErrBrokenOff
	}
	r.cut = false
	return event, nil
}

// isWhole reports whether data could not be the beginning of a longer event.
func isWhole(data []byte) bool {
	text := string(bytes.TrimSpace(data))
	return text == "[DONE]" || doc.IsJSON(text) && strings.ContainsAny(text[:1], `{["`)
}

// awsReader reads the binary events of AWS.
type awsReader struct {
	body    *bufio.Reader
	decoder *eventstream.Decoder
	payload []byte
}

func (r *awsReader) next() (Event, error) {
	if _, err := r.body.Peek(1); err != nil {
		return Event{}, err
	}
	message, err := r.decoder.Decode(r.body, r.payload)
	if err != nil { // a frame that is cut off, or fails its checksum
		return Event{}, ErrBrokenOff
	}
	r.payload = message.Payload
	for _, name := range []string{":event-type", ":exception-type"} {
		if value := message.Headers.Get(name); value != nil {
			return Event{value.String(), message.Payload}, nil
		}
	}
	return Event{"error", fmt.Append(nil, message.Headers.Get(":error-message"))}, nil
}

// Stream returns the events of a response, or nil if it has none. It also knows the streams
// of servers that give them another Content-Type.
func (r Response) Stream() *Events {
	if r.events != nil {
		return r.events
	}
	events := &Events{body: bytes.NewReader(r.Body), limit: len(r.Body) + 1, sent: r.sent}
	first, rest, _ := bytes.Cut(bytes.TrimSpace(r.Body), []byte("\n"))
	switch {
	case bytes.HasPrefix(first, []byte("{")) && bytes.HasPrefix(bytes.TrimSpace(rest), []byte("{")) && isWhole(first):
		events.framing = jsonLines
	case looksLikeEvents(r.Body):
		events.framing = serverSentEvents
	default:
		return nil
	}
	return events
}

// looksLikeEvents reports whether there is data, and each line is a field of an event or a comment.
func looksLikeEvents(body []byte) bool {
	hasData := false
	for line := range bytes.Lines(body) {
		field, _, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		switch string(field) {
		case "data":
			hasData = true
		case "", "event", "id", "retry":
		default:
			if bytes.HasSuffix(line, []byte("\n")) { // the last may be cut off
				return false
			}
		}
	}
	return hasData && (bytes.Contains(body, []byte("\n\n")) || bytes.Contains(body, []byte("\n\r\n")))
}
