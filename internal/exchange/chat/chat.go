// Package chat reads conversations as model APIs and tracing libraries write them.
package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Prompt is a conversation up to the user's last message.
type Prompt struct {
	Input   doc.JSON // "" if no user said anything
	History []set.Message

	// What was left out.
	HadMedia    bool // an image, a sound or a file in a user's message
	HadTools    bool // a message that is a tool's, or has no known role
	HadTrailing bool // messages with text after the user's last
	HadEarlier  bool // the request goes on from messages that the provider stored
}

// Dialogue returns the history less the system prompt, which belongs to the system that ran: the next has its own.
func (p Prompt) Dialogue() []set.Message {
	return lists.Keep(p.History, func(m set.Message) bool { return m.Role != set.RoleSystem })
}

// Read finds the prompt in a list of messages, a request that holds one, plain text or a mapping of named values,
// such as a function's arguments. Any of them may be JSON inside a string.
func Read(n *doc.Node) Prompt {
	n = n.Unpacked()
	if messages := Find(n); messages != nil {
		p := Split(messages)
		request := cmp.Or(n.Either("request", "body", "kwargs").Unpacked(), n)
		p.HadEarlier = request.Either("previous_response_id") != nil
		return p
	}
	args, kwargs := n.At("args"), n.At("kwargs")
	isCall := len(n.Members()) == 2 && args.Is(doc.List) && kwargs.Is(doc.Mapping)
	switch {
	case n == nil || !n.Scalar() && len(n.Items) == 0:
		return Prompt{}
	case n.Kind == doc.List && len(n.Items) == 1:
		return Read(&n.Items[0])
	case isCall && len(args.Items) == 0:
		return Read(kwargs)
	case isCall && len(args.Items) == 1 && len(kwargs.Items) == 0:
		return Read(args)
	case n.Kind == doc.Mapping && len(n.Items) == 1 && n.Items[0].Scalar(): // a lone value is the input by itself
		n = &n.Items[0]
	case n.Kind == doc.Mapping:
		return Prompt{Input: n.JSON()}
	}
	if strings.TrimSpace(n.AsText()) == "" {
		return Prompt{}
	}
	return Prompt{Input: doc.Quote(n.AsText())}
}

// Find returns the messages that n is or holds, or nil.
func Find(n *doc.Node) []doc.Node {
	if n.Is(doc.List) {
		if len(n.Items) == 1 && n.Items[0].Kind == doc.List { // LangChain sends a batch of one
			return Find(&n.Items[0])
		}
		if slices.ContainsFunc(n.Items, isMessage) {
			return n.Items
		}
		return nil
	}
	if isTextRequest(n) {
		message := doc.Node{Kind: doc.Mapping}
		message.Put([]string{"role"}, doc.Node{Kind: doc.Text, Text: string(set.RoleUser)})
		message.Put([]string{"content"}, *n.At("input"))
		return []doc.Node{message}
	}
	keys := []string{"messages", "contents", "conversations", "conversation", "input", "request", "body", "kwargs"}
	for _, key := range keys {
		if member := n.At(key); member != nil {
			if messages := Find(member.Unpacked()); messages != nil {
				return messages
			}
		}
	}
	if n != nil && isMessage(*n) {
		return []doc.Node{*n}
	}
	return nil
}

// isTextRequest recognises a request to the Responses API whose input is text. Where no key says that it is a
// request, it must hold nothing but the API's parameters: a row of a sheet may have an input and a model too.
func isTextRequest(n *doc.Node) bool {
	model := n.At("model").AsText()
	if !n.At("input").Is(doc.Text) || model == "" || strings.Contains(model, "embed") {
		return false
	}
	parameters := strings.Fields(`model input instructions previous_response_id conversation prompt tools tool_choice
		parallel_tool_calls max_tool_calls temperature top_p top_logprobs max_output_tokens reasoning text truncation
		store stream stream_options background include metadata user safety_identifier prompt_cache_key service_tier`)
	isOther := func(member doc.Node) bool { return !slices.Contains(parameters, member.Key) }
	return slices.Contains([]string{"request", "body", "kwargs"}, n.Key) || n.At("instructions") != nil ||
		!slices.ContainsFunc(n.Items, isOther)
}

func isMessage(n doc.Node) bool {
	role, content := Message(&n)
	return role != "" && content != nil
}

// Message returns who sent a message, and its content. A tool has no role.
func Message(n *doc.Node) (set.Role, *doc.Node) {
	if n.Is(doc.List) && len(n.Items) == 2 { // LangChain's ("user", "text")
		return roleOf(n.Items[0].AsText()), &n.Items[1]
	}
	body := cmp.Or(n.At("message"), n.At("kwargs"), n.At("data"), n)
	if !body.Is(doc.Mapping) {
		body = n
	}
	name := cmp.Or(body.Either("role", "from", "type"), n.At("type")).AsText()
	if class := n.At("id").AsList(); name == "constructor" && len(class) > 0 {
		name = strings.TrimSuffix(class[len(class)-1].Text, "Message")
	}
	return roleOf(name), body.Either("content", "parts", "contents", "value", "text")
}

func roleOf(name string) set.Role {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "user", "human":
		return set.RoleUser
	case "assistant", "ai", "model", "gpt":
		return set.RoleAssistant
	case "system", "developer":
		return set.RoleSystem
	}
	return ""
}

// Split returns the prompt of some messages. Tool calls and their results are the system's own steps, and are left out.
func Split(nodes []doc.Node) Prompt {
	var messages []set.Message
	var hadMedia, hadTools bool
	for i := range nodes {
		role, content := Message(&nodes[i])
		if example, ok := strings.CutPrefix(nodes[i].At("name").AsText(), "example_"); ok && role == set.RoleSystem {
			role = cmp.Or(roleOf(example), role) // OpenAI's way to write few-shot turns
		}
		text, media := Text(Parts(content))
		media = media && role == set.RoleUser
		hadMedia = hadMedia || media
		hadTools = hadTools || role == ""
		if role != "" && (media || strings.TrimSpace(text) != "") {
			messages = append(messages, set.Message{Role: role, Content: text})
		}
	}
	p := PromptOf(messages)
	p.HadMedia, p.HadTools = hadMedia, hadTools
	return p
}

// PromptOf makes the user's last message the input, and the messages before it the history.
func PromptOf(messages []set.Message) Prompt {
	for i, message := range slices.Backward(messages) {
		if message.Role == set.RoleUser {
			return Prompt{Input: doc.Quote(message.Content), History: messages[:i], HadTrailing: i+1 < len(messages)}
		}
	}
	return Prompt{History: messages}
}

// Parts returns a message's content, or the typed parts that it holds as JSON text, as the attributes of a span do.
func Parts(content *doc.Node) *doc.Node {
	if content.Is(doc.Text) && strings.HasPrefix(content.Text, `[{"`) {
		if parts := content.Unpacked(); slices.ContainsFunc(parts.Items, isPart) {
			return parts
		}
	}
	return content
}

// Text returns the text of a message's content, which is text or typed parts, and whether it has an image, a sound
// or a file.
func Text(content *doc.Node) (text string, media bool) {
	var texts []string
	for _, item := range content.AsList() {
		part := cmp.Or(item.At("message_content"), &item)
		switch kind := part.At("type").AsText(); {
		case item.Scalar():
			texts = append(texts, item.AsText())
		case isMedia(part):
			media = true
		case kind == "" && part.At("thought") == nil || kind == "text" || strings.HasSuffix(kind, "_text"):
			if text := part.Either("text", "content"); text != nil {
				texts = append(texts, text.AsText())
			}
		}
	}
	return strings.Join(texts, "\n"), media
}

func isPart(n doc.Node) bool {
	kind := n.At("type").AsText()
	return kind == "text" && n.At("text") != nil || kind == "tool_result" || kind == "tool_use" || isMedia(&n)
}

func isMedia(part *doc.Node) bool {
	switch strings.TrimPrefix(part.At("type").AsText(), "input_") {
	case "image", "image_url", "audio", "video", "file", "document", "blob", "uri":
		return true
	}
	return part.Either("inline_data", "inlineData", "file_data", "fileData") != nil
}

// Write returns a case's history and input as a JSON list of messages.
func Write(c *set.Case) doc.JSON {
	messages, _ := doc.Marshal(slices.Concat(c.History, system.InputRequest(c.Input).Messages)) // text always marshals
	return messages
}
