package access

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Detail returns how much may be said of the runs together.
func Detail(runs ...*result.Run) decide.Detail {
	detail := decide.EveryCase
	for _, r := range runs {
		switch {
		case r == nil:
		case r.Scoreless():
			return decide.VerdictOnly
		case r.Drawer.Protected():
			detail = decide.TotalsOnly
		}
	}
	return detail
}

// MayShow reports whether anything may be said of how a run went. A part of a
// protected drawer, as a stopped run or a shard has it, would tell of too few cases.
func MayShow(r *result.Run) bool {
	return !r.Drawer.Protected() || !r.Unfinished && r.Shard == result.Shard{}
}

// WithoutShardNumber returns a run as a message about its failures may name it. A shard of a
// protected drawer goes by its look, since its number would tell among which cases they are.
func WithoutShardNumber(r *result.Run) *result.Run {
	if r.Look == nil || r.Shard == (result.Shard{}) {
		return r
	}
	whole := *r
	whole.ID = r.Look.ID
	whole.Name = "of look " + r.Look.ID
	whole.Shard = result.Shard{}
	return &whole
}

// MayShowCase reports whether a case's trials in a run may be seen: those of a
// protected run only once the case is in dev. s may be nil.
func MayShowCase(s *set.Set, r *result.Run, id string) bool {
	if s == nil || s.Case(id) == nil {
		return !r.Drawer.Protected()
	}
	c := s.Case(id)
	return c.Drawer == set.Dev || c.Drawer == set.Inbox && !r.Drawer.Protected() && !c.Encrypted()
}

// Rows returns the rows of a run that a list of its cases may show. s may be nil.
func Rows(s *set.Set, r *result.Run) []result.Row {
	if r == nil || r.Drawer.Protected() {
		return nil
	}
	return lists.Keep(r.Rows, func(row result.Row) bool { return MayShowCase(s, r, row.ID) })
}

// MayList refuses to say which cases failed in a protected run.
func MayList(r *result.Run) error {
	if r.Drawer.Protected() {
		return fault.Refused("which cases failed on %s is not shown", r.Drawer).
			WithHint("`goldset show %s --reveal critical`, or --reveal N, moves some to dev and shows them", r.Name)
	}
	return nil
}

// Summary sums up a run, also in the groups of by unless that is "". s may be nil.
func Summary(s *set.Set, r *result.Run, by decide.By) (decide.Summary, error) {
	if err := mayGroup(by, r); err != nil {
		return decide.Summary{}, err
	}
	summary := decide.Summarise(r, Detail(r), by)
	if c := summary.Cases; c != nil {
		dropProtected(s, r, &c.Failed, &c.Critical, &c.Unstable, &c.Errored, &c.Unscored)
	}
	return summary, nil
}

// Compare compares two runs. s may be nil.
func Compare(s *set.Set, base, cand *result.Run, o decide.CompareOptions) (decide.Comparison, error) {
	if err := mayGroup(o.By, base, cand); err != nil {
		return decide.Comparison{}, err
	}
	c, err := decide.Compare(base, cand, Detail(base, cand), o)
	if c.Figures != nil && c.ImprovedCases != nil {
		dropProtected(s, cand, &c.ImprovedCases, &c.RegressedCases, &c.CriticalCases)
	}
	return c, err
}

// mayGroup refuses to cut a protected drawer more finely than a look shows it.
func mayGroup(by decide.By, runs ...*result.Run) error {
	for _, r := range runs {
		if r.Drawer.Protected() && by != "" && by != decide.ByCapability {
			return fault.Refused("results on %s are shown by capability only, "+
				"since finer groups tell which case failed", r.Drawer).
				WithHint("use --by %s on a dev run", by)
		}
	}
	return nil
}

// dropProtected takes the cases that have been protected since out of a dev run's lists of ids.
func dropProtected(s *set.Set, r *result.Run, lists ...*[]string) {
	for _, ids := range lists {
		*ids = slices.DeleteFunc(*ids, func(id string) bool { return !MayShowCase(s, r, id) })
	}
}

// Outputs returns the trials of those cases in a run, with their text. It refuses protected cases.
func Outputs(s *set.Set, r *result.Run, ids ...string) ([]decide.CaseOutputs, error) {
	rows := result.ByID(r.Rows)
	shown := make([]decide.CaseOutputs, len(ids))
	index := map[string]int{}
	for i, id := range ids {
		if !MayShowCase(s, r, id) {
			return nil, fault.Refused("how a protected case fared is not shown").
				WithHint("`goldset show %s --reveal critical`, or --reveal N, moves failed cases to dev and shows them", r.Name)
		}
		row, ran := rows[id]
		if !ran {
			return nil, cmp.Or(r.RequireRows(), error(fault.Bad("%s did not run a case %q", r.Name, id)))
		}
		c := s.Case(id)
		changed := c == nil || c.Digest != row.Digest
		shown[i] = decide.CaseOutputs{Case: id, Source: c, Changed: changed, Outputs: []decide.Output{}}
		index[id] = i
	}
	if len(ids) == 0 {
		return shown, nil
	}
	for t, err := range result.NewStore(s).Transcripts(r) {
		if err != nil {
			return nil, err
		}
		if i, wanted := index[t.Case]; wanted && t.Graded() && t.Repeat < len(rows[t.Case].Trials) {
			shown[i].Outputs = append(shown[i].Outputs, decide.OutputOf(t, rows[t.Case].Trials))
		}
	}
	for _, c := range shown {
		slices.SortFunc(c.Outputs, func(a, b decide.Output) int { return a.Repeat - b.Repeat })
	}
	return shown, nil
}

// Explain is Outputs for views that can do without: it returns nothing if the
// trials are not on this machine, and passes over protected cases.
func Explain(s *set.Set, r *result.Run, ids ...string) ([]decide.CaseOutputs, error) {
	ids = slices.Clone(ids)
	dropProtected(s, r, &ids)
	shown, err := Outputs(s, r, ids...)
	if errors.Is(err, result.ErrNoTrials) {
		return nil, nil
	}
	return shown, err
}

// MayStartFrom refuses to copy the input of a protected trial into a new case.
func MayStartFrom(s *set.Set, r *result.Run, id string) error {
	if r.Drawer.Protected() || !MayShowCase(s, r, id) {
		return fault.Refused("a new case starts only from a trial of dev").
			WithHint("name a run of dev; `goldset show %s --reveal N` moves failed cases there", r.Name)
	}
	return nil
}
