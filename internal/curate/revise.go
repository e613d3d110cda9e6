package curate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Details are what a person can change in a case, besides its conditions.
type Details struct {
	Input      doc.JSON   `json:"input,omitempty"`
	Solution   set.Answer `json:"solution,omitempty"`
	Capability string     `json:"capability,omitempty"`
	Critical   bool       `json:"critical,omitempty"`
	Origin     set.Origin `json:"origin,omitzero"`
	LabelledBy string     `json:"labelled_by,omitempty"`

	User set.SimulatedUser `json:"user,omitzero"` // zero if the case has none

	Given set.Digest `json:"given,omitempty"` // of all that the system is given, which the conditions are written for
}

// DetailsOf returns those of a case.
func DetailsOf(c *set.Case) Details {
	user := *cmp.Or(c.User, &set.SimulatedUser{})
	return Details{c.Input, c.Solution, c.Capability, c.Critical, c.Origin, c.LabelledBy, user, c.InputDigest}
}

// ConditionEdit is what became of one condition. Was is nil for a new one, and Now for one that is removed.
type ConditionEdit struct{ Was, Now *condition.Condition }

// Edit is a case as a person saw it and as they left it, which tells what they changed.
type Edit struct {
	Was, Now    Details
	Must, Never []ConditionEdit
	Settled     []string // of its todo
}

// EditOf returns the edit that changes nothing in a case.
func EditOf(c *set.Case) Edit {
	return Edit{Was: DetailsOf(c), Now: DetailsOf(c), Must: unchanged(c.Must), Never: unchanged(c.Never)}
}

func unchanged(conditions []condition.Condition) []ConditionEdit {
	edits := make([]ConditionEdit, len(conditions))
	for i := range conditions {
		edits[i] = ConditionEdit{&conditions[i], &conditions[i]}
	}
	return edits
}

func (edit Edit) apply(c *set.Case) {
	c.Input, c.Solution, c.Origin = edit.Now.Input, edit.Now.Solution, edit.Now.Origin
	c.Capability, c.ClassifiedBy = edit.Now.Capability, ""
	c.Critical, c.LabelledBy = edit.Now.Critical, edit.Now.LabelledBy
	c.Must, c.Never = kept(edit.Must), kept(edit.Never)
	if user := edit.Now.User; user != edit.Was.User { // one that a variant inherits stays its anchor's
		c.User = nil
		if user.Goal != "" {
			c.User = &user
		}
	}
	c.Todo = slices.DeleteFunc(slices.Clone(c.Todo), func(text string) bool { return slices.Contains(edit.Settled, text) })
}

func kept(edits []ConditionEdit) (conditions []condition.Condition) {
	for _, edit := range edits {
		if edit.Now != nil {
			conditions = append(conditions, *edit.Now)
		}
	}
	return conditions
}

func removedPlaces(edits []ConditionEdit) (places []int) {
	for i, edit := range edits {
		if edit.Now == nil {
			places = append(places, i)
		}
	}
	return places
}

// Of returns a copy of the case as the person left it. Its digests are the old ones.
func (edit Edit) Of(c *set.Case) *set.Case {
	revised := *c
	edit.apply(&revised)
	return &revised
}

// Revised says what Revise did.
type Revised struct {
	Case         *set.Case // as it was saved
	Rewritten    bool      // its conditions changed
	AnswerInNote bool      // the right answer went to its note, since words cannot show an action
}

// Revise stores what a person changed in a case, beside what others have changed since. If the two overlap it
// returns ErrChanged. It confirms the capability, credits changed conditions to the person, and counts as
// verifying a finished case.
func (e *Editor) Revise(id string, typed Edit) (done Revised, err error) {
	err = e.updateCase(id, func(tx *set.Tx, c *set.Case) error {
		edit, overlaps := typed.Merge(c)
		if len(overlaps) > 0 {
			return ErrChanged
		}
		if edit.Now.Capability != c.Capability {
			edit.Now.Capability = spelledAsIn(tx.Set, edit.Now.Capability)
		}
		if edit.Now.Origin.Kind == set.Incident && edit.Now.Origin != c.Origin {
			edit.Now.Origin.Date = cmp.Or(edit.Now.Origin.Date, calendar.Today())
		}
		revised := edit.Of(c)
		if err := edit.Check(tx.Set, c); err != nil {
			return err
		}
		done = Revised{Case: revised, Rewritten: !SameConditions(c, revised)}
		// As a solution, words alone would fail the case and have it reported as too strict.
		words := doc.JSON(revised.Solution)
		done.AnswerInNote = revised.Solution != c.Solution && words.Kind() == doc.Text && NeedsActions(revised)
		countedOtherwise := c.Capability != revised.Capability || c.Critical != revised.Critical
		askedOtherwise := c.Input != revised.Input || edit.Now.User != edit.Was.User
		if c.Drawer != set.Inbox && (done.Rewritten || countedOtherwise || askedOtherwise) {
			tx.RaiseVersion()
		}
		return cmp.Or(
			tx.MarkRemoved(id, "must", removedPlaces(edit.Must)),
			tx.MarkRemoved(id, "never", removedPlaces(edit.Never)),
			tx.Edit(id, func(c *set.Case) {
				edit.apply(c)
				if done.Rewritten && edit.Now.LabelledBy == edit.Was.LabelledBy {
					c.LabelledBy = cmp.Or(listedAs(&tx.Header, e.Who), e.Who)
				}
				if done.AnswerInNote {
					c.Solution = ""
					c.Note = withNote(c.Note, "A right answer, in words: "+words.Text(), e.Who)
				}
				if c.Finished() {
					c.Verified, c.VerifiedBy = calendar.Today(), e.Who
				}
			}))
	})
	return done, err
}

// NeedsActions reports whether a right answer to a case takes more than words.
func NeedsActions(c *set.Case) bool {
	return slices.ContainsFunc(c.Must, func(must condition.Condition) bool { return must.Reads().Actions() })
}

// SameConditions reports whether two cases ask the same of an answer.
func SameConditions(a, b *set.Case) bool {
	return set.SortedConditions(a.Must) == set.SortedConditions(b.Must) &&
		set.SortedConditions(a.Never) == set.SortedConditions(b.Never)
}

// Check returns why Revise would refuse the edit of a case as it stands, or nil.
func (edit Edit) Check(s *set.Set, was *set.Case) error {
	h, c := &s.Header, edit.Of(was)
	switch {
	case c.VariantOf != "":
		return fault.Bad("a variant takes its conditions from %s", c.VariantOf)
	case c.Capability != "" && len(h.Capabilities) > 0 && !h.Capabilities.Has(c.Capability):
		return fault.Bad("the set has no capability %q", c.Capability)
	case c.Drawer != set.Inbox && !c.Finished():
		return fault.Bad("this case is in use, so it needs %s", strings.Join(c.Missing(), " and "))
	}
	switch user := edit.Now.User; {
	case user.Goal == "" && user != (set.SimulatedUser{}):
		return fault.Bad("say what the user wants in the end, or empty the other fields about them")
	case user.MaxTurns < 0, user.MaxTurns > set.MostTurns, c.User != nil && user.TurnLimit() <= len(c.Turns):
		return fault.Bad("the number of the user's messages must be from %d to %d", len(c.Turns)+1, set.MostTurns)
	}
	if err := checkOrigin(c.Origin); err != nil && c.Origin != was.Origin {
		return err
	}
	if _, input, err := s.Digests(c); err == nil && c.Input != was.Input && c.Drawer != set.Inbox {
		repeated := func(other *set.Case) bool { return other.InputDigest == input && other.Runnable() && other != was }
		if len(s.Where(repeated)) > 0 {
			return fault.Bad("another case in use has just that request")
		}
	}
	return edit.checkConditions(h, c)
}

// checkConditions refuses what lint calls an error, and a sentence where an action's name belongs.
func (edit Edit) checkConditions(h *set.Header, c *set.Case) error {
	for _, change := range slices.Concat(edit.Must, edit.Never) {
		now := change.Now
		if now != nil && now.Kind == condition.Tool && change.changes() && strings.ContainsFunc(now.Text, unicode.IsSpace) {
			return fault.Bad("“%s” is not the name of an action, which has no spaces", now.Text).
				WithHint("choose one of the names offered, or have it checked in plain words")
		}
	}
	if clashes := check.Contradictions(h, c.Must, c.Never); len(clashes) > 0 {
		return fault.Bad("no answer can meet both “Must: %s” and “Never: %s”", clashes[0].Must.Words(),
			clashes[0].Never.Words()).WithHint("change one of them")
	}
	return checkConditions(h, c.Must, c.Never)
}
