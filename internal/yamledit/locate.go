package yamledit

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// node is a YAML node with the bytes that it covers.
type node struct {
	*yaml.Node
	start, end int // start is before its anchor and tag
	body       int // after them
	entries    []entry
	inFlow     bool // it is inside brackets
}

// entry is a member of a mapping or an item of a list.
type entry struct {
	start int   // of its key or dash
	after int   // just past its colon or dash; 0 if it has none
	key   *node // nil in a list
	value *node
}

func (n *node) isFlow() bool { return n.Style&yaml.FlowStyle != 0 }

func (n *node) isBlockScalar() bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *node) isBlockList() bool { return n.Kind == yaml.SequenceNode && !n.isFlow() }

func (n *node) isEmpty() bool { return n.start == n.end }

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, e := range n.entries {
		if e.key != nil {
			e.key.walk(visit)
		}
		e.value.walk(visit)
	}
}

// locator finds where nodes end, since the parser says only where they start.
// It visits them in the order of the text, so the work is linear.
type locator struct {
	source
	at           int // an offset
	line, column int // the same place, as the parser counts
}

// parse returns the documents between two offsets, less the empty ones.
func (s source) parse(start, end int) ([]*node, error) {
	loader, err := yaml.NewLoader(strings.NewReader(string(s[start:end])))
	if err != nil {
		return nil, err
	}
	l := locator{source: s[:end], at: start, line: 1, column: 1}
	var roots []*node
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && !isOmitted(document.Content[0]) {
			roots = append(roots, l.locate(document.Content[0], 0, false))
		}
	}
}

// isOmitted reports whether a value was left out, as after "key:".
func isOmitted(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Value == "" && y.Style == 0 && y.Anchor == ""
}

// seek returns the offset at which y starts. It only moves forwards.
func (l *locator) seek(y *yaml.Node) int {
	for l.at < len(l.source) && (l.line < y.Line || l.line == y.Line && l.column < y.Column) {
		r, size := utf8.DecodeRuneInString(string(l.source[l.at:]))
		l.at += size
		l.column++
		if isBreak(r) && (r != '\r' || l.byteAt(l.at) != '\n') {
			l.line, l.column = l.line+1, 1
		}
	}
	return l.at
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

// locate places y. A value that was left out lies at from.
func (l *locator) locate(y *yaml.Node, from int, inFlow bool) *node {
	n := &node{Node: y, start: from, body: from, end: from, inFlow: inFlow}
	if isOmitted(y) {
		return n
	}
	n.start = l.seek(y)
	n.body, n.end = l.properties(n)
	switch {
	case y.Kind == yaml.AliasNode:
		n.end = n.start + 1 + len(y.Value)
	case y.Kind != yaml.ScalarNode:
		l.collection(n)
	case y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		n.end = l.quoteEnd(n.body)
	case n.isBlockScalar():
		n.end = l.blockScalarEnd(n)
	case y.Value != "":
		n.end = l.textEnd(n.body, y.Value)
	}
	return n
}

// properties returns where the text after n's anchor and tag starts, and where those end.
func (l *locator) properties(n *node) (body, end int) {
	body, end = n.start, n.start
	for _, has := range []bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} {
		if !has {
			continue
		}
		end = body + 1 + len(n.Anchor)
		if l.byteAt(body) != '&' {
			for end = body; end < len(l.source) && !isSpace(l.source[end]); {
				end++
			}
		}
		body = l.skipSpace(end)
	}
	return body, end
}

func (l *locator) collection(n *node) {
	bracket := l.byteAt(n.body)
	bracketed := n.isFlow() && (bracket == '{' || bracket == '[' && n.Kind == yaml.SequenceNode)
	at := n.body
	if bracketed {
		at++
	}
	for i := 0; i < len(n.Content); i++ {
		e := entry{start: l.skipComma(at)}
		at = e.start
		if n.Kind == yaml.MappingNode {
			e.key = l.locate(n.Content[i], at, n.isFlow())
			i++
			at = e.key.end
			if colon := l.skipSpace(at); l.byteAt(colon) == ':' {
				e.after = colon + 1
			}
		} else if !n.isFlow() {
			e.after = at + 1
		}
		e.value = l.locate(n.Content[i], max(at, e.after), n.isFlow())
		n.entries = append(n.entries, e)
		at = e.value.end
	}
	n.end = at
	if bracketed {
		n.end = min(l.skipComma(at)+1, len(l.source))
	}
}

func (l *locator) quoteEnd(start int) int {
	quote := l.byteAt(start)
	for i := start + 1; i < len(l.source); i++ {
		switch c := l.source[i]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && l.byteAt(i+1) == '\'':
			i++
		case c == quote:
			return i + 1
		}
	}
	return len(l.source)
}

// textEnd finds the end of a scalar without escapes: only its white space differs from its value.
func (l *locator) textEnd(at int, value string) int {
	for i := range len(value) {
		if !isSpace(value[i]) {
			at += strings.IndexByte(string(l.source[at:]), value[i]) + 1
		}
	}
	return at
}

// blockScalarEnd returns the end of the last line that counts towards the value.
func (l *locator) blockScalarEnd(n *node) int {
	last := l.lineEnd(n.body)
	if strings.TrimSpace(n.Value) != "" {
		last = l.lineEnd(l.textEnd(last, n.Value))
	}
	tail := n.Value[len(strings.TrimRight(n.Value, " \t\n")):]
	for range strings.Count(strings.TrimSuffix(tail, "\n"), "\n") {
		if next := l.nextLine(last); next < len(l.source) && isBlank(l.lineAt(next)) {
			last = l.lineEnd(next)
		}
	}
	return last
}
