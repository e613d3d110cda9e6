package traffic

import (
	"cmp"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/sheet"
)

// IsLangfuse recognises traces or observations: a download, a batch export or a page of the API.
func IsLangfuse(src *exchange.Source) bool {
	n := src.FirstItem(langfuseHeadings())
	isDownload := n.At("observations").Is(doc.List) && n.Either("trace", "timestamp") != nil
	isTrace := n.Get("id") != nil && n.Get("timestamp") != nil && n.Get("input") != nil && n.Get("release") != nil
	return isDownload || isTrace || isObservation(n)
}

// ReadLangfuse makes a case of each trace.
func ReadLangfuse(src *exchange.Source, out *exchange.Output) error {
	ts := newTraces(src, out)
	if err := src.EachItem(langfuseHeadings(), ts.closingOld(ts.addLangfuse)); err != nil {
		return err
	}
	return ts.finish()
}

func langfuseHeadings() func(string) bool { return sheet.Among("id", "input", "timestamp", "traceId") }

func isObservation(n *doc.Node) bool {
	return n.Either("traceId", "trace_id") != nil && n.Either("startTime", "start_time") != nil && n.At("type") != nil
}

func (ts *traces) addLangfuse(n *doc.Node) error {
	if isObservation(n) {
		return ts.addObservation(n, nil)
	}
	trace := cmp.Or(n.At("trace"), n)
	start, err := ts.src.Time(trace.At("timestamp"))
	s := ts.newStep(n, trace, start)
	s.Prompt = chat.Read(trace.At("input"))
	s.trace = trace.At("id").AsText()
	s.root = true
	ts.add(s)
	for _, observation := range cmp.Or(n.At("observations"), trace.At("observations")).AsList() {
		if err == nil && isObservation(&observation) { // a list of traces has only their ids
			err = ts.addObservation(&observation, trace)
		}
	}
	return err
}

// addObservation takes the steps that may hold what the user sent. trace is nil in an export of observations alone.
func (ts *traces) addObservation(n, trace *doc.Node) error {
	start, err := ts.src.Time(n.Either("startTime", "start_time"))
	marked, _ := doc.ParseBool(n.Either("isRootObservation", "is_root_observation").AsText())
	root := marked || n.Either("parentObservationId", "parent_observation_id") == nil
	s := ts.newStep(n, cmp.Or(trace, n), start)
	s.trace = n.Either("traceId", "trace_id").AsText()
	s.root = root && trace == nil
	kind := strings.ToUpper(n.At("type").Text)
	if kind == "GENERATION" || kind == "AGENT" || kind == "CHAIN" || root && kind == "SPAN" {
		s.Prompt = chat.Read(n.At("input"))
	}
	ts.add(s)
	return err
}
