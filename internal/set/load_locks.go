package set

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// checkLocks reports what is not encrypted as the header says. Each file is named once for each cause.
func (l *loader) checkLocks() {
	if l.headerUnread {
		return
	}
	reported := map[[2]string]bool{}
	warn := func(c *Case, rule, message string) {
		if key := [2]string{c.File, message}; !reported[key] {
			reported[key] = true
			l.report(c.Problem(Warning, rule, 0, "%s", message))
		}
	}
	for _, c := range l.Cases {
		switch locks := l.Locks(c); {
		case c.Locked == nil && locks:
			warn(c, "not-locked", "the set is locked, but this file has a case in plain text; run `goldset lock` before you commit it")
		case c.Locked == nil:
		case !l.checkStub(c):
		case len(l.Header.Recipients) == 0:
			warn(c, "stale-lock", "the case is encrypted, but the header has no recipients; run `goldset unlock` with the key")
		case !locks:
			warn(c, "stale-lock", fmt.Sprintf("the case is encrypted, but %s is not locked; run `goldset lock` with the key", c.Drawer))
		case c.Locked.Recipients != l.vault.digest:
			warn(c, "stale-lock", "the case is encrypted to other keys than the header's; run `goldset lock` with one of those")
		}
	}
	l.checkLockedFiles()
}

func (l *loader) checkStub(c *Case) bool {
	own, stub := c.Written(), c.Stub()
	switch {
	case c.Locked.Age == "" || c.Locked.Digest == "" || c.Locked.InputDigest == "":
		l.report(c.Problem(Error, "bad-lock", 0, "locked needs digest, input_digest and age; restore the case from git"))
	case own.hidden() != stub.hidden():
		l.report(c.Problem(Error, "bad-lock", 0, "an encrypted case can have only its id, capability, origin kind, dates, status and "+
			"family in plain text; take the rest out, and add it after `goldset unlock`"))
	default:
		return true
	}
	return false
}

func (l *loader) checkLockedFiles() {
	plain, locked := fileUsers(l.Cases)
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		c := locked[name]
		want, _ := c.Locked.Files.Get(name)
		digest, unread := l.fileDigest(name)
		switch sealed := attachable(name) && exists(l.source, name+sealedSuffix); {
		case unread != nil && !sealed:
			l.report(c.Problem(c.severity(), "bad-file", 0, "the attached file %s%s is missing; restore it from git", name, sealedSuffix))
		case unread != nil:
		case digest != want && sealed:
			l.report(c.Problem(Error, "bad-file", 0, "%s is not the file that is encrypted in %[1]s%s; give it another name", name, sealedSuffix))
		case digest != want:
			l.report(c.Problem(Warning, "stale-lock", 0, "%s has changed since the case was encrypted; run `goldset lock` with the key", name))
		case !plain[name] && sealable(name) && l.Locks(c):
			l.report(c.Problem(Warning, "not-locked", 0, "only locked cases use %s, but it is not encrypted; run `goldset lock`", name))
		}
	}
}

// fileUsers returns the attached files of plain cases, and those of encrypted cases with one of them.
func fileUsers(cases []*Case) (plain map[string]bool, locked map[string]*Case) {
	plain, locked = map[string]bool{}, map[string]*Case{}
	for _, c := range cases {
		if c.Locked != nil {
			for _, file := range c.Locked.Files {
				locked[file.Name] = c
			}
			continue
		}
		for _, file := range c.Files {
			plain[path.Clean(file.Value)] = true
		}
	}
	return plain, locked
}

// sealable is false of the set's own files, should a case attach one.
func sealable(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return attachable(name) && !slices.Contains([]string{HeaderFile, LabelsDir, LedgerDir, ResultsDir}, top) &&
		(!HoldsCases(name) || checkDrawer(Drawer(top)) != nil)
}
