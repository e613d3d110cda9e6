package curate

import (
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// rotationMonths is how long fresh protected cases serve.
const rotationMonths = 6

// plan is a change of drawers, worked out in full before anything is written.
type plan struct {
	moved []*set.Case
	to    []set.Drawer // for each of moved

	burn []*set.Case
	mark set.Burn

	scheduled set.Drawer // the drawer that gets a new rotate_on, if any
	rotateOn  calendar.Date

	record func() (ledger.Event, error) // nil if the ledger has nothing to say
}

func (p *plan) move(cases []*set.Case, d set.Drawer) {
	for _, c := range cases {
		if c.Drawer != d {
			p.moved, p.to = append(p.moved, c), append(p.to, d)
		}
	}
}

func (p *plan) schedule(d set.Drawer) calendar.Date {
	p.scheduled, p.rotateOn = d, calendar.Today().Add(rotationMonths, 0)
	return p.rotateOn
}

func (p *plan) empty() bool { return len(p.moved)+len(p.burn) == 0 }

// version returns the set's version once the plan is carried out.
func (p *plan) version(s *set.Set) int {
	if p.empty() {
		return s.Header.Version
	}
	return s.Header.Version + 1
}

// change draws up a plan while no other command can alter the set or spend a look,
// and carries it out unless this is a dry run.
func change(dir string, dryRun bool, draw func(*set.Set, *ledger.Ledger) (*plan, error)) error {
	return set.Update(dir, func(tx *set.Tx) error {
		l, err := ledger.OpenLocal(tx.Set)
		if err != nil {
			return err
		}
		p, err := draw(tx.Set, l)
		if err != nil || dryRun || p.empty() {
			return err
		}
		return p.carryOut(tx)
	})
}

func (p *plan) carryOut(tx *set.Tx) error {
	for _, c := range p.burn {
		if err := tx.Edit(c.ID, func(c *set.Case) { c.Burned = &p.mark }); err != nil {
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
	if p.record == nil {
		return nil
	}
	e, err := p.record()
	if err == nil {
		tx.WriteFile(e.Path(), e.Content())
	}
	return err
}
