package provider

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/doc"
)

// ErrBrokenOff is the error of a stream that stops before the event that ends it, or within an event.
var ErrBrokenOff = errors.New("the stream broke off before its end")

// Stream joins the events of a streamed answer into the response that a plain request
// would have got, so that API.Read is the one reader of both.
type Stream struct {
	Begun bool // the first token has come
	Ended bool // no further event matters

	api      API
	whole    *part
	complete bool   // the answer is whole, though its usage may follow
	ignored  string // the name of events that need not be read
	values   int    // the parts that have been made

	// Most events differ from the one before only in a piece of text. Those are not parsed.
	grown  []piece // what the last parsed event added to texts
	repeat pattern
}

// piece is a part of a text, and the key that it came under.
type piece struct {
	to        *part
	key, text string
}

// pattern is an event less its piece of text.
type pattern struct {
	to            *part // nil if there is no pattern
	name          string
	before, after []byte
}

// NewStream returns an empty stream.
func NewStream(api API) *Stream {
	s := &Stream{api: api}
	s.whole = &part{stream: s}
	return s
}

// Add takes the next event. The error may be a *Reported.
func (s *Stream) Add(name string, data []byte) error {
	if name != "" && name == s.ignored || s.repeat.add(name, withoutPadding(data)) {
		return nil
	}
	s.repeat.to = nil
	data = bytes.TrimSpace(data)
	if string(data) == "[DONE]" {
		// Only chat completions may end without a word of their own.
		_, chat := s.api.(openAI)
		s.complete = s.complete || chat && !stopsWithinCall(s)
		s.Ended = true
		return nil
	}
	failed := name == "error" || strings.HasSuffix(name, "Exception")
	if !bytes.HasPrefix(data, []byte("{")) { // a keep-alive, as a rule
		if failed {
			return &Reported{object("error", doc.Quote(string(data)))}
		}
		return nil
	}
	event, err := doc.ParseReplyJSON(data)
	switch {
	case errors.Is(err, doc.ErrTooManyValues):
		return err
	case err != nil:
		return ErrBrokenOff
	case event.Either("error") != nil:
		s.whole.member("usage").add(event.At("usage"))
		return &Reported{event.JSON()}
	case failed || event.Either("type", "event", "object").AsText() == "error":
		if event.At("type") == nil {
			event.Put([]string{"type"}, doc.Node{Kind: doc.Text, Text: name})
		}
		return &Reported{object("error", event.JSON())}
	}
	return s.join(name, data, &event)
}

func (s *Stream) join(name string, data []byte, event *doc.Node) error {
	s.grown = s.grown[:0]
	before := s.values
	s.api.join(s, name, event)
	if s.values > doc.MaxReplyValues {
		return doc.ErrTooManyValues
	}
	if len(s.grown) == 1 && s.values == before { // an event that made a part may make another
		s.repeat.learn(name, withoutPadding(data), s.grown[0])
	}
	return nil
}

// Whole reports whether all of the answer has come, though its usage may follow.
func (s *Stream) Whole() bool { return s.complete }

func (s *Stream) end() { s.complete, s.Ended = true, true }

// Response returns the body that the events stand for, or ErrBrokenOff.
func (s *Stream) Response() ([]byte, error) {
	if !s.complete {
		return nil, ErrBrokenOff
	}
	return s.whole.appendJSON(nil), nil
}

// Spent returns a step with only the usage and the cost that the events so far have reported.
func (s *Stream) Spent() Step {
	step, _ := s.api.Read(s.whole.appendJSON(nil)) // half a response is no answer, but is paid for
	return Step{Usage: step.Usage, Cost: step.Cost}
}

// withoutPadding cuts off the text with which OpenAI and Bedrock end an event to hide the length of its token.
func withoutPadding(data []byte) []byte {
	if rest, ok := bytes.CutSuffix(data, []byte(`"}`)); ok {
		rest = rest[:bytes.LastIndexByte(rest, '"')+1]
		if bytes.HasSuffix(rest, []byte(`,"obfuscation":"`)) || bytes.HasSuffix(rest, []byte(`,"p":"`)) {
			return rest
		}
	}
	return data
}

// learn keeps the event if its piece is found in just one place.
func (p *pattern) learn(name string, data []byte, grown piece) {
	key := []byte(doc.Quote(grown.key) + ":")
	start := bytes.Index(data, key) + len(key)
	if bytes.Count(data, key) != 1 {
		return
	}
	rest := bytes.TrimLeft(data[start:], " ")
	if after, ok := bytes.CutPrefix(rest, []byte(doc.Quote(grown.text))); ok {
		p.to, p.name = grown.to, name
		p.before = append(p.before[:0], data[:len(data)-len(rest)]...)
		p.after = append(p.after[:0], after...)
	}
}

// add adds the event's text if the event has the pattern, and reports whether it has.
func (p *pattern) add(name string, data []byte) bool {
	if p.to == nil || name != p.name {
		return false
	}
	rest, starts := bytes.CutPrefix(data, p.before)
	quoted, ends := bytes.CutSuffix(rest, p.after)
	if !starts || !ends {
		return false
	}
	text, err := jsontext.AppendUnquote(p.to.text, quoted)
	if err == nil {
		p.to.text = text
	}
	return err == nil
}
