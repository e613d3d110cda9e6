package source

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
)

// Checkout is a temporary copy of a repository as of one commit.
type Checkout struct {
	Tree
	Commit   string
	SetDir   string // where the set's header is in it
	WorkTree string // the root of the repository that it is a copy of

	temp string
}

// CheckOut copies out the commit that ref names, less protected cases and what
// quotes them. It writes nothing in the repository.
func CheckOut(ctx context.Context, s *set.Set, ref string) (*Checkout, error) {
	commit, err := git.Commit(ctx, s.Dir, ref)
	if err != nil {
		return nil, err
	}
	root := git.Root(s.Dir)
	lines, err := gitList(ctx, root, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Tree: Tree{ids: idsByPath(lines, 2)}, Commit: commit, WorkTree: root}
	today, _ := below(root, s.Dir)
	folder, ok := c.findSet(today)
	if !ok {
		return nil, fmt.Errorf("%s has no %s, so the system was not defined then", ref, path.Join(today, set.HeaderFile))
	}
	if c.temp, err = os.MkdirTemp("", "goldset-checkout-"); err != nil {
		return nil, err
	}
	c.Root = filepath.Join(c.temp, "tree")
	c.SetDir = filepath.Join(c.Root, folder)
	if err := c.write(ctx, root, protectedFiles(s, folder)); err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// findSet returns today's folder of the set, or that of the commit's only set if it has moved since.
func (c *Checkout) findSet(today string) (folder string, ok bool) {
	sets := 0
	for name := range c.ids {
		if path.Base(name) != set.HeaderFile {
			continue
		}
		folder = path.Dir(name)
		if folder == today {
			return folder, true
		}
		sets++
	}
	return folder, sets == 1
}

// protectedFiles returns the attached files that only protected cases use.
func protectedFiles(s *set.Set, folder string) map[string]bool {
	hidden := map[string]bool{}
	for _, c := range s.Cases {
		for _, file := range c.Files {
			name := path.Join(folder, file.Value)
			soFar, seen := hidden[name]
			hidden[name] = c.Drawer.Protected() && (soFar || !seen)
		}
	}
	return hidden
}

// write goes through an index of its own: `git worktree` would leave traces in
// .git, and `git archive` drops the files marked export-ignore.
func (c *Checkout) write(ctx context.Context, repository string, hidden map[string]bool) error {
	command := git.Command{Dir: repository, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(c.temp, "index")}}
	hiddenFolders := []string{string(set.Inbox), string(set.Heldout), string(set.Sealed), set.LabelsDir, set.LocalDir}
	for name := range c.ids {
		if !hidden[name] && !c.inSet(name, hiddenFolders...) {
			command.Stdin = append(command.Stdin, name+"\x00"...)
		}
	}
	settings := []string{
		"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
		"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
	}
	for _, args := range [][]string{
		{"read-tree", c.Commit},
		{"checkout-index", "--prefix=" + filepath.ToSlash(c.Root) + "/", "-z", "--stdin"},
	} {
		if _, err := command.Output(ctx, append(settings, args...)...); err != nil {
			return err
		}
	}
	return nil
}

// HasSubmodules reports whether the commit has submodules, whose folders stay empty.
func (c *Checkout) HasSubmodules() bool { return c.ids[".gitmodules"] != "" }

// Remove deletes the copy, and whatever a setup has added to it.
func (c *Checkout) Remove() { disk.RemoveTree(c.temp) }
