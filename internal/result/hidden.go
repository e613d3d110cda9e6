package result

import (
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/stats"
)

// MinFamiliesShown is the fewest protected families whose result may be shown, or
// may follow from what is shown. The result of fewer tells which case failed.
const MinFamiliesShown = 10

// capabilitySize is how much of a protected drawer's headline one capability holds.
type capabilitySize struct {
	name     string
	cases    int // with or without a verdict, so that every run of these cases hides the same ones
	families int // with a verdict
}

// HiddenCapabilities returns the capabilities of a protected drawer's headline whose
// figures are not shown.
func HiddenCapabilities(headline []Row) map[string]bool {
	families := func(rows []Row) int {
		seen := map[string]bool{}
		for _, row := range rows {
			if row.Trials.Decided() > 0 {
				seen[row.FamilyID()] = true
			}
		}
		return len(seen)
	}
	var sizes []capabilitySize
	for _, group := range Group(headline, capabilityOf) {
		sizes = append(sizes, capabilitySize{group.Name, len(group.Value), families(group.Value)})
	}
	return hidden(sizes, families(headline))
}

// hidden takes the small capabilities, and then the smallest of the others while
// subtracting the rest from the total would give the result of too few families.
func hidden(sizes []capabilitySize, total int) map[string]bool {
	names := map[string]bool{}
	unshown := total // families
	for _, size := range sizes {
		if size.families < MinFamiliesShown {
			names[size.name] = true
		} else {
			unshown -= size.families
		}
	}
	slices.SortStableFunc(sizes, func(a, b capabilitySize) int { return a.cases - b.cases })
	for _, size := range sizes {
		if !names[size.name] && unshown > 0 && unshown < MinFamiliesShown {
			names[size.name] = true
			unshown += size.families
		}
	}
	return names
}

func (t *Totals) hide(names map[string]bool) {
	t.Capabilities = slices.DeleteFunc(t.Capabilities, func(c doc.Entry[stats.Rate]) bool { return names[c.Name] })
	t.Hidden += len(names)
}

// hideStored applies the rule to totals from a file, which an earlier release may have written.
func (t *Totals) hideStored() {
	var sizes []capabilitySize
	for _, c := range t.Capabilities {
		sizes = append(sizes, capabilitySize{c.Name, c.Value.N, c.Value.N})
	}
	t.hide(hidden(sizes, t.Headline.N))
}
