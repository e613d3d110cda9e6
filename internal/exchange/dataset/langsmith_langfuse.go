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

func readExample(row *doc.Node, r *exchange.Record) *doc.Node {
	metadata := cmp.Or(row.At("metadata"), row.At("extra", "metadata"))
	setMetadata(&r.Case, nil, metadata)
	if row.At("run_type") != nil {
		if row.At("parent_run_id") != nil {
			r.Skip = "it is a step inside a trace"
		}
		p := chat.Read(row.At("inputs"))
		r.Case.Input, r.Case.History = p.Input, p.Dialogue()
		r.OmitFrom(p)
		omitAttachments(row, r)
		r.Case.Origin = origin(row.Either("trace_id", "id"), row.At("start_time"))
		return nil
	}
	setInput(r, mappingAt(row, "inputs", "input_"))
	r.Case.Origin = origin(row.At("source_run_id"), row.At("created_at"))
	omitAttachments(row, r)
	return answerIn(mappingAt(row, "outputs", "output_"))
}

func omitAttachments(row *doc.Node, r *exchange.Record) {
	if filled(row, "attachments", "attachment_urls") != nil {
		r.Omit("its attachments are not in the file; attach them under files")
	}
}

// mappingAt returns a row's mapping, which a CSV spreads over columns with a prefix.
func mappingAt(row *doc.Node, key, prefix string) *doc.Node {
	if whole := row.At(key); whole != nil {
		return exchange.Unpack(whole)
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

// answerIn returns the right answer in a mapping of outputs: a lone value by itself, and otherwise the whole.
func answerIn(outputs *doc.Node) *doc.Node {
	if _, isReply := chat.ReadReply(outputs); !isReply && len(outputs.Members()) == 1 {
		return &outputs.Items[0]
	}
	return outputs
}

// Langfuse is the items of a dataset.
var Langfuse = Tool{
	input: "input", reference: "expectedOutput", read: readItem,
	recognise: func(first *doc.Node) bool {
		return hasAny(first, "input") &&
			hasAny(first, "datasetName", "dataset_name", "datasetId", "sourceTraceId", "source_trace_id")
	},
}

func readItem(row *doc.Node, r *exchange.Record) *doc.Node {
	setInput(r, row.At("input").Unpacked())
	setMetadata(&r.Case, nil, row.At("metadata"))
	r.Case.Origin = origin(row.Either("sourceTraceId", "source_trace_id"), row.Either("createdAt", "created_at"))
	if strings.EqualFold(row.At("status").AsText(), "archived") {
		r.Case.Status = set.Retired
	}
	return answerIn(row.Either("expectedOutput", "expected_output").Unpacked())
}

// Phoenix is the examples of a dataset, as its data frame holds them.
var Phoenix = Tool{
	input: "input", reference: "output",
	recognise: func(first *doc.Node) bool {
		return hasAny(first, "example_id") && filled(first, "input").Is(doc.Mapping) && hasAny(first, "output")
	},
	read: func(row *doc.Node, r *exchange.Record) *doc.Node {
		setInput(r, filled(row, "input"))
		setMetadata(&r.Case, nil, row.At("metadata"))
		return answerIn(filled(row, "output"))
	},
}
