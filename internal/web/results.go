package web

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

const (
	runsOnPage     = 30
	failuresOnPage = 20
)

func (rq *request) runs() (http.Handler, error) {
	page := struct {
		Query            string
		Runs, Comparable []upkeep.Entry
		Pager            pager
	}{Query: rq.typed("q")}
	var found []upkeep.Entry
	for _, r := range slices.Backward(rq.upkeep.Runs) {
		e := upkeep.EntryOf(r)
		text := strings.Join([]string{e.Run, e.System, string(e.Drawer), day(e.Date)}, "\n")
		if strings.Contains(fold(text), fold(page.Query)) {
			found = append(found, e)
		}
	}
	page.Runs, page.Pager = pageOf(rq, found, runsOnPage)
	page.Comparable = slices.DeleteFunc(slices.Clone(page.Runs), func(e upkeep.Entry) bool {
		return e.Scope != upkeep.Whole || e.Headline == nil
	})
	return rq.show("runs", "Results", page)
}

// runWithID never takes a name or a path, so that an address cannot reach other files.
func (rq *request) runWithID(id string) (*result.Run, error) {
	i := slices.IndexFunc(rq.upkeep.Runs, func(r *result.Run) bool { return r.ID == id })
	if i < 0 {
		return nil, errNoPage
	}
	return rq.upkeep.Runs[i], nil
}

// output is one trial, with its conditions in the page's words.
type output struct {
	decide.Output
	Conditions []shownCondition
}

func (rq *request) outputsOf(c *set.Case, found []decide.CaseOutputs) (outputs []output) {
	if i := slices.IndexFunc(found, func(o decide.CaseOutputs) bool { return o.Case == c.ID }); i >= 0 {
		for _, o := range found[i].Outputs {
			outputs = append(outputs, output{o, withOutcomes(rq.conditions(c), o.Conditions)})
		}
	}
	return outputs
}

// failure is a case that did not pass, with the first output that shows why, if it is on this machine.
type failure struct {
	Case     *set.Case
	Critical bool
	Output   *output
}

func (rq *request) oneRun() (http.Handler, error) {
	r, err := rq.runWithID(rq.field("run"))
	if err != nil {
		return nil, err
	}
	var page struct {
		Summary  decide.Summary
		Failures []failure
		Pager    pager
	}
	if page.Summary, err = rq.upkeep.Records.Summary(r, ""); err != nil {
		return nil, err
	}
	if cases := page.Summary.Cases; cases != nil {
		ids := slices.DeleteFunc(cases.NotPassed(), func(id string) bool { return rq.readable.Case(id) == nil })
		ids, page.Pager = pageOf(rq, ids, failuresOnPage)
		found, err := access.Explain(rq.set, r, ids...)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			c := rq.readable.Case(id)
			first := firstFailed(rq.outputsOf(c, found))
			page.Failures = append(page.Failures, failure{c, slices.Contains(cases.Critical, id), first})
		}
	}
	return rq.show("run", "Results · "+r.Name, page)
}

// firstFailed returns the first output that did not pass, with only the conditions that it failed, or nil.
func firstFailed(outputs []output) *output {
	for _, o := range outputs {
		if o.Verdict == check.Fail || o.Verdict == check.Error {
			o.Conditions = slices.DeleteFunc(o.Conditions, func(c shownCondition) bool { return c.Verdict != check.Fail })
			return &o
		}
	}
	return nil
}

func (rq *request) outputs() (http.Handler, error) {
	c, _, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	r, err := rq.runWithID(rq.field("run"))
	if err != nil {
		return nil, err
	}
	found, err := access.Outputs(rq.set, r, c.ID)
	if err != nil && !errors.Is(err, result.ErrNoTrials) {
		return nil, err
	}
	return rq.show("outputs", "Results · "+c.ID, struct {
		Run     decide.Ref
		Case    *set.Case
		Input   caseInput
		Changed bool
		Outputs []output
	}{decide.RefOf(r), c, rq.inputOf(c), len(found) > 0 && found[0].Changed, rq.outputsOf(c, found)})
}

// report serves the page that `goldset report` writes: of the runs named, or else of the latest.
func (rq *request) report() (http.Handler, error) {
	ids := slices.DeleteFunc([]string{rq.field("base"), rq.field("run")}, func(id string) bool { return id == "" })
	for _, id := range ids {
		if _, err := rq.runWithID(id); err != nil {
			return nil, err
		}
	}
	rep, err := report.OfNames(rq.upkeep.Records, ids, report.Options{})
	if err != nil {
		return nil, err
	}
	if err := rep.AddHealth(rq.http.Context(), rq.upkeep); err != nil {
		return nil, err
	}
	rep.Version = rq.server.options.Version
	var html bytes.Buffer
	links := page.Links{Stylesheet: "/assets/report.css", Script: "/assets/report.js", Back: "/runs"}
	err = view.Report(rep).WriteHTML(&html, links)
	return htmlResponse(http.StatusOK, html.Bytes()), err
}

// longestList is how many cases of one kind the week's page names.
const longestList = 25

// agendaList is the start of a list of cases on the agenda.
type agendaList struct {
	Heading, Nothing string
	Count, More      int // all cases, and those left out
	Topics           []agendaTopic
}

type agendaTopic struct {
	upkeep.Topic
	Shown          bool // it has a page
	Remark, Urgent string
}

func listOf[T any](rq *request, heading, nothing string, items []T, describe func(T) agendaTopic) agendaList {
	list := agendaList{Heading: heading, Nothing: nothing, Count: len(items), More: max(0, len(items)-longestList)}
	for _, item := range items[:min(len(items), longestList)] {
		t := describe(item)
		if c := rq.readable.Case(t.Case); c != nil {
			t.Shown = true
			t.Input = c.Input.Text()
		}
		list.Topics = append(list.Topics, t)
	}
	return list
}

func stillNeeds(needs []string) string {
	return phrase.If(len(needs) > 0, "Needs "+strings.Join(needs, " and ")+".")
}

func (rq *request) agenda() (http.Handler, error) {
	a, err := rq.upkeep.Agenda(rq.http.Context())
	if err != nil {
		return nil, err
	}
	failed := func(f upkeep.Failure) agendaTopic {
		remark := phrase.If(f.Regressed, "It passed until this week.")
		return agendaTopic{Topic: f.Topic, Remark: remark, Urgent: phrase.If(f.Critical, "Stops a release")}
	}
	overdue := func(d upkeep.Dated) agendaTopic {
		return agendaTopic{Topic: d.Topic, Remark: "Was due on " + day(d.Date) + ". " + stillNeeds(d.Needs)}
	}
	expired := func(d upkeep.Dated) agendaTopic {
		return agendaTopic{Topic: d.Topic, Remark: "Held until " + day(d.Date) + "."}
	}
	arrived := func(n upkeep.Arrival) agendaTopic { return agendaTopic{Topic: n.Topic, Remark: stillNeeds(n.Needs)} }
	return rq.show("agenda", "This week", struct {
		*upkeep.Agenda
		Lists []agendaList
	}{a, []agendaList{
		listOf(rq, "What failed", "No failure is on record.", a.Failed, failed),
		listOf(rq, "Incidents that are overdue", "Every incident became a case in time.", a.OverdueIncidents, overdue),
		listOf(rq, "Expired", "No case has expired.", a.Expired, expired),
		listOf(rq, "New or waiting", "Nothing is new.", a.New, arrived),
	}})
}

func (rq *request) audit() (http.Handler, error) {
	a, err := rq.upkeep.Audit(rq.http.Context())
	if err != nil {
		return nil, err
	}
	return rq.show("audit", "Health", struct {
		Summary  string
		Open, OK []upkeep.Symptom
	}{a.Summary(), slices.Concat(a.With(upkeep.Found), a.With(upkeep.Unknown)), a.With(upkeep.OK)})
}
