package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// What a report quotes. Escaping can make text five times as long, and the whole
// must stay small enough to mail.
const (
	longestQuote  = 2000    // bytes of one input or output
	longestReason = 400     // characters
	mostReasons   = 5       // for one output
	quotedBytes   = 600_000 // in all
	mostQuoted    = 500     // cases
)

// Standing is how a case fared in the candidate's run, beside the baseline's.
type Standing string

// The standings, the most pressing first.
const (
	Blocking  Standing = "blocking" // it fails the report's gate
	Critical  Standing = "critical"
	Regressed Standing = "regressed"
	Divided   Standing = "divided" // some systems of a ranking pass it, and some do not
	Errored   Standing = "error"
	Failing   Standing = "failing"
	Waiting   Standing = "pending"
	Improved  Standing = "improved"
	Passing   Standing = "passing"
)

// rank is 0 for the most pressing standing.
func (s Standing) rank() int {
	order := []Standing{Blocking, Critical, Regressed, Divided, Errored, Failing, Waiting, Improved, Passing}
	return slices.Index(order, s)
}

// CaseResult is how one dev case fared.
type CaseResult struct {
	Case       string     `json:"case"`
	Capability string     `json:"capability"`
	Status     set.Status `json:"status,omitempty"`
	Standing   Standing   `json:"standing"`
	// Change is Improved or Regressed for a case that dev's comparison counts as that, whatever its standing.
	Change    Standing  `json:"change,omitempty"`
	Quoted    bool      `json:"quoted"`            // whether there was room for its text
	Changed   bool      `json:"changed,omitempty"` // or gone since the run, so its input is not given
	Input     string    `json:"input,omitempty"`
	Baseline  *Answer   `json:"baseline"` // nil if no baseline ran it
	Candidate Answer    `json:"candidate"`
	Others    []*Answer `json:"others,omitempty"` // in a ranking, whose top system is the candidate
}

// Answer is one run's trials of a case, with the text of the one that tells most.
type Answer struct {
	System       string        `json:"system"`
	Trials       result.Counts `json:"trials"`
	Verdict      check.Verdict `json:"verdict"` // the worst of them
	Found        bool          `json:"found"`   // whether the trial's text is on this machine
	Output       string        `json:"output,omitempty"`
	Calls        string        `json:"tool_calls,omitempty"`
	Conversation string        `json:"conversation,omitempty"` // if there was more than one answer
	Why          []string      `json:"why,omitempty"`
	Plainly      []string      `json:"-"` // Why, in the words of the pages

	run    *result.Run
	row    result.Row
	repeat int
}

// CasesBefore returns the cases whose standing is more pressing than that one.
func (rep *Report) CasesBefore(standing Standing) []CaseResult {
	end, _ := slices.BinarySearchFunc(rep.Cases, standing.rank(), func(c CaseResult, rank int) int {
		return c.Standing.rank() - rank
	})
	return rep.Cases[:end]
}

// Repeated reports whether the case had more than one trial.
func (a Answer) Repeated() bool { return len(a.row.Trials) > 1 }

func answerOf(r *result.Run, row result.Row) Answer {
	a := Answer{System: r.System.Name, run: r, row: row, repeat: row.Trials.Worst()}
	a.Trials.Add(row.Trials)
	a.Verdict = cmp.Or(row.Trials[a.repeat].Verdict, check.Pending)
	return a
}

func caseResult(r *result.Run, row result.Row) CaseResult {
	return CaseResult{Case: row.ID, Capability: row.Capability, Status: row.Status, Candidate: answerOf(r, row)}
}

// addCases lists the dev cases of a report. Each is shown as it fared in the first of these that has
// it: an earlier run in which it fails the gate, the gate's run of its blockers, the run on all of dev.
func addCases(rs *records.Records, rep *Report, blockers *Measurement) error {
	listed := map[string]bool{}
	rep.Cases = []CaseResult{}
	for _, earlier := range cmp.Or(rep.Gate, new(decide.Decision)).Earlier {
		rows := result.ByID(earlier.Stored.Rows)
		for _, id := range earlier.Cases {
			listed[id] = true
			c := caseResult(earlier.Stored, rows[id])
			c.Standing = Blocking
			rep.Cases = append(rep.Cases, c)
		}
	}
	dev := cmp.Or(rep.Dev, &Measurement{})
	inBlockers, inDev := baselineAnswers(rs, blockers.base), baselineAnswers(rs, dev.base)
	changes := changesIn(dev.Comparison)
	for _, r := range []*result.Run{blockers.cand, dev.cand} {
		if r == nil {
			continue
		}
		critical := rs.Blocking(r)
		for _, row := range access.Rows(rs.Set, r) {
			if listed[row.ID] {
				continue
			}
			listed[row.ID] = true
			c := caseResult(r, row)
			c.Baseline = cmp.Or(inBlockers(row), inDev(row))
			c.Standing = c.standing(r == blockers.cand && slices.Contains(rep.Gate.Blocking, row.ID), critical[row.ID])
			c.Change = changes[row.ID]
			rep.Cases = append(rep.Cases, c)
		}
	}
	if r := dev.cand; r != nil && dev.Candidate.Cases != nil {
		today := slices.Sorted(maps.Keys(rs.Blocking(r)))
		if !slices.Equal(today, slices.Sorted(slices.Values(dev.Candidate.Critical))) {
			rep.note("Critical cases have changed since %s ran. By today's, its failures in %s stop a release.",
				r.Name, phrase.Count(len(today), "case"))
		}
	}
	slices.SortStableFunc(rep.Cases, func(a, b CaseResult) int { return a.Standing.rank() - b.Standing.rank() })
	return quoteCases(rs, rep.Cases)
}

// changesIn returns how a comparison, which may be nil, counts the cases that changed.
func changesIn(c *decide.Comparison) map[string]Standing {
	changes := map[string]Standing{}
	if c == nil || c.Figures == nil {
		return changes
	}
	for _, id := range c.ImprovedCases {
		changes[id] = Improved
	}
	for _, id := range c.RegressedCases {
		changes[id] = Regressed
	}
	return changes
}

// baselineAnswers returns a look-up of a run's answer to the same version of a case, or nil. r may be nil.
func baselineAnswers(rs *records.Records, r *result.Run) func(result.Row) *Answer {
	rows := result.ByID(access.Rows(rs.Set, r))
	return func(cand result.Row) *Answer {
		base, ran := rows[cand.ID]
		if !ran || base.Digest != cand.Digest && base.Digest != "" && cand.Digest != "" { // imported rows have no digest
			return nil
		}
		return new(answerOf(r, base))
	}
}

func (c *CaseResult) standing(blocks, critical bool) Standing {
	change := 0
	if c.Baseline != nil {
		change = decide.Pair{Base: c.Baseline.row, Cand: c.Candidate.row}.Change()
	}
	switch {
	case blocks:
		return Blocking
	case critical:
		return Critical
	case change < 0:
		return Regressed
	case c.Candidate.Verdict == check.Error:
		return Errored
	case c.Candidate.Verdict == check.Fail:
		return Failing
	case c.Candidate.Verdict == check.Pending:
		return Waiting
	case change > 0:
		return Improved
	}
	return Passing
}

// inOrderOfQuoting returns the cases worth reading. The most pressing take turns with the improved ones, and
// those that are no better or worse than before come last, so that they cannot crowd out either.
func inOrderOfQuoting(cases []CaseResult) (order []*CaseResult) {
	var pressing, improved, others []*CaseResult
	for i := range cases {
		switch c := &cases[i]; {
		case c.Standing.rank() <= Regressed.rank():
			pressing = append(pressing, c)
		case c.Standing == Improved || c.Change == Improved:
			improved = append(improved, c)
		case c.Standing != Passing:
			others = append(others, c)
		}
	}
	for i := range max(len(pressing), len(improved)) {
		for _, list := range [][]*CaseResult{pressing, improved} {
			if i < len(list) {
				order = append(order, list[i])
			}
		}
	}
	return append(order, others...)
}

// quoteCases adds text to the cases for as long as there is room.
func quoteCases(rs *records.Records, cases []CaseResult) error {
	logs := map[*result.Run]*result.Lookup{}
	room := quotedBytes
	for i, c := range inOrderOfQuoting(cases) {
		if i == mostQuoted || room <= 0 {
			break
		}
		c.Quoted = true
		var asRun *set.Case
		if rs.Set != nil && c.Candidate.run.Source == "" {
			source := rs.Set.Case(c.Case)
			c.Changed = source == nil || source.InputDigest != c.Candidate.row.InputDigest
			if !c.Changed {
				c.Input, asRun = excerpt(requestText(source)), source
			}
		}
		room -= len(c.Case) + len(c.Capability) + len(c.Input)
		for _, a := range c.Answers() {
			if err := quoteAnswer(rs, a, asRun, logs); err != nil {
				return err
			}
			room -= len(a.Output) + len(a.Calls) + len(a.Conversation) + len(strings.Join(a.Why, ""))
		}
	}
	return nil
}

func requestText(c *set.Case) string { return strings.Join(label.RequestLines(c), "\n") }

// conversationText shortens each line by itself, so that one long result leaves room for the rest.
func conversationText(lines []system.Line) string {
	const mostLines = 100
	var texts []string
	for i, line := range lines {
		switch left := len(lines) - mostLines; {
		case i < mostLines/2 || i >= mostLines/2+left:
			texts = append(texts, excerpt(line.String()))
		case i == mostLines/2:
			texts = append(texts, "[… "+phrase.Count(left, "step")+" left out …]")
		}
	}
	return strings.Join(texts, "\n")
}

func quoteAnswer(rs *records.Records, a *Answer, c *set.Case, logs map[*result.Run]*result.Lookup) (err error) {
	log, opened := logs[a.run]
	if !opened {
		if log, err = rs.Store.Lookup(a.run); err != nil && !errors.Is(err, result.ErrNoTrials) {
			return err
		}
		logs[a.run] = log
	}
	if log == nil {
		return nil
	}
	t, err := log.Transcript(a.row.ID, a.repeat)
	if t == nil || err != nil {
		return err
	}
	o := decide.OutputOf(t, a.row.Trials)
	calls := lists.Map(o.ToolCalls, func(call system.ToolCall) string { return call.Name + " " + string(call.Args) })
	a.Found = true
	a.Output = excerpt(o.Output)
	a.Calls = excerpt(strings.Join(calls, "\n"))
	a.Conversation = conversationText(o.Dialogue(c))
	a.Why = shortened(decide.CaseOutputs{Outputs: []decide.Output{o}}.Why())
	a.Plainly = a.Why
	if o.Verdict == check.Fail && rs.Set != nil && rs.Set.Case(a.row.ID) != nil {
		a.Plainly = shortened(append(brokenConditions(label.Conditions(&rs.Set.Header, rs.Set.Case(a.row.ID)), o),
			o.WordObjections()...))
	}
	return nil
}

// brokenConditions words those that an output failed.
func brokenConditions(today []label.Condition, o decide.Output) (reasons []string) {
	for i, c := range label.WithOutcomes(today, o.Conditions) {
		if outcome := o.Conditions[i]; outcome.Verdict == check.Fail {
			outcome.Condition = c.Words()
			reasons = append(reasons, decide.WordOutcome(outcome))
		}
	}
	return reasons
}

func shortened(reasons []string) (short []string) {
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		short = append(short, screen.Clean(phrase.Clip(reason, longestReason)))
	}
	if more := len(reasons) - mostReasons; more > 0 {
		short = append(short, "and "+phrase.Int(more)+" more")
	}
	return short
}

// excerpt keeps the start and the end of a long text, since an answer often comes last.
func excerpt(text string) string {
	if len(text) > longestQuote {
		start := strings.ToValidUTF8(text[:longestQuote*3/4], "")
		end := strings.ToValidUTF8(text[len(text)-longestQuote/4:], "")
		text = fmt.Sprintf("%s\n[… %s left out …]\n%s", start, phrase.Count(len(text)-len(start)-len(end), "byte"), end)
	}
	return screen.Clean(text)
}
