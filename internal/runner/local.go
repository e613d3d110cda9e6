package runner

import (
	"context"
	"sync"
	"time"
)

// Local carries out jobs in this process.
type Local struct{}

// Grace is how long calls in flight, which are paid for, get to finish after the
// run is stopped.
const Grace = 2 * time.Second

// Execute implements Executor.
func (Local) Execute(ctx context.Context, work Work) error {
	stopping, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(stopping, func() { time.AfterFunc(Grace, abandon) })()

	// A job is taken only when its lane has room, so none is begun after a stop.
	type lane struct {
		room chan struct{}
		jobs chan Job
	}
	var workers sync.WaitGroup
	lanes := make([]lane, len(work.Systems))
	for i := range lanes {
		size := max(1, min(work.Concurrency(i), work.Total))
		l := lane{make(chan struct{}, size), make(chan Job, size)}
		lanes[i] = l
		for range size {
			workers.Go(func() {
				for job := range l.jobs {
					if err := work.Try(calls, job, work.Record); err != nil {
						stop(err)
					}
					<-l.room
				}
			})
		}
	}
	for job := range work.Jobs {
		select {
		case lanes[job.Lane].room <- struct{}{}:
		case <-stopping.Done():
		}
		if stopping.Err() != nil || work.Stopped() {
			break
		}
		lanes[job.Lane].jobs <- job
	}
	for _, l := range lanes {
		close(l.jobs)
	}
	workers.Wait()
	return context.Cause(stopping)
}
