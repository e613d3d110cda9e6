package condition

import (
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"

	"github.com/goldset/goldset/internal/phrase"
)

func guardOptions() []expr.Option {
	survey := newSurvey()
	options := []expr.Option{expr.Patch(survey), expr.Patch(patcher{survey})}
	for name, method := range map[string]func(*guard, string, ...any) (any, error){
		"$name": (*guard).name, "$optional": (*guard).optional, "$member": (*guard).member,
		"$spend": (*guard).spend, "$decode": (*guard).decode, "$note": (*guard).note,
	} {
		options = append(options, expr.Function(name, func(args ...any) (any, error) {
			return method(args[0].(*guard), args[1].(string), args[2:]...)
		}))
	}
	return options
}

// survey reads an expression before it is rewritten.
type survey struct {
	uses     map[string]bool
	optional map[ast.Node]bool   // its author allowed for it to be missing, with ?. or ??
	compared map[ast.Node]string // the source of what is worth showing in a detail
	owner    map[ast.Node]string // the source of what a member is read from
}

func newSurvey() *survey {
	return &survey{map[string]bool{}, map[ast.Node]bool{}, map[ast.Node]string{}, map[ast.Node]string{}}
}

// Visit implements ast.Visitor.
func (s *survey) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		s.uses[n.Value] = true
	case *ast.MemberNode:
		s.owner[n] = sourceOf(n.Node)
	case *ast.ChainNode:
		for link, ok := n.Node.(*ast.MemberNode); ok; link, ok = link.Node.(*ast.MemberNode) {
			s.optional[link] = true
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "??":
			s.optional[n.Left] = true
		case "==", "!=", "<", ">", "<=", ">=", "in", "contains", "matches", "startsWith", "endsWith":
			s.compare(n.Left)
			s.compare(n.Right)
		}
	}
}

func (s *survey) compare(side ast.Node) {
	switch side.(type) {
	case *ast.IdentifierNode, *ast.MemberNode, *ast.BuiltinNode, *ast.BinaryNode:
		s.compared[side] = sourceOf(side)
	}
}

func sourceOf(n ast.Node) string { return phrase.Clip(n.String(), quoteLength) }

// patcher routes reads and allocations through the guard.
type patcher struct{ *survey }

// Visit implements ast.Visitor.
func (p patcher) Visit(node *ast.Node) {
	written := *node
	switch n := written.(type) {
	case *ast.IdentifierNode:
		if !slices.Contains(scopeNames(), n.Value) {
			break
		}
		if p.optional[n] {
			*node = guarded("$optional", n.Value, n)
		} else {
			*node = guarded("$name", n.Value, n)
		}
	case *ast.MemberNode:
		if !p.optional[n] && !n.Optional && !n.Method {
			*node = guarded("$member", p.owner[n], n.Node, n.Property)
		}
	case *ast.PredicateNode:
		n.Node = guarded("$spend", "", n.Node)
	case *ast.BuiltinNode:
		if n.Name == "fromJSON" {
			*node = guarded("$decode", "the argument of fromJSON", n.Arguments...)
		} else {
			*node = guarded("$spend", "", n)
		}
	case *ast.BinaryNode:
		if n.Operator == "+" {
			*node = guarded("$spend", "", n)
		}
	}
	if source, ok := p.compared[written]; ok {
		*node = guarded("$note", source, *node)
	}
}

func guarded(function, source string, args ...ast.Node) ast.Node {
	return &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: function},
		Arguments: append([]ast.Node{&ast.IdentifierNode{Value: guardName}, &ast.StringNode{Value: source}}, args...),
	}
}
