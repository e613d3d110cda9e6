// Package view writes a report as a web page, as Markdown or as JUnit XML.
package view

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/report"
)

// Format is a kind of report.
type Format string

// The formats.
const (
	FormatHTML     Format = "html"
	FormatMarkdown Format = "markdown"
	FormatJUnit    Format = "junit"
)

// FormatNamed returns the format with a name or a file extension, or "".
func FormatNamed(name string) Format {
	switch strings.ToLower(name) {
	case "html", "htm":
		return FormatHTML
	case "markdown", "md":
		return FormatMarkdown
	case "junit", "xml":
		return FormatJUnit
	}
	return ""
}

// FormatOf returns the format that a file's name implies, or "".
func FormatOf(path string) Format { return FormatNamed(strings.TrimPrefix(filepath.Ext(path), ".")) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Format) UnmarshalText(text []byte) error {
	if *f = FormatNamed(string(text)); *f == "" {
		return errors.New("the formats are html, markdown and junit")
	}
	return nil
}

// Write writes a report.
func (f Format) Write(w io.Writer, rep *report.Report) error {
	switch f {
	case FormatJUnit:
		return JUnit(w, rep)
	case FormatMarkdown:
		return Markdown(w, rep)
	}
	return HTML(w, rep, Links{})
}
