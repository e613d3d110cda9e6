package traffic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

// OTel is spans and logs with the GenAI or OpenInference attributes: in OTLP JSON,
// as Tempo exports them, or as Phoenix and the console exporter write them.
func OTel() exchange.Format {
	return exchange.Format{Name: "otel", Read: readOTel, Recognise: func(src *exchange.Source) bool {
		if !src.IsJSON() {
			return false
		}
		first := firstOfPage(src.First())
		return resources(first) != nil || isSpan(first) || describesModel(first)
	}}
}

// page returns the items of an API's answer, or else the value itself.
func page(n *doc.Node) []doc.Node {
	if data := n.At("data"); data.Is(doc.List) && len(n.Items) <= 3 {
		return data.Items
	}
	return n.AsList()
}

func firstOfPage(n *doc.Node) *doc.Node {
	if items := page(n); len(items) > 0 {
		return &items[0]
	}
	return nil
}

func resources(n *doc.Node) *doc.Node {
	keys := []string{"resourceSpans", "resource_spans", "resourceLogs", "resource_logs", "batches"}
	if found := cmp.Or(n.Either(keys...), n.At("trace").Either(keys...), n.At("result").Either(keys...)); found.Is(doc.List) {
		return found
	}
	return nil
}

func isSpan(n *doc.Node) bool {
	return n.At("attributes") != nil && traceID(n) != "" && cmp.Or(n.At("context"), n.Either("spanId", "span_id")) != nil
}

func traceID(n *doc.Node) string {
	id := cmp.Or(n.Either("traceId", "trace_id"), n.At("context", "trace_id")).AsText()
	return strings.ToLower(strings.TrimPrefix(id, "0x"))
}

type otelReader struct {
	*traces
	src   *exchange.Source
	spans int
}

func readOTel(src *exchange.Source, emit func(exchange.Record) error) (exchange.Extras, error) {
	r := otelReader{traces: newTraces(emit), src: src}
	for n, err := range src.Values() {
		if err != nil {
			return exchange.Extras{}, err
		}
		for _, span := range spansOf(n) {
			if err := cmp.Or(r.span(span), r.trim()); err != nil {
				return exchange.Extras{}, err
			}
		}
	}
	extras, err := r.finish(src.Name, nil)
	switch {
	case err != nil || r.made > 0:
		return extras, err
	case r.skipped == 0:
		return extras, fault.Bad("%s: it has %s, but no model span", src.Name, phrase.Count(r.spans, "span")).
			WithHint("export traces whose spans have gen_ai.* or OpenInference attributes")
	}
	return extras, fault.Bad("%s: its model spans hold no message text", src.Name).
		WithHint("record it with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, and export the logs too: some libraries put it there")
}

// spansOf returns the spans and log records in an envelope, a page or one span.
func spansOf(n *doc.Node) (spans []*doc.Node) {
	add := func(items []doc.Node) {
		for i := range items {
			spans = append(spans, &items[i])
		}
	}
	if resources(n) == nil {
		add(page(n))
	}
	for _, resource := range resources(n).AsList() {
		for _, scope := range resource.Either("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs").AsList() {
			add(scope.Either("spans", "logRecords", "log_records").AsList())
		}
	}
	return spans
}

func (r *otelReader) span(n *doc.Node) error {
	r.spans++
	attributes := n // a file may hold only the attributes of one span
	if !describesModel(n) {
		attributes = attributesOf(n)
	}
	name := cmp.Or(n.Either("eventName", "event_name"), attributes.At("event.name"), n.At("name")).AsText()
	message, isMessage := eventMessage(name, cmp.Or(anyValue(n.At("body")), attributes))
	events := n.At("events").AsList()
	kind := strings.ToUpper(cmp.Or(lookup(attributes, "openinference.span.kind"), n.At("span_kind")).AsText())
	if !isMessage && !answersUser(kind, attributes) && !slices.ContainsFunc(events, isModelEvent) {
		return nil
	}
	start, err := r.src.Time(n.Either("startTimeUnixNano", "start_time_unix_nano", "start_time", "timeUnixNano", "observedTimeUnixNano"))
	s := &step{trace: traceID(n), line: n.Line, start: start, labels: labelsOf(r.src, attributes)}
	switch {
	case isMessage && s.trace == "":
		// Without a trace id nothing ties the messages of a request together.
		if s.Prompt = chat.Split([]doc.Node{message}); s.Input != "" {
			r.add(s)
		}
	case isMessage:
		r.addMessage(s, n.Either("spanId", "span_id").AsText(), message)
	default:
		s.root = n.Either("parentSpanId", "parent_span_id", "parent_id") == nil && n.At("body") == nil && n.At("eventName") == nil
		s.Prompt = spanPrompt(attributes, events)
		r.add(s)
	}
	return err
}

// answersUser reports whether a span is a model's, an agent's or a chain's, and
// not that of a tool, a search or a guard.
func answersUser(kind string, attributes *doc.Node) bool {
	if kind != "" && kind != "UNKNOWN" {
		return kind == "LLM" || kind == "AGENT" || kind == "CHAIN"
	}
	switch lookup(attributes, "gen_ai.operation.name").AsText() {
	case "execute_tool", "embeddings", "retrieval", "create_agent":
		return false
	}
	return attributes.At("event.name").AsText() != "gen_ai.choice" && describesModel(attributes)
}

func describesModel(attributes *doc.Node) bool {
	return slices.ContainsFunc(attributes.Members(), func(a doc.Node) bool {
		return a.Key == "gen_ai.operation.name" || a.Key == "gen_ai.request.model" || a.Key == "gen_ai.input.messages" ||
			a.Key == "openinference.span.kind" || strings.HasPrefix(a.Key, "gen_ai.prompt") || strings.HasPrefix(a.Key, "llm.input_messages")
	})
}

func isModelEvent(event doc.Node) bool {
	return strings.HasPrefix(event.At("name").AsText(), "gen_ai.")
}

// spanPrompt looks for the messages where each generation of the conventions puts them.
func spanPrompt(attributes *doc.Node, events []doc.Node) chat.Prompt {
	sources := []*doc.Node{attributes}
	logged := &doc.Node{Kind: doc.List}
	for i := range events {
		own := attributesOf(&events[i])
		sources = append(sources, own)
		if message, ok := eventMessage(events[i].At("name").AsText(), own); ok {
			logged.Items = append(logged.Items, message)
		}
	}
	var places []*doc.Node
	for _, source := range sources {
		places = append(places, lookup(source, "gen_ai.input.messages"), indexed(source, "llm.input_messages"), indexed(source, "gen_ai.prompt"))
	}
	for _, place := range append(places, logged, lookup(attributes, "input.value")) {
		if p := chat.Read(place); p.Input != "" {
			return p
		}
	}
	return chat.Split(chat.Find(attributes.At("events").Unpacked()))
}

// eventMessage returns the message of an event such as gen_ai.user.message.
func eventMessage(name string, body *doc.Node) (doc.Node, bool) {
	role, isModel := strings.CutPrefix(name, "gen_ai.")
	role, isMessage := strings.CutSuffix(role, ".message")
	if !isModel || !isMessage {
		return doc.Node{}, false
	}
	if body = cmp.Or(body.At("gen_ai.event.content"), body).Unpacked(); body.Is(doc.Mapping) {
		body = body.At("content")
	}
	content := *cmp.Or(body, &doc.Node{})
	content.Key = "content"
	return doc.Node{Kind: doc.Mapping, Items: []doc.Node{{Kind: doc.Text, Key: "role", Text: role}, content}}, true
}
