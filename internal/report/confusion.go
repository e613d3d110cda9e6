package report

import (
	"errors"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// classifiedCases returns a dev run's headline cases that have a class, and are today as they were then.
// It counts the headline's cases that are not.
func classifiedCases(s *set.Set, r *result.Run) (cases []*set.Case, names map[string]string, changed int) {
	names = map[string]string{}
	for _, row := range result.Headline(access.Rows(s, r)) {
		switch c := s.Case(row.ID); {
		case c == nil || c.Digest != row.Digest:
			changed++
		case c.Class() != nil:
			cases = append(cases, c)
			names[condition.ClassKey(c.Class().Text)] = c.Class().Text
		}
	}
	return cases, names, changed
}

// Confusion sets the classes that a dev run's answers give against those of its cases.
func Confusion(rs *records.Records, r *result.Run) (*decide.Confusion, error) {
	if err := access.MayList(r); err != nil {
		return nil, err
	}
	cases, names, changed := classifiedCases(rs.Set, r)
	if len(cases) == 0 {
		return nil, fault.Bad("no case of %s has a class, or all have changed since", r.Name).
			WithHint("a case's class is its one equals condition under must")
	}
	classified := make([]stats.Classified, len(cases))
	place := make(map[string]int, len(cases))
	numbers := result.FamilyNumbers{}
	for i, c := range cases {
		place[c.ID] = i
		classified[i] = stats.Classified{Expected: condition.ClassKey(c.Class().Text), Family: numbers.Of(result.Snapshot(c))}
	}
	for t, err := range rs.Store.Transcripts(r) {
		if err != nil {
			return nil, err
		}
		if i, wanted := place[t.Case]; wanted && t.Reply != nil && t.Reply.Fault == "" {
			classified[i].Predicted = append(classified[i].Predicted, check.Predicted(cases[i], *t.Reply))
		}
	}
	classified = slices.DeleteFunc(classified, func(c stats.Classified) bool { return len(c.Predicted) == 0 })
	confusion := decide.NewConfusion(classified, names)
	confusion.Changed = changed
	if r.FailedIn != "" {
		confusion.MacroF1 = confusion.MacroF1.WithoutInterval()
	}
	return confusion, nil
}

// addConfusion gives a report the confusion of its dev run, if that looks like classification:
// there are several classes, with a few cases to each.
func addConfusion(rs *records.Records, rep *Report) (err error) {
	const casesToAClass = 3
	if rs.Set == nil || rep.Dev == nil {
		return nil
	}
	cases, names, _ := classifiedCases(rs.Set, rep.Dev.cand)
	if len(names) > 1 && len(cases) >= casesToAClass*len(names) {
		rep.Confusion, err = Confusion(rs, rep.Dev.cand)
	}
	if errors.Is(err, result.ErrNoTrials) {
		return nil
	}
	return err
}
