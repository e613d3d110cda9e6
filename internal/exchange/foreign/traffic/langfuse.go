package traffic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/sheet"
)

// Langfuse is traces or observations: a download, a batch export or a page of the API.
func Langfuse() exchange.Format {
	return exchange.Format{Name: "langfuse", Read: readLangfuse, Recognise: func(src *exchange.Source) bool {
		first := firstOfPage(src.FirstNode(langfuseHeadings()))
		return first.At("observations").Is(doc.List) && first.Either("trace", "timestamp") != nil || isObservation(first) ||
			first.Get("id") != nil && first.Get("timestamp") != nil && first.Get("input") != nil && first.Get("release") != nil
	}}
}

func langfuseHeadings() func(string) bool { return sheet.Among("id", "input", "timestamp", "traceId") }

func isObservation(n *doc.Node) bool {
	return n.Either("traceId", "trace_id") != nil && n.Either("startTime", "start_time") != nil && n.At("type") != nil
}

func readLangfuse(src *exchange.Source, emit func(exchange.Record) error) (exchange.Extras, error) {
	ts := newTraces(emit)
	var notes []string
	for n, err := range src.Nodes(langfuseHeadings(), &notes) {
		if err != nil {
			return exchange.Extras{}, err
		}
		for _, item := range page(n) {
			if err := cmp.Or(addLangfuse(ts, src, &item), ts.trim()); err != nil {
				return exchange.Extras{}, err
			}
		}
	}
	return ts.finish(src.Name, notes)
}

func addLangfuse(ts *traces, src *exchange.Source, n *doc.Node) error {
	if isObservation(n) {
		return addObservation(ts, src, n, nil)
	}
	trace := cmp.Or(n.At("trace"), n)
	start, err := src.Time(trace.At("timestamp"))
	if err != nil {
		return err
	}
	ts.add(&step{
		Prompt: chat.Read(trace.At("input")), trace: trace.At("id").AsText(), line: n.Line, start: start, root: true,
		labels: labelsOf(src, trace),
	})
	for _, observation := range cmp.Or(n.At("observations"), trace.At("observations")).AsList() {
		if isObservation(&observation) { // a list of traces has only their ids
			err = cmp.Or(err, addObservation(ts, src, &observation, trace))
		}
	}
	return err
}

// addObservation takes the steps that may hold what the user sent. trace is nil in an export of observations alone.
func addObservation(ts *traces, src *exchange.Source, n, trace *doc.Node) error {
	start, err := src.Time(n.Either("startTime", "start_time"))
	marked, _ := doc.ParseBool(n.Either("isRootObservation", "is_root_observation").AsText())
	root := marked || n.Either("parentObservationId", "parent_observation_id") == nil
	s := &step{
		trace: n.Either("traceId", "trace_id").AsText(), line: n.Line, start: start, root: root && trace == nil,
		labels: labelsOf(src, cmp.Or(trace, n)),
	}
	if kind := strings.ToUpper(n.At("type").Text); slices.Contains([]string{"GENERATION", "AGENT", "CHAIN"}, kind) || root && kind == "SPAN" {
		s.Prompt = chat.Read(n.At("input"))
	}
	ts.add(s)
	return err
}
