package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
	"github.com/goldset/goldset/internal/system/source"
)

// Options adjust Open.
type Options struct {
	Concurrency int          // 0 for the definition's, or else the default of its type
	Warn        func(string) // may be nil; calls may come from several goroutines
	// Remote opens a system that other machines call. It has its fingerprint and
	// prompts, and needs neither keys nor programs here.
	Remote bool
}

// Open resolves a name from the header, NAME@GITREF, an inline or a varied system, and
// checks its files, keys and programs. It starts and calls nothing. The caller closes it.
func Open(ctx context.Context, s *set.Set, name string, o Options) (*Instance, error) {
	from, err := resolve(ctx, s, name)
	if err != nil {
		return nil, err
	}
	in := &Instance{Name: name, Base: from.name, Spec: from.spec, origin: from, warn: func(string) {}}
	if o.Warn != nil {
		in.warn = func(text string) { o.Warn(in.Name + ": " + text) }
	}
	if err := in.open(ctx, s, o); err != nil {
		in.Close()
		return nil, in.redactError(err)
	}
	return in, nil
}

func (in *Instance) open(ctx context.Context, s *set.Set, o Options) (err error) {
	in.env, err = secret.Load(s.Dir)
	in.secrets = secret.NewScrubber(in.env)
	if err != nil && in.Spec.Type != set.Replay {
		return err
	}
	unset := in.expand()  // first, since it finds the secrets that no message may show
	if in.origin.inline { // a URL may hold a key
		in.Name, in.Base = in.redactText(in.Name), in.redactText(in.Base)
	}
	if err := in.origin.validate(in.Name); err != nil {
		return err
	}
	in.usePrices(&s.Header)
	if err := in.openAdapter(o, unset); err != nil {
		return fmt.Errorf("%s: %w", in.Name, err)
	}
	in.fixture = newFixture(in, s)
	in.Spec.Model, in.Spec.Version = in.expanded.Model, in.expanded.Version
	return in.identify(ctx, s)
}

// openAdapter takes the error of a variable that has no value. A remote
// system does without that variable, unless its fingerprint needs it.
func (in *Instance) openAdapter(o Options, unset error) (err error) {
	spec := in.expanded
	t, _ := typeNamed(string(spec.Type))
	in.Concurrency = cmp.Or(max(o.Concurrency, 0), spec.Concurrency, t.concurrency)
	in.slots = make(chan struct{}, in.Concurrency)
	fingerprinted := spec.Model + " " + spec.Version + " " + string(spec.Params)
	if o.Remote && spec.Type != set.Replay && !strings.Contains(fingerprinted, "${") {
		in.adapter = onOtherMachine{}
		return nil
	}
	if unset != nil {
		return unset
	}
	if err := in.findPrograms(); err != nil {
		return err
	}
	in.adapter, err = t.open(in)
	return err
}

// onOtherMachine is the adapter of a system that was opened with Options.Remote.
type onOtherMachine struct{ noChecks }

func (onOtherMachine) answer(context.Context, *conversation) (Reply, error) {
	return Reply{}, &Fatal{errors.New("it runs on another machine")}
}

func (onOtherMachine) preview(Request) (string, error) { return "", nil }

// origin is a definition and the place that it comes from.
type origin struct {
	name     string // less @GITREF
	spec     set.System
	dir      string // where its paths start
	inline   bool
	checkout *source.Checkout // nil for the work tree
}

// InHeader reports whether Open would take name for one of the header's systems,
// today's or as of a commit, and not for an inline one.
func InHeader(h *set.Header, name string) bool {
	_, inline, _ := parseInline(name)
	base, _, _ := strings.Cut(name, "@")
	_, settings := cutSettings(name)
	return h.Systems.Has(name) || !inline && settings == nil && h.Systems.Has(base)
}

func resolve(ctx context.Context, s *set.Set, name string) (origin, error) {
	if spec, ok := s.Header.Systems.Get(name); ok {
		return origin{name: name, spec: spec, dir: s.Dir}, nil
	}
	if base, settings := cutSettings(name); settings != nil {
		varied, err := resolve(ctx, s, base)
		if err != nil {
			return varied, err
		}
		if err = varied.apply(settings); err != nil && varied.checkout != nil {
			varied.checkout.Remove()
		}
		return varied, err
	}
	if spec, ok, err := parseInline(name); ok {
		return origin{name: name, spec: spec, dir: inlineDir(s, spec), inline: true}, err
	}
	if base, ref, ok := strings.Cut(name, "@"); ok {
		return resolveAt(ctx, s, base, ref)
	}
	return origin{}, fault.Bad("there is no system %q; %s", name, fault.Suggest(name, s.Header.Systems.Names())).
		WithHint("define it under systems in %s, or write %s", set.HeaderFile, inlineForms())
}

// resolveAt checks out a commit, and finds the definition in that commit's header.
func resolveAt(ctx context.Context, s *set.Set, base, ref string) (origin, error) {
	checkout, err := source.CheckOut(ctx, s, ref)
	if err != nil {
		return origin{}, fault.Bad("%s@%s: %w", base, ref, err)
	}
	header, err := set.ReadHeader(checkout.SetDir)
	spec, ok := header.Systems.Get(base)
	if err == nil && !ok {
		err = fmt.Errorf("there is no system %q; %s", base, fault.Suggest(base, header.Systems.Names()))
	}
	if err != nil {
		checkout.Remove()
		return origin{}, fault.Bad("in the header as of %s: %w", ref, err)
	}
	return origin{name: base, spec: spec, dir: checkout.SetDir, checkout: checkout}, nil
}

// inlineDir is the folder where the user typed, unless the named files are only in the set's.
func inlineDir(s *set.Set, spec set.System) string {
	hasFiles := func(dir string) bool {
		names := append(origin{spec: spec, dir: dir}.codeFiles(), spec.File)
		return slices.ContainsFunc(names, func(name string) bool { return isFile(pathFrom(dir, name)) })
	}
	here, err := os.Getwd()
	if err != nil || !hasFiles(here) && hasFiles(s.Dir) {
		return s.Dir
	}
	return here
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func pathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}
