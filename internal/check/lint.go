package check

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Lint reports every condition that cannot be checked as written, in the header and
// in the cases whose text is at hand.
func Lint(s *set.Set) set.Problems {
	compiled := newCompiled()
	problems := compiled.lintHeader(&s.Header)
	for _, c := range s.Cases {
		severity := set.Error
		if c.Drawer == set.Inbox {
			severity = set.Warning
		}
		written := c.Written()
		problems = append(problems, compiled.lintCase(s, &written, severity)...)
	}
	return problems
}

// LintConditions is Lint for conditions that are in no file yet. It also reports
// the criteria and checkers that the header lacks.
func LintConditions(h *set.Header, conditions ...[]set.Condition) []error {
	var errs []error
	for _, f := range newCompiled().flaws(conditions...) {
		errs = append(errs, fault.Bad("%s", f.message(true)))
	}
	set.Walk(func(c *set.Condition) {
		if c.Criterion != "" && !h.Rubric.Has(c.Criterion) {
			errs = append(errs, fault.Bad("the rubric has no criterion %q; %s", c.Criterion, fault.Suggest(c.Criterion, h.Rubric.Names())))
		}
		if c.Kind == set.Checker && !h.Checkers.Has(c.Text) {
			errs = append(errs, fault.Bad("there is no checker %q; %s", c.Text, fault.Suggest(c.Text, h.Checkers.Names())))
		}
	}, conditions...)
	return errs
}

// flaw is a fault in a condition. Only its cause may quote the condition.
type flaw struct {
	line      int
	rule      string
	what, fix string
	cause     error
}

func (f flaw) message(quoting bool) string {
	if f.cause == nil || !quoting {
		return f.what + "; " + f.fix
	}
	return f.what + ": " + phrase.Clip(f.cause.Error(), detailLength) + "; " + f.fix
}

func (m *compiled) lintHeader(h *set.Header) set.Problems {
	var problems set.Problems
	for _, f := range m.flaws(h.Must, h.Never) {
		problems = append(problems, set.HeaderProblem(set.Error, f.rule, f.line, "%s", f.message(true)))
	}
	return problems
}

func (m *compiled) lintCase(s *set.Set, c *set.Case, severity set.Severity) set.Problems {
	var problems set.Problems
	for _, f := range append(m.flaws(c.Must, c.Never), turnFlaws(&s.Header, c)...) {
		problems = append(problems, c.Problem(severity, f.rule, f.line, "%s", f.message(!s.Confidential(c))))
	}
	return problems
}

func (m *compiled) flaws(lists ...[]set.Condition) []flaw {
	var flaws []flaw
	set.Walk(func(c *set.Condition) {
		for _, f := range slices.Concat(m.operandFlaws(c), m.selectorFlaws(c), modifierFlaws(c)) {
			f.line = c.Line
			flaws = append(flaws, f)
		}
	}, lists...)
	return flaws
}

func flawIf(cause error, rule, what, fix string) []flaw {
	if cause == nil {
		return nil
	}
	return []flaw{{rule: rule, what: what, fix: fix, cause: cause}}
}

func (m *compiled) operandFlaws(c *set.Condition) []flaw {
	if hollow(c) {
		return []flaw{{rule: "bad-value", what: "the condition checks nothing", fix: "say what to look for"}}
	}
	switch c.Kind {
	case set.Regex:
		return m.regexFlaws("regex", c.Text)
	case set.Number:
		_, err := wantedNumber(c.Text)
		return flawIf(err, "bad-number", "number needs one number", "write it as 1234.5, or use contains for text")
	case set.Expr:
		_, err := m.expressions.get(c.Text)
		return flawIf(err, "bad-expression", "the expression is not valid", "write a test such as json.total > 0")
	case set.IsJSON:
		if c.Value != "" {
			_, err := m.schemas.get(string(c.Value))
			return flawIf(err, "bad-schema", "the JSON Schema is not valid", "write one such as {type: object, required: [total]}, or check values with fields")
		}
	}
	return nil
}

// hollow reports whether a condition that was built in code lacks its operand. One
// that is read from a file cannot.
func hollow(c *set.Condition) bool {
	switch c.Kind {
	case set.Equals, set.IsJSON:
		return false
	case set.Any:
		return len(c.Any) == 0
	case set.Fields, set.State:
		return c.Value.Kind() < doc.List || len(c.Value) <= len("{}")
	case set.Regex:
		return c.Text == ""
	}
	return strings.TrimSpace(c.Text) == "" || !slices.Contains(set.ConditionKinds(), c.Kind)
}

func (m *compiled) selectorFlaws(c *set.Condition) (flaws []flaw) {
	if c.Path != "" {
		_, err := m.paths.get(c.Path)
		flaws = flawIf(err, "bad-path", "the path is not valid JSONPath", `write it as order.items[0], or $["unit-price"] for a key with other signs`)
	}
	if c.Extract != "" {
		flaws = append(flaws, m.regexFlaws("extract", c.Extract)...)
	}
	return flaws
}

func (m *compiled) regexFlaws(key, pattern string) []flaw {
	if strings.Contains(pattern, "\b") {
		return []flaw{{rule: "bad-regex", what: key + ` holds a backspace, which is what \b means inside double quotes`, fix: `use single quotes, or \\b in JSON`}}
	}
	_, err := m.regexes.get(pattern)
	fix := `put \ before a sign that is meant literally, or use contains`
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		err = fmt.Errorf("%s at `%s`", bad.Code, bad.Expr)
		if slices.Contains([]syntax.ErrorCode{syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidEscape}, bad.Code) {
			fix = "Go's syntax has no lookaround or backreferences, so split it into conditions under must and never"
		}
	}
	return flawIf(err, "bad-regex", key+" is not a valid regular expression", fix)
}

func modifierFlaws(c *set.Condition) (flaws []flaw) {
	only := func(used bool, modifier string, kinds ...string) {
		if used && !slices.Contains(kinds, string(c.Kind)) {
			flaws = append(flaws, flaw{rule: "bad-modifier", what: modifier + " has no meaning for " + string(c.Kind),
				fix: "remove it, or put it on one of " + strings.Join(kinds, ", ")})
		}
	}
	onOutput := []string{"contains", "equals", "regex", "number", "json", "fields", "expr", "checker", "any", "judge"}
	only(c.Exact, "exact", "contains", "equals", "retrieved")
	only(c.Tolerance != 0, "tolerance", "number", "fields", "tool", "state")
	only(c.Unordered, "unordered", "fields", "tool", "state")
	only(c.Path != "", "path", onOutput...)
	only(c.Extract != "", "extract", onOutput...)
	only(c.Turn != "", "turn", onOutput...)
	narrowed := c.Turn != "" || c.Path != "" || c.Extract != ""
	if narrowed && hasPart(c, func(part *set.Condition) bool { return part != c && part.Turn != "" }) {
		flaws = append(flaws, flaw{
			rule: "bad-modifier", what: "an alternative has a turn, but its any has already chosen the answer",
			fix: "put turn, path and extract all on the any, or all on its alternatives",
		})
	}
	if c.Tolerance < 0 {
		flaws = append(flaws, flaw{rule: "bad-modifier", what: "tolerance is below zero", fix: "give the largest difference allowed, such as 0.01"})
	}
	return flaws
}

// turnFlaws finds the conditions, set-wide ones too, on a turn that the case does not have.
func turnFlaws(h *set.Header, c *set.Case) (flaws []flaw) {
	if c.Encrypted() || c.VariantOf != "" { // its turns are not at hand
		return nil
	}
	for n, list := range [][]set.Condition{c.Must, c.Never, h.Must, h.Never} {
		set.Walk(func(condition *set.Condition) {
			if condition.Turn.Number() <= len(c.Turns)+1 {
				return
			}
			f := flaw{
				line: condition.Line, rule: "bad-modifier",
				what: "turn is past the case's last", fix: "count from 1, with the input as turn 1",
			}
			if n >= 2 {
				f.line, f.what = c.Line, "the turn of a set-wide condition is past this case's last"
			}
			flaws = append(flaws, f)
		}, list)
	}
	return flaws
}
