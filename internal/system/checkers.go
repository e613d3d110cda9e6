package system

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/host"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/secret"
)

// Checkers runs the checkers of the set in Dir: a program once for each trial, and a function
// in hosts that stay until Close. It is safe for concurrent use.
type Checkers struct {
	Dir string

	mu        sync.Mutex
	functions map[string]*host.Pool
}

// Checked is what a checker said. A function's reason is its Stdout.
type Checked struct {
	process.Output
	Returned *doc.Node // true, false or a number; nil for a program
}

// asFunction returns the definition of a checker that is written as python:MODULE:NAME or node:FILE:NAME.
func asFunction(argv []string) (spec set.System, ok bool) {
	if len(argv) == 1 {
		spec, _, _ = parseInline(argv[0])
	}
	return spec, spec.Function != ""
}

// CheckerFiles returns all that could be the name of one of a checker's files, from the set's folder.
func CheckerFiles(dir string, argv []string) []string {
	if spec, ok := asFunction(argv); ok {
		return FunctionFiles(dir, spec)
	}
	return programFiles(argv)
}

// Find fails if Run would find no program to start, or no function to import.
func (c *Checkers) Find(argv []string) error {
	if spec, ok := asFunction(argv); ok {
		_, err := c.function(context.Background(), spec)
		return err
	}
	program, err := c.program(argv)
	if err == nil {
		_, err = program.Find()
	}
	return err
}

// program reads .env anew, and runs as the programs of systems do.
func (c *Checkers) program(argv []string) (process.Program, error) {
	env, err := secret.Load(c.Dir)
	return newProgram(c.Dir, argv, 0, env, secret.NewScrubber(env)), err
}

// Run gives a checker a trial. An exit code is no error; an exception, a time-out or a crash is.
func (c *Checkers) Run(ctx context.Context, argv []string, trial doc.JSON) (Checked, error) {
	spec, ok := asFunction(argv)
	if !ok {
		program, err := c.program(argv)
		if err != nil {
			return Checked{}, err
		}
		out, err := program.Run(ctx, []byte(trial+"\n"))
		out.Stdout = []byte(program.Scrub(string(out.Stdout)))
		return Checked{Output: out}, err
	}
	pool, err := c.function(ctx, spec)
	if err != nil {
		return Checked{}, err
	}
	outcome, err := pool.Call(ctx, trial)
	if err == nil {
		err = outcome.Raised(pool.Program.Scrub)
	}
	if err != nil {
		return Checked{}, err
	}
	return readChecked(outcome.Value, pool.Program.Scrub)
}

// readChecked takes true, false or a number, alone or paired with a reason.
func readChecked(value *doc.Node, scrub func(string) string) (Checked, error) {
	const advice = "return true or false, or for a score a number, alone or paired with a reason"
	parts := value.AsList()
	if len(parts) == 0 {
		return Checked{}, errors.New("it returned nothing; " + advice)
	}
	if len(parts) > 2 || parts[0].Kind != doc.Bool && parts[0].Kind != doc.Number {
		return Checked{}, fmt.Errorf("it returned %s; %s", phrase.Clip(scrub(string(value.JSON())), 100), advice)
	}
	checked := Checked{Returned: &parts[0]}
	if len(parts) == 2 {
		checked.Stdout = []byte(scrub(parts[1].AsText()))
	}
	return checked, nil
}

// function imports a checker when it is first needed.
func (c *Checkers) function(ctx context.Context, spec set.System) (*host.Pool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if pool := c.functions[spec.Function]; pool != nil {
		return pool, nil
	}
	name, err := host.Parse(spec.Type, spec.Function)
	if err != nil {
		return nil, err
	}
	program, err := c.program(nil)
	if err != nil {
		return nil, err
	}
	project := host.Locate(name, c.Dir, "")
	program.Limit = maxReplyBytes + 1
	if program, err = project.Interpreter(program); err != nil {
		return nil, err
	}
	pool, err := host.Start(ctx, project, program, host.Trial, func(string) {})
	if err != nil {
		return nil, err
	}
	if c.functions == nil {
		c.functions = map[string]*host.Pool{}
	}
	c.functions[spec.Function] = pool
	return pool, nil
}

// Close stops the hosts of the functions.
func (c *Checkers) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pool := range c.functions {
		pool.Close()
	}
	c.functions = nil
}
