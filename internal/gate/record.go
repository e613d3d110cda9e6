package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// recordsDir has a file for each decision, so that two branches never write the same one.
const recordsDir = set.ResultsDir + "/gates"

// recordFormat is the version of the records that this release writes.
const recordFormat = 1

// Record is a decision as a gate gave it. It holds only what the gate printed, and so no protected case.
type Record struct {
	Format int       `json:"format"`
	Time   time.Time `json:"time"`
	Clock  int64     `json:"clock"` // as in result.Run
	Who    string    `json:"who,omitempty"`

	Decision stats.Decision `json:"decision"`
	Complete bool           `json:"complete"` // every trial had a verdict
	Sentence string         `json:"summary"`
	Reasons  []string       `json:"reasons"`
	Blocking []string       `json:"blocking"` // the dev cases that failed it
	Blockers int            `json:"blockers"`
	Verdict  stats.Verdict  `json:"verdict"`
	Margin   stats.Number   `json:"margin"`
	Bound    stats.Number   `json:"bound"`
	Drawer   set.Drawer     `json:"drawer"`
	Looks    decide.Looks   `json:"looks"`

	Gate      string      `json:"gate,omitempty"` // the id in its runs; "" if no one gate made them
	Baseline  *decide.Ref `json:"baseline_run"`   // nil if it ended before its look
	Candidate decide.Ref  `json:"candidate_run"`  // the run that decided it

	// Since says what has changed since the gate ran. Standing fills it in.
	Since []string `json:"-"`
}

// Date returns the day of the decision.
func (r *Record) Date() calendar.Date { return calendar.Of(r.Time) }

// Word returns PASS, FAIL or INCONCLUSIVE.
func (r *Record) Word() string { return strings.ToUpper(string(r.Decision)) }

// Superseded is the note for another decision that is shown in the record's place.
func (r *Record) Superseded() string {
	return fmt.Sprintf("That is by today's cases, rules and labels. On %s the gate's decision was %s.",
		r.Date(), r.Word())
}

// subject is the same for two decisions of one gate, or on one pair of runs.
func (r *Record) subject() string {
	return cmp.Or(r.Gate, cmp.Or(r.Baseline, &decide.Ref{}).ID+" "+r.Candidate.ID)
}

func (d *Decision) record() *Record {
	r := &Record{
		Format: recordFormat, Time: calendar.Now().Truncate(time.Second), Clock: time.Now().UnixMicro(),
		Decision: d.Decision.Decision, Complete: d.Complete, Sentence: d.Sentence, Reasons: d.Reasons,
		Blocking: d.Blocking, Blockers: d.Blockers, Verdict: d.Verdict, Margin: d.Margin, Bound: d.Bound,
		Drawer: d.Drawer, Looks: d.Looks, Baseline: d.BaselineRun, Candidate: *d.CandidateRun,
	}
	// A gate's candidate that is held against another baseline gets a decision of its own.
	cand := cmp.Or(d.Runs.Cand, d.Runs.DevCand)
	ownBaseline := d.Runs.Base == nil || d.Runs.Base.SameGate(cand) || d.Runs.storedBase()
	if cand != nil && cand.Gate.Is(result.Candidate) && ownBaseline {
		r.Gate = cand.Gate.ID
	}
	return r
}

// Restore puts the recorded decision in the place of d's.
func (r *Record) Restore(d *decide.Decision) {
	d.Decision, d.Sentence, d.Reasons = r.Decision, r.Sentence, r.Reasons
	d.Blocking, d.Blockers = r.Blocking, r.Blockers
	d.Margin, d.Bound, d.Verdict = r.Margin, r.Bound, r.Verdict
	d.Drawer, d.Looks = r.Drawer, r.Looks
	d.BaselineRun, d.CandidateRun = r.Baseline, &r.Candidate
}

// PutOnRecord stores the decision, unless that is already the one on record. The decision has
// been paid for, so a failure to store it is only a warning.
func (d *Decision) PutOnRecord(rs *records.Records) {
	if err := d.putOnRecord(rs.Set); err != nil {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the decision could not be put on record: %v", err))
	}
}

func (d *Decision) putOnRecord(s *set.Set) error {
	all, err := ReadDecisions(s)
	if err != nil {
		return err
	}
	r := d.record()
	repeats := func(old *Record) bool { return old.subject() == r.subject() && old.Sentence == r.Sentence }
	if slices.ContainsFunc(all, repeats) {
		return nil
	}
	r.Who = s.User()
	data, err := json.Marshal(r, jsontext.WithIndent("  "), doc.Records)
	if err != nil {
		return err
	}
	return disk.Write(s.Path(recordsDir, fmt.Sprintf("%s-%s.json", r.Date(), result.NewID())), append(data, '\n'))
}

// Decisions is the latest record of each gate, oldest first.
type Decisions []*Record

// ReadDecisions reads the decisions on record. s may be nil.
func ReadDecisions(s *set.Set) (Decisions, error) {
	if s == nil {
		return nil, nil
	}
	entries, err := os.ReadDir(s.Path(recordsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all Decisions
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".json" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		r, err := readRecord(s, path.Join(recordsDir, entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	all.sort()
	latest := map[string]*Record{}
	for _, r := range all {
		latest[r.subject()] = r
	}
	return slices.DeleteFunc(all, func(r *Record) bool { return latest[r.subject()] != r }), nil
}

func (all Decisions) sort() {
	slices.SortStableFunc(all, func(a, b *Record) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Clock, b.Clock))
	})
}

func readRecord(s *set.Set, name string) (*Record, error) {
	data, err := disk.ReadText(s.Path(name))
	if err != nil {
		return nil, err
	}
	var r Record
	err = json.Unmarshal(data, &r)
	switch {
	case r.Format > recordFormat:
		return nil, fault.Bad("%s has format %d, and this goldset reads up to format %d", name, r.Format, recordFormat).
			WithHint("install a newer goldset")
	case err != nil || r.Decision == "" || len(r.Reasons) == 0:
		return nil, fault.Bad("%s is damaged, or not a gate's decision", name).
			WithHint("restore it from git, or move it away")
	}
	return &r, nil
}

// Of returns the decision of the gate whose candidate made a run, else the latest that was made from it, or nil.
func (all Decisions) Of(run *result.Run) *Record {
	var other *Record
	for _, r := range slices.Backward(all) {
		if run.Gate.Is(result.Candidate) && run.Gate.ID == r.Gate {
			return r
		}
		if other == nil && r.Baseline != nil && r.Candidate.ID == run.ID {
			other = r
		}
	}
	return other
}

// provisional reports whether today's evidence takes the place of a record: labels and retries settle
// an incomplete gate, and the latest pass, on which a release may still be made, must still hold.
func (all Decisions) provisional(r *Record) bool {
	return r.Decision == stats.Inconclusive && !r.Complete || r.Decision == stats.Pass && r == all[len(all)-1]
}

// Stands reports whether a record, which may be nil, is to be shown in place of what its runs give today.
func (all Decisions) Stands(r *Record, today *Decision) bool {
	return r != nil && (!all.provisional(r) || r.Decision == stats.Pass && today.Decision.Decision == stats.Pass)
}

// Standing returns each gate's decision as pages and reports show it. A gate from before decisions were
// recorded is decided again, and left out if it cannot be. The runs are all of the set's, oldest first.
func Standing(rs *records.Records, runs []*result.Run) (Decisions, error) {
	recorded, err := ReadDecisions(rs.Set)
	if err != nil {
		return nil, err
	}
	standing := slices.Clone(recorded)
	seen := map[string]bool{}
	for _, run := range slices.Backward(runs) {
		if !run.Gate.Is(result.Candidate) || seen[run.Gate.ID] {
			continue
		}
		seen[run.Gate.ID] = true
		r := recorded.Of(run)
		if r != nil && !recorded.provisional(r) {
			continue
		}
		today, err := Again(rs, run)
		if today == nil || err != nil || recorded.Stands(r, today) {
			continue
		}
		again := today.record()
		again.Time, again.Clock, again.Who = run.Started, run.Clock, run.Who
		if r != nil && r.Decision != again.Decision {
			again.Since = []string{r.Superseded()}
		}
		standing = append(slices.DeleteFunc(standing, func(old *Record) bool { return old == r }), again)
	}
	for _, r := range standing {
		i := slices.IndexFunc(runs, func(run *result.Run) bool { return run.ID == r.Candidate.ID })
		if i >= 0 && r.Baseline != nil {
			r.Since = append(r.Since, changesSince(rs, runs[i])...)
		}
	}
	standing.sort()
	return standing, nil
}

// Again decides by today's cases, rules and labels the gate that made a run. It returns nil if that gate has
// not come to a decision.
func Again(rs *records.Records, r *result.Run) (*Decision, error) {
	runs, err := RunsOf(rs, r)
	switch {
	case err != nil:
		return nil, err
	case runs.Base != nil && runs.Cand != nil:
		return FromRuns(rs, runs, nil)
	case runs.Cand != nil || runs.DevCand == nil:
		return nil, nil
	}
	baseline := cmp.Or(r.Gate.BaseVersion, cmp.Or(runs.DevBase, &result.Run{}).System.Fingerprint)
	return BeforeLook(rs, *r.Gate, baseline, r.System.Fingerprint, Runs{DevBase: runs.DevBase, DevCand: runs.DevCand})
}
