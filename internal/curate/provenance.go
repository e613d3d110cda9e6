package curate

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Defaults are values for the cases that have none of their own.
type Defaults struct {
	Capability string
	Origin     set.OriginKind
	LabelledBy string
	Verified   calendar.Date
}

func (d Defaults) check() error {
	if isFuture(d.Verified) {
		return fault.Bad("the date %s is in the future", d.Verified).
			WithHint("give the day on which the conditions were last confirmed, as YEAR-MONTH-DAY")
	}
	return nil
}

// fill gives a case the values that it lacks, and returns the names of those fields. A variant has its anchor's.
func (d Defaults) fill(c *set.Case) (filled []string) {
	if c.VariantOf != "" {
		return nil
	}
	fills := func(field string, lacks, given bool) bool {
		if lacks && given {
			filled = append(filled, field)
		}
		return lacks && given
	}
	if fills("capability", c.Capability == "", strings.TrimSpace(d.Capability) != "") {
		c.Capability = strings.TrimSpace(d.Capability)
	}
	if fills("origin", c.Origin.Kind == "", d.Origin != "") {
		c.Origin.Kind = d.Origin
	}
	// Nobody has written or confirmed the conditions of a case that has none.
	hasConditions := !slices.Contains(c.Missing(), "a condition")
	if fills("labelled_by", c.LabelledBy == "" && hasConditions, d.LabelledBy != "") {
		c.LabelledBy = d.LabelledBy
	}
	if fills("verified", c.Verified == "" && hasConditions, d.Verified != "") {
		c.Verified = d.Verified
	}
	return filled
}

// LackedProvenance names the fields that lint will ask of a case, once it is finished.
func LackedProvenance(c *set.Case) []string {
	probe := *c
	return Defaults{Origin: set.Traffic, LabelledBy: "someone", Verified: calendar.Today()}.fill(&probe)
}

// FillReport says how many cases got each field.
type FillReport struct {
	Cases    int            `json:"cases"`
	Filled   map[string]int `json:"filled"`
	Warnings []string       `json:"-"`
}

// Fill gives the defaults to the named cases, or with no ids to all. It replaces no value and needs no key. Since only
// a case in the inbox can lack a capability, nothing that is measured changes.
func Fill(dir string, ids []string, d Defaults) (*FillReport, error) {
	if d == (Defaults{}) {
		return nil, fault.Bad("say what to fill in").WithHint("use --origin, --labelled-by, --verified or --capability")
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	r := &FillReport{Filled: map[string]int{}}
	return r, set.Update(dir, func(tx *set.Tx) (err error) {
		if len(ids) == 0 {
			ids = set.IDs(tx.Where(func(c *set.Case) bool { return c.Status != set.Retired && !isInitExample(c) }))
		}
		d.Capability = strings.TrimSpace(d.Capability)
		lacksCapability := func(id string) bool { return tx.Case(id) != nil && tx.Case(id).Capability == "" }
		switch {
		case d.Capability == "" || !slices.ContainsFunc(ids, lacksCapability):
		case len(tx.Header.Capabilities) == 0: // an import would have started the list too
			err = tx.SetHeader("", "capabilities", d.Capability)
		default:
			d.Capability, r.Warnings, err = declaredCapability(tx, d.Capability)
		}
		if err != nil {
			return err
		}
		return forEachCase(tx.Set, ids, func(c *set.Case) error {
			filled := d.fill(new(c.Written()))
			if len(filled) == 0 {
				return nil
			}
			r.Cases++
			for _, field := range filled {
				r.Filled[field]++
			}
			return tx.Edit(c.ID, func(c *set.Case) { d.fill(c) })
		})
	})
}
