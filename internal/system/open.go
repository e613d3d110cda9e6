package system

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/secret"
)

const (
	defaultTimeout = 5 * time.Minute
	setupTimeout   = time.Hour
)

// Options adjust Open.
type Options struct {
	Concurrency int          // 0 for the definition's, or else the default of its type
	Warn        func(string) // may be nil; calls may come from several goroutines
	// Remote opens a system that other machines call. It has its fingerprint and
	// prompts, and needs neither keys nor programs here.
	Remote bool
}

func defaultConcurrency(t set.SystemType) int {
	switch {
	case t == set.Replay:
		return runtime.GOMAXPROCS(0)
	case t.IsModel():
		return 8
	}
	return 4
}

// Open resolves a name from the header, NAME@GITREF or an inline system, and
// checks its files, keys and programs. It starts and calls nothing. The caller closes it.
func Open(ctx context.Context, s *set.Set, name string, o Options) (*Instance, error) {
	from, err := resolve(ctx, s, name)
	if err != nil {
		return nil, err
	}
	in := &Instance{Name: name, Base: from.base, Spec: from.spec, origin: from}
	in.Concurrency = cmp.Or(max(o.Concurrency, 0), max(from.spec.Concurrency, 0), defaultConcurrency(from.spec.Type))
	in.slots = make(chan struct{}, in.Concurrency)
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	if err := in.open(ctx, s, o); err != nil {
		in.Close()
		return nil, in.scrub(err)
	}
	return in, nil
}

func (in *Instance) open(ctx context.Context, s *set.Set, o Options) (err error) {
	in.env, err = secret.Load(s.Dir)
	in.secrets = secret.NewScrubber(in.env)
	if err != nil && in.Spec.Type != set.Replay {
		return err
	}
	spec, err := in.expand()
	if in.origin.inline { // a URL may hold a key
		in.Name, in.Base = in.text(in.Name), in.text(in.Base)
	}
	if err := in.origin.validate(in.Name); err != nil {
		return err
	}
	if o.Remote && spec.Type != set.Replay && !lacksIdentity(spec) {
		in.adapter, err = absent{}, nil
	} else if err == nil {
		if err = in.findPrograms(spec, o.Warn); err == nil {
			in.adapter, err = in.newAdapter(spec, o.Warn)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	if checkout := in.origin.checkout; checkout == nil {
		in.Commit = git.Head(s.Dir)
	} else if in.Commit = checkout.Commit; checkout.HasSubmodules() && spec.RunsPrograms() {
		o.Warn(in.Name + ": the folders of git submodules are empty in the old checkout")
	}
	in.Spec.Model, in.Spec.Version = spec.Model, spec.Version
	in.expanded = spec
	return in.identify(ctx, s, spec)
}

func (in *Instance) newAdapter(spec set.System, warn func(string)) (adapter, error) {
	switch spec.Type {
	case set.Replay:
		r, err := openReplay(spec.File, pathFrom(in.origin.dir, spec.File))
		if err != nil {
			return nil, err
		}
		return r, nil
	case set.Command:
		program := in.program(spec.Command, set.MaxCaseBytes)
		return turnByTurn{timed{command{program: program, start: newStartCheck(program, "")}, perMinute(spec.RPM)}}, nil
	case set.Worker:
		return turnByTurn{timed{newWorker(in.pool(spec.Command)), perMinute(spec.RPM)}}, nil
	case set.HTTP:
		return in.newService(spec, warn)
	}
	return in.newModel(spec, warn)
}

func (in *Instance) timeout() time.Duration {
	return cmp.Or(time.Duration(in.Spec.Timeout), defaultTimeout)
}

func (in *Instance) program(argv set.Argv, limit int) process.Program {
	env := withPipeDefaults(in.env.List())
	return process.Program{Dir: in.origin.dir, Argv: argv, Env: env, Timeout: in.timeout(), Limit: limit, Scrub: in.secrets.Text}
}

func (in *Instance) pool(argv set.Argv) *process.Pool {
	return &process.Pool{Program: in.program(argv, maxReplyBytes)}
}

// findPrograms checks that the programs exist: now, or after a setup that may build them.
func (in *Instance) findPrograms(spec set.System, warn func(string)) error {
	programs := []set.Argv{spec.Command, spec.ToolWorker, spec.APIKeyCommand}
	if len(spec.Setup) == 0 {
		return in.find(programs...)
	}
	in.setup = func(ctx context.Context) error {
		program := in.program(spec.Setup, 0)
		program.Timeout = setupTimeout
		slow := time.AfterFunc(5*time.Second, func() { warn(in.Name + ": waiting for its setup") })
		defer slow.Stop()
		out, err := program.Run(ctx, nil)
		if err = cmp.Or(err, out.Failure()); err != nil {
			return fmt.Errorf("setup failed: %w", err)
		}
		return in.find(programs...)
	}
	return in.find(spec.Setup)
}

func (in *Instance) find(programs ...set.Argv) error {
	for _, argv := range programs {
		if len(argv) == 0 {
			continue
		}
		_, err := in.program(argv, 0).Find()
		if err = cmp.Or(err, findScript(in.origin.dir, argv)); err != nil && in.origin.checkout != nil {
			return fault.Bad("%w", err).WithHint("an old checkout holds only what was committed; the system's setup must make the rest")
		} else if err != nil {
			return err
		}
	}
	return nil
}
