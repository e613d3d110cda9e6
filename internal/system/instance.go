package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
)

var errTooLarge = fmt.Errorf("the output is over the limit of %d MiB", set.MaxCaseBytes>>20)

// Instance is a system that is ready to be called. It is safe for concurrent use.
type Instance struct {
	Name        string     // as typed
	Base        string     // less @GITREF
	Spec        set.System // as written, but with ${ENV} filled into its model and version
	Fingerprint set.Digest // which version this is
	Definition  set.Digest // the definition and the files that it names, less settings that change no answer
	Commit      string     // that of @GITREF, else the one checked out; "" outside git
	Concurrency int        // Answer lets no more calls through at once

	adapter  adapter
	fixture  *fixture     // nil without one
	warn     func(string) // puts Name before the text
	origin   origin
	expanded set.System // Spec with every ${ENV} filled in, and so with secrets
	env      secret.Env
	secrets  *secret.Scrubber
	slots    chan struct{} // holds a value for each call under way
	answered atomic.Bool

	needsSetup bool
	afterSetup func(context.Context) error // imports a function; nil for other systems
	prepared   sync.Once
	setupErr   error
	closed     sync.Once
}

// Prepare runs the system's setup and imports its function, once. Probe and Answer do so if nobody has.
func (in *Instance) Prepare(ctx context.Context) error {
	in.prepared.Do(func() {
		if in.needsSetup {
			in.setupErr = in.fatal(in.setUp(ctx))
		}
		if in.afterSetup != nil && in.setupErr == nil {
			in.setupErr = in.fatal(in.afterSetup(ctx))
		}
	})
	return in.setupErr
}

// Probe makes a small call without any case's text, or starts a worker, to find
// what would make every trial fail. A system that has answered needs none.
func (in *Instance) Probe(ctx context.Context) error {
	if err := in.Prepare(ctx); err != nil || in.answered.Load() {
		return err
	}
	if err := in.fixture.probe(); err != nil {
		return in.fatal(err)
	}
	return in.fatal(in.adapter.probe(ctx))
}

// Answer implements System. Neither the reply nor the error shows a secret; see Reply.TakeUnredacted.
func (in *Instance) Answer(ctx context.Context, request Request) (Reply, error) {
	if err := in.Prepare(ctx); err != nil {
		return Reply{}, err
	}
	select {
	case in.slots <- struct{}{}:
		defer func() { <-in.slots }()
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
	reply, err := in.fixture.around(ctx, request, in.converse)
	if len(reply.Output) > set.MaxCaseBytes {
		reply.Output = ""
		err = errTooLarge
	}
	if err == nil && reply.Truncated && len(reply.ToolCalls) == 0 && strings.TrimSpace(AnswerIn(reply.Output)) == "" {
		err = errors.New("the token limit was reached before any answer")
	}
	if reply.Cost == nil {
		reply.Cost = costOf(reply.Usage, in.Spec.Price)
	}
	reply = in.redact(reply)
	switch {
	case err == nil:
		in.answered.Store(true)
		return reply, nil
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case stopsRun(err):
		return reply, in.fatal(err)
	case ownFault(err):
		return reply, crash{in.redactError(err)}
	}
	return reply, in.redactError(err)
}

// Check finds, without a call, what would keep these requests from being sent.
// Its error quotes nothing of a case.
func (in *Instance) Check(requests []Request) error {
	var first error
	failed := 0
	for _, request := range requests {
		if err := in.adapter.check(request); err != nil {
			failed++
			first = cmp.Or(first, err)
		}
	}
	if first == nil {
		return nil
	}
	return fault.Bad("%s cannot be asked %d of the %d cases: %w", in.Name, failed, len(requests), first)
}

// Preview returns the first request of a trial as it would be sent, less secrets.
func (in *Instance) Preview(request Request) (string, error) {
	text, err := in.adapter.preview(request)
	return in.redactText(text), in.redactError(err)
}

// Recorded returns the fewest repeats that a replay file has of any id, and 0 for other systems.
func (in *Instance) Recorded() int {
	if r, ok := in.adapter.(*replay); ok {
		return r.fewestRepeats
	}
	return 0
}

// Close stops the system's programs and removes its checkout.
func (in *Instance) Close() {
	in.closed.Do(func() {
		if in.adapter != nil {
			in.adapter.close()
		}
		in.fixture.close()
		if in.origin.checkout != nil {
			in.origin.checkout.Remove()
		}
	})
}

// fatal returns an error that stops the run, with the system's name and without its secrets; nil for nil.
func (in *Instance) fatal(err error) error {
	if err == nil {
		return nil
	}
	return &Fatal{in.redactError(fmt.Errorf("%s: %w", in.Name, err))}
}
