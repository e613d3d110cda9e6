package traffic

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
)

// IsOTel recognises spans and logs with the attributes of GenAI, OpenInference, Langfuse or Vercel's AI SDK: in OTLP
// JSON, as Tempo exports them, or as Phoenix and the console exporter write them.
func IsOTel(src *exchange.Source) bool {
	items := exchange.Items(src.First())
	return isFrame(src) ||
		len(items) > 0 && (resources(&items[0]) != nil || isSpan(&items[0]) || describesModel(&items[0]))
}

// resources returns the list in an OTLP envelope, or nil if n is none.
func resources(n *doc.Node) *doc.Node {
	keys := []string{"resourceSpans", "resource_spans", "resourceLogs", "resource_logs", "batches"}
	found := cmp.Or(n.Either(keys...), n.At("trace").Either(keys...), n.At("result").Either(keys...))
	if !found.Is(doc.List) {
		return nil
	}
	return found
}

func isSpan(n *doc.Node) bool {
	return n.At("attributes") != nil && traceID(n) != "" && cmp.Or(n.At("context"), n.Either("spanId", "span_id")) != nil
}

// traceID returns the id in hex, which is what tracing tools search by. Protobuf's JSON, and so Tempo's, has base64.
func traceID(n *doc.Node) string {
	id := cmp.Or(n.Either("traceId", "trace_id"), n.At("context", "trace_id")).AsText()
	if bytes, err := base64.StdEncoding.DecodeString(id); err == nil && strings.HasSuffix(id, "=") {
		return hex.EncodeToString(bytes)
	}
	return strings.ToLower(strings.TrimPrefix(id, "0x"))
}

// ReadOTel makes a case of each trace that has a model's span.
func ReadOTel(src *exchange.Source, out *exchange.Output) error {
	ts := newTraces(src, out)
	spans := 0
	add := ts.closingOld(ts.addSpan)
	each := src.EachValue
	if isFrame(src) {
		each = func(visit func(*doc.Node) error) error { return eachFrameSpan(src, visit) }
	}
	err := each(func(n *doc.Node) error {
		found := spansOf(n)
		spans += len(found)
		return exchange.VisitAll(found, add)
	})
	if err == nil {
		err = ts.finish()
	}
	switch {
	case err != nil || ts.made > 0:
		return err
	case ts.skipped == 0:
		return fault.Bad("%s: it has %s, but no model span", src.Name, phrase.Count(spans, "span")).
			WithHint("export traces whose spans have the attributes of GenAI, OpenInference, Langfuse or the AI SDK")
	}
	return fault.Bad("%s: its model spans hold no message text", src.Name).
		WithHint("record it with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, " +
			"and export the logs too: some libraries put it there")
}

// spansOf returns the spans and log records in an envelope, a page or one span.
func spansOf(n *doc.Node) (spans []doc.Node) {
	if resources(n) == nil {
		return exchange.Items(n)
	}
	for _, resource := range resources(n).Items {
		scopes := resource.Either("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")
		for _, scope := range scopes.AsList() {
			spans = append(spans, scope.Either("spans", "logRecords", "log_records").AsList()...)
		}
	}
	return spans
}

func (ts *traces) addSpan(n *doc.Node) error {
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
	started := n.Either("startTimeUnixNano", "start_time_unix_nano", "start_time", "timeUnixNano", "observedTimeUnixNano")
	start, err := ts.src.Time(started)
	s := ts.newStep(n, attributes, start)
	s.trace = traceID(n)
	switch {
	case isMessage && s.trace == "":
		// Without a trace id nothing ties the messages of a request together.
		s.Prompt = chat.Split([]doc.Node{message})
		if s.Input != "" {
			ts.add(s)
		}
	case isMessage:
		ts.addMessage(s, n.Either("spanId", "span_id").AsText(), message)
	default:
		isLogRecord := n.At("body") != nil || n.At("eventName") != nil
		s.root = !isLogRecord && n.Either("parentSpanId", "parent_span_id", "parent_id") == nil
		s.Prompt = spanPrompt(attributes, events)
		ts.add(s)
	}
	return err
}

// answersUser reports whether a span is a model's, an agent's or a chain's, and
// not that of a tool, a search or a guard.
func answersUser(kind string, attributes *doc.Node) bool {
	if kind != "" && kind != "UNKNOWN" {
		return kind == "LLM" || kind == "AGENT" || kind == "CHAIN"
	}
	switch cmp.Or(lookup(attributes, "gen_ai.operation.name"), attributes.At("langfuse.observation.type")).AsText() {
	case "execute_tool", "embeddings", "retrieval", "create_agent",
		"tool", "embedding", "retriever", "guardrail", "evaluator", "event":
		return false
	}
	return attributes.At("event.name").AsText() != "gen_ai.choice" && describesModel(attributes)
}

func describesModel(attributes *doc.Node) bool {
	return slices.ContainsFunc(attributes.Members(), func(a doc.Node) bool {
		return a.Key == "gen_ai.operation.name" || a.Key == "gen_ai.request.model" ||
			a.Key == "gen_ai.input.messages" || a.Key == "openinference.span.kind" ||
			a.Key == "ai.prompt" || a.Key == "ai.prompt.messages" || a.Key == "langfuse.observation.type" ||
			strings.HasPrefix(a.Key, "gen_ai.prompt") || strings.HasPrefix(a.Key, "llm.input_messages")
	})
}

func isModelEvent(event doc.Node) bool {
	return strings.HasPrefix(event.At("name").AsText(), "gen_ai.")
}

// spanPrompt looks for the messages where each generation of the conventions puts them.
func spanPrompt(attributes *doc.Node, events []doc.Node) chat.Prompt {
	var places []*doc.Node
	addPlaces := func(n *doc.Node) {
		places = append(places,
			lookup(n, "gen_ai.input.messages"), indexed(n, "llm.input_messages"), indexed(n, "gen_ai.prompt"))
	}
	addPlaces(attributes)
	logged := &doc.Node{Kind: doc.List}
	for i := range events {
		own := attributesOf(&events[i])
		addPlaces(own)
		if message, ok := eventMessage(events[i].At("name").AsText(), own); ok {
			logged.Items = append(logged.Items, message)
		}
	}
	vercel := attributes.At("ai.prompt").Unpacked().Either("messages", "prompt") // beside them is the system prompt
	places = append(places, logged, vercel, attributes.At("ai.prompt.messages"), lookup(attributes, "input.value"),
		attributes.At("langfuse.trace.input"), attributes.At("langfuse.observation.input"))
	for _, place := range places {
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
	body = cmp.Or(body.At("gen_ai.event.content"), body).Unpacked()
	if body.Is(doc.Mapping) {
		body = body.At("content")
	}
	content := *cmp.Or(body, &doc.Node{})
	content.Key = "content"
	return doc.Node{Kind: doc.Mapping, Items: []doc.Node{{Kind: doc.Text, Key: "role", Text: role}, content}}, true
}

// attributesOf returns the attributes of a span, an event or a log record as a mapping.
func attributesOf(n *doc.Node) *doc.Node {
	attributes := n.At("attributes")
	if attributes.Is(doc.List) {
		return keyValues(attributes.Items)
	}
	return attributes.Unpacked()
}

func keyValues(pairs []doc.Node) *doc.Node {
	mapping := &doc.Node{Kind: doc.Mapping, Items: make([]doc.Node, 0, len(pairs))}
	for i := range pairs {
		if value := anyValue(pairs[i].At("value")); value != nil {
			mapping.Items = append(mapping.Items, *value)
			mapping.Items[len(mapping.Items)-1].Key = pairs[i].At("key").AsText()
		}
	}
	return mapping
}

// anyValue unwraps OTLP's typed value, such as {"stringValue": "a"}.
func anyValue(n *doc.Node) *doc.Node {
	if len(n.Members()) != 1 {
		return n
	}
	switch typed := &n.Items[0]; strings.TrimSuffix(strings.TrimSuffix(typed.Key, "Value"), "_value") {
	case "kvlist":
		return keyValues(typed.At("values").AsList())
	case "array":
		items := lists.Map(typed.At("values").AsList(), func(item doc.Node) doc.Node { return *anyValue(&item) })
		return &doc.Node{Kind: doc.List, Items: items}
	case "string", "int", "double", "bool", "bytes":
		return typed
	}
	return n
}

// lookup finds an attribute by its dotted name, which Phoenix may have made a path.
func lookup(attributes *doc.Node, name string) *doc.Node {
	if flat := attributes.At(name); flat != nil {
		return flat
	}
	return attributes.At(strings.Split(name, ".")...)
}

// indexed returns an attribute, or else the list that those named NAME.0.… spell out.
func indexed(attributes *doc.Node, name string) *doc.Node {
	if whole := lookup(attributes, name); whole != nil {
		return whole
	}
	var below []doc.Node
	for _, a := range attributes.Members() {
		if rest, ok := strings.CutPrefix(a.Key, name+"."); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			a.Key = rest
			below = append(below, a)
		}
	}
	return new(unflatten(below, 0))
}

// unflatten makes a tree of values whose keys are dotted paths. Numbers are places in a list.
func unflatten(values []doc.Node, depth int) doc.Node {
	var keys []string
	groups := map[string][]doc.Node{}
	for _, value := range values {
		if value.Key == "" || depth == doc.MaxDepth {
			return value
		}
		key, rest, _ := strings.Cut(value.Key, ".")
		value.Key = rest
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], value)
	}
	place := func(key string) int {
		if i, err := strconv.Atoi(key); err == nil {
			return i
		}
		return -1
	}
	tree := doc.Node{Kind: doc.Mapping}
	if !slices.ContainsFunc(keys, func(key string) bool { return place(key) < 0 }) {
		tree.Kind = doc.List
		slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	}
	for _, key := range keys {
		branch := unflatten(groups[key], depth+1)
		branch.Key = key
		tree.Items = append(tree.Items, branch)
	}
	return tree
}
