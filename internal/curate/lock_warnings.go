package curate

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/yamledit"
)

const mostFilesNamed = 5

// keyWarnings tells of the two ways to go wrong with a key: not having it, and committing it.
func keyWarnings(ctx context.Context, s *set.Set) []string {
	const risk = "; without a recipient's private key nobody can ever read these cases again, " +
		"so have one checked with `goldset lock` before you delete other copies"
	if s.Vault().RequireKey() != nil {
		return []string{"GOLDSET_IDENTITY holds no key, so nothing shows that anyone can open the set" + risk}
	}
	probe, _ := s.Vault().Encrypt(nil)
	if _, err := s.Vault().Open(probe); err != nil {
		return []string{"the key in GOLDSET_IDENTITY is not a recipient, so you cannot open the set" + risk}
	}
	if value := strings.TrimSpace(os.Getenv("GOLDSET_IDENTITY")); !set.IsPrivateKey(value) {
		file, _ := filepath.Abs(value)
		listed, _ := git.Run(ctx, s.Dir, "ls-files", "--cached", "--others", "--exclude-standard", "--", file)
		if listed != "" {
			return []string{"the key's file is in this repository, where it can be committed and read; move it out"}
		}
	}
	return nil
}

// historyWarnings looks for the locked cases' ids in every version of the drawers' files.
func historyWarnings(ctx context.Context, s *set.Set) []string {
	if git.Root(s.Dir) == "" {
		return nil
	}
	exposed, err := plainInHistory(ctx, s)
	switch {
	case err != nil:
		return []string{fmt.Sprintf("the git history could not be searched for the cases' plain text: %v", err)}
	case exposed == 0:
		return nil
	}
	return []string{fmt.Sprintf("the plain text of %s is still in git history or staged, where anyone with the "+
		"repository can read it; replace them at the next `goldset rotate` with cases that were never committed "+
		"plain (`goldset lock --inbox`), or rewrite the history",
		phrase.Count(exposed, "locked case"))}
}

func plainInHistory(ctx context.Context, s *set.Set) (int, error) {
	const filesAtOnce = 32 // bounds the memory
	versions, err := git.Versions(ctx, s.Dir, string(set.Inbox), string(set.Dev), string(set.Heldout), string(set.Sealed))
	if err != nil {
		return 0, err
	}
	versions = slices.DeleteFunc(versions, func(e git.Entry) bool { return !set.HoldsCases(e.Name) })
	exposed := map[string]bool{}
	locked := len(s.Where(isLocked))
	for files := range slices.Chunk(versions, filesAtOnce) {
		if len(exposed) == locked {
			break
		}
		contents, err := git.Contents(ctx, s.Dir, files)
		if err != nil {
			return 0, err
		}
		for i, file := range files {
			for item := range itemsOf(file.Name, contents[i]) {
				if id := lockedID(s, item); id != "" && item.Get("locked") == nil && item.Get("input") != nil {
					exposed[id] = true
				}
			}
		}
	}
	return len(exposed), nil
}

func isLocked(c *set.Case) bool { return c.Locked != nil }

// lockedID returns the item's id if it is that of a locked case.
func lockedID(s *set.Set, item *doc.Node) string {
	if c := s.Case(strings.TrimSpace(item.Get("id").AsText())); c != nil && isLocked(c) {
		return c.ID
	}
	return ""
}

// itemsOf yields what can be read of a YAML or JSONL file.
func itemsOf(name string, data []byte) iter.Seq[*doc.Node] {
	data, _ = disk.DecodeText(data)
	return func(yield func(*doc.Node) bool) {
		if !set.IsJSONL(name) {
			for item, err := range doc.YAMLItems(data) {
				if err != nil || !yield(item) {
					return
				}
			}
			return
		}
		for line := range doc.JSONLines(data) {
			if item, err := doc.ParseJSON(line.Text, line.Number); err == nil && !yield(&item) {
				return
			}
		}
	}
}

// leftoverWarnings names the user's own files that give locked cases away.
func leftoverWarnings(before, after *set.Set) []string {
	_ = after.Decrypt(set.Drawers()...) // with no key, only what was plain until now can be looked for
	var known []*set.Case
	for _, c := range after.Where(isLocked) {
		if was := before.Case(c.ID); c.Encrypted() && was != nil {
			c = was
		}
		known = append(known, c)
	}
	index := leak.NewIndex(known)
	var notes, replays, copies []string
	for name, data := range textFiles(after.Dir) {
		top, _, _ := strings.Cut(name, "/")
		switch {
		case set.Drawer(top).Protected():
			if !set.HoldsCases(name) || holdsComments(name, data) {
				notes = append(notes, name)
			}
		case set.IsJSONL(name) && holdsReplies(after, data):
			replays = append(replays, name)
		default:
			if found, _ := index.Search(name, bytes.NewReader(data)); len(found) > 0 {
				copies = append(copies, name)
			}
		}
	}
	var warnings []string
	warn := func(files []string, format string) {
		if len(files) > 0 {
			warnings = append(warnings, fmt.Sprintf(format, phrase.List(files, mostFilesNamed)))
		}
	}
	warn(notes, "comments or notes in %s are not encrypted; make sure that they give no case away")
	warn(replays, "replay files are not encrypted, and recorded answers to locked cases are in %s; "+
		"keep them outside the repository")
	warn(copies, "the text of locked cases is also in %s; delete it there or move those files away "+
		"(`goldset leaks` gives the lines)")
	return warnings
}

func holdsComments(name string, data []byte) bool {
	if !set.IsJSONL(name) {
		return yamledit.Comments(string(data)) != ""
	}
	for line := range bytes.Lines(data) {
		if doc.JSONContent(line) == nil && len(bytes.TrimSpace(line)) > 0 {
			return true
		}
	}
	return false
}

func holdsReplies(s *set.Set, data []byte) bool {
	for item := range itemsOf(".jsonl", data) {
		if lockedID(s, item) != "" && (item.Get("output") != nil || item.Get("tool_calls") != nil) {
			return true
		}
	}
	return false
}

// textFiles yields the text files below dir, ignored by git or not, less hidden folders and other people's packages.
func textFiles(dir string) iter.Seq2[string, []byte] {
	const largest = 256 << 20
	return func(yield func(string, []byte) bool) {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
			base := path.Base(name)
			if entry == nil || name == "." || name == set.LocalDir {
				return nil
			}
			if entry.IsDir() && (base[0] == '.' || base == "node_modules" || base == "venv") {
				return fs.SkipDir
			}
			info, _ := entry.Info()
			if info == nil || !info.Mode().IsRegular() || info.Size() > largest || info.Size() == 0 {
				return nil
			}
			data, _ := disk.ReadText(filepath.Join(dir, name))
			if bytes.IndexByte(data, 0) < 0 && !yield(name, data) {
				return fs.SkipAll
			}
			return nil
		})
	}
}
