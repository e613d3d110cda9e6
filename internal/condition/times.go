package condition

import (
	"fmt"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// Times is how many calls a tool condition asks for. The zero Times asks for any call at all.
type Times struct {
	Min, Max int
	HasMax   bool
}

func (t Times) allows(count int) bool { return count >= t.Min && (!t.HasMax || count <= t.Max) }

func (t Times) exact() bool { return t.HasMax && t.Min == t.Max }

// writtenTimes is the form {min, max}.
type writtenTimes struct {
	Min int  `json:"min,omitzero"`
	Max *int `json:"max,omitzero"`
}

// DecodeNode implements doc.Decodable.
func (t *Times) DecodeNode(d *doc.Decoder, n *doc.Node) {
	var written writtenTimes
	before := len(d.Problems)
	if n.Kind == doc.Mapping {
		d.Decode(n, &written)
	} else {
		d.Decode(n, &written.Min)
		written.Max = &written.Min
	}
	*t = Times{Min: written.Min}
	if written.Max != nil {
		t.Max, t.HasMax = *written.Max, true
	}
	switch {
	case len(d.Problems) > before:
	case n.Kind == doc.Null, t.Min < 0, !t.allows(t.Min):
		d.Fail(n, "times is a number of calls, or a range such as {min: 1, max: 3}")
	case *t == Times{}:
		d.Fail(n, "these times allow any number of calls; give a min above 0, or a max")
	}
}

// MarshalJSON implements json.Marshaler. Each range has one spelling, and so one digest.
func (t Times) MarshalJSON() ([]byte, error) {
	if t.exact() {
		return []byte(strconv.Itoa(t.Min)), nil
	}
	written := writtenTimes{Min: t.Min}
	if t.HasMax {
		written.Max = &t.Max
	}
	text, err := doc.Marshal(written)
	return []byte(text), err
}

// String returns words such as "at most 2 times", and "" for the zero Times.
func (t Times) String() string {
	switch {
	case t == Times{}:
		return ""
	case t.exact():
		return "exactly " + phrase.Count(t.Min, "time")
	case !t.HasMax:
		return "at least " + phrase.Count(t.Min, "time")
	case t.Min == 0:
		return "at most " + phrase.Count(t.Max, "time")
	}
	return fmt.Sprintf("%d to %d times", t.Min, t.Max)
}
