// Package exchange reads cases from other people's files, and writes cases for
// them. It knows tables and JSON; other tools' formats are in package foreign.
package exchange

import (
	"io"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Format is a kind of file that can be imported.
type Format struct {
	Name string // for --from

	// Recognise reports whether the source is in this format, from its name and its start.
	Recognise func(*Source) bool

	// Read hands each case to emit, and stops with the error if emit returns one.
	// Any error means that nothing is imported. Read is nil if the format holds
	// results and no cases.
	Read func(src *Source, emit func(Record) error) (Extras, error)
}

// Record is one row, test or trace of a source.
type Record struct {
	File string    // set if it comes from a file that the source names
	Row  int       // its line, or else its place in the file, from 1
	Case set.Case  // an id is made for it if it has none
	Lost []string  // what could not be carried over, and why; the case then stays in the inbox
	Skip string    // why it makes no case
	Node *doc.Node // the row or trace as the file has it, for --map; may be nil

	// For a file that goldset exported; see curate.Arrival.
	Own   bool
	Stamp curate.Stamp
	Given []string
}

// Extras is what a source holds beside its cases.
type Extras struct {
	Systems     doc.Map[set.System] // added to the header unless it has the name; never a program
	Must, Never []set.Condition     // set-wide conditions, added to the header unless it has them
	Mapping     []Mapped            // where the cases' fields came from
	Notes       []string            // shown as warnings
}

// Mapped says which column or path filled a field.
type Mapped struct {
	Field  string `json:"field"`
	Column string `json:"column"`
}

// Exporter is a kind of file that cases can be exported to.
type Exporter struct {
	Name string // for --to

	// Write writes the cases, and returns a note for all that could not be carried over.
	Write func(w io.Writer, s *set.Set, cases []*set.Case) (notes []string, err error)
}
