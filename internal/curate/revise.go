package curate

import (
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// ErrChanged means that a change was not made, because what it was based on has changed too.
var ErrChanged = errors.New("someone else changed this in the meantime")

// CaseVersion is a case as a person had it before them.
type CaseVersion struct {
	ID    string
	Stamp set.Digest
}

// VersionOf returns the present state of a case whose text is at hand.
func VersionOf(c *set.Case) CaseVersion {
	own := c.Written()
	own.Locked = nil
	return CaseVersion{c.ID, set.SumJSON([]any{own, c.Digest, c.Drawer})}
}

// Decisions are what a person decides about a case.
type Decisions struct {
	Must, Never []condition.Condition
	Solution    set.Answer
	Capability  string
	Critical    bool
	Todo        []string // what is still unsettled
}

func (r Decisions) apply(c *set.Case) {
	c.Must = r.Must
	c.Never = r.Never
	c.Solution = r.Solution
	c.Todo = r.Todo
	c.Capability = r.Capability
	c.ClassifiedBy = ""
	c.Critical = r.Critical
}

// Of returns a copy of the case with the decisions made. Its digests are the old ones.
func (r Decisions) Of(c *set.Case) *set.Case {
	revised := *c
	r.apply(&revised)
	return &revised
}

// Revise stores a person's decisions. It confirms the capability, credits changed
// conditions to them, and counts as verifying a finished case.
func Revise(dir string, seen CaseVersion, who string, r Decisions) error {
	return updateCase(dir, seen.ID, func(tx *set.Tx, c *set.Case) error {
		revised := r.Of(c)
		if now := VersionOf(c); now != seen {
			if VersionOf(revised) == now { // as when a form is sent twice
				return nil
			}
			return ErrChanged
		}
		if err := checkRevised(&tx.Header, revised); err != nil {
			return err
		}
		rewritten := !SameConditions(c, revised)
		if c.Drawer != set.Inbox && (rewritten || c.Capability != r.Capability || c.Critical != r.Critical) {
			tx.RaiseVersion()
		}
		newAnswer := r.Solution != c.Solution
		return tx.Edit(c.ID, func(c *set.Case) {
			r.apply(c)
			if rewritten {
				c.LabelledBy = who
			}
			// As a solution, words alone would fail the case and have it reported as too strict.
			if words := doc.JSON(c.Solution); newAnswer && words.Kind() == doc.Text && needsActions(c) {
				c.Solution = ""
				c.Note = withNote(c.Note, "A right answer, in words: "+words.Text(), who)
			}
			if c.Finished() {
				c.Verified, c.VerifiedBy = calendar.Today(), who
			}
		})
	})
}

func needsActions(c *set.Case) bool {
	return slices.ContainsFunc(c.Must, func(must condition.Condition) bool {
		return must.Reads().Actions()
	})
}

func withNote(note, more, who string) string {
	return strings.TrimSpace(note + "\n" + more + " (" + who + ", " + string(calendar.Today()) + ")")
}

// SameConditions reports whether two cases ask the same of an answer.
func SameConditions(a, b *set.Case) bool {
	return set.SortedConditions(a.Must) == set.SortedConditions(b.Must) &&
		set.SortedConditions(a.Never) == set.SortedConditions(b.Never)
}

func checkRevised(h *set.Header, c *set.Case) error {
	switch {
	case c.VariantOf != "":
		return fault.Bad("a variant takes its conditions from %s", c.VariantOf)
	case c.Capability != "" && len(h.Capabilities) > 0 && !h.Capabilities.Has(c.Capability):
		return fault.Bad("the set has no capability %q", c.Capability)
	case c.Drawer != set.Inbox && !c.Finished():
		return fault.Bad("this case is in use, so it needs %s", strings.Join(c.Missing(), " and "))
	}
	return checkConditions(h, c.Must, c.Never)
}

// SetStatus retires a case, marks it ambiguous or makes it count again. A reason joins its note.
func SetStatus(dir string, seen CaseVersion, status set.Status, who, reason string) error {
	return updateCase(dir, seen.ID, func(tx *set.Tx, c *set.Case) error {
		if c.Status == status {
			return nil
		} else if VersionOf(c) != seen {
			return ErrChanged
		}
		if c.Drawer != set.Inbox {
			tx.RaiseVersion()
		}
		return tx.Edit(c.ID, func(c *set.Case) {
			c.Status = status
			if reason := strings.TrimSpace(reason); reason != "" {
				c.Note = withNote(c.Note, reason, who)
			}
		})
	})
}

// updateCase is set.Update with one case's text at hand.
func updateCase(dir, id string, change func(*set.Tx, *set.Case) error) error {
	return set.Update(dir, func(tx *set.Tx) error {
		c := tx.Case(id)
		if c == nil {
			return ErrChanged
		}
		if err := tx.Decrypt(c.Drawer, tx.GoverningDrawer(c)); err != nil {
			return err
		}
		return change(tx, c)
	})
}

// RewordCriterion replaces the text of a line of the rubric, which outdates the labels that leaned on it.
func RewordCriterion(dir, id, was, text string) error {
	return reword(dir, was, text, func(tx *set.Tx) error {
		switch criterion, _ := tx.Header.Rubric.Get(id); {
		case criterion.Text != was:
			return ErrChanged
		case criterion.Blocking:
			return tx.SetHeader(text, "rubric", id, "text")
		}
		return tx.SetHeader(text, "rubric", id)
	})
}

// RewordSetWide replaces the text of a plain-language condition that applies to every case.
func RewordSetWide(dir string, never bool, was, text string) error {
	return reword(dir, was, text, func(tx *set.Tx) error {
		key, list := "must", slices.Clone(tx.Header.Must)
		if never {
			key, list = "never", slices.Clone(tx.Header.Never)
		}
		i := slices.IndexFunc(list, func(c condition.Condition) bool { return c.Kind == condition.Judge && c.Text == was })
		if i < 0 {
			return ErrChanged
		}
		list[i].Text = text
		return tx.SetHeader(list, key)
	})
}

// reword checks the new text, and makes the change as a new version of the set.
func reword(dir, was, text string, change func(*set.Tx) error) error {
	switch words := strings.Fields(text); {
	case len(words) == 0:
		return fault.Bad("the new wording is empty")
	case slices.Equal(words, strings.Fields(was)):
		return fault.Bad("the wording is the same as before")
	case was == "":
		return ErrChanged
	}
	return set.Update(dir, func(tx *set.Tx) error {
		tx.RaiseVersion()
		return change(tx)
	})
}
