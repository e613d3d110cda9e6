package label

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// SheetOptions say whose sheet to write, and where.
type SheetOptions struct {
	QueueOptions
	Labeller string
	File     string
	Limit    int  // 0 is no limit
	Force    bool // replace the file
}

// WrittenSheet is what WriteSheet did. With no rows it wrote no file.
type WrittenSheet struct {
	File      string   `json:"file"`
	Labeller  string   `json:"labeller"`
	Rows      int      `json:"rows"`
	Pending   int      `json:"pending"` // this and the next two count the whole queue
	Second    int      `json:"second"`
	Sample    int      `json:"sample"`
	Elsewhere int      `json:"elsewhere"` // pending outputs that are on another machine
	Warnings  []string `json:"warnings"`
}

// WriteSheet writes the head of a person's queue as a workbook. For a protected
// drawer that is logged first.
func WriteSheet(ctx context.Context, s *set.Set, o SheetOptions) (*WrittenSheet, error) {
	o.Drawer, o.Labeller = cmp.Or(o.Drawer, set.Dev), cmp.Or(o.Labeller, s.User())
	o.File = cmp.Or(o.File, SheetName(o.Labeller))
	if err := o.check(s); err != nil {
		return nil, err
	}
	if err := s.Decrypt(o.Drawer); err != nil {
		return nil, err
	}
	book, err := Open(s)
	if err != nil {
		return nil, err
	}
	queue, err := book.Queue(o.QueueOptions)
	if err != nil {
		return nil, err
	}
	work := queue.Work(o.Labeller)
	tickets := work.Tickets[:min(len(work.Tickets), cmp.Or(o.Limit, len(work.Tickets)))]
	done := &WrittenSheet{"", o.Labeller, len(tickets), work.Pending, work.Second, work.Sample, queue.Elsewhere, []string{}}
	if len(tickets) == 0 {
		return done, nil
	}
	sheet, err := queue.Sheet(o.Labeller, tickets)
	var content bytes.Buffer
	if err == nil {
		err = sheet.WriteXLSX(&content)
	}
	if done.File = o.File; err != nil {
		return nil, err
	}
	scope := access.WorkOn(o.Drawer)
	if len(scope.Opens()) == 0 {
		return done, disk.Write(o.File, content.Bytes())
	}
	if done.Warnings, err = scope.Record(ctx, s, "a sheet of outputs for "+o.Labeller+" to label"); err != nil {
		return nil, err
	}
	done.Warnings = append(done.Warnings, "the sheet holds protected cases, unencrypted: keep it out of git and away from the builders, and delete it once it is imported")
	return done, cmp.Or(disk.Write(o.File, nil), os.Chmod(o.File, 0o600), disk.Write(o.File, content.Bytes()))
}

func (o SheetOptions) check(s *set.Set) error {
	_, err := os.Lstat(o.File)
	switch {
	case o.Drawer == set.Inbox:
		return fault.Bad("the inbox is never run, so it has no outputs to label")
	case o.Limit < 0 || o.Sample != nil && *o.Sample < 0:
		return fault.Bad("--limit and --sample cannot be negative")
	case filepath.Ext(o.File) != ".xlsx":
		return fault.Bad("the sheet is a workbook, so its name ends in .xlsx")
	case access.MayExport(o.Drawer) != nil && liesIn(s.Dir, o.File):
		return fault.Refused("a sheet of %s cases is not written inside the set's folder", o.Drawer).WithHint("name a file outside the repository with -o")
	case err == nil && !o.Force:
		return fault.Bad("%s is there already, and may hold someone's work", o.File).WithHint("name another file with -o, or replace it with --force")
	}
	return nil
}

// liesIn reports whether a file, which need not exist, is below dir, by whatever links.
func liesIn(dir, file string) bool {
	want, err := os.Stat(dir)
	path, _ := filepath.Abs(file)
	for err == nil && path != filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, want) {
			return true
		}
		path = filepath.Dir(path)
	}
	return false
}

// ImportFiles adds the labels in the named files; "-" is stdin. If one cannot be read, none is imported.
func ImportFiles(ctx context.Context, s *set.Set, names []string, stdin io.Reader, o ImportOptions) (*Import, error) {
	files := make([]*File, len(names))
	for i, name := range names {
		var err error
		if files[i], err = readLabelFile(name, stdin, o); err != nil {
			return nil, err
		}
	}
	if err := s.Decrypt(set.Drawers()...); err != nil && !errors.Is(err, set.ErrNoKey) {
		return nil, err
	}
	book, err := Open(s)
	if err != nil {
		return nil, err
	}
	done, err := book.Import(files, o)
	if err != nil || o.DryRun {
		return done, err
	}
	warnings, err := done.scope.Record(ctx, s, "imported labels")
	done.Warnings = append(done.Warnings, warnings...)
	return done, err
}

func readLabelFile(name string, stdin io.Reader, o ImportOptions) (*File, error) {
	if name == "-" {
		return ReadFile("stdin", stdin, o)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadFile(name, file, o)
}
