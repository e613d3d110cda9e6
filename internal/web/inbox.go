package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// listAt returns the cases that are worked through at /inbox, or else at /verify.
func (rq *request) listAt(path string) []*set.Case {
	if path == "/inbox" {
		return rq.waiting().inbox
	}
	return rq.where(awaitsVerifying)
}

// stepFrom returns a case's place in such a list, and where to go once it is dealt with.
func (rq *request) stepFrom(path string, c *set.Case) (step stepper, next string) {
	cases := rq.listAt(path)
	i := slices.Index(cases, c)
	if i < 0 {
		return stepper{}, path
	}
	step = stepTo(i, len(cases), func(i int) string { return link(path, "case", cases[i].ID) })
	return step, link(path, "from", phrase.If(len(cases) > 1, cases[(i+1)%len(cases)].ID))
}

// caseAt returns the case that the address names, whether or not it still waits. Otherwise it returns the one
// to go on from if that waits, else the first, else nil.
func (rq *request) caseAt(path string) *set.Case {
	c := rq.readable.Case(rq.field("case"))
	if c == nil {
		rq.movedOn("case")
		cases := rq.listAt(path)
		if len(cases) == 0 {
			return nil
		}
		c = cases[max(0, slices.Index(cases, rq.readable.Case(rq.field("from"))))]
	}
	rq.address = link(path, "case", c.ID, "next", rq.next(""))
	return c
}

func (rq *request) inbox() (http.Handler, error) {
	c := rq.caseAt("/inbox")
	if c == nil {
		return rq.show("empty", "Inbox", emptyPage{
			Heading: "The inbox is clear", Text: "New cases, variants to review and expired cases will appear here.",
			Links: rq.linksToAddCases(),
		})
	}
	switch need := curate.NeedOf(c, calendar.Today()); {
	case need == curate.NeedsReview:
		return rq.showVariant(c, draftOf(curate.EditOf(c)), nil)
	case need == curate.NeedsConfirming:
		return rq.showConfirm(c, nil)
	case c.VariantOf != "" || c.Status == set.Retired:
		return rq.oneCase(c)
	}
	return rq.showEditor(rq.editorOf(c, draftOf(curate.EditOf(c)), nil), nil)
}

// word is a piece of a text that is shown beside an earlier one.
type word struct {
	Text string
	New  bool // the earlier text does not have it
}

// markNew cuts a text into words, and marks those that an earlier one does not have.
func markNew(earlier, text string) (words []word) {
	old := map[string]bool{"": true}
	for _, w := range strings.Fields(earlier) {
		old[w] = true
	}
	for line := range strings.Lines(text) {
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

func (rq *request) saveVariant(c *set.Case) (http.Handler, error) {
	d := draftOf(curate.EditOf(c))
	if rq.http.Form.Has("must.kind") {
		d.must, d.never = rq.typedRows("must"), rq.typedRows("never")
	}
	own, err := d.edit(c)
	if err != nil {
		return nil, err
	}
	undo, err := rq.change(func(e *curate.Editor) error { return e.ReviewVariant(rq.versionSeen(c), rq.field("do"), own) })
	if err != nil {
		if c = rq.readable.Case(c.ID); c == nil || !c.AwaitsReview() {
			return nil, err
		}
		return rq.showVariant(c, d, err)
	}
	verb, text := "making a case of", "Saved as a case of its own."
	switch rq.field("do") {
	case "accept":
		verb, text = "accepting", "Accepted. It is checked in the same way as its original."
	case "reject":
		verb, text = "rejecting", "Rejected, and removed."
	}
	done := decision{Words: verb, Address: link("/inbox", "case", c.ID), undo: undo}.about(c)
	return rq.decided(done, notice{Text: text}, rq.next("/inbox"))
}

func awaitsVerifying(c *set.Case) bool { return curate.AwaitsVerifying(c, calendar.Today()) }

// verify goes through the cases that nobody has confirmed of late.
func (rq *request) verify() (http.Handler, error) {
	c := rq.caseAt("/verify")
	if c == nil {
		return rq.show("empty", "Cases · Verify", emptyPage{
			Heading: "Every case has been checked", Text: "A case comes back here six months after it was last confirmed.",
		})
	}
	return rq.showConfirm(c, nil)
}

func (rq *request) showConfirm(c *set.Case, err error) (http.Handler, error) {
	page := struct {
		caseForm
		Today, Until calendar.Date
		Back         string // from the editor
	}{caseForm: rq.caseFormOf(c, err), Today: calendar.Today(), Until: c.Expires}
	page.Back = page.Next
	if c.Expired(page.Today) {
		page.Until, page.Back = curate.RenewedUntil(), cmp.Or(rq.address, link("/verify", "case", c.ID))
	}
	if strings.HasPrefix(page.Next, "/inbox") {
		return rq.showAfter(err, "confirm", "Inbox", page)
	}
	return rq.showAfter(err, "confirm", "Cases · Verify", page)
}

func (rq *request) confirm(c *set.Case) (http.Handler, error) {
	undo, err := rq.change(func(e *curate.Editor) error { return e.Confirm(rq.versionSeen(c), rq.typed("until")) })
	if err != nil {
		if c = rq.readable.Case(c.ID); c == nil {
			return nil, errNoCase
		}
		return rq.showConfirm(c, err)
	}
	d := decision{Words: "confirming", Address: link("/verify", "case", c.ID), undo: undo}.about(c)
	return rq.decided(d, notice{Text: "Confirmed. Thank you."}, rq.next("/inbox"))
}
