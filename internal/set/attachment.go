package set

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
)

// attachments is what a Set knows of the files that its cases refer to.
type attachments struct {
	digests sync.Map // path in the set to Digest
}

// FilePath returns the absolute path from which an attached file can be read.
func (s *Set) FilePath(name string) string { return s.Path(name) }

// fileDigest hashes an attached file. A case may come from anyone, so it cannot
// reach outside the set, through a link either, nor to the set's keys and drawers.
func (s *Set) fileDigest(name string) (Digest, error) {
	if digest, ok := s.files.digests.Load(name); ok {
		return digest.(Digest), nil
	}
	top, _, _ := strings.Cut(strings.ToLower(path.Clean(strings.ReplaceAll(name, `\`, "/"))), "/")
	if strings.HasPrefix(top, ".") || path.IsAbs(name) || Drawer(top).Protected() {
		return "", errors.New("is not a place for attached files; keep them in the set's files/ folder")
	}
	file, err := os.OpenInRoot(s.Dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("does not exist; paths start at the set's folder, as in files/invoice.pdf")
	} else if err != nil {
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

func (c *Case) fileError(file doc.Entry[string], err error) error {
	if c.Drawer.Protected() {
		return fmt.Errorf("an attached file %w", err)
	}
	return fmt.Errorf("the attached file %q %w", file.Value, err)
}
