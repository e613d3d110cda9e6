package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/provider"
)

const defaultMaxSteps = 20

// conversation is one trial of a model: its turns, and in each a loop of tool calls.
type conversation struct {
	*model
	system string
	schema doc.JSON
	sent   []doc.JSON
	canned doc.Map[doc.JSON]
	reply  Reply // its State is the world that tools change
	over   bool  // a call is left unanswered, after which no API takes more messages
}

func (m *model) Answer(ctx context.Context, request Request) (Reply, error) {
	request.session = rand.Text()
	o, err := m.wording.open(request)
	if err != nil {
		return Reply{}, external{err}
	}
	c := conversation{model: m, system: o.system, sent: m.messages(o), canned: request.ToolResults}
	c.schema = request.Schema
	if m.tools.pool != nil {
		c.reply.State = request.State
	}
	err = c.turn(ctx)
	for i := 0; i < len(request.Turns) && err == nil && !c.over; i++ {
		c.reply.EarlierOutputs, c.reply.Output = append(c.reply.EarlierOutputs, c.reply.Output), ""
		c.sent = append(c.sent, m.api.Message(set.RoleUser, request.Turns[i], nil))
		if err = c.turn(ctx); err != nil {
			err = fmt.Errorf("turn %d: %w", i+2, err)
		}
	}
	if c.over {
		c.reply.Unasked = len(request.Turns) - len(c.reply.EarlierOutputs)
	}
	return c.reply, err
}

// turn calls the model until it has answered the last message.
func (c *conversation) turn(ctx context.Context) error {
	for left := c.maxSteps; left > 0; left-- {
		step, latency, err := c.structuredStep(ctx, c.schema, c.system, c.sent)
		c.record(step, latency)
		if err = cmp.Or(err, ungradable(step)); err != nil {
			return err
		}
		if len(step.Calls) == 0 && step.Ending != provider.Paused {
			if strings.TrimSpace(step.Text) != "" { // APIs refuse an empty message
				c.sent = append(c.sent, c.api.Message(set.RoleAssistant, step.Text, nil))
			}
			return nil
		}
		c.sent = append(c.sent, step.Message)
		if err := c.serve(ctx, step); err != nil || c.over {
			return err
		}
	}
	return fmt.Errorf("the model was still calling tools after %d steps (max_steps)", c.maxSteps)
}

// record keeps the last text of the turn, since a model may end in silence after a tool's result.
func (c *conversation) record(step provider.Step, latencyMS float64) {
	output := c.reply.Output
	if strings.TrimSpace(output) == "" {
		output = step.Text
	} else if strings.TrimSpace(step.Text) != "" {
		c.reply.Interim = append(c.reply.Interim, output)
		output = step.Text
	}
	next := Reply{
		Output: output, Reasoning: step.Reasoning, Usage: Usage{step.InputTokens, step.OutputTokens},
		LatencyMS: latencyMS, Truncated: step.Ending == provider.CutOff,
	}
	if step.Ending == provider.Blocked {
		next.Blocked = step.Reason
	}
	for _, call := range step.Served {
		next.ToolCalls = append(next.ToolCalls, ToolCall{Name: call.Name, Args: call.Args})
	}
	for i, call := range step.Calls {
		step.Calls[i].Args = cmp.Or(arguments(call.Args), "{}")
		next.ToolCalls = append(next.ToolCalls, ToolCall{Name: call.Name, Args: step.Calls[i].Args})
	}
	c.reply.add(next)
}

// ungradable is the error of a step that was stopped before any answer, or that lost a part
// of it, such as a malformed call.
func ungradable(step provider.Step) error {
	switch {
	case step.Ending == provider.Failed:
		return fmt.Errorf("the model stopped without a whole answer (%s)", step.Reason)
	case step.Ending == provider.CutOff && strings.TrimSpace(step.Text) == "" && len(step.Calls) == 0:
		const fix = "raise max_tokens, max_completion_tokens or maxOutputTokens in params"
		return fmt.Errorf("the token limit was reached before any answer (%s); %s", step.Reason, fix)
	}
	return nil
}

// serve answers the step's calls in order, or ends the trial if one has nothing to serve it.
func (c *conversation) serve(ctx context.Context, step provider.Step) error {
	unserved := func(call provider.Call) bool { return c.tools.pool == nil && !c.canned.Has(call.Name) }
	stopped := step.Ending == provider.CutOff || step.Ending == provider.Blocked
	c.over = stopped || slices.ContainsFunc(step.Calls, unserved)
	if c.over || len(step.Calls) == 0 {
		return nil
	}
	start, recorded := time.Now(), c.reply.ToolCalls[len(c.reply.ToolCalls)-len(step.Calls):]
	for i := range step.Calls {
		call := &step.Calls[i]
		if err := c.tools.serve(ctx, call, c.canned, &c.reply.State); err != nil {
			return fmt.Errorf("tool_worker: %w", err)
		}
		if recorded[i].Result = call.Result; call.Failed {
			recorded[i].Result = `{"error":` + call.Result + `}`
		}
	}
	c.reply.LatencyMS += milliseconds(time.Since(start))
	c.sent = append(c.sent, c.api.Results(step.Calls)...)
	return nil
}
