package ledger

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/git"
)

// gitFile is a file of a commit, named from the top of the repository.
type gitFile struct {
	name    string
	content []byte
}

// readTree returns the wanted files of a commit, with two calls of git however many there are.
func readTree(ctx context.Context, root, commit string, wanted func(name string) bool) ([]gitFile, error) {
	listing, err := git.Run(ctx, root, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	var files []gitFile
	var objects bytes.Buffer
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if _, object, isFile := strings.Cut(about, " blob "); isFile && wanted(name) {
			files = append(files, gitFile{name: name})
			fmt.Fprintln(&objects, object)
		}
	}
	out, err := git.Command{Dir: root, Stdin: objects.Bytes()}.Output(ctx, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for i := range files {
		head, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(head))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read %s in commit %s", files[i].name, commit)
		}
		files[i].content, out = rest[:size], rest[size+1:]
	}
	return files, nil
}

// writeCommit makes a commit that adds files to parent ("" for none). fast-import
// needs no index and no configured user, and the closing reset leaves no ref behind.
func writeCommit(ctx context.Context, root, parent, who, message string, files []gitFile) (string, error) {
	const scratchRef = "refs/goldset/scratch"
	name := strings.NewReplacer("<", "", ">", "", "\n", " ").Replace(who)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\nmark :1\ncommitter %s <goldset@localhost> %d +0000\ndata %d\n%s\n", scratchRef, name, time.Now().Unix(), len(message), message)
	if parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	for _, file := range files {
		fmt.Fprintf(&script, "M 100644 inline \"%s\"\ndata %d\n%s\n", quote.Replace(file.name), len(file.content), file.content)
	}
	fmt.Fprintf(&script, "\nget-mark :1\nreset %s\n\ndone\n", scratchRef)
	out, err := git.Command{Dir: root, Stdin: script.Bytes()}.Output(ctx, "fast-import", "--quiet", "--done")
	return strings.TrimSpace(string(out)), err
}
