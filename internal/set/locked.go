package set

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"filippo.io/age/armor"

	"github.com/goldset/goldset/internal/doc"
)

// Locked stands for the encrypted part of a case. The case's readable fields
// around it are its stub.
type Locked struct {
	Digest      Digest          `json:"digest"`
	InputDigest Digest          `json:"input_digest"`
	Missing     []string        `json:"missing,omitempty"`    // the case's MissingContent
	Files       doc.Map[Digest] `json:"files,omitempty"`      // the attached files' paths and contents
	Recipients  Digest          `json:"recipients,omitempty"` // of the keys that it is encrypted to
	Age         string          `json:"age"`                  // an armoured age file: the case as it was written
}

// sealedSuffix ends the name of an attached file that is encrypted.
const sealedSuffix = ".age"

// RecipientsDigest identifies the header's recipients, in any order.
func (h *Header) RecipientsDigest() Digest {
	return Sum([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(h.Recipients))), "\n")))
}

// withReadable returns c with the fields of from that a stub keeps readable.
func (c Case) withReadable(from *Case) Case {
	c.Capability, c.ClassifiedBy, c.Critical, c.Status, c.Burned = from.Capability, from.ClassifiedBy, from.Critical, from.Status, from.Burned
	c.Origin.Kind, c.Origin.Date = from.Origin.Kind, from.Origin.Date
	c.VariantOf, c.Variation, c.ContrastOf = from.VariantOf, from.Variation, from.ContrastOf
	c.ReviewedBy, c.LabelledBy = from.ReviewedBy, from.LabelledBy
	c.Verified, c.Added, c.Expires = from.Verified, from.Added, from.Expires
	return c
}

// Stub returns the fields of the case that stay readable when it is encrypted.
func (c *Case) Stub() Case { return Case{ID: c.ID}.withReadable(c) }

func (c *Case) stubWith(locked *Locked) Case {
	stub := c.Stub()
	stub.Locked = locked
	return stub
}

// hidden returns the id and all that only the ciphertext holds.
func (c *Case) hidden() doc.JSON {
	rest := c.withReadable(&Case{})
	rest.Locked = nil
	return canonical(rest)
}

// onDisk is Written, also for a case that has been decrypted since.
func (c *Case) onDisk() Case {
	written := c.Written()
	if written.opened {
		return written.stubWith(written.Locked)
	}
	return written
}

func (v *Vault) sealText(text caseText) (string, error) {
	sealed, err := v.Seal([]byte(text))
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	w := armor.NewWriter(&out)
	if _, err := w.Write(sealed); err != nil {
		return "", err
	}
	err = w.Close()
	return out.String(), err
}

// secret is the content of a stub's ciphertext.
type secret struct {
	text caseText
	Case
}

// openStub decrypts a case. Its errors never quote the content.
func (v *Vault) openStub(stub *Case) (*secret, error) {
	if _, err := v.identities(); err != nil {
		return nil, err
	}
	sealed, err := io.ReadAll(armor.NewReader(strings.NewReader(stub.Locked.Age)))
	var plain []byte
	if err == nil {
		plain, err = v.Open(sealed)
	}
	if errors.Is(err, ErrNoKey) {
		return nil, err
	} else if err != nil {
		return nil, stub.damaged("its ciphertext is damaged")
	}
	inner, err := caseText(plain).decode()
	if err != nil || inner.Locked != nil {
		return nil, stub.damaged("its ciphertext does not hold a case")
	}
	if inner.ID != stub.ID {
		return nil, stub.damaged("its ciphertext holds a case with another id")
	}
	return &secret{caseText(plain), inner}, nil
}

func (c *Case) damaged(what string) error {
	return Problems{c.Problem(Error, "bad-lock", 0, "%s; restore the case from git", what)}.Err()
}

// checkLocks reports what is not encrypted as the header says. Each file is named once for each cause.
func (l *loader) checkLocks() {
	if l.headerUnread {
		return
	}
	recipients := l.Header.RecipientsDigest()
	reported := map[[2]string]bool{}
	warn := func(c *Case, rule, message string) {
		if key := [2]string{c.File, message}; !reported[key] {
			reported[key] = true
			l.report(c.Problem(Warning, rule, 0, "%s", message))
		}
	}
	for _, c := range l.Cases {
		switch locks := l.Header.Locks(c.Drawer); {
		case c.Locked == nil && locks:
			warn(c, "not-locked", "the set is locked, but this file has a case in plain text; run `goldset lock` before you commit it")
		case c.Locked == nil:
		case !l.checkStub(c):
		case len(l.Header.Recipients) == 0:
			warn(c, "stale-lock", "the case is encrypted, but the header has no recipients; run `goldset unlock` with the key")
		case !locks:
			warn(c, "stale-lock", fmt.Sprintf("the case is encrypted, but %s is not locked; run `goldset lock` with the key", c.Drawer))
		case c.Locked.Recipients != recipients:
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
		case !plain[name] && sealable(name) && l.Header.Locks(c.Drawer):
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
