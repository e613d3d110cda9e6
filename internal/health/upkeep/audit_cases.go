package upkeep

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

const (
	fewestCapabilities = 5
	mostCapabilities   = 8
	fewestFamilies     = 30  // in a capability
	healthyRate        = 0.8 // the middle of 70 to 90%
)

func notVariant(c *set.Case) bool { return c.VariantOf == "" }

func from(kind set.OriginKind) func(*set.Case) bool {
	return func(c *set.Case) bool { return c.Origin.Kind == kind }
}

// confirmed returns when a case's conditions were last known to hold, or "".
func confirmed(c *set.Case) calendar.Date { return cmp.Or(c.Verified, c.Added) }

func (u *Upkeep) unverified(cases []*set.Case) Symptom {
	const step = "Read each against today's rules, then `goldset verify ID...`; " +
		"set status: retired on those that no longer hold."
	cases = lists.Keep(cases, notVariant)
	old := lists.Keep(cases, func(c *set.Case) bool { return confirmed(c) != "" && confirmed(c) <= u.monthsAgo(year) })
	undated := lists.Keep(cases, func(c *set.Case) bool { return confirmed(c) == "" })
	switch {
	case len(old) > 0:
		return found("Not verified since %s or earlier: %s.", u.monthsAgo(year), share(len(old), len(cases), "case")).
			naming(old).cure(step)
	case len(undated) > 0:
		return unknown("With neither a verified nor an added date: %s.", share(len(undated), len(cases), "case")).
			naming(undated).cure(step)
	}
	return ok("Every case was verified or added within the last year.")
}

func noOrigin(cases []*set.Case) Symptom {
	cases = lists.Keep(cases, notVariant)
	if lacking := lists.Keep(cases, from("")); len(lacking) > 0 {
		return found("Nothing says what these stand for, or when they can go: %s.",
			share(len(lacking), len(cases), "case")).naming(lacking).
			cure("Give each an origin, such as origin: {kind: traffic, date: 2026-03-23}; " +
				"`goldset lint` lists them with file and line.")
	}
	return ok("Every case says where it came from.")
}

func littleTraffic(cases []*set.Case) Symptom {
	cases = lists.Keep(cases, func(c *set.Case) bool { return c.Anchor() == "" })
	traffic, unsaid := lists.Count(cases, from(set.Traffic)), lists.Count(cases, from(""))
	evidence := "From real traffic: " + share(traffic, len(cases), "case") + ", variations aside."
	switch {
	case 2*traffic > len(cases):
		return ok("%s", evidence)
	case 2*(traffic+unsaid) > len(cases):
		return unknown("%s The %s with no origin could tip it.", evidence, phrase.Int(unsaid)).
			cure(StepGiveOrigins)
	}
	return found("%s The rest show what the team expects users to ask.", evidence).
		cure("Sample real requests with `goldset import LOG --sample N --set origin.kind=traffic`.")
}

func manyVariants(cases []*set.Case) Symptom {
	others := lists.Count(cases, notVariant)
	evidence := phrase.Count(len(cases)-others, "variant") + " beside " + phrase.Count(others, "other case") + "."
	if len(cases) > 2*others {
		return found("%s A family counts once, so more variants cost calls and narrow no interval.", evidence).
			cure("Add real cases with `goldset import` or `goldset add`, or set status: retired on some variants.")
	}
	return ok("%s", evidence)
}

func benchmarkCases(cases []*set.Case) Symptom {
	cases = lists.Keep(cases, func(c *set.Case) bool { return notVariant(c) && c.InHeadline() })
	if public := lists.Keep(cases, from(set.Benchmark)); len(public) > 0 {
		return found("Presumed seen in training, yet counted in the headline: %s.",
			share(len(public), len(cases), "case")).naming(public).
			cure("Replace them with cases of your own, " +
				"or take them out of the headline with `goldset burn ID... --reason 'public benchmark'`.")
	}
	if unsaid := lists.Count(cases, from("")); unsaid > 0 {
		return unknown("None is marked as a benchmark's, but the origin is missing from %s.", phrase.Count(unsaid, "case")).
			cure(StepGiveOrigins)
	}
	return ok("No case in the headline is from a benchmark.")
}

func capabilityCount(cases []*set.Case) Symptom {
	names := lists.Distinct(lists.Map(cases, func(c *set.Case) string { return c.Capability }))
	evidence := "The cases cover " + phrase.Count(len(names), "capability") + "."
	switch {
	case len(names) < fewestCapabilities:
		return found("%s So few let a loss in one skill hide in the average.", evidence).
			cure("List under capabilities in goldset.yaml the 5 to 8 things that the system must do, and give each its cases.")
	case len(names) > mostCapabilities:
		return found("%s So many spread the cases thin, and each comparison loses power.", evidence).
			cure("Merge them into 5 to 8 in goldset.yaml and in the cases; keep finer divisions as tags.")
	}
	return ok("%s", evidence)
}

func (u *Upkeep) smallCapabilities(cases []*set.Case) Symptom {
	sizes := u.familiesByCapability(cases)
	names := slices.Sorted(maps.Keys(sizes))
	slices.SortStableFunc(names, func(a, b string) int { return sizes[a] - sizes[b] })
	var small []string
	for _, name := range names {
		if sizes[name] < fewestFamilies {
			small = append(small, wordSize(name, sizes[name]))
		}
	}
	if len(small) == 0 {
		return ok("The smallest, with the interval of a rate near 80%%: %s.", wordSize(names[0], sizes[names[0]]))
	}
	return found("%s, each with the interval that all of its families would give a rate near 80%%: %s.",
		share(len(small), len(names), "capability"), phrase.List(small, mostCapabilities)).
		cure("Bring each to 30 to 50 cases with `goldset import` or `goldset add`; " +
			"variations of a case count with it as one.")
}

// familiesByCapability counts the families in the headline. A capability with none is there too.
func (u *Upkeep) familiesByCapability(cases []*set.Case) map[string]int {
	sizes := map[string]int{}
	for _, name := range u.Set.Header.Capabilities.Names() {
		sizes[name] = 0
	}
	seen := map[[2]string]bool{}
	for _, c := range cases {
		size := sizes[c.Capability]
		if key := [2]string{c.Capability, c.Family}; c.InHeadline() && !seen[key] {
			seen[key] = true
			size++
		}
		sizes[c.Capability] = size
	}
	return sizes
}

func wordSize(capability string, families int) string {
	if families == 0 {
		return capability + " (no case)"
	}
	rate := stats.Proportion(int(math.Round(healthyRate*float64(families))), families)
	return fmt.Sprintf("%s (%s, n=%s)", capability, phrase.Interval(rate.Low, rate.High), phrase.Int(families))
}
