package system

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
)

// chat is a conversation as a model's API takes it. Unlike a Request's messages,
// it has the tool calls and their results, with the provider's signatures.
type chat struct {
	system   string
	messages []doc.JSON
	tools    []provider.Tool // with those of MCP servers; nil if there are only the definition's
}

func (m *model) textMessage(role set.Role, text string) doc.JSON {
	return m.api.Message(provider.Message{Role: string(role), Text: text})
}

// answer calls the model, and the tools that it asks for, until it has answered the latest message.
func (m *model) answer(ctx context.Context, c *conversation) (reply Reply, _ error) {
	if err := m.addUserMessage(c); err != nil {
		return Reply{}, external{err}
	}
	if c.turn == 1 {
		if err := m.tools.connect(ctx, c); err != nil {
			return Reply{}, err
		}
	}
	if m.tools.worker != nil {
		reply.State = c.request.State
	}
	maxSteps := cmp.Or(m.spec.MaxSteps, defaultMaxSteps)
	for range maxSteps {
		s, err := m.call(ctx, c.chat, c.request.Schema)
		reply.addStep(s)
		if err != nil {
			return reply, err
		}
		if err := incomplete(s.Step); err != nil {
			return reply, err
		}
		if len(s.Calls) == 0 && s.Ending != provider.Paused {
			if strings.TrimSpace(s.Text) != "" { // APIs refuse an empty message
				c.chat.messages = append(c.chat.messages, s.Messages...)
			}
			return reply, nil
		}
		// Once a call is left unanswered, no API takes another message.
		unserved := slices.ContainsFunc(s.Calls, func(call provider.Call) bool { return !m.tools.serves(c, call.Name) })
		if unserved || s.Ending == provider.Blocked {
			c.ended = true
			return reply, nil
		}
		c.chat.messages = append(c.chat.messages, s.Messages...)
		if err := m.serveCalls(ctx, c, s.Calls, &reply); err != nil {
			return reply, err
		}
	}
	return reply, fmt.Errorf("the model was still calling tools after %d steps (max_steps)", maxSteps)
}

// addUserMessage brings the chat up to date. Only the first turn goes through the templates.
func (m *model) addUserMessage(c *conversation) error {
	if len(c.chat.messages) > 0 {
		c.chat.messages = append(c.chat.messages, m.textMessage(set.RoleUser, c.request.Input.Text()))
		return nil
	}
	system, messages, err := m.prompts.render(c.templateRequest())
	c.chat.system, c.chat.messages = system, mapped(messages, m.api.Message)
	return err
}

// addStep keeps the last text of the turn as its output, since a model may end in
// silence after a tool's result. It also unwraps the arguments of the step's calls.
func (r *Reply) addStep(s step) {
	next := Reply{
		Output: s.Text, Reasoning: s.Reasoning, Usage: s.Usage, Cost: s.Cost,
		LatencyMS: s.latencyMS, FirstTokenMS: s.firstTokenMS, Truncated: s.Ending == provider.CutOff,
	}
	switch {
	case strings.TrimSpace(r.Output) == "":
	case strings.TrimSpace(s.Text) == "":
		next.Output = r.Output
	default:
		next.Interim = []string{r.Output}
	}
	if s.Ending == provider.Blocked {
		next.Blocked = s.Reason
		s.Calls = nil // no app would carry them out, so they cannot meet a condition
	}
	for i, call := range s.Calls {
		s.Calls[i].Args = cmp.Or(unwrapArguments(call.Args), "{}")
	}
	for _, call := range slices.Concat(s.Served, s.Calls) {
		next.ToolCalls = append(next.ToolCalls, ToolCall{Name: call.Name, Args: call.Args})
	}
	next.Events = slices.Repeat([]Event{{Kind: Called}}, len(s.Served))
	if strings.TrimSpace(s.Text) != "" {
		next.Events = append(next.Events, Event{Kind: Said})
	}
	next.Events = append(next.Events, slices.Repeat([]Event{{Kind: Called}}, len(s.Calls))...)
	r.add(next)
}

// incomplete is the error of a step that was stopped before any answer, or that lost a part
// of it, such as a malformed call.
func incomplete(s provider.Step) error {
	const fix = "raise max_tokens, max_completion_tokens, max_output_tokens or maxOutputTokens in params"
	switch {
	case s.Ending == provider.Failed:
		return fmt.Errorf("the model stopped without a whole answer (%s)", s.Reason)
	case s.Ending == provider.Unknown:
		return external{fmt.Errorf("the model stopped for a reason that goldset does not know (%s); "+
			"if that ends a whole answer, list it under normal_endings", s.Reason)}
	case s.Ending == provider.CutOff && len(s.Calls) > 0: // half a call would meet a condition on its name
		return fmt.Errorf("the token limit was reached within a tool call (%s); %s", s.Reason, fix)
	case s.Ending == provider.CutOff && strings.TrimSpace(s.Text) == "":
		return fmt.Errorf("the token limit was reached before any answer (%s); %s", s.Reason, fix)
	}
	return nil
}

// serveCalls serves the calls in order. They are the last ones in the reply, which gets their results.
func (m *model) serveCalls(ctx context.Context, c *conversation, calls []provider.Call, reply *Reply) error {
	if len(calls) == 0 { // a paused step
		return nil
	}
	start := time.Now()
	recorded := reply.ToolCalls[len(reply.ToolCalls)-len(calls):]
	var images []provider.Media
	for i := range calls {
		before := reply.State
		outcome, err := m.tools.serve(ctx, c, &calls[i], &reply.State)
		if err != nil {
			return err
		}
		images = append(images, outcome.Images...)
		recorded[i].Result = cmp.Or(outcome.Kept, calls[i].Result)
		if calls[i].Failed {
			recorded[i].Result = `{"error":` + calls[i].Result + `}`
		}
		afterCall := len(reply.Events) - (len(calls) - 1 - i)
		reply.Events = slices.Insert(reply.Events, afterCall, changeEvents(before, reply.State)...)
	}
	reply.LatencyMS += milliseconds(time.Since(start))
	c.chat.messages = append(c.chat.messages, m.api.Results(calls)...)
	if len(images) > 0 { // not every API takes an image as a tool's result
		shown := provider.Message{Role: string(set.RoleUser), Text: "The images in those results:", Media: images}
		c.chat.messages = append(c.chat.messages, m.api.Message(shown))
	}
	return nil
}
