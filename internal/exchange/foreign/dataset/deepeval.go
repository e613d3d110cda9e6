package dataset

import (
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/chat"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// DeepEval is goldens, of one turn or of several.
func DeepEval() exchange.Format {
	return tool{
		name: "deepeval", input: "input", answer: "expected_output", scorers: commonScorers, read: readGolden,
		recognise: func(first *doc.Node) bool {
			own := []string{"retrieval_context", "expected_tools", "tools_called", "additional_metadata", "expected_outcome", "source_file"}
			return (first.Get("input") != nil || first.Get("scenario") != nil) &&
				slices.ContainsFunc(first.Members(), func(field doc.Node) bool { return slices.Contains(own, sheet.Key(field.Key)) })
		},
	}.format()
}

func readGolden(row *doc.Node, r *exchange.Record) []string {
	c := &r.Case
	c.ID, c.Note = row.At("id").AsText(), row.At("comments").AsText()
	// actual_output, retrieval_context and tools_called record what some system did.
	describe(c, row, row.Either("additional_metadata", "additionalMetadata"), "id", "input", "expected_output", "expected_tools",
		"comments", "additional_metadata", "turns", "expected_outcome", "actual_output", "retrieval_context", "tools_called")
	for _, call := range row.Either("expected_tools", "expectedTools").Unpacked().AsList() {
		// DeepEval's tool correctness compares names only, unless its code says otherwise.
		if name := call.At("name").AsText(); name != "" {
			c.Must = append(c.Must, set.Condition{Kind: set.Tool, Text: name})
		} else {
			r.Lost = append(r.Lost, "expected_tools is not a JSON list of tools with names")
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
		r.Case.Must = append(r.Case.Must, set.Condition{Kind: set.Judge, Text: outcome})
	}
	r.Lost = append(r.Lost, "DeepEval has a model play the user in this scenario; write what the user says as input and turns")
}
