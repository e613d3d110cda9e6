package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

const (
	runsOnPage = 30
	gatesAtTop = 3
)

// withRuns reads the stored runs, and serves a page on them while others are served.
func withRuns(page handler) handler {
	return func(rq *request) (response http.Handler, err error) {
		rq.waiting() // the menu needs it, and gathering it needs the lock
		err = rq.unlocked(func() (err error) {
			if err = rq.readRuns(); err == nil {
				response, err = page(rq)
			}
			return err
		})
		return response, err
	}
}

// readRuns fills in upkeep with a copy of the request's own.
func (rq *request) readRuns() error {
	shared, err := rq.stored.read()
	if err == nil {
		rq.upkeep = shared.Fork()
	}
	return err
}

// listedRun is a run, with the decision of the gate that it was the candidate's run in, or nil.
type listedRun struct {
	upkeep.Entry
	Gate   *gate.Record
	Ranked bool // it is one of a ranking's
}

// banner is a gate's decision at the head of a page.
type banner struct {
	*gate.Record
	Links []pageLink
}

// bannerOf leaves out the way to the page that it is on. It returns nil for nil.
func bannerOf(r *gate.Record, here string) *banner {
	if r == nil {
		return nil
	}
	links := []pageLink{{"The run that decided it", link("/run", "run", r.Candidate.ID)}}
	if r.Baseline != nil {
		links = append(links, pageLink{"The comparison", link("/compare", "base", r.Baseline.ID, "run", r.Candidate.ID)})
	}
	links = append(links, pageLink{"Its report", link("/report", "run", r.Candidate.ID)})
	return &banner{r, slices.DeleteFunc(links, func(w pageLink) bool { return w.Address == here })}
}

func (rq *request) runs(gates gate.Decisions) (http.Handler, error) {
	page := struct {
		Query            string
		Gates            []*gate.Record
		EarlierGates     int
		Runs, Comparable []listedRun
		Before, After    string // the ids of the runs that are offered for comparing
		Pager            pager
	}{Query: rq.typed("q"), Gates: slices.Clone(gates)}
	slices.Reverse(page.Gates)
	if len(gates) > gatesAtTop && rq.field("gates") == "" {
		page.Gates, page.EarlierGates = page.Gates[:gatesAtTop], len(gates)-gatesAtTop
	}
	words := queryOf(page.Query)
	for _, r := range slices.Backward(rq.upkeep.Runs) {
		e := listedRun{upkeep.EntryOf(r), gates.Of(r), r.Ranking != ""}
		text := phrase.Join("\n", e.Run, e.ID, e.System, string(e.Drawer), day(e.Date), string(e.Date))
		if e.Gate != nil {
			text += "\n" + e.Gate.Word()
		}
		if words.finds(fold(text)) {
			page.Runs = append(page.Runs, e)
		}
		if e.Scope != upkeep.Sharded && r.RequireRows() == nil {
			page.Comparable = append(page.Comparable, e)
		}
	}
	page.Runs, page.Pager = pageOf(rq, page.Runs, runsOnPage)
	page.Before, page.After = latestPair(page.Comparable)
	return rq.show("runs", "Results", page)
}

// latestPair returns the latest two runs of a whole drawer, or failing that of any one drawer. A run and its
// regrades count as one, unless there is nothing else to compare. The runs come newest first.
func latestPair(runs []listedRun) (before, after string) {
	if before, after = pairAmong(latestGradings(runs)); before != "" {
		return before, after
	}
	return pairAmong(runs)
}

// latestGradings puts in each run's place its latest regrade. The runs come newest first.
func latestGradings(runs []listedRun) (latest []listedRun) {
	places := map[string]int{} // by a run's id
	for _, r := range slices.Backward(runs) {
		place, regraded := places[r.Regrades]
		if !regraded {
			place, latest = len(latest), append(latest, r)
		}
		places[r.ID], latest[place].ID = place, r.ID
	}
	slices.Reverse(latest)
	return latest
}

func pairAmong(runs []listedRun) (before, after string) {
	for _, whole := range []bool{true, false} {
		latest := map[set.Drawer]string{}
		for _, r := range runs {
			switch {
			case whole && r.Scope != upkeep.Whole:
			case latest[r.Drawer] != "":
				return r.ID, latest[r.Drawer]
			default:
				latest[r.Drawer] = r.ID
			}
		}
	}
	return "", ""
}

func namedRun(rq *request) (*result.Run, error) { return rq.runWithID(rq.field("run")) }

func decidedGates(rq *request) (gate.Decisions, error) { return rq.stored.gates() }

// runWithID never takes a name or a path, so that an address cannot reach other files.
func (rq *request) runWithID(id string) (*result.Run, error) {
	i := slices.IndexFunc(rq.upkeep.Runs, func(r *result.Run) bool { return r.ID == id })
	if i < 0 {
		return nil, errNoPage
	}
	return rq.upkeep.Runs[i], nil
}

func (rq *request) oneRun(r *result.Run) (http.Handler, error) {
	gates, err := rq.stored.gates()
	if err != nil {
		return nil, err
	}
	page := struct {
		Summary   decide.Summary
		Gate      *gate.Record
		List      *resultList // nil for a protected drawer
		Rewritten bool        // its conditions have changed since
		Judge     string
		Ranked    bool
		Labelling string // the address of the answers that the person can settle, or ""
	}{Gate: gates.Of(r), Ranked: r.Ranking != "", Judge: rq.set.Header.Judge, Labelling: rq.waiting().labelling()}
	if page.Summary, err = rq.upkeep.Records.Summary(r, ""); err != nil {
		return nil, err
	}
	if cases := page.Summary.Cases; cases != nil {
		rows := access.Rows(rq.set, r)
		blocking := rq.upkeep.Records.Blocking(r)
		page.List, err = rq.listResults([]*result.Run{r}, []resultGroup{
			{"", "Did not pass", cases.NotPassed()},
			{"critical", "Stop a release", idsWhere(rows, func(row result.Row) bool { return blocking[row.ID] })},
			{"errors", "No usable answer", cases.Errored},
			{"pending", "Wait for a label", idsWhere(rows, func(row result.Row) bool { return row.Trials.Pending() > 0 })},
			{"passed", "Passed", idsWhere(rows, result.Row.AllPassed)},
		})
		if err != nil {
			return nil, err
		}
		page.Rewritten = rq.rewrittenSince(r)
	}
	return rq.show("run", "Results · "+r.Name, page)
}

func idsWhere(rows []result.Row, wanted func(result.Row) bool) []string {
	return lists.Map(lists.Keep(rows, wanted), func(row result.Row) string { return row.ID })
}

// rewrittenSince reports whether a dev run's stored outputs could be graded by newer conditions or rules, or
// would count otherwise for a case being ambiguous.
func (rq *request) rewrittenSince(r *result.Run) bool {
	if _, err := rq.upkeep.Records.Store.LogPath(r); err != nil || r.Source != "" {
		return false
	}
	return !rq.upkeep.Records.GradedAsToday(r, rq.set.Runnable(set.Dev)...) ||
		slices.ContainsFunc(r.Rows, func(row result.Row) bool {
			c := rq.readable.Case(row.ID)
			return c != nil && c.Runnable() && c.InputDigest == row.InputDigest &&
				(c.Digest != row.Digest || (c.Status == set.Ambiguous) != (row.Status == set.Ambiguous))
		})
}

// regrade grades a dev run's stored outputs by today's conditions. It calls no system, and costs no look.
func (rq *request) regrade(r *result.Run) (http.Handler, error) {
	if err := access.MayList(r); err != nil {
		return nil, errNoPage
	}
	for _, later := range rq.upkeep.Runs {
		if later.Regrades == r.ID && !rq.rewrittenSince(later) {
			return rq.redirect("Those answers have been graded again already, in this run.", link("/run", "run", later.ID))
		}
	}
	ctx := context.WithoutCancel(rq.http.Context()) // a closed tab must not leave half a run
	session := measure.Open(rq.upkeep.Records, measure.Controls{})
	defer session.Close()
	plan, err := session.PlanRegrade(ctx, measure.RegradeOptions{Run: r.ID, Drawer: set.Dev, Common: true})
	if err != nil {
		return nil, err
	}
	outcome, err := plan.Execute(ctx)
	if outcome == nil {
		return nil, err
	}
	return rq.redirect("Graded again. The earlier run is kept as it was.", link("/run", "run", outcome.Stored.ID))
}

func (rq *request) compare() (http.Handler, error) {
	base, baseErr := rq.runWithID(rq.field("base"))
	cand, err := namedRun(rq)
	gates, gatesErr := rq.stored.gates()
	if err := cmp.Or(baseErr, err, gatesErr); err != nil {
		return nil, err
	}
	var page struct {
		decide.Comparison
		Gate      *gate.Record
		List      *resultList   // nil for a protected drawer
		Rewritten []*result.Run // those that could be graded again
	}
	if page.Comparison, err = rq.upkeep.Records.Compare(base, cand, decide.CompareOptions{Common: true}); err != nil {
		return nil, err
	}
	if g := gates.Of(cand); g != nil && (g.Baseline != nil && g.Baseline.ID == base.ID || base.SameGate(cand)) {
		page.Gate = g
	}
	if access.Detail(base, cand) == decide.EveryCase {
		page.Rewritten = slices.DeleteFunc([]*result.Run{base, cand}, func(r *result.Run) bool {
			return !rq.rewrittenSince(r)
		})
		pairs, _ := decide.Match(access.Rows(rq.set, base), access.Rows(rq.set, cand))
		var shared, failing []string
		for _, p := range pairs {
			shared = append(shared, p.Cand.ID)
			if p.Base.Trials.Fails() > 0 && p.Cand.Trials.Fails() > 0 {
				failing = append(failing, p.Cand.ID)
			}
		}
		page.List, err = rq.listResults([]*result.Run{base, cand}, []resultGroup{
			{"regressed", "Regressed", page.RegressedCases},
			{"improved", "Improved", page.ImprovedCases},
			{"critical", "Critical failures", page.CriticalCases},
			{"failing", "Fail in both", failing},
			{"all", "All that both ran", shared},
		})
		if err != nil {
			return nil, err
		}
	}
	return rq.show("compare", "Results · Comparison", page)
}

func (rq *request) outputs(c *set.Case) (http.Handler, error) {
	r, err := namedRun(rq)
	if err != nil {
		return nil, err
	}
	found, err := access.Outputs(rq.set, r, c.ID)
	if err != nil && !errors.Is(err, result.ErrNoTrials) {
		return nil, err
	}
	if held := rq.withhold(c.ID, r); held != nil {
		return rq.show("withheld", "Results", held)
	}
	page := struct {
		Run     decide.Ref
		Case    *set.Case
		Input   caseInput
		Changed bool
		Outputs []output
	}{Run: decide.RefOf(r), Case: c, Input: rq.inputOf(c)}
	if len(found) > 0 {
		page.Changed, page.Outputs = found[0].Changed, rq.outputsOf(c, found[0].Outputs)
		rq.who.SeeVerdicts(c.ID, result.ByID(r.Rows)[c.ID].Trials)
		if page.Changed {
			page.Input.source = nil
		}
	}
	return rq.show("outputs", "Results · "+c.ID, page)
}

// report serves the page that `goldset report` writes: of the runs named, or else of the latest. With "rank" it is
// of their ranking, or of the one that a single run was part of.
func (rq *request) report() (http.Handler, error) {
	named := slices.Concat(rq.http.Form["base"], rq.http.Form["run"])
	ids := slices.DeleteFunc(named, func(id string) bool { return id == "" })
	for _, id := range ids {
		if _, err := rq.runWithID(id); err != nil {
			return nil, err
		}
	}
	reportOf := report.OfNames
	if rq.field("rank") != "" {
		reportOf = report.OfRankedNames
		if len(ids) == 0 {
			return nil, fault.Bad("tick the runs that are to be ranked")
		}
	}
	rep, err := reportOf(rq.upkeep.Records, ids, report.Options{Common: true})
	if err != nil {
		return nil, err
	}
	runs := lists.Keep(rq.upkeep.Runs, func(r *result.Run) bool { return rep.Covers(r.ID) })
	if held := rq.withhold("", runs...); held != nil {
		return rq.show("withheld", "Results", held)
	}
	if err := rep.AddHealth(rq.http.Context(), rq.upkeep); err != nil {
		return nil, err
	}
	rq.noteQuoted(rep, runs)
	rep.Version = rq.server.options.Version
	var html bytes.Buffer
	links := page.Links{Stylesheet: "/assets/report.css", Script: "/assets/report.js", Back: "/runs"}
	err = view.Report(rep).WriteHTML(&html, links)
	return htmlResponse(http.StatusOK, html.Bytes()), err
}

// noteQuoted notes that the person is shown the verdicts and conditions of the cases that a report quotes.
func (rq *request) noteQuoted(rep *report.Report, runs []*result.Run) {
	for _, r := range runs {
		rows := result.ByID(access.Rows(rq.set, r))
		for _, quoted := range rep.Cases {
			if c := rq.readable.Case(quoted.Case); c != nil && quoted.Quoted {
				rq.who.SeeVerdicts(c.ID, rows[c.ID].Trials)
				rq.who.Read(&rq.set.Header, c)
			}
		}
	}
}
