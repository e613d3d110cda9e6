package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/system"
)

const disagreementsTitle = "Disagreements"

// disputedLabel is one person's label, with the condition that they named, if any.
type disputedLabel struct {
	*label.Label
	Broken *label.Condition
}

// wording is a text that many cases share: a criterion's, or a set-wide condition's.
type wording struct {
	Criterion string // its id; "" for a condition
	Never     bool
	Was       doc.JSON // as JSON, which a form sends back unaltered
	Text      string
	Now       []word // someone else's wording, if they were quicker
	Problem   *message
	AtStake   label.AtStake
}

func (rq *request) wordingsOf(conditions []label.Condition) (shared []wording) {
	for _, c := range conditions {
		listed := slices.ContainsFunc(shared, func(w wording) bool { return w.Criterion == c.Criterion })
		if c.CriterionText != "" && !listed {
			shared = append(shared, wording{Criterion: c.Criterion, Was: doc.Quote(c.CriterionText), Text: c.CriterionText})
		}
		if c.SetWide && c.Source.Kind == condition.Judge {
			shared = append(shared, wording{Never: c.Never, Was: doc.Quote(c.Source.Text), Text: c.Source.Text})
		}
	}
	for i := range shared {
		shared[i].AtStake = rq.queue.Store().OnRule(shared[i].Criterion)
	}
	return shared
}

func disagreementID(d label.Disagreement) string {
	if d.Opinion != nil {
		return d.Opinion.ID
	}
	return d.Labels[0].ID
}

func (rq *request) disagreements() (http.Handler, error) {
	open := rq.waiting().disagreements
	at := slices.IndexFunc(open, func(d label.Disagreement) bool { return disagreementID(d) == rq.field("item") })
	if at < 0 {
		rq.movedOn("item")
	}
	if len(open) == 0 {
		return rq.show("empty", disagreementsTitle, emptyPage{Heading: "No disagreement is open", Text: rq.agreement() +
			"When two people judge one answer differently, or a second opinion differs, it will appear here."})
	}
	if at < 0 {
		at = rq.place(len(open))
	}
	d := open[at]
	addressOf := func(i int) string { return link("/disagreements", "item", disagreementID(open[i])) }
	rq.address = addressOf(at)
	page := struct {
		caseForm
		Sides     []disputedLabel
		Opinion   *label.Opinion
		Reply     *system.Reply
		Wordings  []wording
		Agreement string
	}{caseForm: rq.caseFormOf(d.Case, nil), Opinion: d.Opinion, Agreement: rq.agreement()}
	page.Next = "/disagreements"
	page.Step = stepTo(at, len(open), addressOf)
	page.Wordings = rq.wordingsOf(page.Conditions)
	for _, l := range d.Labels {
		side := disputedLabel{Label: l}
		if i := slices.IndexFunc(page.Conditions, func(c label.Condition) bool { return c.String() == l.Condition }); i >= 0 {
			side.Broken = &page.Conditions[i]
		}
		page.Sides = append(page.Sides, side)
	}
	if d.Opinion == nil {
		var err error
		page.Reply, err = rq.queue.Reply(d.Case.ID, d.Output)
		page.Problem = problemOf(err)
		rq.who.SeeVerdicts(d.Case.ID, result.Trials{{Verdict: check.Fail, Output: d.Output}})
	}
	return rq.show("disagreement", disagreementsTitle, page)
}

// agreement says how far people have agreed so far, or returns "".
func (rq *request) agreement() string {
	a := rq.queue.Store().Agreement("")
	var text string
	if o := a.Opinions; o.Items > 0 {
		text += "Second opinions have agreed with " + phrase.Rate(o.Observed.Of(o.Items)) + " of cases. "
	}
	if o := a.Outputs; o.Items > 0 {
		text += "Two people have agreed on " + phrase.Rate(o.Observed.Of(o.Items)) + " of answers. "
	}
	return text
}

func (rq *request) reword() (http.Handler, error) {
	w := wording{Criterion: rq.field("criterion"), Never: rq.http.Form.Has("under-never"), Text: rq.typed("text")}
	if err := doc.Unmarshal([]byte(rq.field("was")), &w.Was); err != nil {
		return nil, errNoPage
	}
	w.AtStake = rq.queue.Store().OnRule(w.Criterion)
	undo, err := rq.change(func(e *curate.Editor) error {
		if w.Criterion != "" {
			return e.RewordCriterion(w.Criterion, w.Was.Text(), w.Text)
		}
		return e.RewordSetWide(w.Never, w.Was.Text(), w.Text)
	})
	switch now, _ := rq.set.Header.Rubric.Get(w.Criterion); {
	case err == nil:
		text := "Reworded. No longer counted: " + phrase.Count(w.AtStake.Labels, "label") + "."
		d := decision{Words: "rewording a shared rule", Address: "/disagreements", undo: undo}
		return rq.decided(d, notice{Text: text}, d.Address)
	case !errors.Is(err, curate.ErrChanged):
		w.Problem = problemOf(err)
	case now.Text == "": // there is no other wording to show beside theirs
		return nil, err
	default:
		w.Now, w.Was = markNew(w.Was.Text(), now.Text), doc.Quote(now.Text)
	}
	return rq.showAfter(err, "reword", disagreementsTitle+" · Reword", w)
}
