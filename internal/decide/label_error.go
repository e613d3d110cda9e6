package decide

import (
	"fmt"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
)

// LabelError is the share of labels that are wrong, as measured on N items.
type LabelError struct {
	stats.Estimate
	N int `json:"n"`
}

func (e LabelError) size() string { return phrase.Rate(e.Of(e.N)) }

// Sentence words the error, and the ceiling that it sets.
func (e LabelError) Sentence() string {
	return fmt.Sprintf("Label error is about %s, so a perfect system would score about %s.", e.size(), phrase.Percent(1-e.Estimate.Estimate))
}

func (c *Comparison) labelNote() string {
	switch e := c.LabelError; {
	case e == nil:
		return "Label error never measured, so nothing is known of how wrong the conditions are."
	case c.Figures != nil && stats.WithinLabelError(c.Difference.Estimate, e.Estimate.Estimate):
		return "The difference is no larger than the estimated label error of " + e.size() + "."
	default:
		return e.Sentence()
	}
}
