package host

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
)

// Function names a function, as the header does.
type Function struct {
	Language set.SystemType
	Module   string // the path of a file, or in Python a dotted name
	Name     string // may have dots, as chain.invoke does
}

// Parse reads MODULE:NAME. In JavaScript, a file alone means its default export.
func Parse(language set.SystemType, text string) (Function, error) {
	f := Function{Language: language, Module: text, Name: "default"}
	parts := regexp.MustCompile(`^(.*\S)\s*:\s*([\pL_$][\pL\pN_$.]*)$`).FindStringSubmatch(text)
	if parts != nil {
		f.Module, f.Name = parts[1], parts[2]
	}
	switch {
	case language == set.Python && (parts == nil || strings.HasSuffix(f.Module, ":") || f.misspeltModule()):
		return f, errors.New("write the module and the function, as in app.bot:answer or app/bot.py:answer")
	case language == set.Node && !regexp.MustCompile(`\.[cm]?[jt]sx?$`).MatchString(f.Module):
		return f, errors.New("write the file and the function, as in ./bot.mjs:answer")
	}
	return f, nil
}

func (f Function) String() string { return f.Module + ":" + f.Name }

func (f Function) namesFile() bool {
	return f.Language == set.Node || strings.HasSuffix(f.Module, ".py")
}

func (f Function) misspeltModule() bool {
	return !f.namesFile() && (strings.ContainsAny(f.Module, `/\ `) || strings.HasPrefix(f.Module, "."))
}

// files returns the paths, from some folder, at which the module may be.
func (f Function) files() []string {
	if f.namesFile() {
		return []string{filepath.FromSlash(f.Module)}
	}
	path := filepath.Join(strings.Split(f.Module, ".")...)
	inPackage := filepath.Join(path, "__init__.py")
	return []string{inPackage, path + ".py", filepath.Join("src", inPackage), filepath.Join("src", path+".py")}
}

// Project is a function and the folders around it.
type Project struct {
	Function
	File string // "" if it is in none of the folders; a Python module may still be installed
	Root string // where the function runs
	// Marked says that a file such as pyproject.toml shows Root to be a project's own folder.
	Marked bool
	// WorkTree is the root of today's repository if this is an old checkout of it, and else "".
	WorkTree string

	dir string // where the search began
	top string // where it ended

	Alone bool // no two calls share a process at one time, even of an asynchronous function
}

// Locate looks for a function's file in dir and the folders above it, as far as top.
// With "" that is the root of the repository.
func Locate(f Function, dir, top string) Project {
	top = cmp.Or(top, nearest(dir, "", ".git"), nearest(dir, "", rootMarks()...), filepath.Dir(dir))
	p := Project{Function: f, dir: dir, top: top}
	p.File = p.search(f.files()...)
	code := dir
	if p.File != "" {
		code = filepath.Dir(p.File)
	}
	p.Root = nearest(code, top, rootMarks()...)
	p.Marked = p.Root != ""
	if !p.Marked {
		p.Root = p.unmarkedRoot(code)
	}
	return p
}

// rootMarks are the files that show a folder to be the root of a project.
func rootMarks() []string {
	return []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "package.json"}
}

// unmarkedRoot returns the folder that holds both the code and the set. The folder that init
// makes is a part of a project, and not its root.
func (p Project) unmarkedRoot(code string) string {
	for _, folder := range upwards(p.dir, p.top) {
		if within(folder, code) && (filepath.Base(folder) != "goldset" || folder == p.top) {
			return folder
		}
	}
	return code
}

// search returns the first of the files that is in dir or a folder above it, or "".
func (p Project) search(names ...string) string {
	for _, folder := range upwards(p.dir, p.top) {
		for _, name := range names {
			if !filepath.IsAbs(name) {
				name = filepath.Join(folder, name)
			}
			if info, err := os.Stat(name); err == nil && !info.IsDir() {
				return name
			}
		}
	}
	return ""
}

// today returns the place in the work tree of a path in an old checkout, and any other path as it is.
func (p Project) today(path string) string {
	if p.WorkTree == "" || !within(p.top, path) {
		return path
	}
	below, _ := filepath.Rel(p.top, path)
	return filepath.Join(p.WorkTree, below)
}

// pythonImport returns the name to import, and the folders that go first on Python's path.
func (p Project) pythonImport() (module string, path []string) {
	module = p.Module
	if p.File != "" {
		base := strings.TrimSuffix(strings.TrimSuffix(p.File, ".py"), string(filepath.Separator)+"__init__")
		if p.namesFile() {
			module = filepath.Base(base)
			for base = filepath.Dir(base); exists(base, "__init__.py") && base != p.top; base = filepath.Dir(base) {
				module = filepath.Base(base) + "." + module
			}
		} else {
			base = filepath.Clean(base[:len(base)-len(module)])
		}
		path = append(path, base)
	}
	path = append(path, p.Root)
	// A src that is itself a package would put its modules in the place of others of the same name.
	if src := filepath.Join(p.Root, "src"); exists(src) && !exists(src, "__init__.py") {
		path = append(path, src)
	}
	return module, slices.Compact(path)
}

// upwards returns dir and the folders above it, as far as top.
func upwards(dir, top string) []string {
	folders := []string{dir}
	for dir != top && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// nearest returns the first folder from dir up to top that has one of the entries, or "".
func nearest(dir, top string, entries ...string) string {
	for _, folder := range upwards(dir, top) {
		if slices.ContainsFunc(entries, func(entry string) bool { return exists(folder, entry) }) {
			return folder
		}
	}
	return ""
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func within(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}
