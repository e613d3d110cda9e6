package dataset

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/sheet"
)

// DeepEval is goldens, of one turn or of several.
var DeepEval = Tool{input: "input", reference: "expected_output", recognise: isGolden, read: readGolden}

func isGolden(row *doc.Node) bool {
	own := strings.Fields("retrieval_context expected_tools tools_called additional_metadata expected_outcome source_file")
	isOwn := func(field doc.Node) bool { return slices.Contains(own, sheet.Key(field.Key)) }
	return hasAny(row, "input", "scenario") && slices.ContainsFunc(row.Members(), isOwn)
}

func readGolden(row *doc.Node, r *exchange.Record) []string {
	c := &r.Case
	c.ID = row.At("id").AsText()
	c.Note = row.At("comments").AsText()
	// actual_output, retrieval_context and tools_called record what some system did.
	setMetadata(c, row, row.Either("additional_metadata", "additionalMetadata"),
		"id", "input", "expected_output", "expected_tools", "comments", "additional_metadata", "turns", "expected_outcome",
		"actual_output", "retrieval_context", "tools_called")
	for _, call := range row.Either("expected_tools", "expectedTools").Unpacked().AsList() {
		// DeepEval's tool correctness compares names only, unless its code says otherwise.
		if name := call.At("name").AsText(); name != "" {
			c.Must = append(c.Must, condition.Condition{Kind: condition.Tool, Text: name})
		} else {
			r.Omit("expected_tools is not a JSON list of tools with names")
		}
	}
	if row.Either("input") == nil && row.Either("scenario") != nil {
		readConversation(row, r)
		return nil
	}
	setInput(r, row.At("input"))
	return texts(row.Either("expected_output", "expectedOutput"))
}

func readConversation(row *doc.Node, r *exchange.Record) {
	p := chat.Split(row.At("turns").Unpacked().AsList())
	r.Case.Input, r.Case.History = p.Input, p.History
	if p.Input == "" {
		r.Case.Input = doc.Quote(row.At("scenario").AsText())
	}
	for _, outcome := range texts(row.Either("expected_outcome", "expectedOutcome")) {
		r.Case.Must = append(r.Case.Must, condition.Condition{Kind: condition.Judge, Text: outcome})
	}
	r.Omit("DeepEval has a model play the user in this scenario; write what the user says as input and turns")
}
