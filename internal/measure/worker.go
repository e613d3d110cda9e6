package measure

import (
	"context"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// workerPlan is a worker's side of another machine's plan.
type workerPlan struct{ *Plan }

// OpenForWorker opens the set in dir as it is now, for another machine's run. It refuses
// a run that its own checkout does not match or allow. The caller closes it.
func OpenForWorker(ctx context.Context, dir string, spec runner.RunSpec, controls Controls) (runner.WorkerRun, error) {
	s, err := set.Open(dir)
	if err != nil {
		return nil, err
	}
	w := workerPlan{&Plan{session: Open(&records.Records{Set: s}, controls), drawer: spec.Drawer}}
	if err := w.open(ctx, spec); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w workerPlan) open(ctx context.Context, spec runner.RunSpec) (err error) {
	s := w.session
	if name := s.set.Header.Name; name != spec.Set {
		return fault.Refused("it has the set %s, not %s", name, spec.Set).WithHint("give each set its own --temporal-queue")
	}
	if own := set.DigestOfCases(s.set.Runnable(spec.Drawer)); own != spec.Cases {
		return mismatch("other "+string(spec.Drawer)+" cases", "set digest", own, spec.Cases)
	}
	if w.cases, err = s.selectCases(spec.Drawer, result.Filter{}); err != nil {
		return err
	}
	if err := w.openSystems(ctx, spec); err != nil {
		return err
	}
	own := w.evaluator().Spec(spec.Drawer)
	if own.Grader != spec.Grader {
		return mismatch("other set-wide conditions, rubric, judge or checkers", "grader digest", own.Grader, spec.Grader)
	}
	if own.Scores != spec.Scores {
		return mismatch("other scores", "digest of scores", own.Scores, spec.Scores)
	}
	if own.User != spec.User {
		return mismatch("another simulated user", "fingerprint", own.User, spec.User)
	}
	for i, sys := range spec.Systems {
		if own.Systems[i].Fingerprint != sys.Fingerprint {
			return mismatch("another version of "+sys.Name, "fingerprint", own.Systems[i].Fingerprint, sys.Fingerprint)
		}
	}
	w.grader, err = s.openGrader(w.cases, check.Options{Judge: w.judge, AllConditions: spec.AllConditions})
	return err
}

func mismatch(what, digest string, own, wanted set.Digest) error {
	return fault.Refused("its checkout has %s: the %s is %s there, and %s in the run",
		what, digest, own.Short(), wanted.Short()).
		WithHint("put every machine on the same commit, with no changes or untracked files of its own; " +
			"workers need no restart")
}

func (w workerPlan) openSystems(ctx context.Context, spec runner.RunSpec) (err error) {
	s := w.session
	w.systems = make([]*system.Instance, len(spec.Systems))
	for i, version := range spec.Systems {
		if version.Name == "" {
			continue
		}
		if err := refuseUnnamed(&s.set.Header, version.Name); err != nil {
			return err
		}
		if w.systems[i], err = s.openSystem(ctx, version.Name); err != nil {
			return err
		}
	}
	if spec.Judged {
		if w.judge, err = s.openJudge(ctx); err != nil {
			return err
		}
	}
	if spec.User != "" {
		w.user, w.userErr = s.openUser(ctx)
	}
	return w.checkRecipients()
}

// refuseUnnamed keeps whoever can reach the workers from making them run a program of their choice.
func refuseUnnamed(h *set.Header, name string) error {
	if system.InHeader(h, name) {
		return nil
	}
	// An inline system may hold a key, so the name is not quoted.
	return fault.Refused("workers run only the systems that %s names", set.HeaderFile).
		WithHint("define it under systems there, on every machine; NAME@GITREF works too")
}

func (w workerPlan) Evaluator() *runner.Evaluator { return w.evaluator() }

func (w workerPlan) Preflight(ctx context.Context, checks runner.Preflight) (warnings []string, err error) {
	// A session of its own, since the warnings go to the run's machine.
	p := *w.Plan
	p.session = Open(w.session.records, Controls{Warn: func(message string) { warnings = append(warnings, message) }})
	p.cases = result.Filter{Cases: checks.Cases}.Select(p.cases)
	if err = p.preflight(ctx, checks.Repeats, checks.Probe); err == nil {
		err = p.prepare(ctx, checks.Probe)
	}
	return warnings, err
}

func (w workerPlan) Close() {
	w.session.Close()
	w.session.set.Close()
}
