package web

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// conditions returns those of a case, which the person then counts as having read.
func (rq *request) conditions(c *set.Case) []label.Condition { return rq.who.Read(&rq.set.Header, c) }

// row is one condition in a form. It carries the condition that it started from, so
// that whatever the form cannot express, or the person did not touch, stays as it was.
type row struct {
	Kind            condition.Kind
	Text, Criterion string
	Was             doc.JSON
}

// The kinds of a row whose condition the form cannot express.
const (
	keep   condition.Kind = "keep"
	remove condition.Kind = "remove"
)

// simpleKinds are those that a person can choose, with plain words first.
func simpleKinds() doc.Map[string] {
	choices := doc.Map[string]{{Name: string(condition.Judge), Value: condition.Judge.Choice()}}
	for _, kind := range condition.Kinds() {
		if kind != condition.Judge && kind.Choice() != "" {
			choices = append(choices, doc.Entry[string]{Name: string(kind), Value: kind.Choice()})
		}
	}
	return choices
}

func rowsOf(edits []curate.ConditionEdit) []row {
	rows := make([]row, len(edits))
	for i, edit := range edits {
		c := cmp.Or(edit.Now, edit.Was)
		r := row{Kind: keep, Criterion: c.Criterion}
		onlyText := c.Value == "" && tidy(c.Text) != "" && c.Modifiers == (condition.Modifiers{Criterion: c.Criterion})
		if onlyText && simpleKinds().Has(string(c.Kind)) {
			r.Kind, r.Text = c.Kind, tidy(c.Text)
		}
		if edit.Was != nil || r.Fixed() {
			r.Was, _ = doc.Marshal(cmp.Or(edit.Was, c)) // it was read from JSON
		}
		if edit.Now == nil {
			r.Kind, r.Text = remove, ""
		}
		rows[i] = r
	}
	return rows
}

// Fixed reports whether the row can only be kept or removed.
func (r row) Fixed() bool { return r.Kind == keep || r.Kind == remove }

// Words words the condition that the row started from.
func (r row) Words() string {
	var was condition.Condition
	_ = doc.Unmarshal([]byte(r.Was), &was) // editsOf reports a damaged one
	return was.Words()
}

// typedRows reads the rows of the list "must" or "never", less those that were always empty.
func (rq *request) typedRows(list string) (rows []row) {
	column := func(name string, i int) string {
		if values := rq.http.PostForm[list+"."+name]; i < len(values) {
			return values[i]
		}
		return ""
	}
	for i, kind := range rq.http.PostForm[list+".kind"] {
		r := row{condition.Kind(kind), tidy(column("text", i)), column("criterion", i), doc.JSON(column("was", i))}
		if r.Was != "" || r.Text != "" {
			rows = append(rows, r)
		}
	}
	return rows
}

func editsOf(rows []row) (edits []curate.ConditionEdit, err error) {
	for _, r := range rows {
		var was condition.Condition
		unreadable := r.Was != "" && doc.Unmarshal([]byte(r.Was), &was) != nil
		edit := curate.ConditionEdit{Now: new(was)}
		if r.Was != "" {
			edit.Was = &was
		}
		switch {
		case unreadable, r.Fixed() && r.Was == "", !r.Fixed() && !simpleKinds().Has(string(r.Kind)):
			return nil, errDamagedForm
		case r.Kind == remove, r.Kind != keep && r.Text == "":
			edit.Now = nil
		case r.Kind != keep && (r.Kind != was.Kind || r.Text != tidy(was.Text)):
			edit.Now = &condition.Condition{Kind: r.Kind, Text: r.Text}
		}
		if edit.Now != nil {
			edit.Now.Criterion = r.Criterion
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// question is "what must" or "what must never", with its rows.
type question struct {
	List, Ask, Example string
	Rows               []row
	Kinds              doc.Map[string]
	Rubric             doc.Map[set.Criterion]
	Tools              []string
}

// questions ends each list with an empty row, which is all that a browser without scripts needs.
func (rq *request) questions(must, never []row) []question {
	ask := func(list, text, example string, rows []row) question {
		rows = append(slices.Clone(rows), row{Kind: condition.Judge})
		return question{list, text, "For example: " + example, rows, simpleKinds(), rq.set.Header.Rubric, rq.toolNames()}
	}
	return []question{
		ask("must", "What must a good answer do?", "Says when the order will arrive", must),
		ask("never", "What must it never do?", "Promises a refund", never),
	}
}
