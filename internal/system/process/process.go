// Package process runs users' programs so that none can hang, flood or outlive goldset.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// How long others may hold a program's pipes after it has ended.
const (
	childGrace  = 500 * time.Millisecond // its children, before they are killed
	daemonGrace = 5 * time.Second        // a daemon that has left its group
)

// ErrTimedOut is in the chain of the error of a program that passed its Timeout.
var ErrTimedOut = errors.New("timed out")

// Program says how to start a program.
type Program struct {
	Dir     string
	Argv    []string
	Env     []string            // the whole environment
	Timeout time.Duration       // of one Run or Ask; 0 for none
	Limit   int                 // bytes of one answer; 0 takes stdout for a log, like stderr
	Scrub   func(string) string // applied to stderr before it is cut, which could halve a secret
}

// Output is what a program left behind.
type Output struct {
	Stdout     []byte
	StderrTail string
	ExitCode   int
}

// Failure returns nil after exit code 0, and otherwise an error with the tail of stderr.
func (o Output) Failure() error {
	if o.ExitCode == 0 {
		return nil
	}
	return withStderr(fmt.Errorf("exit status %d", o.ExitCode), o.StderrTail)
}

// Find returns the file that Argv starts. The name goldset stands for the running binary.
func (p Program) Find() (string, error) {
	if len(p.Argv) == 0 {
		return "", errors.New("the command is empty")
	}
	name := p.Argv[0]
	if name == "goldset" {
		return os.Executable()
	}
	if filepath.Base(name) == name {
		return p.onPath(name)
	}
	path, err := exec.LookPath(p.fromDir(name))
	if errors.Is(err, fs.ErrPermission) {
		return "", fmt.Errorf("%s is not executable; chmod +x it, or put its interpreter first", name)
	} else if err != nil {
		return "", fmt.Errorf("there is no program %s", name)
	}
	return path, nil
}

// onPath searches the program's own PATH, which may name a virtual environment.
func (p Program) onPath(name string) (string, error) {
	var folders string
	for _, entry := range p.Env {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, "PATH") {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if path, err := exec.LookPath(p.fromDir(filepath.Join(folder, name))); err == nil {
			return path, nil
		}
	}
	if _, err := os.Stat(p.fromDir(name)); err == nil {
		return "", fmt.Errorf("there is no program %s on PATH; write ./%[1]s, or put its interpreter first", name)
	}
	return "", fmt.Errorf("there is no program %s on PATH", name)
}

func (p Program) fromDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

// command returns the program in a process group of its own, which ends with ctx.
func (p Program) command(ctx context.Context) (*exec.Cmd, *tail, error) {
	path, err := p.Find()
	if err != nil {
		return nil, nil, err
	}
	stderr := &tail{scrub: p.Scrub}
	cmd := exec.CommandContext(ctx, path, p.Argv[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = p.Dir, stderr, childGrace
	cmd.Env = slices.Concat(p.Env, []string{"PWD=" + p.Dir})
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	return cmd, stderr, nil
}

func (p Program) deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, p.Timeout, fmt.Errorf("%w after %s (timeout)", ErrTimedOut, p.Timeout))
}

func (p Program) flooded() error {
	return fmt.Errorf("the output is over the limit of %d MiB", p.Limit>>20)
}

// Run runs the program to its end, and then ends whatever it left running. An
// exit code is no error; a time-out, a flood of output or death by a signal is.
func (p Program) Run(ctx context.Context, stdin []byte) (Output, error) {
	ctx, cancel := p.deadline(ctx)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd, stderr, err := p.command(ctx)
	if err != nil {
		return Output{}, err
	}
	stdout := &bounded{limit: p.Limit, full: func() { stop(p.flooded()) }}
	var sink io.Writer = stdout
	if p.Limit == 0 {
		sink = stderr
	}
	cmd.Stdin = bytes.NewReader(stdin)
	pipe, err := startPiped(cmd)
	if err != nil {
		return Output{}, err
	}
	err = collect(cmd, pipe, sink)
	out := Output{stdout.data, stderr.String(), cmd.ProcessState.ExitCode()}
	switch {
	case stdout.over || err != nil && ctx.Err() != nil:
		return out, withStderr(context.Cause(ctx), out.StderrTail)
	case out.ExitCode < 0:
		return out, withStderr(err, out.StderrTail)
	}
	return out, nil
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

// collect waits for cmd, ends its group, and copies its stdout to the end.
func collect(cmd *exec.Cmd, stdout *os.File, sink io.Writer) error {
	defer stdout.Close()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(sink, stdout)
	}()
	err := cmd.Wait()
	_ = killGroup(cmd.Process)
	defer time.AfterFunc(daemonGrace, func() { _ = stdout.Close() }).Stop()
	<-copied
	return err
}

// logged is an error with the end of the program's stderr.
type logged struct {
	error
	stderr string
}

func (l logged) Error() string { return fmt.Sprintf("%v; stderr: %s", l.error, l.stderr) }
func (l logged) Unwrap() error { return l.error }

func withStderr(err error, tail string) error {
	if tail == "" {
		return err
	}
	return logged{err, tail}
}

// StderrOf returns the end of stderr that came with a program's error, or "".
func StderrOf(err error) string {
	l, _ := errors.AsType[logged](err)
	return l.stderr
}
