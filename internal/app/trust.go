package app

import (
	"fmt"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// trust is what people's labels add to stored runs. Without a set it adds nothing.
type trust struct {
	book    *label.Book
	overlay *label.Overlay
	settled map[string]label.Settlement // by run id
}

func (t *trust) openLabels(s *set.Set, store *result.Store) (err error) {
	if t.book, err = label.Open(s); err == nil {
		t.overlay, t.settled = t.book.Over(store), map[string]label.Settlement{}
	}
	return err
}

// settle lays labels over a run's pending trials.
func (t *trust) settle(r *result.Run) {
	if t.overlay != nil {
		t.settled[r.ID] = t.overlay.Settle(r)
	}
}

// labelError returns the estimated label error, or nil if it was never measured.
func (t *trust) labelError() *decide.LabelError {
	if t.book == nil {
		return nil
	}
	agreement := t.book.Agreement(label.AgreementOptions{})
	if agreement.Estimate() == nil {
		return nil
	}
	return &decide.LabelError{Estimate: agreement.LabelError, N: agreement.ErrorItems()}
}

// judgeNotes says who decided the runs' judged conditions: people, or a judge, and
// how far that can be trusted. Runs that can be compared share their judge.
func (t *trust) judgeNotes(runs ...*result.Run) (notes []string) {
	for _, r := range runs {
		if _, known := t.settled[r.ID]; !known {
			t.settle(r) // it has just been run, not read
		}
		done := t.settled[r.ID]
		if done.Settled > 0 && !r.Scoreless() {
			notes = append(notes, fmt.Sprintf("People's labels decided %s of %s.", phrase.Count(done.Settled, "trial"), r.Name))
		}
		notes = append(notes, pendingNotes(r, done)...)
	}
	if t.book != nil && t.book.Encrypted > 0 {
		notes = append(notes, fmt.Sprintf("Not counted, for want of the key: %s.", phrase.Count(t.book.Encrypted, "encrypted label")))
	}
	if r := runs[len(runs)-1]; r.Judge.Name != "" {
		notes = append(notes, t.judgeRecord(r))
	}
	return notes
}

// pendingNotes says why trials are still pending, and what would settle them.
func pendingNotes(r *result.Run, left label.Settlement) (notes []string) {
	note := func(trials int, reason, cure string) {
		which := phrase.Count(trials, "trial")
		if r.Scoreless() {
			which = "trials" // their number would tell how many the code failed
		}
		if trials > 0 {
			notes = append(notes, fmt.Sprintf("Pending because %s: %s of %s. %s", reason, which, r.Name, cure))
		}
	}
	serve := r.LabelCommand()
	if r.Drawer.Protected() {
		note(left.Unlabelled, "nobody has labelled them", "That is done in `"+serve+"`, and costs no look.")
	}
	note(left.Unsure, "the labellers were unsure", "Have someone else label them in `"+serve+"`, or reword the conditions.")
	note(left.Disputed, "people disagree", "Reword the conditions under Disagreements in `"+serve+"`.")
	note(left.Overtaken, "their cases have changed since", "`goldset regrade "+r.Name+"` grades the outputs by today's cases.")
	return notes
}

func (t *trust) judgeRecord(r *result.Run) string {
	var record label.JudgeRecord
	var err error
	if t.overlay != nil {
		record, err = t.overlay.JudgeRecord(r.Judge.Fingerprint)
	}
	leans := "This leans on the judge " + r.Judge.Name + ", "
	switch {
	case err != nil:
		return leans + "whose calibration cannot be read: " + err.Error()
	case record.Items == 0:
		return leans + "which nobody has calibrated."
	case !record.Calibrated():
		return fmt.Sprintf("%swhich is not calibrated yet: people have labelled %s, and it takes %d, both good and bad.",
			leans, phrase.Count(record.Items, "output"), label.FewestToCalibrate)
	}
	return fmt.Sprintf("%swhich passes %s of the outputs that people pass, and fails %s of those that they fail.%s",
		leans, phrase.Rate(record.Counts.Sensitivity()), phrase.Rate(record.Counts.Specificity()), record.Caveat())
}
