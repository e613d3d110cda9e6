package set

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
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
	return loadBetweenCommits(dir)
}

// LoadFrom is Load for the files of a set that lie elsewhere than in its folder, such as in a commit.
func LoadFrom(dir string, source Source) (*Set, Problems, error) { return load(dir, source, nil) }

// load takes the cases of the known files as they are given, without reading them again.
func load(dir string, source Source, known map[string][]*Case) (*Set, Problems, error) {
	s := &Set{Dir: dir, source: source, byID: map[string]*Case{}}
	var problems Problems
	if err := s.readHeader(&problems); err != nil {
		return nil, nil, err
	}
	if err := s.readDrawers(&problems, known); err != nil {
		return nil, nil, err
	}
	s.linkFamilies(&problems)
	s.checkCases(&problems)
	s.checkLocks(&problems)
	problems.Sort()
	return s, problems, nil
}

// HoldsCases reports whether a file in a drawer is read for cases.
func HoldsCases(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".yaml" || ext == ".yml" || ext == ".jsonl"
}

// IsJSONL reports whether a file of cases has one JSON object a line.
func IsJSONL(name string) bool { return strings.EqualFold(path.Ext(name), ".jsonl") }

func (s *Set) readDrawers(ps *Problems, known map[string][]*Case) error {
	var files []*fileReader
	var count atomic.Int64
	for _, drawer := range Drawers() {
		names, err := s.caseFiles(ps, drawer)
		if err != nil {
			return err
		}
		for _, name := range names {
			files = append(files, &fileReader{name: name, drawer: drawer, cases: known[name], count: &count})
			count.Add(int64(len(known[name])))
		}
	}
	if err := inParallel(files, func(f *fileReader) error { return f.read(s.source) }); err != nil {
		return err
	}
	for _, f := range files {
		*ps = append(*ps, f.problems...)
		for _, c := range f.cases {
			if first := s.byID[c.ID]; first != nil {
				ps.add(duplicate(first, c))
				continue
			}
			s.Cases = append(s.Cases, c)
			s.byID[c.ID] = c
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
		number++
		if bytes.HasPrefix(line, []byte("<<<<<<< ")) {
			return &doc.Error{Line: number, Message: "git left a conflict here; " + cure}
		}
	}
	return nil
}

// caseFiles returns a drawer's files of cases, and reports the others.
func (s *Set) caseFiles(ps *Problems, drawer Drawer) ([]string, error) {
	names, err := s.source.List(string(drawer))
	for _, name := range names {
		switch {
		case strings.HasSuffix(name, interruptedSuffix):
			ps.add(interrupted(name))
		case !HoldsCases(name) && !strings.EqualFold(path.Ext(name), ".md"):
			ps.add(Problem{Severity: Warning, Rule: "unread-file", File: name, Line: 1,
				Message: "only .yaml, .yml and .jsonl files are read; bring its cases in with `goldset import`"})
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !HoldsCases(name) }), err
}

// fileReader reads one file of cases, while others read theirs.
type fileReader struct {
	name     string
	drawer   Drawer
	count    *atomic.Int64 // of the cases in all files
	cases    []*Case
	problems Problems
}

func (f *fileReader) read(source Source) error {
	if len(f.cases) > 0 {
		return nil
	}
	data, err := readText(source, f.name)
	if err != nil {
		return err
	}
	if IsJSONL(f.name) {
		return f.readJSONL(data)
	}
	const cure = "keep each case whole, since git shows the lines that both sides share only once " +
		"(`git checkout --conflict=diff3 FILE` shows each side in full)"
	for n, err := range doc.YAMLItems(data) {
		if err != nil {
			f.problems.addSyntax(f.name, cmp.Or(conflictIn(data, cure), err))
		} else if err := f.add(n); err != nil {
			return err
		}
	}
	return nil
}

func (f *fileReader) readJSONL(data []byte) error {
	if err := cmp.Or(checkJSONL(data), conflictIn(data, "keep one line for each case")); err != nil {
		f.problems.addSyntax(f.name, err)
		return nil
	}
	var parser doc.JSONParser
	for line := range doc.JSONLines(data) {
		if len(line.Text) > maxLockedCaseBytes {
			f.problems.add(fileError("too-large", f.name, line.Number, ErrTooLarge.Error()))
			continue
		}
		n, err := parser.Parse(line.Text, line.Number)
		if err != nil {
			f.problems.addSyntax(f.name, err)
		} else if err := f.add(&n); err != nil {
			return err
		}
	}
	return nil
}

// checkJSONL finds a fault of the whole file, which would otherwise be reported for every line.
func checkJSONL(data []byte) error {
	if bytes.Contains(data, []byte("}\r{")) {
		return errors.New("its lines end in CR alone; save it with LF or CRLF line ends")
	}
	for line := range doc.JSONLines(data) {
		if line.Text[0] == '[' || string(line.Text) == "{" {
			return errors.New("a .jsonl file has one case on each line, and this is a JSON list or indented JSON; " +
				"rename it to .yaml, which reads that too")
		}
		break
	}
	return nil
}

func (f *fileReader) add(n *doc.Node) error {
	switch {
	case n.Kind == doc.Null:
		return nil
	case f.count.Add(1) > MaxCases:
		return fault.Bad("%s:%d: the set has more than 1,000,000 cases, which is the limit", f.name, n.Line)
	case oversized(n):
		f.problems.add(fileError("too-large", f.name, n.Line, ErrTooLarge.Error()))
		return nil
	}
	c := &Case{Drawer: f.drawer, File: f.name}
	c.misread = !f.problems.decode(f.name, n, c)
	if c.ID != "" {
		f.cases = append(f.cases, c)
	} else if n.Kind == doc.Mapping {
		f.problems.add(c.Problem(c.severity(), "missing-id", 0,
			"the case has no id, so no command sees it; add one, such as id: refund-late"))
	}
	return nil
}

// maxLockedCaseBytes leaves room for what encryption and armour add to a case.
const maxLockedCaseBytes = 2 * MaxCaseBytes

func oversized(n *doc.Node) bool {
	size, values := n.Size()
	return values > doc.MaxItemValues || size > maxLockedCaseBytes || size > MaxCaseBytes && n.Get("locked") == nil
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
