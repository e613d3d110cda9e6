package records

import (
	"fmt"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// ApplyLabels lays labels over a run's pending trials. Runs that Records returns have had that done.
func (rs *Records) ApplyLabels(r *result.Run) {
	if rs.Overlay != nil {
		rs.settled[r.ID] = rs.Overlay.Settle(r)
	}
}

// LabelError returns the estimated label error, or nil if it was never measured.
func (rs *Records) LabelError() *decide.LabelError {
	if rs.Labels == nil {
		return nil
	}
	agreement := rs.Labels.Agreement("")
	if agreement.Estimate() == nil {
		return nil
	}
	return &decide.LabelError{Estimate: agreement.LabelError, N: agreement.ErrorItems()}
}

// Calibrate holds a run's automatic verdicts against people's. No name means the
// latest run on dev, or on the drawer.
func (rs *Records) Calibrate(name string, drawer set.Drawer) (*label.Calibration, error) {
	if name == "" && drawer == "" {
		drawer = set.Dev
	}
	r, err := rs.Store.Find(name, drawer) // as it was graded, with no labels laid over it
	if err != nil {
		return nil, err
	}
	return rs.Overlay.Calibrate(r)
}

// LabelNotes says who decided the runs' judged conditions: people, or a judge, and
// how far that can be trusted. Runs that can be compared share their judge.
func (rs *Records) LabelNotes(runs ...*result.Run) (notes []string) {
	for _, r := range runs {
		if _, known := rs.settled[r.ID]; !known {
			rs.ApplyLabels(r) // other records read it, as in the Go package
		}
		done := rs.settled[r.ID]
		if done.Settled > 0 && !r.Scoreless() {
			notes = append(notes, fmt.Sprintf("People's labels decided %s of %s.", phrase.Count(done.Settled, "trial"), r.Name))
		}
		notes = append(notes, pendingNotes(r, done)...)
	}
	if rs.Labels != nil && rs.Labels.Encrypted > 0 {
		notes = append(notes, "Not counted, for want of the key: "+phrase.Count(rs.Labels.Encrypted, "encrypted label")+".")
	}
	if r := runs[len(runs)-1]; r.Judge.Name != "" {
		notes = append(notes, "This leans on the judge "+r.Judge.Name+", "+rs.judgeRecord(r.Judge.Fingerprint))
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
	serve := "`" + r.LabelCommand() + "`"
	if r.Look != nil {
		note(left.Unlabelled, "nobody has labelled them", "That is done in "+serve+", and costs no look.")
	}
	note(left.Unsure, "the labellers were unsure", "Have someone else label them in "+serve+", or reword the conditions.")
	note(left.Disputed, "people disagree", "Reword the conditions under Disagreements in "+serve+".")
	note(left.Outdated, "their cases have changed since",
		"`goldset regrade "+r.Name+"` grades the outputs by today's cases.")
	return notes
}

// judgeRecord words how well a judge agrees with people, to follow its name.
func (rs *Records) judgeRecord(judge set.Digest) string {
	var record label.JudgeRecord
	var err error
	if rs.Overlay != nil {
		record, err = rs.Overlay.JudgeRecord(judge)
	}
	switch {
	case err != nil:
		return "whose calibration cannot be read: " + err.Error()
	case record.Items == 0:
		return "which nobody has calibrated."
	case !record.Calibrated():
		return fmt.Sprintf("which is not calibrated yet: people have labelled %s, and it takes %d, both good and bad.",
			phrase.Count(record.Items, "output"), label.FewestToCalibrate)
	}
	return fmt.Sprintf("which passes %s of the outputs that people pass, and fails %s of those that they fail.%s",
		phrase.Rate(record.Counts.Sensitivity()), phrase.Rate(record.Counts.Specificity()), record.Caveat())
}
