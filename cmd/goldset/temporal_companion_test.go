package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestOnlyTheCompanionLinksTemporal(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for path, want := range map[string]bool{".": false, "../..": false, "../goldset-temporal": true} {
		out, err := exec.Command("go", "list", "-deps", path).Output()
		if err != nil || strings.Contains(string(out), "go.temporal.io") != want {
			t.Errorf("%s: %v; linking the SDK should be %t", path, err, want)
		}
	}
}

func TestCompanionMissingOrOfAnotherVersion(t *testing.T) {
	t.Parallel()
	u, args := user{t: t, dir: t.TempDir()}, []string{"worker", "--temporal", "no-port"}
	cmd := u.command(args...)
	alone := filepath.Join(u.dir, filepath.Base(cmd.Path))
	if err := os.Link(cmd.Path, alone); err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Env = alone, append(cmd.Env, "PATH=")
	expectSays(inBackground(t, cmd).exits(2), "needs the program goldset-temporal")

	stale := exec.Command("goldset-temporal", args...)
	u.env = []string{"GOLDSET_CALLER_VERSION=0.0.1"}
	stale.Env = u.command().Env
	expectSays(inBackground(t, stale).exits(2), "goldset is version 0.0.1, but goldset-temporal is")
}
