package result

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Sheet gathers trials into a run's rows. It keeps a few bytes of each, never its text.
type Sheet struct {
	header   *set.Header
	cases    []*set.Case
	repeats  int
	cells    []cell // by case, then repeat
	criteria columns
	fields   columns
	spend    Spend
}

type cell struct {
	mark    Mark
	crashed bool
	latency float64
	output  set.Digest
}

// columns holds the marks of each criterion or field, by row.
type columns map[string]map[int][]byte

// NewSheet returns an empty sheet for that many trials of each case.
func NewSheet(h *set.Header, cases []*set.Case, repeats int) *Sheet {
	return &Sheet{header: h, cases: cases, repeats: repeats, cells: make([]cell, len(cases)*repeats), criteria: columns{}, fields: columns{}}
}

// Add enters a graded trial of the case with that index. Each trial is added once.
func (s *Sheet) Add(index int, t *Trial) {
	c := &s.cells[index*s.repeats+t.Repeat]
	c.mark = t.Mark(s.header, s.cases[index])
	c.crashed = t.Crashes > 0
	if t.Reply != nil {
		c.latency, c.output = t.Reply.LatencyMS, t.Reply.Digest()
	}
	s.spend.Add(t.Spend())
	for _, outcome := range t.Conditions {
		if outcome.Criterion != "" {
			s.criteria.note(outcome.Criterion, index, t.Repeat, s.repeats, outcome.Verdict)
		}
		for _, field := range outcome.Fields {
			s.fields.note(field.Name, index, t.Repeat, s.repeats, pick(field.OK, Passed, Failed).Verdict())
		}
	}
}

// note keeps the worst verdict, since several conditions may share a criterion.
func (cs columns) note(name string, row, repeat, repeats int, verdict check.Verdict) {
	if cs[name] == nil {
		cs[name] = map[int][]byte{}
	}
	if cs[name][row] == nil {
		cs[name][row] = []byte(strings.Repeat(string(Untried), repeats))
	}
	switch mark := &cs[name][row][repeat]; {
	case verdict == check.Fail:
		*mark = byte(Failed)
	case verdict != check.Pass && Mark(*mark) != Failed:
		*mark = byte(Waiting)
	case Mark(*mark) == Untried:
		*mark = byte(Passed)
	}
}

func (cs columns) encode() doc.Map[Column] {
	var encoded doc.Map[Column]
	for _, name := range slices.Sorted(maps.Keys(cs)) {
		var cells []string
		for _, row := range slices.Sorted(maps.Keys(cs[name])) {
			cells = append(cells, strconv.Itoa(row)+":"+string(cs[name][row]))
		}
		encoded = append(encoded, doc.Entry[Column]{Name: name, Value: Column(strings.Join(cells, " "))})
	}
	return encoded
}

// Fill gives the run its rows and totals.
func (s *Sheet) Fill(r *Run) {
	r.Rows = make([]Row, len(s.cases))
	marks, outputs, latencies := make([]byte, s.repeats), make([]string, s.repeats), make([]string, s.repeats)
	for i, c := range s.cases {
		var crashed []string
		for repeat, cell := range s.cells[i*s.repeats : (i+1)*s.repeats] {
			marks[repeat], outputs[repeat], latencies[repeat] = byte(max(cell.mark, Untried)), string(cell.output), ""
			if cell.crashed {
				crashed = append(crashed, strconv.Itoa(repeat))
			}
			if cell.latency > 0 {
				latencies[repeat] = strconv.FormatFloat(math.Round(cell.latency*100)/100, 'f', -1, 64)
			}
		}
		r.Rows[i] = Row{Snapshot(c), Marks(marks), strings.Join(outputs, ","), strings.Join(latencies, ","), strings.Join(crashed, ",")}
	}
	r.Criteria, r.Fields, r.Spend, r.withheld = s.criteria.encode(), s.fields.encode(), s.spend, nil
	r.Total()
}

// SoFar gives an unfinished run the rows of the trials that it has logged. If its
// cases have changed since, nothing says what those trials answered, and it gets none.
func (st *Store) SoFar(r *Run) error {
	cases := r.Filter.Admits(st.set.Runnable(r.Drawer))
	if set.DigestOfCases(cases) != r.Cases {
		return nil
	}
	index := make(map[string]int, len(cases))
	for i, c := range cases {
		index[c.ID] = i
	}
	sheet := NewSheet(&st.set.Header, cases, r.Repeats)
	for t, err := range st.Trials(r) {
		if err != nil {
			return err
		}
		if i, ok := index[t.Case]; ok && t.Graded() && t.Repeat < r.Repeats {
			sheet.Add(i, t)
		}
	}
	sheet.Fill(r)
	return nil
}
