package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/doc"
)

// editor collects the splices to one text.
type editor struct {
	source
	lineBreak       string
	splices         []splice
	changed         map[*yaml.Node]bool // anchored nodes that no longer have their value
	droppedAliases  map[*node]bool      // aliases that were removed or written over
	lackedLastBreak bool                // the text lacked its last line break
}

// newEditor ends the text's last line, so that no edit has to.
func newEditor(text string) *editor {
	s := source(text)
	ed := &editor{source: s, lineBreak: s.lineBreak(), changed: map[*yaml.Node]bool{}, droppedAliases: map[*node]bool{}}
	ed.lackedLastBreak = text != "" && text[len(text)-1] != '\n'
	if ed.lackedLastBreak {
		ed.source = s.stripLastScalar() + source(ed.lineBreak)
	}
	return ed
}

// stripLastScalar keeps a block scalar that runs to the end of the text from gaining a line break.
func (s source) stripLastScalar() source {
	if !strings.ContainsAny(string(s), "|>") {
		return s
	}
	roots, _ := s.parse(0, len(s))
	if len(roots) == 0 {
		return s
	}
	last := roots[len(roots)-1]
	for len(last.entries) > 0 {
		last = last.entries[len(last.entries)-1].value
	}
	if !last.isBlockScalar() || strings.HasSuffix(last.Value, "\n") {
		return s
	}
	header := strings.Fields(s.lineAt(last.body))[0]
	return s[:last.body] + source(strings.NewReplacer("+", "", "-", "").Replace(header)) + "-" + s[last.body+len(header):]
}

func (ed *editor) splice(start, end int, text string) {
	ed.splices = append(ed.splices, splice{start, end, text})
}

func (ed *editor) markChanged(n *node) {
	if n.Anchor != "" {
		ed.changed[n.Node] = true
	}
}

// markDropped records that n's text is removed or written over.
func (ed *editor) markDropped(n *node) {
	if n == nil {
		return
	}
	n.walk(func(inner *node) {
		ed.markChanged(inner)
		if inner.Kind == yaml.AliasNode {
			ed.droppedAliases[inner] = true
		}
	})
}

// expandStaleAliases writes out the aliases to what has changed, so that they keep their values.
func (ed *editor) expandStaleAliases(roots []*node) error {
	stale := func(alias *node) bool { return ed.changed[alias.Alias] && !ed.droppedAliases[alias] }
	for _, root := range roots {
		splices, err := ed.expandAliases(root, stale)
		if err != nil {
			return err
		}
		ed.splices = append(ed.splices, splices...)
	}
	return nil
}

// expandAliases returns the splices that put the chosen aliases' values in their place.
func (s source) expandAliases(root *node, chosen func(alias *node) bool) (splices []splice, err error) {
	root.walk(func(n *node) {
		if n.Kind == yaml.AliasNode && err == nil && chosen(n) {
			var value doc.Node
			value, err = doc.FromYAML(n.Node, len(s))
			splices = append(splices, splice{n.start, n.end, flow(&value)})
		}
	})
	return splices, err
}

// result returns the edited text. If it lacked its last line break and no edit reached that line, it still does.
func (ed *editor) result() (string, error) {
	text, err := ed.apply(ed.splices, 0, len(ed.source), ed.lineBreak)
	last := ed.lineStart(max(len(ed.source)-1, 0))
	if ed.lackedLastBreak && !slices.ContainsFunc(ed.splices, func(sp splice) bool { return sp.end >= last }) {
		text = strings.TrimSuffix(text, ed.lineBreak)
	}
	return text, err
}

// writerAt returns the writer for an entry at that column, which the line at next will follow. A block scalar would
// swallow that line if it is indented further.
func (ed *editor) writerAt(next, column int) writer {
	for ; next < len(ed.source); next = ed.nextLine(next) {
		line := ed.lineAt(next)
		if strings.HasPrefix(line[indentOf(line):], "\t") || indentOf(line) > column {
			return writer{oneLine: true}
		}
		if !isBlank(line) {
			break
		}
	}
	return writer{}
}
