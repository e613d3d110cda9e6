package chat

import (
	"cmp"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Reply is what an assistant said and did.
type Reply struct {
	Text       string
	Calls      []Call
	Incomplete bool // it also holds an image, a sound, a file, or a call that cannot be read
}

// Call is a call of a tool.
type Call struct {
	Name string
	Args doc.JSON // a mapping with values, or ""
}

// ReadReply finds the assistant's last message in a model's response, a result of LangChain's, or a list of messages.
func ReadReply(n *doc.Node) (reply Reply, ok bool) {
	messages := replyMessages(n)
	for i := range messages {
		message := &messages[i]
		body := cmp.Or(message.At("message"), message.At("kwargs"), message.At("data"), message)
		role, content := Message(message)
		switch {
		case isCall(*message): // the Responses API has them beside the messages
			ok = true
			reply.addCalls(messages[i : i+1])
		case role == set.RoleUser:
			reply, ok = Reply{}, false
		case role == set.RoleAssistant && (content != nil || body.At("tool_calls") != nil || body.Get("content") != nil):
			ok = true
			text, media := Text(Parts(content))
			reply.Text = text
			reply.Incomplete = reply.Incomplete || media
			reply.addCalls(body.Either("tool_calls", "function_call").AsList())
			if body.At("tool_calls") == nil { // LangChain has Anthropic's in both places
				reply.addCalls(lists.Keep(content.AsList(), isCall))
			}
		}
	}
	return reply, ok
}

func replyMessages(n *doc.Node) []doc.Node {
	for _, key := range []string{"choices", "generations", "candidates"} {
		for first := n.At(key); first.Is(doc.List) && len(first.Items) > 0; {
			first = &first.Items[0]
			if message := cmp.Or(first.At("message"), first.At("content")); message.Is(doc.Mapping) {
				return []doc.Node{*message}
			}
		}
	}
	if n.At("object").AsText() == "response" {
		return n.At("output").AsList()
	}
	return cmp.Or(n.At("messages"), n).AsList()
}

func isCall(n doc.Node) bool {
	kind := n.At("type").AsText()
	return kind == "function_call" || kind == "tool_use" || n.Either("functionCall", "function_call").At("args") != nil
}

func (r *Reply) addCalls(nodes []doc.Node) {
	calls, ok := ReadCalls(nodes)
	r.Calls = append(r.Calls, calls...)
	r.Incomplete = r.Incomplete || !ok
}

// ReadCalls reads tool calls as any API or library writes them. ok is false if one has no name, or arguments that are
// no mapping.
func ReadCalls(nodes []doc.Node) (calls []Call, ok bool) {
	ok = true
	for i := range nodes {
		n := &nodes[i]
		if inner := n.Either("function", "functionCall", "function_call"); inner.Is(doc.Mapping) {
			n = inner
		}
		call := Call{Name: n.Either("name", "function").AsText()}
		args := n.Either("args", "arguments", "input", "input_parameters", "inputParameters").Unpacked()
		if len(args.Members()) > 0 {
			call.Args = args.JSON()
		}
		ok = ok && call.Name != "" && (args == nil || args.Is(doc.Mapping))
		if call.Name != "" {
			calls = append(calls, call)
		}
	}
	return calls, ok
}
