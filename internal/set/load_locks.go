package set

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// checkLocks reports what is not encrypted as the header says. Each file is named once for each cause.
func (s *Set) checkLocks(ps *Problems) {
	if s.headerUnread {
		return
	}
	reported := map[[2]string]bool{}
	warn := func(c *Case, rule, message string) {
		if key := [2]string{c.File, message}; !reported[key] {
			reported[key] = true
			ps.add(c.Problem(Warning, rule, 0, "%s", message))
		}
	}
	for _, c := range s.Cases {
		switch locks := s.Locks(c); {
		case c.Locked == nil && locks:
			warn(c, "not-locked",
				"the set is locked, but this file has a case in plain text; run `goldset lock` before you commit it")
		case c.Locked == nil:
		case !checkStub(ps, c):
		case len(s.Header.Recipients) == 0:
			warn(c, "stale-lock", "the case is encrypted, but the header has no recipients; run `goldset unlock` with the key")
		case !locks:
			warn(c, "stale-lock",
				fmt.Sprintf("the case is encrypted, but %s is not locked; run `goldset lock` with the key", c.Drawer))
		case c.Locked.Recipients != s.vault.digest:
			warn(c, "stale-lock", "the case is encrypted to other keys than the header's; run `goldset lock` with one of those")
		}
	}
	s.checkLockedFiles(ps)
}

// checkStub reports whether an encrypted case has what it must have in plain text, and no more.
func checkStub(ps *Problems, c *Case) bool {
	own, stub := c.Written(), c.Stub()
	switch {
	case c.Locked.Age == "" || c.Locked.Digest == "" || c.Locked.InputDigest == "":
		ps.add(c.Problem(Error, "bad-lock", 0, "locked needs digest, input_digest and age; restore the case from git"))
	case own.hiddenFields() != stub.hiddenFields():
		ps.add(c.Problem(Error, "bad-lock", 0,
			"an encrypted case can have only its id, capability, origin kind, dates, status and "+
				"family in plain text; take the rest out, and add it after `goldset unlock`"))
	default:
		return true
	}
	return false
}

func (s *Set) checkLockedFiles(ps *Problems) {
	plain, locked := fileUsers(s.Cases)
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		c := locked[name]
		want, _ := c.Locked.Files.Get(name)
		digest, err := s.fileDigest(name)
		hasPlain := err == nil
		hasSealed := attachable(name) && exists(s.source, name+encryptedSuffix)
		report := func(severity Severity, rule, format string) { ps.add(c.Problem(severity, rule, 0, format, name)) }
		switch {
		case !hasPlain && !hasSealed:
			report(c.severity(), "bad-file", "the attached file %s.age is missing; restore it from git")
		case !hasPlain:
		case digest != want && hasSealed:
			report(Error, "bad-file", "%s is not the file that is encrypted in %[1]s.age; give it another name")
		case digest != want:
			report(Warning, "stale-lock", "%s has changed since the case was encrypted; run `goldset lock` with the key")
		case !plain[name] && sealable(name) && s.Locks(c):
			report(Warning, "not-locked", "only locked cases use %s, but it is not encrypted; run `goldset lock`")
		}
	}
}

// fileUsers returns the files that plain cases attach, and those that encrypted cases do, each with one such case.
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

// sealable reports whether an attached file may be encrypted. The set's own files may not, should a case attach
// one.
func sealable(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return attachable(name) && !slices.Contains([]string{HeaderFile, LabelsDir, LedgerDir, ResultsDir}, top) &&
		(!HoldsCases(name) || checkDrawer(Drawer(top)) != nil)
}
