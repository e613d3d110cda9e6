package host

import (
	"cmp"
	_ "embed" // for the hosts
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
)

//go:embed goldset_host.py
var pythonHost []byte

//go:embed host.mjs
var nodeHost []byte

// Takes says what a function is called with.
type Takes string

// A system takes a request, and a checker a trial.
const (
	Request Takes = "request"
	Trial   Takes = "trial"
)

// settings are a host's one argument.
type settings struct {
	Module   string   `json:"module"` // a dotted name in Python, an absolute path in JavaScript
	Name     string   `json:"name"`
	Takes    Takes    `json:"takes"`
	Path     []string `json:"path"`      // goes before Python's own
	Checkout string   `json:"checkout"`  // "" unless the version is an old one
	WorkTree string   `json:"work_tree"` // from which an old version may import nothing
}

// Interpreter returns base as the interpreter that will run the function, in the project's root.
// The Argv of base, if it has one, is the user's choice.
func (p Project) Interpreter(base process.Program) (process.Program, error) {
	if p.File == "" && p.namesFile() {
		return base, fault.Bad("there is no file %s in the set's folder or one above it", p.Module)
	}
	program := base
	program.Dir = p.Root
	switch {
	case len(base.Argv) > 0:
		program.Argv = slices.Concat([]string{p.chosen(base.Argv[0])}, base.Argv[1:])
	case p.Language == set.Node:
		program.Argv = []string{"node"}
	default:
		program = p.python(program)
	}
	path, err := program.Find()
	if err != nil {
		return program, fault.Bad("%w", err).WithHint("name the interpreter with %s: in the definition", p.Language)
	}
	program.Argv[0] = path
	if environment := filepath.Dir(filepath.Dir(path)); exists(environment, "pyvenv.cfg") {
		// As if it were activated, for the programs that the function starts.
		folders := filepath.Dir(path) + string(os.PathListSeparator) + program.Getenv("PATH")
		program.Env = append(slices.Clip(program.Env), "VIRTUAL_ENV="+environment, "PATH="+folders)
	}
	return program, nil
}

// chosen finds an interpreter that is given as a path. An old checkout has none unless its setup made one.
func (p Project) chosen(name string) string {
	if filepath.Base(name) == name {
		return name
	}
	today := Project{dir: p.today(p.dir), top: p.today(p.top)}
	return cmp.Or(p.search(name), today.search(name), name)
}

// python takes the project's virtual environment, else the active one, else the Python on PATH.
func (p Project) python(program process.Program) process.Program {
	inEnvironment, onPath := filepath.Join("bin", "python"), "python3"
	if runtime.GOOS == "windows" {
		inEnvironment, onPath = filepath.Join("Scripts", "python.exe"), "python"
	}
	var environments []string
	folders := p.folders()
	for _, folder := range p.folders() {
		folders = append(folders, p.today(folder))
	}
	for _, folder := range folders {
		environments = append(environments, filepath.Join(folder, ".venv"), filepath.Join(folder, "venv"))
	}
	program.Argv = []string{onPath}
	for _, environment := range append(environments, program.Getenv("VIRTUAL_ENV")) {
		if environment != "" && exists(environment, inEnvironment) {
			program.Argv[0] = filepath.Join(environment, inEnvironment)
			break
		}
	}
	return program
}

// folders returns the root and, if it lies below the top, those between.
func (p Project) folders() []string {
	if !within(p.top, p.Root) {
		return []string{p.Root}
	}
	return upwards(p.Root, p.top)
}

// writeHost writes the host's source to a folder, and returns the arguments that run it.
func (p Project) writeHost(folder string, takes Takes) ([]string, error) {
	s := settings{Module: p.File, Name: p.Name, Takes: takes, WorkTree: p.WorkTree}
	if p.WorkTree != "" {
		s.Checkout = p.top
	}
	name, source := "host.mjs", nodeHost
	if p.Language == set.Python {
		name, source = "goldset_host.py", pythonHost
		s.Module, s.Path = p.pythonImport()
	}
	argument, err := doc.Marshal(s)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, name)
	return []string{path, string(argument)}, os.WriteFile(path, source, 0o600)
}

// LendPackages links today's node_modules into an old checkout whose setup has installed none.
func (p Project) LendPackages() error {
	if p.Language != set.Node || p.WorkTree == "" || !within(p.top, p.File) {
		return nil
	}
	for _, folder := range upwards(filepath.Dir(p.File), p.top) {
		packages := filepath.Join(folder, "node_modules")
		if exists(packages) || !exists(p.today(packages)) {
			continue
		}
		if err := os.Symlink(p.today(packages), packages); err != nil {
			return fault.Bad("%w", err).WithHint("give the old version packages of its own, with setup: [npm, ci]")
		}
	}
	return nil
}
