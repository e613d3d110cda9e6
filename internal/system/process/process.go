// Package process runs users' programs so that none can hang, flood or outlive goldset.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// How long others may hold a program's pipes after it has ended.
const (
	childGrace  = 500 * time.Millisecond // its children, before they are killed
	daemonGrace = 5 * time.Second        // a daemon that has left its group
)

// ErrTimedOut is in the chain of the error of a program that passed its Timeout.
var ErrTimedOut = errors.New("timed out")

// Unusable is the error of a program that fails whatever it is asked.
type Unusable struct{ Err error }

func (u Unusable) Error() string { return u.Err.Error() }
func (u Unusable) Unwrap() error { return u.Err }

// Program says how to start a program.
type Program struct {
	Dir     string
	Argv    []string
	Env     []string            // the whole environment
	Timeout time.Duration       // of one Run or Ask
	Limit   int                 // bytes of one answer; 0 takes stdout for a log, like stderr
	Scrub   func(string) string // applied to stderr before it is cut, which could halve a secret
}

// Output is what a program left behind.
type Output struct {
	Stdout     []byte
	StderrTail string
	ExitCode   int
}

// command returns the program in a process group of its own, which ends with ctx.
func (p Program) command(ctx context.Context) (*exec.Cmd, *tail, error) {
	path, err := p.Find()
	if err != nil {
		return nil, nil, err
	}
	stderr := &tail{scrub: p.Scrub}
	cmd := exec.CommandContext(ctx, path, p.Argv[1:]...)
	cmd.Dir = p.Dir
	cmd.Stderr = stderr
	cmd.WaitDelay = childGrace
	cmd.Env = slices.Concat(p.Env, []string{"PWD=" + p.Dir})
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	return cmd, stderr, nil
}

// Deadline returns a context that ends, with ErrTimedOut in its cause, when the time has passed.
func Deadline(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s (timeout)", ErrTimedOut, timeout))
}

func (p Program) overLimit() error {
	return fmt.Errorf("the output is over the limit of %d MiB", p.Limit>>20)
}

// Run runs the program to its end, and then ends whatever it left running. An
// exit code is no error; a time-out, a flood of output or death by a signal is.
func (p Program) Run(ctx context.Context, stdin []byte) (Output, error) {
	ctx, cancel := Deadline(ctx, p.Timeout)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd, stderr, err := p.command(ctx)
	if err != nil {
		return Output{}, err
	}
	cmd.Stdin = bytes.NewReader(stdin)
	pipe, err := startPiped(cmd)
	if err != nil {
		return Output{}, err
	}
	var stdout []byte
	flooded := false
	err = collect(cmd, pipe, func() {
		if p.Limit == 0 {
			_, _ = io.Copy(stderr, pipe)
		} else if stdout, _ = io.ReadAll(io.LimitReader(pipe, int64(p.Limit)+1)); len(stdout) > p.Limit {
			stdout, flooded = nil, true
			stop(p.overLimit())
		}
	})
	out := Output{stdout, stderr.String(), cmd.ProcessState.ExitCode()}
	switch {
	case flooded || err != nil && ctx.Err() != nil:
		return out, withStderr(context.Cause(ctx), out.StderrTail)
	case out.ExitCode < 0:
		return out, withStderr(err, out.StderrTail)
	}
	return out, nil
}

// Stdout is Run for a program that must succeed: an exit code is an error too.
func (p Program) Stdout(ctx context.Context, stdin []byte) (string, error) {
	out, err := p.Run(ctx, stdin)
	if err == nil && out.ExitCode != 0 {
		err = withStderr(fmt.Errorf("exit status %d", out.ExitCode), out.StderrTail)
	}
	return string(out.Stdout), err
}

// startPiped starts cmd and returns its stdout. Wait would close a pipe of exec's
// own making even if the end of an answer were still unread.
func startPiped(cmd *exec.Cmd) (*os.File, error) {
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	cmd.Stdout = childEnd
	if err := cmd.Start(); err != nil {
		_ = stdout.Close()
		return nil, err
	}
	return stdout, nil
}

// collect waits for cmd, ends its group, and waits for read, which takes its stdout.
func collect(cmd *exec.Cmd, stdout *os.File, read func()) error {
	defer stdout.Close()
	var reading sync.WaitGroup
	reading.Go(read)
	err := cmd.Wait()
	_ = killGroup(cmd.Process)
	defer time.AfterFunc(daemonGrace, func() { _ = stdout.Close() }).Stop()
	reading.Wait()
	return err
}

// stderrError is an error with the end of the program's stderr.
type stderrError struct {
	error
	stderr string
}

func (e stderrError) Error() string { return fmt.Sprintf("%v; stderr: %s", e.error, e.stderr) }
func (e stderrError) Unwrap() error { return e.error }

func withStderr(err error, tail string) error {
	if tail == "" {
		return err
	}
	return stderrError{err, tail}
}

// StderrOf returns the end of stderr that came with a program's error, or "".
func StderrOf(err error) string {
	e, _ := errors.AsType[stderrError](err)
	return e.stderr
}
