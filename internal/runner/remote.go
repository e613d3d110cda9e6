package runner

import (
	"context"
	"time"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Backend connects runs with workers on other machines. Package temporal is one.
type Backend interface {
	// Remote returns a run's side, which connects when it is first used.
	Remote(RemoteOptions) Remote
	// Serve works until ctx ends, finishes the trials that it has begun, and returns how many it graded.
	Serve(context.Context, WorkerOptions) (trials int, err error)
}

// Remote is an Executor whose workers have their own checkout, keys and programs.
type Remote interface {
	Executor
	// Preflight has one worker call WorkerRun.Preflight, and returns its warnings.
	Preflight(ctx context.Context, e *Evaluator, drawer set.Drawer, checks Preflight) ([]string, error)
	Close()
}

// Endpoint is the server and the task queue that a run shares with its workers.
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

// WorkerRun is a RunSpec that a worker has opened in its own checkout. It is safe for concurrent use.
type WorkerRun interface {
	Evaluator() *Evaluator
	// Preflight checks all that is free to check, runs the systems' setups, and returns warnings.
	Preflight(ctx context.Context, checks Preflight) ([]string, error)
	Close()
}

// Preflight says what a worker checks before the first trial.
type Preflight struct {
	Cases   []string `json:"cases"` // ids
	Repeats int      `json:"repeats"`
	Probe   bool     `json:"probe"` // call the systems and the judge, since a look is about to be spent
}

// RunSpec tells a worker what to open, and what it must find. It holds names and digests only.
type RunSpec struct {
	Set     string          `json:"set"`
	Drawer  set.Drawer      `json:"drawer"`
	Cases   set.Digest      `json:"cases"`          // of all that run in the drawer
	Grader  set.Digest      `json:"grader"`         // of those cases
	Judged  bool            `json:"judged"`         // the header's judge is needed
	User    set.Digest      `json:"user,omitempty"` // the simulator's fingerprint, if one is needed
	Systems []SystemVersion `json:"systems"`        // by run

	Scores        set.Digest `json:"scores,omitempty"` // of their definitions
	AllConditions bool       `json:"all_conditions,omitzero"`
}

// SystemVersion is a system in a RunSpec. It is zero where stored replies are graded again.
type SystemVersion struct {
	Name        string     `json:"name"` // from the header, perhaps with @COMMIT
	Fingerprint set.Digest `json:"fingerprint"`
}

// Spec returns what a worker needs to open the same evaluator.
func (e *Evaluator) Spec(drawer set.Drawer) RunSpec {
	cases := e.Set.Runnable(drawer)
	spec := RunSpec{
		Set: e.Set.Header.Name, Drawer: drawer, Judged: e.Judge != nil, Systems: make([]SystemVersion, len(e.Systems)),
		Cases: set.DigestOfCases(cases), Grader: set.SumJSON(check.GraderParts(e.Set, cases, e.Judge)),
	}
	if scores := result.ScoresOf(e.Set, e.Judge); scores != nil {
		spec.Scores = set.SumJSON(scores)
	}
	spec.AllConditions = e.Grader != nil && e.Grader.AllConditions
	if e.User != nil {
		spec.User = e.User.UserFingerprint()
	}
	for i, sys := range e.Systems {
		if sys == nil {
			continue
		}
		spec.Systems[i] = SystemVersion{sys.Base, sys.Fingerprint}
		if sys.Name != sys.Base { // NAME@BRANCH: the branch may be missing there, or point elsewhere
			spec.Systems[i].Name += "@" + sys.Commit
		}
	}
	return spec
}
