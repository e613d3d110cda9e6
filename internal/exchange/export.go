package exchange

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// EmbeddedKey is the member of another tool's metadata that holds an Embedded case.
const EmbeddedKey = "goldset"

// Embedded is a whole case inside an exported test, so that what the other tool has no field for survives an
// export and an import.
type Embedded struct {
	Case  set.Case   `json:"case"`
	Shown set.Digest `json:"shown"` // of the tool's own fields as exported, to notice edits made there
}

// Embed returns a case as JSON text in which no tool finds a template. shown are the tool's own fields for it.
func Embed(c *set.Case, shown ...doc.JSON) (string, error) {
	text, err := doc.Marshal(Embedded{c.Written(), set.SumJSON(shown)})
	// In JSON these pairs can only stand inside strings.
	escaper := strings.NewReplacer("{{", `\u007b\u007b`, "{%", `\u007b%`, "{#", `\u007b#`, "#}", `#\u007d`)
	return escaper.Replace(string(text)), err
}

// EmbeddedIn returns the case in some metadata, or nil if there is none.
func EmbeddedIn(metadata *doc.Node) (*Embedded, error) {
	text := metadata.At(EmbeddedKey)
	if !text.Is(doc.Text) || !strings.HasPrefix(text.Text, `{"case":`) {
		return nil, nil
	}
	var e Embedded
	return &e, doc.Unmarshal([]byte(text.Text), &e)
}

// Edited reports whether the tool's own fields have changed since the export.
func (e *Embedded) Edited(shown ...*doc.Node) bool {
	values := make([]doc.JSON, len(shown))
	for i, n := range shown {
		if n != nil {
			values[i] = n.JSON()
		}
	}
	return set.SumJSON(values) != e.Shown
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
func (o *Omissions) Warnings() []string {
	return lists.Map(o.cases, func(e doc.Entry[[]string]) string { return e.Name + ": " + phrase.List(e.Value, 5) })
}
