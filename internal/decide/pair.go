package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// Pair is one case in two runs.
type Pair struct{ Base, Cand result.Row }

func (p Pair) inHeadline() bool { return p.Base.InHeadline() && p.Cand.InHeadline() }
func (p Pair) decided() bool    { return p.Base.Trials.Decided() > 0 && p.Cand.Trials.Decided() > 0 }

// sameOutputs reports whether the two sides' first trials gave one known output.
func (p Pair) sameOutputs() bool {
	base, cand := p.Base.Trials, p.Cand.Trials
	return len(base) > 0 && len(cand) > 0 && base[0].Output != "" && base[0].Output == cand[0].Output
}

// Change is above zero if the candidate passes the case more often, and below if less often.
func (p Pair) Change() int {
	return p.Cand.Trials.Passes()*p.Base.Trials.Decided() - p.Base.Trials.Passes()*p.Cand.Trials.Decided()
}

// Match pairs the cases that two runs share, and counts those of one id that differ.
func Match(base, cand []result.Row) (pairs []Pair, changed int) {
	byID := result.ByID(base)
	for _, row := range cand {
		switch other, ok := byID[row.ID]; {
		case ok && (other.Digest == row.Digest || other.Digest == "" || row.Digest == ""): // some tools record only ids
			pairs = append(pairs, Pair{other, row})
		case ok:
			changed++
		}
	}
	return pairs, changed
}

// pairRuns pairs two runs' cases, or says why they cannot be compared.
func pairRuns(base, cand *result.Run, detail Detail, common bool) ([]Pair, error) {
	for _, r := range []*result.Run{base, cand} {
		if r.Shard != (result.Shard{}) {
			return nil, fault.Refused("%s is shard %s of a run", r.Name, r.Shard).
				WithHint("join the shards with `goldset merge` first")
		}
		if err := r.RequireRows(); err != nil {
			return nil, err
		}
	}
	pairs, changed := Match(base.Rows, cand.Rows)
	whole := len(pairs) == len(base.Rows) && len(pairs) == len(cand.Rows)
	switch {
	case base.Drawer != cand.Drawer && (!common || len(pairs) == 0):
		return nil, fault.Refused("%s ran on %s and %s on %s, so they are not comparable",
			base.Name, base.Drawer, cand.Name, cand.Drawer).
			WithHint("choose one with --drawer, or name the runs that `goldset history` lists")
	case len(pairs) == 0:
		return nil, fault.Refused("%s and %s have no case in common: %s",
			base.Name, cand.Name, mismatch(base, cand, 0, changed)).
			WithHint("run both systems on today's cases")
	case !whole && !common:
		return nil, fault.Refused("%s and %s did not run the same cases: %s",
			base.Name, cand.Name, mismatch(base, cand, len(pairs), changed)).
			WithHint("run both on today's cases, or compare the %s in common with --common", phrase.Count(len(pairs), "case"))
	case !whole && detail != EveryCase && families(pairs) < result.MinFamiliesShown:
		return nil, errTooFewShared()
	}
	return pairs, sameGrader(base, cand)
}

func errTooFewShared() error {
	return fault.Refused("the runs share fewer than %d families of protected cases, "+
		"and so few would tell which failed", result.MinFamiliesShown)
}

// reusedOnBothSides counts the trials in which two runs have one answer, since it was reused.
func reusedOnBothSides(base, cand *result.Run, pairs []Pair) (trials int) {
	if base.System.Fingerprint != cand.System.Fingerprint {
		return 0
	}
	for _, p := range pairs {
		for repeat := range min(len(p.Base.Trials), len(p.Cand.Trials)) {
			a, b := p.Base.Trials[repeat], p.Cand.Trials[repeat]
			if (a.Reused || b.Reused) && a.Output == b.Output {
				trials++
			}
		}
	}
	return trials
}

func mismatch(base, cand *result.Run, shared, changed int) string {
	return fmt.Sprintf("%s changed, %s only in the first, %s only in the second",
		phrase.Int(changed), phrase.Int(len(base.Rows)-shared-changed), phrase.Int(len(cand.Rows)-shared-changed))
}

// sameGrader compares the parts that both runs used, which covers all that their
// shared cases used.
func sameGrader(base, cand *result.Run) error {
	fromOneTool := base.Source != "" && base.Source == cand.Source
	if fromOneTool && base.Grader != cand.Grader && base.Grader != "" && cand.Grader != "" {
		return fault.Refused("%s and %s were scored differently", base.Name, cand.Name).
			WithHint("choose one score for both with --scorer")
	}
	if was, is := base.User.Fingerprint, cand.User.Fingerprint; was != is && was != "" && is != "" {
		return fault.Refused("%s and %s talked to different simulated users", base.Name, cand.Name).
			WithHint("run both systems with today's; a regrade cannot change a conversation")
	}
	var differing []string
	for _, part := range base.GraderParts {
		if other, ok := cand.GraderParts.Get(part.Name); ok && other != part.Value {
			name := strings.Replace(part.Name, ":", " ", 1)
			switch name {
			case "conditions":
				name = "set-wide conditions"
			case "judge":
				name = "judge or judge_prompt"
			}
			differing = append(differing, "the "+name)
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return fault.Refused("%s and %s were graded differently: %s changed between them",
		base.Name, cand.Name, phrase.List(differing, 5)).
		WithHint("`goldset regrade RUN` grades a run's outputs by today's rules, and stores that as a new run; " +
			"use it in place of the one that is out of date")
}

func families(pairs []Pair) int {
	return len(lists.Distinct(lists.Map(pairs, func(p Pair) string { return p.Cand.FamilyID() })))
}

// assumption is how trials that neither passed nor failed are counted.
type assumption int

const (
	asTheyAre        assumption = iota // left out
	againstCandidate                   // the candidate's fail and the baseline's pass
	forCandidate                       // the reverse
)

func (how assumption) passCount(trials result.Trials, role result.Role) stats.Case {
	if how == asTheyAre {
		return stats.Case{Passes: trials.Passes(), Trials: trials.Decided()}
	}
	if (how == forCandidate) == (role == result.Candidate) {
		return stats.Case{Passes: len(trials) - trials.Fails(), Trials: len(trials)}
	}
	return stats.Case{Passes: trials.Passes(), Trials: len(trials)}
}

// passCounts returns the pairs that have trials on both sides, with their families numbered.
func passCounts(pairs []Pair, how assumption) []stats.Pair {
	return passCountsBy(pairs, func(row result.Row, role result.Role) stats.Case {
		return how.passCount(row.Trials, role)
	})
}

func passCountsBy(pairs []Pair, score func(result.Row, result.Role) stats.Case) []stats.Pair {
	scored := make([]stats.Pair, 0, len(pairs))
	numbers := make(result.FamilyNumbers, len(pairs))
	for _, p := range pairs {
		family := numbers.Of(p.Cand.Case)
		base, cand := score(p.Base, result.Baseline), score(p.Cand, result.Candidate)
		base.Family, cand.Family = family, family
		if base.Trials > 0 && cand.Trials > 0 {
			scored = append(scored, stats.Pair{Base: base, Cand: cand})
		}
	}
	return scored
}

func passCountsOfGroups(groups doc.Map[[]Pair], how assumption) [][]stats.Pair {
	return lists.Map(groups, func(group doc.Entry[[]Pair]) []stats.Pair { return passCounts(group.Value, how) })
}

// hiddenCapabilities is result.HiddenCapabilities for the cases with a verdict on both sides.
func hiddenCapabilities(headline []Pair) map[string]bool {
	rows := make([]result.Row, len(headline))
	for i, p := range headline {
		rows[i] = p.Cand
		if !p.decided() {
			rows[i].Trials = nil
		}
	}
	return result.HiddenCapabilities(rows)
}

// chosenBy returns the run whose failures chose the cases that two runs share, or "".
// That is so after --failed, and where the cases named for one run all failed in the other.
func chosenBy(base, cand *result.Run, pairs []Pair) string {
	picked := func(part, whole *result.Run, side func(Pair) result.Row) bool {
		return len(part.Filter.Cases) > 0 && slices.ContainsFunc(whole.Rows, result.Row.AllPassed) &&
			!slices.ContainsFunc(pairs, func(p Pair) bool { return side(p).AllPassed() }) && len(pairs) < len(whole.Rows)
	}
	switch {
	case cand.FailedIn != "" || base.FailedIn != "":
		return cmp.Or(cand.FailedIn, base.FailedIn)
	case picked(cand, base, func(p Pair) result.Row { return p.Base }):
		return base.Name
	case picked(base, cand, func(p Pair) result.Row { return p.Cand }):
		return cand.Name
	}
	return ""
}

// ratesOfSides returns each side's rate on the shared cases.
func ratesOfSides(pairs []stats.Pair) (base, cand stats.Rate) {
	base = stats.PassRate(lists.Map(pairs, func(p stats.Pair) stats.Case { return p.Base }))
	cand = stats.PassRate(lists.Map(pairs, func(p stats.Pair) stats.Case { return p.Cand }))
	return base, cand
}

// undecidedIn counts the trials of both sides that neither passed nor failed.
func undecidedIn(pairs []Pair) result.Counts {
	var both result.Counts
	for _, p := range pairs {
		both.AddRow(p.Base)
		both.AddRow(p.Cand)
		both.Error += p.Cand.Recheck.Undecided()
	}
	return both
}

func candidateRows(pairs []Pair) []result.Row {
	return lists.Map(pairs, func(p Pair) result.Row { return p.Cand })
}

func pairIDs(pairs []Pair) []string {
	return lists.Map(pairs, func(p Pair) string { return p.Cand.ID })
}
