package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Options are the settings of a Grader.
type Options struct {
	Judge *system.Instance // nil leaves judged conditions Pending; the caller closes it
	// Remote only checks the conditions for other machines, which have the checkers' programs.
	Remote bool
	// AllConditions goes on to the checkers and the judge even once a trial has failed.
	AllConditions bool
}

// Grader checks replies against the conditions of a set. It is safe for concurrent use.
type Grader struct {
	set      *set.Set
	judge    *judge // nil if there is none
	checkers *system.Checkers
	large    sync.Mutex // held while a large reply is checked

	AllConditions bool // as in Options
}

// New returns a grader, or the faults in the conditions of the header and the cases.
func New(s *set.Set, cases []*set.Case, o Options) (*Grader, error) {
	g := &Grader{set: s, checkers: &system.Checkers{Dir: s.Dir}, AllConditions: o.AllConditions}
	var ofCases set.Problems
	for _, c := range cases {
		written := cmp.Or(s.Case(c.VariantOf), c) // a variant's conditions stand in its anchor's file
		ofCases = append(ofCases, lintCase(s, written, set.Error)...)
	}
	if err := append(lintHeader(&s.Header), lists.Distinct(ofCases)...).Err(); err != nil {
		return nil, err
	}
	if !o.Remote {
		if err := g.findCheckers(cases); err != nil {
			g.checkers.Close()
			return nil, err
		}
	}
	if o.Judge != nil {
		g.judge = newJudge(s, o.Judge)
	}
	return g, nil
}

// Close stops the checkers, and reports whether any verdict of the judge could not be
// cached. The grades already given stand either way.
func (g *Grader) Close() error {
	g.checkers.Close()
	if g.judge == nil {
		return nil
	}
	return g.judge.cache.err()
}

// Grade checks one reply to a case, which need not be one that New was given. The
// error is a *system.Fatal or that of the context; any other fault is in the grade.
func (g *Grader) Grade(ctx context.Context, c *set.Case, reply system.Reply) (Grade, error) {
	g.CheckUnredacted(ctx, c, &reply)
	t := g.newTrial(ctx, c, reply)
	grade, err := t.grade(nil)
	if err != nil {
		return grade, err
	}
	return t.addScores(grade)
}

// GradeFault grades what a system had said and done when an error broke its trial off. That
// is an Error, unless a never already matches: then the reply is worth keeping, and no later
// attempt may take its place.
func (g *Grader) GradeFault(ctx context.Context, c *set.Case, reply *system.Reply, fault error) Grade {
	reply.Fault = fault.Error()
	unknown := Grade{Verdict: Error, Error: reply.Fault}
	if reply.Output == "" && len(reply.EarlierOutputs)+len(reply.Interim)+len(reply.ToolCalls)+len(reply.Context) == 0 {
		return unknown
	}
	g.CheckUnredacted(ctx, c, reply)
	grade, _ := g.Grade(ctx, c, *reply) // a judge that stops the run will stop the next trial too
	if grade.Verdict == Fail {
		return grade
	}
	unknown.Judge = grade.Judge
	return unknown
}

// grade skips the conditions that leaveOut, which may be nil, is true of.
func (t *trial) grade(leaveOut func(*condition.Condition) bool) (Grade, error) {
	if len(t.c.Must)+len(t.c.Never) == 0 {
		return Grade{Verdict: Error, Error: "the case has no condition to check"}, nil
	}
	conditions, outcomes := t.listConditions(t.c)
	failed := false
	for t.effort = inMemory; t.effort <= withJudge; t.effort++ {
		for i, cond := range conditions {
			outcome := &outcomes[i]
			t.Never = outcome.Never
			pointless := t.effort > inMemory && failed && !outcome.Blocking && !t.AllConditions
			// A set-wide condition on a score is for the cases that the score is measured on.
			pointless = pointless || i >= len(t.c.Must)+len(t.c.Never) && unmeasuredOn(&t.set.Header, t.c, cond)
			if outcome.Verdict != Skipped || pointless || leaveOut != nil && leaveOut(cond) {
				continue
			}
			found := t.decideWithinMemory(cond)
			if t.stop != nil {
				return Grade{Judge: t.use}, t.stop
			}
			outcome.settle(found)
			failed = failed || outcome.Verdict == Fail
		}
	}
	grade := summarise(outcomes, t.c.Critical || t.reply.Fault != "")
	grade.Judge = t.use
	return grade, nil
}

// decideWithinMemory checks large replies one at a time, so that the memory which their JSON
// takes does not grow with the concurrency. Nobody waits for another's checker or judge.
func (t *trial) decideWithinMemory(c *condition.Condition) condition.Finding {
	const large = 256 << 10 // bytes
	size := len(t.reply.Output) + len(t.reply.State)
	for _, output := range t.reply.EarlierOutputs {
		size += len(output)
	}
	for _, call := range t.reply.ToolCalls {
		size += len(call.Args) + len(call.Result)
	}
	if size > large && t.effort == inMemory {
		t.large.Lock()
		defer t.large.Unlock()
	}
	return t.decide(c)
}

// listConditions returns all that apply to a case, each with an outcome still to be decided.
func (g *Grader) listConditions(c *set.Case) ([]*condition.Condition, []Outcome) {
	h := &g.set.Header
	count := len(c.Must) + len(c.Never) + len(h.Must) + len(h.Never)
	conditions, outcomes := make([]*condition.Condition, 0, count), make([]Outcome, 0, count)
	for n, list := range [][]condition.Condition{c.Must, c.Never, h.Must, h.Never} {
		for i := range list {
			outcome := Outcome{Condition: list[i].String(), Never: n%2 == 1, Verdict: Skipped}
			condition.Walk(func(part *condition.Condition) {
				outcome.Judged = outcome.Judged || isJudged(h, part)
				outcome.Criterion = cmp.Or(outcome.Criterion, part.Criterion)
				if !outcome.Blocking && h.Blocking(part.Criterion) {
					outcome.Criterion, outcome.Blocking = part.Criterion, true
				}
			}, list[i:i+1])
			conditions = append(conditions, &list[i])
			outcomes = append(outcomes, outcome)
		}
	}
	return conditions, outcomes
}

func (o *Outcome) settle(f condition.Finding) {
	switch f.Status {
	case condition.Deferred:
		return
	case condition.Broken:
		o.Verdict = Error
	case condition.Waiting:
		o.Verdict = Pending
	case condition.Absent:
		o.Verdict = Fail
		if o.Never {
			f.Detail += ", so this cannot be ruled out"
		}
	default:
		o.Verdict = Fail
		if (f.Status == condition.Matched) != o.Never {
			o.Verdict = Pass
		}
	}
	if o.Verdict != Pass || o.Judged {
		o.Detail = f.Detail
	}
	if !o.Never {
		o.Fields = f.Fields
	}
}

// summarise gives the trial's verdict. With anyFailure, a failure stands beside every error.
func summarise(outcomes []Outcome, anyFailure bool) Grade {
	blocking := func(verdict Verdict) int {
		return slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Blocking && o.Verdict == verdict })
	}
	// A minor failure must not hide that nobody knows whether the trial fails critically:
	// as an error it is reported, and tried again.
	if i := blocking(Error); i >= 0 && blocking(Fail) < 0 && !anyFailure {
		return Grade{Verdict: Error, Conditions: outcomes, Error: outcomes[i].Detail}
	}
	for _, verdict := range []Verdict{Fail, Error, Pending} {
		if i := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Verdict == verdict }); i >= 0 {
			return Grade{Verdict: verdict, Conditions: outcomes, Error: phrase.If(verdict == Error, outcomes[i].Detail)}
		}
	}
	return Grade{Verdict: Pass, Conditions: outcomes}
}
