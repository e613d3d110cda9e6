package label

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// AttemptOutcome is what came of a person's attempt to solve a case.
type AttemptOutcome string

// The outcomes of an attempt.
const (
	AttemptSolved     AttemptOutcome = "solved"     // the answer meets the conditions
	AttemptRejected   AttemptOutcome = "rejected"   // it does not, though the person holds it to be right
	AttemptMistaken   AttemptOutcome = "mistaken"   // it does not, and the person agrees with the conditions
	AttemptUnsolvable AttemptOutcome = "unsolvable" // what the system is given is not enough
)

// Invalid reports whether the outcome counts against the case.
func (o AttemptOutcome) Invalid() bool { return o == AttemptRejected || o == AttemptUnsolvable }

func (o AttemptOutcome) known() bool {
	return o.Invalid() || o == AttemptSolved || o == AttemptMistaken
}

// Attempt is one person's try at a case, seeing only what a system would see.
type Attempt struct {
	Case    string         `json:"case"`
	Digest  set.Digest     `json:"digest"`
	Draw    string         `json:"draw,omitempty"` // "" if the person chose the case, which no estimate can use
	Outcome AttemptOutcome `json:"outcome"`
	Answer  string         `json:"answer,omitempty"`
	Note    string         `json:"note,omitempty"`
	Who     string         `json:"who"`
	Time    time.Time      `json:"time"`

	// Unreviewed means that the answer did not plainly pass, and the person has yet to say whose fault that is.
	Unreviewed bool `json:"unreviewed,omitzero"`
	// Amends puts it in the place of the person's last attempt at the case.
	Amends bool `json:"amends,omitzero"`
}

// AttemptDraw is a random sample of cases for people to solve. It is stored before
// anyone sees them, so that the awkward ones cannot be passed over unnoticed.
type AttemptDraw struct {
	ID      string       `json:"id"`
	Seed    int64        `json:"seed"`
	Drawers []set.Drawer `json:"drawers"`
	Cases   []string     `json:"cases"`
	Who     string       `json:"who"`
	Time    time.Time    `json:"time"`
}

// Attempts is every draw and attempt in a set, oldest first. It is not safe for concurrent use.
type Attempts struct {
	recordFolder
	Draws []AttemptDraw
	All   []Attempt
}

// ReadAttempts reads everyone's draws and attempts.
func ReadAttempts(s *set.Set) (*Attempts, error) {
	a := &Attempts{}
	a.recordFolder = recordFolder{set: s, dir: attemptsDir, index: a.indexRecords}
	return a, a.Refresh()
}

func (a *Attempts) indexRecords(records []*record) {
	a.Draws, a.All = nil, nil
	for _, r := range records {
		switch {
		case r.Draw != nil:
			a.Draws = append(a.Draws, *r.Draw)
		case r.Retraction != nil:
			if i := a.lastAt(r.Retraction.Case, r.Retraction.Label); i >= 0 {
				a.All = slices.Delete(a.All, i, i+1)
			}
		case r.Attempt.Amends && a.lastAt(r.Attempt.Case, r.Attempt.Who) >= 0:
			a.All[a.lastAt(r.Attempt.Case, r.Attempt.Who)] = *r.Attempt
		default:
			a.All = append(a.All, *r.Attempt)
		}
	}
}

// lastAt returns the index of a person's last attempt at a case, or -1.
func (a *Attempts) lastAt(caseID, who string) int {
	for i, attempt := range slices.Backward(a.All) {
		if attempt.Case == caseID && SamePerson(attempt.Who, who) {
			return i
		}
	}
	return -1
}

// By returns a person's last attempt at a case as it is today, or nil.
func (a *Attempts) By(who string, c *set.Case) *Attempt {
	if i := a.lastAt(c.ID, who); i >= 0 && a.All[i].Digest == c.Digest {
		return new(a.All[i])
	}
	return nil
}

// Withdraw takes back a person's last attempt at a case. It is for one that showed them no conditions.
func (a *Attempts) Withdraw(who, caseID string) error {
	return a.change(func(lines newLines) error {
		return a.put(lines, who, record{Retraction: &retraction{who, caseID, a.now()}})
	})
}

// DrawCases samples n of the cases, each from another family, and stores the draw. A
// seed of 0 takes up the latest draw from those drawers if it has that size and is
// unfinished, and otherwise starts the next.
func (a *Attempts) DrawCases(
	who string, drawers []set.Drawer, cases []*set.Case, n int, seed int64,
) (AttemptDraw, error) {
	draw := AttemptDraw{Seed: cmp.Or(seed, int64(len(a.Draws)+1)), Drawers: drawers, Who: who, Time: a.now()}
	draw.Cases = sampleFamilies(cases, n, draw.Seed)
	if len(draw.Cases) == 0 {
		return AttemptDraw{}, fault.Bad("there is no case to draw")
	}
	draw.ID = set.SumJSON([]any{draw.Seed, draw.Cases}).Short()
	if latest, ok := a.LatestDraw(drawers); ok {
		alike := slices.Equal(latest.Drawers, drawers) && len(latest.Cases) == len(draw.Cases)
		if latest.ID == draw.ID || seed == 0 && alike && len(a.Remaining(latest)) > 0 {
			return latest, nil
		}
	}
	return draw, a.change(func(lines newLines) error { return a.put(lines, who, record{Draw: &draw}) })
}

// LatestDraw returns the newest draw that took no case from any other drawer.
func (a *Attempts) LatestDraw(drawers []set.Drawer) (AttemptDraw, bool) {
	for _, draw := range slices.Backward(a.Draws) {
		if !slices.ContainsFunc(draw.Drawers, func(d set.Drawer) bool { return !slices.Contains(drawers, d) }) {
			return draw, true
		}
	}
	return AttemptDraw{}, false
}

// Remaining returns the drawn cases that nobody has tried, less those that have since
// been removed, retired or dealt to a protected drawer that the draw did not open.
func (a *Attempts) Remaining(draw AttemptDraw) (cases []*set.Case) {
	outcomes := a.firstOutcomes(draw)
	scope := access.PublicAnd(draw.Drawers...)
	for _, id := range draw.Cases {
		if c := a.set.Case(id); outcomes[id] == "" && scope.Shows(a.set, c) && c.Status != set.Retired {
			cases = append(cases, c)
		}
	}
	return cases
}

// SolveWork is what is left of a draw for one person.
type SolveWork struct {
	Draw       AttemptDraw // its ID is "" if there is none
	Unreviewed []*set.Case // those that they have answered, and must still review
	Cases      []*set.Case // those that they can try blind, in an order of their own
	ForOthers  int         // those whose conditions they know
}

// SolveWork returns a person's part of the latest draw that has one of the queue's cases.
func (q *Queue) SolveWork(a *Attempts, p Person) (work SolveWork) {
	for _, draw := range slices.Backward(a.Draws) {
		if slices.ContainsFunc(draw.Cases, func(id string) bool { return q.scope.Shows(a.set, a.set.Case(id)) }) {
			work.Draw = draw
			break
		}
	}
	for _, id := range work.Draw.Cases {
		if c := a.set.Case(id); q.covers(c) && cmp.Or(a.By(p.Name, c), &Attempt{}).Unreviewed {
			work.Unreviewed = append(work.Unreviewed, c)
		}
	}
	left, _ := q.scope.Split(a.set, a.Remaining(work.Draw))
	work.Cases = slices.DeleteFunc(slices.Clone(left), q.KnowsConditions(p))
	work.ForOthers = len(left) - len(work.Cases)
	shuffle(work.Cases, func(c *set.Case) set.Digest { return randomKey(person(p.Name), "solve", c.ID) })
	return work
}

// KnowsConditions returns a test of whether a person has written or seen the conditions of a case's family.
func (q *Queue) KnowsConditions(p Person) func(*set.Case) bool {
	seen := q.labels.seenBy(p.Name)
	return func(c *set.Case) bool {
		written := cmp.Or(q.labels.set.Case(c.VariantOf), c)
		return seen[c.Family] || p.hasRead(c) || SamePerson(written.LabelledBy, p.Name) || SamePerson(c.ReviewedBy, p.Name)
	}
}

// firstOutcomes has the first attempt at each case, the only one made without having seen the conditions.
func (a *Attempts) firstOutcomes(draw AttemptDraw) map[string]AttemptOutcome {
	outcomes := map[string]AttemptOutcome{}
	for _, attempt := range slices.Backward(a.All) {
		if attempt.Draw == draw.ID && slices.Contains(draw.Cases, attempt.Case) {
			outcomes[attempt.Case] = attempt.Outcome
		}
	}
	return outcomes
}

// InvalidShare estimates the share of invalid cases when the draw was made. Cases
// mended since still count: those that were not drawn have not been mended.
func (a *Attempts) InvalidShare(draw AttemptDraw) stats.Rate {
	outcomes := a.firstOutcomes(draw)
	invalid := lists.Count(slices.Collect(maps.Values(outcomes)), AttemptOutcome.Invalid)
	return stats.Proportion(invalid, len(outcomes))
}

// Current returns the latest attempt at each case that has not changed since, by id.
func (a *Attempts) Current() map[string]Attempt {
	current := map[string]Attempt{}
	for _, attempt := range a.All {
		if c := a.set.Case(attempt.Case); c != nil && c.Digest == attempt.Digest {
			current[c.ID] = attempt
		}
	}
	return current
}

// Record stores an attempt at a case. It fills in Case, Digest and Time.
func (a *Attempts) Record(c *set.Case, attempt Attempt) error {
	if !attempt.Outcome.known() || attempt.Who == "" {
		return fault.Bad("an attempt needs a person and one of the outcomes solved, rejected, mistaken and unsolvable")
	}
	attempt.Case, attempt.Digest = c.ID, c.Digest
	return a.change(func(lines newLines) error {
		attempt.Time = a.now()
		return a.put(lines, attempt.Who, record{Attempt: &attempt})
	})
}
