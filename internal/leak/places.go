package leak

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Place is a file to search.
type Place struct {
	Name        string // as it is reported
	Path        string
	FeedsSystem bool // a system learns from it, so that a dev case in it is a leak too
	Needed      bool // the search is incomplete without it, even if it is not text
	Unpack      bool // it is read even if it is compressed

	err error // why a folder could not be listed, or a link followed
}

var promptOrTrainingName = lazy.Regexp(
	`(?i:prompt|few[-_ ]?shot|fine[-_ ]?tun|(^|[^a-z])(train(ing)?|sft|dpo)([^a-z]|$))`)

// Root returns the folder that is searched when no path is named, and that names are relative to.
func Root(s *set.Set) string {
	if root := git.Root(s.Dir); root != "" {
		return disk.Resolved(root)
	}
	if filepath.Base(s.Dir) == "goldset" {
		return disk.Resolved(filepath.Dir(s.Dir))
	}
	return disk.Resolved(s.Dir)
}

// DefaultPlaces returns the systems' prompts, and the files of the repository, or
// without git those around the set, less the set's own data.
func DefaultPlaces(ctx context.Context, s *set.Set) ([]Place, error) {
	l := newLister(s)
	root := Root(s)
	l.describe = func(path string) Place {
		name := relative(root, path)
		return Place{Name: name, Path: path, FeedsSystem: promptOrTrainingName().MatchString(name)}
	}
	for _, prompt := range system.Prompts(s) {
		path := inSet(s, prompt.Name)
		if _, err := os.Stat(path); err != nil { // it is written in the header
			path = inSet(s, set.HeaderFile)
		}
		l.add(Place{Name: relative(root, path), Path: path, FeedsSystem: true})
	}
	if git.Root(s.Dir) == "" {
		l.walk(root, func(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" })
		return l.places, nil
	}
	names, err := git.Files(ctx, root)
	for _, name := range names {
		l.walk(filepath.Join(root, filepath.FromSlash(name)), isGitFolder) // a folder is a submodule
	}
	return l.places, err
}

// NamedPlaces returns the named files, and all below the named folders less the set's own data.
func NamedPlaces(s *set.Set, paths []string) ([]Place, error) {
	l := newLister(s)
	l.followLinks = true
	l.describe = func(path string) Place {
		return Place{Name: filepath.ToSlash(path), Path: path, FeedsSystem: true, Needed: isDataFile(path), Unpack: true}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fault.Bad("there is no file or folder %s", path)
		case err != nil:
			return nil, err
		case info.IsDir():
			l.walk(path+string(filepath.Separator), isGitFolder) // the separator follows a link
		case !l.holdsCases(path):
			place := l.describe(path)
			place.Needed = true
			l.add(place)
		}
	}
	if len(l.places) == 0 {
		return nil, fault.Bad("there is nothing to search in %s but the set's own data", strings.Join(paths, ", ")).
			WithHint("with no path, `goldset leaks` also compares the drawers with each other")
	}
	return l.places, nil
}

// isDataFile knows the binary formats that training data comes in.
func isDataFile(path string) bool {
	return slices.Contains([]string{
		".parquet", ".arrow", ".feather", ".avro", ".orc", ".tfrecord", ".pkl", ".xlsx",
		".zip", ".tar", ".tgz", ".gz", ".zst", ".bz2", ".xz", ".7z",
	}, strings.ToLower(filepath.Ext(path)))
}

func isGitFolder(name string) bool { return name == ".git" }

type lister struct {
	drawers, own []string // resolved paths: the case folders, and all of the set's data
	describe     func(path string) Place
	followLinks  bool // to folders
	places       []Place
	listed       map[string]bool // resolved paths of files, and of the folders that links led to
}

func newLister(s *set.Set) *lister {
	l := &lister{listed: map[string]bool{}}
	l.drawers = lists.Map(set.Drawers(), func(drawer set.Drawer) string { return inSet(s, string(drawer)) })
	l.own = slices.Clone(l.drawers)
	for _, name := range []string{set.FilesDir, set.LabelsDir, set.LedgerDir, set.ResultsDir, set.LocalDir} {
		l.own = append(l.own, inSet(s, name))
	}
	for _, entry := range s.Header.Systems {
		if entry.Value.Type == set.Replay && entry.Value.File != "" {
			l.own = append(l.own, inSet(s, entry.Value.File))
		}
	}
	return l
}

func (l *lister) holdsCases(path string) bool { return within(l.drawers, disk.Resolved(path)) }

func (l *lister) add(place Place) {
	if key := disk.Resolved(place.Path); !l.listed[key] {
		l.listed[key] = true
		l.places = append(l.places, place)
	}
}

func (l *lister) walk(root string, skip func(folder string) bool) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // git lists deleted files
		case err != nil:
			l.addUnread(path, err)
		case entry.IsDir():
			if path != root && skip(entry.Name()) || within(l.own, disk.Resolved(path)) {
				return filepath.SkipDir
			}
		case !within(l.own, disk.Resolved(path)):
			l.visit(path, skip)
		}
		return nil
	})
}

// visit takes a file or a link.
func (l *lister) visit(path string, skip func(folder string) bool) {
	switch info, err := os.Stat(path); {
	case err == nil && info.Mode().IsRegular():
		l.add(l.describe(path))
	case !l.followLinks:
	case err != nil:
		l.addUnread(path, err)
	case info.IsDir() && !l.listed[disk.Resolved(path)]:
		l.listed[disk.Resolved(path)] = true
		l.walk(path+string(filepath.Separator), skip)
	}
}

func (l *lister) addUnread(path string, err error) {
	place := l.describe(path)
	place.err = err
	l.add(place)
}

func within(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, ok := strings.CutPrefix(path, folder)
		return ok && (rest == "" || rest[0] == filepath.Separator)
	})
}

func inSet(s *set.Set, name string) string {
	if filepath.IsAbs(name) {
		return disk.Resolved(name)
	}
	return disk.Resolved(s.Path(name))
}

func relative(root, path string) string {
	if name, err := filepath.Rel(root, path); err == nil {
		path = name
	}
	return filepath.ToSlash(path)
}
