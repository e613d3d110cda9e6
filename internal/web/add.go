package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// linksToAddCases returns the pages that bring cases in and deal them, which pages on a protected drawer lack.
func (rq *request) linksToAddCases() (links []pageLink) {
	if !rq.server.reader.SeesResults() {
		return nil
	}
	if ready := rq.waiting().ready; ready > 0 {
		links = append(links, pageLink{"Put " + phrase.Count(ready, "finished case") + " to use", "/deal"})
	}
	return append(links, pageLink{"Add a case", "/add"}, pageLink{"Upload a sheet", "/upload"})
}

// showAdd fills the form from the request, so that the next case starts with the choices of the last.
func (rq *request) showAdd(err error) (http.Handler, error) {
	page := struct {
		capabilityChoice
		Input    string
		Origin   set.Origin
		Critical bool
		Problem  *message
	}{capabilityChoice: rq.capabilityChoice(rq.typed("capability")), Input: rq.typed("input"), Problem: problemOf(err)}
	page.Critical = rq.http.Form.Has("critical")
	_ = rq.readOrigin(&page.Origin) // saving it says what is wrong
	return rq.showAfter(err, "add", "Cases · Add", page)
}

func (rq *request) add() (http.Handler, error) {
	c := set.Case{
		Input: doc.Quote(rq.typed("input")), Capability: rq.typed("capability"), Critical: rq.http.Form.Has("critical"),
	}
	if err := rq.readOrigin(&c.Origin); err != nil {
		return rq.showAdd(err)
	}
	var added *curate.AddReport
	undo, err := rq.change(func(e *curate.Editor) (err error) {
		added, err = e.Add(c)
		return err
	})
	switch {
	case err != nil:
		return rq.showAdd(err)
	case added.Duplicate && rq.readable.Case(added.ID) == nil:
		return rq.showAdd(fault.Refused("the set already has a case with that request"))
	case added.Duplicate:
		return rq.redirect("Nothing was added: this case has that request already.", link("/case", "case", added.ID))
	}
	another := link("/add", "capability", c.Capability, "origin.kind", string(c.Origin.Kind))
	c.ID = added.ID
	d := decision{Words: "adding", Address: another, undo: undo}.about(&c)
	if rq.field("do") == "another" {
		return rq.decided(d, notice{Text: "Added. It waits in the inbox for its conditions."}, another)
	}
	return rq.decided(d, notice{Text: "Added."}, link("/inbox", "case", added.ID))
}

// splitOptions reads the weights of a deal. One that is not given is the usual one.
func (rq *request) splitOptions() (o curate.SplitOptions, err error) {
	o = curate.UsualSplit()
	for name, weight := range map[string]*float64{"dev": &o.Dev, "heldout": &o.Heldout, "keep": &o.Keep} {
		if rq.typed(name) == "" {
			continue
		}
		if *weight, err = strconv.ParseFloat(rq.typed(name), 64); err != nil || *weight < 0 {
			return curate.UsualSplit(), fault.Bad("each share is a number, 0 or more")
		}
	}
	return o, nil
}

// showDeal takes the error of the deal that has just failed, or nil.
func (rq *request) showDeal(dealErr error) (http.Handler, error) {
	type waiting struct {
		Case *set.Case
		Why  message
	}
	var page struct {
		Weights curate.SplitOptions
		Preview *curate.SplitReport
		Waiting []waiting
		Pager   pager
		Problem *message
	}
	var err error
	if page.Weights, err = rq.splitOptions(); err == nil {
		o := page.Weights
		o.DryRun = true
		err = rq.unlocked(func() (err error) {
			page.Preview, err = curate.Split(rq.set.Dir, o)
			return err
		})
	}
	if err != nil {
		page.Preview = nil
	} else {
		for _, note := range page.Preview.Waiting {
			if c := rq.readable.Case(note.Case); c != nil && c.Status != set.Retired && !curate.IsExample(c) {
				page.Waiting = append(page.Waiting, waiting{c, splitMessage(note.Reason)})
			}
		}
	}
	page.Waiting, page.Pager = pageOf(rq, page.Waiting, casesOnPage)
	err = cmp.Or(dealErr, err)
	page.Problem = problemOf(err)
	return rq.showAfter(err, "deal", "Cases · Put to use", page)
}

func (rq *request) deal() (http.Handler, error) {
	o, err := rq.splitOptions()
	if err != nil {
		return rq.showDeal(err)
	}
	var dealt *curate.SplitReport
	undo, err := rq.change(func(e *curate.Editor) (err error) {
		dealt, err = e.Deal(o, set.Digest(rq.field("stamp")))
		return err
	})
	if errors.Is(err, curate.ErrChanged) {
		err = fault.Refused("the inbox changed after you saw the preview, so nothing was dealt").WithHint("here is a new one")
	}
	if err != nil {
		return rq.showDeal(err)
	}
	text := fmt.Sprintf("Dealt: %s open, and %s held out.", phrase.Count(dealt.Dev, "case"), phrase.Int(dealt.Heldout))
	d := decision{Words: "dealing " + phrase.Count(dealt.Moved(), "case"), Address: "/deal", undo: undo}
	return rq.decided(d, notice{Text: text}, "/")
}
