package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

const (
	runsOnPage     = 30
	failuresOnPage = 20
)

func (v *visit) runs() (http.Handler, error) {
	all, err := v.readRuns()
	if err != nil {
		return nil, err
	}
	page := struct {
		Query            string
		Runs, Comparable []*result.Run
		Pager            pager
	}{Query: v.typed("q")}
	found := slices.DeleteFunc(slices.Clone(all), func(r *result.Run) bool {
		return !strings.Contains(fold(strings.Join([]string{r.Name, r.System.Name, string(r.Drawer), day(r.Date())}, "\n")), fold(page.Query))
	})
	slices.Reverse(found)
	page.Runs, page.Pager = pageOf(v, found, runsOnPage)
	page.Comparable = slices.DeleteFunc(slices.Clone(page.Runs), func(r *result.Run) bool { return !r.Whole() || r.Totals == nil })
	return v.show("runs", "Results", page)
}

// runWithID never takes a name or a path, so that an address cannot reach other files.
func (v *visit) runWithID(id string) (*result.Run, error) {
	all, err := v.readRuns()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(r *result.Run) bool { return r.ID == id })
	if i < 0 {
		return nil, errNoPage
	}
	return all[i], nil
}

// output is one trial, with its conditions in the page's words.
type output struct {
	decide.Output
	Rules []rule
}

func (v *visit) outputsOf(c *set.Case, found []decide.CaseOutputs) (outputs []output) {
	if i := slices.IndexFunc(found, func(o decide.CaseOutputs) bool { return o.Case == c.ID }); i >= 0 {
		for _, o := range found[i].Outputs {
			outputs = append(outputs, output{o, checked(v.rules(c), o.Conditions)})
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

func (v *visit) oneRun() (http.Handler, error) {
	r, err := v.runWithID(v.field("run"))
	if err != nil {
		return nil, err
	}
	page := struct {
		Summary  decide.Summary
		Failures []failure
		Pager    pager
	}{}
	if page.Summary, err = v.records.Summary(r, ""); err != nil {
		return nil, err
	}
	if cases := page.Summary.Cases; cases != nil {
		var ids []string
		ids, page.Pager = pageOf(v, slices.DeleteFunc(cases.NotPassed(), func(id string) bool { return v.find(id) == nil }), failuresOnPage)
		if page.Failures, err = v.failures(r, ids, cases.Critical); err != nil {
			return nil, err
		}
	}
	return v.show("run", "Results · "+r.Name, page)
}

func (v *visit) failures(r *result.Run, ids, critical []string) (failures []failure, err error) {
	explained, err := access.Explain(v.set, r, ids...)
	for _, id := range ids {
		f := failure{Case: v.find(id), Critical: slices.Contains(critical, id)}
		outputs := v.outputsOf(f.Case, explained)
		if i := slices.IndexFunc(outputs, func(o output) bool { return o.Verdict == check.Fail || o.Verdict == check.Error }); i >= 0 {
			f.Output = &outputs[i]
			f.Output.Rules = slices.DeleteFunc(f.Output.Rules, func(r rule) bool { return r.Verdict != check.Fail })
		}
		failures = append(failures, f)
	}
	return failures, err
}

func (v *visit) outputs() (http.Handler, error) {
	c, _, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	r, err := v.runWithID(v.field("run"))
	if err != nil {
		return nil, err
	}
	found, err := access.Outputs(v.set, r, c.ID)
	if err != nil && !errors.Is(err, result.ErrNoTrials) {
		return nil, err
	}
	return v.show("outputs", "Results · "+c.ID, struct {
		Run     *result.Run
		Case    *set.Case
		Given   given
		Changed bool
		Outputs []output
	}{r, c, v.givenOf(c), len(found) > 0 && found[0].Changed, v.outputsOf(c, found)})
}
