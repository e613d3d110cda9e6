package set

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/disk"
)

// Source holds the files of a set. Names are relative to the set, with forward
// slashes. The error for a file that is not there is fs.ErrNotExist.
type Source interface {
	ReadFile(name string) ([]byte, error)
	// Open is for attached files, and never leaves the set.
	Open(name string) (io.ReadCloser, error)
	// List returns the files below a folder, less the hidden ones, in order.
	List(folder string) ([]string, error)
}

func readText(source Source, name string) ([]byte, error) {
	data, err := source.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return disk.DecodeText(data)
}

func exists(source Source, name string) bool {
	file, err := source.Open(name)
	if err == nil {
		file.Close()
	}
	return err == nil
}

// folder is a set's files on disk.
type folder struct {
	dir  string
	seen *sync.Map // if set, a file is read once and kept here; nil bytes for one that was not there
}

func (f folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f folder) ReadFile(name string) ([]byte, error) {
	if f.seen == nil {
		return os.ReadFile(f.path(name))
	}
	kept, ok := f.seen.Load(name)
	if !ok {
		data, err := os.ReadFile(f.path(name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		kept, _ = f.seen.LoadOrStore(name, data)
	}
	return content(name, kept.([]byte))
}

func content(name string, data []byte) ([]byte, error) {
	if data == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return data, nil
}

func (f folder) Open(name string) (io.ReadCloser, error) { return os.OpenInRoot(f.dir, name) }

func (f folder) List(name string) ([]string, error) {
	entries, err := os.ReadDir(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for i := 0; i < len(entries) && err == nil; i++ {
		switch entry := entries[i]; {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			var below []string
			below, err = f.List(path.Join(name, entry.Name()))
			names = append(names, below...)
		default:
			names = append(names, path.Join(name, entry.Name()))
		}
	}
	return names, err
}

// overlay is a source as it will be after some changes.
type overlay struct {
	Source
	changed map[string][]byte // nil bytes remove a file
}

func (o overlay) ReadFile(name string) ([]byte, error) {
	if data, ok := o.changed[name]; ok {
		return content(name, data)
	}
	return o.Source.ReadFile(name)
}

func (o overlay) Open(name string) (io.ReadCloser, error) {
	if _, ok := o.changed[name]; !ok {
		return o.Source.Open(name)
	}
	data, err := o.ReadFile(name)
	return io.NopCloser(bytes.NewReader(data)), err
}

func (o overlay) List(folder string) ([]string, error) {
	names, err := o.Source.List(folder)
	names = slices.DeleteFunc(names, func(name string) bool { _, ok := o.changed[name]; return ok })
	for name, data := range o.changed {
		if data != nil && strings.HasPrefix(name, folder+"/") && !strings.Contains(name[len(folder):], "/.") {
			names = append(names, name)
		}
	}
	byFolder := func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) }
	slices.SortFunc(names, byFolder)
	return names, err
}
