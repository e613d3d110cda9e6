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
	draw          label.AttemptDraw
	unsolved      []*set.Case // of the draw
}

// waiting gathers the worklist, once for each request.
func (rq *request) waiting() *worklist {
	if rq.work == nil {
		rq.work = &worklist{
			inbox:         curate.InNeed(rq.readable.Cases, calendar.Today()),
			opinions:      rq.queue.OpinionWork(rq.who.Person),
			labels:        rq.queue.Work(rq.who.Name),
			disagreements: rq.queue.Disagreements(),
		}
		rq.work.draw, rq.work.unsolved = rq.attempts.Unsolved(rq.server.reader.Scope)
	}
	return rq.work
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
	if w.draw.ID == "" {
		return tasks
	}
	return append(tasks, task{tab{Name: "Solve", Path: "/solve", Count: len(w.unsolved)}, "case", "to solve yourself",
		"Every drawn case has been tried", "Check that a person could answer, given only what the system is given."})
}

func (rq *request) home() (http.Handler, error) {
	tasks := rq.tasks()
	return rq.show("home", "Home", struct {
		Tasks                                       []task
		Busy                                        bool
		Version, Cases, Labelled, Locked, Elsewhere int
	}{
		Tasks: tasks, Busy: slices.ContainsFunc(tasks, func(t task) bool { return t.Count > 0 }),
		Version: rq.set.Header.Version, Cases: len(rq.readable.Cases), Labelled: rq.waiting().labels.Done,
		Locked: rq.readable.Locked, Elsewhere: rq.queue.Elsewhere(),
	})
}
