package curate

import (
	"cmp"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// renewalMonths is what an expired case gets when it is found to hold: until the next review of expiries.
const renewalMonths = 6

// VerifyOptions say who confirms some cases, and until when they hold.
type VerifyOptions struct {
	Who      string        // the user, if ""
	Expires  calendar.Date // if "", an expired case gets six months and any other keeps its date
	NoExpiry bool          // takes the date away instead
}

// VerifyReport is what Verify recorded.
type VerifyReport struct {
	Verified []string      `json:"verified"`
	Date     calendar.Date `json:"date"`
	By       string        `json:"by"`
	Renewed  []string      `json:"renewed"` // those whose expiry changed
	Expires  calendar.Date `json:"expires"` // to this; "" for none
}

// Verify records that the cases' conditions still hold today, for all of them or for
// none. It needs no key, and changes nothing that is measured.
func Verify(dir string, ids []string, o VerifyOptions) (*VerifyReport, error) {
	r := &VerifyReport{Verified: []string{}, Renewed: []string{}, Date: calendar.Today()}
	if o.Expires != "" && o.Expires < r.Date {
		return nil, fault.Bad("%s has already passed", o.Expires).
			WithHint("if the case no longer holds, change its conditions or set status: retired")
	}
	err := set.Update(dir, func(tx *set.Tx) error {
		r.By = cmp.Or(o.Who, tx.User())
		return forEachCase(tx.Set, ids, func(c *set.Case) error { return r.verify(tx, c, o) })
	})
	return r, err
}

// RenewedUntil returns the date that Verify gives an expired case by default.
func RenewedUntil() calendar.Date { return calendar.Today().Add(renewalMonths, 0) }

func (r *VerifyReport) verify(tx *set.Tx, c *set.Case, o VerifyOptions) error {
	expires := c.Written().Expires
	switch anchor := tx.Case(c.VariantOf); {
	case c.Status == set.Retired:
		return fault.Bad("%s is retired, so nothing was recorded", c.ID).WithHint("remove its status first if it holds again")
	case !c.Finished():
		return fault.Bad("%s is not finished, so nothing was recorded", c.ID).WithHint("`goldset list` says what it needs")
	case o.NoExpiry && expires == "" && anchor != nil && anchor.Expires != "":
		return fault.Bad("%s expires with its anchor, so nothing was recorded", c.ID).WithHint("verify %s instead", anchor.ID)
	case o.NoExpiry || o.Expires != "":
		expires = o.Expires
	case c.Expired(r.Date):
		expires = RenewedUntil()
	}
	r.Verified = append(r.Verified, c.ID)
	if expires != c.Written().Expires {
		r.Renewed = append(r.Renewed, c.ID)
		r.Expires = expires
	}
	return tx.Edit(c.ID, func(c *set.Case) {
		c.Verified = r.Date
		c.VerifiedBy = r.By
		c.Expires = expires
	})
}

// AwaitsVerifying reports whether nobody has confirmed a finished case's conditions in the last six months.
func AwaitsVerifying(c *set.Case, today calendar.Date) bool {
	return c.VariantOf == "" && c.Status != set.Retired && c.Verified <= today.Add(-renewalMonths, 0) && c.Finished()
}
