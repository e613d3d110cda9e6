package upkeep

import (
	"cmp"
	"fmt"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Routine is a job that comes round. Its texts hold nothing from the set's files but dates.
type Routine struct {
	ID     string        `json:"id"`
	Title  string        `json:"title"`
	DueOn  calendar.Date `json:"due_on"`
	Detail string        `json:"detail"`
	Step   string        `json:"step"`
}

func (u *Upkeep) routines() []Routine {
	routines := []Routine{
		u.every(1, u.Labels.Measured, Routine{ID: "double-labelling", Title: "Monthly double labelling", Step: stepDoubleLabel}),
		u.every(quarter, u.Set.Header.Reviewed, Routine{ID: "item-review", Title: "Quarterly item review", Step: stepReview}),
	}
	if u.Labels.Encrypted > 0 {
		routines[0].Detail += " Encrypted labels were not counted."
	}
	if len(u.Set.Runnable(set.Heldout)) > 0 {
		routines = append(routines, u.rotation())
	}
	if cases := keep(u.inUse(), notVariant); len(cases) > 0 {
		routines = append(routines, u.expiryReview(cases))
	}
	return routines
}

// every dates a routine from when it was last done. One that never was is due today.
func (u *Upkeep) every(months int, done calendar.Date, r Routine) Routine {
	if r.DueOn, r.Detail = u.Today, "There is no record of one."; done != "" {
		r.DueOn, r.Detail = done.Add(months, 0), fmt.Sprintf("The last was on %s.", done)
	}
	return r
}

// rotation falls due a week early, since the next meeting would be too late.
func (u *Upkeep) rotation() Routine {
	r := Routine{ID: "rotation", Title: "Half-yearly rotation", Step: stepRotate}
	switch status := u.Ledger.Status(set.Heldout); {
	case status.Left() == 0:
		r.DueOn, r.Detail = u.Today, "Heldout has no look left."
	case status.RotateOn != "":
		r.DueOn, r.Detail = status.RotateOn.Add(0, -weekDays), fmt.Sprintf("The last day for heldout's cases is %s.", status.RotateOn)
	default:
		since := u.heldoutInUseSince()
		r.DueOn, r.Detail = since.Add(halfYear, 0), fmt.Sprintf("Heldout has no rotate_on, so this counts from %s.", since)
	}
	return r
}

// heldoutInUseSince returns the day of the last rotation, else of the first look, else today.
func (u *Upkeep) heldoutInUseSince() (since calendar.Date) {
	for _, event := range u.Ledger.Events() {
		if event.Drawer == set.Heldout && (event.Kind == ledger.KindRotation || event.Kind == ledger.KindLook && since == "") {
			since = event.Date()
		}
	}
	return cmp.Or(since, u.Today)
}

// expiryReview falls due when the case that was confirmed longest ago has gone six months.
func (u *Upkeep) expiryReview(cases []*set.Case) Routine {
	oldest, unconfirmed := u.Today, 0
	for _, c := range cases {
		if oldest = min(oldest, confirmed(c)); confirmed(c) <= u.monthsAgo(halfYear) {
			unconfirmed++
		}
	}
	r := u.every(halfYear, oldest, Routine{
		ID: "expiry-review", Title: "Half-yearly expiry review",
		Step: "Read the cases against today's rules, then `goldset verify ID...` those that hold, and retire the rest.",
	})
	if r.Detail = fmt.Sprintf("Every case was verified or added on %s or later.", oldest); unconfirmed > 0 {
		r.DueOn, r.Detail = min(r.DueOn, u.Today), fmt.Sprintf("Not verified in the last six months: %s.", phrase.Count(unconfirmed, "case"))
	}
	return r
}
