package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// installHooks makes git run the entries of .pre-commit-hooks.yaml, the first with these arguments.
func installHooks(m team, lintArgs string) {
	hooks := checkoutYAML[[]struct{ Entry string }](m.t, ".pre-commit-hooks.yaml")
	hooks[0].Entry += " " + lintArgs
	script := "#!/bin/sh -e\n"
	for _, hook := range hooks {
		script += hook.Entry + "\n"
	}
	succeed(m.t, os.WriteFile(filepath.Join(m.dir, ".git", "hooks", "pre-commit"), []byte(script), 0o755))
}

func TestPreCommitHooks(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, c := range []struct {
		change, lintArgs string
		key              bool
		code             int
		says             string
	}{
		{"new bot", "", true, 0, "No leaks found"},
		{"new case", "", false, 0, "The search is incomplete"},
		{"new case", "--since=origin/main", false, 1, "version-not-raised"},
		{"broken file", "", false, 1, "inptu"},
		{"dev leak", "", false, 1, "prompt.txt:1"},
		{"heldout leak", "", true, 1, "prompt.txt:1"},
	} {
		t.Run(c.change, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			installHooks(m, c.lintArgs)
			if c.key {
				m.env = []string{"GOLDSET_IDENTITY=" + m.key}
			}
			// In a linked work tree, git gives its hooks GIT_DIR.
			linked := m
			linked.dir = t.TempDir()
			m.git("worktree", "add", linked.dir)
			for _, tree := range []team{m, linked} {
				teamChanges[c.change](tree)
				tree.git("add", "--all")
				tree.launch("git", "commit", "--message=Change").wants(c.code, c.says)
			}
		})
	}
}
