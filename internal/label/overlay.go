package label

import (
	"errors"
	"iter"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Overlay joins labels to the trials of stored runs.
type Overlay struct {
	labels  *Store
	runs    *result.Store
	lookups map[string]*result.Lookup // by log; nil if it is not on this machine
	texts   map[set.Digest]set.Digest // from the digest of a whole reply to that of its text alone
	rules   doc.Map[set.Digest]       // caches todaysRules
	noLogs  bool                      // match by digests alone
}

// Over returns the overlay of these labels on a set's runs.
func (st *Store) Over(runs *result.Store) *Overlay {
	return &Overlay{labels: st, runs: runs, lookups: map[string]*result.Lookup{}, texts: map[set.Digest]set.Digest{}}
}

// Settlement counts what labels made of a run's pending trials.
type Settlement struct {
	Settled int

	// The others are still pending, and count by the reason.
	Unlabelled int
	Unsure     int // that is all that people have said
	Disputed   int
	Outdated   int // no label can settle them: the case has changed, been retired, or been found ambiguous
}

// Settle decides, in memory, the run's pending trials on which people agree.
func (ov *Overlay) Settle(r *result.Run) (done Settlement) {
	if r.Counts().Pending == 0 && len(ov.labels.Labels) == 0 {
		return done
	}
	byOutput := map[outputKey]outputLabels{}
	excused := false
	for t := range trialsOf(r) {
		if !t.trial().AwaitsLabel() {
			continue
		}
		labels := ov.labelsOf(t)
		if len(labels) > 0 {
			byOutput[t.key()] = labels
		}
		if !labels.conclusive() && t.trial().Verdict == check.Pending {
			c := ov.labels.set.Case(t.row.ID)
			excused = excuse(t.row, c) || excused
			done.countPending(t.row, c, labels)
		}
	}
	if excused {
		r.UpdateTotals()
	}
	if len(byOutput) == 0 {
		return done
	}
	r.ApplyLabelsToCriteria(func(criterion string, c *result.Case, output set.Digest) check.Verdict {
		return byOutput[outputKey{c.ID, output}].verdictOn(criterion)
	})
	done.Settled = r.ApplyLabels(func(c *result.Case, output set.Digest) result.Ruling {
		return byOutput[outputKey{c.ID, output}].ruling(&ov.labels.set.Header)
	})
	for t := range trialsOf(r) {
		if labels := byOutput[t.key()]; labels.conclusive() && labels.has(Fail) {
			t.row.Trials[t.repeat].Objections = new(labels.objections())
		}
	}
	return done
}

// excuse reports whether a row that waits for a label is of an ambiguous case, which holds no run open. If the
// case, which may be nil, has been found ambiguous since, the row becomes so too, unless that would hide a failure.
func excuse(row *result.Row, c *set.Case) bool {
	if c != nil && c.Digest == row.Digest && c.Status == set.Ambiguous && row.Trials.Fails() == 0 {
		ambiguous := *row.Case // runs share the original
		ambiguous.Status = set.Ambiguous
		row.Case = &ambiguous
	}
	return row.Status == set.Ambiguous
}

// countPending counts a trial under the reason that it is still pending. c is its case as it is today, or nil.
func (s *Settlement) countPending(row *result.Row, c *set.Case, labels outputLabels) {
	switch {
	case row.Status == set.Ambiguous:
	case c == nil || c.Digest != row.Digest || c.Status == set.Retired:
		s.Outdated++
	case len(labels) == 0:
		s.Unlabelled++
	case !labels.disputed():
		s.Unsure++
	case c.Status != set.Ambiguous:
		s.Disputed++
	default:
		s.Outdated++
	}
}

// labelsOf returns the labels of a trial's output, for the case as the run had it.
func (ov *Overlay) labelsOf(t trialRef) (labels outputLabels) {
	output := t.output()
	for _, l := range ov.labels.byCase[t.row.ID] {
		if output == "" || l.Digest != t.row.Digest || !ov.labels.sharedRulesUnchanged(l.CaseVersion) {
			continue
		}
		if l.output() == output || l.Output == "" && l.Text == ov.textOf(t) {
			labels = append(labels, l)
		}
	}
	return labels
}

// textOf returns the digest of a trial's text alone. A reply with tool calls, context
// or state has another, and only its log, or a label made beside it, has the text.
func (ov *Overlay) textOf(t trialRef) set.Digest {
	output := t.output()
	if text, ok := ov.texts[output]; ok {
		return text
	}
	for _, l := range ov.labels.byCase[t.row.ID] {
		if l.output() == output || slices.Contains(l.Replies, output) {
			return l.Text
		}
	}
	if ov.noLogs {
		return output
	}
	reply, _ := ov.reply(t) // a log that cannot be read matches nothing
	if reply == nil {
		return output
	}
	ov.texts[output] = textDigest(reply.Output)
	return ov.texts[output]
}

func (ov *Overlay) lookup(r *result.Run) (*result.Lookup, error) {
	lookup, ok := ov.lookups[r.Log]
	if ok {
		return lookup, nil
	}
	lookup, err := ov.runs.Lookup(r)
	if errors.Is(err, result.ErrNoTrials) {
		lookup, err = nil, nil
	}
	ov.lookups[r.Log] = lookup
	return lookup, err
}

// reply returns nil if the trial's reply is not on this machine.
func (ov *Overlay) reply(t trialRef) (*system.Reply, error) {
	lookup, err := ov.lookup(t.run)
	if lookup == nil || err != nil {
		return nil, err
	}
	trial, err := lookup.Transcript(t.row.ID, t.repeat)
	if trial == nil || trial.Reply == nil ||
		trial.Reply.Digest() != t.output() && trial.Reply.WholeDigest() != t.output() {
		return nil, err
	}
	return trial.Reply, nil
}

// trialRef is a trial of a run.
type trialRef struct {
	run    *result.Run
	row    *result.Row
	repeat int
}

func trialsOf(r *result.Run) iter.Seq[trialRef] {
	return func(yield func(trialRef) bool) {
		for i := range r.Rows {
			for repeat := range len(r.Rows[i].Trials) {
				if !yield(trialRef{r, &r.Rows[i], repeat}) {
					return
				}
			}
		}
	}
}

func (t trialRef) trial() result.Trial { return t.row.Trials[t.repeat] }

func (t trialRef) output() set.Digest { return t.trial().Output }

func (t trialRef) key() outputKey { return outputKey{t.row.ID, t.output()} }

// gradedTrials returns the trials of a row that code or a judge decided.
func gradedTrials(r *result.Run, row *result.Row) (trials []trialRef) {
	for repeat, t := range row.Trials {
		if t.Output != "" && t.Decided() {
			trials = append(trials, trialRef{r, row, repeat})
		}
	}
	return trials
}

// outputKey names one output of one case.
type outputKey struct {
	caseID string
	output set.Digest
}
