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

// TestOnlyAccessAsksWhatIsProtected keeps the question in package access, and in the
// four that store or move cases. Pages and views get values that hold only what they may show.
func TestOnlyAccessAsksWhatIsProtected(t *testing.T) {
	allowed := regexp.MustCompile(`^internal/(access(/ledger)?|set|result|curate|system/source)/[^/]+$`)
	question := regexp.MustCompile(
		`\.Protected\(\)|Drawer\.Protected|[!=]= set\.(Heldout|Sealed) *(\|\||&&).*set\.(Heldout|Sealed)`)
	asked := 0
	check(fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(path, "_test.go") || filepath.Ext(path) != ".go" && filepath.Ext(path) != ".html" {
			return err
		}
		source, err := os.ReadFile(path)
		if found := question.Find(source); found != nil {
			asked++
			if !allowed.MatchString(path) {
				t.Errorf("%s asks %s; give package access a function for what it needs", path, found)
			}
		}
		return err
	}))
	if asked == 0 {
		t.Error("nothing asks, so the pattern is out of date")
	}
}
