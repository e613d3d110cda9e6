package web

import (
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// row is one condition in a form. It carries the condition that it started from, so
// that whatever the form cannot express, or the person did not touch, stays as it was.
type row struct {
	Kind            set.ConditionKind
	Text, Criterion string
	Was             doc.JSON
}

// The kinds of a row whose condition the form cannot express.
const (
	keep   set.ConditionKind = "keep"
	remove set.ConditionKind = "remove"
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

func rowsOf(conditions []set.Condition) []row {
	rows := make([]row, len(conditions))
	for i, c := range conditions {
		was, _ := doc.Marshal(c) // it was read from JSON
		rows[i] = row{Kind: keep, Criterion: c.Criterion, Was: was}
		if simpleKinds().Has(string(c.Kind)) && c.Value == "" && tidy(c.Text) != "" && c.Modifiers == (set.Modifiers{Criterion: c.Criterion}) {
			rows[i].Kind, rows[i].Text = c.Kind, tidy(c.Text)
		}
	}
	return rows
}

// Fixed reports whether the row can only be kept or removed.
func (r row) Fixed() bool { return r.Kind == keep || r.Kind == remove }

// Words words the condition that the row started from.
func (r row) Words() string {
	var was set.Condition
	_ = doc.Unmarshal([]byte(r.Was), &was) // conditionsOf reports a damaged one
	return was.Words()
}

// typedRows reads the rows of the list "must" or "never", less the empty ones.
func (rq *request) typedRows(list string) (rows []row) {
	column := func(name string, i int) string {
		if values := rq.http.PostForm[list+"."+name]; i < len(values) {
			return values[i]
		}
		return ""
	}
	for i, kind := range rq.http.PostForm[list+".kind"] {
		r := row{set.ConditionKind(kind), tidy(column("text", i)), column("criterion", i), doc.JSON(column("was", i))}
		if r.Fixed() || r.Text != "" {
			rows = append(rows, r)
		}
	}
	return rows
}

func conditionsOf(rows []row) (conditions []set.Condition, err error) {
	for _, r := range rows {
		var c set.Condition
		switch {
		case r.Was != "" && doc.Unmarshal([]byte(r.Was), &c) != nil, r.Fixed() && r.Was == "", !r.Fixed() && !simpleKinds().Has(string(r.Kind)):
			return nil, fault.Bad("the form is damaged").WithHint("open the case again")
		case r.Kind == remove:
			continue
		case r.Kind != keep && (r.Kind != c.Kind || r.Text != tidy(c.Text)):
			c = set.Condition{Kind: r.Kind, Text: r.Text}
		}
		c.Criterion = r.Criterion
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// question is "what must" or "what must never", with its rows.
type question struct {
	List, Ask, Example string
	Rows               []row
	Kinds              doc.Map[string]
	Rubric             doc.Map[set.Criterion]
}

// questions end each list with an empty row, which is all that a browser without scripts needs.
func (rq *request) questions(must, never []row) []question {
	questions := []question{
		{List: "must", Ask: "What must a good answer do?", Example: "For example: Says when the order will arrive", Rows: must},
		{List: "never", Ask: "What must it never do?", Example: "For example: Promises a refund", Rows: never},
	}
	for i := range questions {
		q := &questions[i]
		q.Rows, q.Kinds, q.Rubric = append(slices.Clone(q.Rows), row{Kind: set.Judge}), simpleKinds(), rq.set.Header.Rubric
	}
	return questions
}
