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
	seen = slices.Concat(seen, values(spec.Headers), values(spec.Query))
	for _, server := range spec.MCP {
		seen = slices.Concat(seen, []string{server.URL}, values(server.Headers), values(server.Env))
	}
	if spec.RunsPrograms() {
		code, folders := in.scripts()
		seen = slices.Concat(seen, slices.Concat(commandLines(spec)...), spec.Python, spec.Node, in.variablesFor(code))
		if spec.Version == "" {
			files, ok := source.NearbyFiles(ctx, in.origin.dir, folders)
			if !ok {
				return "", false
			}
			seen = append(seen, string(files))
		}
	}
	// Without its secrets, so that a new key changes nothing and no digest is made of one.
	return set.Sum([]byte(in.redactText(strings.Join(seen, "\x00")))), true
}

// scripts returns the text of the command lines and of the scripts that they name, and the
// folders of those scripts and of Python's modules, which may be outside the repository.
func (in *Instance) scripts() (code string, folders []string) {
	code = strings.Join(slices.Concat(commandLines(in.expanded)...), " ")
	for _, name := range (origin{spec: in.expanded, dir: in.origin.dir}).codeFiles() {
		path := pathFrom(in.origin.dir, name)
		if text := source.Code(path); text != "" {
			code += text
			folders = append(folders, filepath.Dir(path))
		}
	}
	for _, name := range filepath.SplitList(in.env["PYTHONPATH"]) {
		folders = append(folders, pathFrom(in.origin.dir, name))
	}
	return code, folders
}

// variablesFor returns those that the definition or a .env file sets, or that the code names.
// The rest of the environment is full of values that differ with every shell and CI job.
func (in *Instance) variablesFor(code string) []string {
	words := strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.L, unicode.N) })
	return slices.DeleteFunc(in.env.List(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		named := len(name) > 1 && slices.Contains(words, name)
		return !named && !in.Spec.Env.Has(name) && os.Getenv(name) == value
	})
}
