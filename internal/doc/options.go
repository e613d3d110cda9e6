package doc

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// The sets of options with which goldset reads and writes JSON. Digests, stored files and
// the output of commands depend on them, so none may change.
var (
	// Lenient reads what other programs wrote. A key may be there twice, and text
	// that is not Unicode, such as half an emoji, is read as U+FFFD.
	Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

	// Records is for results, trial logs and labels. Text that is not Unicode must not cost a record.
	Records = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

	// V1 has the rules of Go's encoding/json: omitempty leaves out zeros, a nil list is null, maps are
	// sorted, <, > and & are escaped, and keys are read in any letter case. The ledger and the judge's
	// cache are written so, and Marshal and Indented differ from it only in what they escape.
	V1 = json.JoinOptions(jsonv1.DefaultOptionsV1(), json.WithMarshalers(json.MarshalToFunc(escapeText)))

	// readable escapes nothing for HTML, and nothing in a value that writes itself.
	readable = json.JoinOptions(V1, noExtraEscapes)

	// minimal escapes only what JSON requires, so that equal text gives equal bytes.
	minimal = json.JoinOptions(jsonv1.DefaultOptionsV1(), noExtraEscapes, jsontext.PreserveRawStrings(false))

	noExtraEscapes = json.JoinOptions(jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))
)

// Marshal returns v as compact JSON.
func Marshal(v any) (JSON, error) {
	data, err := json.Marshal(v, minimal)
	if err != nil {
		return "", err
	}
	return JSON(data), nil
}

// NodeOf returns v as a tree.
func NodeOf(v any) (Node, error) {
	data, err := json.Marshal(v, minimal)
	if err != nil {
		return Node{}, err
	}
	return ParseJSON(data, 1)
}

// Indented returns v as commands print it, with a line break at the end.
func Indented(v any) ([]byte, error) {
	data, err := json.Marshal(v, readable, jsontext.WithIndent("  "))
	if err != nil {
		return nil, err
	}
	return append(data, '\n'), nil
}

// escapeText writes a string's line and paragraph separators, and its bytes that are not UTF-8, as
// escapes. encoding/json does, and no option gives the same bytes. Other values are left to the library,
// which also has the last word on the keys of a Go map.
func escapeText(enc *jsontext.Encoder, pointer any) error {
	const escaped = "\u2028\u2029\ufffd" // a search for U+FFFD also finds bytes that are not UTF-8
	value := reflect.ValueOf(pointer).Elem()
	if value.Kind() != reflect.String {
		return errors.ErrUnsupported
	}
	text := value.String()
	if _, writesItself := pointer.(json.Marshaler); writesItself || !strings.ContainsAny(text, escaped) {
		return errors.ErrUnsupported
	}
	quoted := []byte{'"'}
	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		if char == '\u2028' || char == '\u2029' || char == utf8.RuneError && size == 1 {
			quoted = fmt.Appendf(quoted, `\u%04x`, char)
		} else {
			plain := Quote(text[:size])
			quoted = append(quoted, plain[1:len(plain)-1]...)
		}
		text = text[size:]
	}
	return enc.WriteValue(append(quoted, '"'))
}
