// Package doc reads YAML and JSON into one kind of tree that remembers lines
// and keeps scalars as they were typed, and decodes that tree into structs.
package doc

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on any document.
const (
	MaxDepth      = 100
	MaxExpansion  = 100       // how many times its size YAML aliases may expand a file to
	MaxItemValues = 500_000   // in one case, or any other item of a YAML list
	maxListItems  = 1_000_000 // of JSON, counted with the earlier items of the lists around it
	maxTreeValues = 5_000_000 // in one JSON value, or added to a YAML file by its aliases
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	Text
	List
	Mapping
)

func (k Kind) String() string {
	return [...]string{"nothing", "true or false", "a number", "text", "a list", "a mapping"}[k]
}

// Node is a value in a document.
type Node struct {
	Kind  Kind
	Line  int    // from 1; for a member of a mapping, the line of its key
	Key   string // set on the members of a mapping
	Text  string // a scalar as typed, without quotes
	Items []Node // a list's items or a mapping's members, in order
}

// Scalar reports whether n is neither a list nor a mapping.
func (n *Node) Scalar() bool { return n.Kind < List }

// Get returns the member of a mapping with that key, or nil. n may be nil.
func (n *Node) Get(key string) *Node {
	if n == nil || n.Kind != Mapping {
		return nil
	}
	for i := range n.Items {
		if n.Items[i].Key == key {
			return &n.Items[i]
		}
	}
	return nil
}

// Size returns about how many bytes n takes as JSON, and how many values it holds.
func (n *Node) Size() (bytes, values int) {
	bytes, values = len(n.Key)+len(n.Text)+1, len(n.Items)
	for i := range n.Items {
		itemBytes, itemValues := n.Items[i].Size()
		bytes += itemBytes
		values += itemValues
	}
	return bytes, values
}

// JSON returns the value as JSON.
func (n *Node) JSON() JSON { return JSON(n.appendJSON(nil)) }

func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind {
	case Null:
		return append(b, "null"...)
	case Bool:
		return fmt.Append(b, n.Text[0] == 't' || n.Text[0] == 'T')
	case Number:
		return append(b, n.Text...)
	case Text:
		return appendQuoted(b, n.Text)
	}
	brackets := "[]"
	if n.Kind == Mapping {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i := range n.Items {
		if i > 0 {
			b = append(b, ',')
		}
		if n.Kind == Mapping {
			b = append(appendQuoted(b, n.Items[i].Key), ':')
		}
		b = n.Items[i].appendJSON(b)
	}
	return append(b, brackets[1])
}

// appendQuoted writes bytes that are not UTF-8 as U+FFFD.
func appendQuoted(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text)
	return b
}

// Error is a fault at a line of a document.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

func errorAt(line int, format string, args ...any) *Error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

func tooDeep(line int) *Error {
	return errorAt(line, "nested more than %d levels deep, which is the limit", MaxDepth)
}

// Put sets the value at a path of keys, and makes the mappings on the way. A
// mapping put where there is one adds its members.
func (n *Node) Put(path []string, value Node) {
	if len(path) == 0 {
		if n.Kind != Mapping || value.Kind != Mapping {
			value.Key = n.Key
			*n = value
			return
		}
		for _, member := range value.Items {
			n.Put([]string{member.Key}, member)
		}
		return
	}
	if n.Kind != Mapping {
		*n = Node{Kind: Mapping, Key: n.Key, Line: n.Line}
	}
	member := n.Get(path[0])
	if member == nil {
		n.Items = append(n.Items, Node{Key: path[0]})
		member = &n.Items[len(n.Items)-1]
	}
	member.Put(path[1:], value)
}
