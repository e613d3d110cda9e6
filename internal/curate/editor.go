package curate

import (
	"errors"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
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

// Editor makes one person's change to a set that others may be changing too, and can take it back.
// Its methods are told what the person saw, and refuse or merge if that is no longer so.
type Editor struct {
	Dir, Who string

	undo    *set.Undo
	dealtAs int // the set's version after a deal; 0 after any other change
}

// Update is set.Update for a change that Undo can take back.
func (e *Editor) Update(change func(*set.Tx) error) error {
	return set.Update(e.Dir, func(tx *set.Tx) error {
		e.undo = tx.Undo()
		return change(tx)
	})
}

// updateCase is Update with one case's text at hand.
func (e *Editor) updateCase(id string, change func(*set.Tx, *set.Case) error) error {
	return e.Update(func(tx *set.Tx) error {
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

// updateSeen is updateCase for a decision that holds only for the version that the person saw.
func (e *Editor) updateSeen(seen CaseVersion, change func(*set.Tx, *set.Case) error) error {
	return e.updateCase(seen.ID, func(tx *set.Tx, c *set.Case) error {
		if VersionOf(c) != seen {
			return ErrChanged
		}
		return change(tx, c)
	})
}

// CanUndo reports whether the editor has changed anything.
func (e *Editor) CanUndo() bool { return !e.undo.Empty() }

// Undo takes back the editor's last change, unless what it touched has changed again.
func (e *Editor) Undo() error {
	return set.Update(e.Dir, func(tx *set.Tx) error {
		if e.dealtAs > 0 {
			if err := checkNotRunSince(tx.Set, e.dealtAs); err != nil {
				return err
			}
		}
		return tx.TakeBack(e.undo)
	})
}

// checkNotRunSince keeps cases from being dealt again once their results may be known.
func checkNotRunSince(s *set.Set, version int) error {
	store := result.NewStore(s)
	finished, err := store.List()
	if err != nil {
		return err
	}
	stopped, err := store.Unfinished()
	for _, r := range append(finished, stopped...) {
		if r.SetVersion >= version {
			return fault.Refused("the system has been run since these cases were dealt, so they stay where they are")
		}
	}
	return err
}

// Deal is Split, unless that would deal otherwise than in the preview with that stamp.
func (e *Editor) Deal(o SplitOptions, previewed set.Digest) (*SplitReport, error) {
	return split(e.Dir, o, func(tx *set.Tx, planned *SplitReport) error {
		if planned.Stamp != previewed {
			return ErrChanged
		}
		e.undo, e.dealtAs = tx.Undo(), planned.Version
		return nil
	})
}

// Add puts a case without conditions in the inbox. If the set has its request already, the report names that case.
func (e *Editor) Add(c set.Case) (*AddReport, error) {
	if strings.TrimSpace(c.Input.Text()) == "" {
		return nil, fault.Bad("write what the user said")
	}
	if err := checkOrigin(c.Origin); err != nil {
		return nil, err
	}
	if err := checkAndDate(&c); err != nil {
		return nil, err
	}
	r := &AddReport{}
	return r, e.Update(func(tx *set.Tx) error {
		c.Capability = spelledAsIn(tx.Set, c.Capability)
		return r.addUnlessKnown(tx, c, sameRequest)
	})
}

func sameRequest(c, other *set.Case) bool {
	return other.InputDigest == c.InputDigest && other.Status != set.Retired
}

func checkOrigin(o set.Origin) error {
	switch {
	case o.Kind == "" && o != set.Origin{}:
		return fault.Bad("choose where the case came from, or leave its date and reference empty too")
	case isFuture(o.Date):
		return fault.Bad("the date %s is in the future", o.Date)
	}
	return nil
}

// SetStatus retires a case or marks it ambiguous. Active gives it back the status that it had before.
// A reason joins its note.
func (e *Editor) SetStatus(seen CaseVersion, status set.Status, reason string) error {
	return e.updateCase(seen.ID, func(tx *set.Tx, c *set.Case) error {
		if c.Status == status {
			return nil
		} else if VersionOf(c) != seen {
			return ErrChanged
		}
		raiseVersionIn(tx, c.Drawer)
		return tx.Edit(c.ID, func(c *set.Case) {
			switch {
			case status == set.Active:
				c.Status, c.StatusWas = c.StatusWas, ""
			case c.StatusWas == "":
				c.Status, c.StatusWas = status, c.Status
			default:
				c.Status = status
			}
			if reason := strings.TrimSpace(reason); reason != "" {
				c.Note = withNote(c.Note, reason, e.Who)
			}
		})
	})
}

func withNote(note, more, who string) string {
	return strings.TrimSpace(note + "\n" + more + " (" + who + ", " + string(calendar.Today()) + ")")
}

// Confirm records that a case still holds. until is the date that was typed, or "" if it cannot go out of date.
func (e *Editor) Confirm(seen CaseVersion, until string) error {
	o := VerifyOptions{NoExpiry: until == ""}
	if until != "" && o.Expires.UnmarshalText([]byte(until)) != nil {
		return fault.Bad("write the date as year-month-day, such as %s", calendar.Today())
	}
	if until != "" && o.Expires < calendar.Today() {
		return fault.Bad("%s has already passed", o.Expires).
			WithHint("if the case no longer holds, change its conditions or retire it")
	}
	return e.updateSeen(seen, func(tx *set.Tx, c *set.Case) error {
		return (&VerifyReport{Date: calendar.Today(), By: e.Who}).verify(tx, c, o)
	})
}

// ReviewVariant stores a verdict on a variant: "accept" or "reject". Any other makes it a contrast with the
// conditions of own.
func (e *Editor) ReviewVariant(seen CaseVersion, verdict string, own Edit) error {
	return e.updateSeen(seen, func(tx *set.Tx, c *set.Case) error {
		r, contrast := &VariantReview{who: e.Who}, own.Of(c)
		switch {
		case !c.AwaitsReview():
			return ErrChanged
		case verdict == "accept":
			return r.accept(tx, c)
		case verdict == "reject":
			return r.reject(tx, c)
		case len(contrast.Must)+len(contrast.Never) == 0:
			return errBareContrast
		case SameConditions(c, contrast):
			return fault.Bad("these are still the conditions of the original").
				WithHint("change them to fit the new answer, or accept the variant")
		}
		if err := own.checkConditions(&tx.Header, contrast); err != nil {
			return err
		}
		return r.contrast(tx, c, contrast.Must, contrast.Never)
	})
}
