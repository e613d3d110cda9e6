package upkeep

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

const stepRotate = "Finish fresh cases in the inbox, then `goldset rotate` (--drawer sealed for that one); `goldset ledger extend --reason TEXT` buys time."

func (u *Upkeep) looksLow() Symptom {
	var counts []string
	low := false
	for _, d := range u.protectedDrawers() {
		status := u.Ledger.Status(d)
		counts = append(counts, fmt.Sprintf("%s of %s at %s", phrase.Int(status.Left()), phrase.Int(status.Budget), d))
		low = low || status.Used > 0 && 5*status.Left() <= status.Budget
	}
	evidence := "Looks left: " + strings.Join(counts, ", ") + "."
	switch {
	case low:
		return found("%s", evidence).cure(stepRotate)
	case u.Ledger.Behind():
		return unknown("%s The shared ledger could not be fetched, and may hold more looks.", evidence).cure("`goldset ledger` says what is wrong.")
	}
	return ok("%s", evidence)
}

func (u *Upkeep) rotationDue() Symptom {
	var dates []string
	soon := false
	for _, d := range u.protectedDrawers() {
		switch day := u.Ledger.Status(d).RotateOn; {
		case day == "":
		case day < u.Today:
			dates, soon = append(dates, fmt.Sprintf("The time of %s ran out on %s.", d, day)), true
		default:
			dates, soon = append(dates, fmt.Sprintf("The time of %s runs out on %s.", d, day)), soon || day <= u.Today.Add(1, 0)
		}
	}
	switch first := u.protectedDrawers()[0]; {
	case soon:
		return found("%s", strings.Join(dates, " ")).cure(stepRotate)
	case u.Ledger.Status(first).RotateOn == "":
		return unknown("No date is set for rotating %s.", first).cure("Give the drawer a rotate_on in goldset.yaml, six months from when its cases were dealt.")
	}
	return ok("%s", strings.Join(dates, " "))
}

// inboxShort is found only from halfway to the rotation, since a split leaves the inbox empty.
func (u *Upkeep) inboxShort() Symptom {
	d := u.protectedDrawers()[0]
	short := u.shortfall(d)
	if len(short) == 0 {
		return ok("The inbox could replace at least half of each capability in %s.", d)
	}
	evidence := fmt.Sprintf("Ready in the inbox, of the least that rotating %s needs: %s.", d, phrase.List(short, mostCapabilities))
	status := u.Ledger.Status(d)
	if 2*status.Left() > status.Budget && (status.RotateOn == "" || status.RotateOn > u.Today.Add(quarter, 0)) {
		return ok("The next rotation is not near. %s", evidence)
	}
	return found("%s", evidence).cure("Sample fresh traffic with `goldset import LOG --sample N` and finish the cases; `goldset rotate --dry-run` checks the result.")
}

// shortfall words the capabilities that a rotation would leave with under half their cases.
func (u *Upkeep) shortfall(d set.Drawer) (short []string) {
	held, ready, seen := map[string]int{}, map[string]int{}, u.Ledger.Seen()
	for _, c := range u.Set.Runnable(d) {
		held[c.Capability]++
	}
	for _, c := range u.Set.In(set.Inbox) {
		fresh := c.Burned == nil && !seen(c) && u.Set.Case(c.Family).Drawer == set.Inbox
		if fresh && c.Status != set.Retired && len(needs(c)) == 0 {
			ready[c.Capability]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		if least := (held[name] + 1) / 2; ready[name] < least {
			short = append(short, fmt.Sprintf("%s %s of %s", name, phrase.Int(ready[name]), phrase.Int(least)))
		}
	}
	return short
}
