package dataset

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/set"
)

// Ragas is a test set or an evaluation dataset, of single turns or of conversations.
var Ragas = Tool{
	input: "user_input", reference: "reference", recognise: isRagasSample, read: readRagasSample,
	calls: []string{"reference_tool_calls"}, inOrder: true, // as its tool call accuracy has it by default
	passages: []string{"reference_contexts", "reference_context_ids"},
}

func isRagasSample(row *doc.Node) bool {
	own := strings.Fields(`reference reference_contexts reference_context_ids reference_tool_calls reference_topics
		retrieved_contexts synthesizer_name`)
	return hasAny(row, "user_input") && hasAny(row, own...)
}

func readRagasSample(row *doc.Node, r *exchange.Record) *doc.Node {
	// The responses and the retrieved contexts record what some system did.
	setMetadata(&r.Case, row, nil, "user_input", "reference", "reference_tool_calls",
		"response", "multi_responses", "retrieved_contexts", "retrieved_context_ids")
	if messages := chat.Find(filled(row, "user_input")); messages != nil {
		setTurns(r, messages)
	} else {
		setInput(r, row.At("user_input"))
	}
	if rubrics := filled(row, "rubrics"); rubrics != nil {
		r.Omit("its rubrics, now in meta, describe scores and not what passes; write a condition for the lowest good one")
	}
	if topics := texts(filled(row, "reference_topics")); len(topics) > 0 {
		sentence := "Answers only on these topics: " + strings.Join(topics, "; ")
		r.Case.Must = append(r.Case.Must, judged(&doc.Node{Kind: doc.Text, Text: sentence})...)
	}
	return row.At("reference")
}

// setTurns has the user say again all that they said in a recorded conversation, since its references are of the whole.
func setTurns(r *exchange.Record, messages []doc.Node) {
	p := chat.Split(messages)
	for _, message := range slices.Concat(p.History, []set.Message{{Role: set.RoleUser, Content: p.Input.Text()}}) {
		switch {
		case message.Role != set.RoleUser || p.Input == "":
		case r.Case.Input == "":
			r.Case.Input = doc.Quote(message.Content)
		default:
			r.Case.Turns = append(r.Case.Turns, message.Content)
		}
	}
	r.OmitFrom(p)
}
