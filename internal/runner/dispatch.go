package runner

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Executor carries out a schedule's jobs, here or on other machines.
type Executor interface {
	Execute(ctx context.Context, s *Schedule) error
}

// Local carries out jobs in this process.
type Local struct{}

// StopGrace is how long calls in flight, which are paid for, get to finish after the run is stopped.
const StopGrace = 2 * time.Second

// Execute implements Executor.
func (Local) Execute(ctx context.Context, s *Schedule) error {
	for run := range s.Runs {
		s.SetConcurrency(run, s.concurrency(run))
	}
	record := s.Record
	return s.Dispatch(ctx, StopGrace, func(_, calls context.Context, job Job) error {
		return s.RunTrial(calls, job, record)
	})
}

// JobFunc carries out one job, and its error stops the run. The context stopping
// ends when the run is stopped, and calls a grace later.
type JobFunc func(stopping, calls context.Context, job Job) error

// Dispatch begins each job as soon as its run has a free slot, until ctx ends, a job fails or
// the cost limit is reached. It returns when the jobs that it began have ended.
func (s *Schedule) Dispatch(ctx context.Context, grace time.Duration, do JobFunc) error {
	stopping, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(stopping, func() { time.AfterFunc(grace, abandon) })()

	// Goroutines stay for further jobs, since growing a new stack costs as much as a replayed trial.
	next := make(chan Job)
	work := func(job Job) {
		for more := true; more; job, more = <-next {
			if err := do(stopping, calls, job); err != nil {
				stop(err)
			}
			s.slots.release(job.Run)
		}
	}
	var workers sync.WaitGroup
	var logErr error
	for _, key := range s.todo {
		job, err := s.job(key)
		s.slots.acquire(key.run)
		if err != nil || stopping.Err() != nil || s.OverCost() {
			logErr = err
			break
		}
		select {
		case next <- job:
		default:
			first := job // a copy, so that only a job that starts a goroutine goes to the heap
			workers.Go(func() { work(first) })
		}
	}
	close(next)
	workers.Wait()
	return cmp.Or(context.Cause(stopping), logErr)
}

// SetConcurrency sets how many of a run's jobs may be under way: 1 at first, and never fewer.
// It may be called during Dispatch.
func (s *Schedule) SetConcurrency(run, jobs int) {
	s.slots.mu.Lock()
	defer s.slots.mu.Unlock()
	s.slots.limit[run] = jobs
	s.slots.changed.Signal()
}

// slots counts the jobs under way in each run. Unlike a semaphore's, its limits can change.
type slots struct {
	mu          sync.Mutex
	changed     sync.Cond
	used, limit []int
}

func (s *slots) init(runs int) {
	s.changed.L = &s.mu
	s.used = make([]int, runs)
	s.limit = make([]int, runs)
}

func (s *slots) acquire(run int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.used[run] >= max(s.limit[run], 1) {
		s.changed.Wait()
	}
	s.used[run]++
}

func (s *slots) release(run int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used[run]--
	s.changed.Signal()
}
