// Package carry keeps a whole case in the metadata of another tool's file, so
// that what the tool has no field for survives an export and an import.
package carry

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Key is the member of the metadata that holds a Parcel.
const Key = "goldset"

// Parcel is a case as it was exported.
type Parcel struct {
	Case  set.Case   `json:"case"`
	Shown set.Digest `json:"shown"` // of what the other tool was given, to notice edits made there
}

// Pack returns a case as JSON inside a string, where no tool expands references
// or templates. shown is what the other tool is given for it.
func Pack(c *set.Case, shown ...doc.JSON) (string, error) {
	packed, err := doc.Marshal(Parcel{c.Written(), set.SumJSON(shown)})
	// In JSON these pairs can only stand inside strings.
	return strings.NewReplacer("{{", `\u007b\u007b`, "{%", `\u007b%`, "{#", `\u007b#`, "#}", `#\u007d`).Replace(string(packed)), err
}

// Unpack returns the parcel in some metadata, or nil if there is none.
func Unpack(metadata *doc.Node) (*Parcel, error) {
	packed := metadata.At(Key)
	if !packed.Is(doc.Text) || !strings.HasPrefix(packed.Text, `{"case":`) {
		return nil, nil
	}
	var p Parcel
	return &p, doc.Unmarshal([]byte(packed.Text), &p)
}

// Edited reports whether the other tool's fields have changed since the export.
func (p *Parcel) Edited(shown ...*doc.Node) bool {
	values := make([]doc.JSON, len(shown))
	for i, n := range shown {
		if n != nil {
			values[i] = n.JSON()
		}
	}
	return set.SumJSON(values) != p.Shown
}

// Meta returns members as a case's meta, less those that hold nothing.
func Meta(members []doc.Node) doc.JSON {
	meta := doc.Node{Kind: doc.Mapping}
	seen := map[string]bool{Key: true}
	for _, member := range members {
		if !seen[member.Key] && member.Kind != doc.Null && (member.Text != "" || len(member.Items) > 0) {
			seen[member.Key], meta.Items = true, append(meta.Items, member)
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
			if name := strings.TrimSpace(member.Text); name != "" && member.Kind != doc.Null && strings.EqualFold(member.Key, key) {
				return name
			}
		}
	}
	return ""
}
