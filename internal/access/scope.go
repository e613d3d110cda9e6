package access

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Scope is the cases whose text one reader may see: the open ones, which are those of
// dev and the inbox, or else those of protected drawers. The zero Scope is Public.
type Scope struct {
	protectedOnly bool // the open cases are left out
	drawers       []set.Drawer
}

// Public is the scope of anyone who has opened no protected drawer.
var Public Scope

// WorkOn returns the scope of work on a drawer. Dev, or none, takes in the inbox.
func WorkOn(d set.Drawer) Scope {
	if !d.Protected() {
		return Public
	}
	return Scope{protectedOnly: true, drawers: []set.Drawer{d}}
}

// PublicAnd returns the scope of the open cases and those of the drawers.
func PublicAnd(drawers ...set.Drawer) Scope {
	return Scope{drawers: lists.Keep(drawers, set.Drawer.Protected)}
}

// Covering returns the least scope that covers the open cases and these.
func Covering(s *set.Set, cases []*set.Case) Scope {
	return PublicAnd(lists.Distinct(lists.Map(cases, s.GoverningDrawer))...)
}

// Covers reports whether a case is in the scope. A variation that waits in the inbox counts with its anchor.
func (sc Scope) Covers(s *set.Set, c *set.Case) bool { return sc.CoversDrawer(s.GoverningDrawer(c)) }

// CoversDrawer reports whether a drawer's cases are in the scope.
func (sc Scope) CoversDrawer(d set.Drawer) bool {
	return slices.Contains(sc.drawers, d) || !sc.protectedOnly && !d.Protected()
}

// Split returns the cases that are in the scope, and the others.
func (sc Scope) Split(s *set.Set, cases []*set.Case) (covered, withheld []*set.Case) {
	for _, c := range cases {
		if sc.Covers(s, c) {
			covered = append(covered, c)
		} else {
			withheld = append(withheld, c)
		}
	}
	return covered, withheld
}

// ProtectedDrawers returns the protected drawers in the scope.
func (sc Scope) ProtectedDrawers() []set.Drawer { return sc.drawers }

// SeesResults reports whether the reader may see scores. Whoever reads protected cases sees none.
func (sc Scope) SeesResults() bool { return len(sc.drawers) == 0 }

// Record puts into the ledger that a person opens the scope's protected drawers. It is no look.
func (sc Scope) Record(ctx context.Context, s *set.Set, purpose string) (warnings []string, err error) {
	if len(sc.drawers) == 0 {
		return nil, nil
	}
	looks, err := ledger.Open(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, d := range sc.drawers {
		if err := looks.RecordAccess(ctx, d, purpose); err != nil {
			return looks.Warnings(), err
		}
	}
	return looks.Warnings(), nil
}

// Shown returns a case as a list may show it: whole, or with its bookkeeping alone.
func Shown(s *set.Set, c *set.Case) (shown *set.Case, withheld bool) {
	if c.Encrypted() || !Public.Covers(s, c) {
		return new(c.Stub()), true
	}
	return c, false
}

// MustBeUnseen reports whether it spoils a case if it, or a copy, was ever in dev.
func MustBeUnseen(c *set.Case) bool { return c.Drawer.Protected() }

// Examples returns the cases of which a request may be shown in place of a drawer's, and whether they are others.
func Examples(s *set.Set, d set.Drawer, cases []*set.Case) (examples []*set.Case, others bool) {
	if d.Protected() {
		return s.Runnable(set.Dev), true
	}
	return cases, false
}
