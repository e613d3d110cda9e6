package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// turnByTurn holds a conversation with an adapter that answers one message at a
// time. Each turn's request has the messages so far and the latest state.
type turnByTurn struct{ adapter }

func (t turnByTurn) Answer(ctx context.Context, request Request) (Reply, error) {
	turns := request.Turns
	request.Turns, request.session = nil, rand.Text()
	whole, err := t.adapter.Answer(ctx, request)
	for i := 0; i < len(turns) && err == nil; i++ {
		request.Input, request.State = doc.Quote(turns[i]), cmp.Or(whole.State, request.State)
		request.Messages = append(slices.Clip(request.Messages),
			set.Message{Role: set.RoleAssistant, Content: whole.Output}, set.Message{Role: set.RoleUser, Content: turns[i]})
		var next Reply
		if next, err = t.adapter.Answer(ctx, request); err != nil {
			err = fmt.Errorf("turn %d: %w", i+2, err)
		}
		whole.EarlierOutputs = append(whole.EarlierOutputs, whole.Output)
		whole.add(next)
	}
	return whole, err
}

// add continues a reply: the output and state are the latest, and the rest adds up.
func (r *Reply) add(next Reply) {
	r.Output, r.State = next.Output, cmp.Or(next.State, r.State)
	r.Reasoning = paragraphs(r.Reasoning, next.Reasoning)
	r.ToolCalls, r.Context = slices.Concat(r.ToolCalls, next.ToolCalls), slices.Concat(r.Context, next.Context)
	r.Usage = Usage{r.Usage.Input + next.Usage.Input, r.Usage.Output + next.Usage.Output}
	r.LatencyMS += next.LatencyMS
	r.Crashes += next.Crashes
	r.HeldSecret = r.HeldSecret || next.HeldSecret
	for _, part := range next.Unseen {
		r.miss(part)
	}
	r.Truncated, r.Blocked = r.Truncated || next.Truncated, cmp.Or(next.Blocked, r.Blocked)
	if next.Cost != nil {
		r.Cost = new(*cmp.Or(r.Cost, new(0.0)) + *next.Cost)
	}
}

func (r *Reply) miss(part Part) {
	if !slices.Contains(r.Unseen, part) {
		r.Unseen = append(slices.Clip(r.Unseen), part)
	}
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// timed keeps to a rate and measures latency, for an adapter that does neither.
type timed struct {
	adapter
	limiter *rate.Limiter
}

func (t timed) Answer(ctx context.Context, request Request) (Reply, error) {
	if err := t.limiter.Wait(ctx); err != nil {
		return Reply{}, err
	}
	start := time.Now()
	reply, err := t.adapter.Answer(ctx, request)
	reply.LatencyMS = cmp.Or(reply.LatencyMS, milliseconds(time.Since(start)))
	return reply, err
}

// perMinute spaces calls evenly; 0 is no limit.
func perMinute(calls float64) *rate.Limiter {
	if calls == 0 {
		return rate.NewLimiter(rate.Inf, 1)
	}
	return rate.NewLimiter(rate.Limit(calls/60), 1)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
