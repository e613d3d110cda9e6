package exchange

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/sheet"
)

const (
	headBytes     = 64 << 10
	memoryBytes   = 16 << 20  // a longer stream waits in a temporary file
	maxWholeBytes = 256 << 20 // of a file that is read whole, such as a list inside a mapping

	// maxRowBytes bounds a line of JSONL, an item of a list, and any text. A trace may hold more than its case.
	maxRowBytes = 2 * set.MaxCaseBytes
)

var (
	errRowTooLong   = errors.New("a row is longer than 32 MiB, which is the limit")
	errWholeTooLong = errors.New("the file is longer than 256 MiB, which is the limit for one that is read whole; " +
		"write the records as JSONL, one a line")
	errStop = errors.New("the visitor has seen enough")
)

// Options are the flags that say how to read a source.
type Options struct {
	Encoding string
	Sheet    string
	Scorer   string // how an output is held against the right answer, which a file does not say
	AnyArgs  bool   // a dataset's expected tool calls are checked by name alone
	Order    calendar.Order
	Decimal  byte         // '.' or ','; 0 if the file must show it
	Update   bool         // rows are edits of cases, and may lack an input
	Map      []Assignment // field to column or path
	Set      []Assignment // field to value
	Scales   []Assignment // the name of a number in results, to its WORST..BEST
}

// Assignment is a FIELD=VALUE of the command line.
type Assignment struct{ Field, Value string }

// Source is a file or a stream to import. It can be read any number of times.
type Source struct {
	Options
	Name     string // for messages
	Path     string // "" for standard input
	Ext      string // of the name, in lower case and less any ".gz", such as ".csv"
	Head     []byte // the start of Text
	IsJSON   bool   // it starts as JSON or JSONL does
	IsJSONL  bool   // its first line holds a whole mapping
	Warnings []string

	content      *io.SectionReader
	close        func()
	first        *doc.Node
	firstErr     error // why there is no first; kept, since finding that a row is too long takes its memory
	lastFirstRow *doc.Node
	orders       map[string]calendar.Order
	decimalMarks map[string]byte
}

// Open opens a file, or stdin if the path is "-".
func Open(path string, stdin io.Reader, o Options) (*Source, error) {
	if path == "-" {
		return NewSource("stdin", stdin, o)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Bad("there is no file %s", path)
	} else if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		defer file.Close()
		return NewSource(path, file, o)
	}
	s := &Source{Name: path, Path: path, Options: o, close: func() { file.Close() }}
	s.content = io.NewSectionReader(file, 0, info.Size())
	return s.start()
}

// NewSource reads a stream to its end.
func NewSource(name string, r io.Reader, o Options) (*Source, error) {
	data, err := io.ReadAll(io.LimitReader(r, memoryBytes))
	s := &Source{Name: name, Options: o, close: func() {}}
	s.content = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	if err == nil && len(data) == memoryBytes {
		err = s.copyToTemp(io.MultiReader(s.content, r))
	}
	if err != nil {
		s.Close()
		return nil, s.Explain(err)
	}
	return s.start()
}

func (s *Source) copyToTemp(r io.Reader) error {
	file, err := os.CreateTemp("", "goldset-import-")
	if err != nil {
		return err
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, not even a crash leaves it behind
	s.close = func() {
		file.Close()
		_ = os.Remove(file.Name())
	}
	size, err := io.Copy(file, r)
	s.content = io.NewSectionReader(file, 0, size)
	return err
}

// start reads the head, and closes the source if that fails.
func (s *Source) start() (*Source, error) {
	text, err := sheet.Decode(s.decompressed(), s.Encoding)
	if err == nil {
		if s.Head, err = io.ReadAll(io.LimitReader(text, headBytes)); err != nil {
			err = s.Explain(err)
		}
	}
	if bytes.HasPrefix(s.Head, []byte("version https://git-lfs.")) {
		err = fault.Bad("%s: this is a Git LFS pointer, not the data", s.Name).
			WithHint("run `git lfs pull` where it was cloned")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.Ext = filepath.Ext(strings.TrimSuffix(strings.ToLower(s.Name), ".gz"))
	s.IsJSON, s.IsJSONL = sniffJSON(s.Head)
	s.orders = map[string]calendar.Order{}
	s.decimalMarks = map[string]byte{}
	return s, nil
}

// Close releases the file.
func (s *Source) Close() { s.close() }

// IsEmpty reports whether the source holds only white space.
func (s *Source) IsEmpty() bool { return len(bytes.TrimSpace(s.Head)) == 0 && len(s.Head) < headBytes }

// Raw returns the bytes from their start, as archive/zip wants them.
func (s *Source) Raw() *io.SectionReader { return io.NewSectionReader(s.content, 0, s.content.Size()) }

func (s *Source) decompressed() io.Reader {
	if content, err := gzip.NewReader(s.Raw()); err == nil {
		return content
	}
	return s.Raw()
}

// Text returns the content from its start as UTF-8, decompressed if it is gzip.
func (s *Source) Text() io.Reader {
	text, _ := sheet.Decode(s.decompressed(), s.Encoding) // start has found the encoding
	return text
}

// Whole returns all of Text. It measures it first, so that a file past the limit takes no memory.
func (s *Source) Whole() ([]byte, error) {
	size, err := io.Copy(io.Discard, io.LimitReader(s.Text(), maxWholeBytes+1))
	if size > maxWholeBytes {
		err = errWholeTooLong
	}
	if err != nil {
		return nil, s.Explain(err)
	}
	data := make([]byte, size)
	_, err = io.ReadFull(s.Text(), data)
	return data, s.Explain(err)
}

// Warn records something that was passed over or assumed, and that leaves no case unfinished.
func (s *Source) Warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// Fail reports a problem at a line of the source.
func (s *Source) Fail(line int, format string, args ...any) *fault.Error {
	return fault.Bad("%s:%d: "+format, append([]any{s.Name, line}, args...)...)
}

// Explain puts the source's name on an error of package doc, or of reading. It returns nil for nil.
func (s *Source) Explain(err error) error {
	at, ok := errors.AsType[*doc.Error](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return fault.Bad("%s: %w", s.Name, err)
	case strings.Contains(at.Message, "not Unicode"):
		return sheet.NotUnicode(s.Name, at.Line)
	case strings.Contains(at.Message, "',' at start of value"):
		return s.Fail(at.Line, "not valid JSON: a comma has no value after it; remove it")
	}
	return s.Fail(at.Line, "%s", at.Message)
}

// CheckSize refuses a row that is past the limits, as one inside a larger value may be.
func (s *Source) CheckSize(row *doc.Node) error {
	if size, _ := row.Size(); size > maxRowBytes {
		return s.Fail(row.Line, "%w", errRowTooLong)
	}
	if len(row.Items) > sheet.MaxColumns {
		return s.Fail(row.Line, "the row has more than 2,000 columns or keys, which is the limit")
	}
	return nil
}
