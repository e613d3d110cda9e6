package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/doc"
)

// layout adds and removes the entries of a collection in the way that it is written.
type layout struct {
	*editor
	n      *node
	member bool // the entries have keys
	inline bool // in brackets, and not each on lines of its own
}

func (ed *editor) layoutOf(n *node) layout {
	l := layout{editor: ed, n: n, member: n.Kind == yaml.MappingNode}
	l.inline = n.isFlow() && slices.ContainsFunc(n.entries, ed.sharesLine)
	return l
}

// sharesLine reports whether an entry in brackets has more on its lines than its own comma and comment.
func (s source) sharesLine(e entry) bool {
	if !s.startsLine(e.start) {
		return true
	}
	rest, comma := strings.CutPrefix(strings.TrimLeft(s.lineAt(e.value.end), " \t"), ",")
	return !isBlank(rest) && !isComment(rest) || !comma && s.byteAt(s.skipSpace(e.value.end)) == ','
}

func (l layout) prepend(value *doc.Node) {
	start := l.n.entries[0].start
	if l.inline {
		l.splice(start, start, flow(value)+", ")
		return
	}
	at, column := l.commentsAbove(start), l.column(start)
	if l.n.isFlow() {
		l.splice(at, at, spaces(column)+flow(value)+",\n")
	} else {
		l.splice(at, at, writer{}.entry(value, false, column)+"\n")
	}
}

// add puts values after the entry at i.
func (l layout) add(i int, values []*doc.Node) {
	e := l.n.entries[i]
	if l.inline {
		for _, value := range values {
			l.splice(e.value.end, e.value.end, ", "+flowEntry(value, l.member))
		}
		return
	}
	column := l.column(e.start)
	at := l.commentsBelow(e.value.end, column)
	if l.n.isFlow() && l.byteAt(l.skipSpace(e.value.end)) != ',' {
		l.splice(e.value.end, e.value.end, ",")
	}
	for _, value := range values {
		if l.n.isFlow() {
			l.splice(at, at, spaces(column)+flowEntry(value, l.member)+",\n")
		} else {
			l.splice(at, at, l.writerAt(at, column).entry(value, l.member, column)+"\n")
		}
	}
}

// remove takes out the chosen entries, which are not all of them.
func (l layout) remove(chosen func(i int) bool) {
	entries := l.n.entries
	for i := 0; i < len(entries); i++ {
		from := i
		for ; i < len(entries) && chosen(i); i++ {
			l.markDropped(entries[i].key)
			l.markDropped(entries[i].value)
			if !l.inline {
				l.removeLines(i, i+1 < len(entries) && !chosen(i+1))
			}
		}
		switch {
		case !l.inline || from == i:
		case i < len(entries):
			l.splice(entries[from].start, entries[i].start, "")
		default:
			l.splice(entries[from-1].value.end, entries[i-1].value.end, "")
		}
	}
}

// removeLines takes the comments over a list item with it. Those over a key stay, as they often cover more keys,
// and so do items that are commented out.
func (l layout) removeLines(i int, nextStays bool) {
	e := l.n.entries[i]
	end := l.commentsBelow(e.value.end, l.column(e.start))
	switch {
	case l.startsLine(e.start) && l.member:
		l.splice(l.lineStart(e.start), end, l.commentedOut(i, l.nextLine(e.value.end), end))
	case l.startsLine(e.start):
		start := l.commentsAbove(e.start)
		l.splice(start, end, l.commentedOut(i, start, l.lineStart(e.start)))
	case nextStays && isBlank(string(l.source[end:l.n.entries[i+1].start])):
		l.splice(e.start, l.n.entries[i+1].start, "")
	default:
		l.splice(len(strings.TrimRight(string(l.source[:e.start]), " ")), l.lineEnd(e.value.end), "")
	}
}

// commentedOut returns the lines from start to end that are list items in a comment, to stay where entry i was.
// After a block scalar they move to the entry's column, or they would become part of it.
func (l layout) commentedOut(i, start, end int) string {
	afterBlock := false
	for _, earlier := range l.n.entries[:i] {
		earlier.value.walk(func(n *node) { afterBlock = afterBlock || n.isBlockScalar() })
	}
	var kept strings.Builder
	for line := range strings.Lines(unixLines(string(l.source[start:max(start, end)]))) {
		comment := strings.TrimLeft(line, " \t")
		switch {
		case !strings.HasPrefix(strings.TrimLeft(comment, "# "), "- "):
		case afterBlock:
			kept.WriteString(spaces(l.column(l.n.entries[i].start)) + comment)
		default:
			kept.WriteString(line)
		}
	}
	return kept.String()
}
