// Package fault gives errors a kind, which decides the exit code, and a hint
// that says what to do next.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Kind classifies an error. Its value is the process's exit code.
type Kind int

// The kinds of error.
const (
	Finding  Kind = 1 // the command worked and found something wrong
	BadInput Kind = 2 // bad usage or unreadable input
	NoAnswer Kind = 3 // the evidence is incomplete or inconclusive
	Refusal  Kind = 4 // a rule forbids it
)

// Error is an expected failure, worded for the user.
type Error struct {
	Kind Kind
	Hint string // the next step, if there is one
	err  error
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// New formats an error of the given kind. The format may use %w.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, err: fmt.Errorf(format, args...)}
}

// Bad reports bad usage or unreadable input.
func Bad(format string, args ...any) *Error { return New(BadInput, format, args...) }

// Refused reports that a rule forbids what was asked.
func Refused(format string, args ...any) *Error { return New(Refusal, format, args...) }

// WithHint adds the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// KindOf returns the kind of err, and BadInput if it has none.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return BadInput
}

// HintOf returns the outermost hint in err's chain, or "".
func HintOf(err error) string {
	for {
		e, ok := errors.AsType[*Error](err)
		if !ok {
			return ""
		}
		if e.Hint != "" {
			return e.Hint
		}
		err = e.err
	}
}

// Nearest returns the known name that word most likely misspells, or "".
func Nearest(word string, known []string) string {
	const longestName = 200
	if len(word) > longestName {
		return ""
	}
	word = strings.ToLower(word)
	best := ""
	bestDistance := max(2, len(word)/3) + 1
	for _, name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(word, lower)
		if min(len(word), len(lower)) >= 4 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best = name
			bestDistance = distance
		}
	}
	return best
}

// Suggest words the fix for an unknown name: the nearest known one, or else
// the choices.
func Suggest(word string, known []string) string {
	const mostListed = 30
	switch nearest := Nearest(word, known); {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(known) == 0:
		return "there are none yet"
	case len(known) > mostListed:
		return "use one of " + strings.Join(known[:mostListed], ", ") + ", …"
	default:
		return "use one of " + strings.Join(known, ", ")
	}
}
