package exchange

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange/chat"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Omit records a part of the source's row that its case lacks, or holds only roughly. The report lists it as not
// carried over, and it becomes a todo, which keeps the case in the inbox.
func (r *Record) Omit(format string, args ...any) {
	r.Lost = append(r.Lost, fmt.Sprintf(format, args...))
}

// Doubt records something that was assumed or passed over, in words that fit every such row. The case stays finished.
func (r *Record) Doubt(format string, args ...any) {
	r.Doubts = append(r.Doubts, fmt.Sprintf(format, args...))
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

// Warn records something that was passed over or assumed, and that leaves no case unfinished.
func (s *Source) Warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// Omissions collects what another tool cannot do with exported cases.
type Omissions struct{ cases doc.Map[[]string] }

// Add records an omission in one case.
func (o *Omissions) Add(what, id string) {
	i := slices.Index(o.cases.Names(), what)
	if i < 0 {
		o.cases = append(o.cases, doc.Entry[[]string]{Name: what, Value: []string{id}})
	} else if ids := o.cases[i].Value; ids[len(ids)-1] != id {
		o.cases[i].Value = append(o.cases[i].Value, id)
	}
}

// AddUnsent records the parts of a case that the tool does not give its system.
func (o *Omissions) AddUnsent(c *set.Case, tool string) {
	if len(c.Turns)+len(c.Files)+len(c.ToolResults)+len(c.State) > 0 {
		o.Add(tool+" does not pass on turns, files, state or tool results", c.ID)
	}
	if c.User != nil {
		o.Add(tool+" is not given the simulated user", c.ID)
	}
}

// Warnings words each omission once, with the first five of its cases.
func (o *Omissions) Warnings() (warnings []string) {
	for _, omission := range o.cases {
		warnings = append(warnings, omission.Name+": "+phrase.List(omission.Value, 5))
	}
	return warnings
}
