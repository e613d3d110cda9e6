package system

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/process"
)

// startWatch is how long a new copy of a program is watched for a crash.
const startWatch = 500 * time.Millisecond

// startCheck stops a run on a program that has never answered, once the fault has been
// seen again in a copy that was given no case. Counting failures is not enough: the first
// cases may be just those that a sound program fails on, as they are after --resume.
type startCheck struct {
	program       process.Program
	ping          doc.JSON      // a made-up request; "" for a command, which takes no lines
	diagnoseAfter time.Duration // how long a first call may wait before a diagnosis begins; 0 for no limit

	answered   atomic.Bool
	failures   atomic.Int32
	diagnosing chan struct{} // holds a value during a diagnosis
	diagnosed  bool
	broken     context.Context // ends, with a process.Unusable as its cause, if the diagnosis finds the fault
	markBroken context.CancelCauseFunc
}

func newStartCheck(program process.Program, ping doc.JSON) *startCheck {
	s := &startCheck{program: program, ping: ping, diagnosing: make(chan struct{}, 1)}
	s.broken, s.markBroken = context.WithCancelCause(context.Background())
	return s
}

// call makes one request with ask, whose error is nil if the program gave any reply.
func (s *startCheck) call(ctx context.Context, ask func(context.Context) error) error {
	const suspicious = 3 // failures before any answer
	if s.broken.Err() != nil {
		return context.Cause(s.broken)
	}
	if s.answered.Load() {
		return ask(ctx)
	}
	start := time.Now()
	err := s.watch(ctx, ask)
	if err == nil {
		s.answered.Store(true)
		return nil
	}
	if s.failures.Add(1) >= suspicious {
		s.diagnose(ctx, err, time.Since(start))
	}
	if s.broken.Err() != nil {
		return context.Cause(s.broken)
	}
	return err
}

// watch calls ask, and cuts it short if the program is found broken meanwhile.
func (s *startCheck) watch(ctx context.Context, ask func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.broken, cancel)()
	if s.diagnoseAfter == 0 {
		return ask(ctx)
	}
	done := make(chan struct{})
	timer := time.AfterFunc(s.diagnoseAfter, func() {
		defer close(done)
		s.diagnose(ctx, process.ErrTimedOut, s.diagnoseAfter)
	})
	err := ask(ctx)
	if !timer.Stop() {
		cancel()
		<-done
	}
	return err
}

// diagnose tries to reproduce a failure, and took is how long that needed to show.
// It does so once, unless it is interrupted.
func (s *startCheck) diagnose(ctx context.Context, failure error, took time.Duration) {
	select {
	case s.diagnosing <- struct{}{}:
		defer func() { <-s.diagnosing }()
	case <-ctx.Done():
		return
	}
	if s.diagnosed || s.answered.Load() {
		return
	}
	err := s.reproduce(ctx, failure, took)
	s.diagnosed = ctx.Err() == nil
	if err != nil && s.diagnosed && !s.answered.Load() {
		s.markBroken(process.Unusable{Err: err})
	}
}

// reproduce returns nil if a fresh copy of the program shows no such fault.
func (s *startCheck) reproduce(ctx context.Context, failure error, took time.Duration) error {
	pool := &process.Pool{Program: s.program}
	defer pool.Close()
	if errors.Is(failure, process.ErrTimedOut) {
		return s.reproduceSilence(ctx, pool)
	}
	err := pool.Warm(ctx, min(2*took+startWatch, time.Minute))
	stderr := process.StderrOf(err)
	// A command may rightly end without a request, so its words must be the same too.
	if err == nil || s.ping == "" && (stderr == "" || stderr != process.StderrOf(failure)) {
		return nil
	}
	return fault.New(fault.NoAnswer, "the program cannot start: %w", err)
}

// reproduceSilence takes any line, and even a crash, for a sign that the program reads its requests.
func (s *startCheck) reproduceSilence(ctx context.Context, pool *process.Pool) error {
	if s.ping == "" {
		return nil
	}
	err := pool.Ask(ctx, []byte(s.ping), func([]byte) error { return nil })
	if !errors.Is(err, process.ErrTimedOut) {
		return nil
	}
	return fault.New(fault.NoAnswer, "the program answers nothing, not even a made-up request: %w", err).
		WithHint("it must print and flush a line for each that it reads; if it is only slow, set a longer timeout")
}
