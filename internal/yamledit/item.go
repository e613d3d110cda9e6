package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/doc"
)

// Editable is an item of a YAML or JSONL file. Its text, as Text returns it and Replace takes it, stands
// alone: a line of JSON, or an item of a block list in the first column, with its comments and \n for line breaks.
type Editable interface {
	// IncludeLooseComments makes the comments that blank lines set apart from the item part of its text.
	IncludeLooseComments()
	Text() (string, error)
	// Patch changes the item as the function Patch does.
	Patch(before, after *doc.Node)
	// Replace puts another item's text in this one's place. If that cannot stand there it does nothing, and says so.
	Replace(text string) (ok bool)
	Remove()
}

// Item is an item of a YAML file of lists, or a document that is no list.
type Item struct {
	ed      *editor
	list    *node // nil for a document
	index   int   // in list
	entry   entry
	first   bool // it is the first of its file or document
	loose   bool // the comments that stand apart around it count as its own
	removed bool
}

func (ed *editor) items(roots []*node, startsFile bool) []*Item {
	var items []*Item
	for r, root := range roots {
		if root.Kind != yaml.SequenceNode {
			items = append(items, &Item{ed: ed, entry: entry{start: root.start, value: root}, first: true})
			continue
		}
		for i, e := range root.entries {
			first := i == 0 && (startsFile || r > 0)
			items = append(items, &Item{ed: ed, list: root, index: i, entry: e, first: first})
		}
	}
	return items
}

// Field returns the text of a member of the item, or "".
func (it *Item) Field(key string) string {
	for _, e := range it.entry.value.entries {
		if e.key != nil && e.key.Value == key && e.value.Kind == yaml.ScalarNode {
			return e.value.Value
		}
	}
	value, _ := doc.FromYAML(it.entry.value.Node, len(it.ed.source))
	if member := value.Get(key); member != nil {
		return member.Text
	}
	return ""
}

// Patch implements Editable.
func (it *Item) Patch(before, after *doc.Node) { it.ed.patch(it.entry, before, after) }

// IncludeLooseComments takes in what follows the item, and for the first one also what comes before it.
func (it *Item) IncludeLooseComments() { it.loose = true }

func (it *Item) inFlow() bool { return it.list != nil && it.list.isFlow() }

// span returns the lines that hold the item and its comments.
func (it *Item) span() (start, end int) {
	s, e := it.ed.source, it.entry
	start, end = e.start, s.nextLine(e.value.end)
	if s.startsLine(start) {
		start, end = s.commentsAbove(start), s.commentsBelow(e.value.end, s.column(start))
	}
	if !it.loose && it.list != nil {
		return start, end
	}
	next := s.skipSpace(end)
	if it.list != nil && s.byteAt(next) == '-' && !strings.HasPrefix(string(s[next:]), "---") {
		end = max(end, s.commentsAbove(next)) // the next item keeps the comments directly over it
	} else {
		end = max(end, s.lineStart(next))
	}
	for it.loose && it.first && start > 0 && s[start-1] == '\n' {
		line := s.lineAt(s.lineStart(start - 1))
		if !isBlank(line) && !isComment(line) || isModeline(line) {
			break
		}
		start = s.lineStart(start - 1)
	}
	return start, end
}

// Text returns the item's text, with the values of the aliases to other items written out.
func (it *Item) Text() (string, error) {
	s, n := it.ed.source, it.entry.value
	var own map[*yaml.Node]bool
	splices, err := s.expandAliases(n, func(alias *node) bool {
		if own == nil {
			own = map[*yaml.Node]bool{}
			n.walk(func(inner *node) { own[inner.Node] = true })
		}
		return !own[alias.Alias]
	})
	if err != nil {
		return "", err
	}
	if it.inFlow() {
		text, err := s.apply(splices, n.start, n.end, "\n")
		return it.flowComments() + "- " + indented(unixLines(text), 2)[2:] + "\n", err
	}
	start, end := it.span()
	text, err := s.apply(splices, start, end, "\n")
	if err != nil {
		return "", err
	}
	text = unixLines(text)
	if s.startsLine(it.entry.start) {
		text = indented(text, -s.column(it.entry.start))
	}
	if it.list == nil {
		at := source(text).skipSpace(0)
		text = text[:at] + "- " + indented(text[at:], 2)[2:]
	}
	return text, nil
}

// flowComments returns the comments on the lines before an item in brackets, and on its own last line.
func (it *Item) flowComments() string {
	s := it.ed.source
	entries := it.list.entries
	from, to := it.list.body, it.list.end
	if it.index > 0 {
		from = entries[it.index-1].value.end
		from += len(s[from:it.entry.start].lineAt(0))
	}
	end := it.entry.value.end
	if it.index+1 < len(entries) {
		to = end + len(s[end:entries[it.index+1].start].lineAt(0))
	}
	return s.comments(from, it.entry.start) + s.comments(end, to)
}

// asDocument turns an item's text into that of its value alone.
func asDocument(text string) string {
	s := source(text)
	dash := s.skipSpace(0)
	value := s.skipSpace(dash + 1)
	return text[:dash] + s.comments(dash, value) + indented(text[value:], -s.column(value))
}

// Replace implements Editable. An item in brackets cannot be replaced.
func (it *Item) Replace(text string) bool {
	if it.inFlow() || !it.ed.startsLine(it.entry.start) {
		return false
	}
	if it.list == nil {
		text = asDocument(text)
	}
	start, end := it.span()
	it.ed.markDropped(it.entry.value)
	it.ed.splice(start, end, indented(text, it.ed.column(it.entry.start)))
	return true
}

// Remove takes the item out, with its comments and the gap after it.
func (it *Item) Remove() {
	ed := it.ed
	it.removed = true
	ed.markDropped(it.entry.value)
	if it.inFlow() {
		return
	}
	start, end := it.span()
	if it.list == nil {
		start, end = ed.withMarker(start, end)
	}
	if it.first || start == 0 || isBlank(ed.lineAt(ed.lineStart(start-1))) {
		end = ed.pastBlanks(end)
	}
	ed.splice(start, end, "")
}

// withMarker widens a document's lines by the --- before it, or else by the one after it.
func (s source) withMarker(start, end int) (int, int) {
	isMarker := func(at int) bool { return strings.TrimSpace(s.lineAt(at)) == "---" }
	if start > 0 && isMarker(s.lineStart(start-1)) {
		return s.lineStart(start - 1), end
	}
	if isMarker(end) {
		return start, s.nextLine(end)
	}
	return start, end
}

// Comments returns the comments of a YAML text, one a line, less notes to editors.
func Comments(text string) string {
	if !strings.Contains(text, "#") {
		return ""
	}
	s := source(text)
	roots, _ := s.parse(0, len(s))
	var all, kept strings.Builder
	at := 0
	for _, root := range roots {
		all.WriteString(s.comments(at, root.start) + s.innerComments(root))
		at = root.end
	}
	for line := range strings.Lines(all.String() + s.comments(at, len(s))) {
		if !isModeline(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// Trim returns an item's text without the blank lines around it.
func Trim(text string) string {
	return string(source(text[source(text).pastBlanks(0):]).trimEnd())
}

// trimEnd removes the blank lines at the end, unless they may be part of a block scalar.
func (s source) trimEnd() source {
	if s.mayKeepBlanks() {
		return s
	}
	for s != "" {
		last := s.lineStart(len(s) - 1)
		if strings.Trim(string(s[last:]), "\r\n") != "" {
			break
		}
		s = s[:last]
	}
	return s
}

// mayKeepBlanks reports whether a block scalar may count the blank lines after it as part of its value.
func (s source) mayKeepBlanks() bool {
	return strings.Contains(string(s), "|+") || strings.Contains(string(s), ">+")
}
