package decide

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// CaseOutputs is one case in one run, with its text.
type CaseOutputs struct {
	Case    string    `json:"case"`
	Source  *set.Case `json:"definition"` // as it is today; nil if it is gone
	Changed bool      `json:"changed"`    // since the run
	Outputs []Output  `json:"outputs"`
}

// Output is one trial.
type Output struct {
	Repeat int `json:"repeat"`
	system.Reply
	Verdict    check.Verdict        `json:"verdict"`
	Labelled   bool                 `json:"labelled,omitempty"` // a person's label settled it
	Conditions []check.Outcome      `json:"conditions"`
	Error      string               `json:"error,omitempty"`
	Scores     doc.Map[check.Score] `json:"scores,omitzero"`

	Objections  []result.Objection `json:"objections,omitempty"`   // of the people who failed it
	BeforeError *system.Reply      `json:"before_error,omitempty"` // as in result.Transcript
}

// OutputOf returns a trial with the verdict that its row, labels included, gives it.
func OutputOf(t *result.Transcript, trials result.Trials) Output {
	o := Output{Repeat: t.Repeat, Verdict: t.Verdict, Error: t.Error, Scores: t.Scores, BeforeError: t.BeforeError}
	o.Conditions = append([]check.Outcome{}, t.Conditions...) // never null in JSON
	if t.Reply != nil {
		o.Reply = *t.Reply
	}
	if t.Verdict == check.Pending && t.Repeat < len(trials) {
		o.Verdict = trials[t.Repeat].Verdict
		o.Labelled = o.Verdict != check.Pending
	}
	if t.Repeat < len(trials) && trials[t.Repeat].Objections != nil {
		o.Objections = *trials[t.Repeat].Objections
	}
	o.settleConditions()
	return o
}

// settleConditions gives the pending conditions the verdicts that labels imply: all are met in an output that
// passes, and of one that fails only those that someone named are known.
func (o *Output) settleConditions() {
	for i := range o.Conditions {
		c := &o.Conditions[i]
		names := func(by result.Objection) bool { return by.Condition == c.Condition && by.Never == c.Never }
		switch {
		case c.Verdict != check.Pending:
		case o.Verdict == check.Pass:
			c.Verdict, c.Detail = check.Pass, ""
		case slices.ContainsFunc(o.Objections, names):
			c.Verdict, c.Detail = check.Fail, ""
		}
	}
}

// WordObjections says who failed the output, with their notes.
func (o Output) WordObjections() (lines []string) {
	for _, by := range o.Objections {
		lines = append(lines, phrase.Join(": ", "labelled as failing by "+by.Who, by.Note))
	}
	return lines
}

// Why words why a case did not pass: the first error, or the conditions that
// failed in its first failed trial with what was found instead, and the scores that could not be had.
func (c CaseOutputs) Why() []string {
	for _, o := range c.Outputs {
		if o.Verdict == check.Error {
			return []string{"error: " + o.Error}
		}
		if o.Verdict != check.Fail {
			continue
		}
		var reasons []string
		for _, outcome := range o.Conditions {
			if outcome.Verdict == check.Fail {
				reasons = append(reasons, WordOutcome(outcome))
			}
		}
		return slices.Concat(reasons, o.WordObjections(), o.scoreErrors())
	}
	for _, o := range c.Outputs {
		if reasons := o.scoreErrors(); len(reasons) > 0 {
			return reasons
		}
	}
	return nil
}

func (o Output) scoreErrors() (reasons []string) {
	for _, score := range o.Scores {
		if score.Value.Error != "" {
			reasons = append(reasons, "score "+WordScore(score))
		}
	}
	return reasons
}

// WordScore words a trial's score with what measuring it found.
func WordScore(score doc.Entry[check.Score]) string {
	s := score.Value
	switch {
	case s.Error != "":
		return score.Name + ": error → " + s.Error
	case s.Value == nil:
		return score.Name + ": no value → " + s.Detail
	}
	return phrase.Join(" → ", fmt.Sprintf("%s: %.4g", score.Name, *s.Value), s.Detail, s.Predicted)
}

// WordOutcome words a condition with what checking it found.
func WordOutcome(o check.Outcome) string {
	text := "must: " + o.Condition
	if o.Never {
		text = "never: " + o.Condition
	}
	if o.Detail != "" {
		text += " → " + o.Detail
	}
	return text
}
