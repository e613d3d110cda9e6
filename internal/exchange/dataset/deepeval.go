package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

// DeepEval is goldens, of one turn or of several.
var DeepEval = Tool{
	input: "input", reference: "expected_output", recognise: isGolden, read: readGolden,
	calls: []string{"expected_tools", "expectedTools"},
}

func isGolden(row *doc.Node) bool {
	own := strings.Fields("retrieval_context expected_tools tools_called additional_metadata expected_outcome source_file")
	isOwn := func(field doc.Node) bool { return slices.Contains(own, sheet.Key(field.Key)) }
	return hasAny(row, "input", "scenario") && slices.ContainsFunc(row.Members(), isOwn)
}

func readGolden(row *doc.Node, r *exchange.Record) *doc.Node {
	c := &r.Case
	c.ID = row.At("id").AsText()
	c.Note = row.At("comments").AsText()
	// actual_output, retrieval_context and tools_called record what some system did.
	setMetadata(c, row, row.Either("additional_metadata", "additionalMetadata"),
		"id", "input", "expected_output", "expected_tools", "comments", "additional_metadata", "turns", "expected_outcome",
		"expectations", "actual_output", "retrieval_context", "tools_called")
	readExpectations(row, r)
	if filled(row, "context") != nil {
		r.Doubt("context is kept in meta, and neither sent to the system nor checked")
	}
	if row.Either("input") == nil && strings.TrimSpace(row.Either("scenario").AsText()) != "" {
		readConversation(row, r)
		return nil
	}
	setInput(r, row.At("input"))
	return row.Either("expected_output", "expectedOutput")
}

func readExpectations(row *doc.Node, r *exchange.Record) {
	expectations := filled(row, "expectations")
	r.Case.Must = append(r.Case.Must, judged(expectations.At("must"))...)
	r.Case.Never = judged(expectations.Either("must_not", "mustNot"))
	if expectations != nil && expectations.Kind != doc.Mapping {
		r.Omit("expectations is not a mapping with must and must_not")
	}
	if labels := filled(row, "expected_labels", "expectedLabels"); labels != nil {
		r.Omit("expected_labels %s are for classifiers in DeepEval's code; write each as a condition", labels.AsText())
	}
}

// opening begins a scenario that has no turns. The scenario itself is for the simulator, and would tell the system all.
const opening = "Hello."

func readConversation(row *doc.Node, r *exchange.Record) {
	p := chat.Split(row.At("turns").Unpacked().AsList())
	r.Case.Input, r.Case.History = p.Input, p.History
	if p.Input == "" {
		r.Case.Input = doc.Quote(opening)
	}
	r.Case.Must = append(r.Case.Must, judged(row.Either("expected_outcome", "expectedOutcome"))...)
	manner := cmp.Or(row.Either("user_description", "userDescription"), row.At("persona").Unpacked().At("characteristics"))
	r.Case.User = &set.SimulatedUser{Goal: row.At("scenario").AsText(), Manner: manner.AsText()}
	r.Doubt("a model plays the user in a scenario; name it in the header, as user: SYSTEM")
}
