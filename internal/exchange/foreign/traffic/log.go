package traffic

import (
	"cmp"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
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
	ts := newTraces(emit)
	for n, err := range src.Values() {
		if err == nil {
			err = addRequest(ts, src, n)
		}
		if err = cmp.Or(err, ts.trim()); err != nil {
			return exchange.Extras{}, err
		}
	}
	return ts.finish(src.Name, nil)
}

func addRequest(ts *traces, src *exchange.Source, n *doc.Node) error {
	when := []string{"timestamp", "created_at", "createdAt", "created", "start_time", "startTime", "time", "date", "ts"}
	start, err := src.Time(cmp.Or(n.Either(when...), n.At("response").Either(when...)))
	if err != nil {
		return err
	}
	s := &step{Prompt: chat.Split(chat.Find(n)), line: n.Line, start: start, labels: labelsOf(src, n)}
	if s.trace = n.Either("trace_id", "traceId").AsText(); s.trace != "" {
		ts.add(s) // the requests of an agent's loop share it
		return nil
	}
	s.trace = cmp.Or(n.Either("request_id", "custom_id", "id", "conversation_id", "session_id"), n.At("response", "id")).AsText()
	return ts.emit(s.record())
}
