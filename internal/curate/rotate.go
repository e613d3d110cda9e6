package curate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// RotateOptions says which drawer to renew, and how.
type RotateOptions struct {
	Drawer   set.Drawer
	Reason   string
	SameSize bool // take no more cases of a capability than it loses
	Force    bool // even if a capability is left with under half its cases
	DryRun   bool
}

// Turnover counts a capability's runnable cases in the drawer.
type Turnover struct {
	Before int `json:"before"`
	After  int `json:"after"`
}

// RotateReport is what a rotation did, or would do.
type RotateReport struct {
	Drawer       set.Drawer          `json:"drawer"`
	Demoted      int                 `json:"demoted"`
	Added        int                 `json:"added"`
	Left         int                 `json:"left"` // in the inbox
	Capabilities map[string]Turnover `json:"capabilities"`
	Waiting      []Note              `json:"waiting"`
	Budget       int                 `json:"budget"`
	Version      int                 `json:"version"`
	RotateOn     calendar.Date       `json:"rotate_on"`
	DryRun       bool                `json:"dry_run"`
	Warnings     []string            `json:"-"`
}

// Rotate drops a protected drawer's cases to dev and fills it from the inbox.
func Rotate(ctx context.Context, dir string, o RotateOptions) (*RotateReport, error) {
	if !o.Drawer.Protected() {
		return nil, fault.Bad("%s is never rotated", o.Drawer).WithHint("name heldout or sealed")
	}
	report := &RotateReport{Drawer: o.Drawer, DryRun: o.DryRun}
	warnings, err := planAndMove(ctx, dir, o.DryRun, func(tx *set.Tx, l *ledger.Ledger) (*movePlan, error) {
		return report.plan(tx.Set, l, o)
	})
	report.Warnings = append(report.Warnings, warnings...)
	return report, err
}

func (r *RotateReport) plan(s *set.Set, l *ledger.Ledger, o RotateOptions) (*movePlan, error) {
	d := o.Drawer
	if err := s.Decrypt(d); err != nil {
		return nil, err
	}
	survey, err := surveyInbox(s, l, d)
	if err != nil {
		return nil, err
	}
	r.Waiting, r.Warnings = survey.waiting, survey.warnings
	before := countByCapability(s.Runnable(d))
	demoted := s.In(d)
	added := r.choose(survey.batches, before, o.SameSize)
	if len(demoted)+len(added) == 0 {
		return nil, fault.Bad("%s is empty, and the inbox has no fresh, finished case for it", d).
			WithHint("bring some in with `goldset import` or `goldset add`")
	}
	after := countByCapability(added)
	if thinned := r.countTurnover(before, after); len(thinned) > 0 {
		problem := fmt.Sprintf("%s with under half its cases of %s", d, phrase.List(thinned, 8))
		if !o.Force {
			return nil, r.refusal(problem, ledger.ShortfallOf(before, after))
		}
		r.Warnings = append(r.Warnings, "this leaves "+problem)
	}
	policy := s.Header.Policy(d)
	p := &movePlan{shareAfter: true}
	p.move(set.Dev, demoted...)
	p.move(d, added...)
	p.event = func() (ledger.Event, error) { return l.RotationEvent(d, demoted, added, o.Reason), nil }
	if d == set.Heldout || policy.RotateOn != "" {
		r.RotateOn = p.schedule(d)
	}
	r.Demoted, r.Added = len(demoted), len(added)
	r.Left = len(s.In(set.Inbox)) - len(added)
	r.Budget = *policy.Budget
	r.Version = p.version(s)
	return p, nil
}

// choose returns the inbox cases that nothing ties to another drawer.
func (r *RotateReport) choose(batches []*batch, before map[string]int, sameSize bool) (added []*set.Case) {
	taken := map[string]int{}
	for _, b := range shuffledBatches(batches, 0) {
		switch name := b.capability(); {
		case b.forced != "":
			r.Waiting = append(r.Waiting, b.notes()...)
		case !sameSize || taken[name] < before[name]:
			added = append(added, b.cases...)
			taken[name] += len(b.cases)
		}
	}
	return added
}

// countTurnover fills in the capabilities, and words those that would keep under half their cases.
func (r *RotateReport) countTurnover(before, after map[string]int) (thinned []string) {
	r.Capabilities = map[string]Turnover{}
	for name, count := range after {
		r.Capabilities[name] = Turnover{After: count}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		r.Capabilities[name] = Turnover{before[name], after[name]}
		if 2*after[name] < before[name] {
			thinned = append(thinned, fmt.Sprintf("%s (%d for %d)", name, after[name], before[name]))
		}
	}
	return thinned
}

func (r *RotateReport) refusal(problem string, lacking ledger.Shortfall) error {
	if len(r.Waiting) > 0 {
		problem += fmt.Sprintf("; %s in the inbox cannot go there (--dry-run --force says why)",
			phrase.Count(len(r.Waiting), "case"))
	}
	return fault.Refused("nothing was changed: rotating would leave %s", problem).
		WithHint("finish at least %s in the inbox, or use --force; `goldset ledger extend --reason TEXT` buys time",
			lacking)
}
