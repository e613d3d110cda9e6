package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

const opinionTitle = "Second opinion"

func (rq *request) opinion() (http.Handler, error) {
	if rq.field("more") != "" {
		rq.who.AskForMore()
	}
	work := rq.waiting().opinions
	if c := rq.blindCase(); c != nil {
		if given := rq.queue.OpinionBy(rq.who.Name, c); given != nil {
			return rq.compareOpinion(given)
		} else if slices.Contains(work.Cases, c) {
			return rq.askOpinion(c, nil)
		}
	}
	rq.movedOn("item")
	switch {
	case len(work.Unmarked) > 0:
		return rq.compareOpinion(work.Unmarked[0])
	case len(work.Cases) > 0:
		return rq.askOpinion(work.Cases[rq.place(len(work.Cases))], nil)
	}
	page := emptyPage{Heading: "No second opinion is wanted from you",
		Text: "You are asked only about a sample of the cases whose conditions you have neither written nor read."}
	if work.More > 0 {
		page.Links = append(page.Links, pageLink{"Give more all the same", "/opinion?more=1"})
	}
	if rq.server.reader.SeesResults() {
		page.Links = append(page.Links, pageLink{"Ask a colleague", "/set#people"})
	}
	return rq.show("empty", opinionTitle, page)
}

func (rq *request) askOpinion(c *set.Case, err error) (http.Handler, error) {
	work := rq.waiting().opinions
	return rq.showAfter(err, "opinion", opinionTitle, rq.blindPageOf(c, "/opinion", work.Cases, work.Done, err))
}

func (rq *request) saveOpinion() (http.Handler, error) {
	// Someone else may have filled the sample meanwhile, and the opinion is still worth keeping.
	c := rq.blindCase()
	if c == nil {
		return nil, errMovedOn
	}
	given, err := rq.queue.GiveOpinion(rq.who.Person, c, label.OpinionText{
		Answer: rq.typed("answer"),
		Must:   strings.Split(rq.typed("must"), "\n"),
		Never:  strings.Split(rq.typed("never"), "\n"),
	})
	if errors.Is(err, label.ErrEmptyOpinion) {
		return rq.askOpinion(c, err)
	} else if err != nil {
		return nil, err
	}
	d := decision{Words: "your second opinion on", Address: "/opinion", undo: undoOpinion(given.ID, false)}.about(c)
	comparison := link("/opinion", "item", blindID(c), "at", rq.field("at"))
	return rq.decided(d, notice{Text: "Your opinion is saved."}, comparison)
}

func undoOpinion(id string, markOnly bool) func(*request) error {
	return func(rq *request) error { return rq.queue.UndoOpinion(rq.who.Name, id, markOnly) }
}

func (rq *request) compareOpinion(o *label.Opinion) (http.Handler, error) {
	c := rq.readable.Case(o.Case)
	rq.address = link("/opinion", "item", blindID(c))
	page := struct {
		caseForm
		Opinion label.Opinion
		Check   *answerCheck
		At      string
	}{caseForm: rq.caseFormOf(c, nil), Opinion: *o, At: rq.field("at")}
	if o.Answer != "" {
		page.Check = rq.checkAnswer(c, set.Answer(doc.Quote(o.Answer)), false)
	}
	return rq.show("opinion-mark", opinionTitle, page)
}

func (rq *request) markOpinion() (http.Handler, error) {
	agrees, ok := doc.ParseBool(rq.field("agrees"))
	if !ok {
		return nil, errNoCase
	}
	id := rq.field("opinion")
	if err := rq.queue.MarkOpinion(rq.who.Name, id, agrees, rq.typed("note")); errors.Is(err, label.ErrNoOpinion) {
		return nil, errNoCase
	} else if err != nil {
		return nil, err
	}
	d := decision{Words: "that you agree with a case", Address: "/opinion", undo: undoOpinion(id, true)}
	text := "Noted: you agree."
	if !agrees {
		d.Words, text = "that you differ from a case", "Noted: you differ. It now waits under Disagreements."
	}
	return rq.decided(d, notice{Text: text}, link("/opinion", "at", rq.field("at")))
}
