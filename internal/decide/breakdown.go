package decide

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// By is a way to group results.
type By string

// The ways to group.
const (
	ByCapability By = "capability"
	ByCriterion  By = "criterion"
	ByField      By = "field"
	ByOrigin     By = "origin"
	ByTag        By = "tag"
	ByType       By = "type"
	ByVariation  By = "variation"
)

// Groupings returns the names of the ways to group.
func Groupings() []string {
	return []string{
		string(ByCapability), string(ByCriterion), string(ByField), string(ByOrigin),
		string(ByTag), string(ByType), string(ByVariation),
	}
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (by *By) UnmarshalText(text []byte) error {
	*by = By(strings.ToLower(string(text)))
	if !slices.Contains(Groupings(), string(*by)) {
		return errors.New(fault.Suggest(string(text), Groupings()))
	}
	return nil
}

func (by By) names(r result.Row) []string {
	switch by {
	case ByOrigin:
		return []string{cmp.Or(string(r.Origin), "unknown")}
	case ByTag:
		return slices.Compact(slices.Sorted(slices.Values(r.Tags)))
	case ByType:
		return []string{string(r.TestType())}
	case ByVariation:
		return []string{r.Variation}
	}
	return []string{r.Capability}
}

// groups returns a run's headline rows by group. For a criterion or field, the
// rows' verdicts are those of that alone.
func (by By) groups(r *result.Run) doc.Map[[]result.Row] {
	columns := r.Criteria
	switch by {
	case ByCriterion:
	case ByField:
		columns = r.Fields
	default:
		return result.Group(result.Headline(r.Rows), by.names)
	}
	var groups doc.Map[[]result.Row]
	for _, column := range columns {
		groups = append(groups, doc.Entry[[]result.Row]{Name: column.Name, Value: result.Headline(column.Value)})
	}
	return groups
}

// Breakdown is a run's rates in groups other than capabilities.
type Breakdown struct {
	By     By                  `json:"by"`
	Groups doc.Map[stats.Rate] `json:"groups"`
}

func breakDown(r *result.Run, by By) *Breakdown {
	if by == "" || by == ByCapability {
		return nil
	}
	groups := result.Rates(by.groups(r))
	if r.FailedIn != "" {
		result.DropIntervals(groups)
	}
	return &Breakdown{by, groups}
}

// Group is the comparison within one of several groups, which are tested together.
type Group struct {
	Baseline   stats.Rate            `json:"baseline"`
	Candidate  stats.Rate            `json:"candidate"`
	Difference stats.GroupDifference `json:"difference"`
	Verdict    stats.Verdict         `json:"verdict"`
}

func byCapability(pairs []Pair) doc.Map[[]Pair] {
	return result.Group(pairs, func(p Pair) []string { return ByCapability.names(p.Cand) })
}

func pairGroups(base, cand doc.Map[[]result.Row]) doc.Map[[]Pair] {
	rows := make(map[string][]result.Row, len(base))
	for _, group := range base {
		rows[group.Name] = group.Value
	}
	var groups doc.Map[[]Pair]
	for _, group := range cand {
		if pairs, _ := Match(rows[group.Name], group.Value); len(pairs) > 0 {
			groups = append(groups, doc.Entry[[]Pair]{Name: group.Name, Value: pairs})
		}
	}
	return groups
}

// compareGroups leaves the hidden groups out. They still count among the tests, as
// unchanged, since the others' adjusted figures would otherwise tell how they did.
func compareGroups(groups doc.Map[[]Pair], hidden map[string]bool, stage stats.Stage) doc.Map[Group] {
	scored := passCountsOfGroups(groups, asTheyAre)
	for i, group := range groups {
		if hidden[group.Name] {
			for j := range scored[i] {
				scored[i][j].Base = scored[i][j].Cand
			}
		}
	}
	compared := doc.Map[Group]{}
	for i, difference := range stage.CompareGroups(scored) {
		if hidden[groups[i].Name] {
			continue
		}
		group := Group{Difference: difference, Verdict: difference.Verdict}
		group.Baseline, group.Candidate = ratesOfSides(scored[i])
		compared = append(compared, doc.Entry[Group]{Name: groups[i].Name, Value: group})
	}
	return compared
}
