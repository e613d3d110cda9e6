package system

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/source"
)

// CacheKey identifies all that could change the system's answers, as far as this machine
// can see, for reusing them. Unlike the fingerprint it takes in the values of variables and
// files that git does not track, so it differs between machines. ok is false if it cannot be told.
func (in *Instance) CacheKey(ctx context.Context) (digest set.Digest, ok bool) {
	spec := in.expanded
	address := ""
	if m, isModel := in.adapter.(*model); isModel {
		address = m.client.URL.String()
	}
	seen := []string{string(in.Fingerprint), string(in.Definition), spec.URL, address, string(spec.Body)}
	for _, field := range slices.Concat(spec.Headers, spec.Query) {
		seen = append(seen, field.Value)
	}
	if spec.RunsPrograms() {
		seen = slices.Concat(seen, spec.Command, spec.ToolWorker, in.variables())
	}
	if spec.RunsPrograms() && spec.Version == "" {
		files, ok := source.Surroundings(ctx, in.origin.dir, in.folders())
		if !ok {
			return "", false
		}
		seen = append(seen, string(files))
	}
	// Without its secrets, so that a new key changes nothing and no digest is made of one.
	return set.Sum([]byte(in.text(strings.Join(seen, "\x00")))), true
}

// variables returns those that the definition or a .env file sets, or that the program's files name.
// The rest of the environment is full of values that differ with every shell and CI job.
func (in *Instance) variables() []string {
	code := strings.Join(slices.Concat(in.expanded.Command, in.expanded.ToolWorker), " ")
	for _, name := range in.programFiles() {
		code += source.Code(pathFrom(in.origin.dir, name))
	}
	words := strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.L, unicode.N) })
	return slices.DeleteFunc(in.env.List(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		named := len(name) > 1 && slices.Contains(words, name)
		return !named && !in.Spec.Env.Has(name) && os.Getenv(name) == value
	})
}

func (in *Instance) programFiles() []string {
	return slices.Concat(programFiles(in.expanded.Command), programFiles(in.expanded.ToolWorker))
}

// folders returns where a program's scripts and modules are, which may be outside the repository.
func (in *Instance) folders() []string {
	var folders []string
	for _, name := range in.programFiles() {
		if path := pathFrom(in.origin.dir, name); source.Code(path) != "" {
			folders = append(folders, filepath.Dir(path))
		}
	}
	for _, name := range filepath.SplitList(in.env["PYTHONPATH"]) {
		folders = append(folders, pathFrom(in.origin.dir, name))
	}
	return folders
}
