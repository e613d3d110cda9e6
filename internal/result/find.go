package result

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Find returns a run by its name, its id, its system's name or its file, with its
// rows. No name means the latest run. A drawer other than "" narrows the choice.
func (st *Store) Find(name string, drawer set.Drawer) (*Run, error) {
	stored, err := st.List()
	if err != nil {
		return nil, err
	}
	return st.FindAmong(stored, name, drawer)
}

// FindAmong is Find for a caller that has List's runs.
func (st *Store) FindAmong(stored []*Run, name string, drawer set.Drawer) (*Run, error) {
	if drawer != "" {
		stored = slices.DeleteFunc(slices.Clone(stored), func(r *Run) bool { return r.Drawer != drawer })
	}
	if r := choose(stored, name); r != nil {
		return st.ReadFile(r.Path)
	}
	for _, path := range []string{name, st.set.Path(name)} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return st.ReadFile(path)
		}
	}
	unfinished, _ := st.Unfinished()
	if r := choose(unfinished, name); r != nil {
		return nil, fault.New(fault.NoAnswer, "the run %s has not finished, or its result was removed", r.Name).
			WithHint("go on with `%s`", r.ResumeCommand())
	}
	return nil, notFound(stored, name)
}

// FindShards returns the named runs, less those that another of them resumes. One
// name alone means the latest run of each shard that has that name or system.
func (st *Store) FindShards(names []string) ([]*Run, error) {
	if len(names) == 1 {
		stored, err := st.List()
		if err != nil {
			return nil, err
		}
		if ids := latestShards(stored, names[0]); len(ids) > 0 {
			names = ids
		}
	}
	shards := make([]*Run, len(names))
	for i, name := range names {
		var err error
		if shards[i], err = st.Find(name, ""); err != nil {
			return nil, err
		}
	}
	resumed := map[string]bool{}
	for _, shard := range shards {
		resumed[shard.Resumes] = true
	}
	return slices.DeleteFunc(shards, func(r *Run) bool { return resumed[r.ID] }), nil
}

func latestShards(runs []*Run, name string) (ids []string) {
	var latest *Run
	seen := map[Shard]bool{{}: true}
	for _, r := range slices.Backward(runs) {
		if r.Name != name && r.System.Name != name || seen[r.Shard] {
			continue
		}
		latest = cmp.Or(latest, r)
		if r.differenceFrom(latest) == "" {
			seen[r.Shard] = true
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// choose returns the latest of the runs that a name means. A system's name does
// not mean one of its shards, or a gate's run of the blockers.
func choose(runs []*Run, name string) *Run {
	const shortestID = 6
	ofSystem := func(r *Run) bool { return name == "" || r.System.Name == name }
	for _, means := range []func(*Run) bool{
		func(r *Run) bool {
			return r.Name == name || ofSystem(r) && r.Shard == Shard{} && !r.IsOfBlockers()
		},
		func(r *Run) bool { return len(name) >= shortestID && strings.HasPrefix(r.ID, name) },
		ofSystem,
	} {
		for _, r := range slices.Backward(runs) {
			if means(r) {
				return r
			}
		}
	}
	return nil
}

func notFound(runs []*Run, name string) error {
	if len(runs) == 0 {
		return fault.Bad("there is no such run yet").WithHint("make one with `goldset run SYSTEM`")
	}
	var known []string
	for _, r := range runs {
		known = append(known, r.Name, r.System.Name)
	}
	err := fault.Bad("there is no run, system with a run, or file named %q", name)
	if nearest := fault.Nearest(name, known); nearest != "" {
		return err.WithHint("did you mean %q?", nearest)
	}
	if latest := runs[len(runs)-1]; latest.Unfinished {
		return err.WithHint("the latest run has not finished; `%s` goes on with it", latest.ResumeCommand())
	}
	return err.WithHint("`goldset history` lists the runs")
}

// Resumable returns, oldest first and without their rows, the finished runs, and those that
// were started here and have no result: they stopped, are still going, or their result is gone.
func (st *Store) Resumable() ([]*Run, error) {
	stored, err := st.List()
	if err != nil {
		return nil, err
	}
	finished := map[string]bool{}
	for _, r := range stored {
		finished[r.Log+".json"] = true
	}
	unfinished, err := readAll(st.set.Path(set.LocalDir, logDir), func(path string) (*Run, error) {
		if finished[filepath.Base(path)] {
			return nil, nil
		}
		return readWithoutRows(path)
	})
	for _, r := range unfinished {
		r.Unfinished = true
	}
	runs := slices.Concat(stored, unfinished)
	slices.SortStableFunc(runs, byAge)
	return runs, err
}

// Unfinished returns the resumable runs that have no result.
func (st *Store) Unfinished() ([]*Run, error) {
	runs, err := st.Resumable()
	return slices.DeleteFunc(runs, func(r *Run) bool { return !r.Unfinished }), err
}

// Choose returns the latest of the runs that a name means.
func Choose(runs []*Run, name string) (*Run, error) {
	if r := choose(runs, name); r != nil {
		return r, nil
	}
	return nil, notFound(runs, name)
}

// ResumeCommand returns the command that finishes the run.
func (r *Run) ResumeCommand() string {
	name := r.Name
	if slug(name) != name {
		name = r.ID
	}
	switch {
	case r.Gate != nil:
		return "goldset gate --resume " + name
	case r.Ranking != "":
		return "goldset rank --resume " + name
	}
	return "goldset run --resume " + name
}

// LabelCommand returns the command that serves the run's outputs to people.
func (r *Run) LabelCommand() string {
	if r.Drawer.Protected() {
		return "goldset serve --drawer " + string(r.Drawer)
	}
	return "goldset serve"
}
