package label

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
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

// Attempts is every draw and attempt in a set, oldest first. It is not safe for
// concurrent use, but any number of them, in any processes, may share a set.
type Attempts struct {
	Draws     []AttemptDraw
	All       []Attempt
	Encrypted int // records that the key at hand cannot read

	set *set.Set
}

// DrawCases samples n of the cases, each from another family, and stores the draw. A
// seed of 0 takes up the latest draw from those drawers if it has that size and is
// unfinished, and otherwise starts the next.
func (a *Attempts) DrawCases(who string, drawers []set.Drawer, cases []*set.Case, n int, seed int64) (AttemptDraw, error) {
	draw := AttemptDraw{Seed: cmp.Or(seed, int64(len(a.Draws)+1)), Drawers: drawers, Who: who, Time: a.now()}
	if draw.Cases = sampleFamilies(cases, n, draw.Seed); len(draw.Cases) == 0 {
		return AttemptDraw{}, fault.Bad("there is no case to draw")
	}
	draw.ID = set.SumJSON([]any{draw.Seed, draw.Cases}).Short()
	if latest, ok := a.LatestDraw(drawers); ok {
		resumable := slices.Equal(latest.Drawers, drawers) && len(latest.Cases) == len(draw.Cases) && len(a.Remaining(latest)) > 0
		if latest.ID == draw.ID || seed == 0 && resumable {
			return latest, nil
		}
	}
	if err := appendAttemptLine(a.set, who, attemptLine{Draw: &draw}, nil); err != nil {
		return AttemptDraw{}, err
	}
	a.Draws = append(a.Draws, draw)
	return draw, nil
}

func (a *Attempts) now() time.Time {
	var last time.Time
	if len(a.Draws) > 0 {
		last = a.Draws[len(a.Draws)-1].Time
	}
	if len(a.All) > 0 && a.All[len(a.All)-1].Time.After(last) {
		last = a.All[len(a.All)-1].Time
	}
	return after(last)
}

// sampleFamilies orders by a hash, so the draw depends neither on the order of the
// files nor on a release's random numbers. A large family is no likelier than a small one.
func sampleFamilies(cases []*set.Case, n int, seed int64) []string {
	type ticket struct {
		family, member set.Digest
		id             string
	}
	tickets := make([]ticket, len(cases))
	for i, c := range cases {
		tickets[i] = ticket{set.Sum(fmt.Appendf(nil, "%d family %s", seed, c.Family)), set.Sum(fmt.Appendf(nil, "%d case %s", seed, c.ID)), c.ID}
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Or(cmp.Compare(a.family, b.family), cmp.Compare(a.member, b.member)) })
	tickets = slices.CompactFunc(tickets, func(a, b ticket) bool { return a.family == b.family })
	var ids []string
	for _, t := range tickets[:max(0, min(n, len(tickets)))] {
		ids = append(ids, t.id)
	}
	return ids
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
func (a *Attempts) Remaining(draw AttemptDraw) []*set.Case {
	outcomes := a.outcomes(draw)
	var cases []*set.Case
	for _, id := range draw.Cases {
		c := a.set.Case(id)
		if outcomes[id] != "" || c == nil || c.Status == set.Retired || c.Encrypted() {
			continue
		}
		if access.PublicAnd(draw.Drawers...).Covers(a.set, c) {
			cases = append(cases, c)
		}
	}
	return cases
}

// outcomes keeps the first attempt at each case, the only one made without having
// seen the conditions.
func (a *Attempts) outcomes(draw AttemptDraw) map[string]AttemptOutcome {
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
	outcomes, invalid := a.outcomes(draw), 0
	for _, outcome := range outcomes {
		if outcome.Invalid() {
			invalid++
		}
	}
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
	attempt.Case, attempt.Digest, attempt.Time = c.ID, c.Digest, a.now()
	if err := appendAttemptLine(a.set, attempt.Who, attemptLine{Attempt: &attempt}, c); err != nil {
		return err
	}
	a.All = append(a.All, attempt)
	return nil
}
