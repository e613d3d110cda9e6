package ledger

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/git"
)

// gitFile is a file of a commit, named from the top of the repository.
type gitFile struct {
	name    string
	content []byte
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
