package decide

import (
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
	return []string{string(ByCapability), string(ByCriterion), string(ByField), string(ByOrigin), string(ByTag), string(ByType), string(ByVariation)}
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (by *By) UnmarshalText(text []byte) error {
	if *by = By(strings.ToLower(string(text))); !slices.Contains(Groupings(), string(*by)) {
		return errors.New(fault.Suggest(string(text), Groupings()))
	}
	return nil
}

func (by By) names(r result.Row) []string {
	switch by {
	case ByOrigin:
		if r.Origin == "" {
			return []string{"unknown"}
		}
		return []string{string(r.Origin)}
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
// rows' marks are those of that alone.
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
	groups := rates(by.groups(r))
	for i := 0; r.FailedIn != "" && i < len(groups); i++ {
		groups[i].Value = groups[i].Value.WithoutInterval()
	}
	return &Breakdown{by, groups}
}

func rates(groups doc.Map[[]result.Row]) doc.Map[stats.Rate] {
	all := make(doc.Map[stats.Rate], len(groups))
	for i, group := range groups {
		all[i] = doc.Entry[stats.Rate]{Name: group.Name, Value: result.Rate(group.Value)}
	}
	return all
}
