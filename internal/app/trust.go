package app

import (
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// trust is what people's labels add to stored runs.
type trust struct{}

func (t *trust) open(*set.Set, *result.Store) error { return nil }

// settle lays labels over a run's pending trials.
func (t *trust) settle(*result.Run) {}

// labelError returns the estimated label error, or nil if it was never measured.
func (t *trust) labelError() *stats.Estimate { return nil }

// judgeNotes says how far the judge that a run leans on can be trusted.
func (t *trust) judgeNotes(r *result.Run) []string {
	if r.Judge.Name == "" {
		return nil
	}
	return []string{"This leans on the judge " + r.Judge.Name + ", which nobody has calibrated."}
}
