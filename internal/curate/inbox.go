package curate

import (
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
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
	case c.Status == set.Retired:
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

// ReviewVariant stores a person's verdict on a variant, unless it has changed since they saw it. The verdict
// is "accept" or "reject"; any other makes it a contrast with the conditions of own.
func ReviewVariant(s *set.Set, seen CaseVersion, who, verdict string, own Decisions) (err error) {
	switch c := s.Case(seen.ID); {
	case !c.AwaitsReview() || VersionOf(c) != seen:
		return ErrChanged
	case verdict == "accept":
		_, err = AcceptVariants(s.Dir, []string{c.ID}, who)
	case verdict == "reject":
		_, err = RejectVariants(s.Dir, []string{c.ID})
	case len(own.Must)+len(own.Never) > 0 && SameConditions(c, own.Of(c)):
		return fault.Bad("these are still the conditions of the original").
			WithHint("change them to fit the new answer, or accept the variant")
	default:
		_, err = MakeContrast(s.Dir, c.ID, own.Must, own.Never, who)
	}
	return err
}

// Confirm records that a case still holds, unless it has changed since the person saw it.
// until is the date that they typed, or "" if it cannot go out of date.
func Confirm(s *set.Set, seen CaseVersion, who, until string) error {
	if VersionOf(s.Case(seen.ID)) != seen {
		return ErrChanged
	}
	o := VerifyOptions{Who: who, NoExpiry: until == ""}
	if until != "" && o.Expires.UnmarshalText([]byte(until)) != nil {
		return fault.Bad("write the date as year-month-day, such as %s", calendar.Today())
	}
	_, err := Verify(s.Dir, []string{seen.ID}, o)
	return err
}
