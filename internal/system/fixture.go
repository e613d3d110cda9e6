package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
)

// The variables that only a trial can fill in.
const (
	trialDirVariable = "GOLDSET_TRIAL_DIR"
	trialIDVariable  = "GOLDSET_TRIAL_ID"
)

// cleanupTimeout bounds the wait after Ctrl-C, which does not end a cleanup.
const cleanupTimeout = 30 * time.Second

// The errors of a fixture's programs wrap these.
var (
	errBefore = errors.New("the fixture's before")
	errAfter  = errors.New("the fixture's after")
)

// trialDir is the folder of one trial's world, or "" without a fixture. Its last element is the
// trial's id, which is fit to name a database or a schema.
type trialDir string

func (d trialDir) id() string { return filepath.Base(string(d)) }

// fill puts the folder and the id in place of their variables.
func (d trialDir) fill(text string) string {
	if d == "" || !strings.Contains(text, "${GOLDSET_TRIAL_") {
		return text
	}
	return strings.NewReplacer("${"+trialDirVariable+"}", string(d), "${"+trialIDVariable+"}", d.id()).Replace(text)
}

// place returns a program as it runs for this trial.
func (d trialDir) place(p process.Program) process.Program {
	if d != "" {
		p.Argv = mapped(p.Argv, d.fill)
		p.Env = append(mapped(p.Env, d.fill), trialDirVariable+"="+string(d), trialIDVariable+"="+d.id())
	}
	return p
}

// fixture makes a world for each trial. The folders of one command's trials lie in a root, with a lock file
// beside it that the command holds. A root whose lock is free was left by a command that was killed.
type fixture struct {
	before, after, cleanup process.Program // without Argv if the definition has none
	rootPrefix             string          // the same for every command on this system of this set
	warn                   func(string)

	opened  sync.Once
	root    string
	unlock  func()
	rootErr error
	warned  sync.Once
}

// newFixture returns nil for a system without one.
func newFixture(in *Instance, s *set.Set) *fixture {
	spec := in.expanded.Fixture
	if spec == nil {
		return nil
	}
	// The system's temporary folder, since the world of a protected case may not lie in the set.
	temp, _ := filepath.Abs(os.TempDir())
	_, key, _ := strings.Cut(string(set.SumJSON([]string{s.Dir, in.Base})), ":")
	f := &fixture{
		before: in.program(spec.Before), after: in.program(spec.After), cleanup: in.program(spec.Cleanup),
		rootPrefix: filepath.Join(temp, "goldset-trials-"+key[:8]+"-"),
		warn:       func(text string) { in.warn(in.redactText(text)) },
	}
	f.before.Limit, f.cleanup.Limit = 0, 0 // their stdout is a log
	f.cleanup.Timeout = cmp.Or(time.Duration(in.Spec.Timeout), cleanupTimeout)
	return f
}

// around runs a trial in a world of its own, and gives its reply the world's final state.
func (f *fixture) around(ctx context.Context, request Request, trial Func) (Reply, error) {
	if f == nil {
		return trial(ctx, request)
	}
	dir, err := f.build(ctx, request.State)
	defer f.remove(dir)
	if err != nil {
		return Reply{}, err
	}
	request.TrialDir = dir
	reply, err := trial(ctx, request)
	if err != nil || len(f.after.Argv) == 0 {
		if reply.State == "" || reply.State == request.State { // the case's state says nothing of the world
			reply.State = ""
			reply.markUnseen(PartState)
		}
		return reply, err
	}
	state, err := f.readBack(ctx, dir)
	if err != nil {
		return reply, external{fmt.Errorf("%w: %w", errAfter, err)}
	}
	reply.endIn(state, cmp.Or(reply.State, request.State))
	return reply, nil
}

// build returns the folder, if it was made, also beside an error.
func (f *fixture) build(ctx context.Context, state doc.JSON) (trialDir, error) {
	f.opened.Do(f.openRoot)
	dir := trialDir(filepath.Join(f.root, "trial_"+randomName()))
	err := f.rootErr
	if err == nil {
		err = os.Mkdir(string(dir), 0o700)
	}
	if err != nil {
		return "", &Fatal{fmt.Errorf("making the fixture's folder: %w", err)}
	}
	if len(f.before.Argv) == 0 {
		return dir, nil
	}
	if _, err := dir.place(f.before).Stdout(ctx, []byte(cmp.Or(state, "{}")+"\n")); err != nil {
		return dir, external{fmt.Errorf("%w: %w", errBefore, err)}
	}
	return dir, nil
}

func randomName() string { return strings.ToLower(rand.Text()[:16]) }

func (f *fixture) readBack(ctx context.Context, dir trialDir) (doc.JSON, error) {
	stdout, err := dir.place(f.after).Stdout(ctx, nil)
	if err != nil {
		return "", err
	}
	state, err := parseJSON([]byte(strings.TrimPrefix(stdout, "\ufeff")))
	if err == nil && state.Kind == doc.Null {
		err = errors.New("it printed null, or nothing")
	}
	if err != nil {
		return "", fmt.Errorf("it must print the final state as JSON, and anything else to stderr: %w", err)
	}
	return state.JSON(), nil
}

// remove takes a world down. A failure here is a warning, since the trial's result stands and was paid for.
func (f *fixture) remove(dir trialDir) {
	if dir == "" {
		return
	}
	if len(f.cleanup.Argv) > 0 {
		if _, err := dir.place(f.cleanup).Stdout(context.Background(), nil); err != nil {
			// Its stderr may quote a protected case.
			cause, _, _ := strings.Cut(err.Error(), "; stderr:")
			f.warned.Do(func() { f.warn("the fixture's cleanup failed for " + dir.id() + ", and maybe others: " + cause) })
		}
	}
	disk.RemoveTree(string(dir))
}

// openRoot takes the lock before the root exists, so that no other command finds it unlocked.
func (f *fixture) openRoot() {
	f.removeAbandoned()
	root := f.rootPrefix + randomName()
	if f.unlock, f.rootErr = disk.TryLock(root + ".lock"); f.rootErr == nil {
		f.root = root
		f.rootErr = os.Mkdir(root, 0o700)
	}
}

func (f *fixture) removeAbandoned() {
	temp, prefix := filepath.Split(f.rootPrefix)
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		root := filepath.Join(temp, entry.Name())
		if unlock, err := disk.TryLock(root + ".lock"); err == nil {
			f.removeRoot(root, unlock)
		}
	}
}

func (f *fixture) removeRoot(root string, unlock func()) {
	worlds, _ := os.ReadDir(root)
	for _, world := range worlds {
		if world.IsDir() && strings.HasPrefix(world.Name(), "trial_") {
			f.remove(trialDir(filepath.Join(root, world.Name())))
		}
	}
	disk.RemoveTree(root)
	unlock()
	_ = os.Remove(root + ".lock")
}

// probe checks what it can without a case, since a sound fixture may fail on a made-up state.
func (f *fixture) probe() error {
	if f == nil {
		return nil
	}
	absent := func(p process.Program) bool { return len(p.Argv) == 0 }
	for _, program := range slices.DeleteFunc([]process.Program{f.before, f.after, f.cleanup}, absent) {
		if err := program.CheckShebang(); err != nil {
			return fault.Bad("the fixture: %w", err)
		}
	}
	return nil
}

// ProbeFixture builds and reads back the world of one request after another, and fails if that works for none.
// Its error may quote them. A system that has answered needs no probe.
func (in *Instance) ProbeFixture(ctx context.Context, requests []Request) error {
	if in.fixture == nil || in.answered.Load() {
		return nil
	}
	var err error
	doNothing := func(context.Context, Request) (Reply, error) { return Reply{}, nil }
	for _, request := range requests {
		_, err = in.fixture.around(ctx, request, doNothing)
		if errors.Is(err, errAfter) { // it may read what only the system writes
			request.User = nil // the simulator is not called
			_, err = in.fixture.around(ctx, request, in.converse)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case stopsRun(err):
			return in.fatal(err)
		case !errors.Is(err, errBefore) && !errors.Is(err, errAfter):
			return nil
		}
	}
	if err == nil {
		return nil
	}
	return in.fatal(fault.Bad("%w", err).WithHint("it failed on each dev case that was tried; run dev to mend it"))
}

func (f *fixture) close() {
	if f != nil && f.root != "" {
		f.removeRoot(f.root, f.unlock)
	}
}
