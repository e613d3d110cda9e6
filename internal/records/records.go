// Package records finds a set's stored runs, and lays people's labels over them.
package records

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Records is a set's stored runs as they are shown.
type Records struct {
	Set   *set.Set // nil if only files are to be found; then so are Labels and Overlay
	Store *result.Store

	Labels  *label.Store
	Overlay *label.Overlay

	// Foreign reads a name as a file of another tool's results. It returns nil for
	// a name that is no such file. If it is nil, only goldset's own runs are found.
	Foreign func(name string) ([]*result.Run, error)

	settled map[string]label.Settlement // by the run's id
	judge   func() (*system.Instance, error)
	user    func() (set.Digest, error)
}

// Open returns the records of a set, which may be nil.
func Open(s *set.Set) (*Records, error) {
	rs := &Records{Set: s, Store: result.NewStore(s), settled: map[string]label.Settlement{}}
	if s == nil {
		return rs, nil
	}
	labels, err := label.Open(s)
	if err != nil {
		return nil, err
	}
	rs.Labels = labels
	rs.user = sync.OnceValues(func() (set.Digest, error) { return identifyUser(s) })
	rs.Overlay = labels.Over(rs.Store)
	rs.judge = sync.OnceValues(func() (*system.Instance, error) { return identifyJudge(s) })
	return rs, nil
}

// Fork returns a copy of a set's records that can be used at the same time as other copies.
func (rs *Records) Fork() *Records {
	fork := *rs
	fork.Overlay, fork.settled = rs.Labels.Over(rs.Store), maps.Clone(rs.settled)
	return &fork
}

// All returns every finished run, oldest first.
func (rs *Records) All() ([]*result.Run, error) {
	runs, err := rs.Store.All()
	for _, r := range runs {
		rs.ApplyLabels(r)
	}
	return runs, err
}

// Read returns the whole of a run that was listed without its rows. Of an unfinished one it
// returns the trials so far.
func (rs *Records) Read(listed *result.Run) (r *result.Run, err error) {
	if listed.Unfinished {
		r, err = listed, rs.Store.FillFromLog(listed)
	} else {
		r, err = rs.Store.ReadFile(listed.Path)
	}
	if err != nil && !errors.Is(err, result.ErrNoTrials) {
		return nil, err
	}
	rs.ApplyLabels(r)
	return r, nil
}

// Latest returns the whole of the last finished run that is wanted, or nil.
func (rs *Records) Latest(wanted func(listed *result.Run) bool) (*result.Run, error) {
	return rs.LatestThatFits(wanted, func(*result.Run) bool { return true })
}

// LatestThatFits reads the wanted runs from the last backwards, and returns the first that fits, or nil.
func (rs *Records) LatestThatFits(wanted, fits func(*result.Run) bool) (*result.Run, error) {
	stored, err := rs.list()
	for _, listed := range slices.Backward(stored) {
		if !wanted(listed) {
			continue
		}
		if r, err := rs.Read(listed); err != nil || fits(r) {
			return r, err
		}
	}
	return nil, err
}

// Find returns a run by its name, its id, its system's name or its file, which may
// be another tool's. No name means the latest run. A drawer narrows the choice.
func (rs *Records) Find(name string, drawer set.Drawer) (*result.Run, error) {
	stored, err := rs.list()
	if err != nil {
		return nil, err
	}
	runs, err := rs.findAmong(stored, name, drawer)
	if err != nil {
		return nil, err
	}
	if len(runs) > 1 {
		names := lists.Map(runs, func(r *result.Run) string { return r.Name })
		return nil, fault.Bad("%s holds %s: %s", name, phrase.Count(len(runs), "run"), phrase.List(names, 10)).
			WithHint("pick one, as in '%s#%s'", name, names[0])
	}
	return runs[0], nil
}

// FindOnDev is Find for what only a dev run allows. A system's name means its latest dev run.
func (rs *Records) FindOnDev(name string) (*result.Run, error) {
	r, err := rs.Find(name, set.Dev)
	if err != nil {
		if r, _ = rs.Find(name, ""); r == nil {
			return nil, err
		}
	}
	return r, access.MayList(r)
}

func (rs *Records) list() ([]*result.Run, error) {
	if rs.Set == nil {
		return nil, nil
	}
	return rs.Store.List()
}

// findAmong returns one run, or all of those in another tool's file.
func (rs *Records) findAmong(stored []*result.Run, name string, drawer set.Drawer) ([]*result.Run, error) {
	r, err := rs.findOwn(stored, name, drawer)
	if err == nil {
		rs.ApplyLabels(r)
		return []*result.Run{r}, nil
	}
	if rs.Foreign != nil {
		if runs, foreignErr := rs.Foreign(name); runs != nil || foreignErr != nil {
			return runs, foreignErr
		}
	}
	return nil, err
}

func (rs *Records) findOwn(stored []*result.Run, name string, drawer set.Drawer) (*result.Run, error) {
	if rs.Set != nil {
		return rs.Store.FindAmong(stored, name, drawer)
	}
	if _, err := os.Stat(name); err != nil {
		return nil, fault.Bad("there is no file %q, and no set here whose run it could be", name).
			WithHint("name a results file, or the set's folder with -C")
	}
	return rs.Store.ReadFile(name)
}

// FindPair returns a baseline's run and a candidate's.
func (rs *Records) FindPair(baseName, candName string, drawer set.Drawer) (base, cand *result.Run, err error) {
	if base, err = rs.Find(baseName, drawer); err != nil {
		return nil, nil, err
	}
	if cand, err = rs.Find(candName, drawer); err != nil || base.Drawer == cand.Drawer || drawer != "" {
		return base, cand, err
	}
	// After a gate, one system's latest run is a protected one. Both have dev in common.
	devBase, baseErr := rs.Find(baseName, set.Dev)
	devCand, candErr := rs.Find(candName, set.Dev)
	if baseErr == nil && candErr == nil {
		return devBase, devCand, nil
	}
	return base, cand, nil
}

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
