package health

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// committed is a set as a commit has it. It is a set.Source.
//
// A file that git calls unchanged is read from the folder, where line ends and
// large files are as git checks them out, not as it stores them.
type committed struct {
	*set.Set // with no cases, if the commit has no set here
	commit   string
	found    bool
	faults   error // the errors in its files

	dir    string
	names  []string
	stored map[string][]byte // the files that have changed since; nil for those that are read when asked for
	fetch  func(name string) ([]byte, error)
}

// loadBranchPoint reads the set as it was where the present branch left ref.
func loadBranchPoint(ctx context.Context, dir, ref string) (*committed, error) {
	if base, err := git.Run(ctx, dir, "merge-base", "--end-of-options", ref, "HEAD"); err == nil {
		ref = base
	}
	return loadCommit(ctx, dir, ref)
}

func loadCommit(ctx context.Context, dir, ref string) (*committed, error) {
	commit, err := git.Commit(ctx, dir, ref)
	if err != nil {
		return nil, fault.Bad("%w", err)
	}
	c := &committed{Set: &set.Set{}, commit: commit, dir: dir}
	if err := c.readTree(ctx); err != nil {
		return nil, err
	}
	c.found = slices.Contains(c.names, set.HeaderFile)
	if !c.found {
		return c, nil
	}
	var problems set.Problems
	c.Set, problems, err = set.LoadFrom(dir, c)
	c.faults = slices.DeleteFunc(problems, func(p set.Problem) bool { return p.Rule != "syntax" }).Err()
	return c, err
}

// readTree lists the commit's files, and fetches in one go those with cases that have changed since.
func (c *committed) readTree(ctx context.Context) error {
	entries, err := git.Tree(ctx, c.dir, c.commit)
	if err != nil {
		return err
	}
	listing, err := git.Run(ctx, c.dir, "diff", "--name-only", "-z", "--no-renames", "--relative", c.commit, "--")
	if err != nil {
		return err
	}
	changed := map[string]bool{}
	for name := range strings.SplitSeq(listing, "\x00") {
		changed[name] = true
	}
	c.stored = map[string][]byte{}
	c.fetch = func(name string) ([]byte, error) {
		return git.Command{Dir: c.dir}.Output(ctx, "cat-file", "--filters", c.commit+":./"+name)
	}
	var wanted []git.Entry
	for _, entry := range entries {
		c.names = append(c.names, entry.Name)
		switch {
		case !changed[entry.Name] || entry.Link:
		case set.HoldsCases(entry.Name):
			wanted = append(wanted, entry)
		default:
			c.stored[entry.Name] = nil
		}
	}
	contents, err := git.Contents(ctx, c.dir, wanted)
	for i, data := range contents {
		c.stored[wanted[i].Name] = data
	}
	return err
}

func (c *committed) ReadFile(name string) ([]byte, error) {
	switch {
	case !c.changed(name):
		return fs.ReadFile(os.DirFS(c.dir), name)
	case c.stored[name] == nil:
		return c.fetch(name)
	}
	return c.stored[name], nil
}

func (c *committed) changed(name string) bool {
	_, ok := c.stored[name]
	return ok
}

// Open takes an attached file that git does not track to be unchanged.
func (c *committed) Open(name string) (io.ReadCloser, error) {
	if !c.changed(name) {
		return os.OpenInRoot(c.dir, name)
	}
	data, err := c.ReadFile(name)
	return io.NopCloser(bytes.NewReader(data)), err
}

func (c *committed) List(folder string) ([]string, error) {
	return lists.Keep(c.names, func(name string) bool {
		return strings.HasPrefix(name, folder+"/") && !strings.Contains(name, "/.")
	}), nil
}

// edited reports whether any of the paths names a file of the repository that has changed.
func (c *committed) edited(ctx context.Context, paths ...string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		if info, err := os.Stat(c.Path(name)); err != nil || info.IsDir() {
			return false
		}
		out, _ := git.Run(ctx, c.dir, "diff", "--name-only", c.commit, "--", ":(literal)"+name)
		return out != ""
	})
}

// SetAt returns the set in dir as a commit has it, or nil if that cannot be read.
// If the commit has no set there, the one returned is empty, with version 0.
func SetAt(ctx context.Context, dir, commit string) *set.Set {
	c, err := loadCommit(ctx, dir, commit)
	if err != nil || c.faults != nil {
		return nil
	}
	return c.Set
}
