package set

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// Load finds and reads a set, and returns as much of it as could be read with
// every problem that it met. Encrypted cases stay so until Decrypt.
func Load(dir string) (*Set, Problems, error) {
	dir, err := Find(dir)
	if err != nil {
		return nil, nil, err
	}
	return loadSettled(dir)
}

// LoadFrom is Load for the files of a set that lie elsewhere than in its folder, such as in a commit.
func LoadFrom(dir string, source Source) (*Set, Problems, error) { return load(dir, source, nil) }

// load takes the cases of the known files as they are given, without reading them again.
func load(dir string, source Source, known map[string][]*Case) (*Set, Problems, error) {
	l := loader{Set: &Set{Dir: dir, source: source, byID: map[string]*Case{}}, misread: map[*Case]bool{}}
	if err := l.readHeader(); err != nil {
		return nil, nil, err
	}
	if err := l.readDrawers(known); err != nil {
		return nil, nil, err
	}
	l.linkFamilies()
	l.checkCases()
	l.checkLocks()
	l.problems.Sort()
	return l.Set, l.problems, nil
}

type loader struct {
	*Set
	problems     Problems
	headerUnread bool           // so cases cannot be checked against it
	misread      map[*Case]bool // so what they lack may only be misspelt
}

// fileLoader reads one file, beside others, into a Set of its own.
type fileLoader struct {
	loader
	drawer Drawer
	file   string
	count  *atomic.Int64 // of the cases in all files
}

func (l *loader) report(p Problem) {
	if drawer, _, _ := strings.Cut(p.File, "/"); Drawer(drawer).Protected() {
		p.Message = withoutCaseText(p.Message)
	}
	l.problems = append(l.problems, p)
}

func (l *loader) reportSyntax(file string, err error) {
	p := Problem{Severity: Error, Rule: "syntax", File: file, Line: 1, Message: err.Error()}
	if at, ok := errors.AsType[*doc.Error](err); ok {
		p.Line, p.Message = at.Line, at.Message
	}
	l.report(p)
}

func (l *loader) decode(file string, n *doc.Node, v any) (ok bool) {
	var d doc.Decoder
	d.Decode(n, v)
	for _, p := range d.Problems {
		problem := Problem{Severity: Error, Rule: "bad-value", File: file, Line: p.Line, Message: p.Message}
		if p.UnknownKey {
			problem.Rule = "unknown-key"
		}
		if c, ok := v.(*Case); ok {
			problem.Case = c.ID
		}
		l.report(problem)
	}
	return len(d.Problems) == 0
}

// HoldsCases reports whether a file in a drawer is read for cases.
func HoldsCases(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml" || ext == ".jsonl"
}

// IsJSONL reports whether a file of cases has one JSON object a line.
func IsJSONL(name string) bool { return strings.EqualFold(path.Ext(name), ".jsonl") }

func (l *loader) readDrawers(known map[string][]*Case) error {
	var files []*fileLoader
	var count atomic.Int64
	for _, drawer := range Drawers() {
		names, err := l.caseFiles(drawer)
		if err != nil {
			return err
		}
		for _, name := range names {
			files = append(files, &fileLoader{loader{Set: &Set{source: l.source, Cases: known[name]}, misread: map[*Case]bool{}}, drawer, name, &count})
			count.Add(int64(len(known[name])))
		}
	}
	if err := inParallel(files, (*fileLoader).read); err != nil {
		return err
	}
	for _, f := range files {
		l.problems = append(l.problems, f.problems...)
		maps.Copy(l.misread, f.misread)
		for _, c := range f.Cases {
			if first := l.byID[c.ID]; first != nil {
				l.report(duplicate(first, c))
				continue
			}
			l.Cases, l.byID[c.ID] = append(l.Cases, c), c
		}
	}
	return nil
}

func duplicate(first, c *Case) Problem {
	cure := "delete one"
	if first.Drawer != c.Drawer {
		nearer := first.Drawer
		if c.Drawer.Distance() < nearer.Distance() {
			nearer = c.Drawer
		}
		cure = fmt.Sprintf("keep only the one in %s, since cases move towards dev", nearer)
	}
	return c.Problem(Error, "duplicate-id", 0, "the id is already used at %s:%d; give one of them another, "+
		"or if git has doubled one case, %s", first.File, first.Line, cure)
}

// conflictIn returns the error for a conflict that git left in a file that cannot be read, or nil.
func conflictIn(data []byte, cure string) error {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; bytes.HasPrefix(line, []byte("<<<<<<< ")) {
			return &doc.Error{Line: number, Message: "git left a conflict here; " + cure}
		}
	}
	return nil
}

const keepWholeCases = "keep each case whole, since git shows the lines that both sides share only once " +
	"(`git checkout --conflict=diff3 FILE` shows each side in full)"

// caseFiles returns a drawer's files of cases, and reports the others.
func (l *loader) caseFiles(drawer Drawer) ([]string, error) {
	names, err := l.source.List(string(drawer))
	for _, name := range names {
		switch {
		case strings.HasSuffix(name, interruptedSuffix):
			l.report(interrupted(name))
		case !HoldsCases(name) && !strings.EqualFold(path.Ext(name), ".md"):
			l.report(Problem{Severity: Warning, Rule: "unread-file", File: name, Line: 1,
				Message: "only .yaml, .yml and .jsonl files are read; bring its cases in with `goldset import`"})
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !HoldsCases(name) }), err
}

func (l *fileLoader) read() error {
	if len(l.Cases) > 0 {
		return nil
	}
	data, err := readText(l.source, l.file)
	if err != nil {
		return err
	}
	if IsJSONL(l.file) {
		return l.readJSONL(data)
	}
	for n, err := range doc.YAMLItems(data) {
		if err != nil {
			l.reportSyntax(l.file, cmp.Or(conflictIn(data, keepWholeCases), err))
		} else if err := l.add(n); err != nil {
			return err
		}
	}
	return nil
}

func (l *fileLoader) readJSONL(data []byte) error {
	if cause := notJSONL(data); cause != "" {
		l.reportSyntax(l.file, errors.New(cause))
		return nil
	}
	if err := conflictIn(data, "keep one line for each case"); err != nil {
		l.reportSyntax(l.file, err)
		return nil
	}
	var parser doc.JSONParser
	for line := range doc.JSONLines(data) {
		if len(line.Text) > MaxCaseBytes*lockedGrowth {
			l.report(tooLarge(l.file, line.Number))
			continue
		}
		n, err := parser.Parse(line.Text, line.Number)
		if err != nil {
			l.reportSyntax(l.file, err)
		} else if err := l.add(&n); err != nil {
			return err
		}
	}
	return nil
}

// notJSONL names a fault of the whole file, which would otherwise be reported for every line.
func notJSONL(data []byte) string {
	if bytes.Contains(data, []byte("}\r{")) {
		return "its lines end in CR alone; save it with LF or CRLF line ends"
	}
	for line := range doc.JSONLines(data) {
		if line.Text[0] == '[' || string(line.Text) == "{" {
			return "a .jsonl file has one case on each line, and this is a JSON list or indented JSON; rename it to .yaml, which reads that too"
		}
		break
	}
	return ""
}

// lockedGrowth bounds how much larger encryption and armour make a case.
const lockedGrowth = 2

func (l *fileLoader) add(n *doc.Node) error {
	switch {
	case n.Kind == doc.Null:
		return nil
	case l.count.Add(1) > MaxCases:
		return fault.Bad("%s:%d: the set has more than 1,000,000 cases, which is the limit", l.file, n.Line)
	case oversized(n):
		l.report(tooLarge(l.file, n.Line))
		return nil
	}
	c := &Case{Drawer: l.drawer, File: l.file}
	ok := l.decode(l.file, n, c)
	switch {
	case n.Kind != doc.Mapping:
	case c.ID == "":
		l.report(c.Problem(c.severity(), "missing-id", 0, "the case has no id, so no command sees it; add one, such as id: refund-late"))
	default:
		l.Cases = append(l.Cases, c)
		if !ok {
			l.misread[c] = true
		}
	}
	return nil
}

func oversized(n *doc.Node) bool {
	size, values := n.Size()
	return values > doc.MaxItemValues || size > MaxCaseBytes*lockedGrowth || size > MaxCaseBytes && n.Get("locked") == nil
}

// TooLarge reports whether one of the fields that hold users' own data puts the case past the limits by itself.
func (c *Case) TooLarge() bool {
	return slices.ContainsFunc([]doc.JSON{c.Input, c.State, c.Meta}, func(field doc.JSON) bool {
		if len(field) <= doc.MaxItemValues {
			return false
		}
		n, err := doc.ParseJSON([]byte(field), 1)
		return err != nil || oversized(&n)
	})
}

// ErrTooLarge is the error for a case past the limits.
var ErrTooLarge = errors.New("the case is larger than 16 MiB or 500,000 values, which is the limit; " +
	"attach long documents under files")

func tooLarge(file string, line int) Problem {
	return Problem{Severity: Error, Rule: "too-large", File: file, Line: line, Message: ErrTooLarge.Error()}
}
