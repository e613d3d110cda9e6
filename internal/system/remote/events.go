package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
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
	limit   int          // bytes of one event
	live    *watchedBody // nil if all of the body was read before its first event

	// Stray is text after the last event that belongs to none, such as a server's last words.
	Stray string
}

// Waited returns the time since the request was sent, or 0 if it is not known when the event came.
func (e *Events) Waited() time.Duration {
	if e.live == nil {
		return 0
	}
	return time.Since(e.live.sent)
}

// SetWhole says whether the answer is whole with the event at hand. If so, the request's clock
// stops there, and it is no time-out if the server then leaves the stream open.
func (e *Events) SetWhole(whole bool) {
	if e.live == nil {
		return
	}
	e.live.took = 0
	if whole {
		e.live.took = e.Waited()
	} else if e.live.closing != nil {
		e.live.closing.Stop()
		e.live.closing = nil
	}
}

// EndSoon leaves the server a short while for a usage or sources, and then hangs up.
func (e *Events) EndSoon() {
	if e.live != nil && e.live.closing == nil {
		e.live.closing = time.AfterFunc(2*time.Second, e.live.giveUp)
	}
}

// leftOpen reports whether an error only ends the wait for what might have followed a whole answer.
func (e *Events) leftOpen(err error) bool {
	return e.live != nil && e.live.took > 0 &&
		(errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled))
}

// readSize is what one read of a connection may bring. An event wraps each token in 100 bytes or more,
// so a stream would fill the usual 4 KiB with a sentence or two.
const readSize = 16 << 10

var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// Each hands over the events as they come, until take has had the last or there are no more.
func (e *Events) Each(take func(Event) (last bool, err error)) error {
	buffer := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buffer)
	next := e.reader(buffer[:])
	var halves surrogates
	for {
		event, err := next()
		if err != nil {
			if errors.Is(err, io.EOF) || e.leftOpen(err) {
				return nil
			}
			return err
		}
		event.Data = halves.join(event.Data)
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
	lines := &lineReader{scanner: bufio.NewScanner(e.body), limit: e.limit, stray: &e.Stray}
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
	objects bool // a line has been a JSON object
	name    string
	data    []byte
	stray   *string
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
		switch {
		case len(line) == 0:
			continue
		case line[0] == '{':
			r.objects, *r.stray = true, ""
		case r.objects && !doc.IsJSON(string(line)):
			if event, failed := r.readStray(line); failed {
				return event, nil
			}
		}
		return Event{Data: line}, nil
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
			*r.stray = ""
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
		case "", "id", "retry":
		default:
			if event, failed := r.readStray(line); failed {
				return event, nil
			}
		}
		if len(r.data) > r.limit {
			return Event{}, overLimit(r.limit)
		}
		if (len(line) == 0 || r.closed) && (len(r.data) > 0 || event.Name != "") {
			*r.stray = ""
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
	r.cut, *r.stray = false, ""
	return event, nil
}

// readStray takes a line that the framing has no place for. Servers that fail in mid-stream write such lines:
// llama.cpp a field named error, others the body of an error response, or plain text.
func (r *lineReader) readStray(line []byte) (_ Event, failed bool) {
	says := func(value string) bool { return value != "" && value != "null" && value != "false" }
	field, value, _ := strings.Cut(string(line), ":")
	if value = strings.TrimSpace(value); field == "error" && says(value) {
		return Event{"error", []byte(value)}, true
	}
	root, err := doc.ParseReplyJSON(line)
	if err == nil && (says(root.At("error").AsText()) || root.Either("type", "event", "object").AsText() == "error") {
		return Event{"error", line}, true
	}
	if strings.Trim(field, "abcdefghijklmnopqrstuvwxyz-_ ") != "" || strings.Contains(strings.TrimSpace(field), " ") {
		*r.stray = string(line) // one word in lower case is a keep-alive, or a field of the server's own
	}
	return Event{}, false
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
	first, rest, _ := bytes.Cut(bytes.TrimSpace(r.Body), []byte("\n"))
	switch {
	case bytes.HasPrefix(first, []byte("{")) && bytes.HasPrefix(bytes.TrimSpace(rest), []byte("{")) && isWhole(first):
		return r.as(jsonLines)
	case looksLikeEvents(r.Body):
		return r.as(serverSentEvents)
	}
	return nil
}

// FirstLine returns the events of a response that could be lines of JSON which stop after the first, or else nil.
// A response that declared its length cannot be.
func (r Response) FirstLine() *Events {
	line, rest, ended := bytes.Cut(r.Body, []byte("\n"))
	if r.sized || !ended || len(bytes.TrimSpace(rest)) > 0 || !bytes.HasPrefix(line, []byte("{")) {
		return nil
	}
	return r.as(jsonLines)
}

func (r Response) as(framing framing) *Events {
	return &Events{framing: framing, body: bytes.NewReader(r.Body), limit: len(r.Body) + 1}
}

// looksLikeEvents reports whether there is data, and each line is a field of an event or a comment.
func looksLikeEvents(body []byte) bool {
	hasData := false
	for line := range bytes.Lines(body) {
		field, _, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		switch string(field) {
		case "data":
			hasData = true
		case "", "event", "id", "retry", "error", `{"error"`:
		default:
			if bytes.HasSuffix(line, []byte("\n")) { // the last may be cut off
				return false
			}
		}
	}
	return hasData && (bytes.Contains(body, []byte("\n\n")) || bytes.Contains(body, []byte("\n\r\n")))
}
