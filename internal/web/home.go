package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// work is all that waits for one person.
type work struct {
	inbox         []*set.Case
	opinions      label.OpinionWork
	labels        label.Work
	disagreements []label.Disagreement
	draw          label.AttemptDraw
	unsolved      []*set.Case
}

func (v *visit) waiting() *work {
	if v.work != nil {
		return v.work
	}
	o := label.OpinionOptions{Drawer: v.drawer, Share: *cmp.Or(v.server.options.Queue.Share, new(label.DefaultShare))}
	w := &work{inbox: v.inboxCases(), opinions: v.book.OpinionWork(v.who.name, o), labels: v.queue.Work(v.who.name)}
	w.opinions.Cases = slices.DeleteFunc(w.opinions.Cases, func(c *set.Case) bool { return o.Share == 0 || v.who.seen[c.Family] })
	w.opinions.Unmarked = slices.DeleteFunc(w.opinions.Unmarked, func(o *label.Opinion) bool { return v.find(o.Case) == nil })
	w.disagreements = slices.DeleteFunc(v.book.Disagreements(v.drawer), func(d label.Disagreement) bool { return !v.shows(d.Case) })
	w.draw, w.unsolved = v.drawn()
	v.work = w
	return w
}

// task is a kind of work.
type task struct {
	tab
	Waiting, Nothing, Purpose string
}

func (v *visit) tasks() []task {
	w := v.waiting()
	counted := func(name, path string, n int, noun, waiting, nothing, purpose string) task {
		return task{tab{Name: name, Path: path, Count: n}, phrase.Count(n, noun) + " " + waiting, nothing, purpose}
	}
	tasks := []task{
		counted("Inbox", "/inbox", len(w.inbox), "case", "in the inbox", "The inbox is clear",
			"Say what a good answer must do, and what it must never do."),
		counted("Second opinion", "/opinion", len(w.opinions.Cases)+len(w.opinions.Unmarked), "case", "for a second opinion", "No second opinion is wanted",
			"Say what you think is right before you see what a colleague wrote."),
		counted("Label", "/label", len(w.labels.Tickets), "answer", "to label", "No answer waits for you",
			"Read what the system said, and decide whether it meets the conditions."),
		counted("Disagreements", "/disagreements", len(w.disagreements), "disagreement", "to settle", "No disagreement is open",
			"Where two people differ, the wording usually needs to be clearer."),
	}
	if w.draw.ID != "" {
		tasks = append(tasks, counted("Solve", "/solve", len(w.unsolved), "case", "to solve yourself", "Every drawn case has been tried",
			"Check that a person could answer, given only what the system is given."))
	}
	return tasks
}

func (v *visit) home() (http.Handler, error) {
	page := struct {
		Tasks                            []task
		Busy                             bool
		Version, Cases, Labelled, Locked int
		Elsewhere                        int
	}{Tasks: v.tasks(), Version: v.set.Header.Version, Cases: len(v.shown), Labelled: v.waiting().labels.Done, Elsewhere: v.queue.Elsewhere}
	page.Busy = slices.ContainsFunc(page.Tasks, func(t task) bool { return t.Count > 0 })
	if v.scope.CoversDrawer(set.Inbox) {
		page.Locked = len(v.set.Where(func(c *set.Case) bool { return v.set.Home(c) == set.Inbox && c.Encrypted() }))
	}
	return v.show("home", "Home", page)
}
