package health

import (
	"context"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// grading is a grader with its judge, for work outside a run.
type grading struct {
	set    *set.Set
	grader *check.Grader
	judge  *system.Instance // nil if there is none
	warn   func(string)
}

// openGrading returns a grader, which the caller closes. With withJudge it starts the header's judge,
// if there is one. The cases are checked beforehand; others can be tried too, after mayTry.
func openGrading(
	ctx context.Context, s *set.Set, cases []*set.Case, withJudge bool, warn func(string),
) (g *grading, err error) {
	g = &grading{set: s, warn: warn}
	if withJudge && s.Header.Judge != "" {
		if _, err := g.openJudge(ctx, cases); err != nil {
			return nil, err
		}
		if g.judge.Spec.Type == set.Replay {
			warn("the judge " + s.Header.Judge + " replays recorded verdicts, so it cannot judge new answers")
			g.judge.Close()
			g.judge = nil
		}
	}
	// A faulty condition in the inbox is a finding about that case, and stops nothing.
	dealt := slices.DeleteFunc(slices.Clone(cases), func(c *set.Case) bool { return c.Drawer == set.Inbox })
	if g.grader, err = check.New(s, dealt, check.Options{Judge: g.judge}); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// openJudge starts the header's judge, if it may be sent the cases. It reports whether any of them is protected.
func (g *grading) openJudge(ctx context.Context, cases []*set.Case) (protected bool, err error) {
	header := &g.set.Header
	drawers := access.Covering(g.set, cases).ProtectedDrawers()
	for _, drawer := range drawers {
		if err := access.MaySend(header, drawer, header.Judge); err != nil {
			return false, err
		}
	}
	g.judge, err = system.Open(ctx, g.set, header.Judge, system.Options{Warn: g.warn})
	return len(drawers) > 0, err
}

// Close saves the judge's answers, and stops it.
func (g *grading) Close() {
	if g.grader != nil {
		if err := g.grader.Close(); err != nil {
			g.warn(err.Error())
		}
	}
	if g.judge != nil {
		g.judge.Close()
	}
}

// TryAnswer grades a person's answer against a case that need not be saved. The answer is a whole reply, or
// their words, which leave out the conditions on tool calls, context and state. The judge, which may cost
// money and time, is asked only if withJudge is set.
func TryAnswer(ctx context.Context, s *set.Set, c *set.Case, answer set.Answer, withJudge bool) (check.Grade, error) {
	g, err := openGrading(ctx, s, nil, withJudge && check.CountJudged(s, []*set.Case{c}) > 0, func(string) {})
	if err != nil {
		return check.Grade{}, err
	}
	defer g.Close()
	return g.try(ctx, c, answer)
}

func (g *grading) try(ctx context.Context, c *set.Case, answer set.Answer) (check.Grade, error) {
	if err := g.mayTry(c); err != nil {
		return check.Grade{}, err
	}
	if words := doc.JSON(answer); words.Kind() == doc.Text {
		return g.grader.GradeWords(ctx, c, words.Text())
	}
	return g.grader.GradeAnswer(ctx, c, answer)
}

// mayTry refuses a condition that cannot be checked as written, and a case that the judge may not be sent.
func (g *grading) mayTry(c *set.Case) error {
	if errs := check.LintConditions(&g.set.Header, c.Must, c.Never); len(errs) > 0 {
		return fault.Bad("%w", errors.Join(errs...))
	}
	if g.judge == nil || check.CountJudged(g.set, []*set.Case{c}) == 0 {
		return nil
	}
	return access.MaySend(&g.set.Header, g.set.GoverningDrawer(c), g.set.Header.Judge)
}
