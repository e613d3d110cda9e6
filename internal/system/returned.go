package system

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/system/host"
)

// readOutcome makes a reply of what a function returned or yielded. Beside an error, it holds what came before.
func readOutcome(outcome host.Outcome, scrub func(string) string) (reply Reply, err error) {
	if outcome.Value != nil {
		reply, err = readReturned(outcome.Value)
	} else {
		reply, err = readYielded(outcome.Pieces, scrub)
	}
	reply.LatencyMS = cmp.Or(reply.LatencyMS, milliseconds(outcome.Took))
	return reply, cmp.Or(outcome.Raised(scrub), err)
}

// readReturned takes text, a reply, an SDK's value, or else any value as an output in JSON.
func readReturned(value *doc.Node) (Reply, error) {
	if value.Kind == doc.Null {
		return Reply{}, errors.New("the function returned nothing")
	}
	var said sdkReply
	if said.read(value) {
		return said.finish()
	}
	if !isReturnedReply(value) {
		reply := textOnly(value.AsText())
		for _, part := range []Part{PartToolCalls, PartContext} { // as in {answer, context}
			if found := value.At(string(part)); found.Is(doc.List) {
				reply.Unseen = slices.DeleteFunc(reply.Unseen, func(unseen Part) bool { return unseen == part })
				reply.readIfShaped(part, *found)
			}
		}
		return reply, nil
	}
	reply, err := readReply(value)
	if err != nil || !said.read(value.At("output")) {
		return reply, err
	}
	return said.within(reply)
}

// isReturnedReply tells a reply from an output in JSON, which may have an error or a state of its own.
func isReturnedReply(value *doc.Node) bool {
	own := func(member doc.Node) bool {
		return member.Key != "error" && !slices.Contains(doc.Keys[Reply](), member.Key)
	}
	failed := errorIn(value) != "" && !slices.ContainsFunc(value.Members(), own)
	return value.Get("output") != nil || failed || isWholeReply(value)
}

// readYielded joins the pieces of a generator: text, an SDK's chunks, and parts of a reply such as {usage}.
func readYielded(pieces []doc.Node, scrub func(string) string) (Reply, error) {
	var said sdkReply
	parts := doc.Node{Kind: doc.Mapping}
	fromSDK := false
	var spent Reply // a generator yields a usage for each call of the model
	if len(pieces) == 0 {
		return Reply{}, errors.New("the function yielded nothing")
	}
	for i := range pieces {
		piece := &pieces[i]
		if piece.Is(doc.List) && len(piece.Items) == 2 && piece.Items[1].At("langgraph_node") != nil {
			piece = &piece.Items[0] // LangGraph pairs each message with its metadata
		}
		switch {
		case piece.Kind == doc.Text:
			said.text.WriteString(piece.Text)
		case piece.Kind == doc.Null:
		case said.read(piece):
			fromSDK = true
		case isReturnedReply(piece) || len(piece.Items) > 0 && cmp.Or(piece.At("usage"), piece.At("cost")) != nil:
			said.text.WriteString(piece.At("output").AsText())
			mergeInto(&parts, piece)
			var part Reply
			part.readSpent(piece)
			spent.Usage, spent.Cost = spent.Usage.Plus(part.Usage), plusCost(spent.Cost, part.Cost)
		default:
			shown := phrase.Clip(scrub(string(piece.JSON())), 100)
			return Reply{}, fmt.Errorf("the function yielded %s; yield text, an SDK's chunks or parts of a reply", shown)
		}
	}
	parts.Put([]string{"output"}, doc.Node{Kind: doc.Text})
	reply, err := readReply(&parts)
	reply.Cost = spent.Cost
	if firstOf(&parts, "tool_calls", "context", "state") == nil { // a stream of text says nothing of them
		reply.Unseen = []Part{PartContext, PartState}
		if !fromSDK {
			reply.markUnseen(PartToolCalls)
		}
	}
	reply, saidErr := said.within(reply)
	reply.Usage = said.reply.Usage
	if repeated := spent.Usage.Input == reply.Usage.Input && spent.Usage.Output == reply.Usage.Output; !repeated {
		reply.Usage = reply.Usage.Plus(spent.Usage)
	}
	said.calls.addTo(&reply)
	return reply, cmp.Or(err, saidErr)
}

// mergeInto adds the members of a piece to a mapping. Lists grow, and other values are replaced.
func mergeInto(parts, piece *doc.Node) {
	for _, member := range piece.Members() {
		switch known := parts.Get(member.Key); {
		case known == nil:
			parts.Items = append(parts.Items, member)
		case known.Kind == doc.List && member.Kind == doc.List:
			known.Items = append(known.Items, member.Items...)
		default:
			*known = member
		}
	}
}
