package source

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/goldset/goldset/internal/set"
)

// Limits on what Surroundings reads.
const (
	mostFiles   = 20_000    // that git does not track
	largestRead = 256 << 10 // bytes; a larger file is known by its size and time
)

// Surroundings identifies every file that a program in dir is likely to read: all those of its
// repository and of the other folders, tracked or not, less the data of any set and what tools
// generate. ok is false if they cannot be listed, or are too many.
func Surroundings(ctx context.Context, dir string, others []string) (digest set.Digest, ok bool) {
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
			own := root == tree.Root
			left := Generated(name) || own && tree.ownedBySet(name) || !own && path == tree.Root
			switch {
			case entry == nil:
			case left && entry.IsDir():
				return fs.SkipDir
			case !left && !entry.IsDir() && (!own || tree.ids[name] == "" || !entry.Type().IsRegular()):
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
