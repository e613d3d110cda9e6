package curate

import (
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// WaiveOptions say why some cases may fail, and until when.
type WaiveOptions struct {
	Until  calendar.Date
	Reason string
	Remove bool // take their waivers away instead
}

// WaiveReport is what Waive recorded.
type WaiveReport struct {
	Waived  []string `json:"waived"`
	Removed []string `json:"removed"`
	set.Waiver
}

// Waive gives dev cases a waiver, or takes theirs away, for all of them or for none.
func Waive(dir string, ids []string, o WaiveOptions) (*WaiveReport, error) {
	r := &WaiveReport{Waived: []string{}, Removed: []string{}}
	if o.Remove {
		return r, set.Update(dir, func(tx *set.Tx) error {
			return forEachCase(tx.Set, ids, func(c *set.Case) error { return r.remove(tx, c) })
		})
	}
	r.Until, r.Reason = o.Until, strings.TrimSpace(o.Reason)
	if err := checkWaiver(r.Waiver); err != nil {
		return nil, err
	}
	return r, set.Update(dir, func(tx *set.Tx) error {
		r.By = tx.User()
		return forEachCase(tx.Set, ids, func(c *set.Case) error { return r.grant(tx, c) })
	})
}

func checkWaiver(w set.Waiver) error {
	today := calendar.Today()
	latest := today.Add(0, set.MaxWaiverDays)
	switch {
	case w.Reason == "":
		return fault.Bad("a waiver needs a reason, which every gate and report shows").WithHint("add --reason TEXT")
	case w.Until == "":
		return fault.Bad("a waiver needs a last day").WithHint("add --until DATE, at most %s", latest)
	case w.Until < today:
		return fault.Bad("%s has already passed", w.Until)
	case w.Until > latest:
		return fault.Bad("a waiver lasts %d days at most", set.MaxWaiverDays).WithHint("name %s or an earlier day", latest)
	}
	return nil
}

func (r *WaiveReport) grant(tx *set.Tx, c *set.Case) error {
	switch {
	case c.Drawer.Protected():
		return fault.Refused("%s is in %s, and only a dev case can be waived: a failure must be seen first", c.ID, c.Drawer).
			WithHint("`goldset show RUN --reveal critical` moves a run's critical failures to dev")
	case !c.Runnable():
		return fault.Bad("%s does not run, so it blocks nothing", c.ID)
	}
	r.Waived = append(r.Waived, c.ID)
	return tx.Edit(c.ID, func(c *set.Case) { c.Waived = new(r.Waiver) })
}

func (r *WaiveReport) remove(tx *set.Tx, c *set.Case) error {
	switch {
	case c.Waived == nil:
		return fault.Bad("%s has no waiver", c.ID)
	case c.Written().Waived == nil:
		return fault.Bad("%s has the waiver of its anchor", c.ID).WithHint("remove that of %s", c.VariantOf)
	}
	r.Removed = append(r.Removed, c.ID)
	return tx.Edit(c.ID, func(c *set.Case) { c.Waived = nil })
}
