package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// status is what became of one condition, before must or never is applied. Of
// several alternatives, the greatest counts.
type status uint8

const (
	unmatched status = iota
	absent           // the reply lacks what was to be checked, which fails under must and never alike
	waiting          // for a person
	broken           // no usable answer
	deferred         // needs more effort than is being spent yet
	matched
)

// effort is what deciding a condition takes.
type effort uint8

const (
	free    effort = iota
	process        // a checker
	paid           // the judge
)

// How many characters of a reply a detail quotes, and how long a whole detail is.
const (
	quoteLength  = 120
	detailLength = 600
)

type finding struct {
	status status
	detail string
	fields []FieldResult
}

func found(s status, format string, args ...any) finding {
	return finding{status: s, detail: fmt.Sprintf(format, args...)}
}

func quote(text string) string { return `"` + phrase.Clip(text, quoteLength) + `"` }

// trial is the grading of one reply.
type trial struct {
	*Grader
	ctx     context.Context
	c       *set.Case
	reply   system.Reply
	answers []subject // one for each turn
	written bool      // the reply was written down, and so need not have its earlier answers
	secret  bool      // the reply still has its secrets

	never    bool // the condition at hand is one
	effort   effort
	checkers map[checkerRun]finding
	use      JudgeUse
	stop     error // ends the run
}

// finalState is the case's own if the system returned none.
func (t *trial) finalState() doc.JSON { return cmp.Or(t.reply.State, t.c.State) }

// interrupted returns the finding for a call that failed, and notes a failure that ends the run.
func (t *trial) interrupted(who string, err error) finding {
	if _, fatal := errors.AsType[*system.Fatal](err); fatal {
		t.stop = fmt.Errorf("%s: %w", who, err)
	} else {
		t.stop = t.ctx.Err()
	}
	return found(broken, "%s: %s", who, phrase.Clip(err.Error(), detailLength))
}

// evaluate decides a condition. whole is nil until the turn has been chosen, and
// criterion is that of the any around the condition.
func (t *trial) evaluate(c *set.Condition, whole *subject, criterion string) finding {
	if hollow(c) {
		return found(broken, "the condition checks nothing")
	}
	criterion = cmp.Or(c.Criterion, criterion)
	if whole == nil && t.choosesTurn(c) {
		return t.acrossTurns(c, criterion)
	}
	if whole == nil && c.Kind != set.Any {
		whole = t.last()
	}
	if c.Path == "" && c.Extract == "" {
		return t.match(c, whole, criterion)
	}
	parts, lack := t.narrow(c, whole)
	if len(parts) == 0 {
		if c.Kind == set.Fields {
			lack.fields = t.matchFields(c, &subject{}).fields
		}
		return lack
	}
	var each alternatives
	for _, part := range parts {
		f := t.match(c, part, criterion)
		if f.status == matched || t.stop != nil {
			return f
		}
		each.add(f)
	}
	return each.finding()
}

// match checks a subject, and withholds a finding that rests on a part of the reply that was not seen.
func (t *trial) match(c *set.Condition, s *subject, criterion string) finding {
	f := t.matchKind(c, s, criterion)
	if len(t.reply.Unseen)+t.reply.Unasked == 0 || c.Kind == set.Any || !t.passes(f) {
		return f
	}
	return t.unlessUnseen(c, f)
}

// passes reports whether a finding would let the condition at hand pass.
func (t *trial) passes(f finding) bool {
	return f.status == matched && !t.never || f.status == unmatched && t.never
}

func (t *trial) matchKind(c *set.Condition, s *subject, criterion string) finding {
	switch c.Kind {
	case set.Contains:
		return matchContains(c, s)
	case set.Equals:
		return matchEquals(c, s)
	case set.Regex:
		return t.matchRegex(c, s)
	case set.Number:
		return matchNumber(c, s)
	case set.IsJSON:
		return t.matchJSON(c, s)
	case set.Fields:
		return t.matchFields(c, s)
	case set.Retrieved:
		return matchRetrieved(c, t.reply.Context)
	case set.Tool:
		return t.matchTool(c)
	case set.State:
		return t.matchState(c)
	case set.Expr:
		return t.matchExpr(c, s)
	case set.Checker:
		return t.matchChecker(c, s)
	case set.Any:
		return t.matchAny(c, s, criterion)
	}
	return t.matchJudged(c, s, criterion)
}

func (t *trial) matchAny(c *set.Condition, s *subject, criterion string) finding {
	var each alternatives
	for i := range c.Any {
		f := t.evaluate(&c.Any[i], s, criterion)
		// Which alternative gets tallied would depend on the reply.
		f.fields = nil
		if f.status == matched || t.stop != nil {
			return f
		}
		each.add(f)
	}
	return each.finding()
}

// alternatives joins findings of which none matched.
type alternatives struct {
	greatest finding
	details  []string // the first few
}

func (a *alternatives) add(f finding) {
	const mostShown = 4
	if a.details == nil || f.status > a.greatest.status {
		a.greatest = f
	}
	if len(a.details) < mostShown && !slices.Contains(a.details, f.detail) {
		a.details = append(a.details, f.detail)
	}
}

func (a *alternatives) finding() finding {
	f := a.greatest
	if f.status <= absent {
		f.detail = phrase.Clip(strings.Join(a.details, "; "), detailLength)
	}
	return f
}
