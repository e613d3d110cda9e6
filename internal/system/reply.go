package system

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/provider"
)

// reportedError is the text of a well-formed reply {error}, or of a reply past a limit.
type reportedError string

func (e reportedError) Error() string { return string(e) }

func isReported(err error) bool {
	_, ok := errors.AsType[reportedError](err)
	return ok
}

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
	foreign := slices.ContainsFunc(n.Items, func(member doc.Node) bool { return !slices.Contains(doc.Keys[Reply](), member.Key) })
	structured := func(key string) bool { return n.Get(key) != nil && !n.Get(key).Scalar() }
	return !foreign && (n.Get("output") != nil || structured("tool_calls") || structured("state") || structured("context"))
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
	r.readRespelt(n)
	switch reported := errorIn(n); {
	case reported != "":
		return r, reportedError(reported)
	case n.Get("output") == nil && member(n, "tool_calls", "state", "context") == nil:
		return Reply{}, errors.New(`a reply is a JSON object with "output" or "error"`)
	case len(d.Problems) > 0:
		return Reply{}, errors.New(d.Problems[0].Message)
	}
	r.noteSilence(member(n, "output"))
	return r, nil
}

// noteSilence tells a null output, as from a function that returns nothing, from an empty answer.
func (r *Reply) noteSilence(output *doc.Node) {
	acted := len(r.ToolCalls)+len(r.Context) > 0 || r.State != "" || r.Blocked != ""
	if output.At() == nil && !acted {
		r.miss(PartOutput)
	}
}

// otherNames are what frameworks call the parts of a reply. Passed over, they would pass a never.
var otherNames = map[string]Part{
	"toolCalls": PartToolCalls, "tool_call": PartToolCalls, "function_call": PartToolCalls,
	"function_calls": PartToolCalls, "functionCalls": PartToolCalls, "tools_called": PartToolCalls,
	"contexts": PartContext, "retrieved_contexts": PartContext, "retrieval_context": PartContext,
}

func (r *Reply) readRespelt(n *doc.Node) {
	for i := range n.Items {
		part := otherNames[n.Items[i].Key]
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
	with := *r
	n.Key = string(part)
	with.read(&d, &n)
	if len(d.Problems) > 0 || n.Scalar() {
		r.miss(part)
		return
	}
	*r = with
}

func (r *Reply) read(d *doc.Decoder, n *doc.Node) {
	switch n.Key {
	case "output":
		r.Output = textOf(n)
	case "reasoning":
		r.Reasoning = textOf(n)
	case "state":
		r.State = n.JSON()
	case "tool_calls":
		r.ToolCalls = readList(d, n, readToolCall)
		for i, call := range n.AsList() {
			if r.ToolCalls[i].Args == "" && mayHideArguments(&call) {
				r.miss(PartArguments)
			}
		}
	case "context":
		r.Context = readList(d, n, readPassage)
	case "usage":
		r.Usage.Input = int(amount(d, member(n, "input_tokens", "prompt_tokens", "input")))
		r.Usage.Output = int(amount(d, member(n, "output_tokens", "completion_tokens", "output")))
	case "cost":
		r.Cost = new(amount(d, n))
	case "latency_ms":
		r.LatencyMS = amount(d, n)
	case "truncated":
		d.Decode(n, &r.Truncated)
	case "blocked":
		if n.Kind == doc.Text {
			r.Blocked = n.Text
		} else if n.Kind == doc.Bool && n.Text == "true" {
			r.Blocked = "blocked"
		}
	case "held_secret":
		d.Decode(n, &r.HeldSecret)
	case "interim_outputs":
		r.Interim = readList(d, n, readText)
	case "earlier_outputs":
		r.EarlierOutputs = readList(d, n, readText)
	}
}

// errorIn returns the text under "error"; null, false and "" are none.
func errorIn(n *doc.Node) string {
	reported := member(n, "error")
	if reported == nil || reported.Kind == doc.Bool && reported.Text == "false" {
		return ""
	}
	return textOf(reported)
}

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

func readText(_ *doc.Decoder, n *doc.Node) string { return textOf(n) }

// readToolCall takes OpenAI's and Anthropic's shapes too, which workers pass on as they got them.
func readToolCall(d *doc.Decoder, n *doc.Node) ToolCall {
	function := n
	if inner := n.Get("function"); inner.Get("name") != nil {
		function = inner
	}
	call := ToolCall{Name: textOf(member(function, "name")), Result: jsonOf(member(n, "result"))}
	if call.Name == "" {
		d.Fail(n, `each of tool_calls needs a "name"`)
	}
	call.Args = cmp.Or(argumentsIn(function), argumentsIn(n))
	return call
}

// argumentsIn returns "" if a call does not say what its arguments were.
func argumentsIn(call *doc.Node) doc.JSON {
	keys := []string{"args", "arguments", "input", "parameters", "params", "input_parameters", "tool_input", "kwargs"}
	return arguments(jsonOf(member(call, keys...)))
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

// arguments unwraps arguments that came as a string of JSON. Broken ones stay a string.
func arguments(value doc.JSON) doc.JSON {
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
	id, text := member(n, "id"), member(n, "text", "content", "page_content", "pageContent", "body", "snippet", "chunk")
	if id == nil && text == nil {
		d.Fail(n, `each passage of context needs an "id" or a "text"`)
	}
	return Passage{ID: textOf(id), Text: textOf(text)}
}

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

// member returns the first of the keys that has a value, or nil.
func member(n *doc.Node, keys ...string) *doc.Node {
	for _, key := range keys {
		if found := n.Get(key); found != nil && found.Kind != doc.Null {
			return found
		}
	}
	return nil
}

func textOf(n *doc.Node) string {
	if n != nil && n.Scalar() {
		return n.Text
	}
	return string(jsonOf(n))
}

func jsonOf(n *doc.Node) doc.JSON {
	if n == nil {
		return ""
	}
	return n.JSON()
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
