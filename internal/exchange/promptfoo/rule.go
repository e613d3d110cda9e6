package promptfoo

import (
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/set"
)

// rule is what assertions demand, as a formula: one condition, or all or any of
// some rules. The zero rule always holds.
type rule struct {
	condition condition.Condition
	parts     []rule
	any       bool
	negated   bool
}

func conditionRule(c condition.Condition) rule { return rule{condition: c} }

func patternRule(pattern string) rule { return conditionRule(exchange.Pattern(pattern)) }

func exprRule(expr string) rule {
	return conditionRule(condition.Condition{Kind: condition.Expr, Text: expr})
}

func allOf(parts []rule) rule {
	if len(parts) == 1 {
		return parts[0]
	}
	return rule{parts: parts}
}

func anyOf(parts []rule) rule {
	r := allOf(parts)
	r.any = r.any || len(parts) != 1
	return r
}

func (r rule) negatedIf(negate bool) rule {
	r.negated = r.negated != negate
	return r
}

// addTo gives the case conditions that pass exactly when the rule holds, and
// reports whether there are such conditions.
func (r rule) addTo(c *set.Case) bool {
	if r.condition.Kind == "" && r.any == r.negated { // all of them, or none of them
		ok := true
		for _, part := range r.parts {
			ok = part.negatedIf(r.negated).addTo(c) && ok
		}
		return ok
	}
	condition, ok := r.negatedIf(r.negated).single()
	switch {
	case !ok:
	case r.negated:
		c.Never = append(c.Never, condition)
	default:
		c.Must = append(c.Must, condition)
	}
	return ok
}

// single returns the rule as one condition.
func (r rule) single() (condition.Condition, bool) {
	if r.condition.Kind != "" && !r.negated {
		return r.condition, true
	}
	if r.any && !r.negated && len(r.parts) > 0 {
		either := condition.Condition{Kind: condition.Any}
		for _, part := range r.parts {
			alternative, ok := part.single()
			if !ok {
				return either, false
			}
			either.Any = append(either.Any, alternative)
		}
		return either, true
	}
	expr, ok := r.expr()
	return exprRule(expr).condition, ok
}

// expr returns the rule as an expression. Judged and JSON conditions have none.
func (r rule) expr() (string, bool) {
	expr, ok := r.positiveExpr()
	if r.negated {
		expr = "not (" + expr + ")"
	}
	return expr, ok
}

func (r rule) positiveExpr() (string, bool) {
	switch c := r.condition; c.Kind {
	case condition.Contains:
		return "output contains " + strconv.Quote(c.Text), true
	case condition.Equals:
		return "output == " + strconv.Quote(c.Text), true
	case condition.Regex:
		return "output matches " + strconv.Quote(c.Text), true
	case condition.Expr:
		return c.Text, true
	case "":
		return r.joinedExpr()
	}
	return "", false
}

func (r rule) joinedExpr() (string, bool) {
	if len(r.parts) == 0 {
		return strconv.FormatBool(!r.any), true
	}
	terms := make([]string, len(r.parts))
	for i, part := range r.parts {
		var ok bool
		if terms[i], ok = part.expr(); !ok {
			return "", false
		}
	}
	operator := " and "
	if r.any {
		operator = " or "
	}
	return "(" + strings.Join(terms, operator) + ")", true
}
