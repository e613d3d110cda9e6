package system

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/process"
)

// command starts a process for each request.
type command struct {
	noChecks
	program process.Program
	start   *startCheck
}

func openCommand(in *Instance) (adapter, error) {
	program := in.program(in.expanded.Command)
	return timed{command{program: program, start: newStartCheck(program, "")}, perMinute(in.Spec.RPM)}, nil
}

func (c command) answer(ctx context.Context, trial *conversation) (Reply, error) {
	path, err := writeRequest(trial.request)
	defer os.Remove(path)
	if err != nil {
		return Reply{}, &Fatal{fmt.Errorf("writing the file for GOLDSET_REQUEST: %w", err)}
	}
	c.program = trial.request.TrialDir.place(c.program)
	c.program.Env = append(slices.Clip(c.program.Env), "GOLDSET_REQUEST="+path)
	var stdout string
	err = c.start.call(ctx, func(ctx context.Context) (err error) {
		stdout, err = c.program.Stdout(ctx, []byte(trial.request.Input.Text()))
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	return textOnly(strings.TrimRight(strings.TrimPrefix(stdout, "\ufeff"), "\r\n")), nil
}

// probe does not run the program: one that crashes on a made-up input may be sound.
func (c command) probe(context.Context) error {
	if err := c.program.CheckShebang(); err != nil {
		return fault.Bad("%w", err)
	}
	return nil
}

// writeRequest makes a temporary file that only this user can read.
func writeRequest(request Request) (path string, err error) {
	file, err := os.CreateTemp("", "goldset-request-*.json")
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = file.WriteString(string(request.json()) + "\n")
	return file.Name(), err
}

func (c command) preview(request Request) (string, error) {
	commandLine := shellquote.Join(c.program.Argv...)
	return fmt.Sprintf("$ %s\nstdin: %s\nGOLDSET_REQUEST: %s", commandLine, request.Input.Text(), request.json()), nil
}
