package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// execute spends the plan's look, if any, carries out the trials that its runs lack,
// and stores them. If it stops on the way, the runs hold what was done by then.
func (p *Plan) execute(ctx context.Context) error {
	if len(p.runs) == 0 {
		return nil
	}
	if p.grader == nil && p.copied == nil { // a merge of shards whose logs are on other machines
		defer p.session.records.ApplyLabels(p.runs[0])
		return p.session.records.Store.Save(p.runs[0])
	}
	if err := p.getReady(ctx); err != nil {
		return err
	}
	runs, err := p.openLogs()
	for _, logged := range runs {
		defer logged.Log.Close()
	}
	if p.look != nil {
		err = p.spendLook(ctx, runs, err)
	}
	if err != nil {
		return err
	}
	return p.store(runs, p.runTrials(ctx, runs))
}

// getReady runs the systems' setups, and before a look makes sure that they answer at all.
func (p *Plan) getReady(ctx context.Context) (err error) {
	if p.look != nil {
		if err := p.look.CheckReachable(); err != nil {
			return err
		}
	}
	if remote := p.session.remote(); remote == nil {
		err = p.prepare(ctx, p.probe || p.look != nil)
	} else {
		ids := lists.Map(p.cases, func(c *set.Case) string { return c.ID })
		checks := runner.Preflight{Cases: ids, Repeats: p.runs[0].Repeats, Probe: p.look != nil}
		var warnings []string
		warnings, err = remote.Preflight(ctx, p.evaluator(), p.drawer, checks)
		p.session.warn(warnings...)
	}
	if err != nil && p.look != nil {
		return fmt.Errorf("no look was spent: %w", err)
	}
	return err
}

func (p *Plan) prepare(ctx context.Context, probe bool) error {
	for _, sys := range p.called() {
		if err := sys.Prepare(ctx); err != nil {
			return err
		}
	}
	if !probe {
		return nil
	}
	for _, sys := range p.recipients() {
		if err := sys.Probe(ctx); err != nil {
			return err
		}
	}
	standIns := p.standIns()
	for _, sys := range p.called() {
		if err := sys.ProbeFixture(ctx, standIns); err != nil {
			return err
		}
	}
	return nil
}

// standIns returns the requests of a few dev cases, to try a fixture on in place of a protected drawer's,
// which no program gets before the look. A sound fixture may fail on one state, or for want of any.
func (p *Plan) standIns() []system.Request {
	const most = 5
	s := p.session.set
	cases, fromDev := access.Examples(s, p.drawer, p.cases)
	if !fromDev {
		return nil
	}
	if hasState := func(c *set.Case) bool { return c.State != "" }; slices.ContainsFunc(p.cases, hasState) {
		cases = lists.Keep(cases, hasState)
	}
	cases = lists.DistinctBy(cases, func(c *set.Case) doc.JSON { return c.State })
	return lists.Map(cases[:min(len(cases), most)], func(c *set.Case) system.Request { return system.NewRequest(s, c, 0) })
}

// openLogs comes before the look is spent, so that no look is ever without a run to
// resume. It returns the logs that it could open, also beside an error.
func (p *Plan) openLogs() (runs []runner.LoggedRun, err error) {
	for _, r := range p.runs {
		if p.look != nil {
			r.Look, r.Pinned = p.look.Preview(), p.look.Pins()
		}
		log, err := p.session.records.Store.OpenLog(r)
		if err != nil {
			return runs, err
		}
		runs = append(runs, runner.LoggedRun{Run: r, Log: log})
	}
	if p.copied == nil {
		return runs, nil
	}
	for t, err := range p.copied {
		if err == nil {
			err = runs[0].Log.Append(t)
		}
		if err != nil {
			return runs, err
		}
	}
	return runs, nil
}

// spendLook takes the error of opening the logs, and discards them unless the look counts.
func (p *Plan) spendLook(ctx context.Context, runs []runner.LoggedRun, err error) error {
	var look *result.Look
	if err == nil {
		var warnings []string
		look, warnings, err = p.look.Spend(ctx)
		p.session.warn(warnings...)
	}
	if err != nil && p.look.Spent() {
		return p.stopped(err)
	}
	for _, logged := range runs {
		if err != nil {
			logged.Log.Discard()
		}
		logged.Run.Look = look
	}
	return err
}

func (p *Plan) runTrials(ctx context.Context, runs []runner.LoggedRun) error {
	switch {
	case p.grader == nil:
		return nil
	case p.inSteps != nil:
		return p.inSteps(ctx, runs)
	}
	return p.runUpTo(ctx, runs, nil)
}

// runUpTo makes the trials that the logs lack of so many for each case, or for nil of the runs' own number.
func (p *Plan) runUpTo(ctx context.Context, runs []runner.LoggedRun, trialsOf func(*set.Case) int) error {
	s := p.session
	p.passes++
	return runner.Run(ctx, runner.Plan{
		Evaluator: p.evaluator(), Cases: p.cases, Runs: runs, TrialsOf: trialsOf, FurtherRound: p.passes > 1,
		Executor: s.Executor, MaxCost: s.MaxCost, Spent: s.spent, Progress: s.Progress,
	})
}

// store saves the runs' results, unless err says that the trials stopped early.
func (p *Plan) store(runs []runner.LoggedRun, err error) error {
	s := p.session
	for _, logged := range runs {
		if err == nil {
			err = logged.Log.Finish()
		}
		s.records.ApplyLabels(logged.Run)
		s.spent += logged.Run.Spend.Total()
		if s.MaxCost > 0 && logged.Run.Spend.Unpriced > 0 {
			s.warn(logged.Run.System.Name + " gave answers with no cost, which --max-cost could not count")
		}
	}
	if err != nil {
		return p.stopped(err)
	}
	return nil
}

// stopped words why the runs ended early, and how to go on.
func (p *Plan) stopped(cause error) error {
	last := p.runs[len(p.runs)-1]
	hint := fmt.Sprintf("finished trials are kept; go on with `%s`", last.ResumeCommand())
	if p.session.remote() != nil {
		hint += " and the same --temporal"
	}
	what := "the run " + last.Name
	if last.Ranking != "" {
		what = "the ranking"
	}
	return stoppedBy(cause, access.WithoutCaseText(p.drawer, cause), what, hint)
}

// stoppedBy words why some work ended early. The cause gives its exit code, and shown its words.
func stoppedBy(cause, shown error, what, hint string) error {
	kind := fault.NoAnswer
	if known, ok := errors.AsType[*fault.Error](cause); ok {
		kind = known.Kind
		hint = strings.TrimPrefix(known.Hint+"; "+hint, "; ")
	}
	if errors.Is(cause, context.Canceled) {
		shown = errors.New("it was interrupted")
	}
	return fault.New(kind, "%s stopped: %w", what, shown).WithHint("%s", hint)
}
