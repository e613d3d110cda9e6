// Package condition holds what can be asked of an answer. Each kind of condition has one file,
// kind_NAME.go, which says how it is written, linted, worded and matched, and one row in kinds.go.
// Package check grades a whole trial with them.
package condition

import (
	"bytes"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
)

// Condition is something that holds of an answer, or does not. Its kind keeps the operand in Text,
// Value or Any and nowhere else, since those are what digests, searches and redaction read.
type Condition struct {
	Kind  Kind
	Text  string      // an operand that is text, as typed
	Value doc.JSON    // an operand that is a list or a mapping
	Any   []Condition // an operand that is other conditions
	Modifiers
	Line int
}

// Modifiers change how a condition is checked or counted.
type Modifiers struct {
	Criterion string  `json:"criterion,omitempty"`
	Path      string  `json:"path,omitempty"`
	Extract   string  `json:"extract,omitempty"`
	Exact     bool    `json:"exact,omitempty"`
	Unordered bool    `json:"unordered,omitempty"`
	Tolerance float64 `json:"tolerance,omitempty"`
	Turn      Turn    `json:"turn,omitempty"`
	Times     Times   `json:"-"` // written inside the operand of tool
}

// Walk calls visit for every condition in the lists, alternatives included.
func Walk(visit func(*Condition), lists ...[]Condition) {
	for _, list := range lists {
		for i := range list {
			visit(&list[i])
			if len(list[i].Any) > 0 {
				Walk(visit, list[i].Any)
			}
		}
	}
}

// Has reports whether test is true of the condition, or of an alternative in it at any depth.
func (c *Condition) Has(test func(*Condition) bool) bool {
	for i := range c.Any {
		if c.Any[i].Has(test) {
			return true
		}
	}
	return test(c)
}

// Narrowed reports whether the condition checks only the part of an answer that its path or extract selects.
func (c *Condition) Narrowed() bool { return c.Path != "" || c.Extract != "" }

// DecodeNode implements doc.Decodable. A bare sentence is a judged condition.
func (c *Condition) DecodeNode(d *doc.Decoder, n *doc.Node) {
	c.Line = n.Line
	if n.Kind != doc.Mapping {
		c.Kind = Judge
		c.decodeOperand(d, n)
		return
	}
	before := len(d.Problems)
	for i := range n.Items {
		member := &n.Items[i]
		switch kind := Kind(member.Key); {
		case slices.Contains(doc.Keys[Modifiers](), member.Key):
			d.Decode(&doc.Node{Kind: doc.Mapping, Items: n.Items[i : i+1]}, &c.Modifiers)
		case !kind.Known():
			d.Unknown(member, suggestKey(member.Key))
		case c.Kind != "":
			d.Fail(member, "%s and %s are two conditions; start each with \"- \"", c.Kind, kind)
		default:
			c.Kind = kind
			c.decodeOperand(d, member)
		}
	}
	if c.Kind == "" && len(d.Problems) == before {
		d.Fail(n, "this condition checks nothing; add a key such as contains, regex or judge")
	}
}

func suggestKey(key string) string {
	if key == "times" || key == "args" {
		return "put it beside the tool's name, as in tool: {name: find_order, " + key + ": …}"
	}
	known := slices.Clone(doc.Keys[Modifiers]())
	for _, kind := range kinds {
		known = append(known, string(kind.name))
	}
	fix := fault.Suggest(key, known)
	if fault.Nearest(key, known) == "" {
		fix = `put quotes around a sentence that holds ": ", or ` + fix
	}
	return fix
}

func (c *Condition) decodeOperand(d *doc.Decoder, n *doc.Node) {
	kind := c.Kind.definition()
	switch {
	case kind.decode != nil:
		kind.decode(c, d, n)
	case kind.operand == Structure:
		c.Value = n.JSON()
		if c.Empty() {
			d.Fail(n, "%s needs the values to look for, such as {total: 12.5}", c.Kind)
		}
	case n.Kind == doc.List:
		d.Fail(n, "%s takes one text; write a condition for each, under any if one of them is enough", c.Kind)
	case n.Kind == doc.Mapping:
		d.Fail(n, "%s takes text; put quotes around it, or use fields to check JSON", c.Kind)
	default:
		c.Text = n.Text
		if c.Empty() || n.Kind == doc.Null && n.Text == "" {
			d.Fail(n, "%s is empty; say what to look for, in quotes if it starts with #", c.Kind)
		}
	}
}

// Empty reports whether the condition lacks its kind or its operand, as one that was built in code may.
func (c *Condition) Empty() bool {
	switch kind := c.Kind.definition(); {
	case kind.name == "":
		return true
	case kind.empty != nil:
		return kind.empty(c)
	case kind.operand == Structure:
		return c.Value.Kind() < doc.List || len(c.Value) <= len("{}")
	}
	return strings.TrimSpace(c.Text) == ""
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Condition) UnmarshalJSON(data []byte) error { return doc.Unmarshal(data, c) }

// MarshalJSON writes the condition as a file has it. Digests depend on this form.
func (c Condition) MarshalJSON() ([]byte, error) {
	plain := c.Modifiers == Modifiers{Times: c.Times}
	if c.Kind == Judge && plain {
		return []byte(doc.Quote(c.Text)), nil
	}
	operand, err := c.encodeOperand()
	if err != nil {
		return nil, err
	}
	rest := doc.JSON("}")
	if !plain {
		if rest, err = doc.Marshal(c.Modifiers); err != nil {
			return nil, err
		}
		rest = "," + rest[1:]
	}
	return []byte(`{"` + doc.JSON(c.Kind) + `":` + operand + rest), nil
}

func (c Condition) encodeOperand() (doc.JSON, error) {
	if encode := c.Kind.definition().encode; encode != nil {
		return encode(c)
	}
	if c.Value != "" {
		return c.Value, nil
	}
	return doc.Quote(c.Text), nil
}

// Canonical returns the written form with its keys sorted. It panics if the condition cannot be JSON.
func (c *Condition) Canonical() doc.JSON {
	written, err := c.MarshalJSON()
	if err != nil {
		panic(err)
	}
	// The usual condition has one key and no inner mapping, and so nothing to sort.
	if c.Modifiers == (Modifiers{}) && bytes.IndexByte(written[1:], '{') < 0 {
		return doc.JSON(written)
	}
	return doc.JSON(written).Canonical()
}
