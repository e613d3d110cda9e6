package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/system"
)

const disagreementsTitle = "Disagreements"

// disputedLabel is one person's label, with the condition that they named, if any.
type disputedLabel struct {
	*label.Label
	Broken *shownCondition
}

// wording is a text that many cases share: a criterion's, or a set-wide condition's.
type wording struct {
	Criterion string // its id; "" for a condition
	Never     bool
	Was       doc.JSON // as JSON, which a form sends back unaltered
	Text      string
	Now       string // someone else's wording, if they were quicker
	Problem   string
}

func wordingsOf(conditions []shownCondition) (shared []wording) {
	for _, c := range conditions {
		listed := slices.ContainsFunc(shared, func(w wording) bool { return w.Criterion == c.Criterion })
		if c.CriterionText != "" && !listed {
			shared = append(shared, wording{Criterion: c.Criterion, Was: doc.Quote(c.CriterionText), Text: c.CriterionText})
		}
		if c.SetWide && c.Source.Kind == condition.Judge {
			shared = append(shared, wording{Never: c.Never, Was: doc.Quote(c.Source.Text), Text: c.Source.Text})
		}
	}
	return shared
}

func (rq *request) disagreements() (http.Handler, error) {
	open := rq.waiting().disagreements
	if len(open) == 0 {
		return rq.showEmpty(disagreementsTitle, "No disagreement is open",
			"When two people judge one answer differently, or a second opinion differs, it will appear here.")
	}
	d := open[rq.place(len(open))]
	page := struct {
		caseForm
		Sides    []disputedLabel
		Opinion  *label.Opinion
		Reply    *system.Reply
		Wordings []wording
	}{caseForm: rq.caseFormOf(d.Case, nil), Opinion: d.Opinion}
	page.Next = "/disagreements"
	page.Step = rq.stepThrough(page.Next, len(open))
	page.Wordings = wordingsOf(page.Conditions)
	for _, l := range d.Labels {
		side := disputedLabel{Label: l}
		if i := slices.IndexFunc(page.Conditions, func(c shownCondition) bool { return c.String() == l.Condition }); i >= 0 {
			side.Broken = &page.Conditions[i]
		}
		page.Sides = append(page.Sides, side)
	}
	if d.Opinion == nil {
		var err error
		page.Reply, err = rq.queue.Reply(d.Case.ID, d.Output)
		page.Problem = errorText(err)
	}
	return rq.show("disagreement", disagreementsTitle, page)
}

func (rq *request) reword() (http.Handler, error) {
	w := wording{Criterion: rq.field("criterion"), Never: rq.http.Form.Has("under-never"), Text: rq.typed("text")}
	if err := doc.Unmarshal([]byte(rq.field("was")), &w.Was); err != nil {
		return nil, errNoPage
	}
	var err error
	if w.Criterion != "" {
		err = curate.RewordCriterion(rq.set.Dir, w.Criterion, w.Was.Text(), w.Text)
	} else {
		err = curate.RewordSetWide(rq.set.Dir, w.Never, w.Was.Text(), w.Text)
	}
	switch now, _ := rq.set.Header.Rubric.Get(w.Criterion); {
	case err == nil:
		return rq.saved("Reworded. The labels given under the old wording no longer count.", "/disagreements")
	case !errors.Is(err, curate.ErrChanged):
		w.Problem = errorText(err)
	case now.Text == "": // there is no other wording to show beside theirs
		return nil, err
	default:
		w.Now, w.Was = now.Text, doc.Quote(now.Text)
	}
	return rq.showAfter(err, "reword", disagreementsTitle+" · Reword", w)
}
