package stats

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// improving returns ever better versions. Case 0 is mislabelled: only the weakest third pass it.
func improving(rng *rand.Rand, cases, count int) (family []int, versions [][]Tally) {
	for i := range cases {
		family = append(family, i)
	}
	for v := range count {
		row := make([]Tally, cases)
		for i := range row {
			row[i] = Tally{passes(rng, 0.2+0.7*float64(v)/float64(count), 3), 3}
		}
		row[0] = Tally{0, 3}
		if 3*v < count {
			row[0].Passes = 3
		}
		versions = append(versions, row)
	}
	return family, versions
}

func dropCells(rng *rand.Rand, versions [][]Tally, share float64) {
	for _, row := range versions {
		for i := range row {
			if rng.Float64() < share {
				row[i] = Tally{}
			}
		}
	}
}

func TestItemFlags(t *testing.T) {
	pass, fail, mixed := Tally{3, 3}, Tally{0, 3}, Tally{1, 3}
	for _, c := range []struct {
		name                  string
		history               []Tally
		always, rarely, flaky bool
	}{
		{name: "four passes", history: []Tally{pass, pass, {}, pass, pass}},
		{name: "five passes", history: []Tally{pass, pass, pass, pass, pass}, always: true},
		{name: "one failed trial", history: []Tally{pass, pass, pass, pass, {2, 3}}},
		{name: "two failures", history: []Tally{fail, fail}},
		{name: "a fifth passes", history: []Tally{{1, 5}, {1, 5}, {1, 5}}, rarely: true, flaky: true},
		{name: "mixed once", history: []Tally{mixed, pass}},
		{name: "mixed twice", history: []Tally{mixed, mixed, pass}, flaky: true},
		{name: "mixed twice in seven", history: []Tally{mixed, mixed, pass, pass, pass, pass, pass}},
	} {
		item := Items([]int{0}, slices.Collect(slices.Chunk(c.history, 1)))[0]
		if item.AlwaysPasses != c.always || item.RarelyPasses != c.rarely || item.Flaky != c.flaky || item.Suspect {
			t.Errorf("%s: %+v", c.name, item)
		}
	}
}

func TestDiscriminationLeavesOutTheWholeFamily(t *testing.T) {
	// The three cases of family 0 go one way, and the one other case the opposite way.
	var versions [][]Tally
	for v := range VersionsForDiscrimination {
		a, b := Tally{v % 2, 1}, Tally{1 - v%2, 1}
		versions = append(versions, []Tally{a, a, a, b})
	}
	item := Items([]int{0, 0, 0, 1}, versions)[0]
	near(t, "discrimination", item.Discrimination, -1, 1e-12)
	near(t, "p", item.PNegative, 0, 1e-12)
	if Items([]int{0, 0, 0, 0}, versions)[0].Discrimination.Defined() {
		t.Error("a lone family has a discrimination")
	}
	if Items([]int{0, 0, 0, 1}, versions[1:])[0].Discrimination.Defined() {
		t.Error("too few versions give a discrimination")
	}
}

func TestSuspectSurvivesGapsInTheHistory(t *testing.T) {
	for name, damage := range map[string]func([][]Tally) [][]Tally{
		"none":                   func(v [][]Tally) [][]Tally { return v },
		"a version with nothing": func(v [][]Tally) [][]Tally { return append(v, nil) },
		"a run of two cases":     func(v [][]Tally) [][]Tally { return append(v, v[30][:2]) },
		"no case in every run":   func(v [][]Tally) [][]Tally { dropCells(seeded(), v, 0.2); return v },
	} {
		family, versions := improving(seeded(), 100, 60)
		for i, item := range Items(family, damage(versions)) {
			if item.Suspect != (i == 0) || (item.Discrimination > 0.2) == (i == 0) {
				t.Errorf("gaps %s: case %d is %+v", name, i, item)
			}
		}
	}
}
