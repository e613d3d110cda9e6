package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

const opinionTitle = "Second opinion"

// blindHandle names one version of a case without its id, which often gives the answer away.
func blindHandle(c *set.Case) string { return handle(set.SumJSON([]any{c.ID, c.Digest})) }

var errMovedOn = fault.Refused("that case has changed since you opened it, or someone else has dealt with it")

func (v *visit) blindCase(among []*set.Case) (*set.Case, error) {
	i := slices.IndexFunc(among, func(c *set.Case) bool { return blindHandle(c) == v.field("item") })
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
	Item     string
	Given    given
	Progress progress
	Step     stepper
	Problem  string
}

func (v *visit) opinion() (http.Handler, error) {
	w := v.waiting().opinions
	switch {
	case len(w.Unmarked) > 0:
		return v.compareOpinion(w.Unmarked[0])
	case len(w.Cases) == 0:
		return v.show("done", opinionTitle, done{"No second opinion is wanted from you",
			"You are asked only about a sample of the cases whose conditions you have neither written nor read."})
	}
	return v.askOpinion(w.Cases[v.place(len(w.Cases))], nil)
}

func (v *visit) askOpinion(c *set.Case, err error) (http.Handler, error) {
	w := v.waiting().opinions
	page := blindPage{blindHandle(c), v.givenOf(c), progress{w.Done, len(w.Cases)}, v.stepThrough("/opinion", max(1, len(w.Cases))), problemOf(err)}
	return v.page(statusOf(err), "opinion", opinionTitle, page), nil
}

func (v *visit) saveOpinion() (http.Handler, error) {
	// Someone else may have filled the sample meanwhile; these words are still worth keeping.
	c, err := v.blindCase(v.shown)
	if err != nil {
		return nil, err
	}
	if v.who.seen[c.Family] {
		return nil, fault.Refused("you have read this case’s conditions, so the second opinion must be someone else’s")
	}
	words := label.Words{Answer: v.typed("answer"), Must: strings.Split(v.typed("must"), "\n"), Never: strings.Split(v.typed("never"), "\n")}
	_, err = v.book.GiveOpinion(v.who.name, c, words)
	switch {
	case err == nil:
		return v.then("", link("/opinion", "at", v.field("at")))
	case words.Answer+v.typed("must")+v.typed("never") == "":
		return v.askOpinion(c, err)
	}
	return nil, err
}

func (v *visit) compareOpinion(o *label.Opinion) (http.Handler, error) {
	c := v.find(o.Case)
	page := struct {
		subject
		Opinion label.Opinion
		Trial   *trial
		At      string
	}{subject: v.subjectOf(c, nil), Opinion: *o, At: v.field("at")}
	if o.Answer != "" {
		page.Trial = v.try(c, set.Answer(doc.Quote(o.Answer)), false)
	}
	return v.show("compare", opinionTitle, page)
}

func (v *visit) markOpinion() (http.Handler, error) {
	o := v.book.Opinion(v.field("opinion"))
	agrees, ok := doc.ParseBool(v.field("agrees"))
	if o == nil || !ok || v.find(o.Case) == nil {
		return nil, errNoCase
	}
	if err := v.book.MarkOpinion(v.who.name, o.ID, agrees, v.typed("note")); err != nil {
		return nil, err
	}
	notice := "Noted: you differ. It now waits under Disagreements."
	if agrees {
		notice = "Noted: you agree."
	}
	return v.then(notice, link("/opinion", "at", v.field("at")))
}
