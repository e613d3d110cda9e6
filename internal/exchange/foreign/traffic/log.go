package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/phrase"
)

// ChatLog is requests or conversations with OpenAI-style messages, one a record.
func ChatLog() exchange.Format {
	return exchange.Format{Name: "chat", Read: readChatLog, Recognise: func(src *exchange.Source) bool {
		if !src.IsJSON() {
			return false
		}
		first := src.First()
		// A row with a right answer is a test, which the plain reader takes whole.
		return first.Either("must", "never", "expected", "expected_output", "reference") == nil && first.At("role") == nil && chat.Find(first) != nil
	}}
}

func readChatLog(src *exchange.Source, emit func(exchange.Record) error) (exchange.Extras, error) {
	ts, grouped := newTraces(emit), 0
	for n, err := range src.Values() {
		if err != nil {
			return exchange.Extras{}, err
		}
		start, err := requestTime(src, n)
		if err != nil {
			return exchange.Extras{}, err
		}
		s := &step{Prompt: chat.Split(chat.Find(n)), line: n.Line, start: start, labels: labelsOf(src, n)}
		if s.trace = n.Either("conversation_id", "conversationId", "thread_id", "trace_id", "traceId").AsText(); s.trace != "" {
			grouped++
			ts.add(s)
			err = ts.trim()
		} else {
			s.trace = cmp.Or(n.Either("request_id", "custom_id", "id"), n.At("response", "id")).AsText()
			err = emit(s.record())
		}
		if err != nil {
			return exchange.Extras{}, err
		}
	}
	extras, err := ts.finish(src.Name, nil)
	if later := grouped - ts.made - ts.skipped; later > 0 {
		extras.Notes = append(extras.Notes, fmt.Sprintf("%s: a conversation or trace makes one case, of its first request; passed over %s",
			src.Name, phrase.Count(later, "later request")))
	}
	return extras, err
}

// requestTime returns the first field that holds a time. One named time may hold a duration instead.
func requestTime(src *exchange.Source, n *doc.Node) (time.Time, error) {
	for _, holder := range []*doc.Node{n, n.At("response")} {
		for _, key := range []string{"timestamp", "created_at", "createdAt", "created", "start_time", "startTime", "date", "time", "ts"} {
			if field := holder.At(key); field != nil {
				if t, err := src.Time(field); !t.IsZero() || errors.Is(err, calendar.ErrAmbiguous) {
					return t, err
				}
			}
		}
	}
	return time.Time{}, nil
}
