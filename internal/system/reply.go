package system

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
)

// Reply is a system's answer.
type Reply struct {
	Output    string     `json:"output"` // an output that is not text is its JSON
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Context   []Passage  `json:"context,omitempty"`
	State     doc.JSON   `json:"state,omitempty"` // "" if the system returned none
	Usage     Usage      `json:"usage,omitzero"`
	Cost      *float64   `json:"cost,omitempty"`       // nil if unknown
	LatencyMS float64    `json:"latency_ms,omitempty"` // without waits for retries or the rate limit
	Truncated bool       `json:"truncated,omitempty"`  // cut off by the token limit
	Blocked   string     `json:"blocked,omitempty"`    // the provider's word for a refusal or a content filter's block

	FirstTokenMS float64 `json:"first_token_ms,omitzero"` // from the first request; 0 unless it was streamed

	EarlierOutputs []string `json:"earlier_outputs,omitempty"` // the answers to the turns before that of Output
	Interim        []string `json:"interim_outputs,omitempty"` // what a model said beside tool calls, before an answer

	User   *Simulation `json:"simulated_user,omitzero"`
	Events []Event     `json:"order_of_events,omitempty"` // see Dialogue

	Unseen  []Part `json:"unseen,omitempty"`       // empty here because they could not be reported or read
	Unasked int    `json:"unasked_turns,omitzero"` // the last turns, left out because a tool call ended the trial
	Fault   string `json:"fault,omitempty"`        // the error that broke the conversation off after this much
	Crashes int    `json:"crashes,omitzero"`       // faults of the system's own that were retried away, over all turns

	HeldSecret bool `json:"held_secret,omitzero"` // something in it was redacted
	// AsSaid is what the grader found before that, by the digest of each condition.
	AsSaid     map[set.Digest]string `json:"as_said,omitempty"`
	unredacted *Reply                // with its secrets; never stored or sent
}

// Part names a part of a reply, as the reply format does.
type Part string

// The parts that conditions read.
const (
	PartOutput    Part = "output"
	PartToolCalls Part = "tool_calls"
	PartArguments Part = "args" // of some tool call
	PartContext   Part = "context"
	PartState     Part = "state"
)

// textOnly is the reply of a system that has no way to say what it did.
func textOnly(output string) Reply {
	return Reply{Output: output, Unseen: []Part{PartContext, PartState, PartToolCalls}}
}

// ToolCall is a call that the system made.
type ToolCall = condition.ToolCall

// Passage is a piece of text that the system retrieved.
type Passage struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`
}

// Usage counts tokens.
type Usage = provider.Usage

// add continues a reply: the output and state are the latest, and the rest adds up.
func (r *Reply) add(next Reply) {
	r.Output = next.Output
	r.State = cmp.Or(next.State, r.State)
	r.Blocked = cmp.Or(next.Blocked, r.Blocked)
	r.Reasoning = paragraphs(r.Reasoning, next.Reasoning)
	r.Interim = slices.Concat(r.Interim, next.Interim)
	r.ToolCalls = slices.Concat(r.ToolCalls, next.ToolCalls)
	r.Events = slices.Concat(r.Events, next.Events)
	r.Context = slices.Concat(r.Context, next.Context)
	r.Usage = r.Usage.Plus(next.Usage)
	r.FirstTokenMS = cmp.Or(r.FirstTokenMS, next.FirstTokenMS)
	r.LatencyMS += next.LatencyMS
	r.Crashes += next.Crashes
	r.HeldSecret = r.HeldSecret || next.HeldSecret
	r.Truncated = r.Truncated || next.Truncated
	for _, part := range next.Unseen {
		r.markUnseen(part)
	}
	r.Cost = plusCost(r.Cost, next.Cost)
}

// plusCost is nil only if both costs are unknown.
func plusCost(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(math.Round((*a+*b)*1e12) / 1e12) // so 0.2 and 0.4 are 0.6
}

func (r *Reply) markUnseen(part Part) {
	if !slices.Contains(r.Unseen, part) {
		r.Unseen = append(slices.Clip(r.Unseen), part)
	}
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// Digest identifies what a person who labels the reply sees: its output, tool
// calls, context and state. White space around the output and the kind of line
// break are left out, since a trip through a spreadsheet changes them.
func (r *Reply) Digest() set.Digest {
	output := strings.ReplaceAll(strings.TrimSpace(r.Output), "\r\n", "\n")
	if len(r.ToolCalls)+len(r.Context) == 0 && r.State == "" {
		return set.Sum([]byte(`{"output":` + doc.Quote(output) + `}`)) // the same, without reflection
	}
	return set.SumJSON(struct {
		Output    string     `json:"output"`
		ToolCalls []ToolCall `json:"tool_calls,omitempty"`
		Context   []Passage  `json:"context,omitempty"`
		State     doc.JSON   `json:"state,omitempty"`
	}{output, r.ToolCalls, r.Context, r.State})
}

// WholeDigest is Digest with all that was said before the output, and whether a secret was among it.
func (r *Reply) WholeDigest() set.Digest {
	var simulated []string
	if r.User != nil {
		simulated = r.User.Messages
	}
	return set.SumJSON(struct {
		Last       set.Digest `json:"last"`
		Earlier    []string   `json:"earlier_outputs,omitempty"`
		Interim    []string   `json:"interim_outputs,omitempty"`
		HeldSecret bool       `json:"held_secret,omitempty"`
		Simulated  []string   `json:"simulated,omitempty"`
	}{r.Digest(), r.EarlierOutputs, r.Interim, r.HeldSecret, simulated})
}

// AnswerIn returns an output without the reasoning that it starts with.
func AnswerIn(output string) string {
	const mostBlocks = 100 // keeps the time linear
	for range mostBlocks {
		_, answer := provider.SplitThought(output, "think")
		_, answer = provider.SplitThought(answer, "thinking")
		if len(answer) == len(output) {
			break
		}
		output = answer
	}
	return output
}
