// Package exchange holds what the formats of other people's files share: the Source that is read, the Record
// that a row becomes, the conditions for a right answer (reference.go), and the ways to say that
// something was not carried over (omit.go). The formats are in the packages below, and package formats lists them.
package exchange

import (
	"io"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Record is one row, test or trace of a source. Its File is set only if it comes from a file that the source
// names, and an id is made for its case if that has none.
type Record struct {
	curate.IncomingCase
	Skip   string    // why it makes no case
	Doubts []string  // what was assumed or passed over; an import says each once, at its first row
	Node   *doc.Node // the row or trace as the file has it, for --map; may be nil

	DoubtedCells []DoubtedCell
}

// DoubtedCell is the text that one of a record's Doubts is about.
type DoubtedCell struct{ Doubt, Text string }

// ReadFunc reads the cases of a source. Any error means that nothing is imported.
type ReadFunc func(*Source, *Output) error

// WriteFunc writes cases of a set, and returns a warning for whatever the format cannot hold.
type WriteFunc func(w io.Writer, s *set.Set, cases []*set.Case) (warnings []string, err error)

// Output receives what a source holds.
type Output struct {
	Add     func(Record) error  // takes each record as it is read; an error ends the reading
	Systems doc.Map[set.System] // for the header, which takes those whose names it lacks
	Mapping []Mapped
	Choices []Choice
}

// Mapped says which column or path filled a field.
type Mapped struct {
	Field  string `json:"field"`
	Column string `json:"column"`
}
