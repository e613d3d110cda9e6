package result

import (
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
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

// storedRows is a run's per-case results, or an envelope that holds them. They are
// stored by column, with a space between cases: hundreds of runs then read quickly,
// and each case, which runs share, is decoded once.
type storedRows struct {
	Cases     []jsontext.Value `json:"cases,omitzero"`
	Marks     string           `json:"marks,omitempty"`
	Outputs   string           `json:"outputs,omitempty"`
	Latencies string           `json:"latencies,omitempty"`
	Crashed   string           `json:"crashed,omitempty"`
	Criteria  doc.Map[Column]  `json:"criteria,omitzero"`
	Fields    doc.Map[Column]  `json:"fields,omitzero"`
	Spend     Spend            `json:"spend,omitzero"`
	Age       []byte           `json:"age,omitempty"`
}

// lenient keeps text that is not valid Unicode from costing a record.
func lenient() json.Options { return jsontext.AllowInvalidUTF8(true) }

// encodeRows writes a case on each line, so that git stores a run as a small change.
func (r *Run) encodeRows() ([]byte, error) {
	const usualRowSize = 200
	buf := bytes.NewBuffer(make([]byte, 0, len(r.Rows)*usualRowSize))
	buf.WriteString(`{"cases": [`)
	for i, row := range r.Rows {
		if i > 0 {
			buf.WriteByte(',')
		}
		buf.WriteByte('\n')
		if err := json.MarshalWrite(buf, row.Case, lenient()); err != nil {
			return nil, err
		}
	}
	rest, err := json.Marshal(storedRows{
		Marks:     r.column(func(row Row) string { return string(row.Marks) }),
		Outputs:   r.column(func(row Row) string { return row.outputs }),
		Latencies: r.column(func(row Row) string { return row.latencies }),
		Crashed:   r.column(func(row Row) string { return row.crashed }),
		Criteria:  r.Criteria, Fields: r.Fields, Spend: r.Spend,
	}, jsontext.WithIndent("  "), lenient())
	if err != nil {
		return nil, err
	}
	if buf.WriteString("\n]"); string(rest) != "{}" {
		buf.WriteByte(',')
	}
	buf.Write(rest[1:])
	return buf.Bytes(), nil
}

func (r *Run) column(cell func(Row) string) string {
	cells := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		cells[i] = cell(row)
	}
	joined := strings.Join(cells, " ")
	if strings.Trim(joined, " ,") == "" {
		return ""
	}
	return joined
}

// encode returns the result file, with rows if they are not nil.
func (r *Run) encode(rows []byte) ([]byte, error) {
	head, err := json.Marshal(r, jsontext.WithIndent("  "), lenient())
	if rows == nil || err != nil {
		return append(head, '\n'), err
	}
	return slices.Concat(bytes.TrimRight(head[:len(head)-1], "\n"), []byte(",\n  \"rows\": "), rows, []byte("\n}\n")), nil
}

// ErrNotResult is in the chain of the error for a file that is not goldset's result.
var ErrNotResult = errors.New("not a result file of goldset")

var idPattern = regexp.MustCompile(`^[0-9a-f]{16}$`)

// readHead reads a result file as far as its rows.
func readHead(path string) (*Run, error) {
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
		stored, err = readFile(path)
	}
	if err != nil {
		return nil, err
	}
	return stored.Run, nil
}

func membersBeforeRows(r io.Reader) ([]byte, error) {
	dec, head := jsontext.NewDecoder(r), []byte("{")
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

func readFile(path string) (file, error) {
	data, err := disk.ReadText(path)
	if err != nil {
		return file{}, err
	}
	return decodeFile(path, data)
}

func decodeFile(path string, data []byte) (file, error) {
	stored := file{Run: &Run{Path: path, withheld: errors.New("they were not read")}}
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Format > Format:
		return stored, fault.Bad("%s has format %d, and this goldset reads up to format %d", path, stored.Format, Format).
			WithHint("install a newer goldset")
	case err != nil:
		return stored, damaged(path, err)
	case stored.Format < 1 || !idPattern.MatchString(stored.ID) || stored.Log != "" && !idPattern.MatchString(stored.Log) || stored.Drawer == "":
		return stored, damaged(path, errors.New("its format, id or drawer is missing"))
	}
	if stored.Totals != nil && stored.Drawer.Protected() {
		stored.Totals.hideStored()
	}
	return stored, nil
}

func damaged(path string, cause error) error {
	return fault.Bad("%s is damaged, or %w: %w", path, ErrNotResult, cause).WithHint("restore it from git, or move it away")
}

// setRows takes the cases that were cut out of the stored rows, if any were.
func (r *Run) setRows(stored *storedRows, cases []*Case, pool *casePool) (err error) {
	if cases == nil {
		if cases, err = pool.decode(stored.Cases); err != nil {
			return err
		}
	}
	if strings.Trim(stored.Marks, allMarks+" ") != "" || len(cases) > 0 && strings.Count(stored.Marks, " ") != len(cases)-1 {
		return errors.New("its marks do not fit its cases")
	}
	r.Rows = make([]Row, len(cases))
	for i, c := range cases {
		r.Rows[i] = Row{c, Marks(nextCell(&stored.Marks)), nextCell(&stored.Outputs), nextCell(&stored.Latencies), nextCell(&stored.Crashed)}
	}
	r.Criteria, r.Fields, r.Spend, r.withheld = stored.Criteria, stored.Fields, stored.Spend, nil
	return nil
}

func nextCell(column *string) (cell string) {
	cell, *column, _ = strings.Cut(*column, " ")
	return cell
}

func sealed(vault *set.Vault, plain []byte) ([]byte, error) {
	envelope, err := vault.Wrap(plain)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope)
}
