package runner

import (
	"context"
	"errors"
	"runtime"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Evaluator carries out single trials: it asks a system, and grades the reply.
type Evaluator struct {
	Set     *set.Set
	Systems []*system.Instance // by run; nil where stored replies are graded again
	Judge   *system.Instance   // nil if there is none, or no condition needs it
	User    *system.Instance   // plays the cases' users; nil if there are none, or no system talks to them
	Grader  *check.Grader
}

// RunTrial gets a job's reply and grades it. It gives record the graded trial, and
// before that the bare reply if grading may take long or fail. An error means that
// the run must stop; a trial's own error is its verdict.
func (e *Evaluator) RunTrial(ctx context.Context, job Job, record func(Job) error) error {
	trial := &job.Trial
	if trial.LacksOnlyScores() {
		grade, err := e.Grader.Rescore(ctx, job.Case, *trial.Reply, trial.Grade)
		trial.Grade = grade
		return errors.Join(err, record(job))
	}
	if trial.Reply == nil {
		if err := e.answer(ctx, &job); err != nil {
			if trial.Wasted != (result.Spend{}) {
				err = errors.Join(err, record(job))
			}
			return err
		}
		if trial.Graded() {
			return record(job)
		}
		if e.Judge != nil || len(e.Set.Header.Checkers) > 0 {
			if err := record(job); err != nil {
				return err
			}
		}
	}
	grade, err := e.Grader.Grade(ctx, job.Case, *trial.Reply)
	trial.Grade = grade
	if err != nil && !trial.LacksOnlyScores() { // a stop among the scores does not take back the verdict
		job.Trial = trial.Reopened()
	}
	return errors.Join(err, record(job))
}

// answer gives the trial a reply, or a verdict on the system's error, or both if what
// was said before the error already fails. It leaves neither if the run must stop.
func (e *Evaluator) answer(ctx context.Context, job *Job) error {
	if e.Systems[job.Run] == nil {
		job.Trial.Grade = check.Grade{Verdict: check.Error, Error: "the trial log holds no output to grade"}
		return nil
	}
	request := system.NewRequest(e.Set, job.Case, job.Trial.Repeat)
	request.Simulator = e.User
	reply, err := e.Systems[job.Run].Answer(ctx, request)
	job.Trial.Crashes += reply.Crashes
	if system.Crashed(err) {
		job.Trial.Crashes++
	}
	_, fatal := errors.AsType[*system.Fatal](err)
	if err == nil {
		e.Grader.CheckUnredacted(ctx, job.Case, &reply)
	} else if !fatal && ctx.Err() == nil {
		job.Trial.Grade = e.Grader.GradeFault(ctx, job.Case, &reply, err)
	}
	if err == nil || job.Trial.Verdict == check.Fail {
		job.Trial.Reply = &reply
		return nil
	}
	job.Trial.Wasted.Add(result.SpentOn(&reply))
	if job.Trial.Graded() && reply.Dialogue(job.Case) != nil {
		job.Trial.BeforeError = &reply
	}
	if fatal {
		return err
	}
	return ctx.Err()
}

// concurrency returns how many of a run's trials run at once. Where replies cost
// nothing, the judge sets the pace.
func (e *Evaluator) concurrency(run int) int {
	switch sys := e.Systems[run]; {
	case e.Judge != nil && (sys == nil || sys.Spec.Type == set.Replay):
		return e.Judge.Concurrency
	case sys != nil:
		return sys.Concurrency
	}
	return runtime.GOMAXPROCS(0)
}
