package doc

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/fault"
)

// Problem is something in a document that does not fit the struct it is decoded into.
type Problem struct {
	Line       int
	Message    string
	UnknownKey bool
}

// Decoder fills structs by their json tags, and collects every problem in one pass.
//
// Any scalar is accepted for text, as typed; one value is accepted for a list of
// one; null is the same as leaving the key out. A type takes over its own
// decoding with Decodable or encoding.TextUnmarshaler.
type Decoder struct {
	Problems []Problem
}

// Decodable is a type that decodes itself.
type Decodable interface {
	DecodeNode(d *Decoder, n *Node)
}

// Unmarshal is Node.Decode for JSON text.
func Unmarshal(data []byte, v any) error {
	n, err := ParseJSON(data, 1)
	if err != nil {
		return err
	}
	return n.Decode(v)
}

// Decode fills v as a Decoder does, and returns the first problem.
func (n *Node) Decode(v any) error {
	var d Decoder
	d.Decode(n, v)
	if len(d.Problems) > 0 {
		return &Error{Line: d.Problems[0].Line, Message: d.Problems[0].Message}
	}
	return nil
}

// Decode fills what v points to.
func (d *Decoder) Decode(n *Node, v any) { d.decode(n, reflect.ValueOf(v).Elem()) }

// Fail records a problem with n.
func (d *Decoder) Fail(n *Node, format string, args ...any) {
	d.Problems = append(d.Problems, Problem{Line: n.Line, Message: fmt.Sprintf(format, args...)})
}

// Unknown records that the key of n is not known, with the fix.
func (d *Decoder) Unknown(n *Node, fix string) {
	message := fmt.Sprintf("unknown key %.60q; %s", n.Key, fix)
	d.Problems = append(d.Problems, Problem{Line: n.Line, Message: message, UnknownKey: true})
}

// Expected records that n is not what belongs there.
func (d *Decoder) Expected(n *Node, what string) {
	found := n.Kind.String()
	if n.Kind == Mapping && what == Text.String() {
		found += `; put quotes around text that holds ": " or starts with {`
	}
	d.Fail(n, "%s must be %s, not %s", cmp.Or(n.Key, "this item"), what, found)
}

func (d *Decoder) decode(n *Node, v reflect.Value) {
	if n.Kind == Null {
		return
	}
	switch custom := v.Addr().Interface().(type) {
	case Decodable:
		custom.DecodeNode(d, n)
		return
	case encoding.TextUnmarshaler:
		if !n.Scalar() {
			d.Expected(n, Text.String())
		} else if err := custom.UnmarshalText([]byte(n.Text)); err != nil {
			d.Fail(n, "%s: %v", cmp.Or(n.Key, "this item"), err)
		}
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem())
	case reflect.Struct:
		d.fields(n, v)
	case reflect.Slice:
		d.list(n, v)
	default:
		d.scalar(n, v)
	}
}

func (d *Decoder) fields(n *Node, v reflect.Value) {
	fields := fieldsOf(v.Type())
	if n.Kind != Mapping {
		d.Expected(n, "a mapping (with keys such as "+strings.Join(fields.names[:min(3, len(fields.names))], ", ")+")")
		return
	}
	for i := range n.Items {
		member := &n.Items[i]
		if index, ok := fields.index[member.Key]; ok {
			d.decode(member, v.FieldByIndex(index))
		} else {
			d.Unknown(member, fault.Suggest(member.Key, fields.names))
		}
	}
}

func (d *Decoder) list(n *Node, v reflect.Value) {
	items := n.Items
	if n.Kind != List {
		items = []Node{*n}
	}
	v.Grow(len(items))
	for i := range items {
		item := &items[i]
		if item.Kind == Null && item.Text != "" { // the word null in a list is meant as text
			item = &Node{Kind: Text, Line: item.Line, Text: item.Text}
		}
		if item.Kind != Null {
			v.SetLen(v.Len() + 1)
			d.decode(item, v.Index(v.Len()-1))
		}
	}
}

func (d *Decoder) scalar(n *Node, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if !n.Scalar() {
			d.Expected(n, Text.String())
		}
		v.SetString(n.Text)
	case reflect.Bool:
		value, ok := ParseBool(n.Text)
		if !ok {
			d.Fail(n, "%s must be true or false", n.Key)
		}
		v.SetBool(value)
	case reflect.Float64:
		value, err := strconv.ParseFloat(strings.TrimSpace(n.Text), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			d.Fail(n, "%s must be a plain number, such as 0.05", n.Key)
			return
		}
		v.SetFloat(value)
	default:
		value, err := strconv.ParseInt(strings.TrimSpace(n.Text), 10, 64)
		if err != nil {
			d.Fail(n, "%s must be a whole number", n.Key)
		}
		v.SetInt(value)
	}
}

// ParseBool reads true and false as people write them.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

type fieldTable struct {
	names []string
	index map[string][]int
}

var fieldTables sync.Map // reflect.Type to *fieldTable

// Keys returns the keys that a struct of type T accepts, in order.
func Keys[T any]() []string { return fieldsOf(reflect.TypeFor[T]()).names }

func fieldsOf(t reflect.Type) *fieldTable {
	if table, ok := fieldTables.Load(t); ok {
		return table.(*fieldTable)
	}
	table := &fieldTable{index: map[string][]int{}}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			table.names = append(table.names, name)
			table.index[name] = field.Index
		}
	}
	fieldTables.Store(t, table)
	return table
}
