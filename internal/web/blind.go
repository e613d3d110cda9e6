package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// blindID names one version of a case without its id, which often gives the answer away.
func blindID(c *set.Case) string { return digestID(set.SumJSON([]any{c.ID, c.Digest})) }

var errMovedOn = fault.Refused("that case has changed since you opened it, or someone else has dealt with it")

// blindCase returns the case whose blindID the form names.
func (rq *request) blindCase(among []*set.Case) (*set.Case, error) {
	i := slices.IndexFunc(among, func(c *set.Case) bool { return blindID(c) == rq.field("item") })
	if i < 0 {
		return nil, errMovedOn
	}
	return among[i], nil
}

// progress is how far a person has come with one kind of work.
type progress struct{ Done, Left int }

// All counts the work done and left.
func (p progress) All() int { return p.Done + p.Left }

// blindPage is a case as the system sees it, and no more.
type blindPage struct {
	Item     string // its blindID
	Input    caseInput
	Progress progress
	Step     stepper
	Problem  string
}

// blindPageOf takes the path of the list that the case is in, and the error of the save that has just failed, or nil.
func (rq *request) blindPageOf(c *set.Case, path string, p progress, err error) blindPage {
	return blindPage{blindID(c), rq.inputOf(c), p, rq.stepThrough(path, max(1, p.Left)), errorText(err)}
}

func (rq *request) label() (http.Handler, error) {
	work := rq.waiting().labels
	page := struct {
		blindPage
		Key, Note  string
		Conditions []shownCondition
		Reply      *system.Reply // nil if nothing is left
		Last       *label.Label  // the one that can be undone
	}{Last: work.Latest}
	page.Progress = progress{work.Done, len(work.Tasks)}
	var task label.Task
	if len(work.Tasks) > 0 {
		task = work.Tasks[rq.place(len(work.Tasks))]
		page.Step = rq.stepThrough("/label", len(work.Tasks))
	}
	if undone := rq.who.undone; undone != nil {
		task = undone.Task()
		page.Note = undone.Note
		rq.who.undone = nil
	}
	if c := rq.readable.Case(task.Case); c != nil {
		// An output that cannot be read must not block those behind it.
		item, err := rq.queue.Item(task)
		page.Problem = errorText(err)
		if err == nil {
			page.Item, page.Input, page.Conditions = blindID(c), rq.inputOf(c), rq.conditions(c)
			page.Key, page.Reply = item.Key, &item.Reply
		}
	}
	return rq.show("label", "Label", page)
}

func (rq *request) saveLabel() (http.Handler, error) {
	c, err := rq.blindCase(rq.readable.Cases)
	if err != nil {
		return nil, err
	}
	j := label.Judgement{Verdict: label.Verdict(rq.field("verdict")), Note: rq.typed("note")}
	if number, err := strconv.Atoi(rq.field("broken")); err == nil {
		j.Verdict, j.Condition = label.Fail, number
	}
	if _, err := rq.queue.Record(rq.who.Name, c.ID, rq.field("output"), j); err != nil {
		return nil, err
	}
	return rq.redirect("", link("/label", "at", rq.field("at")))
}

func (rq *request) undoLabel() (http.Handler, error) {
	undone, err := rq.queue.Undo(rq.who.Name, rq.field("label"))
	if err != nil {
		return nil, err
	} else if undone == nil {
		return rq.redirect("That label has already been taken back.", "/label")
	}
	rq.who.undone = undone
	return rq.redirect("Taken back. Here is that answer again.", "/label")
}

const opinionTitle = "Second opinion"

func (rq *request) opinion() (http.Handler, error) {
	work := rq.waiting().opinions
	switch {
	case len(work.Unmarked) > 0:
		return rq.compareOpinion(work.Unmarked[0])
	case len(work.Cases) == 0:
		return rq.showEmpty(opinionTitle, "No second opinion is wanted from you",
			"You are asked only about a sample of the cases whose conditions you have neither written nor read.")
	}
	return rq.askOpinion(work.Cases[rq.place(len(work.Cases))], nil)
}

func (rq *request) askOpinion(c *set.Case, err error) (http.Handler, error) {
	work := rq.waiting().opinions
	page := rq.blindPageOf(c, "/opinion", progress{work.Done, len(work.Cases)}, err)
	return rq.showAfter(err, "opinion", opinionTitle, page)
}

func (rq *request) saveOpinion() (http.Handler, error) {
	// Someone else may have filled the sample meanwhile, and the opinion is still worth keeping.
	c, err := rq.blindCase(rq.readable.Cases)
	if err != nil {
		return nil, err
	}
	_, err = rq.queue.GiveOpinion(rq.who.Person, c, label.OpinionText{
		Answer: rq.typed("answer"),
		Must:   strings.Split(rq.typed("must"), "\n"),
		Never:  strings.Split(rq.typed("never"), "\n"),
	})
	if errors.Is(err, label.ErrEmptyOpinion) {
		return rq.askOpinion(c, err)
	} else if err != nil {
		return nil, err
	}
	return rq.redirect("", link("/opinion", "at", rq.field("at")))
}

func (rq *request) compareOpinion(o *label.Opinion) (http.Handler, error) {
	c := rq.readable.Case(o.Case)
	page := struct {
		caseForm
		Opinion label.Opinion
		Check   *answerCheck
		At      string
	}{caseForm: rq.caseFormOf(c, nil), Opinion: *o, At: rq.field("at")}
	if o.Answer != "" {
		page.Check = rq.checkAnswer(c, set.Answer(doc.Quote(o.Answer)), false)
	}
	return rq.show("compare", opinionTitle, page)
}

func (rq *request) markOpinion() (http.Handler, error) {
	agrees, ok := doc.ParseBool(rq.field("agrees"))
	if !ok {
		return nil, errNoCase
	}
	switch err := rq.queue.MarkOpinion(rq.who.Name, rq.field("opinion"), agrees, rq.typed("note")); {
	case errors.Is(err, label.ErrNoOpinion):
		return nil, errNoCase
	case err != nil:
		return nil, err
	case agrees:
		return rq.redirect("Noted: you agree.", link("/opinion", "at", rq.field("at")))
	}
	return rq.redirect("Noted: you differ. It now waits under Disagreements.", link("/opinion", "at", rq.field("at")))
}

// unreviewedAnswer is an answer to a drawn case that did not plainly pass. The person has
// seen why, so it stands until they say whether it or the conditions are wrong.
type unreviewedAnswer struct {
	item, answer string
	grade        check.Grade
}

// isTo reports whether there is such an answer, and it is to that case.
func (a *unreviewedAnswer) isTo(c *set.Case) bool { return a != nil && a.item == blindID(c) }

func (rq *request) solve() (http.Handler, error) {
	cases := rq.waiting().unsolved
	if len(cases) == 0 {
		return rq.showEmpty("Solve", "There is no case to solve",
			"Cases appear here when someone draws a sample to be checked.")
	}
	answer := rq.who.unreviewed
	if i := slices.IndexFunc(cases, answer.isTo); i >= 0 {
		return rq.show("review", "Solve", struct {
			blindPage
			Answer string
			Check  *answerCheck
		}{rq.solvePage(cases[i], nil), answer.answer, rq.answerCheckOf(cases[i], answer.grade)})
	}
	return rq.show("solve", "Solve", rq.solvePage(cases[rq.place(len(cases))], nil))
}

func (rq *request) solvePage(c *set.Case, err error) blindPage {
	work := rq.waiting()
	return rq.blindPageOf(c, "/solve", progress{rq.attempts.InvalidShare(work.draw).N, len(work.unsolved)}, err)
}

func (rq *request) saveAnswer() (http.Handler, error) {
	c, err := rq.blindCase(rq.waiting().unsolved)
	answer := rq.typed("answer")
	switch {
	case err != nil:
		return nil, err
	case rq.who.unreviewed.isTo(c):
		return rq.redirect("You have already answered this one.", "/solve")
	case rq.field("do") == "unsolvable":
		return rq.saveAttempt(c, label.AttemptUnsolvable, "", "Noted. That is just what this check is for.")
	case answer == "":
		err = fault.Bad("write your answer first")
		return rq.showAfter(err, "solve", "Solve", rq.solvePage(c, err))
	}
	grade, err := rq.grade(c, set.Answer(doc.Quote(answer)), true)
	if err != nil {
		return nil, err
	}
	if grade.Verdict == check.Pass {
		return rq.saveAttempt(c, health.AttemptOutcome(grade, false), answer, "Your answer passes.")
	}
	rq.who.unreviewed = &unreviewedAnswer{blindID(c), answer, grade}
	return rq.redirect("", "/solve")
}

func (rq *request) saveReview() (http.Handler, error) {
	c, err := rq.blindCase(rq.waiting().unsolved)
	answer := rq.who.unreviewed
	if err != nil || !answer.isTo(c) {
		return nil, errMovedOn
	}
	outcome := health.AttemptOutcome(answer.grade, rq.field("conditions") == "wrong")
	return rq.saveAttempt(c, outcome, answer.answer, "Noted. Thank you.")
}

func (rq *request) saveAttempt(c *set.Case, outcome label.AttemptOutcome, answer, notice string) (http.Handler, error) {
	err := rq.attempts.Record(c, label.Attempt{
		Draw: rq.waiting().draw.ID, Outcome: outcome, Answer: answer, Note: rq.typed("note"), Who: rq.who.Name,
	})
	if err != nil {
		return nil, err
	}
	rq.who.unreviewed = nil
	return rq.redirect(notice, link("/solve", "at", rq.field("at")))
}
