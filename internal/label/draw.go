package label

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// lot is a random number that depends on its parts alone: neither on the order of
// the files nor on a release's generator.
func lot(parts ...any) set.Digest { return set.Sum(fmt.Appendln(nil, parts...)) }

// shuffle sorts items by their lots.
func shuffle[T any](items []T, lotOf func(T) set.Digest) {
	type drawn struct {
		lot  set.Digest
		item T
	}
	all := make([]drawn, len(items))
	for i, item := range items {
		all[i] = drawn{lotOf(item), item}
	}
	slices.SortStableFunc(all, func(a, b drawn) int { return cmp.Compare(a.lot, b.lot) })
	for i := range all {
		items[i] = all[i].item
	}
}

// quota draws a share of the families in each capability, rounded up. Families that
// are done count towards it.
type quota struct {
	families map[string]map[string]bool // by capability: whether each is done
	left     map[string]int
}

func (q *quota) count(c *set.Case, done bool) {
	if q.families == nil {
		q.families = map[string]map[string]bool{}
	}
	if q.families[c.Capability] == nil {
		q.families[c.Capability] = map[string]bool{}
	}
	q.families[c.Capability][c.Family] = done || q.families[c.Capability][c.Family]
}

// fix ends the counting.
func (q *quota) fix(share float64) {
	q.left = map[string]int{}
	for capability, families := range q.families {
		q.left[capability] = int(math.Ceil(share*float64(len(families)) - 1e-9))
		for _, done := range families {
			if done {
				q.left[capability]--
			}
		}
	}
}

// take draws a counted case if its capability has room and its family is not yet drawn.
func (q *quota) take(c *set.Case) bool {
	if q.left[c.Capability] <= 0 || q.families[c.Capability][c.Family] {
		return false
	}
	q.left[c.Capability]--
	q.families[c.Capability][c.Family] = true
	return true
}

// trialRef is a trial of a run.
type trialRef struct {
	run    *result.Run
	row    *result.Row
	repeat int
}

func trialsOf(r *result.Run) iter.Seq[trialRef] {
	return func(yield func(trialRef) bool) {
		for i := range r.Rows {
			for repeat := range len(r.Rows[i].Trials) {
				if !yield(trialRef{r, &r.Rows[i], repeat}) {
					return
				}
			}
		}
	}
}

func (t trialRef) trial() result.Trial { return t.row.Trials[t.repeat] }

func (t trialRef) output() set.Digest { return t.trial().Output }

// graded reports whether code or a judge decided the trial.
func (t trialRef) graded() bool { return t.output() != "" && t.trial().Decided() }

// drawFrom returns one graded trial from each family in a run's headline, in random
// order, so that any beginning of the list is a random sample of the run. The order
// follows the system's fingerprint: a regrade keeps its sample, a new version gets another.
func drawFrom(r *result.Run) []trialRef {
	var families []string
	cases := map[string][]*result.Row{}
	for i := range r.Rows {
		row := &r.Rows[i]
		if !row.InHeadline() || len(gradedTrials(r, row)) == 0 {
			continue
		}
		if cases[row.FamilyID()] == nil {
			families = append(families, row.FamilyID())
		}
		cases[row.FamilyID()] = append(cases[row.FamilyID()], row)
	}
	seed := r.System.Fingerprint
	shuffle(families, func(family string) set.Digest { return lot(seed, "family", family) })
	draw := make([]trialRef, len(families))
	for i, family := range families {
		shuffle(cases[family], func(row *result.Row) set.Digest { return lot(seed, "case", row.ID) })
		trials := gradedTrials(r, cases[family][0])
		shuffle(trials, func(t trialRef) set.Digest { return lot(seed, "repeat", family, t.repeat) })
		draw[i] = trials[0]
	}
	return draw
}

func gradedTrials(r *result.Run, row *result.Row) []trialRef {
	var trials []trialRef
	for repeat := range len(row.Trials) {
		if t := (trialRef{r, row, repeat}); t.graded() {
			trials = append(trials, t)
		}
	}
	return trials
}
