// Package source lists a program's code, in the work tree or at a commit, and
// checks old versions out.
package source

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
)

// Tree is a listing of files.
type Tree struct {
	Root string
	ids  map[string]string // from a path below Root, with forward slashes, to an id of the content
}

// Working lists the work tree of the repository that holds dir, or dir itself if
// there is none. The ids are git's, so they agree with those of a commit, whatever
// line breaks the machine checks out.
func Working(ctx context.Context, dir string) (Tree, error) {
	root := git.Root(dir)
	if root == "" {
		return walkFolder(dir)
	}
	staged, err := gitList(ctx, root, "ls-files", "-z", "--stage")
	if err != nil {
		return Tree{}, err
	}
	t := Tree{root, idsByPath(staged, 1)}
	modified, err := gitList(ctx, root, "ls-files", "-z", "--modified")
	if err != nil {
		return Tree{}, err
	}
	untracked, err := gitList(ctx, root, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return Tree{}, err
	}
	untracked = slices.DeleteFunc(untracked, func(name string) bool {
		return !isCode(name) && path.Base(name) != set.HeaderFile
	})
	return t, t.refresh(ctx, append(modified, untracked...))
}

// gitList runs a git command whose output is separated by NUL.
func gitList(ctx context.Context, root string, args ...string) ([]string, error) {
	out, err := git.Run(ctx, root, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// idsByPath reads git's lines of three fields, a tab and a path.
func idsByPath(lines []string, idField int) map[string]string {
	ids := make(map[string]string, len(lines))
	for _, line := range lines {
		fields, name, _ := strings.Cut(line, "\t")
		ids[name] = strings.Fields(fields)[idField]
	}
	return ids
}

// refresh takes the ids of the named files from the disk.
func (t Tree) refresh(ctx context.Context, names []string) error {
	var regular []string
	for _, name := range names {
		full := filepath.Join(t.Root, name)
		switch info, err := os.Lstat(full); {
		case err != nil:
			delete(t.ids, name)
		case info.IsDir(): // a submodule
			t.ids[name] = git.Head(full)
		case !info.Mode().IsRegular():
			t.ids[name], _ = os.Readlink(full)
		default:
			regular = append(regular, name)
		}
	}
	const batch = 100 // keeps the command line within Windows' limit
	for names := range slices.Chunk(regular, batch) {
		out, err := git.Run(ctx, t.Root, append([]string{"hash-object", "--"}, names...)...)
		if err != nil {
			return err
		}
		for i, id := range strings.Fields(out) {
			t.ids[names[i]] = id
		}
	}
	return nil
}

// walkFolder lists the code in a folder that is in no repository.
func walkFolder(dir string) (Tree, error) {
	t := Tree{dir, map[string]string{set.HeaderFile: ""}}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && (Generated(name) || t.ownedBySet(name+"/")) {
			return fs.SkipDir
		}
		if isCode(name) {
			t.ids[name] = string(FileDigest(filepath.Join(dir, name)))
		}
		return nil
	})
	return t, err
}

// Has reports whether the file at an absolute path is in the listing.
func (t Tree) Has(file string) bool {
	name, ok := below(t.Root, file)
	return ok && t.ids[name] != ""
}

// below returns the path of file from root, with links resolved as git resolves them.
func below(root, file string) (string, bool) {
	root, _ = filepath.EvalSymlinks(root)
	file, _ = filepath.EvalSymlinks(file)
	name, err := filepath.Rel(root, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Digest identifies the files, less the data of any set and what tools generate.
func (t Tree) Digest() set.Digest {
	var listing []byte
	for _, name := range slices.Sorted(maps.Keys(t.ids)) {
		if !Generated(name) && !t.ownedBySet(name) {
			listing = append(listing, name+"\x00"+t.ids[name]+"\n"...)
		}
	}
	return set.Sum(listing)
}

func (t Tree) ownedBySet(name string) bool {
	return t.inSet(name, set.HeaderFile, ".gitignore", ".gitattributes", set.FilesDir, set.LabelsDir, set.LedgerDir,
		set.ResultsDir, string(set.Inbox), string(set.Dev), string(set.Heldout), string(set.Sealed))
}

// inSet reports whether name is, or lies below, one of those entries of a set's folder.
func (t Tree) inSet(name string, entries ...string) bool {
	start := 0
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(entries, part) {
			if _, ok := t.ids[name[:start]+set.HeaderFile]; ok {
				return true
			}
		}
		start += len(part) + 1
	}
	return false
}
