// Package testkit holds what the tests of several packages need.
package testkit

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Skip skips a test that lacks something. With GOLDSET_NO_SKIP set, as in CI,
// the test fails instead.
func Skip(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("GOLDSET_NO_SKIP") != "" {
		tb.Fatal(reason)
	}
	tb.Skip(reason)
}

// Variable returns an environment variable, and without it skips. what says what it is to be set to.
func Variable(tb testing.TB, name, what string) string {
	tb.Helper()
	value := os.Getenv(name)
	if value == "" {
		Skip(tb, "set "+name+" to "+what+"; see CONTRIBUTING.md")
	}
	return value
}

// Slow skips, under -short, a test that takes seconds.
func Slow(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("slow: run without -short")
	}
}

// Data returns the path of a file in the public test data. Nothing can install that data,
// so without it the test skips even in CI.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("GOLDSET_TESTDATA")
	if dir == "" {
		tb.Skip("needs the public test data: set GOLDSET_TESTDATA")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Rows returns the rows below the header of a CSV file in the public test data.
func Rows(tb testing.TB, name string) [][]string {
	tb.Helper()
	file, err := os.Open(Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		tb.Fatal(err)
	}
	return rows[1:]
}

// CopyData copies a folder of the public test data to a temporary one.
func CopyData(tb testing.TB, name string) string {
	tb.Helper()
	dir := tb.TempDir()
	if err := os.CopyFS(dir, os.DirFS(Data(tb, name))); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// Program returns the path of the first of the named programs on PATH.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Skip(tb, "needs "+names[0]+" on PATH")
	return ""
}

// Tree writes the files of a txtar archive to a temporary folder.
func Tree(tb testing.TB, archive string) string {
	tb.Helper()
	dir := tb.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		tb.Fatal(err)
	}
	return dir
}
