package ledger

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// RotationNear reports whether half of the looks are spent, or the drawer has three months left at most.
// That leaves time to gather and finish cases.
func (s Status) RotationNear() bool {
	return 2*s.Left() <= s.Budget || s.RotateOn != "" && s.RotateOn <= calendar.Today().Add(3, 0)
}

// Shortage is a capability that a rotation would leave with under half its cases.
type Shortage struct {
	Capability   string
	Ready, Least int
}

// Shortfall is what the inbox lacks for a rotation.
type Shortfall []Shortage

// ShortfallOf compares, by capability, the cases that a drawer holds with those that are ready to replace them.
func ShortfallOf(held, ready map[string]int) (short Shortfall) {
	for _, name := range slices.Sorted(maps.Keys(held)) {
		if least := (held[name] + 1) / 2; ready[name] < least {
			short = append(short, Shortage{name, ready[name], least})
		}
	}
	return short
}

// Shortfall counts the inbox's finished cases that nobody has seen run. It needs no key, and so
// does not look for near-duplicates, as a rotation does.
func (l *Ledger) Shortfall(d set.Drawer) Shortfall {
	held, ready := map[string]int{}, map[string]int{}
	for _, c := range l.set.Runnable(d) {
		held[c.Capability]++
	}
	seen := l.Seen()
	for _, c := range l.set.In(set.Inbox) {
		known := c.Burned != nil || c.Origin.Kind == set.Incident || c.AfterRun != "" || seen(c)
		finished := c.Status != set.Retired && c.Finished() && !c.AwaitsReview()
		if finished && !known && l.set.Case(c.Family).Drawer == set.Inbox {
			ready[c.Capability]++
		}
	}
	return ShortfallOf(held, ready)
}

// String words the cases that are still needed, as "12 more cases (fines 7, loans 5)".
func (short Shortfall) String() string {
	total := 0
	parts := make([]string, len(short))
	for i, s := range short {
		total += s.Least - s.Ready
		parts[i] = s.Capability + " " + phrase.Int(s.Least-s.Ready)
	}
	return fmt.Sprintf("%s (%s)", phrase.Count(total, "more case"), phrase.List(parts, 8))
}

// ShortfallNote says what a rotation that is near still needs. It returns "" if it is far off, or could be made.
func (l *Ledger) ShortfallNote(d set.Drawer) string {
	status := l.Status(d)
	if !status.RotationNear() {
		return ""
	}
	short := l.Shortfall(d)
	if len(short) == 0 {
		return ""
	}
	return fmt.Sprintf("Rotating %s, due after %s%s, needs at least %s finished in the inbox.",
		d, phrase.Count(status.Left(), "more look"), phrase.If(status.RotateOn != "", " or on "+string(status.RotateOn)),
		short)
}
