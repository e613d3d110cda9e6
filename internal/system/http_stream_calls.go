package system

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// streamedCalls gathers the tool calls that a service reports in events of their own, often in pieces.
// Passed over, they would pass a never. A stream may tell of one call in both ways.
type streamedCalls struct {
	asked joinedCalls // in the events of a model
	run   joinedCalls // in those of the app that runs the tools
}

// isAboutCall reports whether an event's label, its name and type, is that of a tool call or its result.
func isAboutCall(label string) bool {
	label = strings.ReplaceAll(label, "-", "_")
	return slices.Contains(strings.Fields(label), "tool") || containsAny(label, "function_call", "toolcall",
		"tool_call", "tool_use", "tool_input", "tool_output", "tool_start", "tool_end", "tool_result", "tool_error")
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// take reads an event, and reports whether it was about calls. chunk is LangChain's in it, or nil.
func (s *streamedCalls) take(label string, root, chunk *doc.Node) bool {
	chatCalls := firstChoice(root).At("delta", "tool_calls")
	item := root.Either("content_block", "item") // of Anthropic's events, and of the Responses API's
	switch kind := item.At("type").AsText(); {
	case chatCalls.Is(doc.List) && len(chatCalls.Items) > 0 && chatCalls.Items[0].At("function") != nil:
		for i := range chatCalls.Items {
			s.asked.add(&chatCalls.Items[i], goesOn)
		}
		chatCalls.Items = nil // or each piece would be read again, as a whole call
	case s.asked.addLangChains(chunk):
		chunk.Put([]string{"tool_calls"}, doc.Node{}) // a guess from this piece alone
	case strings.HasSuffix(kind, "_call"), strings.HasSuffix(kind, "tool_use"):
		if item.At("name") == nil { // a provider's own tool, such as a web search
			item.Put([]string{"name"}, doc.Node{Kind: doc.Text, Text: strings.TrimSuffix(kind, "_call")})
		}
		s.asked.add(item, goesOn)
	case root.At("delta", "partial_json") != nil, strings.Contains(label, "response.function_call_arguments"):
		s.asked.add(root, goesOn)
	case isAboutCall(label) && root.Get("tool_calls") == nil:
		for _, part := range root.AsList() {
			s.run.add(&part, stageOf(label, &part))
		}
		s.run.mentioned = s.run.mentioned || !root.Is(doc.List)
	default:
		return false
	}
	return true
}

func stageOf(label string, event *doc.Node) callStage {
	switch {
	case containsAny(label, "result", "output", "tool_end", "tool_error"), event.At("tool_call_id") != nil &&
		slices.Contains(strings.Fields(label), "tool"):
		return returned
	case containsAny(label, "_end", "-end", "done", "complete"):
		return ends
	}
	return goesOn
}

// addTo gives a reply the calls.
func (s *streamedCalls) addTo(r *Reply) {
	s.asked.addTo(r)
	s.run.addTo(r)
	if (s.asked.mentioned || s.run.mentioned) && len(r.ToolCalls) == 0 {
		r.markUnseen(PartToolCalls)
	}
}
