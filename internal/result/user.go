package result

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// UserPart is the simulated user's name among a run's GraderParts.
const UserPart = "user"

// SetUser records the simulator that led the run's conversations, or none for the zero System. It is a part of
// the grader's digest, since it too decides verdicts from outside the cases and the system.
func (r *Run) SetUser(user System) {
	type part = doc.Entry[set.Digest]
	r.User = user
	r.GraderParts = slices.DeleteFunc(slices.Clone(r.GraderParts), func(p part) bool { return p.Name == UserPart })
	if user.Fingerprint != "" {
		r.GraderParts = append(r.GraderParts, part{Name: UserPart, Value: user.Fingerprint})
		slices.SortFunc(r.GraderParts, func(a, b part) int { return cmp.Compare(a.Name, b.Name) })
	}
	r.Grader = set.SumJSON(r.GraderParts)
}
