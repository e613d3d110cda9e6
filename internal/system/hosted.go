package system

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/host"
	"github.com/goldset/goldset/internal/system/process"
)

// hosted is the adapter of a Python or JavaScript function.
type hosted struct {
	noChecks
	project     host.Project
	in          *Instance
	interpreter process.Program
	pool        *host.Pool // nil until the instance is prepared, or if each trial has its own
}

func openHosted(in *Instance) (adapter, error) {
	h := &hosted{in: in}
	in.afterSetup = h.start
	if len(in.Spec.Setup) == 0 { // which may build the file or the interpreter
		if _, err := h.find(); err != nil {
			return nil, err
		}
	}
	return timed{h, perMinute(in.Spec.RPM)}, nil
}

// find locates the function, and returns its interpreter.
func (h *hosted) find() (process.Program, error) {
	h.project = h.in.origin.project()
	if h.in.origin.checkout != nil {
		h.project.WorkTree = h.in.origin.checkout.WorkTree
	}
	program := h.in.program(slices.Concat(h.in.expanded.Python, h.in.expanded.Node))
	program.Limit = maxReplyBytes + 1
	return h.project.Interpreter(program)
}

func (h *hosted) start(ctx context.Context) (err error) {
	if h.interpreter, err = h.find(); err != nil {
		return err
	}
	h.project.Alone = h.in.Spec.Fixture != nil
	if h.in.Spec.Fixture.StartsAnew() {
		return h.project.LendPackages() // before trials do so at the same time
	}
	h.pool, err = host.Start(ctx, h.project, h.interpreter, host.Request, h.in.warn)
	return err
}

// poolOf returns the shared pool, or else one that has imported the function in this trial's world.
func (h *hosted) poolOf(ctx context.Context, c *conversation) (_ *host.Pool, err error) {
	if h.pool == nil && c.host == nil {
		c.host, err = host.Start(ctx, h.project, c.request.TrialDir.place(h.interpreter), host.Request, h.in.warn)
		if err == nil {
			c.atEnd = append(c.atEnd, c.host.Close)
		}
	}
	return cmp.Or(h.pool, c.host), err
}

func (h *hosted) answer(ctx context.Context, c *conversation) (Reply, error) {
	pool, err := h.poolOf(ctx, c)
	if err != nil {
		return Reply{}, err
	}
	outcome, err := pool.Call(ctx, c.request.json())
	if err != nil {
		return Reply{}, err
	}
	return readOutcome(outcome, h.in.secrets.Text)
}

func (h *hosted) preview(request Request) (string, error) {
	where := "after the setup"
	if interpreter, err := h.find(); err == nil {
		where = fmt.Sprintf("in %s, with %s", interpreter.Dir, interpreter.Argv[0])
	}
	return fmt.Sprintf("%s, %s\nrequest: %s", h.in.Spec.Function, where, request.json()), nil
}

func (h *hosted) close() {
	if h.pool != nil {
		h.pool.Close()
	}
}

// project returns the place of the definition's function. It is empty if there is none.
func (o origin) project() host.Project {
	f, err := host.Parse(o.spec.Type, o.spec.Function)
	if err != nil || o.spec.Function == "" {
		return host.Project{}
	}
	top := ""
	if o.checkout != nil {
		top = o.checkout.Root
	}
	return host.Locate(f, o.dir, top)
}

// functionFiles returns the file of the definition's function, if it has one, as a path from the origin's folder.
func (o origin) functionFiles() []string {
	name, err := filepath.Rel(o.dir, o.project().File)
	if err != nil {
		return nil
	}
	return []string{filepath.ToSlash(name)}
}

// codeDir returns the folder whose repository holds the system's code or, outside git, that stands for one.
func (o origin) codeDir(setDir string) string {
	if project := o.project(); project.Marked && git.Root(setDir) == "" {
		return project.Root
	}
	return setDir
}

// FunctionFiles returns the file of a definition's function, if it has one, as a path from the set's folder.
func FunctionFiles(dir string, spec set.System) []string {
	return origin{spec: spec, dir: dir}.functionFiles()
}

func (l *linter) checkFunction() {
	if l.spec.Function == "" || l.spec.Type != set.Python && l.spec.Type != set.Node {
		return
	}
	if _, err := host.Parse(l.spec.Type, l.spec.Function); err != nil {
		l.fail("bad-value", "function", "function: %v", err)
	}
}
