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

// exitGrace is how long a program may take to leave once its input has ended.
const exitGrace = 2 * time.Second

// Running is a program that stays running, and writes lines.
type Running struct {
	Stdin io.WriteCloser
	Lines chan []byte // those of stdout that are not blank; closed at its end

	program Program
	stderr  *tail
	kill    context.CancelFunc
	readErr error       // set before Lines is closed
	extra   atomic.Bool // another line came in the same read as one before it
	exited  chan struct{}
	state   *os.ProcessState // set before exited is closed
}

// Start starts the program. The caller ends it with Stop, Abort or Wait.
func (p Program) Start() (_ *Running, err error) {
	r := &Running{program: p, Lines: make(chan []byte, 1), exited: make(chan struct{})}
	var life context.Context
	life, r.kill = context.WithCancel(context.Background())
	cmd, stderr, err := p.command(life)
	if err != nil {
		return nil, err
	}
	r.stderr = stderr
	if r.Stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := startPiped(cmd)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, func() { _ = stdout.Close() })
	go r.read(life, stdout)
	go func() {
		_ = cmd.Wait()
		_ = killGroup(cmd.Process)
		r.state = cmd.ProcessState
		close(r.exited)
	}()
	return r, nil
}

func (r *Running) read(life context.Context, stdout io.Reader) {
	defer close(r.Lines)
	scanner := bufio.NewScanner(stdout)
	scanner.Buffer(nil, r.program.Limit)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if len(bytes.TrimSpace(line)) > 0 && len(bytes.TrimSpace(data[advance:])) > 0 {
			r.extra.Store(true)
		}
		return advance, line, err
	})
	for scanner.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		select {
		case r.Lines <- bytes.Clone(line):
		case <-life.Done():
			return
		}
	}
	r.readErr = scanner.Err()
}

// Stop ends the program and its children. With grace it first has a moment to leave by itself.
func (r *Running) Stop(grace bool) {
	_ = r.Stdin.Close()
	if grace {
		select {
		case <-r.exited:
		case <-time.After(exitGrace):
		}
	}
	r.kill()
	<-r.exited
}

// Abort stops the program at once, and adds the end of its stderr to the cause.
func (r *Running) Abort(cause error) error {
	r.Stop(false)
	return r.WithLog(cause)
}

// Wait stops a program whose Lines have ended, and says why they did.
func (r *Running) Wait() error {
	r.Stop(true)
	if errors.Is(r.readErr, bufio.ErrTooLong) {
		return r.program.overLimit()
	}
	return fmt.Errorf("the process ended with %s", r.state)
}

// WithLog adds the end of stderr to an error.
func (r *Running) WithLog(err error) error { return withStderr(err, r.stderr.String()) }

// ClearLog forgets what has been written to stderr.
func (r *Running) ClearLog() { r.stderr.reset() }
