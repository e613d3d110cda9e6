package result

import (
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
)

// Case is what a run keeps of a case: enough to pair and group it, and no text.
// Runs on the same cases share these, so they must not be changed.
type Case struct {
	ID          string         `json:"id"`
	Digest      set.Digest     `json:"digest,omitempty"`
	InputDigest set.Digest     `json:"input_digest,omitempty"`
	Capability  string         `json:"capability,omitempty"`
	Family      string         `json:"family,omitempty"`     // "" if that is the case's own id
	Type        set.TestType   `json:"type,omitempty"`       // "" for a plain case
	VariantOf   string         `json:"variant_of,omitempty"` // "" if that is the family's first anchor
	Variation   string         `json:"variation,omitempty"`
	Status      set.Status     `json:"status,omitempty"`
	Burned      bool           `json:"burned,omitzero"`
	Critical    bool           `json:"critical,omitzero"`
	Origin      set.OriginKind `json:"origin,omitempty"`
	Tags        []string       `json:"tags,omitempty"`
}

// Snapshot returns what a run keeps of c.
func Snapshot(c *set.Case) *Case {
	snapshot := &Case{
		ID: c.ID, Digest: c.Digest, InputDigest: c.InputDigest, Capability: c.Capability, Variation: c.Variation,
		Status: c.Status, Burned: c.Burned != nil, Critical: c.Critical, Origin: c.Origin.Kind, Tags: c.Tags,
	}
	if c.Family != c.ID {
		snapshot.Family, snapshot.Type = c.Family, c.TestType()
	}
	if c.VariantOf != c.Family {
		snapshot.VariantOf = c.VariantOf
	}
	return snapshot
}

// FamilyID returns the id of the family's first anchor.
func (c *Case) FamilyID() string {
	if c.Family == "" {
		return c.ID
	}
	return c.Family
}

// TestType returns what the case tests.
func (c *Case) TestType() set.TestType {
	if c.Type == "" {
		return set.Functionality
	}
	return c.Type
}

// InHeadline reports whether the case counts in the pass rate.
func (c *Case) InHeadline() bool { return c.Status == set.Active && !c.Burned }

// Row is how one case fared.
type Row struct {
	*Case
	Marks Marks

	outputs   string // each trial's output digest, separated by commas
	latencies string // likewise, in milliseconds
	crashed   string // the repeats in which the system had a fault of its own, separated by commas
}

// AllPassed reports whether every trial of the case passed.
func (r Row) AllPassed() bool { return r.Marks.Passes() == len(r.Marks) }

// Crashed counts the trials in which the system had a fault of its own, whether or not a retry answered.
func (r Row) Crashed() int {
	if r.crashed == "" {
		return 0
	}
	return strings.Count(r.crashed, ",") + 1
}

// Output returns the digest of a trial's reply, or "" if there was none.
func (r Row) Output(repeat int) set.Digest {
	for output := range strings.SplitSeq(r.outputs, ",") {
		if repeat--; repeat < 0 {
			return set.Digest(output)
		}
	}
	return ""
}

// SameOutputs reports whether two rows' first trials gave one known output.
func (r Row) SameOutputs(other Row) bool { return r.Output(0) != "" && r.Output(0) == other.Output(0) }

// Today returns the rows of the given cases that the run has, with the bookkeeping
// that those cases have now. h says which criteria block.
func (r *Run) Today(h *set.Header, cases []*set.Case) []Row {
	byID := make(map[string]*set.Case, len(cases))
	for _, c := range cases {
		byID[c.ID] = c
	}
	breaches := r.breaches(h)
	var rows []Row
	for _, row := range r.Rows {
		c := byID[row.ID]
		if c == nil || c.Digest != row.Digest && row.Digest != "" { // some tools record only ids
			continue
		}
		switch {
		case c.Critical:
			row.Marks = Marks(strings.NewReplacer("f", "F", "x", "F", "e", "E", "w", "W").Replace(string(row.Marks)))
		case row.Critical && !breaches[row.ID]:
			row.Marks = Marks(strings.ReplaceAll(string(row.Marks), "F", "f"))
		}
		row.Case = Snapshot(c)
		rows = append(rows, row)
	}
	return rows
}

// breaches returns the ids of the cases that failed a blocking criterion.
func (r *Run) breaches(h *set.Header) map[string]bool {
	ids := map[string]bool{}
	for _, criterion := range r.Criteria {
		if !h.Blocking(criterion.Name) {
			continue
		}
		for _, row := range criterion.Value.Rows(r.Rows) {
			ids[row.ID] = ids[row.ID] || row.Marks.Fails() > 0
		}
	}
	return ids
}

// CriticalFailures counts the trials that block a release.
func (r Row) CriticalFailures() int {
	if r.Status == set.Ambiguous {
		return 0
	}
	return r.Marks.Count(FailedCritically)
}

func (r Row) appendLatencies(ms []float64) []float64 {
	for text := range strings.SplitSeq(r.latencies, ",") {
		if text != "" {
			value, _ := strconv.ParseFloat(text, 64)
			ms = append(ms, value)
		}
	}
	return ms
}

// Mark is a trial's verdict and what is at stake in it, as one letter.
type Mark byte

// The marks. A trial is "at stake" while it may yet prove a critical failure.
const (
	Passed           Mark = 'p'
	Failed           Mark = 'f'
	FailedCritically Mark = 'F'
	FailedAtStake    Mark = 'x' // with a blocking condition still undecided
	Errored          Mark = 'e'
	ErroredAtStake   Mark = 'E'
	Waiting          Mark = 'w'
	WaitingAtStake   Mark = 'W'
	Untried          Mark = '-'
)

const allMarks = "pfFxeEwW-"

// Waits reports whether a label could change the mark.
func (m Mark) Waits() bool { return m.Verdict() == check.Pending || m == FailedAtStake }

// Verdict returns the mark's verdict; "" for Untried.
func (m Mark) Verdict() check.Verdict {
	switch m {
	case Passed:
		return check.Pass
	case Failed, FailedCritically, FailedAtStake:
		return check.Fail
	case Errored, ErroredAtStake:
		return check.Error
	case Waiting, WaitingAtStake:
		return check.Pending
	}
	return ""
}

// Marks holds a Mark for each trial of a case.
type Marks string

// Count returns how many trials have one of the marks.
func (ms Marks) Count(marks ...Mark) int {
	n := 0
	for i := range len(ms) {
		for _, mark := range marks {
			if Mark(ms[i]) == mark {
				n++
			}
		}
	}
	return n
}

// Passes counts the trials that passed.
func (ms Marks) Passes() int { return ms.Count(Passed) }

// Fails counts the trials that failed.
func (ms Marks) Fails() int { return ms.Count(Failed, FailedCritically, FailedAtStake) }

// Decided counts the trials that passed or failed.
func (ms Marks) Decided() int { return ms.Passes() + ms.Fails() }

// OnlyDecided returns the marks of the trials that passed or failed.
func (ms Marks) OnlyDecided() Marks {
	undecided := func(mark byte) bool { return Marks([]byte{mark}).Decided() == 0 }
	return Marks(slices.DeleteFunc([]byte(ms), undecided))
}

// Errors counts the trials with no usable answer.
func (ms Marks) Errors() int { return ms.Count(Errored, ErroredAtStake) }

// Pending counts the trials that wait for a label.
func (ms Marks) Pending() int { return ms.Count(Waiting, WaitingAtStake) }

// AtStake counts the trials that may yet prove critical failures.
func (ms Marks) AtStake() int { return ms.Count(FailedAtStake, ErroredAtStake, WaitingAtStake) }

// Column holds the marks of one criterion or field for the rows that have it, as
// ROW:MARKS separated by spaces.
type Column string

// Rows returns the rows that have the column, with its marks in place of their own.
func (c Column) Rows(all []Row) []Row {
	var rows []Row
	for cell := range strings.FieldsSeq(string(c)) {
		index, marks, _ := strings.Cut(cell, ":")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(all) {
			rows = append(rows, Row{Case: all[i].Case, Marks: Marks(marks)})
		}
	}
	return rows
}

// Ruling is what people's labels say of an output.
type Ruling int

// The rulings.
const (
	Unlabelled     Ruling = iota
	RuledPass             // it meets every condition
	RuledFail             // it fails a blocking condition, or nobody said which
	RuledMinorFail        // it fails a condition that does not block
)

// Settle lays labels over the trials that wait for one, in memory, and returns
// how many it settled.
func (r *Run) Settle(ruling func(c *Case, output set.Digest) Ruling) int {
	settled := 0
	for i := range r.Rows {
		row := &r.Rows[i]
		if row.Marks.Count(Waiting, WaitingAtStake, FailedAtStake) == 0 {
			continue
		}
		marks := []byte(row.Marks)
		for repeat, mark := range marks {
			if !Mark(mark).Waits() {
				continue
			}
			if marks[repeat] = byte(Mark(mark).settle(ruling(row.Case, row.Output(repeat)), row.Critical)); marks[repeat] != mark {
				settled++
			}
		}
		row.Marks = Marks(marks)
	}
	if settled > 0 {
		r.Total()
	}
	return settled
}

func (m Mark) settle(ruling Ruling, criticalCase bool) Mark {
	switch {
	case ruling == Unlabelled:
		return m
	case ruling == RuledPass && m != FailedAtStake:
		return Passed
	case criticalCase || ruling == RuledFail && m != Waiting:
		return FailedCritically
	}
	return Failed
}
