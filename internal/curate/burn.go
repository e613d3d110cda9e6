package curate

import (
	"context"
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
	reason = strings.TrimSpace(reason)
	if reason == "" {
		return nil, fault.Bad("a burn needs a reason").
			WithHint("say who saw the case, such as --reason 'pasted into the prompt'")
	}
	report := &BurnReport{}
	warnings, err := planAndMove(context.Background(), dir, false, func(tx *set.Tx, l *ledger.Ledger) (*movePlan, error) {
		family, err := familiesOf(tx.Set, ids)
		if err != nil {
			return nil, err
		}
		p := &movePlan{burn: set.Burn{Date: calendar.Today(), Reason: reason}}
		for _, c := range family {
			if c.Burned == nil {
				p.burned = append(p.burned, c)
			}
			if c.Drawer != set.Inbox || whyWaiting(tx.Set, c) == "" {
				p.move(set.Dev, c)
			}
		}
		if len(p.burned) > 0 {
			p.event = func() (ledger.Event, error) { return l.BurnEvent(p.burned, reason), nil }
			p.shareAfter = true
		}
		*report = BurnReport{set.IDs(p.burned), set.IDs(p.moved), p.version(tx.Set), warnOfDuplicates(tx.Set, family)}
		return p, nil
	})
	report.Warnings = append(report.Warnings, warnings...)
	return report, err
}

// familiesOf returns the cases with all their relatives, in the set's order.
func familiesOf(s *set.Set, ids []string) ([]*set.Case, error) {
	families := map[string]bool{}
	err := forEachCase(s, ids, func(c *set.Case) error {
		families[c.Family] = true
		return nil
	})
	return s.Where(func(c *set.Case) bool { return families[c.Family] }), err
}

// warnOfDuplicates warns of protected near-duplicates of burned cases. They are not burned
// too, because that cannot be undone and the likeness is only an estimate.
func warnOfDuplicates(s *set.Set, burned []*set.Case) []string {
	_ = s.Decrypt(set.Heldout, set.Sealed) // without the key, exact copies are still found
	isBurned := map[*set.Case]bool{}
	for _, c := range burned {
		isBurned[c] = true
	}
	var left []string
	for _, related := range leak.Related(s.Cases) {
		if slices.ContainsFunc(related, func(c *set.Case) bool { return isBurned[c] }) {
			harmless := func(c *set.Case) bool { return isBurned[c] || !c.Drawer.Protected() }
			left = append(left, set.IDs(slices.DeleteFunc(related, harmless))...)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return []string{"near-duplicates are still protected, and may need burning too: " + phrase.List(left, 5)}
}
