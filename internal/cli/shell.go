package cli

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

// shell is what every command has: the streams, and the flags that say how to show a result.
// Results go to stdout, and progress and warnings through log to stderr.
type shell struct {
	ctx            context.Context // ends on Ctrl-C
	args           []string
	backend        runner.Backend // nil unless Temporal's SDK is linked in
	stdin          io.Reader
	stdout, stderr io.Writer
	log            *screen.Printer
	caller         *caller // nil unless the Python package has started the command

	dir                 string
	json, markdown, all bool
	reports             []view.File

	cmd  *cobra.Command // nil until the usage has been found right
	set  *set.Set       // nil until it is opened
	exit fault.Kind     // of a command that ends without an error
}

// action is the body of a command, as cobra takes it.
type action = func(cmd *cobra.Command, args []string) error

// with returns an action that first opens what its body works on.
func with[T any](open func() (T, error), body func(opened T, args []string) error) action {
	return func(_ *cobra.Command, args []string) error {
		opened, err := open()
		if err != nil {
			return err
		}
		return body(opened, args)
	}
}

// openSet opens the set, which is closed when the command ends.
func (sh *shell) openSet() (*set.Set, error) {
	s, err := set.Open(sh.dir)
	if err != nil {
		return nil, err
	}
	sh.set = s
	return s, nil
}

func (sh *shell) close() {
	if sh.set != nil {
		sh.set.Close()
	}
}

func (sh *shell) openRecords() (*records.Records, error) { return sh.openRecordsOrFiles(false, "") }

// openRecordsOrFiles opens the stored runs. With files, results files will do where there is no set.
// scorer says which score counts in other tools' files.
func (sh *shell) openRecordsOrFiles(files bool, scorer string) (*records.Records, error) {
	s, err := sh.openSet()
	if err != nil && (!files || !errors.Is(err, set.ErrNoSet)) {
		return nil, err
	}
	rs, err := records.Open(s)
	if err == nil {
		rs.Foreign = importer.Unstored(s, scorer, sh.warnAll)
	}
	return rs, err
}

// show prints the result of a call with its view, unless the call failed.
func show[T any](sh *shell, view func(*page.Page, T), result T, err error) error {
	if err != nil {
		return err
	}
	return sh.print(result, func(p *page.Page) { view(p, result) })
}

// print writes a view's warnings, then the result as JSON or else the view.
func (sh *shell) print(result any, view func(*page.Page)) error {
	p := &page.Page{All: sh.all}
	view(p)
	sh.warnAll(p.Warnings...)
	switch out := screen.New(sh.stdout); {
	case sh.caller != nil:
		return sh.caller.show(result, p)
	case sh.json:
		return sh.write(doc.Indented(result))
	case sh.markdown:
		for line := range strings.Lines(p.Markdown(math.MaxInt)) {
			out.Unwrapped(strings.TrimSuffix(line, "\n"))
		}
	default:
		p.Print(out)
	}
	return nil
}

// write puts data on stdout as it is, unless making it failed.
func (sh *shell) write(data []byte, err error) error {
	if err == nil {
		_, err = sh.stdout.Write(data)
	}
	return err
}

// tell shows a view on stderr, also with --json.
func (sh *shell) tell(view func(*page.Page)) {
	var p page.Page
	view(&p)
	p.Print(sh.log)
}

func (sh *shell) warn(message string) { sh.log.Styled(screen.Caution, "warning: %s", message) }

func (sh *shell) warnAll(messages ...string) {
	for _, message := range messages {
		sh.warn(message)
	}
}

// exitIf sets the exit code if the condition holds and no earlier one did.
func (sh *shell) exitIf(condition bool, code fault.Kind) {
	if condition && sh.exit == 0 {
		sh.exit = code
	}
}

func (sh *shell) given(flag string) bool { return sh.cmd.Flags().Changed(flag) }

// firstOr returns the first argument, or without any the default.
func firstOr(args []string, otherwise string) string { return append(args, otherwise)[0] }
