package view

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/github"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/view/page"
)

// File is a report to be written.
type File struct {
	Format page.Format
	Path   string
}

// ParseFile reads FILE or FORMAT=FILE.
func ParseFile(text string) (File, error) {
	name, path, named := strings.Cut(text, "=")
	f := File{page.FormatNamed(name), path}
	if !named || f.Format == "" {
		f = File{page.FormatOf(text), text}
	}
	unknownFormat := named && f.Path == text && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz") == ""
	switch {
	case f.Path == "" || f.Path == "-":
		return f, errors.New("it names no file")
	case f.Format == "" || unknownFormat:
		return f, errors.New("name a file that ends in .html, .md or .xml, or write html=FILE, markdown=FILE or junit=FILE")
	}
	return f, nil
}

// Check finds out, without changing anything, whether the file can be written.
func (f File) Check() error {
	if slices.Contains([]string{".yaml", ".yml", ".jsonl", ".json"}, strings.ToLower(filepath.Ext(f.Path))) {
		return fault.Bad("%s is named like a file of cases or results, so no report is written there", f.Path).
			WithHint("end its name in .html, .md or .xml")
	}
	err := canWrite(f.Path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return fault.Bad("cannot write the report to %s: %w", f.Path, err)
	}
	return nil
}

func canWrite(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]):
		return errors.New("it is a folder")
	case err == nil && !info.Mode().IsRegular():
		return nil // opening a pipe would wait for its reader
	case err == nil:
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil || isAppendedTo(path) {
			return err
		}
	}
	// Missing folders will be made, so the nearest one that exists must take a new file.
	dir := filepath.Dir(path)
	for _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, ".goldset-*")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// isAppendedTo reports whether a file is added to, not replaced: a device, a pipe, or the
// summary of a step in GitHub Actions, which other commands write to as well.
func isAppendedTo(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || path == os.Getenv("GITHUB_STEP_SUMMARY"))
}

// Save writes the report to the file.
func (f File) Save(ctx context.Context, rep *report.Report) error {
	content, err := Render(ctx, rep, f.Format)
	if err != nil {
		return err
	}
	if !isAppendedTo(f.Path) {
		return disk.Write(f.Path, content)
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(append(content, '\n'))
	return errors.Join(err, file.Close())
}

// Render returns a report in a format. For a web page it first adds the set's health to the report.
func Render(ctx context.Context, rep *report.Report, format page.Format) ([]byte, error) {
	const mostInComment = 40 // rows of a table
	var content bytes.Buffer
	var err error
	switch format {
	case page.Markdown:
		content.WriteString(Report(rep).Markdown(mostInComment))
	case page.JUnit:
		err = Report(rep).WriteJUnit(&content)
	default:
		if err = rep.ReadHealth(ctx); err == nil {
			err = Report(rep).WriteHTML(&content, page.Links{})
		}
	}
	return content.Bytes(), err
}

// Commented says where a report was posted as a comment, if it was.
func Commented(p *page.Page, c github.Comment) {
	p.If(c.URL != "").Line("%s the comment %s", either(c.Updated, "Updated", "Wrote"), c.URL)
}
