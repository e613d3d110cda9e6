package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/system/host"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

// callerFlag, as the first argument, says that the Python package has started the command. Its value lists
// that process's functions as JSON. It is private to the two, which are always of one version.
const callerFlag = "--caller="

// caller is the Python package. Stdin and stdout are a host.Link to it, which carries the calls of its
// functions, and as notes all that the command would print on stdout. Warnings stay on stderr.
type caller struct {
	link      *host.Link
	callables []system.Callable
	printed   bytes.Buffer // what the command wrote without a view
	tries     chan caseToTry
}

// callerNote is what the caller is told. A note has one of the fields.
type callerNote struct {
	Progress *progressNote `json:"progress,omitempty"`
	Result   *resultNote   `json:"result,omitempty"`
	Failure  *failureNote  `json:"failure,omitempty"`
	Printed  string        `json:"printed,omitempty"`
}

type progressNote struct {
	Drawer string  `json:"drawer"`
	Done   int     `json:"done"`
	Total  int     `json:"total"`
	Errors int     `json:"errors"`
	Cost   float64 `json:"cost"`
	Text   string  `json:"text"`
}

type resultNote struct {
	JSON     doc.JSON `json:"json"`
	Text     string   `json:"text"`
	Markdown string   `json:"markdown"`
}

type failureNote struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// caseToTry is a note from the caller. One without a case interrupts the command, as Ctrl-C would.
type caseToTry struct {
	System string `json:"system"`
	Case   string `json:"case"`
}

// linkCaller gives stdin and stdout to a caller if the arguments name one, and returns the other arguments.
func (sh *shell) linkCaller(args []string) ([]string, error) {
	callables, linked := strings.CutPrefix(firstOr(args, ""), callerFlag)
	if !linked {
		return args, nil
	}
	c := &caller{link: host.NewLink(sh.stdout), tries: make(chan caseToTry, 1)}
	if err := json.Unmarshal([]byte(callables), &c.callables); err != nil {
		return nil, fault.Bad("the description of a function cannot be read: %w", err)
	}
	ctx, interrupt := context.WithCancel(sh.ctx)
	go c.read(sh.stdin, interrupt)
	sh.caller, sh.ctx = c, ctx
	sh.stdin, sh.stdout = strings.NewReader(""), &c.printed
	return args[1:], nil
}

// read interrupts the command at the end of stdin too, so that a caller that is killed leaves nothing running.
func (c *caller) read(stdin io.Reader, interrupt func()) {
	defer interrupt()
	lines := bufio.NewScanner(stdin)
	lines.Buffer(nil, math.MaxInt) // the caller keeps to the limit of a reply
	for lines.Scan() {
		var asked caseToTry
		switch note := c.link.Receive(bytes.Clone(lines.Bytes())); {
		case note == nil:
		case json.Unmarshal(note, &asked) == nil && asked.Case != "":
			c.tries <- asked
		default:
			interrupt()
		}
	}
}

func (c *caller) note(note callerNote) error {
	line, err := doc.Marshal(note)
	if err == nil {
		c.link.Note(line)
	}
	return err
}

// show sends a result as JSON, and its view for a terminal and for a notebook.
func (c *caller) show(result any, p *page.Page) error {
	value, err := doc.Marshal(result)
	if err != nil {
		return err
	}
	var text strings.Builder
	p.Print(screen.New(&text))
	return c.note(callerNote{Result: &resultNote{value, text.String(), p.Markdown(math.MaxInt)}})
}

// end sends what is left to say. err is that of the command, or nil.
func (c *caller) end(err error) {
	last := callerNote{Printed: c.printed.String()}
	if err != nil {
		last.Failure = &failureNote{screen.Clean(err.Error()), screen.Clean(fault.HintOf(err))}
	}
	_ = c.note(last) // text can always be written as JSON
}

// control has a session report its progress to the caller, and know the caller's functions.
func (c *caller) control(controls *measure.Controls) {
	for _, callable := range c.callables {
		// One call at a time unless more are asked for, since a function need not be safe for threads.
		controls.Provided = append(controls.Provided, callable.Open(c.link, max(controls.Concurrency, 1)))
	}
	var began, sent time.Time
	controls.Progress = func(state runner.Progress) {
		if began.IsZero() {
			began = time.Now()
		}
		if state.Done < state.Total && time.Since(sent) < 100*time.Millisecond {
			return
		}
		sent = time.Now()
		text := fmt.Sprintf("%s: %s", state.Drawer, view.Progress(state, sent.Sub(began)))
		note := progressNote{string(state.Drawer), state.Done, state.Total, state.Errors, state.Cost, text}
		_ = c.note(callerNote{Progress: &note}) // a cost is always finite
		if state.Done == state.Total {
			began = time.Time{}
		}
	}
}

// triedCase is the result of one caseToTry.
type triedCase struct {
	decide.Output
	Reasons []string `json:"reasons"`
}

// newTryCases serves the pytest plugin, which keeps one process for all of its tests.
func newTryCases(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:    "try-cases",
		Hidden: true,
		Short:  "Try the dev cases that the Python package asks for, and store nothing",
		Args:   cobra.NoArgs,
		RunE: with(sh.openRecords, func(rs *records.Records, _ []string) error {
			if sh.caller == nil {
				return fault.Bad("this command is for the pytest plugin").WithHint("see `goldset run --help`")
			}
			controls := measure.Controls{Warn: sh.warn}
			sh.caller.control(&controls)
			session := measure.Open(rs, controls)
			defer session.Close()
			return sh.caller.tryCases(sh.ctx, session)
		}),
	}
}

func (c *caller) tryCases(ctx context.Context, session *measure.Session) (err error) {
	testers := map[string]*measure.Tester{}
	for {
		var asked caseToTry
		select {
		case asked = <-c.tries:
		case <-ctx.Done():
			return nil
		}
		if testers[asked.System] == nil {
			if testers[asked.System], err = session.Tester(ctx, asked.System); err != nil {
				return err
			}
		}
		tried, err := testers[asked.System].Try(ctx, asked.Case)
		if err != nil {
			return err
		}
		var p page.Page
		for _, reason := range tried.Why() {
			p.Line("%s", reason)
		}
		p.Quote("output", tried.Outputs[0].Output)
		if err := c.show(triedCase{tried.Outputs[0], tried.Why()}, &p); err != nil {
			return err
		}
	}
}
