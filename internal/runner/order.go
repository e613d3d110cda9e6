package runner

import (
	"context"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
)

// Order tells a worker what to open, and what it must find. It holds names and digests only.
type Order struct {
	Set     string     `json:"set"`
	Drawer  set.Drawer `json:"drawer"`
	Cases   set.Digest `json:"cases"`   // of all that run in the drawer
	Grader  set.Digest `json:"grader"`  // of those cases
	Judged  bool       `json:"judged"`  // the header's judge is needed
	Systems []Ordered  `json:"systems"` // by lane
}

// Ordered is a system in an Order. It is zero where stored replies are graded again.
type Ordered struct {
	Name        string     `json:"name"` // from the header, perhaps with @COMMIT
	Fingerprint set.Digest `json:"fingerprint"`
}

// Order describes the trier, for a worker to open its like.
func (t *Trier) Order(drawer set.Drawer) Order {
	cases := t.Set.Runnable(drawer)
	order := Order{
		Set: t.Set.Header.Name, Drawer: drawer, Judged: t.Judge != nil, Systems: make([]Ordered, len(t.Systems)),
		Cases: set.DigestOfCases(cases), Grader: set.SumJSON(check.Parts(t.Set, cases, t.Judge)),
	}
	for i, sys := range t.Systems {
		if sys == nil {
			continue
		}
		order.Systems[i] = Ordered{sys.Base, sys.Fingerprint}
		if sys.Name != sys.Base { // a branch may be missing there, or point elsewhere
			order.Systems[i].Name += "@" + sys.Commit
		}
	}
	return order
}

// Readiness says what a worker checks before the first trial.
type Readiness struct {
	Cases   []string `json:"cases"` // ids
	Repeats int      `json:"repeats"`
	Probe   bool     `json:"probe"` // call the systems and the judge, since a look is about to be spent
}

// Station is an Order that a worker has opened. It is safe for concurrent use.
type Station interface {
	Trier() *Trier
	// Ready checks all that is free to check, runs the systems' setups, and returns warnings.
	Ready(ctx context.Context, readiness Readiness) ([]string, error)
	Close()
}
