package curate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// BurnReport is what a burn did.
type BurnReport struct {
	Burned   []string `json:"burned"` // newly so
	Moved    []string `json:"moved"`  // to dev
	Version  int      `json:"version"`
	Warnings []string `json:"-"`
}

// Burn marks the cases' families as seen by the system or the public, for good, and
// moves them to dev. Members that are not ready for a drawer stay in the inbox.
func Burn(dir string, ids []string, reason string) (*BurnReport, error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return nil, fault.Bad("a burn needs a reason").WithHint("say who saw the case, such as --reason 'pasted into the prompt'")
	}
	report := &BurnReport{}
	var book *ledger.Ledger
	err := change(dir, false, func(s *set.Set, l *ledger.Ledger) (*plan, error) {
		family, err := familiesOf(s, ids)
		if err != nil {
			return nil, err
		}
		p := &plan{mark: set.Burn{Date: calendar.Today(), Reason: reason}}
		for _, c := range family {
			if c.Burned == nil {
				p.burn = append(p.burn, c)
			}
			if c.Drawer != set.Inbox || whyWaiting(s, c) == "" {
				p.move([]*set.Case{c}, set.Dev)
			}
		}
		if len(p.burn) > 0 {
			book, p.record = l, func() (ledger.Event, error) { return l.Burned(p.burn, reason), nil }
		}
		report.Burned, report.Moved, report.Version = idsOf(p.burn), idsOf(p.moved), p.version(s)
		report.Warnings = twinsLeft(s, family)
		return p, nil
	})
	if err == nil && book != nil {
		book.Share(context.Background())
		report.Warnings = append(report.Warnings, book.Warnings()...)
	}
	return report, err
}

// Reveal moves the families of a run's protected cases to dev, on the ledger, so that
// their failures may be shown. They are not burned: the system has not seen them.
func Reveal(dir string, ids []string, run string) (moved []string, err error) {
	err = change(dir, false, func(s *set.Set, l *ledger.Ledger) (*plan, error) {
		family, err := familiesOf(s, ids)
		if err != nil {
			return nil, err
		}
		// Without the key the move would fail, but only after the shared ledger had been told.
		if err := s.Decrypt(set.Heldout, set.Sealed); err != nil {
			return nil, err
		}
		p := &plan{}
		p.move(slices.DeleteFunc(family, func(c *set.Case) bool { return !c.Drawer.Protected() }), set.Dev)
		if moved = idsOf(p.moved); len(moved) > 0 {
			p.record = func() (ledger.Event, error) { return l.Revealed(context.Background(), p.moved, run) }
		}
		return p, nil
	})
	if err != nil {
		return nil, err
	}
	return moved, nil
}

// familiesOf returns the cases with all their relatives, in the set's order.
func familiesOf(s *set.Set, ids []string) ([]*set.Case, error) {
	families := map[string]bool{}
	for _, id := range ids {
		c, err := s.Lookup(id)
		if err != nil {
			return nil, err
		}
		families[c.Family] = true
	}
	return s.Where(func(c *set.Case) bool { return families[c.Family] }), nil
}

// twinsLeft warns of protected near-duplicates of burned cases. They are not burned
// too, because that cannot be undone and the likeness is only an estimate.
func twinsLeft(s *set.Set, burned []*set.Case) []string {
	_ = s.Decrypt(set.Heldout, set.Sealed) // without the key, exact copies are still found
	isBurned := map[*set.Case]bool{}
	for _, c := range burned {
		isBurned[c] = true
	}
	var twins []*set.Case
	for _, kin := range leak.Related(s.Cases) {
		if slices.ContainsFunc(kin, func(c *set.Case) bool { return isBurned[c] }) {
			twins = append(twins, slices.DeleteFunc(kin, func(c *set.Case) bool { return isBurned[c] || !c.Drawer.Protected() })...)
		}
	}
	if len(twins) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("near-duplicates are still protected, and may need burning too: %s", phrase.List(idsOf(twins), 5))}
}

func idsOf(cases []*set.Case) []string {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	return ids
}
