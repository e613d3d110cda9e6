package decide

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Blockers is the evidence that can fail a gate before its look.
type Blockers struct {
	// Pairs are dev's critical and smoke cases. Only a smoke case needs a Base.
	Pairs   []Pair
	Earlier []Earlier
	Rule    set.CriticalRule
	// Baseline holds, by case, how the baseline did on those that failed critically, as far as that is known.
	Baseline map[string]result.Row
	// Waived are the cases that are left out of the above. Waivers say why, and include those that have expired.
	Waived  []string
	Waivers []set.CaseWaiver
}

// Earlier is what another stored run of the candidate's version found, under
// today's cases, graders and labels. A later and luckier run does not erase it.
type Earlier struct {
	Run *result.Run
	Dev []result.Row // of the cases that are in dev today
	// Critical says that a case which is still protected failed critically.
	Critical bool
	// Outdated says that a critical failure no longer counts, since its case or a grader has changed.
	Outdated bool
}

// findings applies the rules that one case can break, to this gate's trials and to earlier ones.
func (b Blockers) findings(how assumption) findings {
	found := blockingRules(b.Pairs, set.Dev, EveryCase, how)
	for _, old := range b.earlierFailures() {
		where := string(old.Drawer)
		if len(old.Cases) > 0 {
			where = "dev (" + phrase.List(old.Cases, 5) + ")"
		}
		found = append(found, figureless(stats.Fail, "this version had %s in %s, in the run %s of %s",
			old.what, where, old.Run, old.Date))
	}
	return found
}

// EarlierFailure is a finding of an earlier run of the candidate's version that the gate's own trials do not repeat.
type EarlierFailure struct {
	Ref
	Cases  []string    `json:"cases"` // empty if they are protected
	Stored *result.Run `json:"-"`
	what   string
}

// earlierFailures names each case once, with the latest run in which it failed.
func (b Blockers) earlierFailures() []EarlierFailure {
	named := map[string]bool{}
	for _, id := range blocking(b.Pairs, forCandidate) {
		named[id] = true
	}
	smoke := b.smokeRegressions()
	failsSmoke := func(r result.Row) bool { return smoke[r.ID] && r.Trials.Fails() > 0 }
	take := func(rows []result.Row, blocks func(result.Row) bool) []string {
		cases := ids(rows, func(r result.Row) bool { return !named[r.ID] && blocks(r) })
		for _, id := range cases {
			named[id] = true
		}
		return cases
	}
	var found []EarlierFailure
	protected := false // such a failure is told once, since it names no case
	for _, old := range slices.Backward(b.Earlier) {
		if cases := take(old.Dev, result.Row.Blocks); len(cases) > 0 {
			found = append(found, EarlierFailure{RefOf(old.Run), cases, old.Run, criticalFailure})
		}
		if cases := take(old.Dev, failsSmoke); len(cases) > 0 {
			found = append(found, EarlierFailure{RefOf(old.Run), cases, old.Run, smokeRegression})
		}
		if old.Critical && !protected {
			protected = true
			found = append(found, EarlierFailure{RefOf(old.Run), []string{}, old.Run, criticalFailure})
		}
	}
	return found
}

// smokeRegressions returns the smoke cases that the candidate mostly fails over all of its runs.
func (b Blockers) smokeRegressions() map[string]bool {
	earlier := map[string]result.Trials{}
	for _, old := range b.Earlier {
		// A regrade repeats the trials of another run, and a merged run those of its shards.
		if old.Run.Regrades != "" || old.Run.Shard != (result.Shard{}) {
			continue
		}
		for _, row := range old.Dev {
			for _, t := range row.Trials {
				if t.Decided() && !t.Reused && row.Status == set.Smoke {
					earlier[row.ID] = append(earlier[row.ID], t)
				}
			}
		}
	}
	broken := map[string]bool{}
	for _, p := range b.Pairs {
		p.Cand.Trials = slices.Concat(p.Cand.Trials, earlier[p.Cand.ID])
		broken[p.Cand.ID] = p.breaksSmoke(forCandidate)
	}
	return broken
}

// describe fills in which dev cases block, and in which earlier runs they did. It returns
// the blockers with only the failures that the rule counts.
func (b Blockers) describe(d *Decision) Blockers {
	unruled := b
	b.Pairs = underRule(b.Rule, b.Pairs)
	d.Waived, d.Waivers = append([]string{}, b.Waived...), b.Waivers
	d.Blockers = len(b.Pairs)
	d.Blocking = blocking(b.Pairs, forCandidate)
	d.Earlier = b.earlierFailures()
	for _, old := range d.Earlier {
		d.Blocking = append(d.Blocking, old.Cases...)
	}
	for _, old := range b.Earlier {
		if old.Outdated {
			d.Warnings = append(d.Warnings, fmt.Sprintf("this version had a critical failure in the run %s, "+
				"which does not count, since cases or graders have changed; "+
				"`goldset regrade` grades that run's outputs by today's", old.Run.Name))
		}
	}
	if len(d.Earlier) > 0 {
		d.Notes = append(d.Notes, "Every stored run of a version counts. If the system has changed in a way that "+
			"goldset cannot see, as a redeployed service does, give it a new `version:` in "+set.HeaderFile+".")
	}
	unruled.describeCritical(d)
	return b
}
