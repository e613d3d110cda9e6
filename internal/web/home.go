package web

import (
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// worklist is all that waits for one person.
type worklist struct {
	inbox         []*set.Case
	opinions      label.OpinionWork
	labels        label.Work
	disagreements []label.Disagreement
	solving       label.SolveWork
	doubted       map[string]*label.Attempt // by case: what found it unsolvable or too strict
	ready         int                       // the finished cases in the inbox
}

// waiting gathers the worklist, once for each request.
func (rq *request) waiting() *worklist {
	if rq.work != nil {
		return rq.work
	}
	w := &worklist{
		inbox:         curate.InNeed(rq.readable.Cases, calendar.Today()),
		opinions:      rq.queue.OpinionWork(rq.who.Person),
		labels:        rq.queue.Work(rq.who.Person),
		disagreements: rq.queue.Disagreements(),
		solving:       rq.queue.SolveWork(rq.attempts, rq.who.Person),
		doubted:       map[string]*label.Attempt{},
		ready:         len(rq.where(curate.AwaitsDealing)),
	}
	for id, attempt := range rq.attempts.Current() {
		c := rq.readable.Case(id)
		if c != nil && attempt.Outcome.Invalid() && c.Status != set.Retired && c.Status != set.Ambiguous {
			w.doubted[id] = &attempt
		}
	}
	rq.work = w
	return w
}

// labelling returns the address at which the person can settle pending answers, or "".
func (w *worklist) labelling() string {
	switch {
	case len(w.labels.Tasks) > 0:
		return "/label"
	case len(w.labels.Unsure) > 0:
		return "/unsure"
	case slices.ContainsFunc(w.disagreements, func(d label.Disagreement) bool { return d.Opinion == nil }):
		return "/disagreements"
	}
	return ""
}

// task is a kind of work, as the menu and the home page show it.
type task struct {
	tab
	Noun, Waiting    string // as in 3 cases, in the inbox
	Nothing, Purpose string // said if none waits, and if some do
}

func (rq *request) tasks() []task {
	w := rq.waiting()
	opinions := len(w.opinions.Cases) + len(w.opinions.Unmarked)
	tasks := []task{
		{tab{Name: "Inbox", Path: "/inbox", Count: len(w.inbox)}, "case", "in the inbox",
			"The inbox is clear", "Say what a good answer must do, and what it must never do."},
		{tab{Name: opinionTitle, Path: "/opinion", Count: opinions}, "case", "for a second opinion",
			"No second opinion is wanted", "Say what you think is right before you see what a colleague wrote."},
		{tab{Name: "Label", Path: "/label", Count: len(w.labels.Tasks)}, "answer", "to label",
			"No answer waits for you", "Read what the system said, and decide whether it meets the conditions."},
		{tab{Name: disagreementsTitle, Path: "/disagreements", Count: len(w.disagreements)}, "disagreement", "to settle",
			"No disagreement is open", "Where two people differ, the wording usually needs to be clearer."},
	}
	if w.solving.Draw.ID == "" {
		return tasks
	}
	unsolved := len(w.solving.Cases) + len(w.solving.Unreviewed)
	return append(tasks, task{tab{Name: "Solve", Path: "/solve", Count: unsolved}, "case", "to solve yourself",
		"No drawn case waits for you", "Check that a person could answer, given only what the system is given."})
}

// sideTasks are those that have no place in the menu, and are shown only while some wait.
func (rq *request) sideTasks() []task {
	w := rq.waiting()
	tasks := []task{
		{tab{Path: "/unsure", Count: len(w.labels.Unsure)}, "answer", "that you were unsure of", "",
			"A run stays incomplete until someone decides, or the conditions are made clearer."},
		{tab{Path: "/cases?show=unsolvable", Count: len(w.doubted)}, "case", "found unsolvable or too strict", "",
			"Add what is missing, loosen the conditions, or retire the case."},
	}
	if rq.server.reader.SeesResults() {
		tasks = append(tasks, task{tab{Path: "/deal", Count: w.ready}, "case", "ready to be put to use", "",
			"Finished cases are run only once they have been dealt."})
	}
	return slices.DeleteFunc(tasks, func(t task) bool { return t.Count == 0 })
}

func (rq *request) home() (http.Handler, error) {
	tasks := append(rq.tasks(), rq.sideTasks()...)
	return rq.show("home", "Home", struct {
		Tasks                                     []task
		Busy, FirstWeek, CanAdd                   bool
		Decisions                                 []decision
		Version, Cases, Labelled, Locked, NotHere int
	}{
		Tasks: tasks, Busy: slices.ContainsFunc(tasks, func(t task) bool { return t.Count > 0 }),
		FirstWeek: rq.server.reader.SeesResults() && !slices.ContainsFunc(rq.set.Cases, (*set.Case).Runnable),
		Decisions: rq.latestDecisions(), CanAdd: rq.server.reader.SeesResults(),
		Version: rq.set.Header.Version, Cases: len(rq.readable.Cases), Labelled: rq.waiting().labels.Done,
		Locked: rq.readable.Locked, NotHere: rq.queue.NotHere(),
	})
}
