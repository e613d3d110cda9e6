package label

import (
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Overlay joins a book's labels to the trials of stored runs.
type Overlay struct {
	book    *Book
	store   *result.Store
	lookups map[string]*result.Lookup // by log; nil if it is not on this machine
	texts   map[set.Digest]set.Digest // of a whole reply, to that of its text alone
	rules   doc.Map[set.Digest]       // see todaysRules
	noLogs  bool                      // match by digests alone
}

// Over returns the book's overlay for a store's runs.
func (b *Book) Over(store *result.Store) *Overlay {
	return &Overlay{book: b, store: store, lookups: map[string]*result.Lookup{}, texts: map[set.Digest]set.Digest{}}
}

// Settlement counts what labels made of a run's pending trials.
type Settlement struct {
	Settled int

	// The others are still pending, and count by the reason.
	Unlabelled int
	Unsure     int // that is all that people have said
	Disputed   int
	Overtaken  int // no label can settle them: the case has changed, been retired, or been found ambiguous
}

// Settle decides, in memory, the run's pending trials on which people agree.
func (v *Overlay) Settle(r *result.Run) (done Settlement) {
	if r.Counts().Pending == 0 && len(v.book.Labels) == 0 {
		return done
	}
	panels := map[outputKey]panel{}
	for t := range trialsOf(r) {
		if !t.trial().Waits() {
			continue
		}
		p := v.panelOf(t)
		if len(p) > 0 {
			panels[outputKey{t.row.ID, t.output()}] = p
		}
		if p.has(Pass) == p.has(Fail) && t.trial().Verdict == check.Pending {
			done.countPending(t.row, v.book.set.Case(t.row.ID), p)
		}
	}
	if len(panels) == 0 {
		return done
	}
	r.SettleCriteria(func(criterion string, c *result.Case, output set.Digest) check.Verdict {
		return panels[outputKey{c.ID, output}].verdictOn(criterion)
	})
	done.Settled = r.Settle(func(c *result.Case, output set.Digest) result.Ruling {
		return panels[outputKey{c.ID, output}].ruling(&v.book.set.Header)
	})
	return done
}

// countPending takes the row's case as it is today, or nil.
func (s *Settlement) countPending(row *result.Row, c *set.Case, p panel) {
	switch {
	case c == nil || c.Digest != row.Digest || c.Status == set.Retired || c.Status == set.Ambiguous && p.split() && row.Status != set.Ambiguous:
		s.Overtaken++
	case p.split() && c.Status != set.Ambiguous:
		s.Disputed++
	case len(p) == 0:
		s.Unlabelled++
	case !p.split():
		s.Unsure++
	}
}

// panelOf returns the labels of a trial's output, for the case as the run had it.
func (v *Overlay) panelOf(t trialRef) (p panel) {
	output := t.output()
	for _, l := range v.book.byCase[t.row.ID] {
		if output == "" || l.Digest != t.row.Digest || !v.book.rulesStand(l.Basis) {
			continue
		}
		if l.output() == output || l.Output == "" && l.Text == v.textOf(t) {
			p = append(p, l)
		}
	}
	return p
}

// textOf returns the digest of a trial's text alone. A reply with tool calls, context
// or state has another, and only its log, or a label made beside it, has the text.
func (v *Overlay) textOf(t trialRef) set.Digest {
	output := t.output()
	if text, ok := v.texts[output]; ok {
		return text
	}
	for _, l := range v.book.byCase[t.row.ID] {
		if l.output() == output || slices.Contains(l.Replies, output) {
			return l.Text
		}
	}
	if v.noLogs {
		return output
	}
	reply, _ := v.reply(t) // a log that cannot be read matches nothing
	if reply == nil {
		return output
	}
	v.texts[output] = textDigest(reply.Output)
	return v.texts[output]
}

func (v *Overlay) lookup(r *result.Run) (*result.Lookup, error) {
	lookup, ok := v.lookups[r.Log]
	if ok {
		return lookup, nil
	}
	lookup, err := v.store.Lookup(r)
	if errors.Is(err, result.ErrNoTrials) {
		lookup, err = nil, nil
	}
	v.lookups[r.Log] = lookup
	return lookup, err
}

// reply returns nil if the trial's reply is not on this machine.
func (v *Overlay) reply(t trialRef) (*system.Reply, error) {
	lookup, err := v.lookup(t.run)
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
