package yamledit

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/doc"
)

// Rewrite lets visit change the items of a file of lists. It visits at least those
// that start on the given lines, which are sorted, and may visit one twice: then
// only what it did the second time counts.
//
// A long list is parsed in pieces, and only those with one of the lines, unless
// it has anchors.
func Rewrite(text string, lines []int, visit func(*Item) error) (string, error) {
	ed := newEditor(text)
	err := ed.visitPieces(lines, visit)
	if errors.Is(err, errParseWhole) {
		ed = newEditor(text)
		var roots []*node
		if roots, err = ed.parse(0, len(ed.source)); err == nil {
			err = ed.visit(roots, true, visit)
		}
	}
	if err != nil {
		return "", err
	}
	result, err := ed.result()
	if !strings.HasSuffix(unixLines(text[max(len(text)-4, 0):]), "\n\n") {
		result = string(source(result).trimEnd())
	}
	return result, err
}

// errParseWhole says that a file cannot be edited piece by piece.
var errParseWhole = errors.New("a piece does not stand alone")

func (ed *editor) visitPieces(lines []int, visit func(*Item) error) error {
	// The parser counts these as line breaks too.
	if strings.ContainsAny(string(ed.source), "\u0085\u2028\u2029") {
		return errParseWhole
	}
	data := []byte(ed.source)
	for start, line := 0, 1; start < len(data) && len(lines) > 0; {
		end := doc.PieceEnd(data, start)
		line += strings.Count(string(ed.source[start:end]), "\n")
		if lines[0] < line {
			roots, err := ed.parse(start, end)
			if err != nil || end-start < len(data) && slices.ContainsFunc(roots, hasAnchor) {
				return errParseWhole
			}
			if err := ed.visit(roots, start == 0, visit); err != nil {
				return err
			}
			done, _ := slices.BinarySearch(lines, line)
			lines = lines[done:]
		}
		start = end
	}
	return nil
}

func hasAnchor(root *node) (found bool) {
	root.walk(func(n *node) { found = found || n.Anchor != "" })
	return found
}

func (ed *editor) visit(roots []*node, startsFile bool, visit func(*Item) error) error {
	items := ed.items(roots, startsFile)
	for _, item := range items {
		if err := visit(item); err != nil {
			return err
		}
	}
	for len(items) > 0 {
		count := 1
		if items[0].inFlow() {
			count = len(items[0].list.entries)
			ed.removeFromFlow(items[:count])
		}
		items = items[count:]
	}
	return ed.expandStaleAliases(roots)
}

func (ed *editor) removeFromFlow(items []*Item) {
	list := items[0].list
	if slices.ContainsFunc(items, func(it *Item) bool { return !it.removed }) {
		ed.layoutOf(list).remove(func(i int) bool { return items[i].removed })
	} else {
		ed.removeRoot(list)
	}
}

func (ed *editor) removeRoot(root *node) {
	end := root.end
	if ed.startsLine(root.start) && isBlank(ed.lineAt(end)) {
		end = ed.nextLine(end)
	}
	ed.splice(root.start, end, "")
}

// Append adds items, given as their texts, at the end of a file of lists. They follow its
// indentation and spacing, or start a new document if its last is not a list that can take them.
func Append(text string, items []string) (string, error) {
	ed := newEditor(text)
	roots, err := ed.lastPiece()
	if err != nil {
		return "", err
	}
	end := len(ed.source)
	var column int
	var gap, lead string // between the items, and before the first
	if len(roots) > 0 {
		last := roots[len(roots)-1]
		switch rest := ed.lineAt(ed.skipSpace(last.end)); {
		case last.Kind != yaml.SequenceNode || rest != "" && !strings.HasPrefix(rest, "---"):
			lead = "---\n"
		case rest != "": // an empty document follows, and takes the items
		case last.isBlockList():
			column = ed.column(last.entries[0].start)
			gap = ed.gapIn(last)
			if !isBlank(ed.lineAt(ed.lineStart(end - 1))) {
				lead = gap
			}
		case len(last.entries) == 0 && ed.innerComments(last) == "":
			ed.removeRoot(last)
		case ed.appendInFlow(last, items):
			return ed.result()
		default:
			lead = "---\n"
		}
	}
	added := strings.Join(items, gap)
	if gap != "" && (source(added).mayKeepBlanks() || ed.mayKeepBlanks()) {
		added = strings.Join(items, "")
		lead = ""
	}
	ed.splice(end, end, lead+indented(added, column))
	return ed.result()
}

func (ed *editor) lastPiece() ([]*node, error) {
	data := []byte(ed.source)
	start := 0
	for end := doc.PieceEnd(data, 0); end < len(data); end = doc.PieceEnd(data, end) {
		start = end
	}
	if roots, err := ed.parse(start, len(data)); err == nil || start == 0 {
		return roots, err
	}
	return ed.parse(0, len(data))
}

// gapIn returns a blank line if one comes before the list's last item.
func (s source) gapIn(list *node) string {
	start := s.commentsAbove(list.entries[len(list.entries)-1].start)
	if len(list.entries) > 1 && isBlank(s.lineAt(s.lineStart(start-1))) {
		return "\n"
	}
	return ""
}

// appendInFlow reports false if the items have comments, which one line cannot hold.
func (ed *editor) appendInFlow(list *node, items []string) bool {
	if len(list.entries) == 0 || Comments(strings.Join(items, "")) != "" {
		return false
	}
	var values []*doc.Node
	for value, err := range doc.YAMLItems([]byte(strings.Join(items, ""))) {
		if err != nil {
			return false
		}
		values = append(values, value)
	}
	ed.layoutOf(list).add(len(list.entries)-1, values)
	return true
}

// IsEmpty reports whether a file holds nothing that anyone would miss.
func IsEmpty(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && line != "..." && !isModeline(line) {
			return false
		}
	}
	return true
}
