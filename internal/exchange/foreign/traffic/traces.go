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
	"github.com/goldset/goldset/internal/exchange/foreign/carry"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// step is a span, an observation or a logged request.
type step struct {
	chat.Prompt
	trace string
	line  int
	start time.Time
	root  bool
	labels
}

// labels is what is kept of a step's other fields. None goes to the case's meta,
// since any may hold the system's answer.
type labels struct {
	capability string
	fields     *doc.Node // for --map to pick from; nil without it
}

func labelsOf(src *exchange.Source, n *doc.Node) labels {
	metadata := cmp.Or(n.At("metadata"), n.At("request", "metadata")).Unpacked()
	l := labels{capability: cmp.Or(carry.Capability(n), carry.Capability(metadata))}
	if len(src.Map) > 0 {
		l.fields = &doc.Node{Kind: doc.Mapping, Items: slices.Clone(n.Members())}
		if own := l.fields.At("metadata"); own != nil {
			*own = *metadata
		}
	}
	return l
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
	r := exchange.Record{Row: s.line, Node: s.fields}
	if s.Input == "" {
		r.Skip = "it holds no message from a user"
		if s.trace != "" {
			r.Skip = fmt.Sprintf("trace %.64s holds no message from a user", s.trace)
		}
		return r
	}
	r.Case = set.Case{
		Input: s.Input, Capability: s.capability, Origin: set.Origin{Kind: set.Traffic, Ref: s.trace},
		// The system prompt belongs to the system that ran, and the next one will have its own.
		History: slices.DeleteFunc(s.History, func(m set.Message) bool { return m.Role == set.RoleSystem }),
	}
	if !s.start.IsZero() {
		r.Case.Origin.Date = calendar.Of(s.start.UTC())
	}
	if s.Media {
		r.Lost = []string{"the user also sent an image, a sound or a file; attach it under files"}
	}
	return r
}

// trace is what is kept of a trace while more of its steps may come.
type trace struct {
	id      string
	first   *step // the one nearest to the user that has an input, if any has
	talk    *step // likewise, with earlier messages
	logged  *step // the span whose messages come as separate log records
	span    string
	records []doc.Node
	size    int
}

// traces makes one record of each trace. Its steps may be anywhere in a file, so
// the latest traces stay open, as many as fit in bounded memory.
type traces struct {
	emit    func(exchange.Record) error
	open    map[string]*trace
	order   []*trace
	size    int
	seed    maphash.Seed
	closed  map[uint64]struct{}
	made    int // records with an input
	skipped int
	late    int // steps that came after their trace was closed
}

const (
	mostOpen      = 5000
	mostOpenBytes = 8 << 20
)

func newTraces(emit func(exchange.Record) error) *traces {
	return &traces{emit: emit, open: map[string]*trace{}, seed: maphash.MakeSeed(), closed: map[uint64]struct{}{}}
}

// find returns the open trace with that id, or nil if it has been closed.
func (ts *traces) find(id string) *trace {
	if t := ts.open[id]; t != nil {
		return t
	}
	if _, closed := ts.closed[maphash.String(ts.seed, id)]; closed {
		ts.late++
		return nil
	}
	t := &trace{id: id}
	if ts.order = append(ts.order, t); id != "" {
		ts.open[id] = t
	}
	return t
}

func (ts *traces) add(s *step) {
	if t := ts.find(s.trace); t != nil && t.take(s) {
		ts.grow(t, len(s.Input)+len(s.fields.AsText()))
		for _, message := range s.History {
			ts.grow(t, len(message.Content))
		}
	}
}

func (ts *traces) grow(t *trace, bytes int) { t.size, ts.size = t.size+bytes, ts.size+bytes }

// take reports whether the trace keeps the step.
func (t *trace) take(s *step) bool {
	if t.first == nil || s.Input != "" && (t.first.Input == "" || s.before(t.first)) {
		t.first = s
	}
	if s.Input != "" && slices.ContainsFunc(s.History, func(m set.Message) bool { return m.Role != set.RoleSystem }) && s.before(t.talk) {
		t.talk = s
	}
	return t.first == s || t.talk == s
}

// addMessage takes one message of a span that logs each by itself.
func (ts *traces) addMessage(s *step, span string, message doc.Node) {
	t := ts.find(s.trace)
	if t == nil {
		return
	}
	if t.logged == nil || span != t.span && s.before(t.logged) {
		t.logged, t.span, t.records = s, span, nil
	}
	if span == t.span {
		t.records = append(t.records, message)
		ts.grow(t, len(message.AsText()))
	}
}

// trim closes the oldest traces until the rest fit.
func (ts *traces) trim() error { return ts.closeUntil(mostOpen) }

func (ts *traces) closeUntil(left int) error {
	for len(ts.order) > left || ts.size > mostOpenBytes && len(ts.order) > 1 {
		t := ts.order[0]
		ts.order[0], ts.order, ts.size = nil, ts.order[1:], ts.size-t.size
		if delete(ts.open, t.id); t.id != "" {
			ts.closed[maphash.String(ts.seed, t.id)] = struct{}{}
		}
		record := t.record()
		if record.Skip == "" {
			ts.made++
		} else {
			ts.skipped++
		}
		if err := ts.emit(record); err != nil {
			return err
		}
	}
	return nil
}

func (t *trace) record() exchange.Record {
	if t.logged != nil {
		t.logged.Prompt = chat.Split(t.records)
		t.take(t.logged)
	}
	if t.talk != nil && t.talk.Input == t.first.Input {
		t.first.History = t.talk.History
	}
	return t.first.record()
}

// finish closes every trace.
func (ts *traces) finish(name string, notes []string) (exchange.Extras, error) {
	err := ts.closeUntil(0)
	if ts.late > 0 {
		notes = append(notes, fmt.Sprintf("%s: passed over %s that came thousands of traces after the rest of their trace", name, phrase.Count(ts.late, "span")))
	}
	return exchange.Extras{Notes: notes, Mapping: []exchange.Mapped{
		{Field: "input", Column: "the user's last message at the start of each trace"},
		{Field: "history", Column: "the messages before it"},
		{Field: "origin", Column: "the trace's id and day"},
	}}, err
}
