package records

import (
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// FindAll is Find for several names. A file of another tool gives all its runs, and one name
// alone of a run that rank made gives all the runs of that ranking.
func (rs *Records) FindAll(names []string, drawer set.Drawer) (runs []*result.Run, err error) {
	stored, err := rs.list()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		found, err := rs.findAmong(stored, name, drawer)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	if len(runs) != 1 || runs[0].Ranking == "" {
		return runs, nil
	}
	ranking := runs[0].Ranking
	runs = slices.DeleteFunc(stored, func(r *result.Run) bool { return r.Ranking != ranking })
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = rs.Read(runs[i])
	}
	return runs, err
}

// Rank ranks runs by the header's rules, with what the labels say of them.
func (rs *Records) Rank(runs []*result.Run, common bool) (*decide.Ranking, error) {
	o := decide.RankOptions{Common: common}
	if rs.Set != nil {
		o.Rules = rs.Set.Header.Gate
	}
	ranking, err := decide.Rank(runs, access.Detail(runs...), o)
	if err != nil {
		return nil, err
	}
	ranking.Notes = append(ranking.Notes, rs.LabelNotes(runs...)...)
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Rules != runs[0].Rules }) {
		ranking.Warnings = append(ranking.Warnings, rs.Outdated(runs...)...)
	}
	return ranking, nil
}
