package health

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// sinceLinter checks a set against its own past.
type sinceLinter struct {
	*linter
	ref    string
	before *committed
	header *doc.Node // today's, for its lines; nil if it cannot be read
}

// lintSince checks what has changed from where the present branch left ref. It needs no key.
func (l *linter) lintSince(ctx context.Context, ref string) error {
	before, err := loadBranchPoint(ctx, l.set.Dir, ref)
	if err != nil {
		return err
	}
	since := &sinceLinter{l, ref, before, l.readHeader()}
	pairs := pairCases(before.Set, l.set)
	diff := newDiff(ctx, ref, before, l.set, pairs)
	for _, warning := range diff.Warnings {
		since.warnAt(nil, "since-incomplete", "%s", warning)
	}
	if !before.found {
		return nil
	}
	since.checkMoves(pairs)
	since.checkLedger()
	if since.header != nil {
		since.checkVersion(diff)
		since.checkPolicy(set.Heldout)
		since.checkPolicy(set.Sealed)
		since.checkProtection()
		since.checkGate()
		since.checkBlocking(pairs)
	}
	return nil
}

// warnAt adds a warning at the header's key with that path.
func (l *sinceLinter) warnAt(keys []string, rule, format string, args ...any) {
	l.add(set.HeaderProblem(set.Warning, rule, headerLine(l.header, keys...), format, args...))
}

func (l *sinceLinter) checkVersion(d *Diff) {
	const mostNamed = 3
	line := headerLine(l.header, "version")
	if d.Version < d.VersionBefore {
		l.add(set.HeaderProblem(set.Error, "version-lowered", line,
			"the version was %d at %s, and only goes up; make it %d", d.VersionBefore, l.ref, d.VersionBefore+1))
		return
	}
	if !d.NeedsVersion() {
		return
	}
	var keys, cases []string
	for _, change := range d.Header {
		if change.Measured {
			keys = append(keys, change.Field)
		}
	}
	for _, change := range slices.Concat(d.Added, d.Removed, d.Changed, d.Moved) {
		if change.Measured {
			cases = append(cases, change.Case)
		}
	}
	l.add(set.HeaderProblem(set.Error, "version-not-raised", line,
		"what is measured has changed since %s (%s), but the version has not; write version: %d",
		l.ref, phrase.List(append(keys, lists.Distinct(cases)...), mostNamed), d.VersionBefore+1))
}

// checkMoves finds cases that have moved away from dev, or are no longer burned.
func (l *sinceLinter) checkMoves(pairs []casePair) {
	inDev := map[set.Digest]*set.Case{}
	for _, was := range l.before.In(set.Dev) {
		inDev[was.InputDigest] = was
	}
	reworded := nearCopies(pairs)
	for _, p := range pairs {
		was, is := p.was, p.is
		if is == nil {
			continue
		}
		// A copy of a dev case counts as a move too, unless the commit already had that copy.
		unchanged := was != nil && was.Drawer == is.Drawer && was.InputDigest == is.InputDigest
		if access.MustBeUnseen(is) && !unchanged {
			was = cmp.Or(inDev[is.InputDigest], reworded[is], was)
		}
		if was == nil {
			continue
		}
		formerID := phrase.If(was.ID != is.ID, ", as "+was.ID+",")
		if is.Drawer.Distance() > was.Drawer.Distance() {
			l.fail(is, "moved-from-dev", "the case%s was in %s at %s, and cases only move towards dev; move it back",
				formerID, was.Drawer, l.ref)
		}
		if was.Burned != nil && is.Burned == nil {
			l.fail(is, "burn-undone", "the case%s was burned at %s, which is for good; put its burned field back",
				formerID, l.ref)
		}
	}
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
	groups := leak.Groups(lists.Map(slices.Concat(gone, added), leak.CaseText))
	byGroup, copies := map[int]*set.Case{}, map[*set.Case]*set.Case{}
	for i, c := range gone {
		byGroup[groups[i]] = c
	}
	for i, c := range added {
		copies[c] = byGroup[groups[len(gone)+i]]
	}
	return copies
}

// checkLedger finds events that were edited or removed. It compares them as JSON, so that a formatter does no harm.
func (l *sinceLinter) checkLedger() {
	names, _ := l.before.List(set.LedgerDir)
	for _, name := range names {
		if path.Ext(name) != ".json" || !l.before.changed(name) {
			continue
		}
		was, _ := l.before.ReadFile(name)
		is, err := disk.ReadText(l.set.Path(name))
		verb := "edited"
		if err != nil {
			verb = "removed"
		} else if event := canonicalJSON(was); event == "" || event == canonicalJSON(is) {
			continue // mending a file that could not be read is no edit
		}
		message := fmt.Sprintf("the event was %s since %s, and the ledger is only ever added to; "+
			"restore it with `git checkout %.12s -- %s`", verb, l.ref, l.before.commit, name)
		l.add(set.Problem{Severity: set.Error, Rule: "ledger-" + verb, File: name, Line: 1, Message: message})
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

// checkProtection warns if the shared ledger or the encryption covers less than it did.
func (l *sinceLinter) checkProtection() {
	const rule = "protection-lowered"
	was, is := &l.before.Header, &l.set.Header
	if was.Heldout.LedgerRemote != "" && was.Heldout.LedgerRemote != is.Heldout.LedgerRemote {
		l.warnAt([]string{"heldout", "ledger_remote"}, rule,
			"ledger_remote is not what it was at %s, so the looks recorded there no longer count", l.ref)
	}
	switch {
	case len(was.Recipients) == 0:
	case len(is.Recipients) == 0:
		l.warnAt(nil, rule, "the set was locked at %s, and is not now; run `goldset lock` before its plain text is pushed",
			l.ref)
	case widens(was.Recipients, is.Recipients):
		l.warnAt([]string{"recipients"}, rule, "a recipient was added since %s; check whose key it is", l.ref)
	}
}

// checkPolicy warns if a protected drawer allows more looks, more time or more systems than it did.
func (l *sinceLinter) checkPolicy(drawer set.Drawer) {
	const onRecord = "`goldset ledger extend --reason` does that on the record"
	was, is := l.before.Header.Policy(drawer), l.set.Header.Policy(drawer)
	if *is.Budget > *was.Budget {
		l.warnAt([]string{string(drawer), "budget"}, "budget-raised",
			"the budget of %s was raised from %d to %d looks since %s; %s", drawer, *was.Budget, *is.Budget, l.ref, onRecord)
	}
	if was.RotateOn != "" && (is.RotateOn == "" || is.RotateOn > was.RotateOn) && !l.rotated(drawer) {
		l.warnAt([]string{string(drawer), "rotate_on"}, "rotation-postponed",
			"the rotation of %s, due on %s, was put off since %s; %s", drawer, was.RotateOn, l.ref, onRecord)
	}
	inherited := drawer == set.Sealed && l.before.Header.Sealed.Systems == nil && l.set.Header.Sealed.Systems == nil
	if was.Systems != nil && !inherited && (is.Systems == nil || widens(was.Systems, is.Systems)) {
		l.warnAt([]string{string(drawer), "systems"}, "protection-lowered",
			"the cases of %s may go to more systems than at %s", drawer, l.ref)
	}
}

func widens(was, is []string) bool {
	return slices.ContainsFunc(is, func(name string) bool { return !slices.Contains(was, name) })
}

// rotated reports whether the ledger has a rotation of the drawer that the commit lacks.
func (l *sinceLinter) rotated(drawer set.Drawer) bool {
	looks, err := ledger.OpenLocal(l.set)
	return err == nil && slices.ContainsFunc(looks.Events(), func(e ledger.Event) bool {
		return e.Kind == ledger.KindRotation && e.Drawer == drawer && !slices.Contains(l.before.names, e.Path())
	})
}
