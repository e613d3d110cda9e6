// Package exchange holds what the formats of other people's files share: the Source that is read, the Record
// that a row becomes, the conditions for a right answer (reference.go), and what exports to other tools need
// (export.go). The formats are in the packages below, and package formats lists them.
package exchange

import (
	"fmt"
	"io"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Record is one row, test or trace of a source. Its File is set only if it comes from a file that the source
// names, and an id is made for its case if that has none.
type Record struct {
	curate.IncomingCase
	Skip   string    // why it makes no case
	Doubts []Doubt   // what was assumed or passed over; an import says each once, at its first row
	Node   *doc.Node // the row or trace as the file has it, for --map; may be nil
}

// Doubt is something that was assumed of a row. Cell is the text that it is about, if that is known.
type Doubt struct{ Text, Cell string }

// Omit records a part of the source's row that its case lacks, or holds only roughly. The report lists it as not
// carried over, and it becomes a todo, which keeps the case in the inbox.
func (r *Record) Omit(format string, args ...any) {
	r.Lost = append(r.Lost, fmt.Sprintf(format, args...))
}

// Doubt records something that was assumed or passed over, in words that fit every such row. The case stays finished.
func (r *Record) Doubt(format string, args ...any) {
	r.Doubts = append(r.Doubts, Doubt{Text: fmt.Sprintf(format, args...)})
}

// OmitMedia records that the user sent more than text.
func (r *Record) OmitMedia() {
	r.Omit("the user also sent an image, a sound or a file; attach it under files")
}

// OmitFrom records what a prompt of logged traffic lacks.
func (r *Record) OmitFrom(p chat.Prompt) {
	if p.HadMedia {
		r.OmitMedia()
	}
	if p.HadEarlier {
		r.Omit("the request goes on from a response that the provider stored; write the earlier messages under history")
	}
}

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

// Meta returns members as a case's meta, less empty ones and repeats of a key.
func Meta(members []doc.Node) doc.JSON {
	filled := lists.Keep(members, func(member doc.Node) bool {
		return member.Key != EmbeddedKey && member.Kind != doc.Null && (member.Text != "" || len(member.Items) > 0)
	})
	if len(filled) == 0 {
		return ""
	}
	meta := doc.Node{Kind: doc.Mapping, Items: lists.DistinctBy(filled, func(n doc.Node) string { return n.Key })}
	return meta.JSON()
}

// Capability returns the capability that some metadata names, or "".
func Capability(metadata *doc.Node) string {
	for _, key := range []string{"capability", "category", "intent"} {
		for _, member := range metadata.Members() {
			name := strings.TrimSpace(member.Text)
			if name != "" && member.Kind != doc.Null && strings.EqualFold(member.Key, key) {
				return name
			}
		}
	}
	return ""
}
