package system

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
)

// ParseReply reads the reply format. A reply {error} is an error.
func ParseReply(value doc.JSON) (Reply, error) { return parseReply([]byte(value)) }

func parseReply(data []byte) (Reply, error) {
	n, err := parseJSON(data)
	if errors.Is(err, doc.ErrTooManyValues) {
		return Reply{}, reportedError(err.Error())
	}
	if err != nil {
		return Reply{}, err
	}
	return readReply(&n)
}

// parseJSON reads a value for which line numbers mean nothing.
func parseJSON(data []byte) (doc.Node, error) {
	n, err := doc.ParseReplyJSON(data)
	return n, withoutLine(err)
}

func withoutLine(err error) error {
	if located, ok := errors.AsType[*doc.Error](err); ok {
		return errors.New(located.Message)
	}
	return err
}

// ReplyOf returns the reply that a case's solution or wrong answer stands for.
func ReplyOf(answer set.Answer) Reply {
	if n, err := parseJSON([]byte(answer)); err == nil && isWholeReply(&n) {
		if reply, err := readReply(&n); err == nil {
			return reply
		}
	}
	return Reply{Output: doc.JSON(answer).Text()}
}

// isWholeReply tells a reply from an output that shares a key with one, such as {state: Ohio}.
func isWholeReply(n *doc.Node) bool {
	keys := doc.Keys[Reply]()
	foreign := slices.ContainsFunc(n.Items, func(member doc.Node) bool { return !slices.Contains(keys, member.Key) })
	structured := func(key string) bool { return n.Get(key) != nil && !n.Get(key).Scalar() }
	acted := structured("tool_calls") || structured("state") || structured("context")
	return !foreign && (n.Get("output") != nil || acted)
}

// readReply passes over keys that it does not know, since recordings carry their own.
func readReply(n *doc.Node) (Reply, error) {
	var r Reply
	var d doc.Decoder
	for i := range n.Items {
		if member := &n.Items[i]; member.Kind != doc.Null {
			r.read(&d, member)
		}
	}
	r.readOtherNames(n)
	switch reported := errorIn(n); {
	case reported != "":
		return r, reportedError(reported)
	case n.Get("output") == nil && firstOf(n, "tool_calls", "state", "context") == nil:
		return Reply{}, errors.New(`a reply is a JSON object with "output" or "error"`)
	case len(d.Problems) > 0:
		return Reply{}, errors.New(d.Problems[0].Message)
	}
	r.markNullOutput(n.At("output"))
	return r, nil
}

// markNullOutput tells a null output, as from a function that returns nothing, from an empty answer.
func (r *Reply) markNullOutput(output *doc.Node) {
	acted := len(r.ToolCalls)+len(r.Context) > 0 || r.State != "" || r.Blocked != ""
	if output.At() == nil && !acted {
		r.markUnseen(PartOutput)
	}
}

// readOtherNames reads the parts that came under frameworks' names for them. Passed over, they would pass a never.
func (r *Reply) readOtherNames(n *doc.Node) {
	for i := range n.Members() {
		var part Part
		switch n.Items[i].Key {
		case "toolCalls", "tool_call", "function_call", "function_calls", "functionCalls", "tools_called":
			part = PartToolCalls
		case "contexts", "retrieved_contexts", "retrieval_context":
			part = PartContext
		}
		if part != "" && len(n.Get(string(part)).AsList()) == 0 {
			r.readIfShaped(part, n.Items[i])
		}
	}
}

// readIfShaped reads a member that need not be meant for goldset, and so is no error in another shape.
func (r *Reply) readIfShaped(part Part, n doc.Node) {
	if len(n.AsList()) == 0 && part != PartState || n.Kind == doc.Null {
		return
	}
	var d doc.Decoder
	updated := *r
	n.Key = string(part)
	updated.read(&d, &n)
	if len(d.Problems) > 0 || n.Scalar() {
		r.markUnseen(part)
		return
	}
	*r = updated
}

// read takes one member of the reply format.
func (r *Reply) read(d *doc.Decoder, n *doc.Node) {
	switch n.Key {
	case "output":
		r.Output = n.AsText()
	case "reasoning":
		r.Reasoning = n.AsText()
	case "state":
		r.State = n.JSON()
	case "tool_calls":
		r.ToolCalls = readList(d, n, readToolCall)
		for i, call := range n.AsList() {
			if r.ToolCalls[i].Args == "" && mayHideArguments(&call) {
				r.markUnseen(PartArguments)
			}
		}
	case "context":
		r.Context = readList(d, n, readPassage)
	case "usage", "totalUsage":
		r.Usage = readUsage(d, n)
		r.Cost = cmp.Or(r.Cost, provider.CostIn(n))
	case "cost":
		r.Cost = new(amount(d, n))
	case "latency_ms":
		r.LatencyMS = amount(d, n)
	case "first_token_ms":
		r.FirstTokenMS = amount(d, n)
	case "truncated":
		r.Truncated = readBool(d, n)
	case "blocked":
		if n.Kind == doc.Text {
			r.Blocked = n.Text
		} else if n.Kind == doc.Bool && n.Text == "true" {
			r.Blocked = "blocked"
		}
	case "held_secret":
		r.HeldSecret = readBool(d, n)
	case "interim_outputs":
		r.Interim = readList(d, n, readText)
	case "earlier_outputs":
		r.EarlierOutputs = readList(d, n, readText)
	case "simulated_user":
		r.User = &Simulation{Ended: Ending(n.At("ended").AsText()), Parting: n.At("parting").AsText()}
		r.User.Messages = mapped(n.At("messages").AsList(), func(message doc.Node) string { return message.AsText() })
	}
}

// readUsage takes the names of providers and frameworks too, which apps pass on as they got them.
func readUsage(d *doc.Decoder, n *doc.Node) Usage {
	count := func(found ...*doc.Node) int { return int(amount(d, cmp.Or(found...))) }
	read, written := n.At("cache_read_input_tokens"), n.At("cache_creation_input_tokens")
	details := firstOf(n, "prompt_tokens_details", "input_tokens_details", "input_token_details", "inputTokenDetails")
	usage := Usage{
		Input:  count(firstOf(n, "input_tokens", "prompt_tokens", "input", "inputTokens", "promptTokens")),
		Output: count(firstOf(n, "output_tokens", "completion_tokens", "output", "outputTokens", "completionTokens")),
		Cached: count(firstOf(n, "cached_input_tokens", "cachedInputTokens"),
			firstOf(details, "cached_tokens", "cache_read", "cacheReadTokens"), read),
		CacheWritten: count(n.At("cache_write_tokens"),
			firstOf(details, "cache_write_tokens", "cache_creation", "cacheWriteTokens"), written),
	}
	if n.At("prompt_tokens") == nil { // Anthropic's input leaves out the cache's tokens
		usage.Input += count(read) + count(written)
	}
	return usage
}

// errorIn returns the text under "error"; null, false and "" are none.
func errorIn(n *doc.Node) string {
	reported := n.At("error")
	if reported == nil || reported.Kind == doc.Bool && reported.Text == "false" {
		return ""
	}
	return reported.AsText()
}

// readList takes a single value for a list of one.
func readList[T any](d *doc.Decoder, n *doc.Node, read func(*doc.Decoder, *doc.Node) T) []T {
	if n.Kind != doc.List {
		return []T{read(d, n)}
	}
	var items []T
	for i := range n.Items {
		items = append(items, read(d, &n.Items[i]))
	}
	return items
}

// readBool decodes into a value of its own, since a field would put every reply on the heap.
func readBool(d *doc.Decoder, n *doc.Node) (value bool) {
	d.Decode(n, &value)
	return value
}

func readText(_ *doc.Decoder, n *doc.Node) string { return n.AsText() }

// readToolCall takes OpenAI's and Anthropic's shapes too, which workers pass on as they got them.
func readToolCall(d *doc.Decoder, n *doc.Node) ToolCall {
	function := n
	if inner := n.Get("function"); inner.Get("name") != nil {
		function = inner
	}
	call := ToolCall{Name: function.At("name").AsText(), Result: jsonOf(n.At("result"))}
	if call.Name == "" {
		d.Fail(n, `each of tool_calls needs a "name"`)
	}
	call.Args = cmp.Or(argumentsIn(function), argumentsIn(n))
	return call
}

var argumentKeys = []string{
	"args", "arguments", "input", "parameters", "params", "input_parameters", "tool_input", "kwargs",
}

// argumentsIn returns "" if a call does not say what its arguments were.
func argumentsIn(call *doc.Node) doc.JSON {
	return unwrapArguments(jsonOf(firstOf(call, argumentKeys...)))
}

// mayHideArguments reports whether a call has a mapping or a list under a key that is not read.
func mayHideArguments(call *doc.Node) bool {
	return slices.ContainsFunc(call.Members(), func(member doc.Node) bool {
		if member.Key == "function" {
			return mayHideArguments(&member)
		}
		return member.Key != "result" && (!member.Scalar() || strings.HasPrefix(member.Text, "{"))
	})
}

// unwrapArguments unwraps arguments that came as a string of JSON. Broken ones stay a string.
func unwrapArguments(value doc.JSON) doc.JSON {
	if value.Kind() != doc.Text {
		return value
	}
	if value == `""` {
		return "{}"
	}
	if n, err := parseJSON([]byte(value.Text())); err == nil && n.Kind == doc.Mapping {
		return n.JSON()
	}
	return value
}

func readPassage(d *doc.Decoder, n *doc.Node) Passage {
	if n.Scalar() {
		return Passage{Text: n.Text}
	}
	id := n.At("id")
	text := firstOf(n, "text", "content", "page_content", "pageContent", "body", "snippet", "chunk")
	if id == nil && text == nil {
		d.Fail(n, `each passage of context needs an "id" or a "text"`)
	}
	return Passage{ID: id.AsText(), Text: text.AsText()}
}

// amount reads a count, a cost or a time; 0 if there is none.
func amount(d *doc.Decoder, n *doc.Node) float64 {
	const largest = 1e15 // sums stay finite
	if n == nil {
		return 0
	}
	value, err := strconv.ParseFloat(n.Text, 64)
	if err == nil && value >= 0 && value < largest {
		return value
	}
	d.Fail(n, "%s must be a number, 0 or more", n.Key)
	return 0
}

// firstOf returns the first of the keys that has a value, or nil.
func firstOf(n *doc.Node, keys ...string) *doc.Node {
	for _, key := range keys {
		if found := n.At(key); found != nil {
			return found
		}
	}
	return nil
}

func jsonOf(n *doc.Node) doc.JSON {
	if n == nil {
		return ""
	}
	return n.JSON()
}

// readExtras reads those members of a response that are named and shaped as in a reply.
func (r *Reply) readExtras(n *doc.Node) {
	for _, part := range []Part{PartToolCalls, PartContext, PartState} {
		if found := n.At(string(part)); found != nil {
			r.readIfShaped(part, *found)
		}
	}
	r.readOtherNames(n)
	r.readSpent(n)
}

// readSpent reads a usage and a cost, if they are shaped as in a reply.
func (r *Reply) readSpent(n *doc.Node) {
	for _, key := range []string{"usage", "totalUsage", "cost"} { // beside its total, the AI SDK's usage is of one step
		found := n.At(key)
		if found == nil || found.Scalar() != (key == "cost") {
			continue
		}
		var d doc.Decoder
		updated := *r
		updated.read(&d, found)
		if len(d.Problems) == 0 {
			*r = updated
		}
	}
}
