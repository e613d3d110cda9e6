// Package leak finds cases where they should not be: copied or reworded in other
// files, or repeated among themselves. It compares words, never bytes, and nothing
// that it returns holds a case's text.
package leak

import (
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Kind says how a case was found.
type Kind string

// The kinds of leak.
const (
	Exact     Kind = "exact"     // every word, in order
	Edited    Kind = "edited"    // most of the words
	Partial   Kind = "partial"   // one passage of a longer case
	Reworded  Kind = "reworded"  // the same rare words and numbers
	Duplicate Kind = "duplicate" // a near-duplicate in another drawer
)

// Leak is a place where a case was found.
type Leak struct {
	Case   string     `json:"case"`
	Drawer set.Drawer `json:"drawer"`
	File   string     `json:"file"`
	Line   int        `json:"line"`
	Kind   Kind       `json:"kind"`
	Score  float64    `json:"score"` // from 0 to 1: the share of the case found, or the similarity of a rewording

	Other     string `json:"other,omitempty"`     // the id of the near-duplicate
	Confirmed bool   `json:"confirmed,omitempty"` // the judge agrees that it is a rewording
}

// CaseText returns the text by which a case is recognised: what its user says,
// and the paths of its files, which tell apart cases that give one instruction
// about different documents. It is empty for an encrypted case.
func CaseText(c *set.Case) string {
	texts := userTexts(c)
	for _, file := range c.Files {
		texts = append(texts, file.Value)
	}
	return strings.Join(texts, "\n")
}

// userTexts returns the user's earlier messages, the input's values, the turns and the goal. A
// variant is known by its input alone, as the rest is its anchor's.
func userTexts(c *set.Case) []string {
	var texts []string
	own := c.Written()
	for _, message := range own.History {
		if message.Role == set.RoleUser {
			texts = append(texts, message.Content)
		}
	}
	if c.Input.Kind() == doc.Text {
		texts = append(texts, c.Input.Text())
	} else if input, err := doc.ParseJSON([]byte(c.Input), 1); err == nil {
		texts = appendValues(texts, &input)
	}
	if own.User != nil {
		texts = append(texts, own.User.Goal)
	}
	return append(texts, own.Turns...)
}

func appendValues(texts []string, n *doc.Node) []string {
	if n.Scalar() {
		return append(texts, n.Text)
	}
	for i := range n.Items {
		texts = appendValues(texts, &n.Items[i])
	}
	return texts
}
