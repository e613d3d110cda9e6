package main

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// TestPythonPackage runs python/tests against this binary. GOLDSET_PYTHON names an interpreter that has
// python/requirements.txt; with pytest alone, the tests that need more are skipped.
func TestPythonPackage(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	python := cmp.Or(os.Getenv("GOLDSET_PYTHON"), "python3")
	if exec.Command(python, "-c", "import sys, pytest; sys.exit(sys.version_info < (3, 10))").Run() != nil {
		testkit.Skip(t, "needs Python 3.10 with pytest, as python3 or in GOLDSET_PYTHON")
	}
	root := filepath.Join("..", "..")
	for _, folder := range []string{"python", "examples/python"} {
		// Go's cache of results knows only the files that this process has opened.
		if err := filepath.WalkDir(filepath.Join(root, folder), func(_ string, _ fs.DirEntry, err error) error {
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command(python, "-B", "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider")
	cmd.Dir = root
	cmd.Env = append(append(os.Environ(), environment()...), "GOLDSET_BINARY="+testkit.Program(t, "goldset"))
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

func TestJavaScriptExample(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	testkit.Program(t, "node")
	u := user{t: t, dir: t.TempDir()}
	if err := os.CopyFS(u.dir, os.DirFS(filepath.Join("..", "..", "examples", "javascript"))); err != nil {
		t.Fatal(err)
	}
	u.git("init", "-q")
	u.git("add", "-A")
	u.git("commit", "-qm", "Add the bot")
	u.exits(0, "run", "bot", "--min", "1")
	u.put("articles.json", "[]")
	u.exits(1, "gate", "bot@HEAD", "bot").wants(1, "FAIL: do not release bot")
}
