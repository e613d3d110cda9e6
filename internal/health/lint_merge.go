package health

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/git"
	"github.com/goldset/goldset/internal/set"
)

// merge is two branches that git has joined. Git merges lines, so it can join two sound sets into a wrong one.
type merge struct {
	commit string // "" if it is not committed yet
	base   string
	sides  []string
}

// lintMerges checks the merge under way, or else the one at HEAD, and those since the version was last written.
// It says nothing without git, or where a shallow clone lacks a merge's parents.
func (l *linter) lintMerges(ctx context.Context) {
	dir := l.set.Dir
	if l.set.Header.Name == "" || !git.Committed(dir, set.HeaderFile) {
		return
	}
	latest := readMerge(ctx, dir, "", "HEAD", "MERGE_HEAD")
	if latest == nil {
		latest = readMerge(ctx, dir, "HEAD", "HEAD^1", "HEAD^2")
	}
	if latest != nil {
		l.lintMergedCases(ctx, latest)
		if l.lintMergedVersion(ctx, latest) {
			return
		}
	}
	for _, commit := range mergesSinceRaise(ctx, dir) {
		if m := readMerge(ctx, dir, commit, commit+"^1", commit+"^2"); m != nil && l.lintMergedVersion(ctx, m) {
			return
		}
	}
}

// readMerge returns nil unless there are two sides, and each has changed the set.
func readMerge(ctx context.Context, dir, commit, ours, theirs string) *merge {
	base, err := git.Run(ctx, dir, "merge-base", ours, theirs)
	if err != nil {
		return nil
	}
	m := &merge{commit: commit, base: base, sides: []string{ours, theirs}}
	for _, side := range m.sides {
		if changed, _ := git.Run(ctx, dir, onSet("diff", "--name-only", "--no-renames", base, side)...); changed == "" {
			return nil
		}
	}
	return m
}

// onSet limits a git command to the header and the cases.
func onSet(args ...string) []string {
	return append(args, "--", set.HeaderFile, string(set.Inbox), string(set.Dev), string(set.Heldout), string(set.Sealed))
}

// mergesSinceRaise lists the latest merges of the set that came after the last commit to write its version.
func mergesSinceRaise(ctx context.Context, dir string) []string {
	const most = 20
	args := []string{"rev-list", "--merges", "--max-count=" + strconv.Itoa(most), "HEAD"}
	raise, _ := git.Run(ctx, dir, "log", "-1", "--format=%H", "--no-patch", "--no-show-signature", "--no-follow",
		"-G^(format|version):", "--", set.HeaderFile)
	if raise != "" {
		args = append(args, "^"+raise)
	}
	merges, _ := git.Run(ctx, dir, onSet(args...)...)
	return strings.Fields(merges)
}

// lintMergedVersion reports whether both sides raised the version, and the set
// now has a number that one of them gave to other cases.
func (l *linter) lintMergedVersion(ctx context.Context, m *merge) (found bool) {
	dir, now := l.set.Dir, l.set.Header.Version
	before := versionAt(ctx, dir, m.base)
	versions := []int{versionAt(ctx, dir, m.sides[0]), versionAt(ctx, dir, m.sides[1])}
	if slices.Min(versions) <= before || now > slices.Max(versions) {
		return false
	}
	for i, side := range m.sides {
		if versions[i] < now {
			continue
		}
		was, err := loadCommit(ctx, dir, side)
		if err != nil || !newDiff(ctx, side, was, l.set, pairCases(was.Set, l.set)).Measured {
			continue
		}
		l.add(set.HeaderProblem(set.Error, "version-reused", headerLine(l.readHeader(), "version"),
			"two merged branches each raised the version from %d, so version %d is also another set, that of commit %.7s; "+
				"write version: %d", before, versions[i], was.commit, slices.Max(versions)+1))
		return true
	}
	return false
}

// versionAt returns 0 if the commit has no header that can be read.
func versionAt(ctx context.Context, dir, commit string) int {
	data, _ := git.Command{Dir: dir}.Output(ctx, "cat-file", "blob", commit+":./"+set.HeaderFile)
	header := parseHeader(data)
	if version := header.Get("version"); version != nil {
		number, _ := strconv.Atoi(version.Text)
		return number
	}
	if header == nil {
		return 0
	}
	return 1
}

// lintMergedCases warns of each case that at most one side changed, and that the merge did not
// leave as that side has it: a conflict was resolved badly, or git followed a file to another drawer.
func (l *linter) lintMergedCases(ctx context.Context, m *merge) {
	dir, merged := l.set.Dir, l.set
	base, ours, theirs := SetAt(ctx, dir, m.base), SetAt(ctx, dir, m.sides[0]), SetAt(ctx, dir, m.sides[1])
	if m.commit != "" {
		merged = SetAt(ctx, dir, m.commit)
	}
	unread := slices.ContainsFunc(l.findings, func(p set.Problem) bool { return p.Rule == "syntax" })
	if unread || slices.Contains([]*set.Set{base, ours, theirs, merged}, nil) {
		return
	}
	onlyTheirs := theirs.Where(func(c *set.Case) bool { return ours.Case(c.ID) == nil })
	for _, c := range slices.Concat(ours.Cases, onlyTheirs) {
		in := func(s *set.Set) measured { return writtenMeasured(s.Case(c.ID)) }
		want, side := ours, m.sides[0]
		if in(ours) == in(base) {
			want, side = theirs, m.sides[1]
		} else if in(theirs) != in(base) && in(theirs) != in(ours) {
			continue
		}
		if in(merged) != in(want) && in(l.set) == in(merged) && want.Case(c.ID) != nil {
			l.add(mergeProblem(want.Case(c.ID), l.set.Case(c.ID), side))
		}
	}
}

// writtenMeasured is measuredOf for the inbox too, less what a change to another case or an attached file can alter.
func writtenMeasured(c *set.Case) measured {
	if c == nil {
		return measured{}
	}
	own := c.Written()
	m := measured{own.ID, own.Capability, own.Anchor(), c.Drawer, c.Digest, own.Status, own.Critical, own.Burned != nil}
	if own.VariantOf != "" || len(own.Files) > 0 || own.Locked != nil && len(own.Locked.Files) > 0 {
		m.digest = ""
	}
	return m
}

func mergeProblem(want, is *set.Case, side string) set.Problem {
	what := "changed the case"
	switch {
	case is == nil:
		what = "lost the case"
	case is.Drawer != want.Drawer:
		what = fmt.Sprintf("moved the case from %s to %s", want.Drawer, is.Drawer)
	}
	return cmp.Or(is, want).Problem(set.Warning, "changed-by-merge", 0,
		"the merge %s, which neither branch did; unless that was meant, put it back as `git show %s:./%s` has it",
		what, side, want.File)
}
