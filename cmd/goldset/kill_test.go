//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/testkit"
)

// killAt kills a command as it is about to put one of the set's files in place. That file is a
// named pipe meanwhile, which gives its content to each reader until the journal has its plan.
func (u user) killAt(name string, args ...string) {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	content := textOf(u.t, path)
	newPipe := func() {
		succeed(u.t, syscall.Mkfifo(filepath.Join(u.dir, ".pipe"), 0o644))
		succeed(u.t, os.Rename(filepath.Join(u.dir, ".pipe"), path))
	}
	newPipe()
	cmd := u.command(args...)
	succeed(u.t, cmd.Start())
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		succeed(u.t, os.Remove(path))
		u.put(name, content)
	}()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err != nil { // nobody is reading yet
			continue
		}
		if _, err := os.Stat(filepath.Join(u.dir, ".goldset", "journal", "plan.json")); err == nil {
			_ = cmd.Process.Kill()
			pipe.Close()
			return
		}
		newPipe()
		_, err = pipe.WriteString(content)
		succeed(u.t, err)
		pipe.Close()
	}
	u.t.Fatalf("goldset %q never came to %s", args, name)
}

func TestKilledCommandThenGit(t *testing.T) {
	testkit.Slow(t)
	const before = "dev 120 heldout 60 inbox 60"
	const rotated, split = "dev 180 heldout 60 inbox 0", "dev 158 heldout 82 inbox 0"
	for command, after := range map[string]string{"rotate": rotated, "split": split} {
		killed := func(t *testing.T) user {
			u := committedSet(t, map[string]int{"dev": 120, "heldout": 60, "inbox": 60})
			u.git("switch", "-c", "other")
			u.put("inbox/b.yaml", textOf(t, filepath.Join(u.dir, "inbox/b.yaml"))+"# reviewed\n")
			u.commitAll()
			u.git("switch", "main")
			u.killAt("inbox/b.yaml", command)
			return u
		}
		unapplied := func(u user) {
			o := u.exits(0, "lint").wants(0, "No problems in 240 cases")
			if !strings.Contains(o.stderr, "its change is not applied") {
				u.t.Errorf("stderr: %s", o.stderr)
			}
			u.wantCounts(before)
		}
		for name, next := range map[string]func(u user){
			"nothing": func(u user) { u.wantCounts(after) },
			"reset and clean": func(u user) {
				u.git("reset", "--hard")
				u.git("clean", "-fd")
				unapplied(u)
				u.exits(0, command)
				u.wantCounts(after)
			},
			"stash all, and pop": func(u user) {
				u.git("stash", "--include-untracked")
				unapplied(u)
				u.git("stash", "pop")
				u.wantCounts(after)
			},
			"stash the tracked files, and pop": func(u user) {
				u.git("stash")
				u.exits(1, "lint").wants(1, "holds half of its change", "[interrupted]")
				u.exits(2, "add", "--input", "Hello")
				u.git("stash", "pop")
				u.wantCounts(after)
			},
			"commit, and visit another branch": func(u user) {
				u.commitAll()
				u.git("switch", "other")
				unapplied(u)
				u.git("switch", "main")
				u.wantCounts(after)
			},
		} {
			t.Run(fmt.Sprint(command, " then ", name), func(t *testing.T) {
				t.Parallel()
				u := killed(t)
				next(u)
				if o := u.exits(0, "lint").wants(0, "No problems in 240 cases"); name != "nothing" && o.stderr != "" {
					t.Errorf("stderr: %s", o.stderr)
				}
			})
		}
	}
}
