package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/host"
	"github.com/goldset/goldset/internal/system/process"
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
	turn    int     // from 1
	ended   bool    // set by an adapter that can take no further message
	user    *Simulation
	scrub   func(string) string // takes the system's secrets out of what the simulator is told
	atEnd   []func()            // stop what was started for this trial alone

	worker   *process.Pool      // the system's or its tool worker, if one was started for this trial's world
	host     *host.Pool         // likewise, for a function
	chat     chat               // for models only
	mcpTools map[string]mcpTool // by the name that the model is told
}

// converse is one trial: it has the adapter answer the request and each further message, and joins the replies.
func (in *Instance) converse(ctx context.Context, request Request) (Reply, error) {
	c := &conversation{request: request, turn: 1, scrub: in.redactText}
	defer c.end()
	if request.User != nil {
		c.user = &Simulation{Messages: []string{}}
	}
	whole, err := in.adapter.answer(ctx, c)
	if len(c.request.Turns) > 0 || c.user != nil {
		whole.noteTurn(request.State)
	}
	for err == nil && !c.ended {
		var more bool
		if more, err = c.nextTurn(ctx, &whole); !more {
			break
		}
		var next Reply
		if next, err = in.adapter.answer(ctx, c); err != nil {
			err = fmt.Errorf("turn %d: %w", c.turn, err)
		}
		next.noteTurn(c.request.State)
		whole.EarlierOutputs = append(whole.EarlierOutputs, whole.Output)
		whole.Events = append(whole.Events, Event{Kind: Asked})
		whole.add(next)
	}
	if c.ended {
		whole.Unasked = len(c.request.Turns)
		if c.user != nil && c.turn < request.User.TurnLimit() {
			whole.Unasked = max(whole.Unasked, 1)
		}
	}
	if len(whole.Events) == 1 && whole.Events[0].Kind == Said {
		whole.Events = nil // a lone answer needs no order
	}
	whole.User = cmp.Or(c.user, whole.User)
	return whole, err
}

// nextTurn plays the user: it puts their next message into the request, or reports that there is none.
// The case's turns come first, and then the simulator's messages.
func (c *conversation) nextTurn(ctx context.Context, soFar *Reply) (ok bool, err error) {
	r := &c.request
	var message string
	if len(r.Turns) > 0 {
		message, r.Turns, ok = r.Turns[0], r.Turns[1:], true
	} else if c.user != nil {
		message, ok, err = c.simulate(ctx, soFar.Output)
	}
	if !ok {
		return false, err
	}
	c.turn++
	r.Input = doc.Quote(message)
	r.State = cmp.Or(soFar.State, r.State)
	r.Messages = append(slices.Clip(r.Messages),
		set.Message{Role: set.RoleAssistant, Content: soFar.Output}, set.Message{Role: set.RoleUser, Content: message})
	return true, nil
}

// end waits for the trial's own programs, so that all they wrote is there when the world is read back.
func (c *conversation) end() {
	var all sync.WaitGroup
	for _, stop := range c.atEnd {
		all.Go(stop)
	}
	all.Wait()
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
