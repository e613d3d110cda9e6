package curate

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/set"
)

// Need is what a case wants of a person.
type Need int

// The needs, in the order in which a person is asked.
const (
	NeedsNothing    Need = iota
	NeedsFinishing       // it lacks conditions or a confirmed capability
	NeedsReview          // after finishing, since a variant is judged by its anchor's conditions
	NeedsConfirming      // it has expired
)

// NeedOf returns what a case wants of a person on a day.
func NeedOf(c *set.Case, today calendar.Date) Need {
	switch {
	case c.Status == set.Retired, IsExample(c):
	case c.AwaitsReview():
		return NeedsReview
	case c.VariantOf == "" && (!c.Finished() || c.ClassifiedBy != ""):
		return NeedsFinishing
	case c.AwaitsRenewal(today):
		return NeedsConfirming
	}
	return NeedsNothing
}

// InNeed returns the cases that want something of a person, in the order in which to ask.
func InNeed(cases []*set.Case, today calendar.Date) []*set.Case {
	var byNeed [NeedsConfirming + 1][]*set.Case
	for _, c := range cases {
		if need := NeedOf(c, today); need != NeedsNothing {
			byNeed[need] = append(byNeed[need], c)
		}
	}
	return slices.Concat(byNeed[:]...)
}

// IsExample reports whether a case is the one that Init wrote, and nobody has made it their own.
func IsExample(c *set.Case) bool {
	if !isInitExample(c) || c.Input == "" {
		return false
	}
	starter, _ := starterFiles.ReadFile("starter/inbox/example.yaml") // it is part of the binary
	return strings.Contains(string(starter), "input: "+c.Input.Text()+"\n")
}

// isInitExample recognises the case that Init writes, which only its lack of a capability keeps from being dealt.
func isInitExample(c *set.Case) bool { return c.ID == "example" && c.Capability == "" }

// AwaitsDealing reports whether a case in the inbox needs nothing more from a person.
func AwaitsDealing(c *set.Case) bool {
	return c.Drawer == set.Inbox && c.Status != set.Retired && c.Finished() && !c.AwaitsReview()
}
