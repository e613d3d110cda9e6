package set

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	patterns := quotePatterns()
	if patterns[0].MatchString(message) {
		return message
	}
	return patterns[1].ReplaceAllString(message, "$1$2$3")
}

var quotePatterns = sync.OnceValue(func() [2]*regexp.Regexp {
	const quoted = `"(?:[^"\\]|\\.)*"`
	return [2]*regexp.Regexp{
		regexp.MustCompile(`^(unknown key|\w+:) "[\w-]{1,14}"( is not known)?; did you mean`),
		regexp.MustCompile(`^(unknown key|the key|[\w ]+:) ` + quoted + `|(anchor|tag|handle) '.*'|(invalid (?:escape sequence|character)) .*`),
	}
})

// HeaderProblem words a problem with the header.
func HeaderProblem(severity Severity, rule string, line int, format string, args ...any) Problem {
	return Problem{severity, rule, HeaderFile, max(line, 1), "", fmt.Sprintf(format, args...)}
}

// Problems is a list of problems.
type Problems []Problem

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
		if count++; count <= mostShown {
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
