package dataset

import (
	"cmp"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/set"
)

// LangSmith is the examples of a dataset, or runs, of which only the inputs are kept.
var LangSmith = Tool{
	input: "inputs", reference: "outputs", read: readExample,
	recognise: func(first *doc.Node) bool { return first.At("inputs").Is(doc.Mapping) },
}

func readExample(row *doc.Node, r *exchange.Record) []string {
	metadata := cmp.Or(row.At("metadata"), row.At("extra", "metadata"))
	setMetadata(&r.Case, nil, metadata)
	if row.At("run_type") != nil {
		if row.At("parent_run_id") != nil {
			r.Skip = "it is a step inside a trace"
		}
		p := chat.Read(row.At("inputs"))
		r.Case.Input, r.Case.History = p.Input, p.Dialogue()
		r.Case.Origin = origin(row.Either("trace_id", "id"), row.At("start_time"))
		return nil
	}
	setInput(r, mappingAt(row, "inputs", "input_"))
	r.Case.Origin = origin(row.At("source_run_id"), row.At("created_at"))
	if len(row.At("attachments").Members()) > 0 {
		r.Omit("its attachments are not in the file; attach them under files")
	}
	return referenceText(mappingAt(row, "outputs", "output_"))
}

// mappingAt returns a row's mapping, which a CSV spreads over columns with a prefix.
func mappingAt(row *doc.Node, key, prefix string) *doc.Node {
	if whole := row.At(key); whole != nil {
		return whole.Unpacked()
	}
	gathered := &doc.Node{Kind: doc.Mapping}
	for _, member := range row.Members() {
		if name, ok := strings.CutPrefix(member.Key, prefix); ok {
			member.Key = name
			gathered.Items = append(gathered.Items, member)
		}
	}
	return gathered
}

// origin says that a case is traffic if it names the trace that it came from.
func origin(trace, created *doc.Node) set.Origin {
	if trace.AsText() == "" {
		return set.Origin{}
	}
	date, _ := calendar.Parse(created.AsText(), calendar.EitherOrder) // both tools write ISO dates
	return set.Origin{Kind: set.Traffic, Ref: trace.AsText(), Date: date}
}

// referenceText returns a right answer as text: a lone value, the last of some messages, or JSON.
func referenceText(n *doc.Node) []string {
	if messages := chat.Find(n); len(messages) > 0 {
		last := &messages[len(messages)-1]
		content := cmp.Or(last.At("data"), last.At("message"), last).Either("content", "parts")
		if text, _ := chat.Text(chat.Parts(content)); text != "" {
			return []string{text}
		}
	}
	switch members := n.Members(); {
	case len(members) == 1 && members[0].Scalar():
		return texts(&members[0])
	case n != nil && !n.Scalar() && len(n.Items) > 0:
		return []string{n.AsText()}
	case n.Is(doc.Mapping):
		return nil
	}
	return texts(n)
}

// Langfuse is the items of a dataset.
var Langfuse = Tool{
	input: "input", reference: "expectedOutput", read: readItem,
	recognise: func(first *doc.Node) bool {
		return hasAny(first, "input") && hasAny(first, "datasetName", "datasetId", "sourceTraceId", "source_trace_id")
	},
}

func readItem(row *doc.Node, r *exchange.Record) []string {
	setInput(r, row.At("input").Unpacked())
	setMetadata(&r.Case, nil, row.At("metadata"))
	r.Case.Origin = origin(row.Either("sourceTraceId", "source_trace_id"), row.Either("createdAt", "created_at"))
	if strings.EqualFold(row.At("status").AsText(), "archived") {
		r.Case.Status = set.Retired
	}
	return referenceText(row.Either("expectedOutput", "expected_output").Unpacked())
}
