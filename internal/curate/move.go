package curate

import (
	"context"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// rotationMonths is how long fresh protected cases serve.
const rotationMonths = 6

// movePlan is what a split, rotation, burn or reveal does, worked out in full before anything is written.
type movePlan struct {
	moved []*set.Case
	to    []set.Drawer // for each of moved

	burned []*set.Case
	burn   set.Burn

	scheduled set.Drawer // the drawer that gets a new rotate_on, if any
	rotateOn  calendar.Date

	event      func() (ledger.Event, error) // for the ledger, or nil; it is not called in a dry run
	shareAfter bool                         // the event goes to the shared ledger once the set is written
}

func (p *movePlan) move(d set.Drawer, cases ...*set.Case) {
	for _, c := range cases {
		if c.Drawer != d {
			p.moved = append(p.moved, c)
			p.to = append(p.to, d)
		}
	}
}

func (p *movePlan) schedule(d set.Drawer) calendar.Date {
	p.scheduled, p.rotateOn = d, calendar.Today().Add(rotationMonths, 0)
	return p.rotateOn
}

func (p *movePlan) empty() bool { return len(p.moved)+len(p.burned) == 0 }

// version returns the set's version once the plan is carried out.
func (p *movePlan) version(s *set.Set) int {
	if p.empty() {
		return s.Header.Version
	}
	return s.Header.Version + 1
}

// planAndMove makes a plan while no other command can alter the set or spend a look,
// and carries it out unless this is a dry run. The warnings are those of the shared ledger.
func planAndMove(
	ctx context.Context, dir string, dryRun bool, plan func(*set.Tx, *ledger.Ledger) (*movePlan, error),
) (warnings []string, err error) {
	var toShare *ledger.Ledger
	err = set.Update(dir, func(tx *set.Tx) error {
		l, err := ledger.OpenLocal(tx.Set)
		if err != nil {
			return err
		}
		p, err := plan(tx, l)
		if err != nil || dryRun || p.empty() {
			return err
		}
		if p.shareAfter {
			toShare = l
		}
		return p.apply(tx)
	})
	if err != nil || toShare == nil {
		return nil, err
	}
	toShare.Share(ctx)
	return toShare.Warnings(), nil
}

func (p *movePlan) apply(tx *set.Tx) error {
	for _, c := range p.burned {
		if err := tx.Edit(c.ID, func(c *set.Case) { c.Burned = &p.burn }); err != nil {
			return err
		}
	}
	locked := map[string]bool{}
	for i, c := range p.moved {
		if err := tx.Move(c.ID, p.to[i]); err != nil {
			return err
		}
		if tx.Header.Locks(p.to[i]) {
			locked[c.Family] = true
		}
	}
	if err := label.SealFamilies(tx, locked); err != nil {
		return err
	}
	tx.RaiseVersion()
	if p.scheduled != "" {
		if err := tx.SetHeader(p.rotateOn, string(p.scheduled), "rotate_on"); err != nil {
			return err
		}
	}
	if p.event == nil {
		return nil
	}
	e, err := p.event()
	if err == nil {
		tx.WriteFile(e.Path(), e.Content())
	}
	return err
}
