package result

import (
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Collector gathers transcripts into a run's rows. It keeps a few bytes of each, never its text.
type Collector struct {
	header   *set.Header
	cases    []*set.Case
	trials   Trials // by case, then repeat
	starts   []int  // where each case's trials begin, and where the last one's end
	criteria partTrials
	fields   partTrials
	spend    Spend
}

// partTrials holds the trials of each criterion or field, by the index of the case.
type partTrials map[string]map[int]Trials

// NewCollector returns an empty collector for that many trials of each case.
func NewCollector(h *set.Header, cases []*set.Case, trialsOf func(*set.Case) int) *Collector {
	starts := make([]int, len(cases)+1)
	for i, c := range cases {
		starts[i+1] = starts[i] + trialsOf(c)
	}
	return &Collector{h, cases, make(Trials, starts[len(cases)]), starts, partTrials{}, partTrials{}, Spend{}}
}

func (col *Collector) trialsAt(index int) Trials {
	return slices.Clip(col.trials[col.starts[index]:col.starts[index+1]])
}

// Add enters a graded trial of the case with that index. Each trial is added once.
func (col *Collector) Add(index int, t *Transcript) {
	col.trialsAt(index)[t.Repeat] = t.Trial(col.header, col.cases[index])
	col.spend.Add(t.Spend())
	for _, outcome := range t.Conditions {
		if outcome.Criterion != "" {
			col.note(col.criteria, outcome.Criterion, index, t.Repeat, outcome.Verdict)
		}
		for _, field := range outcome.Fields {
			verdict := check.Fail
			if field.OK {
				verdict = check.Pass
			}
			col.note(col.fields, field.Name, index, t.Repeat, verdict)
		}
	}
}

// note keeps the worst verdict, since several conditions may share a criterion.
func (col *Collector) note(parts partTrials, name string, index, repeat int, verdict check.Verdict) {
	if parts[name] == nil {
		parts[name] = map[int]Trials{}
	}
	if parts[name][index] == nil {
		parts[name][index] = make(Trials, len(col.trialsAt(index)))
	}
	switch soFar := &parts[name][index][repeat].Verdict; {
	case verdict == check.Fail:
		*soFar = check.Fail
	case verdict != check.Pass && *soFar != check.Fail:
		*soFar = check.Pending
	case *soFar == "":
		*soFar = check.Pass
	}
}

// Fill gives the run its rows and totals.
func (col *Collector) Fill(r *Run) {
	r.Rows = make([]Row, len(col.cases))
	for i, c := range col.cases {
		r.Rows[i] = Row{Case: Snapshot(c), Trials: col.trialsAt(i)}
	}
	r.Criteria = col.criteria.rows(r.Rows)
	r.Fields = col.fields.rows(r.Rows)
	r.Spend = col.spend
	r.whyNoRows = nil
	r.UpdateTotals()
}

func (parts partTrials) rows(whole []Row) (all Parts) {
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		var rows []Row
		for _, index := range slices.Sorted(maps.Keys(parts[name])) {
			rows = append(rows, Row{Case: whole[index].Case, Trials: parts[name][index]})
		}
		all = append(all, doc.Entry[[]Row]{Name: name, Value: rows})
	}
	return all
}

// FillFromLog gives an unfinished run the rows of the trials that it has logged. If its
// cases have changed since, nothing says what those trials answered, and it gets none.
func (st *Store) FillFromLog(r *Run) error {
	cases := r.Filter.Select(st.set.Runnable(r.Drawer))
	if set.DigestOfCases(cases) != r.Cases {
		return nil
	}
	index := make(map[string]int, len(cases))
	for i, c := range cases {
		index[c.ID] = i
	}
	collector := NewCollector(&st.set.Header, cases, r.TrialsOf)
	for t, err := range st.Transcripts(r) {
		if err != nil {
			return err
		}
		if i, ok := index[t.Case]; ok && t.Graded() && t.Repeat < r.TrialsOf(cases[i]) {
			collector.Add(i, t)
		}
	}
	collector.Fill(r)
	return nil
}
