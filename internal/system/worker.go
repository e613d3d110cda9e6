package system

import (
	"context"
	"fmt"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/system/process"
)

// worker is a program that stays running and answers a line of JSON with a line. It is the
// adapter of type worker, and also serves a model's tool calls.
type worker struct {
	noChecks
	pool  *process.Pool
	start *startCheck
	// perTrial starts the program anew for each trial of a fixture, so that it may read the folder as it starts.
	perTrial bool
}

func openWorker(in *Instance) (adapter, error) {
	ping := InputRequest(doc.Quote(probeText)).json()
	return timed{newWorker(in, in.program(in.expanded.Command), ping), perMinute(in.Spec.RPM)}, nil
}

// newWorker takes a made-up line, which tells a program that answers nothing from a slow one.
func newWorker(in *Instance, program process.Program, ping doc.JSON) *worker {
	program.Limit = maxReplyBytes
	perTrial := in.Spec.Fixture.StartsAnew()
	return &worker{pool: &process.Pool{Program: program}, start: newStartCheck(program, ping), perTrial: perTrial}
}

// ask sends a line, and hands the answer to read. An error of read says why that is no reply.
func (w *worker) ask(ctx context.Context, c *conversation, request doc.JSON, read func(line []byte) error) error {
	accept := func(line []byte) error {
		if err := read(line); err != nil {
			shown := phrase.Clip(w.pool.Program.Scrub(string(line)), 200)
			return fmt.Errorf("the worker wrote %q, which is no reply (%w); print anything else to stderr", shown, err)
		}
		return nil
	}
	if w.perTrial { // a copy without a world would say nothing of whether it can start
		return w.poolOf(c).Ask(ctx, []byte(request), accept)
	}
	return w.start.call(ctx, func(ctx context.Context) error { return w.pool.Ask(ctx, []byte(request), accept) })
}

// poolOf returns the trial's own copy of the program.
func (w *worker) poolOf(c *conversation) *process.Pool {
	if c.worker == nil {
		c.worker = &process.Pool{Program: c.request.TrialDir.place(w.pool.Program)}
		c.atEnd = append(c.atEnd, c.worker.Close)
	}
	return c.worker
}

func (w *worker) answer(ctx context.Context, c *conversation) (reply Reply, replyErr error) {
	err := w.ask(ctx, c, c.request.json(), func(line []byte) error {
		reply, replyErr = parseReply(line)
		if is[reportedError](replyErr) {
			return nil
		}
		return replyErr
	})
	if err != nil {
		return Reply{}, err
	}
	return reply, replyErr
}

// probe sends no request, since a sound worker may fail on one that is not shaped like its cases.
func (w *worker) probe(ctx context.Context) error {
	if w.perTrial {
		return w.pool.Program.CheckShebang()
	}
	return w.pool.Warm(ctx, startWatch)
}

func (w *worker) preview(request Request) (string, error) {
	return fmt.Sprintf("$ %s\nstdin: %s", shellquote.Join(w.pool.Program.Argv...), request.json()), nil
}

func (w *worker) close() { w.pool.Close() }
