package system

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// sdkReply gathers a reply from the values of OpenAI's and Anthropic's SDKs and of LangChain,
// whole or as the chunks of a stream. The hosts send them with the fields that they have in Python.
type sdkReply struct {
	reply     Reply
	text      strings.Builder // of the latest message
	reasoning strings.Builder
	calls     joinedCalls
	failure   string

	// A generator may pass on several responses, one for each round of a tool loop.
	usageBefore Usage // of those before the latest
	calling     bool  // the latest has ended in tool calls

	// Of a stream of the Responses API, whose last event repeats them unless it breaks off.
	unfinishedText  strings.Builder
	unfinishedItems []doc.Node
}

// read takes in a value, and reports whether it is one of an SDK.
func (s *sdkReply) read(n *doc.Node) bool {
	object, kind := n.At("object").AsText(), n.At("type").AsText()
	switch {
	case strings.HasPrefix(object, "chat.completion"):
		s.readCompletion(n)
	case object == "response":
		s.readResponse(n)
	case strings.HasPrefix(kind, "response.") && n.At("sequence_number") != nil:
		s.readResponseEvent(kind, n)
	case roleOf(n) == "tool" && n.At("tool_call_id") != nil && len(s.calls.calls) > 0:
		s.calls.setResult(n.At("tool_call_id"), n.At("content"))
	case roleOf(n) == "assistant":
		s.readMessage(n)
	case isTalk(n):
		s.readTalk(n.Items)
	case isTalk(n.At("messages")): // the state of a LangGraph graph
		s.readTalk(n.At("messages").Items)
		s.replaceText(firstOf(n, "structured_response", "structuredResponse"))
	default:
		return s.readAnthropicEvent(kind, n)
	}
	return true
}

// roleOf returns "user", "assistant" or "tool" for a message, and else "".
func roleOf(n *doc.Node) string {
	if n.Get("content") == nil && n.Get("tool_calls") == nil {
		return ""
	}
	switch cmp.Or(n.At("role"), n.At("type")).AsText() {
	case "assistant", "ai", "AIMessageChunk":
		return "assistant"
	case "tool":
		return "tool"
	case "user", "human":
		isResult := func(block doc.Node) bool { return block.At("type").AsText() == "tool_result" }
		if slices.ContainsFunc(n.At("content").AsList(), isResult) {
			return "tool"
		}
		return "user"
	}
	return ""
}

// isTalk reports whether a value is a list of messages that ends in the system's.
func isTalk(n *doc.Node) bool {
	if !n.Is(doc.List) || len(n.Items) == 0 {
		return false
	}
	last := &n.Items[len(n.Items)-1]
	return roleOf(last) == "assistant" || roleOf(last) == "tool" || isCallItem(last)
}

// isCallItem reports whether a value is a call or its output among the items of the Responses API.
func isCallItem(n *doc.Node) bool {
	kind := strings.TrimSuffix(n.At("type").AsText(), "_output")
	return strings.HasSuffix(kind, "_call") && cmp.Or(n.At("call_id"), n.At("status")) != nil
}

// readTalk reads what came after the user's last message. The rest is the history of earlier turns.
func (s *sdkReply) readTalk(messages []doc.Node) {
	start := len(messages)
	for start > 0 && roleOf(&messages[start-1]) != "user" {
		start--
	}
	for i := start; i < len(messages); i++ {
		switch m := &messages[i]; {
		case roleOf(m) == "assistant":
			s.endMessage()
			s.readMessage(m)
		case isCallItem(m), m.At("type").AsText() == "reasoning":
			s.readItems(messages[i : i+1])
		case m.At("tool_call_id") != nil:
			s.calls.setResult(m.At("tool_call_id"), m.At("content"))
		case roleOf(m) == "tool":
			for _, block := range m.At("content").AsList() {
				s.calls.setResult(block.At("tool_use_id"), block.At("content"))
			}
		}
	}
}

// endMessage keeps the text so far as something said before the answer.
func (s *sdkReply) endMessage() {
	if s.text.Len() > 0 {
		s.reply.Interim = append(s.reply.Interim, s.text.String())
		s.text.Reset()
	}
}

func (s *sdkReply) replaceText(output *doc.Node) {
	if output != nil {
		s.text.Reset()
		s.text.WriteString(output.AsText())
	}
}

func (s *sdkReply) readCompletion(n *doc.Node) {
	if s.calling && (addsToAnswer(n) || firstChoice(n).At("message") != nil) {
		s.usageBefore, s.calling = s.reply.Usage, false
		s.calls.forgetIDs()
	}
	for _, choice := range n.At("choices").AsList() {
		if index := choice.At("index").AsText(); index == "0" || index == "" {
			s.readMessage(firstOf(&choice, "message", "delta"))
			s.readStop(choice.At("finish_reason"))
			s.calling = s.calling || choice.At("finish_reason").AsText() == "tool_calls"
		}
	}
	if n.At("usage") != nil { // some servers repeat the sum so far in each chunk
		s.reply.Usage = s.usageBefore
		s.addUsage(n.At("usage"))
	}
}

func (s *sdkReply) readResponseEvent(kind string, n *doc.Node) {
	switch kind {
	case "response.output_text.delta":
		s.unfinishedText.WriteString(n.At("delta").AsText())
	case "response.output_item.done":
		if item := n.At("item"); strings.HasSuffix(item.At("type").AsText(), "_call") {
			s.unfinishedItems = append(s.unfinishedItems, *item)
		}
	case "response.completed", "response.incomplete", "response.failed":
		s.unfinishedText.Reset()
		s.unfinishedItems = nil
		s.readResponse(n.At("response"))
	}
}

// readResponse reads a response of the Responses API, or a result of the Agents SDK.
func (s *sdkReply) readResponse(n *doc.Node) {
	s.readItems(n.At("output").AsList())
	s.replaceText(n.At("final_output"))
	s.readStop(n.At("incomplete_details", "reason"))
	s.addUsage(n.At("usage"))
	s.failure = n.At("error", "message").AsText()
}

func (s *sdkReply) readItems(items []doc.Node) {
	for _, item := range items {
		id := firstOf(&item, "call_id", "callId", "id")
		switch kind := item.At("type").AsText(); {
		case kind == "message":
			s.endMessage()
			s.readMessage(&item)
		case kind == "reasoning":
			for _, part := range item.At("summary").AsList() {
				s.reasoning.WriteString(part.At("text").AsText())
			}
		case strings.HasSuffix(kind, "_call"):
			name := cmp.Or(item.At("name").AsText(), strings.TrimSuffix(kind, "_call"))
			s.addCall(id, name, cmp.Or(firstOf(&item, argumentKeys...), item.At("action")), item.At("output"))
		case strings.HasSuffix(kind, "_call_output") || kind == "function_call_result":
			s.calls.setResult(id, cmp.Or(item.At("output", "text"), item.At("output")))
		}
	}
}

// readMessage reads one of the assistant's messages, or a chunk of one.
func (s *sdkReply) readMessage(m *doc.Node) {
	// LangChain has a call in tool_calls, and may have it again among the blocks.
	s.readBlocks(m.At("content"), m.Get("tool_calls") == nil)
	s.readRefusal(cmp.Or(m.At("refusal"), m.At("additional_kwargs", "refusal")))
	s.reasoning.WriteString(m.At("reasoning_content").AsText())
	if !s.calls.addLangChains(m) {
		for _, call := range slices.Concat(m.At("tool_calls").AsList(), m.At("invalid_tool_calls").AsList()) {
			s.readCall(&call)
		}
	}
	s.readStop(cmp.Or(m.At("stop_reason"), firstOf(m.At("response_metadata"), "finish_reason", "stop_reason")))
	s.addUsage(firstOf(m, "usage_metadata", "usage"))
}

func (s *sdkReply) readBlocks(content *doc.Node, withCalls bool) {
	for _, block := range content.AsList() {
		switch kind := block.At("type").AsText(); {
		case block.Scalar():
			s.text.WriteString(block.AsText())
		case kind == "text" || kind == "output_text" || kind == "text_delta":
			s.text.WriteString(block.At("text").AsText())
		case kind == "thinking" || kind == "thinking_delta" || kind == "reasoning":
			s.reasoning.WriteString(firstOf(&block, "thinking", "reasoning").AsText())
		case kind == "refusal":
			s.readRefusal(block.At("refusal"))
		case strings.HasSuffix(kind, "tool_use") && withCalls:
			s.readCall(&block)
		}
	}
}

// readAnthropicEvent reports whether n is an event of a stream of Anthropic's.
func (s *sdkReply) readAnthropicEvent(kind string, n *doc.Node) bool {
	switch block := n.At("content_block"); kind {
	case "message_start":
		// Only its usage: the JavaScript SDK goes on to gather the whole answer in this very object.
		s.usageBefore = s.reply.Usage
		s.addUsage(n.At("message", "usage"))
	case "content_block_start":
		if strings.HasSuffix(block.At("type").AsText(), "tool_use") {
			s.readCall(block)
		}
	case "content_block_delta":
		s.readBlocks(n.At("delta"), false)
		if n.At("delta", "partial_json") != nil {
			s.calls.add(n, goesOn)
		}
	case "message_delta":
		s.readStop(n.At("delta", "stop_reason"))
		s.reply.Usage.Output = s.usageBefore.Output + usageIn(n.At("usage")).Output // the sum so far
	case "content_block_stop", "message_stop":
	default:
		// The Python SDK's own events, which repeat the deltas.
		return kind != "" && cmp.Or(n.Get("snapshot"), n.Get("signature")) != nil
	}
	return true
}

// readCall reads a call or, if it has an index, a piece of one.
func (s *sdkReply) readCall(n *doc.Node) {
	if n.At("index") != nil {
		s.calls.add(n, goesOn)
		return
	}
	function := cmp.Or(firstOf(n, "function", "custom"), n)
	s.addCall(n.At("id"), function.At("name").AsText(), firstOf(function, "args", "arguments", "input"), nil)
}

// addCall adds a call that is whole, under the id that its result will have.
func (s *sdkReply) addCall(id *doc.Node, name string, args, result *doc.Node) {
	call := s.calls.begin(id.AsText(), name, "")
	call.result = jsonOf(result)
	if args != nil {
		call.addArguments(args)
	}
}

func (s *sdkReply) readRefusal(words *doc.Node) {
	if words.AsText() != "" {
		s.text.WriteString(words.AsText())
		s.reply.Blocked = "refusal"
	}
}

func (s *sdkReply) readStop(reason *doc.Node) {
	switch why := reason.AsText(); why {
	case "length", "max_tokens", "max_output_tokens":
		s.reply.Truncated = true
	case "content_filter", "refusal":
		s.reply.Blocked = why
	}
}

func (s *sdkReply) addUsage(n *doc.Node) { s.reply.Usage = s.reply.Usage.Plus(usageIn(n)) }

// usageIn takes what is no count of tokens for 0.
func usageIn(n *doc.Node) Usage { return readUsage(new(doc.Decoder), n) }

// finish returns the reply. It cannot show what the function retrieved, or the state that it left.
func (s *sdkReply) finish() (Reply, error) {
	s.readItems(s.unfinishedItems)
	if s.unfinishedText.Len() > 0 {
		s.endMessage()
		s.text.WriteString(s.unfinishedText.String())
	}
	reply := s.reply
	reply.Output, reply.Reasoning = s.text.String(), s.reasoning.String()
	reply.Unseen = []Part{PartContext, PartState}
	for _, call := range s.calls.calls {
		call.hasArgs = true // an SDK leaves out only those that are empty
	}
	s.calls.addTo(&reply)
	if s.failure != "" {
		return reply, errors.New(s.failure)
	}
	return reply, nil
}

// within returns a reply whose output was an SDK's value. What the reply itself says goes first.
func (s *sdkReply) within(outer Reply) (Reply, error) {
	inner, err := s.finish()
	outer.Output = inner.Output
	outer.Reasoning = cmp.Or(outer.Reasoning, inner.Reasoning)
	outer.Blocked = cmp.Or(outer.Blocked, inner.Blocked)
	outer.Usage = cmp.Or(outer.Usage, inner.Usage)
	outer.Truncated = outer.Truncated || inner.Truncated
	outer.Interim = slices.Concat(outer.Interim, inner.Interim)
	if len(outer.ToolCalls) == 0 {
		outer.ToolCalls = inner.ToolCalls
	}
	return outer, err
}
