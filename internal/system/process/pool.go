package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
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
	request = append(slices.Clip(request), '\n')
	for {
		w, reused, err := p.take()
		if err != nil {
			return err
		}
		line, err := w.ask(ctx, request)
		if reused && errors.Is(err, errExited) {
			continue // a worker may leave in good order between two requests
		}
		if err == nil {
			err = accept(line)
		}
		if err == nil && w.wroteUnasked() {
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

// take returns an idle worker, or else starts one.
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
	p.idle = nil
	p.closed = true
	p.mu.Unlock()
	var all sync.WaitGroup
	for _, w := range idle {
		all.Go(func() { w.stop(exitGrace) })
	}
	all.Wait()
}

// exitGrace is how long a worker may take to leave once its input has ended.
const exitGrace = 2 * time.Second

var (
	errExtraLine = errors.New("the worker wrote more than one line for a request; print anything else to stderr")
	errExited    = errors.New("the worker ended without a reply")
)

// worker is one running program that answers a line with a line.
type worker struct {
	program Program
	stdin   io.WriteCloser
	stderr  *tail
	kill    context.CancelFunc
	lines   chan []byte // closed at the end of stdout
	readErr error       // set before lines is closed
	extra   atomic.Bool // another line came in the same read as one before it
	exited  chan struct{}
	state   *os.ProcessState // set before exited is closed
}

func (p Program) start() (_ *worker, err error) {
	w := &worker{program: p, lines: make(chan []byte, 1), exited: make(chan struct{})}
	var life context.Context
	life, w.kill = context.WithCancel(context.Background())
	cmd, stderr, err := p.command(life)
	if err != nil {
		return nil, err
	}
	w.stderr = stderr
	if w.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := startPiped(cmd)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, func() { _ = stdout.Close() })
	go w.read(life, stdout)
	go func() {
		_ = cmd.Wait()
		_ = killGroup(cmd.Process)
		w.state = cmd.ProcessState
		close(w.exited)
	}()
	return w, nil
}

func (w *worker) read(life context.Context, stdout io.Reader) {
	defer close(w.lines)
	scanner := bufio.NewScanner(stdout)
	scanner.Buffer(nil, w.program.Limit)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if len(bytes.TrimSpace(line)) > 0 && len(bytes.TrimSpace(data[advance:])) > 0 {
			w.extra.Store(true)
		}
		return advance, line, err
	})
	for scanner.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		select {
		case w.lines <- bytes.Clone(line):
		case <-life.Done():
			return
		}
	}
	w.readErr = scanner.Err()
}

// wroteUnasked reports whether the worker has written something that nobody asked for.
func (w *worker) wroteUnasked() bool { return w.extra.Load() || len(w.lines) > 0 }

// ask sends a line that ends in a line break. After an error the worker is of no more use.
func (w *worker) ask(ctx context.Context, request []byte) ([]byte, error) {
	if w.wroteUnasked() {
		return nil, errExtraLine
	}
	ctx, cancel := w.program.Deadline(ctx)
	defer cancel()
	// A worker that does not read would block the write. How it ends says more than the write's error.
	go func() { _, _ = w.stdin.Write(request) }()
	select {
	case line, open := <-w.lines:
		if !open {
			return nil, w.whyEnded()
		}
		return line, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// whyEnded says why stdout has ended.
func (w *worker) whyEnded() error {
	if errors.Is(w.readErr, bufio.ErrTooLong) {
		return w.program.overLimit()
	}
	w.stop(exitGrace)
	if w.state.Success() {
		return errExited
	}
	return fmt.Errorf("the worker crashed: %s", w.state)
}

// stop ends the worker's input, gives it some time to leave, and kills its group.
func (w *worker) stop(grace time.Duration) {
	_ = w.stdin.Close()
	select {
	case <-w.exited:
	case <-time.After(grace):
	}
	w.kill()
	<-w.exited
}

// discard stops the worker at once and adds the tail of its stderr to the cause.
func (w *worker) discard(cause error) error {
	w.stop(0)
	return withStderr(cause, w.stderr.String())
}
