package runner

import (
	"context"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
)

// RunSpec tells a worker what to open, and what it must find. It holds names and digests only.
type RunSpec struct {
	Set     string          `json:"set"`
	Drawer  set.Drawer      `json:"drawer"`
	Cases   set.Digest      `json:"cases"`   // of all that run in the drawer
	Grader  set.Digest      `json:"grader"`  // of those cases
	Judged  bool            `json:"judged"`  // the header's judge is needed
	Systems []SystemVersion `json:"systems"` // by run
}

// SystemVersion is a system in a RunSpec. It is zero where stored replies are graded again.
type SystemVersion struct {
	Name        string     `json:"name"` // from the header, perhaps with @COMMIT
	Fingerprint set.Digest `json:"fingerprint"`
}

// Spec describes the evaluator, for a worker to open its like.
func (t *Evaluator) Spec(drawer set.Drawer) RunSpec {
	cases := t.Set.Runnable(drawer)
	spec := RunSpec{
		Set: t.Set.Header.Name, Drawer: drawer, Judged: t.Judge != nil, Systems: make([]SystemVersion, len(t.Systems)),
		Cases: set.DigestOfCases(cases), Grader: set.SumJSON(check.Parts(t.Set, cases, t.Judge)),
	}
	for i, sys := range t.Systems {
		if sys == nil {
			continue
		}
		spec.Systems[i] = SystemVersion{sys.Base, sys.Fingerprint}
		if sys.Name != sys.Base { // a branch may be missing there, or point elsewhere
			spec.Systems[i].Name += "@" + sys.Commit
		}
	}
	return spec
}

// Preflight says what a worker checks before the first trial.
type Preflight struct {
	Cases   []string `json:"cases"` // ids
	Repeats int      `json:"repeats"`
	Probe   bool     `json:"probe"` // call the systems and the judge, since a look is about to be spent
}

// WorkerRun is a RunSpec that a worker has opened. It is safe for concurrent use.
type WorkerRun interface {
	Evaluator() *Evaluator
	// Preflight checks all that is free to check, runs the systems' setups, and returns warnings.
	Preflight(ctx context.Context, checks Preflight) ([]string, error)
	Close()
}
