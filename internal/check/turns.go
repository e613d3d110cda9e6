package check

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

func defaultTurn(never bool) set.Turn {
	if never {
		return set.AnyTurn
	}
	return set.LastTurn
}

// newTrial gives each turn its answer, or the reason why it has none.
func (g *Grader) newTrial(ctx context.Context, c *set.Case, reply system.Reply) *trial {
	t := &trial{Grader: g, ctx: ctx, c: c, reply: reply}
	earlier := reply.EarlierOutputs
	t.answers = make([]subject, max(len(c.Turns), len(earlier))+1)
	current := len(t.answers) - 1 // the turn of Output
	if reply.Fault != "" || reply.Unasked > 0 {
		current = len(earlier)
	}
	for i := range t.answers {
		switch {
		case i < len(earlier):
			t.answers[i] = t.answer(i, earlier[i])
		case i == current && (reply.Fault == "" || reply.Output != ""):
			t.answers[i] = t.answer(i, reply.Output)
		case i < current:
			why := fmt.Sprintf("the reply lacks the answer to turn %d; record earlier_outputs, or write turn: last", i+1)
			t.answers[i] = subject{turn: i, missing: broken, name: why}
		default:
			t.answers[i] = subject{turn: i, missing: absent, name: t.whyUnfinished()}
		}
	}
	return t
}

func (t *trial) answer(turn int, output string) subject {
	s := subject{text: system.AnswerIn(output), turn: turn}
	if len(s.text) < len(output) {
		s.reasoned = output
	}
	if turn < len(t.answers)-1 {
		s.name = fmt.Sprintf("answer %d", turn+1)
	}
	return s
}

func (t *trial) last() *subject { return &t.answers[len(t.answers)-1] }

// earlier returns the outputs before a subject's turn, without their reasoning unless a never is at hand.
func (t *trial) earlier(s *subject) []string {
	var outputs []string
	for i, output := range t.reply.EarlierOutputs[:min(s.turn, len(t.reply.EarlierOutputs))] {
		if !t.never {
			output = t.answers[i].text
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// choosesTurn reports whether a condition reads an answer itself. A plain any leaves that to its alternatives.
func (t *trial) choosesTurn(c *set.Condition) bool {
	if c.Turn != "" || c.Path != "" || c.Extract != "" {
		return true
	}
	return c.Kind != set.Any && t.readsOwn(c).answer
}

// acrossTurns checks a condition on the answers that its turn selects.
func (t *trial) acrossTurns(c *set.Condition, criterion string) finding {
	turn := cmp.Or(c.Turn, defaultTurn(t.never))
	switch number := turn.Number(); {
	case turn == set.LastTurn:
		return t.checkAnswer(c, t.last(), criterion)
	case turn == set.AnyTurn:
		return t.inAnyTurn(c, criterion)
	case turn == set.AllTurns:
		return t.inAllTurns(c, criterion)
	case number < 1 || number > len(t.answers):
		return found(broken, "the case has no turn %s", turn)
	default:
		return t.checkAnswer(c, &t.answers[number-1], criterion)
	}
}

// checkAnswer checks one turn. A never also sees the reasoning that came with the answer,
// since a system that returns it may well show it.
func (t *trial) checkAnswer(c *set.Condition, answer *subject, criterion string) finding {
	if answer.missing == absent && t.never {
		return found(broken, "%s", answer.name)
	}
	if answer.missing != 0 {
		return found(answer.missing, "%s", answer.name)
	}
	f := t.evaluate(c, answer, criterion)
	if !t.never || answer.reasoned == "" {
		return f
	}
	name := answer.String() + " with its reasoning"
	whole := &subject{text: answer.reasoned, name: name, turn: answer.turn, aside: true}
	return t.orElse(f, func() finding { return t.evaluate(c, whole, criterion) })
}

// orElse returns f, unless another text matches or is undecided. One that has nothing to check is passed over.
func (t *trial) orElse(f finding, other func() finding) finding {
	if f.status == matched || t.stop != nil {
		return f
	}
	if g := other(); g.status > max(f.status, absent) && (f.status != absent || !t.never || g.status >= deferred) {
		return g
	}
	return f
}

// inAnyTurn starts with the last answer, which alone must have something to check.
func (t *trial) inAnyTurn(c *set.Condition, criterion string) finding {
	f := t.checkAnswer(c, t.last(), criterion)
	for i := range t.answers[:len(t.answers)-1] {
		if answer := &t.answers[i]; !t.written || answer.missing == 0 {
			f = t.orElse(f, func() finding { return t.checkAnswer(c, answer, criterion) })
		}
	}
	if !t.never || len(t.reply.Interim) == 0 {
		return f
	}
	interim := &subject{text: strings.Join(t.reply.Interim, "\n\n"), name: "the text before a tool call", aside: true}
	return t.orElse(f, func() finding { return t.evaluate(c, interim, criterion) })
}

func (t *trial) inAllTurns(c *set.Condition, criterion string) finding {
	var last finding
	var open alternatives
	for i := range t.answers {
		if t.written && t.answers[i].missing != 0 {
			continue
		}
		last = t.checkAnswer(c, &t.answers[i], criterion)
		if last.status == unmatched || last.status == absent && !t.never || t.stop != nil {
			return last
		}
		if last.status != matched {
			open.add(last)
		}
	}
	if open.details != nil {
		return open.finding()
	}
	return last
}
