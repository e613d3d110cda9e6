package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// Running is a program that stays running, for a caller with a protocol of its own.
type Running struct{ w *worker }

// Start starts the program. The caller ends it with Stop or Wait.
func (p Program) Start() (*Running, error) {
	w, err := p.start()
	return &Running{w}, err
}

// Stdin returns the program's input.
func (r *Running) Stdin() io.Writer { return r.w.stdin }

// Lines returns those of stdout that are not blank. It is closed at the end of stdout.
func (r *Running) Lines() <-chan []byte { return r.w.lines }

// Stop ends the program and its children. With grace it first has a moment to leave by itself.
func (r *Running) Stop(grace bool) {
	if grace {
		r.w.stop(exitGrace)
	}
	r.w.stop(0)
}

// Wait stops a program whose Lines have ended, and says why they did.
func (r *Running) Wait() error {
	r.Stop(true)
	if errors.Is(r.w.readErr, bufio.ErrTooLong) {
		return r.w.program.overLimit()
	}
	return fmt.Errorf("the process ended with %s", r.w.state)
}

// WithLog adds the end of stderr to an error.
func (r *Running) WithLog(err error) error { return withStderr(err, r.w.stderr.String()) }

// ClearLog forgets what has been written to stderr.
func (r *Running) ClearLog() { r.w.stderr.reset() }
