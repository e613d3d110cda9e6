package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

func (rq *request) inboxStep(c *set.Case) stepper {
	cases := rq.waiting().inbox
	i := slices.Index(cases, c)
	if i < 0 {
		return stepper{}
	}
	return stepTo(i, len(cases), func(i int) string { return link("/inbox", "case", cases[i].ID) })
}

// inbox shows the case that the request names if it still waits, and else the first.
func (rq *request) inbox() (http.Handler, error) {
	cases := rq.waiting().inbox
	if len(cases) == 0 {
		return rq.showEmpty("Inbox", "The inbox is clear",
			"New cases, variants to review and expired cases will appear here.")
	}
	c := cases[max(0, slices.Index(cases, rq.readable.Case(rq.field("case"))))]
	switch curate.NeedOf(c, calendar.Today()) {
	case curate.NeedsReview:
		return rq.showVariant(c, draftOf(cmp.Or(rq.readable.Case(c.VariantOf), c)), nil)
	case curate.NeedsConfirming:
		return rq.showExpired(c, nil)
	}
	return rq.showEditor(rq.editorOf(c, draftOf(c), nil), nil)
}

// word is a piece of a variant's text.
type word struct {
	Text string
	New  bool // the anchor does not have it
}

// markNew cuts a variant's text into words, and marks those that its anchor does not have.
func markNew(anchor, variant string) (words []word) {
	old := map[string]bool{"": true}
	for _, w := range strings.Fields(anchor) {
		old[w] = true
	}
	for line := range strings.Lines(variant) {
		for w := range strings.SplitAfterSeq(line, " ") {
			words = append(words, word{w, !old[strings.TrimSpace(w)]})
		}
	}
	return words
}

func (rq *request) showVariant(c *set.Case, d draft, err error) (http.Handler, error) {
	anchor := rq.readable.Case(c.VariantOf)
	if anchor == nil {
		return nil, errNoCase
	}
	page := struct {
		caseForm
		Anchor    caseInput
		Questions []question
		Contrast  bool // the person is writing its own conditions
	}{rq.caseFormOf(c, err), rq.inputOf(anchor), rq.questions(d.must, d.never), rq.field("do") == "contrast"}
	if c.Input.Kind() == doc.Text {
		page.Input.Marked = markNew(anchor.Input.Text(), c.Input.Text())
	}
	return rq.showAfter(err, "variant", "Inbox", page)
}

func (rq *request) saveVariant() (http.Handler, error) {
	c, seen, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	d := rq.typedDraft()
	own, err := d.decisions(c)
	if err == nil {
		err = curate.ReviewVariant(rq.set, seen, rq.who.Name, rq.field("do"), own)
	}
	switch {
	case err == nil:
		notice := map[string]string{
			"accept": "Accepted. It is checked in the same way as its original.",
			"reject": "Rejected, and removed.",
		}[rq.field("do")]
		return rq.saved(cmp.Or(notice, "Saved as a case of its own."), rq.next("/inbox"))
	case !c.AwaitsReview():
		return nil, err
	case len(d.must)+len(d.never) == 0:
		d = draftOf(c)
	}
	return rq.showVariant(c, d, err)
}

func (rq *request) showExpired(c *set.Case, err error) (http.Handler, error) {
	return rq.showAfter(err, "expired", "Inbox", struct {
		caseForm
		Today, Until calendar.Date
	}{rq.caseFormOf(c, err), calendar.Today(), curate.RenewedUntil()})
}

func (rq *request) confirm() (http.Handler, error) {
	c, seen, err := rq.namedCase()
	if err != nil {
		return nil, err
	}
	if err := curate.Confirm(rq.set, seen, rq.who.Name, rq.typed("until")); err != nil {
		return rq.showExpired(c, err)
	}
	return rq.saved("Confirmed. Thank you.", rq.next("/inbox"))
}
