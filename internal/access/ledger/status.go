package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Status is how far a drawer's cases are used up. Budget and RotateOn include the extensions.
type Status struct {
	Used       int           `json:"used"`
	Budget     int           `json:"budget"`
	RotateOn   calendar.Date `json:"rotate_on"`
	Extensions []Extension   `json:"extensions"`
}

// Left returns the number of looks that remain.
func (s Status) Left() int { return max(s.Budget-s.Used, 0) }

// Overdue reports whether the day of the rotation has passed.
func (s Status) Overdue() bool { return s.RotateOn != "" && calendar.Today() > s.RotateOn }

// Extension is a grant of more looks or more time, which ends with its rotation.
type Extension struct {
	Reason string        `json:"reason"`
	Looks  int           `json:"looks"`
	Until  calendar.Date `json:"until"`
	Who    string        `json:"who"`
	Date   calendar.Date `json:"date"`
}

// Grant words what the extension gives, to follow "extended".
func (x Extension) Grant() string {
	looks := phrase.If(x.Looks > 0, "by "+phrase.Count(x.Looks, "look"))
	return phrase.Join(" and ", looks, phrase.If(x.Until != "", "until "+string(x.Until)))
}

func (x Extension) String() string {
	return fmt.Sprintf("extended %s (%s, %s): %s", x.Grant(), x.Who, x.Date, x.Reason)
}

// Extension returns what an event of KindExtend grants.
func (e Event) Extension() Extension {
	return Extension{Reason: e.Reason, Looks: e.Looks, Until: e.Until, Who: e.Who, Date: e.Date()}
}

// Status counts the looks at a drawer's present cases. Dev and the inbox have none.
func (l *Ledger) Status(d set.Drawer) Status {
	status := Status{Extensions: []Extension{}}
	if !d.Protected() {
		return status
	}
	policy := l.set.Header.Policy(d)
	status.Budget, status.RotateOn = *policy.Budget, policy.RotateOn
	rotations := l.rotations(d)
	cases := l.casesDigest(d)
	for _, e := range l.events {
		// The same cases are no fresher for being dealt by another rotation, as when
		// one is thrown away and made again.
		if e.Drawer != d || !slices.Contains(rotations, e.Rotation) && e.CasesDigest != cases {
			continue
		}
		switch e.Kind {
		case KindLook:
			status.Used++
		case KindExtend:
			status.Extensions = append(status.Extensions, e.Extension())
			status.Budget += e.Looks
			if status.RotateOn != "" {
				status.RotateOn = max(status.RotateOn, e.Until)
			}
		}
	}
	return status
}

func (l *Ledger) casesDigest(d set.Drawer) set.Digest { return set.DigestOfCases(l.set.Runnable(d)) }

const (
	graceDays    = 14 // what an extension that names no time gives an overdue drawer
	mostExtended = 1_000_000
)

// Extend grants looks, time or both. Given neither, it grants what one more look needs.
func (l *Ledger) Extend(
	ctx context.Context, d set.Drawer, looks int, until calendar.Date, reason string,
) (Extension, error) {
	switch {
	case !d.Protected():
		return Extension{}, fault.Bad("%s has no budget to extend", d).WithHint("name heldout or sealed")
	case strings.TrimSpace(reason) == "":
		return Extension{}, fault.Bad("an extension needs a reason, which every later result shows")
	case looks < 0 || looks > mostExtended:
		return Extension{}, fault.Bad("an extension grants from 1 to %s looks", phrase.Int(mostExtended))
	case until != "" && until < calendar.Today():
		return Extension{}, fault.Bad("%s has already passed", until)
	}
	e, err := l.record(ctx, func() (Event, error) {
		e := Event{
			Kind: KindExtend, Drawer: d, Rotation: l.Rotation(d), CasesDigest: l.casesDigest(d),
			Reason: reason, Looks: looks, Until: until,
		}
		switch status := l.Status(d); {
		case until != "" && status.RotateOn == "":
			return e, fault.Bad("%s has no rotate_on date to put off", d).WithHint("grant looks with --looks")
		case until != "" && until <= status.RotateOn:
			return e, fault.Bad("%s can already be run until %s", d, status.RotateOn).WithHint("name a later date")
		case looks == 0 && until == "":
			e.Looks, e.Until = status.leastGrant()
		}
		return l.stamp(e), nil
	})
	return e.Extension(), err
}

func (s Status) leastGrant() (looks int, until calendar.Date) {
	if s.Overdue() {
		return max(s.Used+1-s.Budget, 0), calendar.Today().Add(0, graceDays)
	}
	return max(s.Used+1-s.Budget, 1), ""
}

// Overview is how far the protected drawers are used up, and all that is on the ledger.
type Overview struct {
	Heldout Status  `json:"heldout"`
	Sealed  Status  `json:"sealed"`
	Events  []Event `json:"events"`
}

// Overview returns the ledger as it stands.
func (l *Ledger) Overview() Overview {
	return Overview{l.Status(set.Heldout), l.Status(set.Sealed), l.Events()}
}
