package check

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// GradeAnswer grades an answer that was written down, such as a case's solution. Unless it says
// otherwise, it cost nothing, took no time, and is to the last turn alone.
func (g *Grader) GradeAnswer(ctx context.Context, c *set.Case, answer set.Answer) (Grade, error) {
	return g.gradeWritten(ctx, c, system.ReplyOf(answer), false)
}

// GradeWords grades what a person typed. A person calls no tools, so conditions on
// calls, context and state are Skipped.
func (g *Grader) GradeWords(ctx context.Context, c *set.Case, words string) (Grade, error) {
	return g.gradeWritten(ctx, c, system.Reply{Output: words}, true)
}

// MetByWords reports whether a text meets the case's first must, if that reads only the answer and needs no
// judge or checker.
func (g *Grader) MetByWords(ctx context.Context, c *set.Case, words string) (bool, error) {
	t := g.newTrial(ctx, c, instant(system.Reply{Output: words}))
	t.written = true
	needsMore := func(cond *condition.Condition) bool {
		return t.readsActions(cond) || cond.Kind == condition.Judge || cond.Kind == condition.Checker ||
			cond.Kind == condition.Score
	}
	grade, err := t.grade(func(cond *condition.Condition) bool { return cond.Has(needsMore) })
	return err == nil && grade.Conditions[0].Verdict == Pass, err
}

// gradeWritten skips what the answer cannot show. If that leaves the case no must, it is Pending.
func (g *Grader) gradeWritten(ctx context.Context, c *set.Case, reply system.Reply, wordsOnly bool) (Grade, error) {
	t := g.newTrial(ctx, c, instant(reply))
	t.written = true
	t.OutOfTurns = cmp.Or(t.OutOfTurns, new(false))
	grade, err := t.grade(func(cond *condition.Condition) bool {
		return wordsOnly && cond.Has(t.readsActions) || t.needsEarlierAnswer(cond)
	})
	passed := func(o Outcome) bool { return o.Verdict == Pass }
	if grade.Verdict == Pass && len(c.Must) > 0 && !slices.ContainsFunc(grade.Conditions[:len(c.Must)], passed) {
		grade.Verdict = Pending
	}
	return grade, err
}

func (t *trial) readsActions(c *condition.Condition) bool {
	if name, _, ok := c.Threshold(); ok {
		definition, _ := t.set.Header.Scores.Get(name)
		return readsOf(definition).Actions()
	}
	return c.Reads().Actions()
}

// instant fills in no cost and no time. A latency of 0 would mean that it is unknown.
func instant(reply system.Reply) system.Reply {
	reply.Cost = cmp.Or(reply.Cost, new(0.0))
	reply.LatencyMS = cmp.Or(reply.LatencyMS, math.SmallestNonzeroFloat32)
	return reply
}

// needsEarlierAnswer reports whether the last answer cannot stand for those that the reply lacks.
func (t *trial) needsEarlierAnswer(c *condition.Condition) bool {
	if t.c.User != nil && len(t.reply.EarlierOutputs) == 0 && c.Has(hasTurnNumber) {
		return true
	}
	if len(t.reply.EarlierOutputs) >= len(t.c.Turns) {
		return false
	}
	return c.Has(func(part *condition.Condition) bool {
		number := part.Turn.Number()
		return number > 0 && number <= len(t.c.Turns) ||
			part.Turn == condition.AnyTurn && !t.Never || part.Turn == condition.AllTurns && t.Never
	})
}

func hasTurnNumber(c *condition.Condition) bool { return c.Turn.Number() > 0 }
