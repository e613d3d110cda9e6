package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// effort is what deciding a condition may take. A trial's conditions are tried with each in turn, so
// that nothing is started or paid for once the verdict is known.
type effort uint8

const (
	inMemory effort = iota
	withCheckers
	withJudge
)

// trial is the grading of one reply. It is the condition.Outside of its conditions.
type trial struct {
	*Grader
	condition.Trial
	ctx        context.Context
	c          *set.Case
	reply      system.Reply
	answers    []answer // one for each turn
	later      []string // the user's messages after the input
	written    bool     // the reply was written down, and so need not have its earlier answers
	unredacted bool     // the reply still has its secrets

	criterion string // of the condition at hand, or of the any around it
	effort    effort
	checked   map[checkerRun]condition.Finding
	scores    doc.Map[Score] // those measured so far
	use       JudgeUse
	stop      error // ends the run; no checker or judge is called once it is set
}

func (g *Grader) newTrial(ctx context.Context, c *set.Case, reply system.Reply) *trial {
	t := &trial{Grader: g, ctx: ctx, c: c, reply: reply}
	t.Trial = condition.Trial{
		Input: c.Input, InitialState: c.State, State: reply.State, ToolCalls: reply.ToolCalls,
		LatencyMS: reply.LatencyMS, Cost: reply.Cost, Outside: t,
	}
	for _, passage := range reply.Context {
		t.Context = append(t.Context, condition.Passage{ID: passage.ID, Text: passage.Text})
	}
	t.findAnswers()
	return t
}

// interrupted returns the finding for a call that failed, and notes a failure that ends the run.
func (t *trial) interrupted(who string, err error) condition.Finding {
	if _, fatal := errors.AsType[*system.Fatal](err); fatal {
		t.stop = fmt.Errorf("%s: %w", who, err)
	} else {
		t.stop = t.ctx.Err()
	}
	return condition.Found(condition.Broken, "%s: %s", who, condition.Clip(err.Error()))
}

// Evaluate decides a condition. whole is nil until the turn has been chosen.
func (t *trial) Evaluate(c *condition.Condition, whole *condition.Subject) condition.Finding {
	if c.Empty() {
		return condition.Found(condition.Broken, "the condition checks nothing")
	}
	if outer := t.criterion; c.Criterion != "" {
		t.criterion = c.Criterion
		defer func() { t.criterion = outer }()
	}
	if whole == nil && choosesTurn(c) {
		return t.acrossTurns(c)
	}
	if whole == nil && c.Kind != condition.Any {
		whole = &t.last().Subject
	}
	if !c.Narrowed() {
		return t.matchSeen(c, whole)
	}
	parts, lack := t.Narrow(c, whole)
	if len(parts) == 0 {
		return lack
	}
	return condition.AnyOf(len(parts), func(i int) condition.Finding { return t.matchSeen(c, parts[i]) })
}

// matchSeen checks a subject, and withholds a finding that rests on a part of the reply that was not seen.
func (t *trial) matchSeen(c *condition.Condition, s *condition.Subject) condition.Finding {
	f := t.Match(c, s)
	if len(t.reply.Unseen)+t.reply.Unasked == 0 || !t.passes(f) {
		return f
	}
	if why := t.whyUnseen(c.Reads()); why != "" {
		return condition.Finding{Status: condition.Broken, Detail: why}
	}
	return f
}

// passes reports whether a finding would let the condition at hand pass.
func (t *trial) passes(f condition.Finding) bool {
	return f.Status == condition.Matched && !t.Never || f.Status == condition.Unmatched && t.Never
}
