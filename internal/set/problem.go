package set

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// Severity says whether a problem stops commands.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Problem is something wrong in a set's files. Its message includes the fix.
type Problem struct {
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Case     string   `json:"case"`
	Message  string   `json:"message"`
}

func (p Problem) String() string {
	where := p.File
	if p.Line > 0 {
		where += fmt.Sprintf(":%d", p.Line)
	}
	if p.Case != "" {
		where += ": " + p.Case
	}
	return where + ": " + p.Message
}

// Problem words a problem with the case. A line of 0 is the case's first.
func (c *Case) Problem(severity Severity, rule string, line int, format string, args ...any) Problem {
	return Problem{severity, rule, c.File, cmp.Or(line, c.Line), c.ID, fmt.Sprintf(format, args...)}
}

// withoutCaseText takes out what a message quotes of a case: in faulty YAML any of its
// text may be read as a key, an alias or a name. A near miss of a known word is kept.
func withoutCaseText(message string) string {
	nearMiss, quotation := quotePatterns()
	if nearMiss.MatchString(message) {
		return message
	}
	return quotation.ReplaceAllString(message, "$1$2$3")
}

var quotePatterns = sync.OnceValues(func() (nearMiss, quotation *regexp.Regexp) {
	return regexp.MustCompile(`^(unknown key|\w+:) "[\w-]{1,14}"( is not known)?; did you mean`),
		regexp.MustCompile(`^(unknown key|the key|[\w ]+:) "(?:[^"\\]|\\.)*"` +
			`|(anchor|tag|handle) '.*'|(invalid (?:escape sequence|character)) .*`)
})

// HeaderProblem words a problem with the header.
func HeaderProblem(severity Severity, rule string, line int, format string, args ...any) Problem {
	return Problem{severity, rule, HeaderFile, max(line, 1), "", fmt.Sprintf(format, args...)}
}

func fileError(rule, file string, line int, message string) Problem {
	return Problem{Severity: Error, Rule: rule, File: file, Line: line, Message: message}
}

// Problems is a list of problems.
type Problems []Problem

// add leaves out of the message what it quotes of a protected case.
func (ps *Problems) add(p Problem) {
	if drawer, _, _ := strings.Cut(p.File, "/"); Drawer(drawer).Protected() {
		p.Message = withoutCaseText(p.Message)
	}
	*ps = append(*ps, p)
}

func (ps *Problems) addSyntax(file string, err error) {
	if at, ok := errors.AsType[*doc.Error](err); ok {
		ps.add(fileError("syntax", file, at.Line, at.Message))
	} else {
		ps.add(fileError("syntax", file, 1, err.Error()))
	}
}

// decode fills v, adds a problem for each part of n that does not fit it, and reports whether all did.
func (ps *Problems) decode(file string, n *doc.Node, v any) (ok bool) {
	var d doc.Decoder
	d.Decode(n, v)
	for _, p := range d.Problems {
		problem := fileError("bad-value", file, p.Line, p.Message)
		if p.UnknownKey {
			problem.Rule = "unknown-key"
		}
		if c, ok := v.(*Case); ok {
			problem.Case = c.ID
		}
		ps.add(problem)
	}
	return len(d.Problems) == 0
}

// Sort puts the header's problems first, then the others by file and line.
func (ps Problems) Sort() {
	name := func(p Problem) string { return strings.TrimPrefix(p.File, HeaderFile) }
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Line, b.Line))
	})
}

// Err returns the first few errors as one, or nil if there are only warnings.
func (ps Problems) Err() error {
	const mostShown = 10
	var lines []string
	count := 0
	for _, p := range ps {
		if p.Severity != Error {
			continue
		}
		count++
		if count <= mostShown {
			lines = append(lines, p.String())
		}
	}
	if count == 0 {
		return nil
	}
	err := fault.Bad("%s", strings.Join(lines, "\n"))
	if count > mostShown {
		return err.WithHint("`goldset lint` lists all %d errors", count)
	}
	return err
}
