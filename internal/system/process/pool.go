package process

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Pool keeps copies of a program that answers each line with a line. It starts
// one whenever all are busy, and is safe for concurrent use.
type Pool struct {
	Program Program

	mu     sync.Mutex
	idle   []*worker
	closed bool
}

// Ask sends one line to a worker and hands its answer to accept. If accept
// refuses it, the worker is replaced: its next line could answer the wrong request.
func (p *Pool) Ask(ctx context.Context, request []byte, accept func(line []byte) error) error {
	request = append(request[:len(request):len(request)], '\n')
	for {
		w, reused, err := p.take()
		if err != nil {
			return err
		}
		line, err := w.ask(ctx, request)
		if reused && errors.Is(err, errLeft) {
			continue // a worker may leave in good order between two requests
		}
		if err == nil {
			err = accept(line)
		}
		if err == nil && w.ahead() {
			err = errExtraLine
		}
		if err != nil {
			return w.discard(err)
		}
		w.stderr.reset() // a later error must not quote this request's log
		p.put(w)
		return nil
	}
}

// Warm starts a worker and reports if it ends, or writes a line, within the given time.
func (p *Pool) Warm(ctx context.Context, watch time.Duration) error {
	w, _, err := p.take()
	if err != nil {
		return err
	}
	select {
	case line, open := <-w.lines:
		if open {
			const message = "it wrote %.200q before any request; print anything but replies to stderr"
			return w.discard(fmt.Errorf(message, p.Program.Scrub(string(line))))
		}
		w.stop(exitGrace)
		return w.discard(errors.New("it ended before any request: " + w.state.String()))
	case <-time.After(watch):
	case <-ctx.Done():
	}
	p.put(w)
	return ctx.Err()
}

func (p *Pool) take() (w *worker, reused bool, err error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if w != nil {
		return w, true, nil
	}
	w, err = p.Program.start()
	return w, false, err
}

func (p *Pool) put(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		w.stop(0)
		return
	}
	p.idle = append(p.idle, w)
}

// Close stops the workers.
func (p *Pool) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	var all sync.WaitGroup
	for _, w := range idle {
		all.Go(func() { w.stop(exitGrace) })
	}
	all.Wait()
}
