package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// blindID names one version of a case without its id, which often gives the answer away.
func blindID(c *set.Case) string { return digestID(set.SumJSON([]any{c.ID, c.Digest})) }

var errMovedOn = fault.Refused("that case has changed since you opened it, or someone else has dealt with it")

// blindCase returns the case whose blindID the request names, or nil.
func (rq *request) blindCase() *set.Case {
	if rq.field("item") == "" {
		return nil
	}
	return rq.byBlindID()[rq.field("item")]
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
	Problem  *message
}

// blindPageOf takes the path and the cases of the list that the case is in, and the error of the save that has
// just failed, or nil.
func (rq *request) blindPageOf(c *set.Case, path string, list []*set.Case, done int, err error) blindPage {
	rq.address = link(path, "item", blindID(c))
	step := stepTo(slices.Index(list, c), len(list), func(i int) string { return link(path, "item", blindID(list[i])) })
	return blindPage{blindID(c), rq.inputOf(c), progress{done, len(list)}, step, problemOf(err)}
}

// movedOn tells a person who asks for an item that is gone why they see another.
func (rq *request) movedOn(field string) {
	if rq.field(field) != "" {
		rq.who.notice.CompareAndSwap(nil, &notice{Text: "That one no longer waits for you."})
	}
}

func labelAddress(t label.Task) string { return link("/label", "answer", t.ID()) }

type labelPage struct {
	blindPage
	Key, Note  string
	Conditions []label.Condition
	Reply      *system.Reply // nil if nothing is left
	Given      *label.Label  // the person's label of this output, or nil
	Last       *label.Label  // their latest, which can be undone
	Unsure     int
}

// label shows the output that the address names, also once it is labelled, and otherwise one that waits.
func (rq *request) label() (http.Handler, error) {
	work := rq.waiting().labels
	page := labelPage{Last: work.Latest, Unsure: len(work.Unsure)}
	page.Progress = progress{work.Done, len(work.Tasks)}
	task, given, found := rq.queue.Find(rq.who.Name, work, rq.field("answer"))
	if undone := rq.who.undone; undone != nil && !found && undone.Task().ID() == rq.field("answer") {
		task, found = undone.Task(), true
	}
	if !found {
		rq.movedOn("answer")
		if len(work.Tasks) == 0 {
			return rq.show("label", "Label", page)
		}
		task = work.Tasks[rq.place(len(work.Tasks))]
	}
	rq.address, page.Given = labelAddress(task), given
	if earlier := cmp.Or(given, rq.who.undone); earlier != nil && earlier.Task().ID() == task.ID() {
		page.Note = earlier.Note
	}
	page.Step = stepTo(slices.Index(work.Tasks, task), len(work.Tasks), func(i int) string {
		return labelAddress(work.Tasks[i])
	})
	if c := rq.readable.Case(task.Case); c != nil {
		// An output that cannot be read must not block those behind it.
		item, err := rq.queue.Item(task)
		page.Problem = problemOf(err)
		if err == nil {
			page.Item, page.Input, page.Conditions = blindID(c), rq.inputOf(c), rq.conditions(c)
			page.Key, page.Reply = item.Key, &item.Reply
		}
	}
	return rq.show("label", "Label", page)
}

func (rq *request) saveLabel() (http.Handler, error) {
	c := rq.blindCase()
	if c == nil {
		return nil, errMovedOn
	}
	j := label.Judgement{Verdict: label.Verdict(rq.field("verdict")), Note: rq.typed("note")}
	if number, err := strconv.Atoi(rq.field("broken")); err == nil {
		j.Verdict, j.Condition = label.Fail, number
	}
	given, err := rq.queue.Record(rq.who.Person, c.ID, rq.field("output"), j)
	switch {
	case err != nil:
		return nil, err
	case given.NotBlind:
		const text = "Saved. You had seen how that answer fared, so your label is on record as not blind."
		return rq.redirect(text, link("/label", "at", rq.field("at")))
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
	return rq.redirect("Taken back. Here is that answer again.", labelAddress(undone.Task()))
}

// unsure lists the outputs that the person was unsure of, and nobody has decided since.
func (rq *request) unsure() (http.Handler, error) {
	type entry struct{ Address, Request, Note string }
	var page struct {
		Entries []entry
		Pager   pager
	}
	var labels []*label.Label
	labels, page.Pager = pageOf(rq, rq.waiting().labels.Unsure, casesOnPage)
	for _, l := range labels {
		page.Entries = append(page.Entries, entry{labelAddress(l.Task()), rq.readable.Case(l.Case).Input.Text(), l.Note})
	}
	return rq.show("unsure", "Label · Unsure", page)
}
