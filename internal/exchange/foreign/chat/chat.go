// Package chat reads conversations as model APIs and tracing libraries write them.
package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Prompt is a conversation up to the user's last message.
type Prompt struct {
	Input   doc.JSON // "" if no user said anything
	History []set.Message
	Media   bool // a user's message held an image, a sound or a file, which is left out
	Steps   bool // a message was a tool's, or had no known role, and is left out
	Trailer bool // messages with text followed the user's last, and are left out
}

// Read finds the prompt in a list of messages, a request that holds one, plain
// text or a mapping of named values. Any of them may be JSON inside a string.
func Read(n *doc.Node) Prompt {
	n = n.Unpacked()
	if messages := Find(n); messages != nil {
		return Split(messages)
	}
	switch {
	case n.Is(doc.List) && len(n.Items) == 1:
		return Read(&n.Items[0])
	case n.Is(doc.Mapping):
		return named(n)
	}
	return plain(n)
}

func plain(n *doc.Node) Prompt {
	if strings.TrimSpace(n.AsText()) == "" || n.Kind == doc.List && len(n.Items) == 0 {
		return Prompt{}
	}
	return Prompt{Input: doc.Quote(n.AsText())}
}

// named reads a function's arguments. A single text is the input by itself.
func named(n *doc.Node) Prompt {
	if args, kwargs := n.At("args"), n.At("kwargs"); len(n.Items) == 2 && args.Is(doc.List) && kwargs.Is(doc.Mapping) {
		switch {
		case len(args.Items) == 0:
			return Read(kwargs)
		case len(args.Items) == 1 && len(kwargs.Items) == 0:
			return Read(args)
		}
	}
	switch {
	case len(n.Items) == 0:
		return Prompt{}
	case len(n.Items) == 1 && n.Items[0].Scalar():
		return plain(&n.Items[0])
	}
	return Prompt{Input: n.JSON()}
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
	for _, key := range []string{"messages", "contents", "conversations", "conversation", "input", "request", "body", "kwargs"} {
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

func isMessage(n doc.Node) bool {
	role, content := open(&n)
	return role != "" && content != nil
}

// open returns who sent a message, and its content. A tool has no role.
func open(n *doc.Node) (set.Role, *doc.Node) {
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

// Split makes the user's last message the input, and the messages before it the
// history. Tool calls and their results are the system's own steps, and are left out.
func Split(nodes []doc.Node) Prompt {
	var p Prompt
	var messages []set.Message
	last := -1
	for i := range nodes {
		role, content := open(&nodes[i])
		if example, ok := strings.CutPrefix(nodes[i].At("name").AsText(), "example_"); ok && role == set.RoleSystem {
			role = cmp.Or(roleOf(example), role)
		}
		text, media := Content(content)
		p.Media, p.Steps = p.Media || role == set.RoleUser && media, p.Steps || role == ""
		if role == "" || strings.TrimSpace(text) == "" && (!media || role != set.RoleUser) {
			continue
		}
		if role == set.RoleUser {
			last = len(messages)
		}
		messages = append(messages, set.Message{Role: role, Content: text})
	}
	if last < 0 {
		p.History = messages
		return p
	}
	p.Input, p.History, p.Trailer = doc.Quote(messages[last].Content), messages[:last], last+1 < len(messages)
	return p
}

// Content returns the text of a message's content, which is text or typed parts,
// and whether it has parts that are neither text nor a tool's or a model's own.
func Content(content *doc.Node) (text string, media bool) {
	if content.Is(doc.Text) && strings.HasPrefix(content.Text, `[{"`) { // indexed attributes hold the parts as JSON
		if parts := content.Unpacked(); parts.Is(doc.List) && slices.ContainsFunc(parts.Items, isPart) {
			content = parts
		}
	}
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
	return kind == "text" && n.At("text") != nil || kind == "tool_result" || kind == "tool_use" || kind == "image_url"
}

func isMedia(part *doc.Node) bool {
	switch strings.TrimPrefix(part.At("type").AsText(), "input_") {
	case "image", "image_url", "audio", "video", "file", "document", "blob", "uri":
		return true
	}
	return part.Either("inline_data", "inlineData", "file_data", "fileData") != nil
}
