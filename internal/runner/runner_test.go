package runner_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

const threeCases = `-- goldset.yaml --
format: 1
name: t
capabilities: {x: X}
-- dev/cases.yaml --
- {id: a, input: a, capability: x, must: [{contains: right}]}
- {id: b, input: b, capability: x, must: [{contains: right}]}
- {id: c, input: c, capability: x, must: [{contains: right}]}
`

// fixture is a plan over the cases a, b and c, with logs on disk.
type fixture struct {
	runner.Plan
	t        *testing.T
	progress runner.Progress // the latest

	mu    sync.Mutex
	calls []string // the system's name, the case and the repeat, as in "xa0"
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	s, err := set.Open(testkit.Tree(t, threeCases))
	must(t, err)
	t.Cleanup(s.Close)
	cases := s.Runnable(set.Dev)
	grader, err := check.New(s, cases, check.Options{})
	must(t, err)
	f := &fixture{t: t}
	f.Evaluator = &runner.Evaluator{Set: s, Grader: grader}
	f.Cases = cases
	f.Executor = runner.Local{}
	f.Progress = func(p runner.Progress) { f.progress = p }
	return f
}

// addRun adds a run whose log already holds the stored trials. A nil system stands for a regrade.
func (f *fixture) addRun(sys *system.Instance, repeats int, stored ...result.Transcript) {
	run := result.New(result.System{Name: "bot"}, set.Dev)
	run.Repeats = repeats
	log, err := result.NewStore(f.Set).OpenLog(run)
	must(f.t, err)
	f.t.Cleanup(log.Close)
	for _, trial := range stored {
		must(f.t, log.Append(&trial))
	}
	f.Systems = append(f.Systems, sys)
	f.Runs = append(f.Runs, runner.LoggedRun{Run: run, Log: log})
}

// system returns one that notes its calls.
func (f *fixture) system(name string, concurrency int, answer system.Func) *system.Instance {
	noted := func(ctx context.Context, request system.Request) (system.Reply, error) {
		f.mu.Lock()
		f.calls = append(f.calls, fmt.Sprint(name, request.CaseID, request.Repeat))
		f.mu.Unlock()
		return answer(ctx, request)
	}
	return system.Wrap(name, "1", system.Func(noted), concurrency)
}

func (f *fixture) called() string { return strings.Join(f.calls, " ") }

// logged describes the first repeat of each case in the first run's log, or has "-" for it.
func (f *fixture) logged(describe func(*result.Transcript) any) string {
	var words []string
	for _, c := range f.Cases {
		trial, err := f.Runs[0].Log.Stored(c.ID, 0)
		must(f.t, err)
		if trial == nil {
			words = append(words, "-")
		} else {
			words = append(words, fmt.Sprint(describe(trial)))
		}
	}
	return strings.Join(words, " ")
}

func verdict(trial *result.Transcript) any { return trial.Verdict }

// scripted answers each case as the script says, and the others rightly. Every call costs 1.
func scripted(script map[string]string) system.Func {
	return func(_ context.Context, request system.Request) (system.Reply, error) {
		reply := system.Reply{Output: "right", Cost: new(1.0)}
		switch script[request.CaseID] {
		case "wrong":
			reply.Output = "wrong"
		case "retried":
			reply.Crashes = 1
		case "crash":
			return system.Reply{Cost: reply.Cost}, errors.New("it broke")
		case "fatal":
			return system.Reply{Cost: reply.Cost}, &system.Fatal{Err: errors.New("bad key")}
		}
		return reply, nil
	}
}

// stored returns a trial of an earlier command. One with an output has cost 1.
func stored(id, output string, v check.Verdict) result.Transcript {
	trial := result.Transcript{Case: id, Grade: check.Grade{Verdict: v}}
	if output != "" {
		trial.Reply = &system.Reply{Output: output, Cost: new(1.0)}
	}
	return trial
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestResuming(t *testing.T) {
	for _, tc := range []struct {
		name            string
		log             []result.Transcript
		regrade         bool
		calls, verdicts string
		resumed, errors int
	}{
		{name: "an empty log", calls: "a0 b0 c0", verdicts: "pass pass pass"},
		{
			name:  "a pass and a fail stand",
			log:   []result.Transcript{stored("a", "right", check.Pass), stored("c", "wrong", check.Fail)},
			calls: "b0", verdicts: "pass pass fail", resumed: 2,
		},
		{
			name:  "a trial that waits for a person stands",
			log:   []result.Transcript{stored("a", "right", check.Pending)},
			calls: "b0 c0", verdicts: "pending pass pass", resumed: 1,
		},
		{
			name:  "the system's error is asked again",
			log:   []result.Transcript{stored("b", "", check.Error)},
			calls: "a0 b0 c0", verdicts: "pass pass pass",
		},
		{
			name:  "the grader's error is graded again, with the reply that was paid for",
			log:   []result.Transcript{stored("b", "wrong", check.Error)},
			calls: "a0 c0", verdicts: "pass fail pass",
		},
		{
			name:  "a reply without a verdict is only graded",
			log:   []result.Transcript{stored("a", "wrong", "")},
			calls: "b0 c0", verdicts: "fail pass pass",
		},
		{
			name:    "without a system an error stands, and a missing reply is one",
			log:     []result.Transcript{stored("a", "", check.Error), stored("b", "right", "")},
			regrade: true, verdicts: "error pass error", resumed: 1, errors: 2,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t)
			sys := f.system("", 1, scripted(nil))
			if tc.regrade {
				sys = nil
			}
			f.addRun(sys, 1, tc.log...)
			must(t, runner.Run(t.Context(), f.Plan))
			equal(t, "calls", f.called(), tc.calls)
			equal(t, "verdicts", f.logged(verdict), tc.verdicts)
			equal(t, "done", f.progress.Done, 3)
			equal(t, "resumed", f.progress.Resumed, tc.resumed)
			equal(t, "errors", f.progress.Errors, tc.errors)
			equal(t, "rows", len(f.Runs[0].Run.Rows), 3)
		})
	}
}

func TestOnlyErrorsAreTriedAgain(t *testing.T) {
	f := newFixture(t)
	script := map[string]string{"a": "wrong", "b": "crash"}
	f.addRun(f.system("", 1, scripted(script)), 1)
	must(t, runner.Run(t.Context(), f.Plan))
	equal(t, "verdicts at first", f.logged(verdict), "fail error pass")

	clear(script)
	for range 2 { // the second time there is nothing left to do
		must(t, runner.Run(t.Context(), f.Plan))
		equal(t, "calls", f.called(), "a0 b0 c0 b0")
		equal(t, "verdicts", f.logged(verdict), "fail pass pass")
		equal(t, "cost, with the failed call", f.Runs[0].Run.Spend.Total(), 4)
		equal(t, "cost in the progress", f.progress.Cost, 4)
	}
}

func TestCostLimit(t *testing.T) {
	passed := []result.Transcript{stored("c", "right", check.Pass)}
	for _, tc := range []struct {
		name         string
		limit, spent float64
		log          []result.Transcript
		script       map[string]string
		calls        string
		stops        bool
	}{
		{name: "none", calls: "a0 b0 c0"},
		{name: "reached exactly", limit: 2, calls: "a0 b0", stops: true},
		{name: "passed", limit: 1.5, calls: "a0 b0", stops: true},
		{name: "reached by the last trial", limit: 3, calls: "a0 b0 c0"},
		{name: "earlier plans count", limit: 3, spent: 2, calls: "a0", stops: true},
		{name: "spent before the start", limit: 2, spent: 2, stops: true},
		{name: "the log counts", limit: 2, log: passed, calls: "a0", stops: true},
		{name: "a stored reply counts once", limit: 2.5, log: []result.Transcript{stored("a", "right", "")}, calls: "b0 c0"},
		{name: "a failed call counts", limit: 1, script: map[string]string{"a": "crash"}, calls: "a0", stops: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t)
			f.MaxCost = tc.limit
			f.Spent = tc.spent
			f.addRun(f.system("", 1, scripted(tc.script)), 1, tc.log...)
			err := runner.Run(t.Context(), f.Plan)
			equal(t, "calls", f.called(), tc.calls)
			equal(t, "an error", err != nil, tc.stops)
			equal(t, "the cost limit's error", errors.Is(err, runner.ErrCostLimit), tc.stops)
		})
	}
}

func TestCrashesBeforeTheFirstAnswerAreForgiven(t *testing.T) {
	answered := []result.Transcript{stored("c", "right", check.Pass)}
	for _, tc := range []struct {
		name    string
		script  map[string]string
		log     []result.Transcript
		crashes string
	}{
		{"before it", map[string]string{"a": "crash", "b": "crash"}, nil, "0 0 0"},
		{"after it", map[string]string{"a": "crash", "c": "crash"}, nil, "0 0 1"},
		{"retried within it, and later", map[string]string{"a": "retried", "b": "retried"}, nil, "0 1 0"},
		{"after an answer in the log", map[string]string{"a": "crash"}, answered, "1 0 0"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t)
			f.addRun(f.system("", 1, scripted(tc.script)), 1, tc.log...)
			must(t, runner.Run(t.Context(), f.Plan))
			equal(t, "crashes", f.logged(func(trial *result.Transcript) any { return trial.Crashes }), tc.crashes)
		})
	}
}

// sleeper answers rightly after that long, unless it is interrupted.
func sleeper(length time.Duration) system.Func {
	return func(ctx context.Context, _ system.Request) (system.Reply, error) {
		select {
		case <-time.After(length):
			return system.Reply{Output: "right"}, nil
		case <-ctx.Done():
			return system.Reply{}, ctx.Err()
		}
	}
}

// The tests below run on synctest's clock, which moves only when every goroutine waits.

func TestAFastSystemKeepsPaceWithASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		// The pause puts each call of the fast system after that of the slow one.
		fast := f.system("fast-", 1, scripted(nil))
		late := func(ctx context.Context, request system.Request) (system.Reply, error) {
			time.Sleep(time.Millisecond)
			return fast.Answer(ctx, request)
		}
		f.addRun(f.system("slow-", 1, sleeper(time.Minute)), 2)
		f.addRun(system.Wrap("fast", "1", system.Func(late), 1), 2)
		must(t, runner.Run(t.Context(), f.Plan))
		const want = "slow-a0 fast-a0 slow-b0 fast-b0 slow-c0 fast-c0 slow-a1 fast-a1 slow-b1 fast-b1 slow-c1 fast-c1"
		equal(t, "calls", f.called(), want)
	})
}

func TestConcurrency(t *testing.T) {
	for concurrency, rounds := range map[int]time.Duration{1: 6, 2: 3, 4: 2, 100: 1} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t)
			f.addRun(f.system("", concurrency, sleeper(time.Minute)), 2)
			start := time.Now()
			must(t, runner.Run(t.Context(), f.Plan))
			equal(t, fmt.Sprint("six trials, at once ", concurrency), time.Since(start), rounds*time.Minute)
		})
	}
}

func TestInterrupting(t *testing.T) {
	const interruptedAfter = time.Minute
	for _, tc := range []struct {
		name            string
		callTakes       time.Duration
		calls, verdicts string
		lasts           time.Duration
	}{
		{"a call that ends within the grace is kept", 61 * time.Second, "a0", "pass - -", 61 * time.Second},
		{"a longer call is abandoned, and is no error trial", 40 * time.Second, "a0 b0", "pass - -", 62 * time.Second},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t)
				f.addRun(f.system("", 1, sleeper(tc.callTakes)), 1)
				ctx, interrupt := context.WithCancel(t.Context())
				time.AfterFunc(interruptedAfter, interrupt)
				start := time.Now()
				equal(t, "error", runner.Run(ctx, f.Plan), context.Canceled)
				equal(t, "time", time.Since(start), tc.lasts)
				equal(t, "calls", f.called(), tc.calls)
				equal(t, "verdicts", f.logged(verdict), tc.verdicts)
				equal(t, "passes in the rows", f.Runs[0].Run.Rows[0].Trials.Passes(), 1)
			})
		})
	}
}

func TestAFatalErrorStopsTheRunAndKeepsWhatWasPaid(t *testing.T) {
	f := newFixture(t)
	f.addRun(f.system("", 1, scripted(map[string]string{"b": "fatal"})), 1)
	_, fatal := errors.AsType[*system.Fatal](runner.Run(t.Context(), f.Plan))
	equal(t, "a fatal error", fatal, true)
	equal(t, "calls", f.called(), "a0 b0")
	equal(t, "graded", f.logged(func(trial *result.Transcript) any { return trial.Graded() }), "true false -")
	equal(t, "cost", f.progress.Cost, 2)
}
