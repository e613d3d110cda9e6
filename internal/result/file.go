package result

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// file is a result file. Its rows come last, so that the rest can be read without them.
type file struct {
	*Run `json:",inline"`
	Rows *storedRows `json:"rows,omitempty"`
}

// encode returns the result file, with rows if they are not nil. It takes over their buffer, which is large.
func (r *Run) encode(rows []byte) ([]byte, error) {
	head, err := json.Marshal(r, jsontext.WithIndent("  "), doc.Records)
	if rows == nil || err != nil {
		return append(head, '\n'), err
	}
	head = append(bytes.TrimRight(head[:len(head)-1], "\n"), ",\n  \"rows\": "...)
	return append(slices.Insert(rows, 0, head...), "\n}\n"...), nil
}

// ErrNotResult is in the chain of the error for a file that is not goldset's result.
var ErrNotResult = errors.New("not a result file of goldset")

// isID reports whether NewID could have made the text, which is then safe in a file's name.
func isID(text string) bool { return len(text) == 16 && strings.Trim(text, "0123456789abcdef") == "" }

// readWithoutRows reads a result file as far as its rows.
func readWithoutRows(path string) (*Run, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	head, err := membersBeforeRows(disk.Text(f))
	if err != nil {
		return nil, damaged(path, err)
	}
	stored, err := decodeFile(path, head)
	if errors.Is(err, ErrNotResult) { // perhaps a formatter has sorted the keys
		if head, err = disk.ReadText(path); err == nil {
			stored, err = decodeFile(path, head)
		}
	}
	if err != nil {
		return nil, err
	}
	return stored.Run, nil
}

func membersBeforeRows(r io.Reader) ([]byte, error) {
	dec := jsontext.NewDecoder(r)
	head := []byte("{")
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	for dec.PeekKind() != '}' {
		name, err := dec.ReadValue()
		if err != nil {
			return nil, err
		}
		if string(name) == `"rows"` && bytes.Contains(head, []byte(`"totals":`)) {
			break
		}
		head = append(append(head, name...), ':')
		value, err := dec.ReadValue()
		if err != nil {
			return nil, err
		}
		head = append(append(head, value...), ',')
	}
	return append(bytes.TrimSuffix(head, []byte(",")), '}'), nil
}

func decodeFile(path string, data []byte) (file, error) {
	stored := file{Run: &Run{Path: path, whyNoRows: errors.New("they were not read")}}
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Format > Format:
		return stored, fault.Bad("%s has format %d, and this goldset reads up to format %d", path, stored.Format, Format).
			WithHint("install a newer goldset")
	case err != nil:
		return stored, damaged(path, err)
	case stored.Format < 1 || !isID(stored.ID) || stored.Log != "" && !isID(stored.Log) || stored.Drawer == "":
		return stored, damaged(path, errors.New("its format, id or drawer is missing"))
	}
	if stored.Totals != nil && stored.Drawer.Protected() {
		stored.Totals.hideStored()
	}
	return stored, nil
}

func damaged(path string, cause error) error {
	return fault.Bad("%s is damaged, or %w: %w", path, ErrNotResult, cause).
		WithHint("restore it from git, or move it away")
}

func encrypt(vault *set.Vault, plain []byte) ([]byte, error) {
	envelope, err := vault.Wrap(plain)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope)
}
