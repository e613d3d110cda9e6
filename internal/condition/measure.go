package condition

import (
	"errors"
	"fmt"
	"strings"
)

var formulas = memo[*expression]{compile: func(text string) (*expression, error) { return compileExpression(text) }}

// FormulaReads returns what the expression of a score reads, or why it is not valid.
func FormulaReads(text string) (Reading, error) {
	e, err := formulas.get(text)
	if err != nil {
		return Reading{}, err
	}
	return e.reads(text), nil
}

// Calculate returns the number that the expression of a score gives for a trial. True is 1 and false is 0.
func (t *Trial) Calculate(formula string, s *Subject) (float64, error) {
	e, err := formulas.get(formula)
	if err != nil {
		return 0, err
	}
	result, _, stopped := t.run(e, s)
	if stopped != nil {
		return 0, errors.New(stopped.Detail)
	}
	switch result := result.(type) {
	case float64:
		return result, nil
	case int:
		return float64(result), nil
	case bool:
		if result {
			return 1, nil
		}
		return 0, nil
	}
	return 0, fmt.Errorf("the expression gives %s, not a number", showValue(result))
}

// ClassKey returns the form in which two spellings of one class are equal.
func ClassKey(name string) string { return strings.TrimSpace(fold(name)) }

// Predicted returns the ClassKey of what an answer gives where an equals condition looks.
// It is "" if there is nothing, or no one thing, or only a spelling that the condition refuses.
func (t *Trial) Predicted(c *Condition, s *Subject) string {
	parts, _ := t.Narrow(c, s)
	for _, part := range parts {
		if t.Match(c, part).Status == Matched {
			return ClassKey(c.Text)
		}
	}
	if len(parts) != 1 || ClassKey(parts[0].Text) == ClassKey(c.Text) {
		return ""
	}
	return ClassKey(parts[0].Text)
}
