package runner

import (
	"context"
	"time"

	"github.com/goldset/goldset/internal/set"
)

// Backend brings runs and workers on other machines together.
type Backend interface {
	// Remote returns a run's side, which connects when it is first used.
	Remote(RemoteOptions) Remote
	// Serve works until ctx ends, finishes the trials that it has begun, and returns how many it graded.
	Serve(context.Context, WorkerOptions) (trials int, err error)
}

// Remote is an Executor whose workers have their own checkout, keys and programs.
type Remote interface {
	Executor
	// Preflight has a worker do what WorkerRun.Preflight does, and returns its warnings.
	Preflight(ctx context.Context, evaluator *Evaluator, drawer set.Drawer, checks Preflight) ([]string, error)
	Close()
}

// Endpoint says where runs and workers meet.
type Endpoint struct {
	Address   string // HOST:PORT
	Namespace string // "" for the environment's, or else "default"
	Queue     string
}

// RemoteOptions are the settings of a run's side.
type RemoteOptions struct {
	Endpoint
	Concurrency int           // trials under way for each system; 0 for what keeps the workers busy
	Wait        time.Duration // for a worker to answer, before the first trial
	Warn        func(string)
}

// WorkerOptions are the settings of a worker.
type WorkerOptions struct {
	Endpoint
	Slots int // trials at once
	Open  func(context.Context, RunSpec) (WorkerRun, error)
	Say   func(string) // what it is doing, never of one case; calls may come from several goroutines
}
