// Package screen writes lines for people. All text passes through
// Clean, so nothing in a case or an output can steer a terminal or a CI log.
package screen

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

// Style is how a line or a cell stands out, where there is colour.
type Style string

// The styles, as their SGR codes.
const (
	Plain   Style = ""
	Strong  Style = "1"
	Faint   Style = "2"
	Good    Style = "1;32"
	Bad     Style = "1;31"
	Caution Style = "33"
)

// Printer writes to one stream. It is safe for concurrent use.
type Printer struct {
	w      io.Writer
	colour bool
	width  int // 0 if the stream is not a terminal

	writing sync.Mutex
	status  bool // a status line is showing
}

// New returns a printer that uses colour on a terminal, unless NO_COLOR is set.
func New(w io.Writer) *Printer {
	p := &Printer{w: w}
	if IsTerminal(w) && os.Getenv("TERM") != "dumb" {
		p.colour = os.Getenv("NO_COLOR") == "" && text.ANSICodesSupported
		p.width, _, _ = term.GetSize(int(w.(*os.File).Fd()))
		if p.width <= 0 {
			p.width = 80
		}
	}
	return p
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Line prints a line.
func (p *Printer) Line(format string, args ...any) { p.Styled(Plain, format, args...) }

// Blank prints an empty line.
func (p *Printer) Blank() { p.Unwrapped("") }

// Styled prints a line in a style. On a terminal it wraps between words. Lines
// after the first hang below it.
func (p *Printer) Styled(style Style, format string, args ...any) {
	line := Clean(fmt.Sprintf(format, args...))
	indent := strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " "))+2)
	for i, part := range strings.Split(line, "\n") {
		if i > 0 {
			part = indent + part
		}
		for _, piece := range wrap(part, p.width, indent) {
			p.Unwrapped(p.Paint(style, piece))
		}
	}
}

// Quote prints a case's or a system's text as it is, behind a margin.
func (p *Printer) Quote(content string) {
	for line := range strings.SplitSeq(Clean(strings.TrimRight(content, "\r\n")), "\n") {
		p.Unwrapped(p.Paint(Faint, "  │ ") + line)
	}
}

// Live reports whether the stream can show a status line.
func (p *Printer) Live() bool { return p.width > 0 && text.ANSICodesSupported }

// Status replaces the status line on a terminal; "" removes it, as any other output does.
func (p *Printer) Status(line string) {
	p.writing.Lock()
	defer p.writing.Unlock()
	p.setStatus(line)
}

func (p *Printer) setStatus(line string) {
	if p.Live() && (p.status || line != "") {
		fmt.Fprint(p.w, "\r\x1b[K", text.Trim(Clean(line), p.width-1))
		p.status = line != ""
	}
}

// Unwrapped prints one line that has been through Clean, however long it is. It keeps the
// line from being read as a command by GitHub Actions or Azure Pipelines.
func (p *Printer) Unwrapped(line string) {
	p.writing.Lock()
	defer p.writing.Unlock()
	p.setStatus("")
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", ": :", 1)
	}
	line = strings.ReplaceAll(strings.ReplaceAll(line, "##[", "## ["), "##vso[", "## vso[")
	fmt.Fprintln(p.w, strings.TrimRight(line, " "))
}

// Paint sets text in a style, if the stream has colour.
func (p *Printer) Paint(style Style, content string) string {
	if !p.colour || style == Plain || content == "" {
		return content
	}
	return "\x1b[" + string(style) + "m" + content + "\x1b[0m"
}

// wrap breaks a line between words, and indents the pieces after the first. A width of 0 keeps it whole.
func wrap(line string, width int, indent string) []string {
	var pieces []string
	for runes := []rune(line); ; {
		cut := min(width, len(runes)-1)
		for cut > len(indent) && runes[cut] != ' ' {
			cut--
		}
		if len(runes) <= width || cut <= len(indent) {
			return append(pieces, string(runes))
		}
		pieces = append(pieces, string(runes[:cut]))
		runes = runes[cut+1-len(indent):]
		copy(runes, []rune(indent))
	}
}

// Clean writes control characters and marks of text direction as escapes. It keeps
// line breaks and tabs.
func Clean(content string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
	}
	content = strings.ToValidUTF8(strings.ReplaceAll(content, "\r\n", "\n"), "\ufffd")
	if !strings.ContainsFunc(content, unsafe) {
		return content
	}
	var b strings.Builder
	for _, r := range content {
		if unsafe(r) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
