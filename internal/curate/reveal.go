package curate

import (
	"math/rand/v2"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Revealed is what a reveal showed, and what that cost.
type Revealed struct {
	Run      string               `json:"run"`
	Revealed []string             `json:"revealed"`
	Moved    []string             `json:"moved"` // to dev: those cases and the rest of their families
	Cases    []decide.CaseOutputs `json:"cases"`
}

// RevealFailures moves failed cases of a protected run to dev, and returns their trials:
// those with a critical failure if count is 0, else that many drawn at random.
func RevealFailures(s *set.Set, r *result.Run, count int) (*Revealed, error) {
	if !r.Drawer.Protected() {
		return nil, fault.Bad("%s ran on dev, which shows everything already", r.Name).WithHint("see `goldset show %s --failures`", r.Name)
	}
	if err := r.Detailed(); err != nil {
		return nil, err
	}
	shown := &Revealed{Run: r.Name, Revealed: drawFailures(s, r, count), Moved: []string{}}
	protected := slices.DeleteFunc(slices.Clone(shown.Revealed), func(id string) bool { return !s.Case(id).Drawer.Protected() })
	if len(protected) > 0 {
		var err error
		if shown.Moved, err = Reveal(s.Dir, protected, r.Name); err != nil {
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

func drawFailures(s *set.Set, r *result.Run, count int) []string {
	ids := []string{}
	for _, row := range r.Rows {
		c := s.Case(row.ID)
		if c != nil && (count == 0 && row.CriticalFailures() > 0 || count > 0 && row.Trials.Fails() > 0 && c.Drawer.Protected()) {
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
