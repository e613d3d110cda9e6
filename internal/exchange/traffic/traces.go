// Package traffic makes cases of production traces and logs. A case gets what the
// user sent and when, and never what the system answered.
package traffic

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// step is a span, an observation or a logged request. None of its other fields goes to the case's meta, since any
// may hold the system's answer.
type step struct {
	chat.Prompt
	trace      string
	line       int
	start      time.Time
	root       bool
	capability string
	fields     *doc.Node // for --map to pick from; nil without it
}

// newStep returns the step for n, whose capability and other fields are the members of fields.
func (ts *traces) newStep(n, fields *doc.Node, start time.Time) *step {
	metadata := cmp.Or(fields.At("metadata"), fields.At("request", "metadata")).Unpacked()
	s := &step{line: n.Line, start: start, capability: cmp.Or(exchange.Capability(fields), exchange.Capability(metadata))}
	if len(ts.src.Map) > 0 {
		s.fields = &doc.Node{Kind: doc.Mapping, Items: slices.Clone(fields.Members())}
		if own := s.fields.At("metadata"); own != nil {
			*own = *metadata
		}
	}
	return s
}

// before reports whether s is nearer to the user than other. A trace starts with
// what the user sent; later steps are the system's own prompts.
func (s *step) before(other *step) bool {
	if other == nil {
		return true
	}
	if s.root != other.root {
		return s.root
	}
	return s.start.Before(other.start)
}

func (s *step) record() exchange.Record {
	r := exchange.Record{Node: s.fields}
	r.Row = s.line
	r.Case = set.Case{Input: s.Input, History: s.Dialogue(), Capability: s.capability}
	r.Case.Origin = set.Origin{Kind: set.Traffic, Ref: s.trace}
	if !s.start.IsZero() {
		r.Case.Origin.Date = calendar.Of(s.start.UTC())
	}
	switch {
	case s.Input == "" && s.trace == "":
		r.Skip = "it holds no message from a user"
	case s.Input == "":
		r.Skip = fmt.Sprintf("trace %.64s holds no message from a user", s.trace)
	default:
		r.OmitFrom(s.Prompt)
	}
	return r
}

// trace is what is kept of a trace while more of its steps may come.
type trace struct {
	id          string
	size        int   // in bytes of text
	first       *step // the one nearest to the user that has an input, if any has
	withHistory *step // likewise, with earlier messages

	// The earliest span whose messages come as separate log records.
	logged         *step
	loggedID       string
	loggedMessages []doc.Node
}

// traces makes one record of each trace. Its steps may be anywhere in a file, so the latest traces stay open, as
// many as fit in bounded memory.
type traces struct {
	src     *exchange.Source
	out     *exchange.Output
	open    map[string]*trace
	order   []*trace // the open ones, oldest first
	size    int      // of the open ones
	seed    maphash.Seed
	closed  map[uint64]struct{} // hashes of ids, which take less room
	made    int                 // records with an input
	skipped int
	late    int // steps that came after their trace was closed
}

const (
	mostOpen      = 5000
	mostOpenBytes = 8 << 20
)

func newTraces(src *exchange.Source, out *exchange.Output) *traces {
	out.Mapping = []exchange.Mapped{
		{Field: "input", Column: "the user's last message at the start of each trace"},
		{Field: "history", Column: "the messages before it"},
		{Field: "origin", Column: "the trace's id and day"},
	}
	return &traces{src: src, out: out, open: map[string]*trace{}, seed: maphash.MakeSeed(), closed: map[uint64]struct{}{}}
}

// traceOf returns a step's trace, which it opens if it is new. For a closed one it counts the step and returns nil.
func (ts *traces) traceOf(s *step) *trace {
	if t := ts.open[s.trace]; t != nil {
		return t
	}
	if _, closed := ts.closed[maphash.String(ts.seed, s.trace)]; closed {
		ts.late++
		return nil
	}
	t := &trace{id: s.trace}
	ts.order = append(ts.order, t)
	if t.id != "" {
		ts.open[t.id] = t
	}
	return t
}

func (ts *traces) add(s *step) {
	if t := ts.traceOf(s); t != nil && t.keep(s) {
		ts.grow(t, len(s.Input)+len(s.fields.AsText()))
		for _, message := range s.History {
			ts.grow(t, len(message.Content))
		}
	}
}

func (ts *traces) grow(t *trace, bytes int) {
	t.size += bytes
	ts.size += bytes
}

// keep holds on to a step that is nearer to the user than those before it, and reports whether it is.
func (t *trace) keep(s *step) bool {
	if t.first == nil || s.Input != "" && (t.first.Input == "" || s.before(t.first)) {
		t.first = s
	}
	if s.Input != "" && s.before(t.withHistory) && len(s.Dialogue()) > 0 {
		t.withHistory = s
	}
	return t.first == s || t.withHistory == s
}

// addMessage takes one message of a span that logs each by itself.
func (ts *traces) addMessage(s *step, span string, message doc.Node) {
	t := ts.traceOf(s)
	if t == nil {
		return
	}
	if t.logged == nil || span != t.loggedID && s.before(t.logged) {
		t.logged, t.loggedID = s, span
		t.loggedMessages = nil
	}
	if span == t.loggedID {
		t.loggedMessages = append(t.loggedMessages, message)
		ts.grow(t, len(message.AsText()))
	}
}

// closingOld returns a visitor that adds a value's steps, and then closes the oldest traces until the rest fit.
func (ts *traces) closingOld(add func(*doc.Node) error) func(*doc.Node) error {
	return func(n *doc.Node) error {
		if err := add(n); err != nil {
			return err
		}
		return ts.closeUntil(mostOpen)
	}
}

func (ts *traces) closeUntil(left int) error {
	for len(ts.order) > left || ts.size > mostOpenBytes && len(ts.order) > 1 {
		t := ts.order[0]
		ts.order[0] = nil // or the slice would keep it in memory
		ts.order = ts.order[1:]
		ts.size -= t.size
		if t.id != "" {
			delete(ts.open, t.id)
			ts.closed[maphash.String(ts.seed, t.id)] = struct{}{}
		}
		record := t.record()
		if record.Skip == "" {
			ts.made++
		} else {
			ts.skipped++
		}
		if err := ts.out.Add(record); err != nil {
			return err
		}
	}
	return nil
}

func (t *trace) record() exchange.Record {
	if t.logged != nil {
		t.logged.Prompt = chat.Split(t.loggedMessages)
		t.keep(t.logged)
	}
	if t.withHistory != nil && t.withHistory.Input == t.first.Input {
		t.first.History = t.withHistory.History
	}
	return t.first.record()
}

// finish closes every trace.
func (ts *traces) finish() error {
	if ts.late > 0 {
		ts.src.Warn("%s: passed over %s that came thousands of traces after the rest of their trace",
			ts.src.Name, phrase.Count(ts.late, "span"))
	}
	return ts.closeUntil(0)
}
