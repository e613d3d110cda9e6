package curate

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// VariantReview is what a review did.
type VariantReview struct {
	Accepted  []string `json:"accepted"`
	Rejected  []string `json:"rejected"`
	Contrasts []string `json:"contrasts"`
	Version   int      `json:"version"` // of the set, afterwards

	who string // the reviewer; the set's user if ""
}

// AcceptVariants records that the variants have their anchors' right answer, so that they run.
func AcceptVariants(dir string, ids []string) (*VariantReview, error) {
	return reviewVariants(dir, ids, (*VariantReview).accept)
}

func (r *VariantReview) accept(tx *set.Tx, c *set.Case) error {
	if !c.AwaitsReview() {
		return nil
	}
	r.Accepted = append(r.Accepted, c.ID)
	r.raiseVersion(tx, c)
	return tx.Edit(c.ID, func(c *set.Case) { c.ReviewedBy = cmp.Or(r.who, tx.User()) })
}

// RejectVariants deletes variants that wait for a review.
func RejectVariants(dir string, ids []string) (*VariantReview, error) {
	return reviewVariants(dir, ids, (*VariantReview).reject)
}

func (r *VariantReview) reject(tx *set.Tx, c *set.Case) error {
	if !c.AwaitsReview() {
		return fault.Refused("%s was accepted by %s, and may have results", c.ID, c.ReviewedBy).
			WithHint("give it status: retired instead")
	}
	r.Rejected = append(r.Rejected, c.ID)
	return tx.Remove(c.ID)
}

var errBareContrast = fault.Bad("a contrast needs conditions of its own").
	WithHint("say what its right answer must do, or never do")

// MakeContrast turns a variant whose right answer differs from its anchor's into a
// case with conditions of its own, in the same family.
func MakeContrast(dir, id string, must, never []condition.Condition) (*VariantReview, error) {
	if len(must)+len(never) == 0 {
		return nil, errBareContrast
	}
	return reviewVariants(dir, []string{id}, func(r *VariantReview, tx *set.Tx, c *set.Case) error {
		return r.contrast(tx, c, must, never)
	})
}

func (r *VariantReview) contrast(tx *set.Tx, whole *set.Case, must, never []condition.Condition) error {
	if err := checkConditions(&tx.Header, must, never); err != nil {
		return err
	}
	anchor := tx.Case(whole.VariantOf)
	if err := tx.Decrypt(anchor.Drawer, whole.Drawer, tx.GoverningDrawer(whole)); err != nil {
		return err
	}
	whole.Inherit(anchor)
	r.Contrasts = append(r.Contrasts, whole.ID)
	r.raiseVersion(tx, whole)
	return tx.Edit(whole.ID, func(c *set.Case) {
		c.ContrastOf = c.VariantOf
		c.VariantOf, c.Variation, c.ReviewedBy = "", "", ""
		c.Must, c.Never = must, never
		c.LabelledBy = cmp.Or(r.who, tx.User())
		c.Verified, c.VerifiedBy = calendar.Today(), c.LabelledBy
		// A contrast inherits nothing, so it gets its own copy of these.
		c.History, c.Turns, c.Files = whole.History, whole.Turns, whole.Files
		c.State, c.ToolResults, c.User = whole.State, whole.ToolResults, whole.User
		c.Capability, c.Origin, c.Tags = whole.Capability, whole.Origin, whole.Tags
		c.Burned, c.Expires = whole.Burned, whole.Expires
		if whole.Expired(c.Verified) { // its conditions are of today, however old its anchor's are
			c.Expires = RenewedUntil()
		}
	})
}

func reviewVariants(
	dir string, ids []string, review func(*VariantReview, *set.Tx, *set.Case) error,
) (*VariantReview, error) {
	r := &VariantReview{Accepted: []string{}, Rejected: []string{}, Contrasts: []string{}}
	err := set.Update(dir, func(tx *set.Tx) error {
		r.Version = tx.Header.Version
		return forEachCase(tx.Set, slices.Sorted(slices.Values(ids)), func(c *set.Case) error {
			if c.VariantOf == "" {
				return fault.Bad("%s is not a variant", c.ID).
					WithHint("`goldset vary --waiting` lists those that wait for a review")
			}
			return review(r, tx, c)
		})
	})
	return r, err
}

// raiseVersion does nothing for a case in the inbox, which no run measures.
func (r *VariantReview) raiseVersion(tx *set.Tx, c *set.Case) {
	if c.Drawer != set.Inbox {
		r.Version = tx.RaiseVersion()
	}
}

// WaitingVariant is a variant that nobody has reviewed. One of a protected family has no texts.
type WaitingVariant struct {
	ID          string     `json:"id"`
	Drawer      set.Drawer `json:"drawer"`
	VariantOf   string     `json:"variant_of"`
	Variation   string     `json:"variation"`
	Input       string     `json:"input,omitempty"`
	AnchorInput string     `json:"anchor_input,omitempty"`
}

// WaitingVariants lists the variants that wait for a review.
func WaitingVariants(s *set.Set) []WaitingVariant {
	_ = s.Decrypt(set.Inbox) // without the key they are listed without their texts
	waiting := []WaitingVariant{}
	for _, c := range s.Where(func(c *set.Case) bool { return c.AwaitsReview() && c.Status != set.Retired }) {
		w := WaitingVariant{ID: c.ID, Drawer: c.Drawer, VariantOf: c.VariantOf, Variation: c.Variation}
		if !s.GoverningDrawer(c).Protected() {
			w.Input, w.AnchorInput = c.Input.Text(), s.Case(c.VariantOf).Input.Text()
		}
		waiting = append(waiting, w)
	}
	return waiting
}
