package set

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
)

// attachments is what a Set knows of the files that its cases refer to.
type attachments struct {
	digests sync.Map // path in the set to Digest
	copies  sync.Map // path in the set to the decrypted copy's absolute path
	private string   // the folder of those copies
}

// FilePath returns the absolute path from which an attached file can be read.
func (s *Set) FilePath(name string) string {
	if decrypted, ok := s.files.copies.Load(path.Clean(name)); ok {
		return decrypted.(string)
	}
	return s.Path(name)
}

// attachable reports whether a case may refer to that path.
func attachable(name string) bool {
	top, _, _ := strings.Cut(strings.ToLower(path.Clean(strings.ReplaceAll(name, `\`, "/"))), "/")
	return !strings.HasPrefix(top, ".") && !path.IsAbs(name) && !Drawer(top).Protected()
}

// fileDigest hashes an attached file. A case may come from anyone, so it cannot
// reach outside the set, through a link either, nor to the set's keys and drawers.
func (s *Set) fileDigest(name string) (Digest, error) {
	name = path.Clean(name)
	if digest, ok := s.files.digests.Load(name); ok {
		return digest.(Digest), nil
	}
	if !attachable(name) {
		return "", errors.New("is not a place for attached files; keep them in the set's files/ folder")
	}
	source := cmp.Or[Source](s.source, folder{dir: s.Dir})
	file, err := source.Open(name)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && exists(source, name+encryptedSuffix):
		return "", errors.New("is encrypted for the locked cases that use it; attach a copy under another name")
	case missing:
		return "", errors.New("does not exist; paths start at the set's folder, as in files/invoice.pdf")
	case err != nil:
		return "", errors.New("cannot be read from inside the set; copy it to files/")
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", errors.New("cannot be read as a file")
	}
	digest := digestOf(hash.Sum(nil))
	s.files.digests.Store(name, digest)
	return digest, nil
}

// attachmentError names the file, unless the name is part of a protected case.
func (c *Case) attachmentError(file doc.Entry[string], err error) error {
	if c.Drawer.Protected() {
		return fmt.Errorf("an attached file %w", err)
	}
	return fmt.Errorf("the attached file %q %w", file.Value, err)
}
