package health

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// history is a set beside its own past.
type history struct {
	ref      string
	before   *committed
	now      *set.Set
	header   *doc.Node // of now, for its lines; nil if it cannot be read
	problems set.Problems
}

// Since checks what has changed from where the present branch left ref. It needs no key.
func Since(ctx context.Context, s *set.Set, ref string) (set.Problems, error) {
	before, err := loadCommitted(ctx, s.Dir, ref)
	if err != nil {
		return nil, err
	}
	h := &history{ref: ref, before: before, now: s, header: readHeaderNode(s)}
	pairs := pairCases(before.Set, s)
	diff := newDiff(ctx, ref, before, s, pairs)
	for _, warning := range diff.Warnings {
		h.inHeader(set.Warning, "since-incomplete", nil, "%s", warning)
	}
	if !before.found {
		return h.problems, nil
	}
	h.checkMoves(pairs)
	h.checkLedger()
	if h.header != nil {
		h.checkVersion(diff)
		h.checkRules()
	}
	return h.problems, nil
}

// readHeaderNode returns nil if the header cannot be read.
func readHeaderNode(s *set.Set) *doc.Node {
	data, _ := os.ReadFile(s.Path(set.HeaderFile))
	return parseHeader(data)
}

func parseHeader(data []byte) *doc.Node {
	data, _ = disk.DecodeText(data)
	if documents, _ := doc.ParseYAML(data); len(documents) > 0 {
		return &documents[0]
	}
	return nil
}

// headerLine returns the line of a key, or of as much of its path as is there.
func headerLine(at *doc.Node, keys ...string) int {
	line := 1
	for _, key := range keys {
		if at = at.Get(key); at != nil {
			line = at.Line
		}
	}
	return line
}

func (h *history) inHeader(severity set.Severity, rule string, keys []string, format string, args ...any) {
	h.problems = append(h.problems, set.HeaderProblem(severity, rule, headerLine(h.header, keys...), format, args...))
}

func (h *history) checkVersion(d *Diff) {
	const mostNamed = 3
	version := []string{"version"}
	if d.Version < d.VersionBefore {
		h.inHeader(set.Error, "version-lowered", version, "the version was %d at %s, and only goes up; make it %d", d.VersionBefore, h.ref, d.VersionBefore+1)
		return
	}
	if !d.NeedsVersion() {
		return
	}
	var causes []string
	for _, change := range d.Header {
		if change.Measured {
			causes = append(causes, change.Field)
		}
	}
	named := map[string]bool{}
	for _, change := range slices.Concat(d.Added, d.Removed, d.Changed, d.Moved) {
		if change.Measured && !named[change.Case] {
			causes, named[change.Case] = append(causes, change.Case), true
		}
	}
	h.inHeader(set.Error, "version-not-raised", version, "what is measured has changed since %s (%s), but the version has not; write version: %d",
		h.ref, phrase.List(causes, mostNamed), d.VersionBefore+1)
}

func (h *history) checkMoves(pairs []casePair) {
	inDev := map[set.Digest]*set.Case{}
	for _, was := range h.before.In(set.Dev) {
		inDev[was.InputDigest] = was
	}
	reworded := nearCopies(pairs)
	for _, p := range pairs {
		if p.is == nil {
			continue
		}
		was := p.was
		// A copy counts too, unless it is no news.
		if settled := was != nil && was.Drawer == p.is.Drawer && was.InputDigest == p.is.InputDigest; access.MustBeUnseen(p.is) && !settled {
			was = cmp.Or(inDev[p.is.InputDigest], reworded[p.is], was)
		}
		if was == nil {
			continue
		}
		if p.is.Drawer.Distance() > was.Drawer.Distance() {
			h.problems = append(h.problems, p.is.Problem(set.Error, "moved-from-dev", 0,
				"%s was in %s at %s, and cases only move towards dev; move it back", formerly(was, p.is), was.Drawer, h.ref))
		}
		if was.Burned != nil && p.is.Burned == nil {
			h.problems = append(h.problems, p.is.Problem(set.Error, "burn-undone", 0,
				"%s was burned at %s, which is for good; put its burned field back", formerly(was, p.is), h.ref))
		}
	}
}

func formerly(was, is *set.Case) string {
	if was.ID == is.ID {
		return "the case"
	}
	return fmt.Sprintf("the case, as %s,", was.ID)
}

// nearCopies finds, for new protected cases that can be read, a case with nearly their text that has gone from dev.
func nearCopies(pairs []casePair) map[*set.Case]*set.Case {
	var gone, added []*set.Case
	for _, p := range pairs {
		if p.is == nil && p.was.Drawer == set.Dev {
			gone = append(gone, p.was)
		} else if p.was == nil && access.MustBeUnseen(p.is) && !p.is.Encrypted() {
			added = append(added, p.is)
		}
	}
	if len(gone) == 0 || len(added) == 0 {
		return nil
	}
	var texts []string
	for _, c := range slices.Concat(gone, added) {
		texts = append(texts, leak.CaseText(c))
	}
	groups := leak.Groups(texts)
	byGroup, copies := map[int]*set.Case{}, map[*set.Case]*set.Case{}
	for i, c := range gone {
		byGroup[groups[i]] = c
	}
	for i, c := range added {
		copies[c] = byGroup[groups[len(gone)+i]]
	}
	return copies
}

// checkLedger compares events as JSON, so that a formatter does no harm.
func (h *history) checkLedger() {
	names, _ := h.before.List(set.LedgerDir)
	for _, name := range names {
		if path.Ext(name) != ".json" || !h.before.changed(name) {
			continue
		}
		was, _ := h.before.ReadFile(name)
		is, err := disk.ReadText(h.now.Path(name))
		problem := set.Problem{Severity: set.Error, Rule: "ledger-edited", File: name, Line: 1}
		verb := "edited"
		if err != nil {
			problem.Rule, verb = "ledger-removed", "removed"
		} else if event := canonicalJSON(was); event == "" || event == canonicalJSON(is) {
			continue // mending a file that could not be read is no edit
		}
		problem.Message = fmt.Sprintf("the event was %s since %s, and the ledger is only ever added to; restore it with `git checkout %.12s -- %s`",
			verb, h.ref, h.before.commit, name)
		h.problems = append(h.problems, problem)
	}
}

func canonicalJSON(data []byte) doc.JSON {
	data, _ = disk.DecodeText(data)
	value, err := doc.ParseJSON(data, 1)
	if err != nil {
		return ""
	}
	return value.JSON().Canonical()
}
