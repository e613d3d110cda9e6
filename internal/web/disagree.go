package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

const disagreementsTitle = "Disagreements"

// side is one person's label, with the condition that they named in the page's words.
type side struct {
	*label.Label
	Broken *rule
}

// wording is a text that many cases share: a criterion's, or a set-wide condition's.
type wording struct {
	Criterion string
	Never     bool
	Was       doc.JSON // as JSON, which a form sends back unaltered
	Text      string
	Now       string // someone else's wording, if they were quicker
	Problem   string
}

func wordingsOf(rules []rule) (shared []wording) {
	for _, r := range rules {
		if id := r.source.Criterion; r.Criterion != "" && !slices.ContainsFunc(shared, func(w wording) bool { return w.Criterion == id }) {
			shared = append(shared, wording{Criterion: id, Was: doc.Quote(r.Criterion), Text: r.Criterion})
		}
		if r.SetWide && r.source.Kind == set.Judge {
			shared = append(shared, wording{Never: r.Never, Was: doc.Quote(r.source.Text), Text: r.source.Text})
		}
	}
	return shared
}

func (v *visit) disagreements() (http.Handler, error) {
	open := v.waiting().disagreements
	if len(open) == 0 {
		return v.show("done", disagreementsTitle, done{"No disagreement is open",
			"When two people judge one answer differently, or a second opinion differs, it will appear here."})
	}
	d := open[v.place(len(open))]
	page := struct {
		subject
		Sides    []side
		Opinion  *label.Opinion
		Reply    *system.Reply
		Wordings []wording
	}{subject: v.subjectOf(d.Case, nil), Opinion: d.Opinion}
	page.Step, page.Next, page.Wordings = v.stepThrough("/disagreements", len(open)), "/disagreements", wordingsOf(page.Rules)
	conditions := label.Conditions(&v.set.Header, d.Case)
	for _, l := range d.Labels {
		s := side{Label: l}
		if i := slices.IndexFunc(conditions, func(c label.Condition) bool { return c.String() == l.Condition }); i >= 0 {
			s.Broken = &page.Rules[i]
		}
		page.Sides = append(page.Sides, s)
	}
	if d.Opinion == nil {
		var err error
		page.Reply, err = v.queue.Reply(d.Case.ID, d.Output)
		page.Problem = problemOf(err)
	}
	return v.show("disagreement", disagreementsTitle, page)
}

func (v *visit) reword() (http.Handler, error) {
	w := wording{Criterion: v.field("criterion"), Never: v.r.Form.Has("under-never"), Text: v.typed("text")}
	if err := doc.Unmarshal([]byte(v.field("was")), &w.Was); err != nil {
		return nil, errNoPage
	}
	var err error
	if w.Criterion != "" {
		err = curate.RewordCriterion(v.set.Dir, w.Criterion, w.Was.Text(), w.Text)
	} else {
		err = curate.RewordSetWide(v.set.Dir, w.Never, w.Was.Text(), w.Text)
	}
	switch now, _ := v.set.Header.Rubric.Get(w.Criterion); {
	case v.changed(err) == nil:
		return v.then("Reworded. The labels given under the old wording no longer count.", "/disagreements")
	case !errors.Is(err, curate.ErrChanged):
		w.Problem = problemOf(err)
	case now.Text == "":
		return nil, err
	default:
		w.Now, w.Was = now.Text, doc.Quote(now.Text)
	}
	return v.page(statusOf(err), "reword", disagreementsTitle+" · Reword", w), nil
}
