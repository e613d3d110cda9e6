package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// streamedCalls gathers the tool calls that a service reports in events of their own, often in pieces.
// Passed over, they would pass a never.
type streamedCalls struct {
	calls     []*streamedCall
	mentioned bool // some event was about a call, with or without its name

	byID    map[string]*streamedCall
	byIndex map[string]*streamedCall   // under "" is the latest
	running map[string][]*streamedCall // by tool, those that no event has ended by name
}

type streamedCall struct {
	name    string
	args    []byte
	hasArgs bool // though they may be empty
	mayHide bool // as in mayHideArguments
	result  doc.JSON
}

// isAboutCall reports whether an event's label, its name and type, is that of a tool call or its result.
func isAboutCall(label string) bool {
	label = strings.ReplaceAll(label, "-", "_")
	return slices.Contains(strings.Fields(label), "tool") || containsAny(label, "function_call", "toolcall",
		"tool_call", "tool_use", "tool_input", "tool_output", "tool_start", "tool_end", "tool_result")
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// take reads an event, and reports whether it was about calls.
func (s *streamedCalls) take(label string, root *doc.Node) bool {
	chatCalls := firstChoice(root).At("delta", "tool_calls")
	item := root.Either("content_block", "item") // of Anthropic's events, and of the Responses API's
	switch kind := item.At("type").AsText(); {
	case chatCalls.Is(doc.List) && len(chatCalls.Items) > 0 && chatCalls.Items[0].At("function") != nil:
		for i := range chatCalls.Items {
			s.add(&chatCalls.Items[i], false)
		}
		chatCalls.Items = nil // or each piece would be read again, as a whole call
	case strings.HasSuffix(kind, "_call") && item.At("name") == nil: // a provider's own tool, such as a web search
		item.Put([]string{"name"}, doc.Node{Kind: doc.Text, Text: strings.TrimSuffix(kind, "_call")})
		s.add(item, false)
	case strings.HasSuffix(kind, "_call"), strings.HasSuffix(kind, "tool_use"):
		s.add(item, false)
	case root.At("delta", "partial_json") != nil:
		s.add(root, false)
	case isAboutCall(label) && root.Get("tool_calls") == nil:
		parts := []doc.Node{*root}
		if root.Is(doc.List) {
			parts = root.Items
		}
		for i := range parts {
			s.add(&parts[i], containsAny(label, "result", "output", "_end", "-end", "done", "complete"))
		}
	default:
		return false
	}
	return true
}

// add takes what an event says of one call. It may say that at its top, or one level down.
func (s *streamedCalls) add(n *doc.Node, isReturn bool) {
	s.mentioned = true
	inner := n.Either("function", "data", "tool_call", "toolCall", "delta")
	find := func(keys ...string) *doc.Node { return cmp.Or(firstOf(n, keys...), firstOf(inner, keys...)) }
	id := find("toolCallId", "tool_call_id", "tool_use_id", "item_id", "id", "call_id", "run_id").AsText()
	var name string
	if named := find("toolName", "toolCallName", "tool_name", "name", "tool"); named.Is(doc.Text) {
		name = named.Text
	}
	call := s.callFor(id, name, n.At("index").AsText(), isReturn)
	if call == nil {
		return
	}
	call.result = cmp.Or(jsonOf(find("result", "output")), call.result)
	call.mayHide = call.mayHide || !isReturn && mayHideArguments(n)
	piece := cmp.Or(find("partial_json", "inputTextDelta", "argsTextDelta"), n.At("delta"))
	if piece.Is(doc.Text) && !isReturn {
		call.args, call.hasArgs = append(call.args, piece.Text...), true
	} else if args := find(argumentKeys...); args != nil {
		call.addArguments(args)
	}
}

// callFor returns the call that an event continues or begins, or nil if it names none and follows none.
func (s *streamedCalls) callFor(id, name, index string, isReturn bool) *streamedCall {
	if call := s.byID[id]; id != "" && call != nil && (name == "" || name == call.name) {
		return call
	}
	if name == "" {
		return cmp.Or(s.byIndex[index], s.byIndex[""])
	}
	if waiting := s.running[name]; isReturn && len(waiting) > 0 {
		s.running[name] = waiting[1:]
		return waiting[0]
	}
	if s.byID == nil {
		s.byID, s.byIndex = map[string]*streamedCall{}, map[string]*streamedCall{}
		s.running = map[string][]*streamedCall{}
	}
	call := &streamedCall{name: name}
	s.calls = append(s.calls, call)
	s.byID[id], s.byIndex[index], s.byIndex[""] = call, call, call
	if !isReturn {
		s.running[name] = append(s.running[name], call)
	}
	return call
}

// forgetIDs is for the start of another call of the model, which may number its tool calls anew.
func (s *streamedCalls) forgetIDs() { clear(s.byID) }

// addArguments takes a mapping for all of the arguments, and a text for a piece unless it repeats them.
func (c *streamedCall) addArguments(args *doc.Node) {
	c.hasArgs = true
	switch {
	case args.Is(doc.Text) && args.Text != string(c.args):
		c.args = append(c.args, args.Text...)
	case len(args.Items) > 0:
		c.args = []byte(args.JSON())
	}
}

// addTo adds the calls to a reply, but for the tools whose calls the service has also listed as tool_calls.
func (s *streamedCalls) addTo(r *Reply) {
	listed := map[string]bool{}
	for _, call := range r.ToolCalls {
		listed[call.Name] = true
	}
	for _, call := range s.calls {
		if listed[call.name] {
			continue
		}
		whole := ToolCall{Name: call.name, Result: call.result}
		if call.hasArgs {
			whole.Args = unwrapArguments(doc.Quote(string(call.args)))
		} else if call.mayHide {
			r.markUnseen(PartArguments)
		}
		r.ToolCalls = append(r.ToolCalls, whole)
	}
	if s.mentioned && len(r.ToolCalls) == 0 {
		r.markUnseen(PartToolCalls)
	}
}
