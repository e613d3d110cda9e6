package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// exitGrace is how long a worker may take to leave once its input has ended.
const exitGrace = 2 * time.Second

var (
	errExtraLine = errors.New("the worker wrote more than one line for a request; print anything else to stderr")
	errLeft      = errors.New("the worker ended without a reply")
)

// worker is one running program that answers a line with a line.
type worker struct {
	program Program
	stdin   io.WriteCloser
	stderr  *tail
	kill    context.CancelFunc
	lines   chan []byte // closed at the end of stdout
	readErr error       // set before lines is closed
	extra   atomic.Bool // more came right behind a line
	exited  chan struct{}
	state   *os.ProcessState // set before exited is closed
}

func (p Program) start() (*worker, error) {
	life, kill := context.WithCancel(context.Background())
	w := &worker{program: p, kill: kill, lines: make(chan []byte, 1), exited: make(chan struct{})}
	if err := w.launch(life); err != nil {
		kill()
		return nil, err
	}
	return w, nil
}

func (w *worker) launch(life context.Context) error {
	cmd, stderr, err := w.program.command(life)
	if err != nil {
		return err
	}
	w.stderr = stderr
	if w.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := startPiped(cmd)
	if err != nil {
		return err
	}
	context.AfterFunc(life, func() { _ = stdout.Close() })
	go w.read(life, stdout)
	go func() {
		_ = cmd.Wait()
		_ = killGroup(cmd.Process)
		w.state = cmd.ProcessState
		close(w.exited)
	}()
	return nil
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

// ahead reports whether the worker has written something that nobody asked for.
func (w *worker) ahead() bool { return w.extra.Load() || len(w.lines) > 0 }

// ask sends a line that ends in a line break. After an error the worker is of no more use.
func (w *worker) ask(ctx context.Context, request []byte) ([]byte, error) {
	if w.ahead() {
		return nil, errExtraLine
	}
	ctx, cancel := w.program.deadline(ctx)
	defer cancel()
	// A worker that does not read would block the write. How it ends says more than the write's error.
	go func() { _, _ = w.stdin.Write(request) }()
	select {
	case line, open := <-w.lines:
		if !open {
			return nil, w.silence()
		}
		return line, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// silence says why stdout has ended.
func (w *worker) silence() error {
	if errors.Is(w.readErr, bufio.ErrTooLong) {
		return w.program.flooded()
	}
	w.stop(exitGrace)
	if w.state.Success() {
		return errLeft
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
