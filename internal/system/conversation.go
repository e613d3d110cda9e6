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

// adapter is how one type of system is called. It is safe for concurrent use.
type adapter interface {
	// answer returns the reply to the latest message of a conversation, and to that one alone.
	answer(ctx context.Context, c *conversation) (Reply, error)
	// probe finds, without any case's text, what would make every trial fail.
	probe(ctx context.Context) error
	// check finds, without a call, what would keep a request from being sent.
	check(request Request) error
	// preview shows a request as it would be sent.
	preview(request Request) (string, error)
	close()
}

// noChecks is embedded by the adapters that have nothing to probe, check or close.
type noChecks struct{}

func (noChecks) probe(context.Context) error { return nil }
func (noChecks) check(Request) error         { return nil }
func (noChecks) close()                      {}

// conversation holds all that lasts for one trial. Adapters keep nothing of a trial themselves.
type conversation struct {
	request Request // of the current turn: its input, the messages so far, the latest state and the turns to come
	ended   bool    // set by an adapter that can take no further message
	chat    chat    // for models only
}

// converse is one trial: it has the adapter answer the request and each further turn, and joins the replies.
func converse(ctx context.Context, a adapter, request Request) (Reply, error) {
	c := &conversation{request: request}
	whole, err := a.answer(ctx, c)
	for turn := 2; err == nil && c.nextTurn(&whole); turn++ {
		var next Reply
		if next, err = a.answer(ctx, c); err != nil {
			err = fmt.Errorf("turn %d: %w", turn, err)
		}
		whole.EarlierOutputs = append(whole.EarlierOutputs, whole.Output)
		whole.add(next)
	}
	if c.ended {
		whole.Unasked = len(c.request.Turns)
	}
	return whole, err
}

// nextTurn plays the user: it puts their next message into the request, or reports that there is none.
func (c *conversation) nextTurn(soFar *Reply) bool {
	r := &c.request
	if c.ended || len(r.Turns) == 0 {
		return false
	}
	message := r.Turns[0]
	r.Turns = r.Turns[1:]
	r.Input = doc.Quote(message)
	r.State = cmp.Or(soFar.State, r.State)
	r.Messages = append(slices.Clip(r.Messages),
		set.Message{Role: set.RoleAssistant, Content: soFar.Output}, set.Message{Role: set.RoleUser, Content: message})
	return true
}

// templateRequest returns the request with a random {{session}}, which is the same in every turn.
func (c *conversation) templateRequest() Request {
	if c.request.session == "" {
		c.request.session = rand.Text()
	}
	return c.request
}

// timed keeps to a rate and measures latency, for an adapter that does neither.
type timed struct {
	adapter
	limiter *rate.Limiter
}

func (t timed) answer(ctx context.Context, c *conversation) (Reply, error) {
	if err := t.limiter.Wait(ctx); err != nil {
		return Reply{}, err
	}
	start := time.Now()
	reply, err := t.adapter.answer(ctx, c)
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
