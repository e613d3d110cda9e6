// Package set reads and edits a golden set on disk: its header, its cases and
// their digests, and the encryption of protected cases.
package set

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
)

// The names in a set's folder, beside the drawers.
const (
	HeaderFile = "goldset.yaml"
	FilesDir   = "files"
	LabelsDir  = "labels"
	LedgerDir  = "ledger"
	ResultsDir = "results"
	LocalDir   = ".goldset" // ignored by git
)

// Limits.
const (
	MaxCaseBytes = 16 << 20 // also of one output
	MaxCases     = 1_000_000
)

// Set is a golden set as it was when it was loaded.
type Set struct {
	Dir    string // absolute
	Header Header
	Cases  []*Case // by drawer, file and line

	source Source
	byID   map[string]*Case
	vault  *Vault
	files  attachments

	headerUnread bool // it has a syntax error, so cases cannot be checked against it
}

// Find returns the folder of the set that dir belongs to: dir or a folder above
// it, else the goldset folder in the nearest of them.
func Find(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(start); err != nil {
		return "", fault.Bad("there is no folder %s", dir)
	}
	for _, below := range []string{"", "goldset"} {
		for dir, last := start, ""; dir != last; dir, last = filepath.Dir(dir), dir {
			if _, err := os.Stat(filepath.Join(dir, below, HeaderFile)); err == nil {
				return filepath.Join(dir, below), nil
			}
		}
	}
	return "", fault.Bad("%w here, above or in ./goldset", ErrNoSet).
		WithHint("start one with `goldset init`, try `goldset demo`, or name its folder with -C")
}

// ErrNoSet is in the chain of Find's error when there is no set.
var ErrNoSet = errors.New("no " + HeaderFile)

// Open finds and loads a set, and fails if its files have any error.
func Open(dir string) (*Set, error) {
	s, problems, err := Load(dir)
	if err != nil {
		return nil, err
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Path joins names to the set's folder.
func (s *Set) Path(names ...string) string {
	return filepath.Join(s.Dir, filepath.FromSlash(filepath.Join(names...)))
}

// PrepareLocal returns a path in the local folder. It makes the folders on the way, and sees to it that git
// ignores them, whatever the user's .gitignore says.
func (s *Set) PrepareLocal(names ...string) (string, error) {
	path := s.Path(LocalDir, filepath.Join(names...))
	ignore := s.Path(LocalDir, ".gitignore")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	if _, err := os.Stat(ignore); err == nil {
		return path, nil
	}
	return path, disk.Write(ignore, []byte("*\n"))
}

// Case returns the case with that id, or nil.
func (s *Set) Case(id string) *Case { return s.byID[id] }

// Lookup is Case for an id that a user typed.
func (s *Set) Lookup(id string) (*Case, error) {
	if c := s.byID[id]; c != nil {
		return c, nil
	}
	hint := "`goldset list` shows the ids"
	if nearest := fault.Nearest(id, IDs(s.Cases)); nearest != "" {
		hint = fault.Suggest(id, []string{nearest})
	}
	return nil, fault.Bad("there is no case %q", id).WithHint("%s", hint)
}

// IDs returns the ids of the cases, and never nil.
func IDs(cases []*Case) []string {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	return ids
}

// Where returns the cases that keep accepts.
func (s *Set) Where(keep func(*Case) bool) []*Case {
	var cases []*Case
	for _, c := range s.Cases {
		if keep(c) {
			cases = append(cases, c)
		}
	}
	return cases
}

// In returns the cases of a drawer.
func (s *Set) In(d Drawer) []*Case {
	return s.Where(func(c *Case) bool { return c.Drawer == d })
}

// Runnable returns the cases that a run of the drawer includes.
func (s *Set) Runnable(d Drawer) []*Case {
	return s.Where(func(c *Case) bool { return c.Drawer == d && c.Runnable() })
}

// Vault returns the set's keys.
func (s *Set) Vault() *Vault { return s.vault }

// User returns who is acting: GOLDSET_USER, else git's user, else the login name.
func (s *Set) User() string {
	if user := os.Getenv("GOLDSET_USER"); user != "" {
		return user
	}
	return cmp.Or(git.User(s.Dir), os.Getenv("USER"), os.Getenv("USERNAME"), "unknown")
}
