package source

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
)

// Generated reports whether a path is of the kind that tools write, or that
// differs between machines, whether or not git is told to ignore it.
func Generated(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		switch part {
		case ".git", set.LocalDir, ".env", ".venv", "venv", "node_modules",
			"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store":
			return true
		}
	}
	return slices.Contains([]string{".pyc", ".log"}, path.Ext(name))
}

// isCode reports whether a file that git does not track counts as part of a
// program. Most others are logs and reports, which a run itself writes.
func isCode(name string) bool {
	const endings = " .py .ipynb .js .mjs .cjs .jsx .ts .mts .tsx .go .mod .rb .php .java .kt .scala .cs .rs" +
		" .c .cc .cpp .h .swift .ex .exs .r .jl .lua .pl .awk .sh .bash .ps1 .bat .cmd .sql" +
		" .yaml .yml .toml .ini .cfg .j2 .jinja .jinja2 .tmpl .hbs .mustache "
	name = strings.ToLower(name)
	return !Generated(name) && (strings.Contains(endings, " "+path.Ext(name)+" ") || strings.Contains(name, "prompt"))
}

// FileDigest identifies a file's content with any kind of line break, or is ""
// if there is no such file. A file too large to be code is known by its size.
func FileDigest(file string) set.Digest {
	const largest = 256 << 20
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() > largest {
		return set.SumJSON(info.Size())
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return set.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
}

// Limits on what NearbyFiles reads.
const (
	mostFiles   = 20_000    // that git does not track
	largestRead = 256 << 10 // bytes; a larger file is known by its size and time
)

// NearbyFiles identifies every file that a program in dir is likely to read: all those of its
// repository and of the other folders, tracked or not, less the data of any set and what tools
// generate. ok is false if they cannot be listed, or are too many.
func NearbyFiles(ctx context.Context, dir string, others []string) (digest set.Digest, ok bool) {
	tree, err := Working(ctx, dir)
	if err != nil {
		return "", false
	}
	listing := []string{string(tree.Digest())}
	roots := []string{tree.Root}
	for _, folder := range others {
		if _, inside := below(tree.Root, folder); !inside {
			roots = append(roots, folder)
		}
	}
	for _, root := range roots {
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
			path := filepath.Join(root, name)
			inRepository := root == tree.Root
			skipped := Generated(name) || inRepository && tree.ownedBySet(name) || !inRepository && path == tree.Root
			unlisted := !inRepository || tree.ids[name] == "" // in the tree's digest
			switch {
			case entry == nil:
			case skipped && entry.IsDir():
				return fs.SkipDir
			case !skipped && !entry.IsDir() && (unlisted || !entry.Type().IsRegular()):
				listing = append(listing, name, contentMark(path))
			}
			if len(listing) > 2*mostFiles {
				return fs.ErrInvalid
			}
			return ctx.Err()
		})
		if err != nil {
			return "", false
		}
	}
	return set.SumJSON(listing), true
}

// contentMark changes with the content of a file, without reading a large one.
func contentMark(path string) string {
	if info, err := os.Stat(path); err == nil && info.Size() > largestRead {
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	return string(FileDigest(path))
}

// Code returns the text of a source file, and "" for any other.
func Code(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestRead {
		return ""
	}
	data, _ := os.ReadFile(path)
	if isCode(filepath.Base(path)) || bytes.HasPrefix(data, []byte("#!")) {
		return string(data)
	}
	return ""
}
