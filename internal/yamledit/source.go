// Package yamledit changes YAML and JSONL text by splicing it, so that comments,
// order, quoting and layout stay as people wrote them. It edits what parses, and
// leaves it to the caller to read the result back before trusting it.
package yamledit

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// source is a text, addressed by byte offsets.
type source string

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func isBlank(line string) bool { return strings.TrimLeft(line, " \t\r\n") == "" }

func isComment(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") }

// isModeline reports whether a comment speaks to an editor about the whole file.
func isModeline(line string) bool { return strings.HasPrefix(line, "# yaml-language-server:") }

func (s source) byteAt(i int) byte {
	if i >= len(s) {
		return 0
	}
	return s[i]
}

func (s source) lineStart(i int) int { return strings.LastIndexByte(string(s[:i]), '\n') + 1 }

// lineEnd returns the offset of the line break at or after i.
func (s source) lineEnd(i int) int {
	if n := strings.IndexAny(string(s[i:]), "\r\n"); n >= 0 {
		return i + n
	}
	return len(s)
}

func (s source) nextLine(i int) int {
	if n := strings.IndexByte(string(s[i:]), '\n'); n >= 0 {
		return i + n + 1
	}
	return len(s)
}

// lineAt returns the rest of the line from i on.
func (s source) lineAt(i int) string { return string(s[i:s.lineEnd(i)]) }

func (s source) column(i int) int { return i - s.lineStart(i) }

func (s source) startsLine(i int) bool {
	before := strings.TrimRight(string(s[:i]), " \t")
	return before == "" || before[len(before)-1] == '\n'
}

// skipSpace passes over white space and comments.
func (s source) skipSpace(i int) int {
	for i < len(s) {
		switch {
		case s[i] == '#':
			i = s.lineEnd(i)
		case isSpace(s[i]):
			i++
		default:
			return i
		}
	}
	return len(s)
}

func (s source) skipComma(i int) int {
	i = s.skipSpace(i)
	if s.byteAt(i) == ',' {
		return s.skipSpace(i + 1)
	}
	return i
}

// commentsAbove returns the start of the comments directly over the line of i that are indented no further than i.
func (s source) commentsAbove(i int) int {
	start, column := s.lineStart(i), s.column(i)
	for start > 0 {
		line := s.lineAt(s.lineStart(start - 1))
		if !isComment(line) || indentOf(line) > column || isModeline(line) {
			break
		}
		start = s.lineStart(start - 1)
	}
	return start
}

// commentsBelow returns the start of the line after end, past the comments that are indented further than column.
func (s source) commentsBelow(end, column int) int {
	end = s.nextLine(end)
	for at := end; at < len(s); {
		line := s.lineAt(at)
		at = s.nextLine(at)
		if isComment(line) && indentOf(line) > column {
			end = at
		} else if !isBlank(line) {
			break
		}
	}
	return end
}

// pastBlanks returns the start of the first line from start on that is not blank.
func (s source) pastBlanks(start int) int {
	for start < len(s) && isBlank(s.lineAt(start)) {
		start = s.nextLine(start)
	}
	return start
}

// comments returns the comments in a stretch that holds no scalar, one a line.
func (s source) comments(start, end int) string {
	var b strings.Builder
	for line := range strings.Lines(string(s[start:max(start, end)])) {
		if i := strings.IndexByte(line, '#'); i >= 0 {
			b.WriteString(strings.TrimRight(line[i:], "\r\n") + "\n")
		}
	}
	return b.String()
}

// lineBreak returns the line break that the text starts out with.
func (s source) lineBreak() string {
	if strings.HasSuffix(string(s[:s.nextLine(0)]), "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// splice replaces the bytes from start up to end. Its text has \n for a line break.
type splice struct {
	start, end int
	text       string
}

// ErrLayout is the answer to a text that is laid out in a way that cannot be edited in place.
var ErrLayout = errors.New("its layout cannot be edited in place")

// apply returns the text from start up to end with the splices made. Those at one
// place keep their order, and deletions may overlap.
func (s source) apply(splices []splice, start, end int, lineBreak string) (string, error) {
	slices.SortStableFunc(splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(min(a.end-a.start, 1), min(b.end-b.start, 1)))
	})
	var b strings.Builder
	b.Grow(end - start)
	for _, sp := range splices {
		if sp.start < start && sp.text != "" || sp.end < sp.start || sp.end > end {
			return "", ErrLayout
		}
		b.WriteString(string(s[start:max(start, sp.start)]))
		if sp.text != "" {
			b.WriteString(strings.ReplaceAll(sp.text, "\n", lineBreak))
		}
		start = max(start, sp.end)
	}
	b.WriteString(string(s[start:end]))
	return b.String(), nil
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
