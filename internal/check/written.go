package check

import (
	"cmp"
	"context"
	"math"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// GradeAnswer grades an answer that was written down, such as a case's solution.
// Unless it says otherwise, it cost nothing and took no time.
func (g *Grader) GradeAnswer(ctx context.Context, c *set.Case, answer set.Answer) (Grade, error) {
	return g.Grade(ctx, c, instant(system.ReplyOf(answer)))
}

// GradeWords grades what a person typed. A person calls no tools, so conditions on
// calls, context and state are Skipped; if the case has no other must, it is Pending.
func (g *Grader) GradeWords(ctx context.Context, c *set.Case, words string) (Grade, error) {
	grade, err := g.grade(ctx, c, instant(system.Reply{Output: words}), g.looksAtActions)
	if grade.Verdict != Pass || len(c.Must) == 0 {
		return grade, err
	}
	for _, outcome := range grade.Conditions[:len(c.Must)] {
		if outcome.Verdict == Pass {
			return grade, err
		}
	}
	grade.Verdict = Pending
	return grade, err
}

func instant(reply system.Reply) system.Reply {
	reply.Cost, reply.LatencyMS = cmp.Or(reply.Cost, new(0.0)), cmp.Or(reply.LatencyMS, math.SmallestNonzeroFloat32)
	return reply
}

func (g *Grader) looksAtActions(c *set.Condition) (looks bool) {
	set.Walk(func(part *set.Condition) {
		looks = looks || part.Kind == set.Tool || part.Kind == set.State || part.Kind == set.Retrieved
		if part.Kind != set.Expr {
			return
		}
		if e, err := g.compiled.expressions.get(part.Text); err == nil {
			looks = looks || e.uses["tool_calls"] || e.uses["state"] || e.uses["context"]
		}
	}, []set.Condition{*c})
	return looks
}
