package git

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Entry is a file in a commit.
type Entry struct {
	Name   string // relative to the folder that was listed, with forward slashes
	Object string
	Link   bool // a symbolic link, whose content is its target
}

// Tree lists the files that a commit has below dir.
func Tree(ctx context.Context, dir, commit string) ([]Entry, error) {
	listing, err := Run(ctx, dir, "ls-tree", "-r", "-z", commit)
	var entries []Entry
	for line := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if mode, object, isFile := strings.Cut(about, " blob "); isFile {
			entries = append(entries, Entry{name, object, mode == "120000"})
		}
	}
	return entries, err
}

// Contents returns what the files hold, with one call of git however many there are.
func Contents(ctx context.Context, dir string, files []Entry) ([][]byte, error) {
	var objects bytes.Buffer
	for _, file := range files {
		fmt.Fprintln(&objects, file.Object)
	}
	out, err := Command{Dir: dir, Stdin: objects.Bytes()}.Output(ctx, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(files))
	for i, file := range files {
		head, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(head))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read %s", file.Name)
		}
		contents[i] = rest[:size:size]
		out = rest[size+1:]
	}
	return contents, nil
}

// Versions lists every version of the files below some paths of dir that any branch,
// tag or the index holds, and of the folders among them.
func Versions(ctx context.Context, dir string, paths ...string) ([]Entry, error) {
	args := []string{"rev-list", "--objects", "--all", "--indexed-objects", "--full-history", "--"}
	listing, err := Run(ctx, dir, append(args, paths...)...)
	var entries []Entry
	for line := range strings.Lines(listing) {
		if object, name, named := strings.Cut(strings.TrimSuffix(line, "\n"), " "); named {
			entries = append(entries, Entry{Name: name, Object: object})
		}
	}
	return entries, err
}
