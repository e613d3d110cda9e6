// Package results reads other tools' results as runs.
package results

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Reader collects the trials of several sources, and makes a run for each system in them.
type Reader struct {
	set       *set.Set
	drafts    map[string]*draft
	order     []*draft
	protected *protectedCases
	scaled    map[string]bool // the scores that some source had, by scoreKey

	// Of the source being read.
	src    *exchange.Source
	format string
	trials int
	scoring
	numbers
}

// NewReader returns a reader that groups cases as s does. s may be nil.
func NewReader(s *set.Set) *Reader {
	s = cmp.Or(s, &set.Set{})
	return &Reader{set: s, drafts: map[string]*draft{}, protected: newProtectedCases(s), scaled: map[string]bool{}}
}

// Add reads a source with read, which is the Reader's method for the named format.
func (r *Reader) Add(src *exchange.Source, format string, read func(*Reader) error) (err error) {
	r.src = src
	r.format = format
	r.trials = 0
	if r.scoring, err = parseScoring(src.Scorer); err != nil {
		return err
	}
	r.numbers = numbers{}
	if r.scales, err = parseScales(src.Scales); err != nil {
		return err
	}
	if err := read(r); err != nil {
		return err
	}
	if r.trials == 0 {
		return fault.Bad("%s: it holds no result of any case", src.Name)
	}
	if r.partial > 0 {
		r.warn("%s between 0 and 1 counted as failures; --scorer '>=0.5' sets another pass mark",
			phrase.Count(r.partial, "score"))
	}
	if err := r.protected.refusal(src.Name); err != nil { // before any message that tells of their values
		return err
	}
	return r.settleScores()
}

// Runs returns the runs, with their totals.
func (r *Reader) Runs() []*result.Run {
	return lists.Map(r.order, func(d *draft) *result.Run { return d.run(r.set) })
}

// draft is a run being read.
type draft struct {
	format  string
	system  result.System
	started time.Time
	grader  string // what decided the verdicts, if the file says
	cases   []*result.Case
	trials  map[string]result.Trials
	scores  doc.Map[result.ScoreDefinition]
}

func (r *Reader) warn(format string, args ...any) {
	r.src.Warn("%s: %s", r.src.Name, fmt.Sprintf(format, args...))
}

// draftOf returns the run with that key in the source being read, which is started if it is new.
func (r *Reader) draftOf(key string, system result.System, started time.Time) *draft {
	return r.sharedDraft(fmt.Sprintf("%p %s", r.src, key), system, started)
}

// sharedDraft is draftOf for a run that may span several sources.
func (r *Reader) sharedDraft(key string, system result.System, started time.Time) *draft {
	if r.drafts[key] == nil {
		system.Name = cmp.Or(system.Name, strings.TrimSuffix(filepath.Base(r.src.Name), filepath.Ext(r.src.Name)))
		r.drafts[key] = &draft{format: r.format, system: system, started: started, trials: map[string]result.Trials{}}
		r.order = append(r.order, r.drafts[key])
	}
	return r.drafts[key]
}

// add records a trial, with any named numbers that the tool reports of it. Those of one case are its repeats.
func (r *Reader) add(d *draft, c result.Case, verdict check.Verdict, numbers ...doc.Node) error {
	if len(d.trials[c.ID]) == 0 {
		if len(d.cases) == set.MaxCases {
			return fault.Bad("%s: it has results of more than 1,000,000 cases, which is the limit", r.src.Name)
		}
		d.cases = append(d.cases, &c)
	}
	trial := result.Trial{Verdict: verdict}
	if verdict != check.Error {
		r.measure(d, &trial, numbers)
	}
	d.trials[c.ID] = append(d.trials[c.ID], trial)
	r.trials++
	r.protected.checkID(c.ID)
	return nil
}

func (d *draft) run(s *set.Set) *result.Run {
	run := result.New(d.system, set.Dev)
	run.Source = d.format
	if !d.started.IsZero() {
		run.Started = d.started.UTC().Truncate(time.Second)
	}
	if d.grader != "" {
		run.Grader = set.SumJSON([]string{d.format, d.grader})
	}
	content := []string{d.format, d.system.Name, string(d.system.Fingerprint), d.started.UTC().String()}
	run.System.Fingerprint = cmp.Or(d.system.Fingerprint, set.SumJSON(content))
	content = append(content, d.grader)
	run.Scores = d.scores
	for _, score := range d.scores {
		content = append(content, fmt.Sprint(score.Name, score.Value.Scale.Worst(), score.Value.Scale.Best()))
	}
	for _, c := range d.cases {
		row := result.Row{Case: c, Trials: d.trials[c.ID]}
		content = append(content, c.ID, string(c.Digest), row.Trials.Marks())
		for i, trial := range row.Trials {
			if trial.Measures != nil && len(trial.Measures.Scores) > 0 {
				content = append(content, fmt.Sprint(i, trial.Measures.Scores))
			} else {
				row.Trials[i].Measures = nil
			}
		}
		if known := s.Case(c.ID); known != nil {
			row = asInSet(row, known)
		}
		run.Rows = append(run.Rows, row)
		run.Repeats = max(run.Repeats, len(row.Trials))
	}
	// The id follows from the results, so importing a file twice makes one run.
	id := strings.TrimPrefix(string(set.SumJSON(content)), "v1:")[:len(run.ID)]
	run.Name = strings.TrimSuffix(run.Name, run.ID[:6]) + id[:6]
	run.ID = id
	run.UpdateTotals()
	return run
}

// asInSet groups a row as the set groups its case. Where the file says what the case was, that digest stays, so
// results of another version are not paired.
func asInSet(row result.Row, known *set.Case) result.Row {
	c := result.Snapshot(known)
	c.Capability = cmp.Or(c.Capability, row.Capability)
	if row.Digest != "" {
		c.Digest, c.InputDigest = row.Digest, row.InputDigest
	}
	for i := 0; c.Critical && i < len(row.Trials); i++ {
		row.Trials[i] = row.Trials[i].OfCriticalCase()
	}
	return result.Row{Case: c, Trials: row.Trials}
}

// protectedCases notices results of protected cases. As a run of dev they would show which of them failed.
type protectedCases struct {
	set    *set.Set
	inputs map[set.Digest]*set.Case
	found  map[*set.Case]bool
}

func newProtectedCases(s *set.Set) *protectedCases {
	p := &protectedCases{set: s, inputs: map[set.Digest]*set.Case{}, found: map[*set.Case]bool{}}
	_, withheld := access.Public.Split(s, s.Cases)
	for _, c := range withheld {
		p.inputs[c.InputDigest] = c
	}
	return p
}

func (p *protectedCases) checkID(id string) {
	if c := p.set.Case(id); c != nil && !access.Public.Covers(p.set, c) {
		p.found[c] = true
	}
}

// checkInputs tries values that may be the input of a case whose id the set does not have.
func (p *protectedCases) checkInputs(id string, values ...doc.Node) {
	if len(p.inputs) == 0 || p.set.Case(id) != nil {
		return
	}
	for _, value := range values {
		_, digest, _ := p.set.Digests(&set.Case{Input: value.JSON()}) // only attached files can fail
		if c := p.inputs[digest]; c != nil {
			p.found[c] = true
		}
	}
}

func (p *protectedCases) refusal(file string) error {
	if len(p.found) == 0 {
		return nil
	}
	return fault.Refused("%s: it has results of %s in heldout or sealed, which only a look may measure",
		file, phrase.Count(len(p.found), "case")).
		WithHint("take those rows out; if their verdicts have been seen, `goldset burn` the cases")
}
