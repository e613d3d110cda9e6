package upkeep

import (
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/markdown"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Section is a heading of the agenda, with its tasks.
type Section struct {
	Title   string
	Tasks   []string
	Remarks []string // facts and advice, to follow the tasks
}

// agendaWriter words an agenda. All text from the set passes through quote.
type agendaWriter struct {
	*Agenda
	quote func(text string, most int) string
	most  int // cases in a section
}

const longestName = 200

// Summary says in a sentence how much there is to do.
func (a *Agenda) Summary() string {
	return fmt.Sprintf("%s failed, %s new or waiting, %s expired, %s overdue, %s due.", phrase.Int(len(a.Failed)), phrase.Int(len(a.New)),
		phrase.Int(len(a.Expired)), phrase.Count(len(a.OverdueIncidents), "incident"), phrase.Count(len(a.Due), "routine"))
}

// Sections returns the agenda as plain text, with at most that many cases in each section.
func (a *Agenda) Sections(most int) []Section { return agendaWriter{a, phrase.Clip, most}.sections() }

// Markdown returns the agenda as a task list, short enough for an issue or a comment.
func (a *Agenda) Markdown(most int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Agenda for %s, %s\n\n%s\n", markdown.Code(a.Set, longestName), a.Date, a.Summary())
	for _, section := range (agendaWriter{a, markdown.Code, most}).sections() {
		fmt.Fprintf(&b, "\n#### %s\n", section.Title)
		if len(section.Tasks) > 0 {
			fmt.Fprintf(&b, "\n- [ ] %s\n", strings.Join(section.Tasks, "\n- [ ] "))
		}
		for _, remark := range section.Remarks {
			fmt.Fprintf(&b, "\n%s\n", remark)
		}
	}
	if b.Len() > markdown.Room && most > 1 {
		return a.Markdown(min(most, markdown.Room) / 2)
	}
	return b.String()
}

func (w agendaWriter) sections() []Section {
	sections := []Section{w.failed(), w.overdue(), w.arrivals(), w.expired(), w.routines()}
	return keep(sections, func(s Section) bool { return len(s.Tasks)+len(s.Remarks) > 0 })
}

// list words the first cases of a section, and gives its advice if it has any case.
func list[T any](w agendaWriter, title string, cases []T, word func(T) string, advice string) Section {
	s := Section{Title: title}
	for _, c := range cases[:min(len(cases), w.most)] {
		s.Tasks = append(s.Tasks, word(c))
	}
	if len(cases) > w.most {
		advice = fmt.Sprintf("And %s more. %s", phrase.Int(len(cases)-w.most), advice)
	}
	if len(cases) > 0 {
		s.Remarks = []string{advice}
	}
	return s
}

func (w agendaWriter) topic(t Topic, facts ...string) string {
	line := w.quote(t.Case, longestName)
	if facts = keep(facts, func(fact string) bool { return fact != "" }); len(facts) > 0 {
		line += " (" + strings.Join(facts, ", ") + ")"
	}
	if t.Input != "" {
		line += ": " + w.quote(t.Input, longestName)
	}
	return line
}

func wordNeeds(needs []string) string {
	return phrase.If(len(needs) > 0, "needs "+strings.Join(needs, " and "))
}

func (w agendaWriter) failed() Section {
	s := list(w, "Failed on dev", w.Failed, func(f Failure) string {
		return w.topic(f.Topic, phrase.If(f.Critical, "critical"), phrase.If(f.Regressed, "passed before"))
	}, "Is the system wrong, or the case? `goldset show SYSTEM ID` has the output.")
	if len(w.Failed) == 0 {
		s.Title = "Results"
	}
	if w.System == "" {
		s.Remarks = append(s.Remarks, "Nothing has run on dev; use `goldset run SYSTEM`.")
	} else if len(w.Failed) == 0 {
		s.Remarks = append(s.Remarks, fmt.Sprintf("No present case of dev failed in the latest results of %s.", w.quote(w.System, longestName)))
	}
	for _, run := range w.Runs {
		s.Remarks = append(s.Remarks, fmt.Sprintf("%s scored %s on %s on %s%s%s.", w.quote(run.System, longestName), phrase.Rate(*run.Headline), run.Drawer, run.Date,
			phrase.If(run.CriticalFailures > 0, ", with "+phrase.Count(run.CriticalFailures, "critical failure")),
			phrase.If(run.Undecided > 0, ", leaving "+phrase.Count(run.Undecided, "trial")+" undecided")))
	}
	return s
}

func (w agendaWriter) overdue() Section {
	return list(w, "Incidents with no finished case after five working days", w.OverdueIncidents, func(d Dated) string {
		return w.topic(d.Topic, "due "+string(d.Date), wordNeeds(d.Needs))
	}, "Finish these first, in `goldset serve` or in their files.")
}

// arrivals only counts the finished cases of earlier weeks, which are the stock for the next rotation.
func (w agendaWriter) arrivals() Section {
	open := keep(w.New, func(a Arrival) bool { return a.ThisWeek || len(a.Needs) > 0 })
	s := list(w, "New or waiting", open, func(a Arrival) string {
		return w.topic(a.Topic, phrase.If(a.ThisWeek, "new"), phrase.If(a.Drawer != set.Inbox, "in "+string(a.Drawer)), wordNeeds(a.Needs))
	}, "Write or read their conditions before anyone sees an output, in `goldset serve` or in their files.")
	if ready := len(w.New) - len(open); ready > 0 {
		s.Remarks = append(s.Remarks, fmt.Sprintf("Ready in the inbox for `goldset split` or `goldset rotate`: %s.", phrase.Count(ready, "older case")))
	}
	if w.NewProtected > 0 {
		s.Remarks = append(s.Remarks, fmt.Sprintf("New or waiting for heldout and sealed: %s.", phrase.Count(w.NewProtected, "case")))
	}
	return s
}

func (w agendaWriter) expired() Section {
	return list(w, "Expired", w.Expired, func(d Dated) string { return w.topic(d.Topic, "in "+string(d.Drawer), "held until "+string(d.Date)) },
		"If one still holds, `goldset verify ID`; if not, change its conditions or set status: retired.")
}

func (w agendaWriter) routines() Section {
	s := Section{Title: "Routines"}
	for _, r := range w.Due {
		s.Tasks = append(s.Tasks, r.Title+". "+r.Detail+" "+r.Step)
	}
	var later []string
	for _, r := range w.Upcoming {
		later = append(later, fmt.Sprintf("%s on %s", strings.ToLower(r.Title), r.DueOn))
	}
	if len(later) > 0 {
		s.Remarks = []string{"Later: " + strings.Join(later, ", ") + "."}
	}
	return s
}
