package web

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// desk is the set as it was last read. Each part is read again when its files change.
type desk struct {
	set    *set.Set
	drawer set.Drawer
	scope  access.Scope
	shown  []*set.Case // the only cases whose text may reach a page
	book   *label.Book
	queue  *label.Queue

	attempts *label.Attempts
	records  *records.Records
	stored   []*result.Run // nil until a page needs them
	search   []string      // the text of each shown case; nil until someone searches

	cases, results, labels stamp
	imported               int // labels that belong to no run
}

// stamp changes whenever a file does. Zero stands for "read it again".
type stamp uint64

func stampOf(dir string, names ...string) stamp {
	hash := fnv.New64a()
	for _, name := range names {
		_ = fs.WalkDir(os.DirFS(dir), name, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(filepath.Join(dir, path)); err == nil && !info.IsDir() {
				fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return stamp(hash.Sum64())
}

func (s *Server) open(ctx context.Context) (err error) {
	if s.dir, err = set.Find(s.dir); err != nil {
		return err
	}
	return s.refresh(ctx)
}

// refresh takes each stamp before it reads, so that an edit in between is seen next time.
func (s *Server) refresh(ctx context.Context) error {
	cases := stampOf(s.dir, set.HeaderFile, set.FilesDir, string(set.Inbox), string(set.Dev), string(set.Heldout), string(set.Sealed))
	if s.desk == nil || s.desk.cases != cases {
		d, err := s.load(ctx)
		if err != nil {
			return err
		}
		if s.desk != nil {
			s.desk.set.Close()
		}
		s.desk, d.cases = d, cases
	}
	return s.desk.follow(s.options.Queue)
}

func (s *Server) load(ctx context.Context) (*desk, error) {
	opened, err := set.Open(s.dir)
	if err != nil {
		return nil, err
	}
	if s.people == nil {
		s.invite(opened)
	}
	d := &desk{set: opened, drawer: s.options.Queue.Drawer, scope: access.WorkOn(s.options.Queue.Drawer)}
	if err = s.unlock(ctx, d); err == nil {
		d.book, err = label.Open(opened)
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	d.shown = opened.Where(d.shows)
	return d, nil
}

// unlock decrypts what is to be shown. A protected drawer goes into the ledger first,
// and once more if it has been rotated since.
func (s *Server) unlock(ctx context.Context, d *desk) error {
	if len(d.scope.Opens()) == 0 {
		if err := d.set.Decrypt(set.Inbox); !errors.Is(err, set.ErrNoKey) {
			return err
		}
		return nil
	}
	if err := d.set.Decrypt(d.drawer, set.Inbox); err != nil {
		return err
	}
	l, err := ledger.OpenLocal(d.set)
	if err != nil {
		return err
	}
	rotation := l.Rotation(d.drawer)
	if s.recorded != nil && *s.recorded == rotation {
		return nil
	}
	var names []string
	for _, p := range s.people {
		names = append(names, p.name)
	}
	warnings, err := d.scope.Record(ctx, d.set, "serve, with links for "+strings.Join(names, ", "))
	if err != nil {
		return err
	}
	s.recorded = &rotation
	s.options.Warn(warnings...)
	return nil
}

// follow takes in new labels and runs.
func (d *desk) follow(o label.QueueOptions) (err error) {
	labels, results := stampOf(d.set.Dir, set.LabelsDir), stampOf(d.set.Dir, set.ResultsDir)
	if err := d.book.Refresh(); err != nil {
		return err
	}
	if labels != d.labels || results != d.results {
		d.records, d.stored = nil, nil
	}
	if labels != d.labels {
		if d.attempts, err = label.ReadAttempts(d.set); err != nil {
			return err
		}
	}
	// Imported labels bring outputs with them, which the queue has to read.
	if d.labels = labels; results != d.results || d.imported != d.countImported() {
		if d.queue, err = d.book.Queue(o); err != nil {
			return err
		}
	}
	d.results, d.imported = results, d.countImported()
	return nil
}

func (d *desk) countImported() (n int) {
	for _, l := range d.book.Labels {
		if l.Output == "" {
			n++
		}
	}
	return n
}

func (d *desk) shows(c *set.Case) bool {
	return c != nil && !c.Encrypted() && d.scope.Covers(d.set, c)
}

// find returns nil alike for a case that is not there and one that may not be shown.
func (d *desk) find(id string) *set.Case {
	if c := d.set.Case(id); d.shows(c) {
		return c
	}
	return nil
}

// readRuns reads the stored runs, oldest first, with the labels laid over them.
func (d *desk) readRuns() (runs []*result.Run, err error) {
	if d.stored == nil {
		if d.records, err = records.Open(d.set); err != nil {
			return nil, err
		}
		if runs, err = d.records.All(); err != nil {
			return nil, err
		}
		d.stored = runs
	}
	return d.stored, nil
}
