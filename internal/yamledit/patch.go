package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/doc"
)

// Patch changes a text that holds one mapping, alone or as the one item of a
// list, where after differs from before. before is how the caller reads the
// text, which may spell it otherwise: one value for a list of one, or a default
// that before leaves out.
func Patch(text string, before, after *doc.Node) (string, error) {
	ed := newEditor(text)
	roots, err := ed.parse(0, len(ed.source))
	if err != nil {
		return "", err
	}
	items := ed.items(roots, true)
	if len(items) != 1 {
		return "", ErrLayout
	}
	items[0].Patch(before, after)
	if err := ed.expandStaleAliases(roots); err != nil {
		return "", err
	}
	return ed.result()
}

// removedLine is the Line of an item that MarkRemoved has marked.
const removedLine = -1

// MarkRemoved tells a patch that the items at those places in a list of before, which may be nil, are not
// changed into others. Without it, new items take the places of the missing ones in order, comments included.
func MarkRemoved(list *doc.Node, places ...int) {
	for _, place := range places {
		if list != nil && place < len(list.Items) {
			list.Items[place].Line = removedLine
		}
	}
}

func same(a, b *doc.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && (a.Text == b.Text || a.Kind == doc.Null) &&
		slices.EqualFunc(a.Items, b.Items, func(x, y doc.Node) bool { return x.Key == y.Key && same(&x, &y) })
}

func membersByKey(n *doc.Node) map[string]*doc.Node {
	members := make(map[string]*doc.Node, len(n.Items))
	for i := range n.Items {
		members[n.Items[i].Key] = &n.Items[i]
	}
	return members
}

// step is what happens to a collection at one of its entries.
type step struct {
	before, after *doc.Node // the entry's change, if it has one
	remove        bool
	add           []*doc.Node // new entries after it
}

// patch changes the value of e. before is nil if the caller reads nothing there.
func (ed *editor) patch(e entry, before, after *doc.Node) {
	n := e.value
	if same(before, after) {
		return
	}
	var first []*doc.Node
	var steps []step
	switch {
	case before == nil || before.Kind != after.Kind || len(n.entries) == 0:
	case n.isFlow() && n.body == n.entries[0].start: // a pair without braces, as in [a: 1]
	case n.Kind == yaml.MappingNode && after.Kind == doc.Mapping && ed.renameKey(n, before, after):
		return
	case n.Kind == yaml.MappingNode && after.Kind == doc.Mapping:
		steps = planMapping(n, before, after)
	case n.Kind == yaml.SequenceNode && after.Kind == doc.List && len(n.entries) == len(before.Items):
		first, steps = planList(before, after)
	}
	keepsAny := slices.ContainsFunc(steps, func(s step) bool { return !s.remove })
	if !keepsAny || len(first) > 0 && !n.isFlow() && !ed.startsLine(n.body) {
		ed.replace(e, after)
		return
	}
	ed.markChanged(n)
	ed.applySteps(n, first, steps)
}

// renameKey writes one key anew where it stands, if that is all the difference.
func (ed *editor) renameKey(n *node, before, after *doc.Node) (done bool) {
	if len(n.entries) != len(before.Items) || len(before.Items) != len(after.Items) {
		return false
	}
	var renamed []int
	for i := range before.Items {
		if !same(&before.Items[i], &after.Items[i]) {
			return false
		} else if before.Items[i].Key != after.Items[i].Key {
			renamed = append(renamed, i)
		}
	}
	if len(renamed) != 1 {
		return false
	}
	e, name := n.entries[renamed[0]], after.Items[renamed[0]].Key
	plain := e.key.Kind == yaml.ScalarNode && e.key.Anchor == "" && e.after != 0 && e.start == e.key.start
	if !plain || e.key.Value != before.Items[renamed[0]].Key || len(name) > longestKey/2 {
		return false
	}
	ed.markChanged(n)
	ed.splice(e.key.start, e.key.end, flow(&doc.Node{Kind: doc.Text, Text: name}))
	return true
}

// planMapping returns nil if the mapping must be written anew.
func planMapping(n *node, before, after *doc.Node) []step {
	was, is := membersByKey(before), membersByKey(after)
	steps := make([]step, len(n.entries))
	place := map[string]int{}
	last := 0
	for i, e := range n.entries {
		key := e.key.Value
		if e.key.Kind != yaml.ScalarNode || e.after == 0 || e.start != e.key.start {
			return nil
		}
		steps[i].remove = was[key] != nil && is[key] == nil
		if !steps[i].remove {
			place[key] = i
			last = i
		}
		if is[key] != nil {
			steps[i].before, steps[i].after = was[key], is[key]
		}
	}
	// A key that is deleted here might come back through a merge key.
	deletes := slices.ContainsFunc(before.Items, func(m doc.Node) bool { return is[m.Key] == nil })
	if _, merges := place["<<"]; merges && (is["<<"] != nil || deletes) {
		return nil
	}
	for i := range after.Items {
		member := &after.Items[i]
		if at, written := place[member.Key]; written {
			last = at
		} else if len(member.Key) > longestKey/2 {
			return nil
		} else if !same(was[member.Key], member) {
			steps[last].add = append(steps[last].add, member)
		}
	}
	return steps
}

// planList keeps the items that are in both lists, and pairs those between them.
func planList(before, after *doc.Node) (first []*doc.Node, steps []step) {
	places := map[doc.JSON][]int{}
	for i := range before.Items {
		if text := before.Items[i].JSON(); before.Items[i].Line != removedLine {
			places[text] = append(places[text], i)
		}
	}
	steps = make([]step, len(before.Items))
	next := 0
	var waiting []*doc.Node // new values since the last item that is kept
	pairUpTo := func(upTo int) {
		for ; next < upTo; next++ {
			if len(waiting) == 0 || before.Items[next].Line == removedLine {
				steps[next].remove = true
				continue
			}
			steps[next] = step{before: &before.Items[next], after: waiting[0]}
			waiting = waiting[1:]
		}
		if next == 0 {
			first = waiting
		} else {
			steps[next-1].add = waiting
		}
		next++
		waiting = nil
	}
	for i := range after.Items {
		candidates := places[after.Items[i].JSON()]
		if at, _ := slices.BinarySearch(candidates, next); at < len(candidates) {
			pairUpTo(candidates[at])
		} else {
			waiting = append(waiting, &after.Items[i])
		}
	}
	pairUpTo(len(steps))
	return first, steps
}

// applySteps puts first before the entries of n, and changes those. At least one step must keep its entry.
func (ed *editor) applySteps(n *node, first []*doc.Node, steps []step) {
	layout := ed.layoutOf(n)
	for _, value := range first {
		layout.prepend(value)
	}
	for i, s := range steps {
		if s.after != nil {
			ed.patch(n.entries[i], s.before, s.after)
		}
		if len(s.add) > 0 {
			layout.add(i, s.add)
		}
	}
	layout.remove(func(i int) bool { return steps[i].remove })
}

// replace writes a value anew, in the quotes or brackets that the old one had.
func (ed *editor) replace(e entry, value *doc.Node) {
	n := e.value
	ed.markDropped(n)
	quotes := n.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	gap := ""
	if n.isEmpty() {
		gap = " "
	}
	switch {
	case quotes != 0 && value.Kind == doc.Text:
		ed.splice(n.start, n.end, quoted(value.Text, quotes))
	case n.inFlow || n.isFlow() && len(n.entries) > 0:
		ed.splice(n.start, n.end, gap+flow(value))
	case e.after == 0:
		ed.splice(n.start, n.end, ed.innerComments(n)+strings.TrimSuffix(asDocument(Render(value)), "\n"))
	default:
		ed.replaceBlock(e, value)
	}
}

func (ed *editor) replaceBlock(e entry, value *doc.Node) {
	n := e.value
	column := ed.column(e.start)
	text := ed.writerAt(ed.nextLine(n.end), column).value(value, e.key != nil, column)
	head, rest, multiline := strings.Cut(text, "\n")
	if !multiline && !n.isEmpty() && ed.lineEnd(e.after) >= n.end && !n.isBlockScalar() {
		ed.splice(n.start, n.end, head[1:])
		return
	}
	// The comments of the old value move to the entry's first line.
	comments := ed.comments(e.after, n.start) + ed.innerComments(n) + ed.comments(n.end, ed.lineEnd(n.end))
	if comments != "" {
		head += " " + strings.ReplaceAll(strings.TrimSuffix(comments, "\n"), "\n", " ")
	}
	if multiline {
		head += "\n" + rest
	}
	ed.splice(e.after, ed.lineEnd(n.end), head)
}

// innerComments returns the comments between the start and the end of n.
func (s source) innerComments(n *node) string {
	var b strings.Builder
	at := n.start
	n.walk(func(leaf *node) {
		if leaf.Kind == yaml.ScalarNode || leaf.Kind == yaml.AliasNode {
			b.WriteString(s.comments(at, leaf.start))
			if leaf.isBlockScalar() {
				b.WriteString(s.comments(leaf.body, s.lineEnd(leaf.body)))
			}
			at = leaf.end
		}
	})
	return b.String() + s.comments(at, n.end)
}
