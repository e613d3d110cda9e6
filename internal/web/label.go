package web

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/system"
)

// undone is a label that was taken back, whose output is shown next.
type undone struct {
	ticket label.Ticket
	note   string
}

type labelPage struct {
	blindPage
	Key, Note string
	Rules     []rule
	Reply     *system.Reply // nil if nothing is left
	Last      *label.Label  // the one that can be undone
}

func (v *visit) label() (http.Handler, error) {
	w := v.waiting().labels
	page := labelPage{Last: v.book.Latest(v.who.name, v.drawer)}
	page.Progress = progress{w.Done, len(w.Tickets)}
	var ticket label.Ticket
	if len(w.Tickets) > 0 {
		ticket, page.Step = w.Tickets[v.place(len(w.Tickets))], v.stepThrough("/label", len(w.Tickets))
	}
	if again := v.who.again; again != nil {
		ticket, page.Note, v.who.again = again.ticket, again.note, nil
	}
	if v.find(ticket.Case) != nil {
		// An output that cannot be read must not block those behind it.
		if item, err := v.queue.Item(ticket); err != nil {
			page.Problem = problemOf(err)
		} else {
			page.Item, page.Key, page.Given, page.Rules, page.Reply = blindHandle(item.Case), item.Key, v.givenOf(item.Case), v.rules(item.Case), &item.Reply
		}
	}
	return v.show("label", "Label", page)
}

func (v *visit) saveLabel() (http.Handler, error) {
	c, err := v.blindCase(v.shown)
	if err != nil {
		return nil, err
	}
	j := label.Judgement{Verdict: label.Verdict(v.field("verdict")), Note: v.typed("note")}
	if number, err := strconv.Atoi(v.field("broken")); err == nil {
		j.Verdict, j.Condition = label.Fail, number
	}
	if _, err := v.queue.Record(v.who.name, c.ID, v.field("output"), j); err != nil {
		return nil, err
	}
	return v.then("", link("/label", "at", v.field("at")))
}

func (v *visit) undoLabel() (http.Handler, error) {
	id := v.field("label")
	i := slices.IndexFunc(v.book.Labels, func(l *label.Label) bool { return l.ID == id && v.find(l.Case) != nil })
	if i < 0 {
		return v.then("That label has already been taken back.", "/label")
	}
	l := v.book.Labels[i]
	if err := v.book.Undo(v.who.name, id); err != nil {
		return nil, err
	}
	v.who.again = &undone{l.Ticket(), l.Note}
	return v.then("Taken back. Here is that answer again.", "/label")
}
