package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// longestList is how many cases of one kind the week's page names, and a page of one kind has.
const longestList = 25

// fix is where something is mended: on a page, or else by an engineer.
type fix struct {
	pageLink
	ForEngineer string
}

func fixAt(words, address string) fix { return fix{pageLink: pageLink{words, address}} }

const onProtected = "Protected cases are opened with `goldset serve --drawer heldout`, or `--drawer sealed`."

// fillSteps give all the cases of a filter what they lack, and open none. They are by the filter's name.
var fillSteps = map[string]string{
	"no-origin":  "`goldset fill --origin KIND` gives an origin to all that have none.",
	"no-author":  "`goldset fill --labelled-by NAME` gives an author to all that have none.",
	"unverified": "`goldset fill --verified DATE` dates all that were never confirmed.",
}

// fixAmong leads to those cases of a filter that these pages show, and leaves the protected ones to an engineer.
func (rq *request) fixAmong(filter string, w pageLink) (f fix) {
	keeps := rq.filterNamed(filter).keeps
	if slices.ContainsFunc(rq.readable.Cases, keeps) {
		f.pageLink = w
	}
	protected := func(c *set.Case) bool { return rq.readable.Case(c.ID) == nil && keeps(c) }
	if f.Address == "" || slices.ContainsFunc(rq.set.Cases, protected) {
		f.ForEngineer = phrase.Join(" ", fillSteps[filter], onProtected)
	}
	return f
}

// fixOf returns the fix for a symptom or a routine. step is what its command prescribes.
func (rq *request) fixOf(id, step string) fix {
	switch id {
	case "unverified", "expiry-review":
		return rq.fixAmong("unverified", pageLink{"Check them one by one", "/verify"})
	case "no-origin":
		return rq.fixAmong("no-origin", pageLink{"Say where they came from", "/cases?show=no-origin"})
	case "benchmark-cases":
		return rq.fixAmong("benchmark", pageLink{"Retire or replace them", "/cases?show=benchmark"})
	case "stale", "little-traffic", "inbox-short":
		return fixAt("Upload real requests", "/upload")
	case "saturated":
		return fixAt("Add harder cases", "/add")
	case "many-variants", "small-capabilities":
		return fixAt("Add cases", "/add")
	case "capability-count":
		return fixAt("Change the capabilities", "/set#capabilities")
	case "builders-only":
		return fixAt("Say who knows the domain", "/set#people")
	case "labels-unmeasured", "double-labelling":
		return fixAt("Give a second opinion", "/opinion")
	case "judge-uncalibrated":
		return fixAt("Label answers", "/label")
	case "no-owner":
		return fixAt("Name an owner", "/set#owner")
	case "old-review", "item-review":
		return fixAt("Record a review", "/set#review")
	}
	return fix{ForEngineer: step}
}

// finding is a symptom, a routine or a finding of lint, with its fix.
type finding struct {
	Title, Detail string
	Status        upkeep.Status
	Fix           fix
}

func (rq *request) findingOf(s upkeep.Symptom) finding {
	f := finding{Title: s.Title, Detail: s.Detail, Status: s.Status}
	switch {
	case s.Status == upkeep.OK:
	case s.Status == upkeep.Found, s.ID == "unverified", s.ID == "builders-only" && s.Cure != upkeep.StepBringCases:
		f.Fix = rq.fixOf(s.ID, s.Cure)
	case s.Cure == upkeep.StepGiveOrigins:
		f.Fix = rq.fixOf("no-origin", "")
	default:
		f.Fix.ForEngineer = s.Cure
	}
	if s.Cure == upkeep.StepBringCases || s.Cure == upkeep.StepDeal {
		f.Fix = fix{pageLink: rq.linksToAddCases()[0]}
	}
	return f
}

// caseFindings returns what lint and those who tried to solve cases have found, by kind.
func (rq *request) caseFindings() (findings []finding) {
	type tally struct{ all, protected int }
	counts := map[health.Concern]tally{}
	alike := func(a, b health.Advice) bool { return a.Concern == b.Concern }
	for _, all := range rq.advice() {
		for _, advice := range slices.CompactFunc(slices.Clone(all), alike) {
			n := counts[advice.Concern]
			n.all++
			if rq.nowProtected([]string{advice.Case}) {
				n.protected++
			}
			counts[advice.Concern] = n
		}
	}
	add := func(n tally, title string, f fix) {
		detail := phrase.Count(n.all, "case") +
			phrase.If(n.protected > 0, ", of which "+phrase.Int(n.protected)+" held out and not shown on these pages")
		if n.all > 0 {
			findings = append(findings, finding{title, sentence(detail), upkeep.Found, f})
		}
	}
	among := func(filter, words string) fix {
		return rq.fixAmong(filter, pageLink{words, link("/cases", "show", filter)})
	}
	doubted := tally{all: len(rq.waiting().doubted)}
	add(doubted, "Cases that a person found unsolvable or too strict", among("unsolvable", "See why"))
	add(counts[health.OtherConcern], "Cases with a flaw", among("flawed", "Mend them"))
	add(counts[health.NoOrigin], "Finished cases that do not say where they came from", rq.fixOf("no-origin", ""))
	add(counts[health.NoAuthor], "Cases that do not say who wrote their conditions", among("no-author", "Say who"))
	add(counts[health.Unverified], "Cases that nobody has confirmed", rq.fixOf("unverified", ""))
	add(counts[health.Expired], "Cases that have expired", fixAt("See which", "/agenda?list=expired"))
	add(counts[health.UnlistedPerson], "Cases that name an unlisted person", fixAt("List them", "/set#people"))
	if counts[health.Undescribed].all > 0 {
		findings = append(findings, finding{"Capabilities that are not described", "So a misspelt one goes unnoticed.",
			upkeep.Found, fixAt("Describe them", "/set#capabilities")})
	}
	return findings
}

func (rq *request) audit() (http.Handler, error) {
	a, err := rq.upkeep.Audit(rq.http.Context())
	if err != nil {
		return nil, err
	}
	page := struct {
		Summary         string
		Cases, Open, OK []finding
	}{Summary: a.Summary(), Cases: rq.caseFindings()}
	page.Open = lists.Map(slices.Concat(a.With(upkeep.Found), a.With(upkeep.Unknown)), rq.findingOf)
	page.OK = lists.Map(a.With(upkeep.OK), rq.findingOf)
	return rq.show("audit", "Health", page)
}

// agendaList is a list of cases on the agenda: its start, or a page of it if the request names it.
type agendaList struct {
	Name, Heading, Nothing string
	Topics                 []agendaTopic
	Pager                  pager
	Withheld               *withheld
}

type agendaTopic struct {
	upkeep.Topic
	Fix            fix
	Remark, Urgent string
}

// listOf describes those items that are shown. describe is given each one's case, or nil if that is protected.
func listOf[T any](rq *request, list agendaList, items []T, describe func(T) agendaTopic) []agendaList {
	if only := rq.field("list"); only != "" && only != list.Name {
		return nil
	}
	items, list.Pager = pageOf(rq, items, longestList)
	for _, item := range items {
		t := describe(item)
		if c := rq.readable.Case(t.Case); c != nil {
			t.Input = c.Input.Text()
		} else {
			t.Fix = fix{ForEngineer: onProtected}
		}
		list.Topics = append(list.Topics, t)
	}
	return []agendaList{list}
}

func stillNeeds(needs []string) string {
	return phrase.If(len(needs) > 0, "Needs "+strings.Join(needs, " and ")+".")
}

func (rq *request) agenda(gates gate.Decisions) (http.Handler, error) {
	a, err := rq.upkeep.Agenda(rq.http.Context())
	if err != nil {
		return nil, err
	}
	page := struct {
		*upkeep.Agenda
		Gate     *gate.Record // the latest
		Results  []listedRun
		Routines []finding
		Lists    []agendaList
		Only     bool // one list is shown, page by page
	}{Agenda: a, Only: rq.field("list") != ""}
	if len(gates) > 0 {
		page.Gate = gates[len(gates)-1]
	}
	runs := map[string]*result.Run{}
	for _, r := range rq.upkeep.Runs {
		runs[r.ID] = r
	}
	for _, e := range a.Runs {
		page.Results = append(page.Results, listedRun{Entry: e, Gate: gates.Of(runs[e.ID])})
	}
	for _, r := range a.Due {
		page.Routines = append(page.Routines, finding{r.Title, r.Detail, upkeep.Found, rq.fixOf(r.ID, r.Step)})
	}
	page.Lists = slices.Concat(rq.failedList(a, runs), rq.waitingLists(a))
	return rq.show("agenda", "This week", page)
}

func (rq *request) failedList(a *upkeep.Agenda, runs map[string]*result.Run) []agendaList {
	list := agendaList{Name: "failed", Heading: "Open (dev) cases that failed",
		Withheld: rq.withhold("", rq.upkeep.Runs...),
		Nothing:  "No open case failed in its latest run. Which held-out cases failed is never shown."}
	failed := a.Failed
	if list.Withheld != nil {
		failed = nil
	}
	return listOf(rq, list, failed, func(f upkeep.Failure) agendaTopic {
		rows := runs[f.RunID].Rows
		rq.who.SeeVerdicts(f.Case, rows[slices.IndexFunc(rows, func(row result.Row) bool { return row.ID == f.Case })].Trials)
		return agendaTopic{
			f.Topic, fixAt("", link("/outputs", "run", f.RunID, "case", f.Case)),
			phrase.If(f.Regressed, "It passed until this week."), phrase.If(f.Critical, "Stops a release"),
		}
	})
}

func (rq *request) waitingLists(a *upkeep.Agenda) []agendaList {
	at := func(path string, t upkeep.Topic) fix {
		return fixAt("", link(path, "case", t.Case, "next", rq.here("", "")))
	}
	overdue := func(d upkeep.Dated) agendaTopic {
		return agendaTopic{d.Topic, at("/edit", d.Topic), "Was due on " + day(d.Date) + ". " + stillNeeds(d.Needs), ""}
	}
	expired := func(d upkeep.Dated) agendaTopic {
		return agendaTopic{d.Topic, at("/verify", d.Topic), "Held until " + day(d.Date) + ".", ""}
	}
	arrived := func(n upkeep.Arrival) agendaTopic {
		switch {
		case len(n.Needs) > 0:
			return agendaTopic{n.Topic, at("/inbox", n.Topic), stillNeeds(n.Needs), ""}
		case n.Drawer == set.Inbox:
			return agendaTopic{n.Topic, fixAt("", "/deal"), "Finished, and ready to be put to use.", ""}
		}
		return agendaTopic{n.Topic, at("/case", n.Topic), "New this week.", ""}
	}
	arrivals := slices.DeleteFunc(a.New, func(n upkeep.Arrival) bool { return curate.IsExample(rq.set.Case(n.Case)) })
	return slices.Concat(
		listOf(rq, agendaList{Name: "incidents", Heading: "Incidents that are overdue", Nothing: "None is overdue today."},
			a.OverdueIncidents, overdue),
		listOf(rq, agendaList{Name: "expired", Heading: "Expired", Nothing: "No case has expired."}, a.Expired, expired),
		listOf(rq, agendaList{Name: "new", Heading: "New or waiting", Nothing: "Nothing is new."}, arrivals, arrived),
	)
}
