package runner

import (
	"context"
	"sync"
	"time"
)

// Local carries out jobs in this process.
type Local struct{}

// StopGrace is how long calls in flight, which are paid for, get to finish after the
// run is stopped.
const StopGrace = 2 * time.Second

// Execute implements Executor.
func (Local) Execute(ctx context.Context, work Work) error {
	stopping, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(stopping, func() { time.AfterFunc(StopGrace, abandon) })()

	// A job is taken only when its run has room, so none is begun after a stop.
	type pool struct {
		room chan struct{}
		jobs chan Job
	}
	var workers sync.WaitGroup
	runs := make([]pool, len(work.Systems))
	for i := range runs {
		size := max(1, min(work.Concurrency(i), work.Total))
		l := pool{make(chan struct{}, size), make(chan Job, size)}
		runs[i] = l
		for range size {
			workers.Go(func() {
				for job := range l.jobs {
					if err := work.RunTrial(calls, job, work.Record); err != nil {
						stop(err)
					}
					<-l.room
				}
			})
		}
	}
	for job := range work.Jobs {
		select {
		case runs[job.Run].room <- struct{}{}:
		case <-stopping.Done():
		}
		if stopping.Err() != nil || work.Stopped() {
			break
		}
		runs[job.Run].jobs <- job
	}
	for _, l := range runs {
		close(l.jobs)
	}
	workers.Wait()
	return context.Cause(stopping)
}
