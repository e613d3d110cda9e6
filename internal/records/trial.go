package records

import (
	"cmp"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// CaseAfterTrial gives a new case all that a system was sent for another in a run of dev, and that one's capability
// unless it has its own. The case is marked as made after seeing an output.
func (rs *Records) CaseAfterTrial(run, id string, c set.Case) (set.Case, error) {
	r, err := rs.Find(run, "")
	if err == nil {
		err = access.MayStartFrom(rs.Set, r, id)
	}
	if err != nil {
		return c, err
	}
	row, ran := result.ByID(r.Rows)[id]
	sent := rs.Set.Case(id)
	switch {
	case !ran:
		return c, cmp.Or(r.RequireRows(), error(fault.Bad("%s did not run a case %q", r.Name, id)))
	case sent == nil || row.InputDigest != sent.InputDigest:
		return c, fault.Bad("the set does not have %s with the input that it had in %s", id, r.Name).
			WithHint("a run keeps no inputs; take it from git or the other tool, and give it with --input")
	}
	c.Input, c.History, c.Turns, c.User = sent.Input, sent.History, sent.Turns, sent.User
	c.Files, c.State, c.ToolResults = sent.Files, sent.State, sent.ToolResults
	c.Capability = cmp.Or(c.Capability, sent.Capability)
	c.AfterRun = r.Name
	return c, nil
}
