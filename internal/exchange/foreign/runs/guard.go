package runs

import (
	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// guard notices results of protected cases. As a run of dev they would show which of them failed.
type guard struct {
	set    *set.Set // may be nil
	inputs map[set.Digest]*set.Case
	found  map[*set.Case]bool
}

func newGuard(s *set.Set) *guard {
	g := &guard{set: s, inputs: map[set.Digest]*set.Case{}, found: map[*set.Case]bool{}}
	if s != nil {
		_, withheld := access.Public.Split(s, s.Cases)
		for _, c := range withheld {
			g.inputs[c.InputDigest] = c
		}
	}
	return g
}

func (g *guard) checkID(id string) {
	if c := knownCase(g.set, id); c != nil && !access.Public.Covers(g.set, c) {
		g.found[c] = true
	}
}

// checkInputs tries values that may be the input of a case whose id the set does not have.
func (g *guard) checkInputs(id string, values ...doc.Node) {
	if len(g.inputs) == 0 || g.set.Case(id) != nil {
		return
	}
	for _, value := range values {
		_, digest, _ := g.set.Digests(&set.Case{Input: value.JSON()}) // only attached files can fail
		if c := g.inputs[digest]; c != nil {
			g.found[c] = true
		}
	}
}

func (g *guard) refusal(file string) error {
	if len(g.found) == 0 {
		return nil
	}
	return fault.Refused("%s: it has results of %s in heldout or sealed, which only a look may measure", file, phrase.Count(len(g.found), "case")).
		WithHint("take those rows out; if their verdicts have been seen, `goldset burn` the cases")
}
