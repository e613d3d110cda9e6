package label

import (
	"sync"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Person is someone at work, with what they have been shown that no record tells of. It is safe for concurrent
// use. One with only a Name has been shown nothing, and cannot be.
type Person struct {
	Name  string
	shown *sync.Map // its keys are of the three types below
}

type (
	conditionsOf string // a family
	verdictOn    outputKey
	moreOpinions struct{}
)

// NewPerson returns a person who has been shown nothing yet.
func NewPerson(name string) Person { return Person{name, new(sync.Map)} }

func (p Person) has(key any) bool {
	if p.shown == nil {
		return false
	}
	_, ok := p.shown.Load(key)
	return ok
}

// Read returns a case's conditions to be shown to the person, who can then neither give a second opinion on its
// family nor solve it.
func (p Person) Read(h *set.Header, c *set.Case) []Condition {
	p.shown.Store(conditionsOf(c.Family), nil)
	return Conditions(h, c)
}

func (p Person) hasRead(c *set.Case) bool { return p.has(conditionsOf(c.Family)) }

// SeeVerdicts notes that the person is shown how a case's trials fared. Their labels on those outputs are not blind.
func (p Person) SeeVerdicts(caseID string, trials result.Trials) {
	for _, t := range trials {
		if t.Decided() {
			p.shown.Store(verdictOn{caseID, t.Output}, nil)
		}
	}
}

func (p Person) sawVerdict(key outputKey) bool { return p.has(verdictOn(key)) }

// AskForMore has the person offered second opinions beyond the sample, which go on in its random order.
func (p Person) AskForMore() { p.shown.Store(moreOpinions{}, nil) }

func (p Person) wantsMore() bool { return p.has(moreOpinions{}) }
