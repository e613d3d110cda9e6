package results

import (
	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// protectedCases notices results of protected cases. As a run of dev they would show which of them failed.
type protectedCases struct {
	set    *set.Set
	inputs map[set.Digest]*set.Case
	found  map[*set.Case]bool
}

func newProtectedCases(s *set.Set) *protectedCases {
	p := &protectedCases{set: s, inputs: map[set.Digest]*set.Case{}, found: map[*set.Case]bool{}}
	_, withheld := access.Public.Split(s, s.Cases)
	for _, c := range withheld {
		p.inputs[c.InputDigest] = c
	}
	return p
}

func (p *protectedCases) checkID(id string) {
	if c := p.set.Case(id); c != nil && !access.Public.Covers(p.set, c) {
		p.found[c] = true
	}
}

// checkInputs tries values that may be the input of a case whose id the set does not have.
func (p *protectedCases) checkInputs(id string, values ...doc.Node) {
	if len(p.inputs) == 0 || p.set.Case(id) != nil {
		return
	}
	for _, value := range values {
		_, digest, _ := p.set.Digests(&set.Case{Input: value.JSON()}) // only attached files can fail
		if c := p.inputs[digest]; c != nil {
			p.found[c] = true
		}
	}
}

func (p *protectedCases) refusal(file string) error {
	if len(p.found) == 0 {
		return nil
	}
	return fault.Refused("%s: it has results of %s in heldout or sealed, which only a look may measure",
		file, phrase.Count(len(p.found), "case")).
		WithHint("take those rows out; if their verdicts have been seen, `goldset burn` the cases")
}
