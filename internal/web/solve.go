package web

import (
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

func (rq *request) solve() (http.Handler, error) {
	work := rq.waiting().solving
	c := rq.blindCase()
	switch {
	case slices.Contains(work.Unreviewed, c):
		return rq.review(c)
	case slices.Contains(work.Cases, c):
		return rq.show("solve", "Solve", rq.solvePage(c, nil))
	}
	rq.movedOn("item")
	switch {
	case len(work.Unreviewed) > 0:
		return rq.review(work.Unreviewed[0])
	case len(work.Cases) > 0:
		return rq.show("solve", "Solve", rq.solvePage(work.Cases[rq.place(len(work.Cases))], nil))
	}
	page := emptyPage{Heading: "There is no case to solve", ForEngineer: "`goldset validate --sample 20` draws some.",
		Text: "Cases appear here when someone draws a sample to be checked."}
	if work.ForOthers > 0 {
		page.Text = "Left for someone who has not seen their conditions: " + phrase.Count(work.ForOthers, "case") + "."
		page.ForEngineer = ""
	}
	return rq.show("empty", "Solve", page)
}

func (rq *request) solvePage(c *set.Case, err error) blindPage {
	work := rq.waiting().solving
	return rq.blindPageOf(c, "/solve", work.Cases, rq.attempts.InvalidShare(work.Draw).N, err)
}

// review shows why an answer did not plainly pass. The judge's verdicts on it are in the cache.
func (rq *request) review(c *set.Case) (http.Handler, error) {
	answer := rq.attempts.By(rq.who.Name, c).Answer
	return rq.show("review", "Solve", struct {
		blindPage
		Answer string
		Check  *answerCheck
	}{rq.solvePage(c, nil), answer, rq.checkAnswer(c, set.Answer(doc.Quote(answer)), true)})
}

// saveAnswer stores an answer before the person is shown how it fared. It takes one that a colleague was quicker
// to give, and keeps out of the draw one from a person who has seen the conditions meanwhile.
func (rq *request) saveAnswer() (http.Handler, error) {
	c, draw := rq.blindCase(), rq.waiting().solving.Draw
	if c == nil || !slices.Contains(draw.Cases, c.ID) {
		return nil, errMovedOn
	}
	if earlier := rq.attempts.By(rq.who.Name, c); earlier != nil && (earlier.Draw == draw.ID || earlier.Unreviewed) {
		return nil, fault.Refused("you have already answered this case, and only the first answer counts")
	}
	attempt := label.Attempt{Answer: rq.typed("answer"), Note: rq.typed("note"), Who: rq.who.Name}
	if !rq.queue.KnowsConditions(rq.who.Person)(c) {
		attempt.Draw = draw.ID
	}
	onwards := link("/solve", "at", rq.field("at"))
	switch {
	case rq.field("do") == "unsolvable":
		attempt.Outcome = label.AttemptUnsolvable
		d := decision{Words: "that you cannot answer", Address: link("/solve", "item", blindID(c))}.about(c)
		d.undo = func(rq *request) error { return rq.attempts.Withdraw(rq.who.Name, c.ID) }
		if err := rq.attempts.Record(c, attempt); err != nil {
			return nil, err
		}
		return rq.decided(d, notice{Text: "Noted. That is just what this check is for."}, onwards)
	case attempt.Answer == "":
		err := fault.Bad("write your answer first")
		return rq.showAfter(err, "solve", "Solve", rq.solvePage(c, err))
	}
	grade, err := rq.grade(c, set.Answer(doc.Quote(attempt.Answer)), true)
	if err != nil {
		return nil, err
	}
	// Until they say otherwise, the person holds their answer to be right.
	attempt.Outcome = health.AttemptOutcome(grade, grade.Verdict == check.Fail)
	attempt.Unreviewed = grade.Verdict != check.Pass
	if err := rq.attempts.Record(c, attempt); err != nil {
		return nil, err
	}
	if attempt.Unreviewed {
		return rq.redirect("", link("/solve", "item", blindID(c)))
	}
	return rq.redirect("Your answer passes.", onwards)
}

func (rq *request) saveReview() (http.Handler, error) {
	c := rq.blindCase()
	if !slices.Contains(rq.waiting().solving.Unreviewed, c) {
		return nil, errMovedOn
	}
	before := *rq.attempts.By(rq.who.Name, c)
	before.Amends = true
	grade := check.Grade{Verdict: check.Pending}
	if before.Outcome == label.AttemptRejected {
		grade.Verdict = check.Fail
	}
	after := before
	after.Outcome = health.AttemptOutcome(grade, rq.field("conditions") == "wrong")
	after.Note, after.Unreviewed = rq.typed("note"), false
	if err := rq.attempts.Record(c, after); err != nil {
		return nil, err
	}
	d := decision{Words: "your view of the conditions of", Address: link("/solve", "item", blindID(c))}.about(c)
	d.undo = func(rq *request) error { return rq.attempts.Record(c, before) }
	return rq.decided(d, notice{Text: "Noted. Thank you."}, "/solve")
}
