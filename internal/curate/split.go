package curate

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// SplitOptions says how to deal the inbox. Only the ratios of the weights matter.
type SplitOptions struct {
	Dev, Heldout, Sealed, Keep float64
	Seed                       int64
	DryRun                     bool
}

// UsualSplit returns the weights that apply unless others are given.
func UsualSplit() SplitOptions { return SplitOptions{Dev: 25, Heldout: 15} }

// Dealt counts the cases that a split gave each drawer, and the finished ones that it kept back.
type Dealt struct {
	Dev     int `json:"dev"`
	Heldout int `json:"heldout"`
	Sealed  int `json:"sealed"`
	Kept    int `json:"kept"`
}

func (d *Dealt) of(drawer set.Drawer) *int {
	return []*int{&d.Dev, &d.Heldout, &d.Sealed, &d.Kept}[pileOf(drawer)]
}

// Moved counts the cases that left the inbox.
func (d Dealt) Moved() int { return d.Dev + d.Heldout + d.Sealed }

// SplitReport is what a split did, or would do.
type SplitReport struct {
	Dealt
	Left         int               `json:"left"` // in the inbox: kept or waiting
	Capabilities map[string]*Dealt `json:"capabilities"`
	Placed       []Note            `json:"placed"` // by a rule, not by chance
	Waiting      []Note            `json:"waiting"`
	Seed         int64             `json:"seed"`
	Version      int               `json:"version"`
	RotateOn     calendar.Date     `json:"rotate_on"` // if this split set it
	DryRun       bool              `json:"dry_run"`
	Shortfall    ledger.Shortfall  `json:"-"` // of the cases that are kept, for rotating heldout
	Warnings     []string          `json:"-"`
	Stamp        set.Digest        `json:"-"` // of which case goes where
}

// Split deals the inbox's finished cases to the drawers.
func Split(dir string, o SplitOptions) (*SplitReport, error) {
	return split(dir, o, func(*set.Tx, *SplitReport) error { return nil })
}

// split lets approve refuse the plan before anything is written.
func split(dir string, o SplitOptions, approve func(*set.Tx, *SplitReport) error) (*SplitReport, error) {
	weights := amounts{o.Dev, o.Heldout, o.Sealed, o.Keep}
	total := weights.sum()
	if slices.Min(weights[:]) < 0 || math.IsNaN(total) || math.IsInf(total, 0) || total == 0 {
		return nil, fault.Bad("weights are numbers from 0 up, and one must be above 0").
			WithHint("such as --dev 25 --heldout 15")
	}
	report := &SplitReport{Capabilities: map[string]*Dealt{}, Placed: []Note{}, Seed: o.Seed, DryRun: o.DryRun}
	_, err := planAndMove(context.Background(), dir, o.DryRun, func(tx *set.Tx, l *ledger.Ledger) (*movePlan, error) {
		s := tx.Set
		survey, err := surveyInbox(s, l, "")
		if err != nil {
			return nil, err
		}
		report.Waiting, report.Warnings = survey.waiting, survey.warnings
		p := &movePlan{}
		drawers := deal(survey.batches, weights, o.Seed)
		for _, b := range survey.batches {
			p.move(drawers[b], b.cases...)
			report.count(b, drawers[b])
		}
		report.Left = len(s.In(set.Inbox)) - report.Moved()
		report.warnOfGaps(s, weights)
		report.countShortfall(s)
		startsHeldout := report.Heldout > 0 && len(s.In(set.Heldout)) == 0
		if startsHeldout && s.Header.Heldout.RotateOn <= calendar.Today() {
			report.RotateOn = p.schedule(set.Heldout)
		}
		report.Version = p.version(s)
		report.Stamp = set.SumJSON([]any{set.IDs(p.moved), p.to})
		return p, approve(tx, report)
	})
	return report, err
}

func (r *SplitReport) count(b *batch, d set.Drawer) {
	for _, c := range b.cases {
		if r.Capabilities[c.Capability] == nil {
			r.Capabilities[c.Capability] = &Dealt{}
		}
		*r.Capabilities[c.Capability].of(d)++
		*r.of(d)++
	}
	if b.forced != "" {
		r.Placed = append(r.Placed, b.notes()...)
		r.Warnings = append(r.Warnings, b.warnings()...)
	}
}

func (r *SplitReport) countShortfall(s *set.Set) {
	held, kept := countByCapability(s.Runnable(set.Heldout)), map[string]int{}
	for name, dealt := range r.Capabilities {
		held[name] += dealt.Heldout
		kept[name] = dealt.Kept
	}
	r.Shortfall = ledger.ShortfallOf(held, kept)
}

// warnOfGaps warns of capabilities that a gate would be blind to, and of a --keep that kept nothing.
func (r *SplitReport) warnOfGaps(s *set.Set, weights amounts) {
	if r.Moved() == 0 {
		return
	}
	for _, d := range []set.Drawer{set.Heldout, set.Sealed} {
		held := countByCapability(s.Runnable(d))
		covered := func(name string) bool { return held[name]+*r.Capabilities[name].of(d) > 0 }
		lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Capabilities)), covered)
		if weights[pileOf(d)] > 0 && len(lacking) > 0 {
			const warning = "%s has no case of %s, so a gate on it cannot see that get worse"
			r.Warnings = append(r.Warnings, fmt.Sprintf(warning, d, phrase.List(lacking, 5)))
		}
	}
	if keep := weights[pileOf(set.Inbox)]; keep > 0 && r.Kept == 0 {
		const warning = "nothing is kept: --keep is a weight like the others, here %g of %g"
		r.Warnings = append(r.Warnings, fmt.Sprintf(warning, keep, weights.sum()))
	}
}

func countByCapability(cases []*set.Case) map[string]int {
	counts := map[string]int{}
	for _, c := range cases {
		counts[c.Capability]++
	}
	return counts
}
