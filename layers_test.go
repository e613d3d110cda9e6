package goldset_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestImportsPointDown holds the internal packages to the order of the table in CONTRIBUTING.md.
func TestImportsPointDown(t *testing.T) {
	page, err := os.ReadFile("CONTRIBUTING.md")
	check(err)
	rank := map[string]int{}
	for _, row := range regexp.MustCompile("(?m)^\\| `[a-z`, ]+` \\|").FindAllString(string(page), -1) {
		for _, name := range regexp.MustCompile("[a-z]+").FindAllString(row, -1) {
			rank[name] = len(rank) + 1
		}
	}
	top := func(path string) string {
		_, below, _ := strings.Cut(filepath.ToSlash(path), "internal/")
		name, _, _ := strings.Cut(strings.Trim(below, `"`), "/")
		return name
	}
	check(filepath.WalkDir("internal", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || top(path) == "testkit" {
			return err
		}
		if rank[top(path)] == 0 {
			t.Errorf("CONTRIBUTING.md does not list %s", top(path))
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if below, ok := rank[top(spec.Path.Value)]; ok && below < rank[top(path)] {
				t.Errorf("%s imports %s, which is above it", path, spec.Path.Value)
			}
		}
		return nil
	}))
}
