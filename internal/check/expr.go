package check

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
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// scope is all that an expression can see. None of its types has an exported
// method, which an expression could call.
type scope struct {
	Output    string         `expr:"output"`
	JSON      any            `expr:"json"`
	Input     any            `expr:"input"`
	State     any            `expr:"state"`
	ToolCalls []scopeCall    `expr:"tool_calls"`
	Context   []scopePassage `expr:"context"`
	LatencyMS float64        `expr:"latency_ms"`
	Cost      float64        `expr:"cost"`
	Guard     *guard         `expr:"$guard"`
}

type scopeCall struct {
	Name   string `expr:"name"`
	Args   any    `expr:"args"`
	Result any    `expr:"result"`
}

type scopePassage struct {
	ID   string `expr:"id"`
	Text string `expr:"text"`
}

func scopeNames() []string {
	return []string{"output", "json", "input", "state", "tool_calls", "context", "latency_ms", "cost"}
}

type expression struct {
	guarded func() (*vm.Program, error) // compiled when first run
	uses    map[string]bool
}

// compileExpression checks names and types on the expression as written, since the
// guards that it runs with hide the types.
func compileExpression(text string) (*expression, error) {
	// The clock would make a verdict unrepeatable, and time zones are read from files.
	options := func(more ...expr.Option) []expr.Option {
		return append(more, expr.Env(scope{}), expr.Optimize(false), expr.DisableBuiltin("now"), expr.DisableBuiltin("timezone"))
	}
	survey := newSurvey()
	if _, err := expr.Compile(text, options(expr.AsBool(), expr.Patch(survey))...); err != nil {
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

func messageOf(err error) string {
	message := err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = located.Message
	}
	return strings.NewReplacer("type check.scopeCall", "a tool call (name, args, result)", "type check.scopePassage", "a passage (id, text)",
		"check.scopeCall", "tool call", "check.scopePassage", "passage", "interface {}", "any").Replace(message)
}

func (t *trial) matchExpr(c *set.Condition, s *subject) finding {
	e, err := t.compiled.expressions.get(c.Text)
	if err != nil {
		return found(broken, "expr: %v", err)
	}
	program, err := e.guarded()
	if err != nil {
		return found(broken, "expr: %v", explainCompile(err))
	}
	scope := t.scope(e.uses, s)
	result, err := (&vm.VM{MemoryBudget: mostElements}).Run(program, scope)
	holds, isBool := result.(bool)
	switch {
	case scope.Guard.stopped != nil:
		return *scope.Guard.stopped
	case err != nil && strings.Contains(err.Error(), "memory budget exceeded"):
		return overBudget()
	case err != nil:
		return found(absent, "the expression does not apply to this reply: %s", phrase.Clip(messageOf(err), detailLength))
	case !isBool:
		return found(absent, "the expression gives %s, not true or false", showValue(result))
	}
	f := finding{detail: phrase.Clip(cmp.Or(strings.Join(scope.Guard.seen, "; "), "it is "+strconv.FormatBool(holds)), detailLength)}
	if holds {
		f.status = matched
	}
	return f
}

// scope converts only what the expression uses.
func (t *trial) scope(uses map[string]bool, s *subject) scope {
	lacks := map[string]finding{}
	v := scope{Output: s.text, LatencyMS: t.reply.LatencyMS, Guard: &guard{lacks: lacks}}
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
		if node, err := s.json(); err != nil {
			lacks["json"] = unreadable(err)
		} else {
			v.JSON = nodeValue(node)
		}
	}
	if uses["input"] {
		v.Input = read("input", t.c.Input)
	}
	if uses["state"] {
		v.State = read("state", t.finalState())
		if t.finalState().Kind() == doc.Null {
			lacks["state"] = found(absent, "neither the reply nor the case has a state")
		}
	}
	if uses["tool_calls"] {
		for _, call := range t.reply.ToolCalls {
			args, result := read("tool_calls", arguments(call.Args)), read("tool_calls", call.Result)
			v.ToolCalls = append(v.ToolCalls, scopeCall{call.Name, args, result})
		}
	}
	for _, passage := range t.reply.Context {
		v.Context = append(v.Context, scopePassage(passage))
	}
	if t.reply.Cost != nil {
		v.Cost = *t.reply.Cost
	} else {
		lacks["cost"] = found(broken, "the reply's cost is unknown; give the system a price, or have it report cost")
	}
	if t.reply.LatencyMS == 0 {
		lacks["latency_ms"] = found(broken, "the reply's latency is unknown; record latency_ms with it")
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
