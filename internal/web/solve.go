package web

import (
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// solving is an answer that did not plainly pass. The person has seen why, so it
// stands until they say whether it or the conditions are wrong.
type solving struct {
	item, answer string
	grade        check.Grade
}

// drawn returns the latest draw that has cases for these pages, and those of them that nobody has tried.
func (d *desk) drawn() (label.AttemptDraw, []*set.Case) {
	for _, draw := range slices.Backward(d.attempts.Draws) {
		if slices.ContainsFunc(draw.Cases, func(id string) bool { return d.find(id) != nil }) {
			return draw, slices.DeleteFunc(d.attempts.Remaining(draw), func(c *set.Case) bool { return !d.shows(c) })
		}
	}
	return label.AttemptDraw{}, nil
}

func (v *visit) solve() (http.Handler, error) {
	cases := v.waiting().unsolved
	if len(cases) == 0 {
		return v.show("done", "Solve", done{"There is no case to solve", "Cases appear here when someone draws a sample to be checked."})
	}
	if s := v.who.solving; s != nil {
		if i := slices.IndexFunc(cases, func(c *set.Case) bool { return blindHandle(c) == s.item }); i >= 0 {
			return v.show("review", "Solve", struct {
				blindPage
				Answer string
				Trial  *trial
			}{v.solvePage(cases[i], nil), s.answer, v.trialOf(cases[i], s.grade)})
		}
	}
	return v.show("solve", "Solve", v.solvePage(cases[v.place(len(cases))], nil))
}

func (v *visit) solvePage(c *set.Case, err error) blindPage {
	w := v.waiting()
	left := len(w.unsolved)
	return blindPage{blindHandle(c), v.givenOf(c), progress{v.attempts.InvalidShare(w.draw).N, left}, v.stepThrough("/solve", left), problemOf(err)}
}

func (v *visit) saveAnswer() (http.Handler, error) {
	c, err := v.blindCase(v.waiting().unsolved)
	answer := v.typed("answer")
	switch {
	case err != nil:
		return nil, err
	case v.who.solving != nil && v.who.solving.item == blindHandle(c):
		return v.then("You have already answered this one.", "/solve")
	case v.field("do") == "unsolvable":
		return v.record(c, label.Attempt{Outcome: label.AttemptUnsolvable, Note: v.typed("note")}, "Noted. That is just what this check is for.")
	case answer == "":
		err = fault.Bad("write your answer first")
		return v.page(statusOf(err), "solve", "Solve", v.solvePage(c, err)), nil
	}
	grade, err := v.grade(c, set.Answer(doc.Quote(answer)), true)
	if err != nil {
		return nil, err
	}
	if grade.Verdict == check.Pass {
		return v.record(c, label.Attempt{Outcome: label.AttemptSolved, Answer: answer}, "Your answer passes.")
	}
	v.who.solving = &solving{blindHandle(c), answer, grade}
	return v.then("", "/solve")
}

func (v *visit) saveReview() (http.Handler, error) {
	c, err := v.blindCase(v.waiting().unsolved)
	s := v.who.solving
	if err != nil || s == nil || s.item != blindHandle(c) {
		return nil, errMovedOn
	}
	outcome := health.AttemptOutcome(s.grade, v.field("conditions") == "wrong")
	return v.record(c, label.Attempt{Outcome: outcome, Answer: s.answer, Note: v.typed("note")}, "Noted. Thank you.")
}

func (v *visit) record(c *set.Case, attempt label.Attempt, notice string) (http.Handler, error) {
	attempt.Draw, attempt.Who = v.waiting().draw.ID, v.who.name
	if err := v.attempts.Record(c, attempt); err != nil {
		return nil, err
	}
	v.who.solving = nil
	return v.then(notice, link("/solve", "at", v.field("at")))
}
