package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

const (
	weekDays            = 7
	incidentWorkingDays = 5
)

// Agenda is the week's work on a set.
type Agenda struct {
	Set  string        `json:"set"`
	Date calendar.Date `json:"date"`

	System string    `json:"system"` // whose failures are listed; "" if nothing has run on dev
	Runs   []Entry   `json:"runs"`   // the latest of each drawer that shows a score
	Failed []Failure `json:"failed"` // dev's only

	New          []Arrival `json:"new"`           // the inbox, and what dev has gained this week
	NewProtected int       `json:"new_protected"` // likewise, of heldout and sealed and their variations

	Expired          []Dated `json:"expired"`           // Date is the last day on which it held
	OverdueIncidents []Dated `json:"overdue_incidents"` // Date is the day by which it was to be finished

	Waivers []set.CaseWaiver `json:"waivers,omitempty"`

	Due      []Routine `json:"due"`
	Upcoming []Routine `json:"upcoming"`
}

// Topic is a case on the agenda.
type Topic struct {
	Case       string     `json:"case"`
	Drawer     set.Drawer `json:"drawer"`
	Capability string     `json:"capability"`
	Input      string     `json:"input,omitempty"` // its start; "" for a protected or encrypted case
}

// Failure is a dev case whose latest result has a failed trial.
type Failure struct {
	Topic
	Run       string        `json:"run"`
	RunID     string        `json:"-"`
	Date      calendar.Date `json:"date"`
	Critical  bool          `json:"critical"`  // it blocks a release
	Regressed bool          `json:"regressed"` // it passed before, and has failed for a week at most
}

// Arrival is a case that is new, or waits in the inbox.
type Arrival struct {
	Topic
	Added    calendar.Date `json:"added"`
	ThisWeek bool          `json:"this_week"`
	Needs    []string      `json:"needs"` // before it can be dealt
}

// Dated is a case that is past a date.
type Dated struct {
	Topic
	Date  calendar.Date `json:"date"`
	Needs []string      `json:"needs,omitempty"`
}

// Agenda gathers what needs a person this week.
func (u *Upkeep) Agenda(ctx context.Context) (*Agenda, error) {
	if err := u.readEvidence(ctx); err != nil {
		return nil, err
	}
	a := &Agenda{
		Set: u.Set.Header.Name, Date: u.Today, Runs: []Entry{}, Failed: []Failure{}, New: []Arrival{},
		Expired: []Dated{}, OverdueIncidents: []Dated{}, Waivers: u.Set.Waivers(u.Today),
	}
	u.addResults(a)
	for _, c := range u.Set.Cases {
		if c.Status != set.Retired {
			u.addArrival(a, c)
			u.addDeadlines(a, c)
		}
	}
	byDate := func(x, y Dated) int { return cmp.Compare(x.Date, y.Date) }
	slices.SortStableFunc(a.Expired, byDate)
	slices.SortStableFunc(a.OverdueIncidents, byDate)
	slices.SortStableFunc(a.New, func(x, y Arrival) int { return cmp.Compare(y.Added, x.Added) })
	routines := u.routines()
	a.Due = lists.Keep(routines, func(r Routine) bool { return r.DueOn <= u.Today })
	a.Upcoming = lists.Keep(routines, func(r Routine) bool { return r.DueOn > u.Today })
	return a, nil
}

func (u *Upkeep) topic(c *set.Case) Topic {
	const longestInput = 60
	t := Topic{Case: c.ID, Drawer: c.Drawer, Capability: c.Capability}
	if c.Input != "" && access.MayQuote(u.Set, c) {
		t.Input = phrase.Clip(c.Input.Text(), longestInput)
	}
	return t
}

func (u *Upkeep) thisWeek(day calendar.Date) bool { return day >= u.Today.Add(0, -weekDays) }

// needs names what keeps a case from being run.
func needs(c *set.Case) []string {
	missing := append([]string{}, c.Missing()...)
	if c.AwaitsReview() {
		missing = append(missing, "a review")
	}
	return missing
}

func (u *Upkeep) addArrival(a *Agenda, c *set.Case) {
	recent := c.Added != "" && u.thisWeek(c.Added)
	switch {
	case !recent && c.Runnable():
	case !access.Public.Covers(u.Set, c):
		a.NewProtected++
	default:
		a.New = append(a.New, Arrival{u.topic(c), c.Added, recent, needs(c)})
	}
}

// addDeadlines passes over what a variant only inherits, so that one decision is one line.
func (u *Upkeep) addDeadlines(a *Agenda, c *set.Case) {
	if c.AwaitsRenewal(u.Today) {
		a.Expired = append(a.Expired, Dated{Topic: u.topic(c), Date: c.Expires})
	}
	happened := cmp.Or(c.Origin.Date, c.Added)
	if c.Origin.Kind != set.Incident || c.Anchor() != "" || c.Finished() || happened == "" {
		return
	}
	if due := afterWorkingDays(happened, incidentWorkingDays); due < u.Today {
		a.OverdueIncidents = append(a.OverdueIncidents, Dated{u.topic(c), due, needs(c)})
	}
}

// afterWorkingDays counts Monday to Friday.
func afterWorkingDays(day calendar.Date, count int) calendar.Date {
	for count > 0 {
		day = day.Add(0, 1)
		if weekday := day.Time().Weekday(); weekday != time.Saturday && weekday != time.Sunday {
			count--
		}
	}
	return day
}

// addResults leaves out a gate's baseline and systems as of old commits: nobody is working on those.
func (u *Upkeep) addResults(a *Agenda) {
	runs := lists.Keep(measurements(u.Runs), func(m measurement) bool {
		return (m.Gate == nil || m.Gate.Role != result.Baseline) && systemOf(m.Run) == m.System.Name
	})
	if dev := lists.Keep(runs, func(m measurement) bool { return m.Drawer == set.Dev }); len(dev) > 0 {
		a.System = last(dev).System.Name
		a.Failed = u.failures(lists.Keep(dev, func(m measurement) bool { return m.System.Name == a.System }))
	}
	for _, d := range set.Drawers() {
		whole := lists.Keep(runs, func(m measurement) bool {
			return m.Drawer == d && coversDrawer(m.Run) && (d != set.Dev || m.System.Name == a.System)
		})
		if len(whole) > 0 {
			a.Runs = append(a.Runs, EntryOf(last(whole).Run))
		}
	}
}

// failures returns the cases whose latest result in one system's runs failed, the most pressing first.
func (u *Upkeep) failures(runs []measurement) []Failure {
	type streak struct {
		Failure
		since  calendar.Date // when it began to fail; "" while it passes
		passed bool          // before that
	}
	streaks := map[*set.Case]*streak{}
	for _, m := range u.sinceLastWeek(runs) {
		for _, row := range m.RowsAsOfToday(&u.Set.Header, u.Set.Runnable(set.Dev)) {
			c := u.Set.Case(row.ID)
			if row.Trials.Decided() == 0 {
				continue
			}
			s := cmp.Or(streaks[c], &streak{})
			streaks[c] = s
			if row.Trials.Fails() == 0 {
				s.since, s.passed = "", true
				continue
			}
			s.since = cmp.Or(s.since, m.answered)
			s.Failure = Failure{Run: m.Name, RunID: m.ID, Date: m.answered, Critical: row.Blocks() && !c.IsWaived(u.Today)}
		}
	}
	failed := []Failure{}
	for _, c := range u.Set.Cases {
		if s := streaks[c]; s != nil && s.since != "" {
			s.Topic = u.topic(c)
			s.Regressed = s.passed && u.thisWeek(s.since)
			failed = append(failed, s.Failure)
		}
	}
	slices.SortStableFunc(failed, func(x, y Failure) int { return y.urgency() - x.urgency() })
	return failed
}

// sinceLastWeek returns the runs from the last one of the whole drawer before this week.
func (u *Upkeep) sinceLastWeek(runs []measurement) []measurement {
	for i, m := range slices.Backward(runs) {
		if coversDrawer(m.Run) && !u.thisWeek(m.answered) {
			return runs[i:]
		}
	}
	return runs
}

func (f Failure) urgency() int {
	switch {
	case f.Critical:
		return 2
	case f.Regressed:
		return 1
	}
	return 0
}

// Routine is a job that comes round. Its texts hold nothing from the set's files but dates and capabilities.
type Routine struct {
	ID     string        `json:"id"`
	Title  string        `json:"title"`
	DueOn  calendar.Date `json:"due_on"`
	Detail string        `json:"detail"`
	Step   string        `json:"step"`
}

func (u *Upkeep) routines() []Routine {
	routines := []Routine{
		u.every(1, u.Labels.Measured,
			Routine{ID: "double-labelling", Title: "Monthly double labelling", Step: stepDoubleLabel}),
		u.every(quarter, u.Set.Header.Reviewed, Routine{ID: "item-review", Title: "Quarterly item review", Step: stepReview}),
	}
	if u.Labels.Encrypted > 0 {
		routines[0].Detail += " Encrypted labels were not counted."
	}
	if len(u.Set.Runnable(set.Heldout)) > 0 {
		routines = append(routines, u.rotation())
	}
	if note := u.Ledger.ShortfallNote(set.Heldout); note != "" {
		gather := Routine{
			ID: "rotation-cases", Title: "Fresh cases for the rotation",
			Step: "Sample traffic with `goldset import LOG --sample N`, finish the cases, and leave them in the inbox.",
		}
		routines = append(routines, gather.due(u.Today, "%s", note))
	}
	if cases := lists.Keep(u.inUse(), notVariant); len(cases) > 0 {
		routines = append(routines, u.expiryReview(cases))
	}
	return routines
}

// every dates a routine from when it was last done. One that never was is due today.
func (u *Upkeep) every(months int, done calendar.Date, r Routine) Routine {
	if done == "" {
		return r.due(u.Today, "There is no record of one.")
	}
	return r.due(done.Add(months, 0), "The last was on %s.", done)
}

func (r Routine) due(on calendar.Date, detail string, args ...any) Routine {
	r.DueOn = on
	r.Detail = fmt.Sprintf(detail, args...)
	return r
}

// rotation falls due a week early, since the next meeting would be too late.
func (u *Upkeep) rotation() Routine {
	r := Routine{ID: "rotation", Title: "Half-yearly rotation", Step: stepRotate}
	switch status := u.Ledger.Status(set.Heldout); {
	case status.Left() == 0:
		return r.due(u.Today, "Heldout has no look left.")
	case status.RotateOn != "":
		return r.due(status.RotateOn.Add(0, -weekDays), "The last day for heldout's cases is %s.", status.RotateOn)
	}
	since := u.heldoutInUseSince()
	return r.due(since.Add(halfYear, 0), "Heldout has no rotate_on, so this counts from %s.", since)
}

// heldoutInUseSince returns the day of the last rotation, else of the first look, else today.
func (u *Upkeep) heldoutInUseSince() (since calendar.Date) {
	for _, event := range u.Ledger.Events() {
		firstLook := event.Kind == ledger.KindLook && since == ""
		if event.Drawer == set.Heldout && (event.Kind == ledger.KindRotation || firstLook) {
			since = event.Date()
		}
	}
	return cmp.Or(since, u.Today)
}

// expiryReview falls due when the case that was confirmed longest ago has gone six months.
func (u *Upkeep) expiryReview(cases []*set.Case) Routine {
	r := Routine{
		ID: "expiry-review", Title: "Half-yearly expiry review",
		Step: "Read the cases against today's rules, then `goldset verify ID...` those that hold, and retire the rest.",
	}
	oldest := u.Today
	for _, c := range cases {
		oldest = min(oldest, confirmed(c))
	}
	dueOn := u.every(halfYear, oldest, r).DueOn
	cutoff := u.monthsAgo(halfYear)
	if overdue := lists.Keep(cases, func(c *set.Case) bool { return confirmed(c) <= cutoff }); len(overdue) > 0 {
		return r.due(min(dueOn, u.Today), "Not verified in the last six months: %s.", phrase.Count(len(overdue), "case"))
	}
	return r.due(dueOn, "Every case was verified or added on %s or later.", oldest)
}
