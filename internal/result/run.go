// Package result stores runs. A finished run is one immutable file in results/,
// with counts and digests but no text; its trials, with the outputs, are a log in
// the folder that git ignores.
package result

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Format is the version of the result and trial files that this release writes.
const Format = 1

// Run is one system's trials on the cases of one drawer.
type Run struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Name    string    `json:"name"` // an alias; of several runs with one name, it means the latest
	Started time.Time `json:"started"`
	Clock   int64     `json:"clock"` // real microseconds since 1970, to order runs that GOLDSET_NOW gave one time
	Who     string    `json:"who,omitempty"`

	Set        string     `json:"set,omitempty"`
	SetVersion int        `json:"set_version,omitzero"`
	Drawer     set.Drawer `json:"drawer"`
	Filter     Filter     `json:"filter,omitzero"`
	FailedIn   string     `json:"failed_in,omitempty"` // the name of the run whose failures chose the cases
	Shard      Shard      `json:"shard,omitzero"`
	Cases      set.Digest `json:"cases_digest,omitempty"` // for a shard, of all shards' cases
	Repeats    int        `json:"repeats"`
	Rounds     int        `json:"rounds,omitzero"` // how many of those its gate made, if it stopped early; see TrialsOf
	Pinned     bool       `json:"pinned,omitzero"` // its rows are in its file, even on a protected drawer

	System      System              `json:"system"`
	Judge       System              `json:"judge,omitzero"`          // its fingerprint is the grader's part
	User        System              `json:"simulated_user,omitzero"` // see SetUser
	Grader      set.Digest          `json:"grader_digest,omitempty"`
	GraderParts doc.Map[set.Digest] `json:"grader_parts,omitempty"`
	SetWide     []set.Digest        `json:"set_wide,omitzero"`      // see SetWideOf; nil if it was not recorded
	Rules       int                 `json:"grading_rules,omitzero"` // check.RulesVersion, as of its oldest verdict

	Scores        doc.Map[ScoreDefinition] `json:"scores,omitzero"`
	AllConditions bool                     `json:"all_conditions,omitzero"` // failed trials were graded to the end

	Look     *Look  `json:"look,omitempty"`
	Gate     *Gate  `json:"gate,omitempty"`
	Source   string `json:"source,omitempty"`   // the other tool's format, for an imported run
	Regrades string `json:"regrades,omitempty"` // the id of the run whose outputs these are
	Reuses   string `json:"reuses,omitempty"`   // the id of the run from which it took some outputs
	Ranking  string `json:"ranking,omitempty"`  // an id that the runs of one ranking share
	Resumes  string `json:"resumes,omitempty"`  // the id of the incomplete run that this one replaces
	Log      string `json:"log,omitempty"`      // the id of its trial log

	Totals *Totals `json:"totals,omitempty"` // nil if the run may show no score
	// CriticalFailure is all that a verdict-only look keeps in the open, so that no clone forgets it.
	CriticalFailure bool `json:"critical_failure,omitzero"`
	// CriticalCleared says that no critical failure of the run is shown to be new.
	CriticalCleared bool `json:"critical_cleared,omitzero"`

	// Rows, Criteria, Fields and Spend are there only if RequireRows returns nil.
	Rows     []Row `json:"-"`
	Criteria Parts `json:"-"`
	Fields   Parts `json:"-"`
	Spend    Spend `json:"-"`

	Path       string `json:"-"` // the file that it was read from
	Unfinished bool   `json:"-"` // that file is only the note that it began
	whyNoRows  error  // why there are no rows
}

// Parts holds rows for each criterion, or each field, by name. A row's trials there
// have the verdict of that part alone.
type Parts = doc.Map[[]Row]

// SetWideOf returns a digest for each of the header's own conditions. It is never nil.
func SetWideOf(h *set.Header) []set.Digest {
	digests := []set.Digest{}
	for i := range h.Must {
		digests = append(digests, set.Sum([]byte("must "+set.SortedConditions(h.Must[i:i+1]))))
	}
	for i := range h.Never {
		digests = append(digests, set.Sum([]byte("never "+set.SortedConditions(h.Never[i:i+1]))))
	}
	return digests
}

// System says which version of which system ran.
type System struct {
	Name        string     `json:"name"`
	Type        string     `json:"type,omitempty"`
	Model       string     `json:"model,omitempty"`
	Version     string     `json:"version,omitempty"`
	Fingerprint set.Digest `json:"fingerprint"`
	Commit      string     `json:"commit,omitempty"`
}

// Filter narrows a run on dev. A case must meet every part that is set.
type Filter struct {
	Cases        []string `json:"cases,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	Tags         []string `json:"tags,omitempty"`
}

// IsZero reports whether the filter lets every case through.
func (f Filter) IsZero() bool { return len(f.Cases)+len(f.Capabilities)+len(f.Tags) == 0 }

// Select returns the cases that meet the filter.
func (f Filter) Select(cases []*set.Case) []*set.Case {
	named := make(map[string]bool, len(f.Cases))
	for _, id := range f.Cases {
		named[id] = true
	}
	wantedTag := func(tag string) bool { return slices.Contains(f.Tags, tag) }
	return slices.DeleteFunc(slices.Clone(cases), func(c *set.Case) bool {
		return len(named) > 0 && !named[c.ID] ||
			len(f.Capabilities) > 0 && !slices.Contains(f.Capabilities, c.Capability) ||
			len(f.Tags) > 0 && !slices.ContainsFunc(c.Tags, wantedTag)
	})
}

// Shard is part Index, from 1, of Count. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Look is the ledger's entry for a run on a protected drawer, and what was left after it.
type Look struct {
	ID          string   `json:"id"`
	Rotation    string   `json:"rotation,omitempty"`
	Used        int      `json:"used"`
	Budget      int      `json:"budget"`
	Extensions  []string `json:"extensions,omitempty"`
	VerdictOnly bool     `json:"verdict_only,omitzero"`

	// The thresholds as of the look. A hidden figure is held to these alone, since
	// trying others for free would tell the figure. Rules is nil in format 1's first runs.
	Rules *set.GateRules `json:"rules,omitzero"`
	Min   *float64       `json:"min,omitzero"`
}

// Gate ties together the runs that one gate made, and holds what resuming it needs.
type Gate struct {
	ID          string     `json:"id"`
	Role        Role       `json:"role"` // of this run
	Name        string     `json:"name,omitempty"`
	Baseline    string     `json:"baseline"`
	BaseVersion set.Digest `json:"baseline_fingerprint,omitempty"` // "" in format 1's first runs
	Candidate   string     `json:"candidate"`
	Drawer      set.Drawer `json:"drawer"`
	Margin      *float64   `json:"margin,omitzero"`
	Reason      string     `json:"reason,omitempty"`
	Look        string     `json:"reserved_look,omitempty"`
	VerdictOnly bool       `json:"verdict_only,omitzero"`
	Against     string     `json:"against,omitempty"` // the id of the stored run that is the baseline
	StopEarly   bool       `json:"stop_early,omitzero"`
	Recheck     bool       `json:"recheck,omitzero"` // a case that fails critically gets more trials
	Pin         bool       `json:"pin,omitzero"`
}

// Is reports whether the run was made by a gate, in that role.
func (g *Gate) Is(role Role) bool { return g != nil && g.Role == role }

// Role is a run's side in a gate.
type Role string

// The roles.
const (
	Baseline  Role = "baseline"
	Candidate Role = "candidate"
)

// New starts a run of a system, with a fresh id and a name made from both.
func New(system System, drawer set.Drawer) *Run {
	id := NewID()
	r := &Run{Format: Format, ID: id, Name: slug(system.Name) + "-" + id[:6], Drawer: drawer, System: system, Repeats: 1}
	StartNow(r)
	return r
}

// StartNow sets the time at which the runs began, and keeps them in their order.
func StartNow(runs ...*Run) {
	for i, r := range runs {
		r.Started = calendar.Now().Truncate(time.Second)
		r.Clock = time.Now().UnixMicro() + int64(i)
	}
}

// NewID returns a random id.
func NewID() string {
	var id [8]byte
	_, _ = rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

var notInFileNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_.@-]+`) })

// slug makes a name fit for a file's name and for a shell.
func slug(name string) string {
	name = notInFileNames().ReplaceAllString(name, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 60)], "-."), "run")
}

// Date returns the day on which the run started.
func (r *Run) Date() calendar.Date { return calendar.Of(r.Started) }

// Whole reports whether the run took in all of its drawer.
func (r *Run) Whole() bool { return r.Filter.IsZero() && r.Shard == Shard{} }

// IsOfBlockers reports whether this is a gate's run of dev's critical and smoke cases.
func (r *Run) IsOfBlockers() bool { return r.Gate != nil && r.Drawer == set.Dev }

// SameGate reports whether one gate made both runs.
func (r *Run) SameGate(other *Run) bool {
	return r.Gate != nil && other.Gate != nil && r.Gate.ID == other.Gate.ID
}

// VerdictOnly reports whether the look was to show no figures.
func (r *Run) VerdictOnly() bool { return r.Look != nil && r.Look.VerdictOnly }

// Scoreless reports whether no figure of the run may be shown.
func (r *Run) Scoreless() bool {
	return r.VerdictOnly() || r.Drawer.Protected() && r.Shard != Shard{}
}

// RequireRows returns nil if the run's rows are at hand, and otherwise why not.
func (r *Run) RequireRows() error {
	if r.whyNoRows == nil {
		return nil
	}
	return fault.Refused("the per-case results of %s are not at hand: %w", r.Name, r.whyNoRows)
}
