// Package runs reads other tools' results as runs.
package runs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

type format struct {
	name      string
	recognise func(*exchange.Source) bool
	read      func(*reader) error
}

func formats() []format {
	return []format{
		{"inspect-log", isInspectLog, (*reader).inspect},
		{"promptfoo-results", isPromptfooResults, (*reader).promptfoo},
		{"lm-eval", isLMEval, (*reader).lmEval},
		{"results", isTable, (*reader).table},
	}
}

// Formats returns the formats of results, for an import to tell them from cases.
func Formats() []exchange.Format {
	var all []exchange.Format
	for _, f := range formats() {
		all = append(all, exchange.Format{Name: f.name, Recognise: f.recognise})
	}
	return all
}

// Read returns a run for each system in the sources, with its totals, and
// warnings. from names their format, or is "" to tell it from each. s may be nil.
func Read(s *set.Set, from string, sources ...*exchange.Source) ([]*result.Run, []string, error) {
	r := &reader{drafts: map[string]*draft{}, guard: newGuard(s)}
	for i, src := range sources {
		at := slices.IndexFunc(formats(), func(f format) bool { return f.name == from || from == "" && f.recognise(src) })
		if at < 0 {
			return nil, nil, fault.Bad("%s: %w", src.Name, ErrNotResults).
				WithHint("results are read from promptfoo, Inspect, lm-evaluation-harness, and a table with the columns system, case and pass")
		}
		r.src, r.index, r.format, r.trials = src, i, formats()[at].name, 0
		if err := cmp.Or(r.readScorer(), formats()[at].read(r)); err != nil {
			return nil, nil, err
		}
		if r.trials == 0 {
			return nil, nil, fault.Bad("%s: it holds no result of any case", src.Name)
		}
		if err := r.guard.refusal(src.Name); err != nil {
			return nil, nil, err
		}
		r.notePartial()
	}
	var runs []*result.Run
	for _, d := range r.order {
		runs = append(runs, d.run(s))
	}
	return runs, r.notes, nil
}

// reader collects the trials of all sources.
type reader struct {
	drafts map[string]*draft
	order  []*draft
	notes  []string
	guard  *guard

	// Of the source being read.
	src    *exchange.Source
	index  int
	format string
	trials int
	scoring
}

// draft is a run being read.
type draft struct {
	format  string
	system  result.System
	started time.Time
	grader  string // what decided the verdicts, if the file says
	cases   []*result.Case
	trials  map[string]result.Trials
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, r.src.Name+": "+fmt.Sprintf(format, args...))
}

// draft returns the run with that key in the source being read, which is started if it is new.
func (r *reader) draft(key string, system result.System, started time.Time) *draft {
	return r.sharedDraft(fmt.Sprint(r.index, " ", key), system, started)
}

func (r *reader) sharedDraft(key string, system result.System, started time.Time) *draft {
	if r.drafts[key] == nil {
		system.Name = cmp.Or(system.Name, strings.TrimSuffix(filepath.Base(r.src.Name), filepath.Ext(r.src.Name)))
		r.drafts[key] = &draft{format: r.format, system: system, started: started, trials: map[string]result.Trials{}}
		r.order = append(r.order, r.drafts[key])
	}
	return r.drafts[key]
}

// add records a trial. Those of one case are its repeats.
func (r *reader) add(d *draft, c result.Case, verdict check.Verdict) error {
	if len(d.trials[c.ID]) == 0 {
		if len(d.cases) == set.MaxCases {
			return fault.Bad("%s: it has results of more than 1,000,000 cases, which is the limit", r.src.Name)
		}
		d.cases = append(d.cases, &c)
	}
	d.trials[c.ID] = append(d.trials[c.ID], result.Trial{Verdict: verdict})
	r.trials++
	r.guard.checkID(c.ID)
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
	content := []string{d.format, d.system.Name, string(d.system.Fingerprint), d.started.UTC().String(), d.grader}
	for _, c := range d.cases {
		row := result.Row{Case: c, Trials: d.trials[c.ID]}
		content = append(content, c.ID, string(c.Digest), row.Trials.Marks())
		if known := knownCase(s, c.ID); known != nil {
			row = placed(row, known)
		}
		run.Rows, run.Repeats = append(run.Rows, row), max(run.Repeats, len(row.Trials))
	}
	// The id follows from the results, so importing a file twice makes one run.
	sum := set.SumJSON(content)
	id := strings.TrimPrefix(string(sum), "v1:")[:len(run.ID)]
	run.ID, run.Name = id, strings.TrimSuffix(run.Name, run.ID[:6])+id[:6]
	run.System.Fingerprint = cmp.Or(d.system.Fingerprint, set.SumJSON(content[:4]))
	run.UpdateTotals()
	return run
}

func knownCase(s *set.Set, id string) *set.Case {
	if s == nil {
		return nil
	}
	return s.Case(id)
}

// placed groups a row as the set groups its case. Where the file says what the
// case was, that digest stays, so results of another version are not paired.
func placed(row result.Row, known *set.Case) result.Row {
	c := result.Snapshot(known)
	if c.Capability = cmp.Or(c.Capability, row.Capability); row.Digest != "" {
		c.Digest, c.InputDigest = row.Digest, row.InputDigest
	}
	for i := 0; c.Critical && i < len(row.Trials); i++ {
		row.Trials[i] = row.Trials[i].OfCriticalCase()
	}
	return result.Row{Case: c, Trials: row.Trials}
}
