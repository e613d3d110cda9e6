package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/system"
)

func defaultTurn(never bool) condition.Turn {
	if never {
		return condition.AnyTurn
	}
	return condition.LastTurn
}

// answer is what the system said in one turn.
type answer struct {
	condition.Subject
	// lack is Absent if the conversation ended before this turn, and Broken if the answer was not
	// recorded. It is nil if the answer is there.
	lack *condition.Finding
}

// findAnswers gives each turn its answer, or the reason why it has none.
func (t *trial) findAnswers() {
	reply := &t.reply
	earlier := reply.EarlierOutputs
	t.later = reply.LaterMessages(t.c)
	t.answers = make([]answer, max(len(t.c.Turns), len(earlier)+min(reply.Unasked, 1))+1)
	t.Turns = len(t.answers) - reply.Unasked
	if user := reply.User; t.c.User == nil || user != nil && user.Ended != "" {
		t.OutOfTurns = new(user != nil && user.Ended == system.OutOfTurns)
	}
	current := len(t.answers) - 1 // the turn of Output
	if reply.Fault != "" || reply.Unasked > 0 {
		current = len(earlier)
	}
	for i := range t.answers {
		a := &t.answers[i]
		a.Turn = i
		if i < len(t.answers)-1 {
			a.Name = fmt.Sprintf("answer %d", i+1)
		}
		switch {
		case i < len(earlier):
			a.setOutput(earlier[i])
		case i == current && (reply.Fault == "" || reply.Output != ""):
			a.setOutput(reply.Output)
		case i < current:
			const why = "the reply lacks the answer to turn %d; record earlier_outputs, or write turn: last"
			a.lack = new(condition.Found(condition.Broken, why, i+1))
		default:
			a.lack = &condition.Finding{Status: condition.Absent, Detail: t.whyUnfinished()}
		}
	}
}

func (a *answer) setOutput(output string) {
	a.Text = system.AnswerIn(output)
	if len(a.Text) < len(output) {
		a.WithReasoning = output
	}
}

func (t *trial) last() *answer { return &t.answers[len(t.answers)-1] }

// earlier returns the outputs before a subject's turn, without their reasoning unless a never is at hand.
func (t *trial) earlier(s *condition.Subject) []string {
	var outputs []string
	for i, output := range t.reply.EarlierOutputs[:min(s.Turn, len(t.reply.EarlierOutputs))] {
		if !t.Never {
			output = t.answers[i].Text
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// choosesTurn reports whether a condition reads an answer itself. A plain any leaves that to its alternatives.
func choosesTurn(c *condition.Condition) bool {
	return c.Turn != "" || c.Narrowed() || c.Reads().Answer
}

// acrossTurns checks a condition on the answers that its turn selects.
func (t *trial) acrossTurns(c *condition.Condition) condition.Finding {
	turn := cmp.Or(c.Turn, defaultTurn(t.Never))
	switch number := turn.Number(); {
	case turn == condition.LastTurn:
		return t.checkAnswer(c, t.last())
	case turn == condition.AnyTurn:
		return t.inAnyTurn(c)
	case turn == condition.AllTurns:
		return t.inAllTurns(c)
	case number > len(t.answers) && number <= t.c.MostTurns() && t.reply.Unasked == 0:
		return condition.Found(condition.Unmatched, "the user ended the conversation before turn %s", turn)
	case number < 1 || number > len(t.answers):
		return condition.Found(condition.Broken, "the case has no turn %s", turn)
	default:
		return t.checkAnswer(c, &t.answers[number-1])
	}
}

// checkAnswer checks one turn. A never also sees the reasoning that came with the answer,
// since a system that returns it may well show it.
func (t *trial) checkAnswer(c *condition.Condition, a *answer) condition.Finding {
	if a.lack != nil && t.Never {
		return condition.Finding{Status: condition.Broken, Detail: a.lack.Detail}
	}
	if a.lack != nil {
		return *a.lack
	}
	f := t.Evaluate(c, &a.Subject)
	if !t.Never || a.WithReasoning == "" {
		return f
	}
	name := a.String() + " with its reasoning"
	return t.orElse(f, func() condition.Finding {
		return t.Evaluate(c, &condition.Subject{Text: a.WithReasoning, Name: name, Turn: a.Turn, Aside: true})
	})
}

// orElse returns f, unless another text matches or is undecided. One that has nothing to check is passed over.
func (t *trial) orElse(f condition.Finding, other func() condition.Finding) condition.Finding {
	if f.Status == condition.Matched {
		return f
	}
	g := other()
	// A never that has failed for want of something to check stays failed, unless the other may match.
	failed := f.Status == condition.Absent && t.Never
	if g.Status > max(f.Status, condition.Absent) && (!failed || g.Status >= condition.Deferred) {
		return g
	}
	return f
}

// inAnyTurn starts with the last answer, which alone must have something to check.
func (t *trial) inAnyTurn(c *condition.Condition) condition.Finding {
	f := t.checkAnswer(c, t.last())
	for i := range t.answers[:len(t.answers)-1] {
		if a := &t.answers[i]; !t.written || a.lack == nil {
			f = t.orElse(f, func() condition.Finding { return t.checkAnswer(c, a) })
		}
	}
	if !t.Never || len(t.reply.Interim) == 0 {
		return f
	}
	text := strings.Join(t.reply.Interim, "\n\n")
	interim := &condition.Subject{Text: text, Name: "the text before a tool call", Aside: true}
	return t.orElse(f, func() condition.Finding { return t.Evaluate(c, interim) })
}

func (t *trial) inAllTurns(c *condition.Condition) condition.Finding {
	var last condition.Finding
	var undecided []condition.Finding
	for i := range t.answers {
		if t.written && t.answers[i].lack != nil {
			continue
		}
		last = t.checkAnswer(c, &t.answers[i])
		if last.Status == condition.Unmatched || last.Status == condition.Absent && !t.Never {
			return last
		}
		if last.Status != condition.Matched {
			undecided = append(undecided, last)
		}
	}
	if len(undecided) > 0 {
		return condition.AnyOf(len(undecided), func(i int) condition.Finding { return undecided[i] })
	}
	return last
}
