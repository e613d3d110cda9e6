package result

import (
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
)

// Ruling is what people's labels say of an output.
type Ruling int

// The rulings.
const (
	Unlabelled     Ruling = iota
	RuledPass             // it meets every condition
	RuledFail             // it fails a blocking condition, or nobody said which
	RuledMinorFail        // it fails a condition that does not block
)

// Objection is what a person who failed an output said of it.
type Objection struct {
	Who       string `json:"who"`
	Condition string `json:"condition,omitempty"` // the one that it breaks, as check.Outcome words it
	Never     bool   `json:"never,omitempty"`
	Note      string `json:"note,omitempty"`
}

// ApplyLabels lays labels over the trials that wait for one, in memory, and returns how many it settled.
func (r *Run) ApplyLabels(ruling func(c *Case, output set.Digest) Ruling) int {
	settled := 0
	for _, row := range r.Rows {
		for i, t := range row.Trials {
			if !t.AwaitsLabel() {
				continue
			}
			if ruled := ruling(row.Case, t.Output); ruled != Unlabelled {
				row.Trials[i] = t.labelled(ruled, row.Critical)
				settled++
			}
		}
	}
	if settled > 0 {
		r.UpdateTotals()
	}
	return settled
}

func (t Trial) labelled(ruling Ruling, criticalCase bool) Trial {
	if ruling == RuledPass && t.Verdict == check.Pending {
		t.Verdict = check.Pass
	} else {
		t.Verdict = check.Fail
		t.Critical = criticalCase || ruling == RuledFail && t.MayBeCritical
	}
	t.MayBeCritical = false
	return t
}

// ApplyLabelsToCriteria is ApplyLabels for the trials of each criterion.
// verdict returns Pending to leave one as it is.
func (r *Run) ApplyLabelsToCriteria(verdict func(criterion string, c *Case, output set.Digest) check.Verdict) {
	whole := ByID(r.Rows)
	for _, criterion := range r.Criteria {
		for _, row := range criterion.Value {
			for i, t := range row.Trials {
				if t.Verdict == check.Pending {
					row.Trials[i].Verdict = verdict(criterion.Name, row.Case, whole[row.ID].Trials[i].Output)
				}
			}
		}
	}
}

// ForLabels returns a run that labels can be laid over while r stays as it is: r itself, if none could change it.
func (r *Run) ForLabels() *Run {
	awaits := func(row Row) bool { return slices.ContainsFunc(row.Trials, Trial.AwaitsLabel) }
	if !slices.ContainsFunc(r.Rows, awaits) {
		return r
	}
	copied := *r
	copied.Rows, copied.Criteria = cloneRows(r.Rows), slices.Clone(r.Criteria)
	for i := range copied.Criteria {
		copied.Criteria[i].Value = cloneRows(r.Criteria[i].Value)
	}
	return &copied
}

func cloneRows(rows []Row) []Row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Trials = slices.Clone(rows[i].Trials)
	}
	return rows
}
