package curate

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// RevealReport is what a reveal showed, and what that cost.
type RevealReport struct {
	Run      string               `json:"run"`
	Revealed []string             `json:"revealed"`
	Moved    []string             `json:"moved"` // to dev: those cases and the rest of their families
	Cases    []decide.CaseOutputs `json:"cases"`
}

// RevealFailures moves failed cases of a protected run to dev, and returns their trials:
// those with a critical failure if count is 0, else that many drawn at random.
func RevealFailures(s *set.Set, r *result.Run, count int) (*RevealReport, error) {
	if !r.Drawer.Protected() {
		return nil, fault.Bad("%s ran on dev, which shows everything already", r.Name).
			WithHint("see `goldset show %s --failures`", r.Name)
	}
	if err := r.RequireRows(); err != nil {
		return nil, err
	}
	shown := &RevealReport{Run: r.Name, Revealed: chooseFailures(s, r, count), Moved: []string{}}
	isProtected := func(id string) bool { return s.Case(id).Drawer.Protected() }
	if protected := lists.Keep(shown.Revealed, isProtected); len(protected) > 0 {
		var err error
		if shown.Moved, err = reveal(s.Dir, protected, r.Name); err != nil {
			return nil, err
		}
	}
	moved, err := set.Open(s.Dir)
	if err != nil {
		return nil, err
	}
	cases, err := access.Explain(moved, r, shown.Revealed...)
	shown.Cases = append([]decide.CaseOutputs{}, cases...)
	return shown, err
}

// reveal moves the families of a run's protected cases to dev, on the ledger, so that
// their failures may be shown. They are not burned: the system has not seen them.
func reveal(dir string, ids []string, run string) (moved []string, err error) {
	ctx := context.Background()
	_, err = planAndMove(ctx, dir, false, func(tx *set.Tx, l *ledger.Ledger) (*movePlan, error) {
		family, err := familiesOf(tx.Set, ids)
		if err != nil {
			return nil, err
		}
		p := &movePlan{}
		p.move(set.Dev, slices.DeleteFunc(family, func(c *set.Case) bool { return !c.Drawer.Protected() })...)
		p.event = func() (ledger.Event, error) { return l.PublishReveal(ctx, p.moved, run) }
		moved = set.IDs(p.moved)
		// Without the key the move would fail, but only after the shared ledger had been told.
		return p, tx.Decrypt(set.Heldout, set.Sealed)
	})
	return moved, err
}

func chooseFailures(s *set.Set, r *result.Run, count int) []string {
	ids := []string{}
	for _, row := range r.Rows {
		c := s.Case(row.ID)
		critical := count == 0 && row.CriticalFailures() > 0
		if c != nil && (critical || count > 0 && row.Trials.Fails() > 0 && c.Drawer.Protected()) {
			ids = append(ids, row.ID)
		}
	}
	if count > 0 {
		rand.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		ids = ids[:min(count, len(ids))]
	}
	slices.Sort(ids)
	return ids
}
