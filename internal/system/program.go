package system

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/secret"
	"github.com/goldset/goldset/internal/system/source"
)

// Program is one run of a program that the header names.
type Program struct {
	Dir     string
	Argv    []string
	Env     []string // NAME=value, added to the process's environment and .env
	Stdin   []byte
	Timeout time.Duration // 0 for the default of systems
}

// Output is what a program left behind, without secrets.
type Output = process.Output

// RunProgram runs a program as systems are run. An exit code is no error; a
// missing program, a time-out, a flood of output or death by a signal is.
func RunProgram(ctx context.Context, p Program) (Output, error) {
	env, err := secret.Load(p.Dir)
	if err != nil {
		return Output{}, err
	}
	for _, entry := range p.Env {
		name, value, _ := strings.Cut(entry, "=")
		env.Set(name, value)
	}
	scrub := secret.NewScrubber(env).Text
	out, err := process.Program{
		Dir: p.Dir, Argv: p.Argv, Env: withPipeDefaults(env.List()), Scrub: scrub,
		Timeout: cmp.Or(p.Timeout, defaultTimeout), Limit: set.MaxCaseBytes,
	}.Run(ctx, p.Stdin)
	out.Stdout = []byte(scrub(string(out.Stdout)))
	return out, err
}

// withPipeDefaults puts settings for Python before env, which can override them. It holds
// back what it prints to a pipe, which would stall a worker that does not flush, and on
// Windows it reads and writes pipes in the system's code page.
func withPipeDefaults(env []string) []string {
	return append([]string{"PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"}, env...)
}

// ProgramDigest identifies a command line and the files that it names.
func ProgramDigest(dir string, argv []string) set.Digest {
	return set.SumJSON(struct {
		Argv  []string            `json:"argv"`
		Files doc.Map[set.Digest] `json:"files"`
	}{argv, digestFiles(dir, programFiles(argv))})
}

// programFiles returns the words of a command line that could name its files.
// An interpreter is left out, since it differs from machine to machine.
func programFiles(argv []string) []string {
	var names []string
	for i, word := range argv {
		if _, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(word, "-") {
			word = value
		}
		interpreter := i == 0 && (filepath.IsAbs(word) || filepath.Base(word) == word)
		if !interpreter && !source.Generated(filepath.ToSlash(word)) {
			names = append(names, word)
		}
	}
	return names
}

// findScript checks that the script after an interpreter is there.
func findScript(dir string, argv []string) error {
	interpreter := strings.TrimRight(strings.TrimSuffix(filepath.Base(argv[0]), ".exe"), "0123456789.")
	if len(argv) < 2 || !slices.Contains([]string{"python", "node", "sh", "bash", "ruby"}, interpreter) {
		return nil
	}
	script := argv[1]
	if slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb"}, filepath.Ext(script)) && script[0] != '-' && !isFile(pathFrom(dir, script)) {
		return fmt.Errorf("there is no file %s for %s to run", script, argv[0])
	}
	return nil
}

// digestFiles leaves out the names that are no files.
func digestFiles(dir string, names []string) doc.Map[set.Digest] {
	var digests doc.Map[set.Digest]
	for _, name := range names {
		if digest := source.FileDigest(pathFrom(dir, name)); digest != "" && !digests.Has(name) {
			digests = append(digests, doc.Entry[set.Digest]{Name: name, Value: digest})
		}
	}
	return digests
}

func pathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}
