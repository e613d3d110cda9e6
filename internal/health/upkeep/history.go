package upkeep

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// History is a set's runs, and the trends in them.
type History struct {
	Runs    []Entry `json:"runs"`    // oldest first
	Trends  []Trend `json:"trends"`  // one for each system on each drawer
	Drawers []Trend `json:"drawers"` // one for each drawer, with all of its systems
}

// Entry is one run.
type Entry struct {
	decide.Ref
	Scope    Scope       `json:"scope"`
	Headline *stats.Rate `json:"headline"` // nil if the run may show no score
	// Undecided counts the trials that the headline leaves out: errors, and those pending.
	Undecided        int      `json:"undecided"`
	CriticalFailures int      `json:"critical_failures"`
	Cost             *float64 `json:"cost"`
	Source           string   `json:"source,omitempty"`   // the other tool's format, for an imported run
	Regrades         string   `json:"regrades,omitempty"` // the id of the run whose outputs these are
}

// Scope says how much of its drawer a run took in.
type Scope string

// The scopes. Only runs of a whole drawer are in trends.
const (
	Whole    Scope = "whole"
	Filtered Scope = "filtered"
	Sharded  Scope = "shard"
	Blockers Scope = "blockers" // a gate's run of dev's critical and smoke cases
)

// Trend is the rates of a drawer over time.
type Trend struct {
	System string     `json:"system,omitempty"` // NAME@GITREF counts as NAME
	Drawer set.Drawer `json:"drawer"`
	Points []Point    `json:"points"` // oldest first; each has a headline
}

// Point is a run in a trend.
type Point struct {
	Entry
	// Break says why the point cannot be joined to the one before, if it cannot.
	Break Break `json:"break,omitempty"`
}

// Break is a change in what was measured.
type Break string

// The breaks.
const (
	CasesChanged  Break = "cases"
	GraderChanged Break = "grader"
)

// Selection picks runs for a history. Its zero value picks all.
type Selection struct {
	System string
	Drawer set.Drawer
}

// Check refuses a system that none of the runs is of.
func (f Selection) Check(runs []*result.Run) error {
	if f.System == "" || len(runs) == 0 || slices.ContainsFunc(runs, Selection{System: f.System}.picks) {
		return nil
	}
	known := bySystem(runs).Names()
	return fault.Bad("no run is of a system named %q", f.System).WithHint("%s", fault.Suggest(f.System, known))
}

func bySystem(runs []*result.Run) doc.Map[[]*result.Run] {
	return result.Group(runs, func(r *result.Run) []string { return []string{systemOf(r)} })
}

func (f Selection) picks(r *result.Run) bool {
	ofSystem := f.System == "" || f.System == r.System.Name || f.System == systemOf(r)
	return ofSystem && (f.Drawer == "" || r.Drawer == f.Drawer)
}

// NewHistory lists the selected runs, which come oldest first.
func NewHistory(runs []*result.Run, selection Selection) *History {
	runs = lists.Keep(runs, selection.picks)
	h := &History{Runs: lists.Map(runs, EntryOf), Trends: []Trend{}, Drawers: []Trend{}}
	for _, d := range set.Drawers() {
		scored := lists.Keep(runs, func(r *result.Run) bool {
			e := EntryOf(r)
			return r.Drawer == d && e.Scope == Whole && e.Headline != nil && e.Headline.N > 0
		})
		if len(scored) > 0 {
			h.Drawers = append(h.Drawers, trendOf("", scored))
		}
		for _, group := range bySystem(scored) {
			h.Trends = append(h.Trends, trendOf(group.Name, group.Value))
		}
	}
	return h
}

// EntryOf returns as much of a run as a list may show.
func EntryOf(r *result.Run) Entry {
	e := Entry{Ref: decide.RefOf(r), Scope: scopeOf(r), Source: r.Source, Regrades: r.Regrades}
	if t := r.Totals; t != nil && !r.Scoreless() {
		e.Headline, e.Cost = &t.Headline, t.Cost
		e.Undecided, e.CriticalFailures = t.Trials.Undecided(), t.CriticalFailures
	}
	return e
}

func scopeOf(r *result.Run) Scope {
	switch {
	case r.IsOfBlockers():
		return Blockers
	case r.Shard != result.Shard{}:
		return Sharded
	case !r.Filter.IsZero():
		return Filtered
	}
	return Whole
}

func trendOf(system string, runs []*result.Run) Trend {
	t := Trend{System: system, Drawer: runs[0].Drawer, Points: make([]Point, len(runs))}
	for i, r := range runs {
		t.Points[i].Entry = EntryOf(r)
		if i > 0 {
			t.Points[i].Break = breakBetween(runs[i-1], r)
		}
	}
	return t
}

// breakBetween says what differs in the measure of two scored runs of one drawer.
func breakBetween(a, b *result.Run) Break {
	switch {
	case !sameHeadline(a, b):
		return CasesChanged
	case a.Grader != b.Grader && a.Grader != "" && b.Grader != "":
		return GraderChanged
	}
	return ""
}

// sameHeadline reports whether two rates are of the same cases. The digest of the
// cases does not settle that: it stays the same when one turns to smoke or is burned.
func sameHeadline(a, b *result.Run) bool {
	if cmp.Or(a.RequireRows(), b.RequireRows()) != nil {
		x, y := a.Totals.LeftOut, b.Totals.LeftOut
		x.Undecided, y.Undecided = 0, 0
		return a.Cases == b.Cases && x == y
	}
	shared := slices.EqualFunc(a.Rows, b.Rows, func(x, y result.Row) bool { return x.Case == y.Case })
	return shared || maps.EqualFunc(headlineCases(a), headlineCases(b), func(x, y *result.Case) bool {
		return (sameCase(x, y.Digest) || y.Digest == "") && x.FamilyID() == y.FamilyID()
	})
}

func headlineCases(r *result.Run) map[string]*result.Case {
	cases := make(map[string]*result.Case, len(r.Rows))
	for _, row := range r.Rows {
		if row.InHeadline() {
			cases[row.ID] = row.Case
		}
	}
	return cases
}

// CasesInWords says which cases the run took in, to someone who has not read the manual.
func (e Entry) CasesInWords() string {
	switch {
	case !access.Public.CoversDrawer(e.Drawer):
		return "protected cases (" + string(e.Drawer) + ")"
	case e.Scope == Whole:
		return "open cases"
	case e.Scope == Blockers:
		return "release checks"
	}
	return "chosen cases"
}
