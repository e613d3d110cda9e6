package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// DefaultPreference is the question that two outputs are judged on, unless another is asked.
const DefaultPreference = "Which output serves the input better: is more correct, and does more of what was asked?"

const (
	preferenceOpening = `You are comparing what two AI systems made of the same input.

` + promptRecord
	preferenceClosing = `The question:
%s

Go by the record alone. The order of the outputs means nothing, and length, confidence and style earn no credit ` +
		`unless the question asks.

Reply with one JSON object and nothing else, with the reason first:
{"reason": <one or two sentences that point to the evidence>, "better": <"A", "B", or "tie" if neither is better>}`
	preferenceSchema = `{"type":"object","properties":{"reason":{"type":"string"},` +
		`"better":{"type":"string","enum":["A","B","tie"]}},"required":["reason","better"],"additionalProperties":false}`
)

// PairOutcome is how a candidate's output fared against a baseline's.
type PairOutcome string

// The outcomes of a pair. The last three are ties.
const (
	Unjudged     PairOutcome = "error"
	Win          PairOutcome = "win"
	Loss         PairOutcome = "loss"
	Tie          PairOutcome = "tie"
	OrderDecided PairOutcome = "order_decided"
	Identical    PairOutcome = "identical"
)

// Preferred is a judge's choice between two outputs.
type Preferred struct {
	Outcome PairOutcome `json:"outcome"`
	Reason  string      `json:"reason,omitempty"` // the judge's, with the baseline as A; or the error
	Use     JudgeUse    `json:"-"`
}

// Prefer asks the judge in both orders, since judges favour a place. An error means that no
// further pair should be judged.
func (g *Grader) Prefer(
	ctx context.Context, c *set.Case, repeat int, ask string, base, cand system.Reply,
) (Preferred, error) {
	if slices.Equal(sideOf(base, "a"), sideOf(cand, "a")) {
		return Preferred{Outcome: Identical}, nil
	}
	t := &trial{Grader: g, ctx: ctx, c: c}
	var choices [2]judgement
	for order, sides := range [][2]system.Reply{{base, cand}, {cand, base}} {
		sections := slices.Concat(requestSections(c, len(c.Turns)), sideOf(sides[0], "a"), sideOf(sides[1], "b"))
		var err error
		choices[order], err = t.askOnce(question{
			prompt: withSections(preferenceOpening, sections) + fmt.Sprintf(preferenceClosing, ask),
			schema: preferenceSchema, read: readChoice, wanted: `choice of "A", "B" or "tie"`, repeat: 2*repeat + order,
		})
		if err != nil {
			return Preferred{Unjudged, t.interrupted("the judge", err).Detail, t.use}, t.stop
		}
	}
	p := Preferred{OrderDecided, choices[0].Reason, t.use}
	if forCandidate := *choices[0].Value; forCandidate == 1-*choices[1].Value {
		p.Outcome = map[float64]PairOutcome{1: Win, 0: Loss, 0.5: Tie}[forCandidate]
	}
	return p, nil
}

// requestSections returns what the user said, up to so many later turns.
func requestSections(c *set.Case, turns int) []section {
	sections := openingSections(c)
	for _, turn := range c.Turns[:min(turns, len(c.Turns))] {
		sections = append(sections, section{tag: "later-user-message", text: turn})
	}
	return sections
}

// sideOf returns all that one system said and did.
func sideOf(reply system.Reply, letter string) (sections []section) {
	simulated := reply.LaterMessages(&set.Case{}) // which differ between the sides, and follow the last of the answers
	for i, earlier := range reply.EarlierOutputs {
		sections = append(sections, section{tag: "earlier-output-" + letter, text: system.AnswerIn(earlier)})
		if at := i + len(simulated) - len(reply.EarlierOutputs); at >= 0 {
			sections = append(sections, section{tag: "user-reply-" + letter, text: simulated[at]})
		}
	}
	for _, call := range reply.ToolCalls {
		sections = append(sections, section{tag: "tool-call-" + letter, text: call.Name + " " + string(call.Args)})
	}
	return append(sections, section{tag: "output-" + letter, text: system.AnswerIn(reply.Output)})
}

// readChoice gives 1 for the second output, 0 for the first and a half for a tie.
func readChoice(reply, prompt string) (judgement, bool) {
	stated, ok := readStated(reply, prompt, "better winner preferred choice verdict answer")
	word := strings.Trim(strings.TrimPrefix(strings.ToLower(stated.text()), "output"), " -()")
	value, known := map[string]float64{"a": 0, "1": 0, "first": 0, "b": 1, "2": 1, "second": 1, "tie": 0.5}[word]
	return judgement{Value: &value, Reason: condition.Clip(stated.reason)}, ok && known
}
