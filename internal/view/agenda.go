package view

import (
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

const longestInAgenda = 200 // characters of a name or an input

// Agenda shows the week's work.
func Agenda(p *page.Page, a *upkeep.Agenda) {
	p.Add(page.Title{Kind: "The week's work"})
	p.Say(page.Strong, "Agenda for %s, %s: %s failed, %s new or waiting, %s expired, %s overdue, %s due.",
		page.Name(a.Set), a.Date, phrase.Int(len(a.Failed)), phrase.Int(len(a.New)), phrase.Int(len(a.Expired)),
		phrase.Count(len(a.OverdueIncidents), "incident"), phrase.Count(len(a.Due), "routine"))
	latestResults(p.Section(either(len(a.Failed) > 0, "Failed on dev", "Results")), a)
	tasks(p.Section("Incidents with no finished case after five working days"), a.OverdueIncidents,
		func(d upkeep.Dated) page.Text { return topic(d.Topic, "due "+string(d.Date), needs(d.Needs)) },
		"Finish these first, in `goldset serve` or in their files.")
	arrivals(p.Section("New or waiting"), a)
	tasks(p.Section("Expired"), a.Expired,
		func(d upkeep.Dated) page.Text {
			return topic(d.Topic, "in "+string(d.Drawer), "held until "+string(d.Date))
		},
		"If one still holds, `goldset verify ID`; if not, change its conditions or set status: retired.")
	if len(a.Waivers) > 0 {
		waiverLines(p.Section("Waivers").List(page.Tasks), a.Waivers)
	}

	routines := p.Section("Routines")
	due := routines.List(page.Tasks)
	for _, r := range a.Due {
		due.Item("%s. %s %s", r.Title, r.Detail, r.Step)
	}
	var later []string
	for _, r := range a.Upcoming {
		later = append(later, fmt.Sprintf("%s on %s", strings.ToLower(r.Title), r.DueOn))
	}
	listed(routines, page.Faint, "  Later: %s.", later)
}

// tasks lists the first cases of a section, and gives its advice if it has any case.
func tasks[T any](p *page.Page, cases []T, word func(T) page.Text, advice string) {
	list := p.List(page.Tasks)
	for _, c := range first(p, cases, mostRows) {
		list.Item("%s", word(c))
	}
	more := len(cases) - len(list.Rows)
	p.If(len(cases) > 0).Say(page.Faint, "  %s%s", phrase.If(more > 0, "And "+phrase.Int(more)+" more. "), advice)
}

func topic(t upkeep.Topic, facts ...string) page.Text {
	known := phrase.Join(", ", facts...)
	return page.Textf("%s%s%s%s", page.Literal(t.Case, longestInAgenda), phrase.If(known != "", " ("+known+")"),
		phrase.If(t.Input != "", ": "), page.Literal(t.Input, longestInAgenda))
}

func needs(missing []string) string {
	return phrase.If(len(missing) > 0, "needs "+strings.Join(missing, " and "))
}

func latestResults(p *page.Page, a *upkeep.Agenda) {
	tasks(p, a.Failed, func(f upkeep.Failure) page.Text {
		return topic(f.Topic, phrase.If(f.Critical, "critical"), phrase.If(f.Regressed, "passed before"))
	}, "Is the system wrong, or the case? `goldset show SYSTEM ID` has the output.")
	if a.System == "" {
		p.Say(page.Faint, "  Nothing has run on dev; use `goldset run SYSTEM`.")
	} else if len(a.Failed) == 0 {
		p.Say(page.Faint, "  No present case of dev failed in the latest results of %s.", page.Name(a.System))
	}
	for _, r := range a.Runs {
		p.Say(page.Faint, "  %s scored %s on %s on %s%s%s.", page.Name(r.System), phrase.Rate(*r.Headline), r.Drawer, r.Date,
			phrase.If(r.CriticalFailures > 0, ", with "+phrase.Count(r.CriticalFailures, "critical failure")),
			phrase.If(r.Undecided > 0, ", leaving "+phrase.Count(r.Undecided, "trial")+" undecided"))
	}
}

// arrivals only counts the finished cases of earlier weeks, which are the stock for the next rotation.
func arrivals(p *page.Page, a *upkeep.Agenda) {
	open := lists.Keep(a.New, func(c upkeep.Arrival) bool { return c.ThisWeek || len(c.Needs) > 0 })
	tasks(p, open, func(c upkeep.Arrival) page.Text {
		place := phrase.If(c.Drawer != set.Inbox, "in "+string(c.Drawer))
		return topic(c.Topic, phrase.If(c.ThisWeek, "new"), place, needs(c.Needs))
	}, "Write or read their conditions before anyone sees an output, in `goldset serve` or in their files.")
	ready := len(a.New) - len(open)
	counted(p, page.Faint, "  Ready in the inbox for `goldset split` or `goldset rotate`: %s.", ready, "older case")
	counted(p, page.Faint, "  New or waiting for heldout and sealed: %s.", a.NewProtected, "case")
}
