// Package app holds the jobs that span packages, such as run, gate and regrade.
// The commands, the web pages and the public package all go through it.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Controls say how trials are carried out. None of them changes a verdict.
type Controls struct {
	Concurrency int     // 0 for each system's own
	MaxCost     float64 // 0 for no limit
	DryRun      bool    // stop before the first call, with a *DryRun error
	Executor    runner.Executor
	Progress    func(runner.Progress)
	Warn        func(string)
	// Provided are systems written in Go. They go before the header's of the same name.
	Provided []*system.Instance
}

// session is one job's open systems.
type session struct {
	*Records
	Controls
	systems map[string]*system.Instance
	judge   *system.Instance
	warned  map[string]bool
	spent   float64 // by the stages that are over
}

func newSession(s *set.Set, controls Controls) (*session, error) {
	if controls.Executor == nil {
		controls.Executor = runner.Local{}
	}
	if controls.Warn == nil {
		controls.Warn = func(string) {}
	}
	records, err := OpenRecords(s)
	return &session{Records: records, Controls: controls, systems: map[string]*system.Instance{}, warned: map[string]bool{}}, err
}

func (x *session) close() {
	for _, sys := range x.systems {
		sys.Close()
	}
	if x.judge != nil {
		x.judge.Close()
	}
}

// warn says a thing once, however many stages find it.
func (x *session) warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !x.warned[message] {
		x.warned[message] = true
		x.Warn(message)
	}
}

func (x *session) open(ctx context.Context, name string) (*system.Instance, error) {
	if i := slices.IndexFunc(x.Provided, func(sys *system.Instance) bool { return sys.Name == name }); i >= 0 {
		return x.Provided[i], nil
	}
	if sys := x.systems[name]; sys != nil {
		return sys, nil
	}
	sys, err := system.Open(ctx, x.Set, name, system.Options{Concurrency: x.Concurrency, Warn: x.Warn, Elsewhere: x.remote() != nil})
	if err != nil {
		return nil, err
	}
	x.systems[name] = sys
	if x.remote() != nil {
		return sys, refuseUnnamed(&x.Set.Header, name)
	}
	return sys, nil
}

func (x *session) openJudge(ctx context.Context) (_ *system.Instance, err error) {
	if x.judge == nil {
		x.judge, err = system.Open(ctx, x.Set, x.Set.Header.Judge, system.Options{Warn: x.Warn, Elsewhere: x.remote() != nil})
	}
	return x.judge, err
}

// stage is cases of one drawer, ready to be graded.
type stage struct {
	drawer   set.Drawer
	filter   result.Filter
	failedIn string // the run whose failures the filter names
	shard    result.Shard
	all      []*set.Case // of every shard
	cases    []*set.Case
	judged   bool
	judge    *system.Instance // nil if no condition needs it, or there is none
	grader   *check.Grader
}

// newStage prepares cases whose text is at hand. The caller closes its grader.
func (x *session) newStage(ctx context.Context, drawer set.Drawer, cases []*set.Case, filter result.Filter, shard result.Shard) (*stage, error) {
	st := &stage{drawer: drawer, filter: filter, shard: shard, judged: check.Judged(x.Set, cases) > 0}
	st.all = slices.SortedFunc(slices.Values(cases), func(a, b *set.Case) int { return cmp.Compare(a.ID, b.ID) })
	st.cases = slices.DeleteFunc(slices.Clone(st.all), func(c *set.Case) bool { return !shard.Holds(c.ID) })
	var err error
	if st.judged && x.Set.Header.Judge != "" {
		if st.judge, err = x.openJudge(ctx); err != nil {
			return nil, err
		}
	}
	st.grader, err = check.New(x.Set, st.cases, check.Options{Judge: st.judge, Elsewhere: x.remote() != nil})
	return st, err
}

func (x *session) trier(st *stage, systems []*system.Instance) *runner.Trier {
	return &runner.Trier{Set: x.Set, Systems: systems, Judge: st.judge, Grader: st.grader}
}

func (x *session) closeStage(st *stage) {
	if err := st.grader.Close(); err != nil {
		x.warn("the judge's verdicts could not all be cached: %v", err)
	}
}

// newRun describes a run of the stage that is yet to be made.
func (x *session) newRun(st *stage, sys result.System, repeats int) *result.Run {
	r := result.New(sys, st.drawer)
	r.Who, r.Set, r.SetVersion = x.Set.User(), x.Set.Header.Name, x.Set.Header.Version
	r.Filter, r.Shard, r.Repeats, r.Cases = st.filter, st.shard, repeats, set.DigestOfCases(st.all)
	r.FailedIn, r.Rules = st.failedIn, check.Rules
	r.GraderParts = check.Parts(x.Set, st.all, st.judge)
	r.Grader = set.SumJSON(r.GraderParts)
	if st.judge != nil {
		r.Judge = describe(st.judge)
		r.Judge.Fingerprint, _ = r.GraderParts.Get("judge")
	}
	return r
}

func describe(sys *system.Instance) result.System {
	return result.System{
		Name: sys.Name, Type: string(sys.Spec.Type), Model: sys.Spec.Model, Version: sys.Spec.Version,
		Fingerprint: sys.Fingerprint, Commit: sys.Commit,
	}
}

// Stopped is the error of runs that ended early. They hold what was done by then.
type Stopped struct {
	Runs []*result.Run
	err  error
}

func (s *Stopped) Error() string { return s.err.Error() }
func (s *Stopped) Unwrap() error { return s.err }

// execute spends the look, if any, carries out the trials that the runs lack, and
// saves the runs. seed, if not nil, fills the first run's log beforehand.
func (x *session) execute(ctx context.Context, st *stage, runs []*result.Run, systems []*system.Instance, l *look, seed func(*result.Log) error) error {
	plan := runner.Plan{
		Trier: x.trier(st, systems), Cases: st.cases, Executor: x.Executor, MaxCost: x.MaxCost, Spent: x.spent, Progress: x.Progress,
	}
	if l != nil && x.remote() == nil { // else a worker has, in prepare
		if err := probe(ctx, st.recipients(systems)); err != nil {
			return noLookSpent(err)
		}
	}
	// The logs are opened first, so that no look is ever spent without a run to resume.
	if l != nil {
		x.attach(l, l.ledger.Foresee(l.request), runs)
	}
	lanes, err := x.openLogs(runs, seed)
	for _, lane := range lanes {
		defer lane.Log.Close()
	}
	if err == nil && l != nil {
		err = x.spend(ctx, l, runs)
	}
	switch {
	case err != nil && l != nil && l.ledger.Has(l.request.ID):
		return x.stopped(runs, err)
	case err != nil && l != nil:
		for _, lane := range lanes {
			lane.Log.Discard()
		}
		return err
	case err != nil:
		return err
	}
	plan.Lanes = lanes
	err = runner.Run(ctx, plan)
	for _, lane := range plan.Lanes {
		if err == nil {
			err = lane.Log.Finish()
		}
		x.settle(lane.Run)
		x.afterRun(lane.Run)
	}
	if err != nil {
		return x.stopped(runs, err)
	}
	return nil
}

// openLogs returns the logs that it could open, also beside an error.
func (x *session) openLogs(runs []*result.Run, seed func(*result.Log) error) (lanes []runner.Lane, err error) {
	for _, r := range runs {
		log, err := x.Store.OpenLog(r)
		if err != nil {
			return lanes, err
		}
		lanes = append(lanes, runner.Lane{Run: r, Log: log})
	}
	if seed != nil {
		err = seed(lanes[0].Log)
	}
	return lanes, err
}

func (x *session) afterRun(r *result.Run) {
	if x.MaxCost > 0 && r.Spend.Unpriced > 0 {
		x.warn("%s gave answers with no cost, which --max-cost could not count", r.System.Name)
	}
	x.spent += r.Spend.Total()
}

func (x *session) stopped(runs []*result.Run, cause error) error {
	last := runs[len(runs)-1]
	kind, hint := fault.NoAnswer, fmt.Sprintf("finished trials are kept; go on with `%s`", last.ResumeCommand())
	if x.remote() != nil {
		hint += " and the same --temporal"
	}
	if known, ok := errors.AsType[*fault.Error](cause); ok {
		kind = known.Kind
		if known.Hint != "" {
			hint = known.Hint + "; " + hint
		}
	}
	switch failure, fatal := errors.AsType[*system.Fatal](cause); {
	case errors.Is(cause, context.Canceled):
		cause = errors.New("it was interrupted")
	case fatal && last.Drawer.Protected():
		cause = errors.New(failure.Discreet() + "; its message may quote a protected case, so run a dev case to see it")
	}
	return &Stopped{runs, fault.New(kind, "the run %s stopped: %w", last.Name, cause).WithHint("%s", hint)}
}
