package condition

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// Expr matches a trial of which the expression is true. expr_patch.go rewrites the expression so that
// it runs under the guard of expr_guard.go.
const Expr Kind = "expr"

var exprKind = definition{
	name:  Expr,
	takes: modifiersTaken{selectors: true},
	description: "This expression is true. It may use output, json, input, state, " +
		"tool_calls, context, latency_ms and cost.",
	lint: func(c *Condition) []Flaw {
		_, err := expressions.get(c.Text)
		return flawIf(err, "bad-expression", "the expression is not valid", "write a test such as json.total > 0")
	},
	words:    func(c Condition) string { return "Meets the formula " + c.Text },
	reads:    readsOfExpr,
	match:    matchExpr,
	seesList: true,
}

func readsOfExpr(c *Condition) Reading {
	e, err := expressions.get(c.Text)
	if err != nil {
		return Reading{Answer: true}
	}
	return e.reads(c.Text)
}

func (e *expression) reads(text string) Reading {
	calls := e.uses["tool_calls"]
	return Reading{
		Answer: e.uses["output"] || e.uses["json"], Context: e.uses["context"], State: e.uses["state"],
		Calls: calls, CallContent: calls, AllArguments: calls && strings.Contains(text, "args"),
	}
}

// scope is all that an expression can see. None of its types has an exported
// method, which an expression could call.
type scope struct {
	Output     string      `expr:"output"`
	JSON       any         `expr:"json"`
	Input      any         `expr:"input"`
	State      any         `expr:"state"`
	ToolCalls  []scopeCall `expr:"tool_calls"`
	Context    []Passage   `expr:"context"`
	LatencyMS  float64     `expr:"latency_ms"`
	Cost       float64     `expr:"cost"`
	Turns      int         `expr:"turns"`
	OutOfTurns bool        `expr:"out_of_turns"`
	Guard      *guard      `expr:"$guard"`
}

type scopeCall struct {
	Name   string `expr:"name"`
	Args   any    `expr:"args"`
	Result any    `expr:"result"`
}

func scopeNames() []string {
	return []string{
		"output", "json", "input", "state", "tool_calls", "context", "latency_ms", "cost", "turns", "out_of_turns",
	}
}

type expression struct {
	guarded func() (*vm.Program, error) // compiled when first run
	uses    map[string]bool             // the names in it
}

var expressions = memo[*expression]{
	compile: func(text string) (*expression, error) { return compileExpression(text, expr.AsBool()) },
}

// compileExpression checks names and types on the expression as written, since the
// guards that it runs with hide the types.
func compileExpression(text string, result ...expr.Option) (*expression, error) {
	// The clock would make a verdict unrepeatable, and time zones are read from files.
	options := func(more ...expr.Option) []expr.Option {
		return append(more, expr.Env(scope{}), expr.Optimize(false),
			expr.DisableBuiltin("now"), expr.DisableBuiltin("timezone"))
	}
	survey := newSurvey()
	if _, err := expr.Compile(text, options(append(result, expr.Patch(survey))...)...); err != nil {
		return nil, explainCompile(err)
	}
	if survey.uses["$env"] || survey.uses[guardName] {
		return nil, errors.New("names that start with $ are not available")
	}
	guarded := sync.OnceValues(func() (*vm.Program, error) { return expr.Compile(text, options(guardOptions()...)...) })
	return &expression{guarded, survey.uses}, nil
}

func explainCompile(err error) error {
	message := messageOf(err)
	if name, ok := strings.CutPrefix(message, "unknown name "); ok {
		return fmt.Errorf("%s (%s)", message, fault.Suggest(name, scopeNames()))
	}
	if kind, ok := strings.CutPrefix(message, "expected bool, but got "); ok {
		return fmt.Errorf("it gives %s, not true or false", kind)
	}
	return errors.New(message)
}

// messageOf words an error of the library without Go's names for types.
func messageOf(err error) string {
	message := err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = located.Message
	}
	return strings.NewReplacer(
		"type condition.scopeCall", "a tool call (name, args, result)", "condition.scopeCall", "tool call",
		"type condition.Passage", "a passage (id, text)", "condition.Passage", "passage",
		"interface {}", "any",
	).Replace(message)
}

func matchExpr(t *Trial, c *Condition, s *Subject) Finding {
	e, err := expressions.get(c.Text)
	if err != nil {
		return Found(Broken, "expr: %v", err)
	}
	result, compared, stopped := t.run(e, s)
	holds, isBool := result.(bool)
	switch {
	case stopped != nil:
		return *stopped
	case !isBool:
		return Found(Absent, "the expression gives %s, not true or false", showValue(result))
	}
	return MatchedIf(holds, Clip(cmp.Or(compared, "it is "+strconv.FormatBool(holds))))
}

// run returns an expression's value and the values that it compared, or else why it has none.
func (t *Trial) run(e *expression, s *Subject) (result any, compared string, stopped *Finding) {
	program, err := e.guarded()
	if err != nil {
		return nil, "", new(Found(Broken, "expr: %v", explainCompile(err)))
	}
	scope := t.scope(e.uses, s)
	result, err = (&vm.VM{MemoryBudget: mostElements}).Run(program, scope)
	switch {
	case scope.Guard.stopped != nil:
		return nil, "", scope.Guard.stopped
	case err != nil && strings.Contains(err.Error(), "memory budget exceeded"):
		return nil, "", new(overBudget())
	case err != nil:
		return nil, "", new(Found(Absent, "the expression does not apply to this reply: %s", Clip(messageOf(err))))
	}
	return result, strings.Join(scope.Guard.seen, "; "), nil
}

// scope converts only what the expression uses.
func (t *Trial) scope(uses map[string]bool, s *Subject) scope {
	lacks := map[string]Finding{}
	v := scope{Output: s.Text, Context: t.Context, LatencyMS: t.LatencyMS, Guard: &guard{lacks: lacks}}
	read := func(name string, j doc.JSON) any {
		if j == "" {
			return nil
		}
		node, err := parse(j)
		if err != nil {
			lacks[name] = unreadable(fmt.Errorf("%s cannot be read (%w)", name, err))
			return nil
		}
		return nodeValue(node)
	}
	if uses["json"] {
		if node, err := s.JSON(); err != nil {
			lacks["json"] = unreadable(err)
		} else {
			v.JSON = nodeValue(node)
		}
	}
	if uses["input"] {
		v.Input = read("input", t.Input)
	}
	if uses["state"] {
		v.State = read("state", t.FinalState())
		if t.FinalState().Kind() == doc.Null {
			lacks["state"] = Found(Absent, "neither the reply nor the case has a state")
		}
	}
	if uses["tool_calls"] {
		for _, call := range t.ToolCalls {
			args, result := read("tool_calls", call.Arguments()), read("tool_calls", call.Result)
			v.ToolCalls = append(v.ToolCalls, scopeCall{call.Name, args, result})
		}
	}
	if t.Cost != nil {
		v.Cost = *t.Cost
	} else {
		lacks["cost"] = Found(Broken, "the reply's cost is unknown; give the system a price, or have it report cost")
	}
	v.Turns = t.Turns
	if t.OutOfTurns != nil {
		v.OutOfTurns = *t.OutOfTurns
	} else {
		lacks["out_of_turns"] = Found(Broken, "the reply does not say how the simulated user ended")
	}
	if t.LatencyMS == 0 {
		lacks["latency_ms"] = Found(Broken, "the reply's latency is unknown; record latency_ms with it")
	}
	return v
}

// nodeValue converts JSON for an expression. A whole number too long for 64 bits
// becomes its digits as text, since a float would equal its neighbours.
func nodeValue(n *doc.Node) any {
	switch n.Kind {
	case doc.Null:
		return nil
	case doc.Bool:
		return n.Text == "true"
	case doc.Number:
		if whole, err := strconv.Atoi(n.Text); err == nil {
			return whole
		}
		if value, err := strconv.ParseFloat(n.Text, 64); err == nil && strings.ContainsAny(n.Text, ".eE") {
			return value
		}
	case doc.List:
		items := make([]any, len(n.Items))
		for i := range n.Items {
			items[i] = nodeValue(&n.Items[i])
		}
		return items
	case doc.Mapping:
		members := make(map[string]any, len(n.Items))
		for i := range n.Items {
			members[n.Items[i].Key] = nodeValue(&n.Items[i])
		}
		return members
	}
	return n.Text
}

// formulas are the expressions of scores, which may give a number.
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
