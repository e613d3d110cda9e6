package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// need is what a case wants of a person, in the order in which the inbox asks.
type need int

const (
	nothing need = iota
	finishing
	reviewing // after finishing, since a variant is judged by its anchor's conditions
	renewing
)

func needOf(c *set.Case, today calendar.Date) need {
	switch {
	case c.Status == set.Retired:
	case c.AwaitsReview():
		return reviewing
	case c.VariantOf == "" && (!c.Finished() || c.ClassifiedBy != ""):
		return finishing
	case c.AwaitsRenewal(today):
		return renewing
	}
	return nothing
}

func (d *desk) inboxCases() []*set.Case {
	var byNeed [renewing + 1][]*set.Case
	today := calendar.Today()
	for _, c := range d.shown {
		if n := needOf(c, today); n != nothing {
			byNeed[n] = append(byNeed[n], c)
		}
	}
	return slices.Concat(byNeed[:]...)
}

func (v *visit) inboxStep(c *set.Case) stepper {
	cases := v.waiting().inbox
	i := slices.Index(cases, c)
	if i < 0 {
		return stepper{}
	}
	return stepTo(i, len(cases), func(i int) string { return link("/inbox", "case", cases[i].ID) })
}

// inbox shows the case that the request names if it still waits, and else the first.
func (v *visit) inbox() (http.Handler, error) {
	cases := v.waiting().inbox
	if len(cases) == 0 {
		return v.show("done", "Inbox", done{"The inbox is clear", "New cases, variants to review and expired cases will appear here."})
	}
	c := cases[max(0, slices.Index(cases, v.find(v.field("case"))))]
	switch needOf(c, calendar.Today()) {
	case reviewing:
		anchor := cmp.Or(v.find(c.VariantOf), c)
		return v.showVariant(c, rowsOf(anchor.Must), rowsOf(anchor.Never), nil)
	case renewing:
		return v.showExpired(c, nil)
	}
	return v.showEditor(http.StatusOK, v.editorOf(c, draftOf(c), nil))
}

// done is a page with no work left on it.
type done struct{ Heading, Text string }

// word is a piece of a variant's text.
type word struct {
	Text string
	New  bool // the anchor does not have it
}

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

func (v *visit) showVariant(c *set.Case, must, never []row, err error) (http.Handler, error) {
	anchor := v.find(c.VariantOf)
	if anchor == nil {
		return nil, errNoCase
	}
	page := struct {
		subject
		Anchor    given
		Questions []question
		Contrast  bool // the person is writing its own conditions
	}{v.subjectOf(c, err), v.givenOf(anchor), v.questions(must, never), v.field("do") == "contrast"}
	if c.Input.Kind() == doc.Text {
		page.Given.Marked = markNew(anchor.Input.Text(), c.Input.Text())
	}
	return v.page(statusOf(err), "variant", "Inbox", page), nil
}

func (v *visit) saveVariant() (http.Handler, error) {
	c, seen, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	if !c.AwaitsReview() {
		return nil, curate.ErrChanged
	}
	d, notice := v.typedDraft(), ""
	switch do := v.field("do"); {
	case curate.See(c) != seen:
		err = curate.ErrChanged
	case do == "accept":
		notice = "Accepted. It is checked in the same way as its original."
		_, err = curate.AcceptVariants(v.set.Dir, []string{c.ID}, v.who.name)
	case do == "reject":
		notice = "Rejected, and removed."
		_, err = curate.RejectVariants(v.set.Dir, []string{c.ID})
	default:
		notice, err = "Saved as a case of its own.", v.makeContrast(c, d)
	}
	if v.changed(err) != nil {
		if len(d.must)+len(d.never) == 0 {
			d = draftOf(c)
		}
		return v.showVariant(c, d.must, d.never, err)
	}
	return v.then(notice, v.next("/inbox"))
}

func (v *visit) makeContrast(c *set.Case, d draft) error {
	r, err := d.decisions(c)
	if err != nil {
		return err
	}
	if len(r.Must)+len(r.Never) > 0 && curate.SameConditions(c, r.Of(c)) {
		return fault.Bad("these are still the conditions of the original").WithHint("change them to fit the new answer, or accept the variant")
	}
	_, err = curate.MakeContrast(v.set.Dir, c.ID, r.Must, r.Never, v.who.name)
	return err
}

func (v *visit) showExpired(c *set.Case, err error) (http.Handler, error) {
	page := struct {
		subject
		Today, Until calendar.Date
	}{v.subjectOf(c, err), calendar.Today(), curate.RenewedUntil()}
	return v.page(statusOf(err), "expired", "Inbox", page), nil
}

func (v *visit) confirm() (http.Handler, error) {
	c, seen, err := v.namedCase()
	if err != nil {
		return nil, err
	}
	o := curate.VerifyOptions{Who: v.who.name, NoExpiry: v.typed("until") == ""}
	if curate.See(c) != seen {
		return v.showExpired(c, curate.ErrChanged)
	} else if !o.NoExpiry && o.Expires.UnmarshalText([]byte(v.typed("until"))) != nil {
		return v.showExpired(c, fault.Bad("write the date as year-month-day, such as %s", calendar.Today()))
	}
	if _, err := curate.Verify(v.set.Dir, []string{c.ID}, o); v.changed(err) != nil {
		return v.showExpired(c, err)
	}
	return v.then("Confirmed. Thank you.", v.next("/inbox"))
}
