package web

import (
	"bytes"
	"net/http"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/set"
)

// trial is a person's answer held against a case's conditions.
type trial struct {
	Verdict check.Verdict
	Rules   []rule
	Problem string
}

// grade asks the judge, which may cost money and time, only if judged is set.
func (v *visit) grade(c *set.Case, answer set.Answer, judged bool) (grade check.Grade, err error) {
	v.meanwhile(func() {
		ctx := v.r.Context()
		var validator *health.Validator
		o := health.ValidatorOptions{NoJudge: !judged || check.Judged(v.set, []*set.Case{c}) == 0}
		if validator, err = health.NewValidator(ctx, v.set, nil, o); err != nil {
			return
		}
		defer validator.Close()
		if words := doc.JSON(answer); words.Kind() == doc.Text {
			grade, err = validator.TryWords(ctx, c, words.Text())
		} else {
			grade, err = validator.Try(ctx, c, answer)
		}
	})
	return grade, err
}

func (v *visit) trialOf(c *set.Case, grade check.Grade) *trial {
	return &trial{grade.Verdict, checked(v.rules(c), grade.Conditions), sentence(grade.Error)}
}

// try returns nil if there is no answer, or nothing to hold it against.
func (v *visit) try(c *set.Case, answer set.Answer, judged bool) *trial {
	if answer == "" || len(c.Must)+len(c.Never) == 0 {
		return nil
	}
	grade, err := v.grade(c, answer, judged)
	if err != nil {
		return &trial{Verdict: check.Error, Problem: problemOf(err)}
	}
	return v.trialOf(c, grade)
}

func (v *visit) trySolution(c *set.Case, judged bool) *trial { return v.try(c, c.Solution, judged) }

// tryLive answers the editor's script, as the person types, with a piece of the page.
func (v *visit) tryLive() (http.Handler, error) {
	c, _, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	r, err := v.typedDraft().decisions(c)
	if err != nil {
		return nil, err
	}
	var piece bytes.Buffer
	err = v.server.pages["edit"].ExecuteTemplate(&piece, "trial", v.trySolution(r.Of(c), v.field("do") == "try"))
	return htmlResponse(http.StatusOK, piece.Bytes()), err
}
