package yamledit

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
)

const (
	flowWidth  = 80  // the longest collection that is written on one line
	longestKey = 200 // YAML wants "? " before a key of over 1,024 characters, escapes included
)

// Render writes a value as an item of a block list.
func Render(value *doc.Node) string {
	w := writer{}
	if value.Kind == doc.Mapping && len(value.Items) > 0 && !hasLongKey(value) {
		return "- " + w.entries(value, 2)[2:] + "\n"
	}
	return w.entry(value, false, 0) + "\n"
}

// RenderMapping writes a mapping as a file of its own.
func RenderMapping(mapping *doc.Node) string { return writer{}.entries(mapping, 0) + "\n" }

// writer writes values in block style. No text that it returns ends in a line break.
type writer struct {
	oneLine bool // no literal scalars, which would swallow what follows
}

// entry writes a member of a mapping or an item of a list, indented.
func (w writer) entry(n *doc.Node, member bool, indent int) string {
	lead := "-"
	if member {
		lead = scalar(n.Key, false) + ":"
	}
	return spaces(indent) + lead + w.value(n, member, indent)
}

func (w writer) entries(n *doc.Node, indent int) string {
	lines := lists.Map(n.Items, func(item doc.Node) string { return w.entry(&item, n.Kind == doc.Mapping, indent) })
	return strings.Join(lines, "\n")
}

// value writes what follows the colon or dash of an entry at that indentation.
func (w writer) value(n *doc.Node, member bool, indent int) string {
	switch {
	case n.Kind == doc.Text && !w.oneLine && fitsLiteral(n.Text):
		body, ended := strings.CutSuffix(n.Text, "\n")
		if ended {
			return " |\n" + indented(body, indent+2)
		}
		return " |-\n" + indented(body, indent+2)
	case n.Kind == doc.Text:
		return " " + scalar(n.Text, false)
	case n.Scalar() || len(n.Items) == 0 || hasLongKey(n):
		return " " + flow(n)
	}
	if suitsFlow(n, member) {
		if text := flow(n); len(text) <= flowWidth {
			return " " + text
		}
	}
	if member {
		return "\n" + w.entries(n, indent+2)
	}
	return w.entries(n, indent+2)[indent+1:]
}

// suitsFlow picks brackets for small mappings and for lists of single words.
func suitsFlow(n *doc.Node, member bool) bool {
	if n.Kind == doc.Mapping {
		return (member || len(n.Items) > 1) && widthLeft(n, flowWidth) >= 0
	}
	isNoWord := func(item doc.Node) bool { return !item.Scalar() || strings.ContainsAny(item.Text, " \n") }
	return !slices.ContainsFunc(n.Items, isNoWord)
}

// widthLeft returns how much of width is left after n's text, or less than 0 if n does not fit a line.
func widthLeft(n *doc.Node, width int) int {
	width -= len(n.Text) + 1
	if width < 0 || strings.Contains(n.Text, "\n") {
		return -1
	}
	for i := 0; i < len(n.Items) && width >= 0; i++ {
		width = widthLeft(&n.Items[i], width-len(n.Items[i].Key))
	}
	return width
}

func hasLongKey(n *doc.Node) bool {
	return slices.ContainsFunc(n.Items, func(member doc.Node) bool { return len(member.Key) > longestKey/2 })
}

// flow writes a value on one line.
func flow(n *doc.Node) string {
	switch {
	case n.Kind == doc.Text:
		return scalar(n.Text, true)
	case n.Kind == doc.Null && n.Text == "":
		return "null"
	case n.Scalar():
		return n.Text
	}
	parts := lists.Map(n.Items, func(item doc.Node) string { return flowEntry(&item, n.Kind == doc.Mapping) })
	if n.Kind == doc.Mapping {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func flowEntry(n *doc.Node, member bool) string {
	if !member {
		return flow(n)
	}
	key := scalar(n.Key, true)
	if len(key) > longestKey {
		key = "? " + key
	}
	return key + ": " + flow(n)
}

// scalar writes text on one line, with the least quoting that every YAML reader takes for text.
func scalar(text string, inFlow bool) string {
	if fitsPlain(text, inFlow) {
		return text
	}
	if strings.Contains(text, "'") && !strings.ContainsAny(text, `"\`) {
		return quoted(text, yaml.DoubleQuotedStyle)
	}
	return quoted(text, yaml.SingleQuotedStyle)
}

// quoted writes text in that style of quotes, or in double quotes if it needs escapes.
func quoted(text string, style yaml.Style) string {
	if style == yaml.SingleQuotedStyle && !strings.ContainsFunc(text, needsEscape) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	b := []byte{'"'}
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\t\r", r); {
		case i >= 0:
			b = append(b, '\\', `"\ntr`[i])
		case needsEscape(r):
			b = fmt.Appendf(b, `\u%04X`, r)
		default:
			b = append(b, string(r)...)
		}
	}
	return string(append(b, '"'))
}

// needsEscape is true of what YAML forbids or takes for a line break, and of
// marks of text direction, which would mislead a reviewer.
func needsEscape(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return r == 0xFEFF || r == 0xFFFE || r == 0xFFFF ||
		unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// fitsPlain reports whether text needs no quotes. What YAML 1.1 might read as a number or a boolean does.
func fitsPlain(text string, inFlow bool) bool {
	const indicators = " -?:,[]{}#&*!|>'\"%@`~<=.+"
	switch {
	case text == "", strings.ContainsAny(text[:1], indicators), strings.ContainsAny(text[len(text)-1:], " :"):
		return false
	case strings.Contains(text, ": "), strings.Contains(text, " #"), strings.ContainsFunc(text, needsEscape):
		return false
	case inFlow && strings.ContainsAny(text, ",[]{}?:"):
		return false
	case text[0] >= '0' && text[0] <= '9' && strings.Trim(text, "0123456789abcdefABCDEFxXoO_.:+-") == "":
		_, err := time.Parse(time.DateOnly, text)
		return err == nil
	}
	_, isBool := doc.ParseBool(text)
	return !isBool && !strings.EqualFold(text, "null")
}

// fitsLiteral leaves out text with space at the end of a line, which editors strip.
func fitsLiteral(text string) bool {
	body := strings.TrimSuffix(text, "\n")
	return strings.Contains(body, "\n") && body == strings.TrimSpace(body) &&
		!strings.Contains(body, " \n") && !strings.Contains(body, "\t\n") &&
		!strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// indented moves the lines that are not empty to the right, or to the left as far as their spaces allow.
func indented(text string, by int) string {
	if by == 0 {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		if by < 0 {
			line = line[min(-by, indentOf(line)):]
		} else if line != "\n" {
			b.WriteString(spaces(by))
		}
		b.WriteString(line)
	}
	return b.String()
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
