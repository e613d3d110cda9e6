package exchange

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/sheet"
)

const (
	headBytes   = 64 << 10
	memoryBytes = 16 << 20 // a longer stream waits in a temporary file
)

// Options are the flags that say how to read a source.
type Options struct {
	Encoding string
	Sheet    string
	Scorer   string // how another tool compared an answer with its target, which its files do not say
	Order    calendar.Order
	Decimal  byte         // '.' or ','; 0 if the file must show it
	Update   bool         // rows are edits of cases, and may lack an input
	Map      []Assignment // field to column or path
	Set      []Assignment // field to value
}

// Assignment is a FIELD=VALUE of the command line.
type Assignment struct{ Field, Value string }

// Source is a file or a stream to import. It can be read any number of times.
type Source struct {
	Name string // for messages
	Path string // "" for standard input
	Head []byte // the start of Text
	Options

	content  *io.SectionReader
	close    func()
	first    *doc.Node
	firstErr error // why there is no first; kept, since finding that a row is too long takes its memory
	peeked   bool
	orders   map[string]calendar.Order // of the columns of dates that were surveyed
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
	s := &Source{Name: path, Path: path, Options: o, content: io.NewSectionReader(file, 0, info.Size()), close: func() { file.Close() }}
	return s.start()
}

// NewSource reads a stream to its end.
func NewSource(name string, r io.Reader, o Options) (*Source, error) {
	data, err := io.ReadAll(io.LimitReader(r, memoryBytes))
	if err != nil {
		return nil, fault.Bad("%s: %w", name, err)
	}
	s := &Source{Name: name, Options: o, content: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), close: func() {}}
	if len(data) == memoryBytes {
		if err := s.spool(io.MultiReader(bytes.NewReader(data), r)); err != nil {
			s.Close()
			return nil, fault.Bad("%s: %w", name, err)
		}
	}
	return s.start()
}

func (s *Source) spool(r io.Reader) error {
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

func (s *Source) start() (_ *Source, err error) {
	s.orders = map[string]calendar.Order{}
	s.Head, err = io.ReadAll(io.LimitReader(s.Text(), headBytes))
	switch {
	case err != nil && fault.HintOf(err) == "":
		err = fault.Bad("%s: %w", s.Name, err)
	case bytes.HasPrefix(s.Head, []byte("version https://git-lfs.")):
		err = fault.Bad("%s: this is a Git LFS pointer, not the data", s.Name).WithHint("run `git lfs pull` where it was cloned")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the file.
func (s *Source) Close() { s.close() }

// Ext returns the name's extension in lower case, such as ".csv", less any ".gz".
func (s *Source) Ext() string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(s.Name), ".gz"))
}

// Raw returns the bytes from their start, as archive/zip wants them.
func (s *Source) Raw() *io.SectionReader { return io.NewSectionReader(s.content, 0, s.content.Size()) }

func (s *Source) unpacked() io.Reader {
	if unpacked, err := gzip.NewReader(s.Raw()); err == nil {
		return unpacked
	}
	return s.Raw()
}

// Text returns the content from its start, unpacked if it is gzip, as UTF-8.
func (s *Source) Text() io.Reader {
	text, err := sheet.Decode(s.unpacked(), s.Encoding)
	if err != nil {
		return failing{err}
	}
	return text
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// Table starts to read the source as a table. See sheet.Options for known.
func (s *Source) Table(known func(key string) bool) (*sheet.Table, error) {
	return sheet.Read(s.Name, s.unpacked(), sheet.Options{Encoding: s.Encoding, Sheet: s.Sheet, Known: known})
}

// Fail reports a problem at a line of the source.
func (s *Source) Fail(line int, format string, args ...any) *fault.Error {
	return fault.Bad("%s:%d: "+format, append([]any{s.Name, line}, args...)...)
}

// Explain puts the source's name on an error of package doc, or of reading.
func (s *Source) Explain(err error) error {
	at, ok := errors.AsType[*doc.Error](err)
	switch {
	case !ok:
		return fault.Bad("%s: %w", s.Name, err)
	case strings.Contains(at.Message, "not Unicode"):
		return sheet.NotUnicode(s.Name, at.Line)
	case strings.Contains(at.Message, "',' at start of value"):
		return s.Fail(at.Line, "not valid JSON: a comma has no value after it; remove it")
	}
	return s.Fail(at.Line, "%s", at.Message)
}
