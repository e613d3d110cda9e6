package exchange

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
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

// Meta returns members as a case's meta, less empty ones and repeats of a key.
func Meta(members []doc.Node) doc.JSON {
	meta := doc.Node{Kind: doc.Mapping}
	seen := map[string]bool{EmbeddedKey: true}
	for _, member := range members {
		if !seen[member.Key] && member.Kind != doc.Null && (member.Text != "" || len(member.Items) > 0) {
			seen[member.Key] = true
			meta.Items = append(meta.Items, member)
		}
	}
	if len(meta.Items) == 0 {
		return ""
	}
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
