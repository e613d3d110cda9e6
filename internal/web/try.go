package web

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// tryPath is the one address that takes a form and changes nothing.
const tryPath = "/try"

// answerCheck is a person's answer held against a case's conditions, and what else is wrong with those.
type answerCheck struct {
	Verdict    check.Verdict // "" if no answer was checked
	Conditions []label.Condition
	Problem    *message
	Advice     []string
}

// grade lets others be served meanwhile, since a judge is slow. The request's snapshot may be out of date afterwards.
func (rq *request) grade(c *set.Case, answer set.Answer, withJudge bool) (grade check.Grade, err error) {
	err = rq.unlocked(func() (err error) {
		grade, err = health.TryAnswer(rq.http.Context(), rq.set, c, answer, withJudge)
		return err
	})
	return grade, err
}

// checkAnswer has no verdict if there is no answer, or nothing to hold it against.
func (rq *request) checkAnswer(c *set.Case, answer set.Answer, withJudge bool) *answerCheck {
	if answer == "" || len(c.Must)+len(c.Never) == 0 {
		return &answerCheck{}
	}
	grade, err := rq.grade(c, answer, withJudge)
	if err != nil {
		return &answerCheck{Verdict: check.Error, Problem: problemOf(err)}
	}
	checked := &answerCheck{Verdict: grade.Verdict, Conditions: label.WithOutcomes(rq.conditions(c), grade.Conditions)}
	if grade.Error != "" {
		checked.Problem = new(splitMessage(grade.Error))
	}
	return checked
}

// checkDraft says all that saving an edit would find.
func (rq *request) checkDraft(c *set.Case, edit curate.Edit, withJudge bool) *answerCheck {
	if err := edit.Check(rq.set, c); err != nil {
		return &answerCheck{Problem: problemOf(err)}
	}
	revised := edit.Of(c)
	checked := rq.checkAnswer(revised, revised.Solution, withJudge)
	checked.Advice = rq.adviceOn(revised)
	if revised.Solution != c.Solution && revised.Solution != "" && curate.NeedsActions(revised) {
		checked.Advice = append(checked.Advice, "Words cannot show an action, so your answer will go to the case’s note.")
	}
	for _, added := range slices.Concat(edit.Must, edit.Never) {
		now := added.Now
		if now == nil || now == added.Was || now.Kind != condition.Tool {
			continue
		}
		if known := rq.toolNames(); len(known) > 0 && !slices.Contains(known, now.Text) {
			checked.Advice = append(checked.Advice, "No system is known to have an action named “"+now.Text+"”.")
		}
	}
	return checked
}

// tryLive answers the editor's script, as the person types, with a piece of the page.
func (rq *request) tryLive(c *set.Case) (http.Handler, error) {
	_, edit, err := rq.typedEdit(c)
	if err != nil {
		return nil, err
	}
	merged, _ := edit.Merge(c)
	var piece bytes.Buffer
	checked := rq.checkDraft(c, merged, rq.field("do") == "try")
	err = rq.server.pages["edit"].ExecuteTemplate(&piece, "answer-check", checked)
	return htmlResponse(http.StatusOK, piece.Bytes()), err
}

// toolNames returns the actions that a condition could name.
func (rq *request) toolNames() []string {
	if rq.tools == nil {
		rq.tools = append([]string{}, rq.queue.ToolNames()...)
	}
	return rq.tools
}
