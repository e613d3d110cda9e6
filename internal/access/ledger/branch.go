package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
)

const (
	branchName  = "goldset-ledger"
	branchRef   = "refs/heads/" + branchName
	networkTime = time.Minute // for one call of git
)

var errUnreachable = errors.New("the shared ledger is out of reach")

// branch is the shared branch. It holds each set's events at the path that they
// have in the repository, and nothing else. It is read and written as git objects
// alone: the work tree, the index, HEAD and FETCH_HEAD stay as they are.
type branch struct {
	set    *set.Set
	remote string // a remote's name, or an address

	root, prefix string // the repository's top folder, and the set's below it
	tip          string // "" until the branch exists
	events       []Event
	// What this clone last saw on the branch, kept under a ref of its own. It serves
	// when the remote is down, and restores a branch that was deleted or wound back.
	remembered    []Event
	rememberedTip string
}

func (b *branch) memoryRef() string {
	return "refs/goldset/ledger/" + set.Sum([]byte(b.remote+"\n"+b.prefix)).Short()
}

func (b *branch) locate(ctx context.Context) error {
	out, err := git.Run(ctx, b.set.Dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return fmt.Errorf("%w: heldout.ledger_remote needs the set to be in a git repository", errUnreachable)
	}
	b.root, b.prefix, _ = strings.Cut(out, "\n")
	b.rememberedTip, _ = git.Run(ctx, b.root, "rev-parse", "--verify", "--quiet", b.memoryRef())
	b.remembered, err = b.read(ctx, b.rememberedTip)
	return err
}

func (b *branch) fetch(ctx context.Context) error {
	if b.root == "" {
		if err := b.locate(ctx); err != nil {
			return err
		}
	}
	tip, err := b.remoteTip(ctx)
	if err != nil || tip == b.tip {
		return err
	}
	if tip != "" && tip != b.rememberedTip {
		// With no ref to update, any number of commands can fetch at once.
		_, err := b.call(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
			"--no-recurse-submodules", "--refmap=", "--", b.remote, branchRef)
		if err != nil {
			return err
		}
	}
	events, err := b.read(ctx, tip)
	if err == nil {
		b.moveTo(ctx, tip, events)
	}
	return err
}

func (b *branch) remoteTip(ctx context.Context) (string, error) {
	out, err := b.call(ctx, "ls-remote", "--", b.remote, branchRef)
	for line := range strings.Lines(out) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); ref == branchRef {
			return commit, err
		}
	}
	return "", err
}

func (b *branch) moveTo(ctx context.Context, tip string, events []Event) {
	b.tip, b.events = tip, events
	if tip != "" && tip != b.rememberedTip && len(without(b.remembered, events)) == 0 {
		b.rememberedTip, b.remembered = tip, events
		// It fails if another command is doing the same, which serves as well.
		_, _ = git.Run(ctx, b.root, "update-ref", b.memoryRef(), tip)
	}
}

// call runs git against the remote.
func (b *branch) call(ctx context.Context, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, networkTime)
	defer cancel()
	out, err := git.Run(limited, b.root, args...)
	if err == nil || ctx.Err() != nil {
		return out, ctx.Err()
	}
	if limited.Err() != nil {
		err = fmt.Errorf("git %s: no answer within %v", args[0], networkTime)
	}
	message := fmt.Sprintf("%s: %s", b.remote, strings.Join(strings.Fields(err.Error()), " "))
	if address, err := url.Parse(b.remote); err == nil && address.User != nil {
		message = strings.ReplaceAll(message, address.User.String()+"@", "")
	}
	return "", fmt.Errorf("%w at %s", errUnreachable, message)
}

// read returns this set's events in a commit: those at its path, and those of its
// name at a path that holds no set any more, so that moving it gives no free looks.
func (b *branch) read(ctx context.Context, commit string) ([]Event, error) {
	if commit == "" {
		return nil, nil
	}
	files, err := git.Tree(ctx, b.root, commit)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file git.Entry) bool { return !b.mayHoldEvent(file.Name) })
	contents, err := git.Contents(ctx, b.root, files)
	var events []Event
	for i, content := range contents {
		switch e, err := parseEvent(content); {
		case !b.own(files[i].Name) && e.Set != b.set.Header.Name:
		case err != nil:
			return nil, fault.Bad("%s on the branch %s: %w", files[i].Name, branchName, err)
		default:
			events = append(events, e)
		}
	}
	return events, err
}

func (b *branch) mayHoldEvent(name string) bool {
	return isEventFile(name) && path.Base(path.Dir(name)) == set.LedgerDir && (b.own(name) || b.orphaned(name))
}

func (b *branch) own(name string) bool { return path.Dir(name) == b.prefix+set.LedgerDir }

func (b *branch) orphaned(name string) bool {
	_, err := os.Stat(filepath.Join(b.root, filepath.FromSlash(name), "..", "..", set.HeaderFile))
	return err != nil
}

// push adds a commit with these events to the tip that was last fetched.
func (b *branch) push(ctx context.Context, events []Event) error {
	if len(events) == 0 {
		return nil
	}
	commit, err := b.commit(ctx, events)
	if err != nil {
		return err
	}
	// A pre-push hook checks the team's code, and this commit has none.
	_, err = b.call(ctx, "push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no",
		"--", b.remote, commit+":"+branchRef)
	if err == nil {
		b.moveTo(ctx, commit, union(b.events, events))
	}
	return err
}

// commit makes a commit that adds events to the tip. fast-import needs no index and no
// configured user, and the closing reset leaves no ref behind.
func (b *branch) commit(ctx context.Context, events []Event) (string, error) {
	const scratchRef = "refs/goldset/scratch"
	who := strings.NewReplacer("<", "", ">", "", "\n", " ").Replace(cmp.Or(strings.TrimSpace(b.set.User()), "unknown"))
	last := events[len(events)-1]
	message := fmt.Sprintf("Record %s %s [skip ci]\n", last.Kind, last.ID)
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\nmark :1\n", scratchRef)
	fmt.Fprintf(&script, "committer %s <goldset@localhost> %d +0000\n", who, time.Now().Unix())
	fmt.Fprintf(&script, "data %d\n%s\n", len(message), message)
	if b.tip != "" {
		fmt.Fprintf(&script, "from %s\n", b.tip)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, e := range events {
		name, content := quote.Replace(b.prefix+e.Path()), e.Content()
		fmt.Fprintf(&script, "M 100644 inline \"%s\"\ndata %d\n%s\n", name, len(content), content)
	}
	fmt.Fprintf(&script, "\nget-mark :1\nreset %s\n\ndone\n", scratchRef)
	out, err := git.Command{Dir: b.root, Stdin: script.Bytes()}.Output(ctx, "fast-import", "--quiet", "--done")
	return strings.TrimSpace(string(out)), err
}
