package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// FromNames decides from stored runs, and costs no look. The names are the baseline's
// and the candidate's runs on a protected drawer, and optionally their dev runs.
func FromNames(rs *records.Records, names []string, drawer set.Drawer, margin *float64) (*Decision, error) {
	if err := cmp.Or(CheckMargin(margin), access.MayGate(cmp.Or(drawer, set.Heldout))); err != nil {
		return nil, err
	}
	var looked, dev []*result.Run
	for _, name := range names {
		r, err := find(rs, name, drawer)
		if err != nil {
			return nil, err
		}
		if access.MayGate(r.Drawer) == nil {
			looked = append(looked, r)
		} else {
			dev = append(dev, r)
		}
	}
	if len(looked) == 0 {
		return nil, access.MayGate(set.Dev)
	}
	if len(looked) != 2 {
		return nil, fault.Refused("the gate needs two runs on one protected drawer, "+
			"the baseline's and then the candidate's, and has %d", len(looked))
	}
	runs := Runs{Base: looked[0], Cand: looked[1]}
	if err := runs.takeNamed(rs, dev); err != nil {
		return nil, err
	}
	d, err := FromRuns(rs, runs, margin)
	if err == nil {
		d.PutOnRecord(rs)
	}
	return d, err
}

// find takes a system's name to mean its latest run on the protected drawer.
func find(rs *records.Records, name string, drawer set.Drawer) (*result.Run, error) {
	r, err := rs.Find(name, cmp.Or(drawer, set.Heldout))
	if err != nil {
		r, err = rs.Find(name, "")
	}
	switch {
	case err != nil || r.Drawer == set.Dev:
		return r, err
	case drawer != "" && r.Drawer != drawer:
		return nil, fault.Refused("%s ran on %s, not on %s", r.Name, r.Drawer, drawer)
	case name == r.System.Name && name != r.Name:
		return r, refuseUnmerged(rs, r)
	}
	return r, nil
}

// refuseUnmerged keeps an old run from standing in for later shards that nobody has merged.
func refuseUnmerged(rs *records.Records, r *result.Run) error {
	stored, err := rs.Store.List()
	for _, listed := range slices.Backward(stored) {
		if listed.ID == r.ID {
			break
		}
		if listed.Shard.Count > 0 && listed.Drawer == r.Drawer && listed.System.Name == r.System.Name && !listed.SameLook(r) {
			return fault.Refused("the latest runs of %s on %s are shards that are not merged", r.System.Name, r.Drawer).
				WithHint("join them with `goldset merge %s`, or name the earlier run %s", r.System.Name, r.Name)
		}
	}
	return err
}

// takeNamed gives each side its named dev run, and refuses one that would be passed over.
// Where both have one fingerprint, as two deployments behind one address do, the order tells them apart.
func (runs *Runs) takeNamed(rs *records.Records, dev []*result.Run) error {
	blockers, err := Blockers(rs.Set)
	if err != nil {
		return err
	}
	for _, r := range dev {
		if runs.DevBase == nil && r.System.Fingerprint == runs.Base.System.Fingerprint {
			runs.DevBase = r
		}
		if r.System.Fingerprint == runs.Cand.System.Fingerprint {
			runs.DevCand = r
		}
	}
	for _, r := range dev {
		needed := blockers
		if r != runs.DevCand {
			needed = NeedBaseline(blockers)
		}
		if r != runs.DevCand && r != runs.DevBase {
			return fault.Refused("%s ran neither the baseline's version nor the candidate's, "+
				"or another named run did too", r.Name).
				WithHint("name one dev run for each side, the baseline's first")
		}
		if !covers(rs, r, needed) {
			return uncovered(r.Name+" does not cover", r, needed)
		}
	}
	return nil
}

// FromRuns is FromNames for runs that are at hand. In place of a dev run that is nil,
// or no longer covers the blockers, it takes the latest of the same version that does.
func FromRuns(rs *records.Records, given Runs, margin *float64) (*Decision, error) {
	blockers, err := Blockers(rs.Set)
	if err != nil {
		return nil, err
	}
	runs := given
	if runs.DevCand, err = devRun(rs, runs.Cand, blockers, given.DevCand); err != nil {
		return nil, err
	}
	if smoke := NeedBaseline(blockers); len(smoke) > 0 && !runs.storedBase() {
		if runs.DevBase, err = devRun(rs, runs.Base, smoke, given.DevBase); err != nil {
			return nil, err
		}
	}
	d, err := Decide(rs, runs, margin)
	if err != nil {
		return nil, err
	}
	d.Warnings = append(d.Warnings, changesSince(rs, runs.Cand)...)
	if given.DevBase == nil || given.DevBase == given.DevCand {
		d.Warnings = append(d.Warnings, otherDeployment(runs.DevBase, runs.Base)...)
	}
	if given.DevCand == nil {
		d.Warnings = append(d.Warnings, otherDeployment(runs.DevCand, runs.Cand)...)
	}
	return d, nil
}

// changesSince warns of all that a gate would measure otherwise today than in its candidate's run.
func changesSince(rs *records.Records, cand *result.Run) (warnings []string) {
	for _, what := range rs.ChangedSince(cand) {
		warnings = append(warnings, what+" have changed since these runs, so this decision is about the earlier ones")
	}
	return warnings
}

func devRun(rs *records.Records, r *result.Run, blockers []*set.Case, given *result.Run) (*result.Run, error) {
	switch {
	case len(blockers) == 0:
		return nil, nil
	case given != nil && covers(rs, given, blockers):
		return given, nil
	}
	ofVersion := func(dev *result.Run) bool {
		return dev.Drawer == set.Dev && dev.System.Fingerprint == r.System.Fingerprint
	}
	dev, err := rs.LatestThatFits(ofVersion, func(dev *result.Run) bool { return covers(rs, dev, blockers) })
	if dev == nil && err == nil {
		err = uncovered("no stored dev run of this version of "+r.System.Name+" covers", r, blockers)
	}
	return dev, err
}

// covers reports whether a run graded the cases by today's conditions, rubric and judge.
func covers(rs *records.Records, r *result.Run, cases []*set.Case) bool {
	return r.Source == "" && len(r.RowsAsOfToday(&rs.Set.Header, cases)) == len(cases) && rs.GradedAsToday(r, cases...)
}

func uncovered(lead string, r *result.Run, blockers []*set.Case) error {
	return fault.Refused("%s today's %s, critical or smoke", lead, phrase.Count(len(blockers), "blocking case")).
		WithHint("make a dev run with `goldset run %s`, which costs no look", r.System.Name)
}

// otherDeployment warns if a dev run and a protected one of one fingerprint can be of two versions of a service.
func otherDeployment(dev, r *result.Run) []string {
	if dev == nil || r.System.Type != string(set.HTTP) || r.System.Version != "" || dev.SameGate(r) {
		return nil
	}
	return []string{fmt.Sprintf("dev's blockers come from %s of %s, "+
		"and nothing shows that it met the same deployment as %s; "+
		"name the two dev runs after the others, or give the system a version", dev.Name, dev.Date(), r.Name)}
}

// RunsOf returns the stored runs of the gate that made r.
func RunsOf(rs *records.Records, r *result.Run) (runs Runs, err error) {
	for _, wanted := range []struct {
		run    **result.Run
		drawer set.Drawer
		role   result.Role
	}{
		{&runs.Base, r.Gate.Drawer, result.Baseline}, {&runs.Cand, r.Gate.Drawer, result.Candidate},
		{&runs.DevBase, set.Dev, result.Baseline}, {&runs.DevCand, set.Dev, result.Candidate},
	} {
		*wanted.run, err = rs.Latest(func(other *result.Run) bool {
			if wanted.run == &runs.Base && r.Gate.Against != "" {
				return other.ID == r.Gate.Against
			}
			return other.SameGate(r) && other.Drawer == wanted.drawer && other.Gate.Is(wanted.role)
		})
		if err != nil {
			return runs, err
		}
	}
	return runs, nil
}
