package set

import "github.com/goldset/goldset/internal/calendar"

// MaxRepeats bounds the trials of one case in one run.
const MaxRepeats = 1000

// CriticalRule says which critical failures fail a gate. The empty rule is CriticalAny.
type CriticalRule string

// The rules.
const (
	CriticalAny CriticalRule = "any"
	CriticalNew CriticalRule = "new" // those that are shown to be new since the baseline
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *CriticalRule) UnmarshalText(text []byte) error {
	return oneOf(r, text, CriticalAny, CriticalNew)
}

// MaxWaiverDays is how far ahead a waiver may end.
const MaxWaiverDays = 90

// Waiver lets a dev case fail for a while without failing the gate.
type Waiver struct {
	Until  calendar.Date `json:"until,omitempty"` // its last day
	By     string        `json:"by,omitempty"`
	Reason string        `json:"reason,omitempty"`
}

// Flaw says why a waiver, as someone may have typed it, is void on that day. It returns "" for a sound one.
func (w *Waiver) Flaw(today calendar.Date) string {
	switch {
	case w.Until == "":
		return "it has no date"
	case w.Reason == "":
		return "it gives no reason"
	case w.By == "":
		return "it does not say who granted it"
	case w.Until > today.Add(0, MaxWaiverDays):
		return "its date is more than 90 days away"
	}
	return ""
}

// IsWaived reports whether the case has a waiver that holds on that day. Only a dev case can.
func (c *Case) IsWaived(today calendar.Date) bool {
	return c.Drawer == Dev && c.Waived != nil && c.Waived.Flaw(today) == "" && today <= c.Waived.Until
}

// Waived returns the ids of the cases that cannot block on that day.
func (s *Set) Waived(today calendar.Date) (ids []string) {
	for _, c := range s.Runnable(Dev) {
		if c.IsWaived(today) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// CaseWaiver is a waiver with its case.
type CaseWaiver struct {
	Case string `json:"case"`
	Waiver
	Expired bool `json:"expired"`
}

// Waivers returns the sound waivers that are written on dev's cases, those that have expired too.
func (s *Set) Waivers(today calendar.Date) (waivers []CaseWaiver) {
	for _, c := range s.Runnable(Dev) {
		if w := c.Written().Waived; w != nil && w.Flaw(today) == "" {
			waivers = append(waivers, CaseWaiver{c.ID, *w, w.Until < today})
		}
	}
	return waivers
}
