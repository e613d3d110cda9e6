package set

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
)

// Decrypt puts the text of the drawers' encrypted cases at hand, in memory, and their attached files in a private
// folder until Close. Without a key it fails with ErrNoKey in the chain. If it fails, the cases stay as they were.
// Nothing else may use the set meanwhile. An inbox case that another drawer governs needs both named.
func (s *Set) Decrypt(drawers ...Drawer) error {
	named := func(d Drawer) bool { return slices.Contains(drawers, d) }
	cases := s.Where(func(c *Case) bool { return named(c.Drawer) && named(s.GoverningDrawer(c)) })
	if !slices.ContainsFunc(cases, (*Case).Encrypted) {
		return nil
	}
	cases = slices.DeleteFunc(cases, func(c *Case) bool { return !c.Encrypted() && c.VariantOf == "" })
	opened := make(map[string]*Case, len(cases)) // copies, which replace the cases once all is well
	for _, c := range cases {
		opened[c.ID] = new(c.Written().placedAs(c))
	}
	if err := inParallel(cases, func(c *Case) error { return s.decryptCase(opened[c.ID]) }); err != nil {
		return err
	}
	if err := s.decryptFiles(cases); err != nil {
		return err
	}
	if err := inParallel(cases, func(c *Case) error { return s.checkDecrypted(opened[c.ID], opened) }); err != nil {
		return err
	}
	for _, c := range cases {
		*c = *opened[c.ID]
	}
	return nil
}

func (s *Set) decryptCase(c *Case) error {
	if !c.Encrypted() {
		return nil
	}
	inner, err := s.vault.openStub(c)
	if err != nil {
		return err
	}
	whole := inner.withReadable(c).placedAs(c)
	whole.Locked = c.Locked
	whole.decrypted = true
	whole.Digest, whole.InputDigest = c.Locked.Digest, c.Locked.InputDigest
	// Line numbers inside the ciphertext mean nothing in the file.
	condition.Walk(func(cond *condition.Condition) { cond.Line = c.Line }, whole.Must, whole.Never)
	*c = whole
	return nil
}

// checkDecrypted gives a decrypted case what it inherits, and checks it against its stub and the header.
func (s *Set) checkDecrypted(c *Case, opened map[string]*Case) error {
	anchor := cmp.Or(opened[c.VariantOf], s.byID[c.VariantOf])
	// An anchor in another drawer may have been edited since, or may stay encrypted.
	apart := anchor != nil && anchor.Drawer != c.Drawer
	if anchor != nil {
		c.Inherit(anchor)
		if anchor.Encrypted() {
			return nil
		}
	}
	digest, input, err := s.Digests(c)
	if err != nil {
		return Problems{c.Problem(Error, "bad-file", 0, "%v", err)}.Err()
	}
	if c.Locked != nil && !apart && (digest != c.Locked.Digest || input != c.Locked.InputDigest) {
		problem := c.Problem(Error, "bad-lock", 0, "the digest does not match the encrypted case and its attached files")
		return fault.Bad("%s", problem).
			WithHint("restore them from git, or run `goldset lock` to accept them as they are")
	}
	if c.Locked == nil || apart {
		c.Digest, c.InputDigest = digest, input
	}
	var problems Problems
	s.checkReferences(&problems, c, c.Must, c.Never)
	return problems.Err()
}

func (s *Set) decryptFiles(cases []*Case) error {
	_, locked := fileUsers(cases)
	for name, c := range locked {
		if _, err := s.fileDigest(name); err == nil || !attachable(name) {
			continue
		}
		plain, err := s.vault.openFile(s.source, name)
		if err != nil {
			return err
		}
		if want, _ := c.Locked.Files.Get(name); Sum(plain) != want {
			return c.lockError(name + encryptedSuffix + " is not the file that it was encrypted with")
		}
		if err := s.writePrivateCopy(name, plain); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vault) openFile(source Source, name string) ([]byte, error) {
	file, err := source.Open(name + encryptedSuffix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	ciphertext, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	plain, err := v.Open(ciphertext)
	if err != nil && !errors.Is(err, ErrNoKey) {
		return nil, fault.Bad("%s%s: %w", name, encryptedSuffix, err).WithHint("restore it from git")
	}
	return plain, err
}

func (s *Set) writePrivateCopy(name string, data []byte) (err error) {
	if s.files.private == "" {
		if s.files.private, err = os.MkdirTemp("", "goldset-files-"); err != nil {
			return err
		}
	}
	dir, err := os.MkdirTemp(s.files.private, "")
	if err != nil {
		return err
	}
	copied := filepath.Join(dir, path.Base(name))
	if err := os.WriteFile(copied, data, 0o600); err != nil {
		return err
	}
	s.files.copies.Store(name, copied)
	s.files.digests.Store(name, Sum(data))
	return nil
}

// Close removes the decrypted copies of attached files.
func (s *Set) Close() {
	if s.files.private != "" {
		_ = os.RemoveAll(s.files.private)
	}
}
