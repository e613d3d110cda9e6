package ledger

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// FirstRotation names the time before a drawer's first rotation.
const FirstRotation = "initial"

// Rotation returns the id of the rotation that dealt the drawer's present cases.
func (l *Ledger) Rotation(d set.Drawer) string {
	ids := l.rotations(d)
	return ids[len(ids)-1]
}

// rotations returns one id, or several after a fork. Only the set's own folder
// decides: a rotation that is just on the shared branch dealt other cases than these.
func (l *Ledger) rotations(d set.Drawer) []string {
	if latest := latestRotations(l.local, d); len(latest) > 0 {
		return lists.Map(latest, idOf)
	}
	return []string{FirstRotation}
}

// latestRotations returns the drawer's rotations that no other follows.
func latestRotations(events []Event, d set.Drawer) []Event {
	var rotations []Event
	followed := map[string]bool{}
	for _, e := range events {
		if e.Kind == KindRotation && e.Drawer == d {
			rotations = append(rotations, e)
			for _, parent := range e.Parents {
				followed[parent] = true
			}
		}
	}
	return slices.DeleteFunc(rotations, func(e Event) bool { return followed[e.ID] })
}

// RotationEvent returns the event of a rotation, to be written with the moves themselves.
func (l *Ledger) RotationEvent(d set.Drawer, demoted, added []*set.Case, reason string) Event {
	e := Event{Kind: KindRotation, Drawer: d, Parents: l.rotations(d), Cases: spent(demoted), Reason: reason}
	e.Added = lists.Map(added, func(c *set.Case) string { return c.ID })
	return l.stamp(e)
}

// BurnEvent returns the event of a burn, to be written with the moves themselves.
func (l *Ledger) BurnEvent(cases []*set.Case, reason string) Event {
	return l.stamp(Event{Kind: KindBurn, Cases: spent(cases), Reason: reason})
}

// PublishReveal returns the event of a reveal, to be written with the moves themselves.
// Like a look it goes to the shared branch first, since a CI machine is thrown away.
func (l *Ledger) PublishReveal(ctx context.Context, cases []*set.Case, run string) (Event, error) {
	return l.publish(ctx, func() (Event, error) {
		return l.stamp(Event{Kind: KindReveal, Cases: spent(cases), Run: run}), nil
	})
}

func spent(cases []*set.Case) []SpentCase {
	return lists.Map(cases, func(c *set.Case) SpentCase { return SpentCase{c.ID, c.Drawer, c.InputDigest} })
}

// Seen returns a test of whether the ledger has a case as burned, revealed or demoted.
func (l *Ledger) Seen() func(*set.Case) bool {
	by := spentBy(l.events)
	return func(c *set.Case) bool { return by(c) != nil }
}

// spentBy returns a look-up of the event that spent a case, or nil.
func spentBy(events []Event) func(*set.Case) *Event {
	byID, byInput := map[string]*Event{}, map[set.Digest]*Event{}
	for i := range events {
		for _, c := range events[i].Cases {
			byID[c.ID], byInput[c.InputDigest] = &events[i], &events[i]
		}
	}
	return func(c *set.Case) *Event {
		if e := byID[c.ID]; e != nil {
			return e
		}
		return byInput[c.InputDigest]
	}
}

// Verb says what an event did to its Cases.
func (e Event) Verb() string {
	return map[Kind]string{KindRotation: "demoted", KindBurn: "burned", KindReveal: "revealed"}[e.Kind]
}

// warnIfBehind tells of moves that this checkout lacks. They refuse nothing, since
// their branch may never be merged.
func (l *Ledger) warnIfBehind() {
	by := spentBy(without(l.events, l.local))
	counts := map[string]int{}
	for _, c := range l.set.Cases {
		if e := by(c); e != nil && c.Drawer.Protected() {
			counts[e.ID]++
		}
	}
	for _, e := range l.events {
		if counts[e.ID] > 0 {
			l.warn("on %s %s %s %s that this checkout still protects; pull that %s once it is merged",
				e.Date(), e.Who, e.Verb(), phrase.Count(counts[e.ID], "case"), e.Kind)
		}
	}
}
