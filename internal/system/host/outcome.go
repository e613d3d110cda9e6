package host

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
)

// Outcome is how a call of a function ended.
type Outcome struct {
	Value  *doc.Node     // what it returned; nil if it raised an error or is a generator
	Pieces []doc.Node    // what it yielded, also before an error
	Took   time.Duration // without any wait for a process to start

	raised  string // the cause on one line, and then the traceback
	outside string // a file of today's code that an old version has imported
}

// ReadOutcome reads what Link.Call returned.
func ReadOutcome(data []byte) (Outcome, error) {
	n, err := doc.ParseReplyJSON(data)
	if located, ok := errors.AsType[*doc.Error](err); ok {
		err = errors.New(located.Message)
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("what the function returned cannot be read: %w", err)
	}
	return outcomeIn(&n), nil
}

func outcomeIn(n *doc.Node) Outcome {
	seconds, _ := strconv.ParseFloat(n.At("seconds").AsText(), 64) // only the Python package says
	return Outcome{
		Value: n.Get("value"), Pieces: n.At("pieces").AsList(), Took: time.Duration(seconds * float64(time.Second)),
		raised: n.At("error").AsText(), outside: n.At("outside").AsText(),
	}
}

// Raised returns the function's error with the end of its traceback, or nil. It applies scrub
// before it cuts the text, which could halve a secret.
func (o Outcome) Raised(scrub func(string) string) error {
	const longestCause, longestTraceback = 500, 2000
	if o.raised == "" {
		return nil
	}
	cause, traceback, _ := strings.Cut(strings.TrimSpace(scrub(o.raised)), "\n")
	traceback = strings.TrimPrefix(strings.TrimPrefix(traceback, cause), "\n")
	if len(cause) > longestCause {
		cause = cause[:longestCause] + "…"
	}
	if len(traceback) > longestTraceback {
		traceback = "…" + traceback[len(traceback)-longestTraceback:]
	}
	return errors.New(strings.ToValidUTF8(strings.TrimSpace(cause+"\n"+traceback), ""))
}

// notOld refuses an old version that has imported a file from outside its checkout.
func (p Project) notOld(file string) error {
	hint := "commit the code that it imports. If that is in a folder of its own, add the folder to PYTHONPATH, " +
		"or give the old version a .venv with the system's setup"
	if p.Language == set.Node {
		hint = "import by a relative path. If the package is linked, as in a workspace, " +
			"give the old version its own with setup: [npm, ci]"
	}
	const message = "it would not be the old version, since it imports %s from outside its checkout"
	return process.Unusable{Err: fault.Refused(message, file).WithHint("%s", hint)}
}

// cannotImport words the failure of a host's start.
func (p Project) cannotImport(interpreter string, cause error) error {
	err := fault.Bad("%s cannot be imported: %w", p.Function, cause)
	switch {
	case strings.Contains(cause.Error(), "ERR_UNKNOWN_FILE_EXTENSION"):
		err.Hint = "TypeScript needs Node 22.18 or later, or `npm install --save-dev tsx`"
	case p.WorkTree != "":
		err.Hint = "an old checkout holds only what was committed; the system's setup must make the rest"
	default:
		const hint = "it ran in %s with %s; %s: in the definition names another interpreter"
		err.Hint = fmt.Sprintf(hint, p.Root, interpreter, p.Language)
	}
	return process.Unusable{Err: err}
}
