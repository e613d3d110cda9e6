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
	ctx    context.Context
	c      *set.Case
	reply  system.Reply
	output subject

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

// evaluate decides a condition. criterion is that of the any around it.
func (t *trial) evaluate(c *set.Condition, whole *subject, criterion string) finding {
	if hollow(c) {
		return found(broken, "the condition checks nothing")
	}
	criterion = cmp.Or(c.Criterion, criterion)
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
	findings := make([]finding, 0, len(parts))
	for _, part := range parts {
		f := t.match(c, part, criterion)
		if f.status == matched || t.stop != nil {
			return f
		}
		findings = append(findings, f)
	}
	return combine(findings)
}

func (t *trial) match(c *set.Condition, s *subject, criterion string) finding {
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
	findings := make([]finding, len(c.Any))
	for i := range c.Any {
		findings[i] = t.evaluate(&c.Any[i], s, criterion)
		// Which alternative gets tallied would depend on the reply.
		findings[i].fields = nil
		if findings[i].status == matched || t.stop != nil {
			return findings[i]
		}
	}
	return combine(findings)
}

// combine joins the findings of alternatives of which none matched.
func combine(findings []finding) finding {
	const mostShown = 4
	whole := slices.MaxFunc(findings, func(a, b finding) int { return cmp.Compare(a.status, b.status) })
	if whole.status > absent {
		return whole
	}
	var details []string
	for _, f := range findings {
		if len(details) < mostShown && !slices.Contains(details, f.detail) {
			details = append(details, f.detail)
		}
	}
	whole.detail = phrase.Clip(strings.Join(details, "; "), detailLength)
	return whole
}
