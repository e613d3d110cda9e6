package curate

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/schema"
	"github.com/goldset/goldset/internal/set"
)

//go:embed starter
var starterFiles embed.FS

// nestedFolder is where commands look for a set that is not here or above.
const nestedFolder = "goldset"

// InitReport is what Init wrote.
type InitReport struct {
	Dir     string   `json:"dir"`
	Written []string `json:"written"` // relative to Dir, with forward slashes
}

// InitFolder returns where a new set goes if the user names no folder: dir itself
// if it is empty, and otherwise the folder below it in which commands look.
func InitFolder(dir string) string {
	if IsEmptyFolder(dir) || HasSet(dir) {
		return dir
	}
	return filepath.Join(dir, nestedFolder)
}

// IsEmptyFolder reports whether a folder is missing, or holds nothing but hidden files.
func IsEmptyFolder(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") })
}

// HasSet reports whether the folder itself holds a header.
func HasSet(dir string) bool { return exists(filepath.Join(dir, set.HeaderFile)) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Init starts a set with a commented header and one example case.
func Init(dir string) (InitReport, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return InitReport{}, err
	}
	if filepath.Base(absolute) == nestedFolder {
		absolute = filepath.Dir(absolute)
	}
	files, err := fs.Sub(starterFiles, "starter")
	if err != nil {
		return InitReport{}, err
	}
	return InitFrom(dir, files, "NAME", string(doc.Quote(filepath.Base(absolute))),
		"ROTATE_ON", string(calendar.Today().Add(rotationMonths, 0)))
}

// InitFrom starts a set from files, with the schemas and git's settings, and leaves
// alone any file that is there already. fill is pairs of old and new text.
func InitFrom(dir string, files fs.FS, fill ...string) (InitReport, error) {
	if HasSet(dir) {
		return InitReport{}, fault.Bad("%s is there already; nothing was changed", filepath.Join(dir, set.HeaderFile)).
			WithHint("`goldset list` shows that set; to start another, name a new folder")
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return InitReport{}, fault.Bad("%s is a file", dir).WithHint("name another folder for the set")
	}
	started := InitReport{Dir: dir}
	err := started.writeAll(files, strings.NewReplacer(fill...))
	return started, err
}

// writeAll writes the header last, so that a start that was cut short can be repeated.
func (s *InitReport) writeAll(files fs.FS, fill *strings.Replacer) error {
	if err := s.addLines(".gitignore", set.LocalDir+"/", ".env"); err != nil {
		return err
	}
	// An attached file's bytes are in its case's digest, and git on Windows would change its line ends.
	if err := s.addLines(".gitattributes", "/"+set.FilesDir+"/** -text"); err != nil {
		return err
	}
	for _, kind := range schema.Kinds() {
		if err := s.create(kind.File(), kind.JSON); err != nil {
			return err
		}
	}
	create := func(name string) error {
		return s.create(name, func() ([]byte, error) {
			text, err := fs.ReadFile(files, name)
			return []byte(fill.Replace(string(text))), err
		})
	}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == set.HeaderFile {
			return err
		}
		return create(name)
	})
	if err != nil {
		return err
	}
	return create(set.HeaderFile)
}

func (s *InitReport) create(name string, content func() ([]byte, error)) error {
	if exists(filepath.Join(s.Dir, name)) {
		return nil
	}
	data, err := content()
	if err != nil {
		return err
	}
	return s.write(name, data)
}

func (s *InitReport) write(name string, data []byte) error {
	s.Written = append(s.Written, name)
	return disk.Write(filepath.Join(s.Dir, name), data)
}

// addLines adds to one of git's files of patterns those that it lacks.
func (s *InitReport) addLines(name string, patterns ...string) error {
	data, err := os.ReadFile(filepath.Join(s.Dir, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := string(data)
	newline := "\n"
	for line := range strings.Lines(text) {
		line = strings.Trim(line, "/ \r\n")
		patterns = slices.DeleteFunc(patterns, func(p string) bool { return strings.Trim(p, "/") == line })
	}
	if len(patterns) == 0 {
		return nil
	}
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	return s.write(name, []byte(text+strings.Join(patterns, newline)+newline))
}
