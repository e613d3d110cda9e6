// Package disk is the one way that goldset reads text files, writes files and
// takes locks.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text reads r as Unicode: a byte order mark selects UTF-8 or UTF-16 and is
// dropped. Without one the bytes pass unchanged, for the parser to validate.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText returns a file's content as Text reads it.
func ReadText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return DecodeText(data)
}

// DecodeText is Text for bytes in memory.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Write replaces the file at path in one step, creating its folder if needed.
// A file that exists keeps its permissions, and a symbolic link its target.
func Write(path string, data []byte) error { return WriteFrom(path, bytes.NewReader(data)) }

// WriteFrom is Write for a stream.
func WriteFrom(path string, r io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return atomic.WriteFile(target, r)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := atomic.WriteFile(path, r); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// RemoveTree deletes as much as it can of a temporary folder, with the read-only folders that package managers leave.
func RemoveTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(name string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// Lock waits for an exclusive lock on the file at path, which holds against
// other processes and other goroutines, and ends with the process.
func Lock(path string) (unlock func(), err error) {
	lock, err := newLock(path)
	if err != nil {
		return nil, err
	}
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// ErrBusy is TryLock's answer when someone else holds the lock.
var ErrBusy = errors.New("in use by another command")

// TryLock is Lock without the wait.
func TryLock(path string) (unlock func(), err error) {
	lock, err := newLock(path)
	if err != nil {
		return nil, err
	}
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, ErrBusy
	}
	return func() { _ = lock.Unlock() }, nil
}

func newLock(path string) (*flock.Flock, error) {
	return flock.New(path), os.MkdirAll(filepath.Dir(path), 0o755)
}

// Resolved returns one spelling for all the paths of a file.
func Resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
