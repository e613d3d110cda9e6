package cli

import (
	"encoding"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// shell is what every command has: the streams and the global flags. Results go
// to out, progress and warnings to log.
type shell struct {
	args           []string
	backend        runner.Backend // nil unless Temporal's SDK is linked in
	stdin          io.Reader
	stdout, stderr io.Writer
	out, log       *screen.Printer
	dir            string
	json           bool

	started bool // the usage was right, and the command has begun
	logging sync.Mutex
	opened  []*set.Set
}

// openSet opens the set, and closes it when the command ends.
func (sh *shell) openSet() (*set.Set, error) {
	s, err := set.Open(sh.dir)
	if err == nil {
		sh.opened = append(sh.opened, s)
		collectSooner(s)
	}
	return s, err
}

// openRecords opens the set's stored runs.
func (sh *shell) openRecords() (*records.Records, error) {
	s, err := sh.openSet()
	if err != nil {
		return nil, err
	}
	return sh.recordsOf(s, "")
}

// openRecordsOrFiles is openRecords for commands that can work on results files with no set.
// scorer says which score counts in other tools' files.
func (sh *shell) openRecordsOrFiles(scorer string) (*records.Records, error) {
	s, err := sh.openSet()
	if err != nil && !errors.Is(err, set.ErrNoSet) {
		return nil, err
	}
	return sh.recordsOf(s, scorer)
}

func (sh *shell) recordsOf(s *set.Set, scorer string) (*records.Records, error) {
	rs, err := records.Open(s)
	if err == nil {
		rs.Foreign = importer.Unstored(s, scorer, sh.warn)
	}
	return rs, err
}

// collectSooner trades a little time for memory. A large set is most of the heap
// and stays to the end, and by default the heap would grow to twice that.
func collectSooner(s *set.Set) {
	const largeSet, percent = 20_000, 45
	if len(s.Cases) >= largeSet && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

func (sh *shell) close() {
	for _, s := range sh.opened {
		s.Close()
	}
}

// print writes a command's result: v with --json, and otherwise what view prints.
func (sh *shell) print(v any, view func(*screen.Printer)) error {
	if !sh.json {
		view(sh.out)
		return nil
	}
	data, err := doc.Indented(v)
	if err != nil {
		return err
	}
	_, err = sh.stdout.Write(data)
	return err
}

// warn prints warnings. It is safe for concurrent use.
func (sh *shell) warn(messages ...string) {
	sh.logging.Lock()
	defer sh.logging.Unlock()
	for _, message := range messages {
		sh.log.Styled(screen.Caution, "warning: %s", message)
	}
}

// exit ends a command that has said all there is to say with a code other than 0.
type exit fault.Kind

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// textFlag is a flag for a named string type that reads itself, such as a drawer or a date.
type textFlag[T ~string] struct{ value *T }

func (f textFlag[T]) String() string { return string(*f.value) }
func (f textFlag[T]) Type() string   { return "string" }
func (f textFlag[T]) Set(text string) error {
	return any(f.value).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
}
