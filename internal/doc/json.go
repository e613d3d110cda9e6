package doc

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON is a user's own value as compact JSON text, with its keys in their order
// and every digit of its numbers. The empty string means that there is none.
type JSON string

// Quote returns text as a JSON string.
func Quote(text string) JSON {
	var room [256]byte
	return JSON(appendQuoted(room[:0], text))
}

// Kind returns the type of the value; Null if there is none.
func (j JSON) Kind() Kind {
	if j == "" {
		return Null
	}
	return kindOf(j[0])
}

// kindOf returns the type of the JSON value that starts with that byte.
func kindOf(first byte) Kind {
	switch first {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return Text
	case '[':
		return List
	case '{':
		return Mapping
	}
	return Number
}

// Text returns a string's content, and any other value as its JSON.
func (j JSON) Text() string {
	if j.Kind() != Text {
		return string(j)
	}
	if !strings.Contains(string(j), `\`) {
		return string(j[1 : len(j)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, []byte(j))
	return string(text)
}

// IsJSON reports whether text is one JSON value, as Lenient reads it.
func IsJSON(text string) bool { return jsontext.Value(text).IsValid(Lenient) }

// Canonical returns the value with the keys of every mapping sorted.
func (j JSON) Canonical() JSON {
	if j.Kind() < List {
		return j
	}
	value := jsontext.Value(j)
	_ = value.Format(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true))
	return JSON(value)
}

// MarshalJSON implements json.Marshaler.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON implements json.Unmarshaler. It reads null as no value.
func (j *JSON) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*j = ""
		return nil
	}
	value := jsontext.Value(bytes.Clone(data))
	err := value.Format(Lenient)
	*j = JSON(value)
	return err
}

// DecodeNode implements Decodable.
func (j *JSON) DecodeNode(_ *Decoder, n *Node) { *j = n.JSON() }

// IsNumber reports whether text is a number as JSON writes them.
func IsNumber(text string) bool {
	if text == "" || text[len(text)-1] < '0' || text[len(text)-1] > '9' {
		return false
	}
	return (text[0] == '-' || text[0] >= '0' && text[0] <= '9') && jsontext.Value(text).IsValid()
}
