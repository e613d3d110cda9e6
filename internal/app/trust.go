package app

import (
	"fmt"

	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// trust is what people's labels add to stored runs. Without a set it adds nothing.
type trust struct {
	book    *label.Book
	overlay *label.Overlay
}

func (t *trust) open(s *set.Set, store *result.Store) (err error) {
	if t.book, err = label.Open(s); err == nil {
		t.overlay = t.book.Over(store)
	}
	return err
}

// settle lays labels over a run's pending trials.
func (t *trust) settle(r *result.Run) {
	if t.overlay != nil {
		t.overlay.Settle(r)
	}
}

// labelError returns the estimated label error, or nil if it was never measured.
func (t *trust) labelError() *stats.Estimate {
	if t.book == nil {
		return nil
	}
	return t.book.Agreement(label.AgreementOptions{}).Estimate()
}

// judgeNotes says how far the judge that a run leans on can be trusted.
func (t *trust) judgeNotes(r *result.Run) []string {
	if r.Judge.Name == "" {
		return nil
	}
	var record label.Accuracy
	var err error
	if t.overlay != nil {
		record, err = t.overlay.JudgeRecord(r.Judge.Fingerprint)
	}
	leans := "This leans on the judge " + r.Judge.Name + ", "
	switch {
	case err != nil:
		return []string{leans + "whose calibration cannot be read: " + err.Error()}
	case record.Items == 0:
		return []string{leans + "which nobody has calibrated."}
	case !record.Calibrated():
		return []string{fmt.Sprintf("%swhich is not calibrated yet: people have labelled %s, and it takes %d, both good and bad.",
			leans, phrase.Count(record.Items, "output"), label.FewestToCalibrate)}
	}
	return []string{fmt.Sprintf("%swhich passes %s of the outputs that people pass, and fails %s of those that they fail.",
		leans, phrase.Rate(record.Counts.Sensitivity()), phrase.Rate(record.Counts.Specificity()))}
}
