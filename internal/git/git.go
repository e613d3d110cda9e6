// Package git runs the git program. A set works without git, so the look-ups
// here answer "" when there is no git or no repository.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Command is one call of git.
type Command struct {
	Dir   string
	Env   []string // added to the process's environment
	Stdin []byte
}

// Output runs git and returns what it printed. The error holds git's message.
func (c Command) Output(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = c.Dir
	cmd.Env = append(append(environment(), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"), c.Env...)
	cmd.Stdin = bytes.NewReader(c.Stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return out, nil
}

// environment leaves out the GIT_DIR that git gives to hooks in a linked work tree.
// With no GIT_WORK_TREE beside it, any subfolder would count as the repository's top.
func environment() []string {
	if os.Getenv("GIT_WORK_TREE") != "" {
		return os.Environ()
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_DIR=") })
}

// Run runs git in dir and returns its output without the final line break.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Command{Dir: dir}.Output(ctx, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// Root returns the top folder of the work tree that holds dir.
func Root(dir string) string { return lookUp(dir, "rev-parse", "--show-toplevel") }

// Head returns the commit that is checked out.
func Head(dir string) string { return lookUp(dir, "rev-parse", "--verify", "--quiet", "HEAD") }

// Branch returns the name of the branch that is checked out, or "" if none is.
func Branch(dir string) string { return lookUp(dir, "branch", "--show-current") }

// Committed reports whether the commit that is checked out has a file of that name in dir.
func Committed(dir, name string) bool {
	return lookUp(dir, "rev-parse", "--verify", "--quiet", "HEAD:./"+name) != ""
}

// User returns git's user.name.
func User(dir string) string { return lookUp(dir, "config", "user.name") }

// Commit resolves a tag, branch or other name to a commit.
func Commit(ctx context.Context, dir, ref string) (string, error) {
	// git's message is in the user's language, but for the name of the setting.
	_, err := Run(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "safe.directory") {
		return "", fmt.Errorf("%q names a commit, but another user owns this repository: %w", ref, err)
	} else if err != nil {
		return "", fmt.Errorf("%q names a commit, but this folder is not in a git repository", ref)
	}
	commit, err := Run(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no commit %q (in CI, fetch the tags and the history first)", ref)
	}
	return commit, nil
}

// Files lists the files below dir that git tracks or would track, relative to
// dir and with forward slashes. Some may have been deleted from the work tree.
func Files(ctx context.Context, dir string) ([]string, error) {
	out, err := Run(ctx, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func lookUp(dir string, args ...string) string {
	out, err := Run(context.Background(), dir, args...)
	if err != nil {
		return ""
	}
	return out
}
