package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Pool keeps copies of a program that answers each line with a line. It starts
// one whenever all are busy, and is safe for concurrent use.
type Pool struct {
	Program Program

	mu     sync.Mutex
	idle   []*Running
	closed bool
}

// Ask sends one line to a worker and hands its answer to accept. If accept
// refuses it, the worker is replaced: its next line could answer the wrong request.
func (p *Pool) Ask(ctx context.Context, request []byte, accept func(line []byte) error) error {
	request = append(slices.Clip(request), '\n')
	for {
		r, reused, err := p.take()
		if err != nil {
			return err
		}
		line, err := r.ask(ctx, request)
		if reused && errors.Is(err, errExited) {
			continue // a worker may leave in good order between two requests
		}
		if err == nil {
			err = accept(line)
		}
		if err == nil && r.wroteUnasked() {
			err = errExtraLine
		}
		if err != nil {
			return r.Abort(err)
		}
		r.ClearLog() // a later error must not quote this request's log
		p.put(r)
		return nil
	}
}

// Warm starts a worker and reports if it ends, or writes a line, within the given time.
func (p *Pool) Warm(ctx context.Context, watch time.Duration) error {
	r, _, err := p.take()
	if err != nil {
		return err
	}
	select {
	case line, open := <-r.Lines:
		if open {
			const message = "it wrote %.200q before any request; print anything but replies to stderr"
			return r.Abort(fmt.Errorf(message, p.Program.Scrub(string(line))))
		}
		r.Stop(true)
		return r.Abort(errors.New("it ended before any request: " + r.state.String()))
	case <-time.After(watch):
	case <-ctx.Done():
	}
	p.put(r)
	return ctx.Err()
}

// take returns an idle worker, or else starts one.
func (p *Pool) take() (r *Running, reused bool, err error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		r, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if r != nil {
		return r, true, nil
	}
	r, err = p.Program.Start()
	return r, false, err
}

func (p *Pool) put(r *Running) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		r.Stop(false)
		return
	}
	p.idle = append(p.idle, r)
}

// Close stops the workers.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.closed = true
	p.mu.Unlock()
	var all sync.WaitGroup
	for _, r := range idle {
		all.Go(func() { r.Stop(true) })
	}
	all.Wait()
}

var (
	errExtraLine = errors.New("the worker wrote more than one line for a request; print anything else to stderr")
	errExited    = errors.New("the worker ended without a reply")
)

// wroteUnasked reports whether the worker has written something that nobody asked for.
func (r *Running) wroteUnasked() bool { return r.extra.Load() || len(r.Lines) > 0 }

// ask sends a line that ends in a line break. After an error the worker is of no more use.
func (r *Running) ask(ctx context.Context, request []byte) ([]byte, error) {
	if r.wroteUnasked() {
		return nil, errExtraLine
	}
	ctx, cancel := Deadline(ctx, r.program.Timeout)
	defer cancel()
	// A worker that does not read would block the write. How it ends says more than the write's error.
	go func() { _, _ = r.Stdin.Write(request) }()
	select {
	case line, open := <-r.Lines:
		if !open {
			return nil, r.whyEnded()
		}
		return line, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// whyEnded says why stdout has ended.
func (r *Running) whyEnded() error {
	if errors.Is(r.readErr, bufio.ErrTooLong) {
		return r.program.overLimit()
	}
	r.Stop(true)
	if r.state.Success() {
		return errExited
	}
	return fmt.Errorf("the worker crashed: %s", r.state)
}
