package traffic

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/sheet"
)

// IsChatLog recognises requests or conversations with OpenAI-style messages, one a record.
func IsChatLog(src *exchange.Source) bool {
	first := src.First()
	isTest := func(member doc.Node) bool { // for the plain reader; in a log, answer is the recorded one
		key := sheet.Key(member.Key)
		return member.Kind != doc.Null && (key == "must" || key == "never" || plain.IsReference(key) && key != "answer")
	}
	return !slices.ContainsFunc(first.Members(), isTest) && first.At("role") == nil && chat.Find(first) != nil
}

// ReadChatLog makes a case of each request, or of the first of those that share a conversation.
func ReadChatLog(src *exchange.Source, out *exchange.Output) error {
	ts := newTraces(src, out)
	grouped := 0
	err := src.EachValue(func(n *doc.Node) error {
		start, err := requestTime(src, n)
		if err != nil {
			return err
		}
		s := ts.newStep(n, n, start)
		if chat.Find(n) != nil {
			s.Prompt = chat.Read(n)
		}
		s.trace = n.Either("conversation_id", "conversationId", "thread_id", "trace_id", "traceId").AsText()
		if s.trace == "" {
			s.trace = cmp.Or(n.Either("request_id", "custom_id", "id"), n.At("response", "id")).AsText()
			return out.Add(s.record())
		}
		grouped++
		ts.add(s)
		return ts.closeUntil(mostOpen)
	})
	if err == nil {
		err = ts.finish()
	}
	if later := grouped - ts.made - ts.skipped; later > 0 {
		src.Warn("%s: a conversation or trace makes one case, of its first request; passed over %s",
			src.Name, phrase.Count(later, "later request"))
	}
	return err
}

// requestTime returns the first field that holds a time. One named time may hold a duration instead.
func requestTime(src *exchange.Source, n *doc.Node) (time.Time, error) {
	keys := []string{"timestamp", "created_at", "createdAt", "created", "start_time", "startTime", "date", "time", "ts"}
	for _, holder := range []*doc.Node{n, n.At("response")} {
		for _, key := range keys {
			if t, err := src.Time(holder.At(key)); !t.IsZero() || errors.Is(err, calendar.ErrAmbiguous) {
				return t, err
			}
		}
	}
	return time.Time{}, nil
}
