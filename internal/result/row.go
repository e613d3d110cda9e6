package result

import (
	"slices"

	"github.com/goldset/goldset/internal/set"
)

// Case is what a run keeps of a case: enough to pair and group it, and no text.
// Runs on the same cases share these, so they must not be changed.
type Case struct {
	ID          string         `json:"id"`
	Digest      set.Digest     `json:"digest,omitempty"`
	InputDigest set.Digest     `json:"input_digest,omitempty"`
	Capability  string         `json:"capability,omitempty"`
	Family      string         `json:"family,omitempty"`     // "" if that is the case's own id
	Type        set.TestType   `json:"type,omitempty"`       // "" for a plain case
	VariantOf   string         `json:"variant_of,omitempty"` // "" if that is the family's first anchor
	Variation   string         `json:"variation,omitempty"`
	Status      set.Status     `json:"status,omitempty"`
	Burned      bool           `json:"burned,omitzero"`
	Critical    bool           `json:"critical,omitzero"`
	Origin      set.OriginKind `json:"origin,omitempty"`
	Tags        []string       `json:"tags,omitempty"`
}

// Snapshot returns what a run keeps of c.
func Snapshot(c *set.Case) *Case {
	snapshot := &Case{
		ID: c.ID, Digest: c.Digest, InputDigest: c.InputDigest, Capability: c.Capability, Variation: c.Variation,
		Status: c.Status, Burned: c.Burned != nil, Critical: c.Critical, Origin: c.Origin.Kind, Tags: c.Tags,
	}
	if c.Family != c.ID {
		snapshot.Family, snapshot.Type = c.Family, c.TestType()
	}
	if c.VariantOf != c.Family {
		snapshot.VariantOf = c.VariantOf
	}
	return snapshot
}

// FamilyID returns the id of the family's first anchor.
func (c *Case) FamilyID() string {
	if c.Family == "" {
		return c.ID
	}
	return c.Family
}

// TestType returns what the case tests.
func (c *Case) TestType() set.TestType {
	if c.Type == "" {
		return set.Functionality
	}
	return c.Type
}

// InHeadline reports whether the case counts in the pass rate.
func (c *Case) InHeadline() bool { return c.Status == set.Active && !c.Burned }

// Row is how one case fared.
type Row struct {
	*Case
	Trials  Trials
	Recheck *Recheck // nil unless a gate tried the case again, as its candidate
}

// AllPassed reports whether every trial of the case passed.
func (r Row) AllPassed() bool { return r.Trials.Passes() == len(r.Trials) }

// CriticalFailures counts the trials that block a release.
func (r Row) CriticalFailures() int {
	if r.Status == set.Ambiguous {
		return 0
	}
	return r.Trials.count(func(t Trial) bool { return t.Critical })
}

// Blocks reports whether any trial of the case blocks a release.
func (r Row) Blocks() bool { return r.CriticalFailures() > 0 }

// ByID indexes rows by their cases' ids.
func ByID(rows []Row) map[string]Row {
	byID := make(map[string]Row, len(rows))
	for _, row := range rows {
		byID[row.ID] = row
	}
	return byID
}

// RowsAsOfToday returns the run's rows of the given cases, with the bookkeeping that those
// have now. A case that has changed since has no row. h says which criteria block.
func (r *Run) RowsAsOfToday(h *set.Header, cases []*set.Case) []Row {
	byID := make(map[string]*set.Case, len(cases))
	for _, c := range cases {
		byID[c.ID] = c
	}
	breaches := r.breaches(h)
	var rows []Row
	for _, row := range r.Rows {
		c := byID[row.ID]
		if c == nil || c.Digest != row.Digest && row.Digest != "" { // some tools record only ids
			continue
		}
		trials := slices.Clone(row.Trials)
		for i := range trials {
			if c.Critical {
				trials[i] = trials[i].OfCriticalCase()
			} else if row.Critical && !breaches[row.ID] {
				trials[i].Critical = false
			}
		}
		rows = append(rows, Row{Snapshot(c), trials, row.Recheck})
	}
	return rows
}

// breaches returns the ids of the cases that failed a blocking criterion.
func (r *Run) breaches(h *set.Header) map[string]bool {
	ids := map[string]bool{}
	for _, criterion := range r.Criteria {
		for _, row := range criterion.Value {
			if h.Blocking(criterion.Name) && row.Trials.Fails() > 0 {
				ids[row.ID] = true
			}
		}
	}
	return ids
}
