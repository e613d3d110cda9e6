package measure

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// PreferOptions say whose outputs a judge is to compare, and on what.
type PreferOptions struct {
	Baseline, Candidate string // runs
	Ask                 string // check.DefaultPreference if empty
	Common              bool   // take the shared cases of runs that differ in their cases
}

// PreferPlan is the pairs of outputs that a judge is to compare. It makes no run: the judge's
// answers are cached, so asking again costs nothing and goes on where it stopped.
type PreferPlan struct {
	session    *Session
	ask        string
	base, cand *result.Run
	cases      int
	pairs      []decide.Judged
}

// PlanPrefer plans the judging of two dev runs' outputs against each other.
func (s *Session) PlanPrefer(ctx context.Context, o PreferOptions) (p *PreferPlan, err error) {
	p = &PreferPlan{session: s, ask: cmp.Or(o.Ask, check.DefaultPreference)}
	if p.base, err = s.records.FindOnDev(o.Baseline); err != nil {
		return nil, err
	}
	if p.cand, err = s.records.FindOnDev(o.Candidate); err != nil {
		return nil, err
	}
	pairs, err := decide.SameQuestions(p.base, p.cand, o.Common)
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		c := s.set.Case(pair.Cand.ID)
		if c == nil || c.InputDigest != pair.Cand.InputDigest || !access.MayShowCase(s.set, p.cand, c.ID) {
			continue
		}
		p.cases++
		for repeat := range min(len(pair.Base.Trials), len(pair.Cand.Trials)) {
			p.pairs = append(p.pairs, decide.Judged{Case: c.ID, Repeat: repeat, Of: pair.Cand.Case})
		}
	}
	if gone := len(pairs) - p.cases; gone > 0 {
		s.warn("left out " + phrase.Count(gone, "case") + " whose input has changed or gone since these runs")
	}
	return p, p.checkJudge(ctx)
}

func (p *PreferPlan) checkJudge(ctx context.Context) error {
	s := p.session
	judge, err := s.openJudge(ctx)
	switch {
	case err != nil:
		return err
	case judge == nil:
		return fault.Bad("there is no judge to ask").WithHint("name one of the systems as judge in %s", set.HeaderFile)
	}
	for _, r := range []*result.Run{p.base, p.cand} {
		if judge.Spec.Model != "" && judge.Spec.Model == r.System.Model {
			s.warn(ownAnswersWarning(judge))
		}
	}
	return s.checkPriced(judge)
}

// Estimate makes no call.
func (p *PreferPlan) Estimate() (Estimate, error) {
	return Estimate{Drawer: set.Dev, Cases: p.cases, JudgeCalls: 2 * len(p.pairs)}, nil
}

// Execute has the judge compare each pair in both orders.
func (p *PreferPlan) Execute(ctx context.Context) (*decide.Preference, error) {
	s := p.session
	grader, err := s.openGrader(nil, check.Options{Judge: s.judge})
	if err != nil {
		return nil, err
	}
	var logs [2]*result.Lookup
	for i, r := range []*result.Run{p.base, p.cand} {
		if logs[i], err = s.records.Store.Lookup(r); err != nil {
			return nil, err
		}
	}
	var mu sync.Mutex
	progress := runner.Progress{Drawer: set.Dev, Total: len(p.pairs)}
	group, calls := errgroup.WithContext(ctx)
	group.SetLimit(s.judge.Concurrency)
	for i := 0; i < len(p.pairs) && calls.Err() == nil; i++ {
		pair := &p.pairs[i]
		base, baseErr := logs[0].Transcript(pair.Case, pair.Repeat)
		cand, candErr := logs[1].Transcript(pair.Case, pair.Repeat)
		group.Go(func() (err error) {
			mu.Lock()
			spent := progress.Cost
			mu.Unlock()
			switch {
			case baseErr != nil || candErr != nil:
				return cmp.Or(baseErr, candErr)
			case runner.ReachesLimit(spent, s.MaxCost):
				return fault.New(fault.NoAnswer, "%w (%s)", runner.ErrCostLimit, phrase.Money(s.MaxCost))
			case slices.ContainsFunc([]*result.Transcript{base, cand}, lacksAnswer):
				pair.Preferred = check.Preferred{Outcome: check.Unjudged, Reason: "one of the runs has no answer"}
			default:
				pair.Preferred, err = grader.Prefer(calls, s.set.Case(pair.Case), pair.Repeat, p.ask, *base.Reply, *cand.Reply)
			}
			mu.Lock()
			defer mu.Unlock()
			progress.Done++
			progress.Cost += result.Spend{JudgeCost: pair.Use.Cost}.Total()
			s.Progress(progress)
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, stoppedBy(err, err, "the judging", "the judge's answers are kept; run the command again to go on")
	}
	return decide.Prefer(p.base, p.cand, p.ask, p.pairs), nil
}

func lacksAnswer(t *result.Transcript) bool { return t == nil || t.Reply == nil || t.Reply.Fault != "" }
