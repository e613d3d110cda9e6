package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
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
	Errored   Standing = "error"
	Failing   Standing = "failing"
	Waiting   Standing = "pending"
	Improved  Standing = "improved"
	Passing   Standing = "passing"
)

// rank is 0 for the most pressing standing.
func (s Standing) rank() int {
	return slices.Index([]Standing{Blocking, Critical, Regressed, Errored, Failing, Waiting, Improved, Passing}, s)
}

// CaseResult is how one dev case fared.
type CaseResult struct {
	Case       string     `json:"case"`
	Capability string     `json:"capability"`
	Status     set.Status `json:"status,omitempty"`
	Standing   Standing   `json:"standing"`
	Quoted     bool       `json:"quoted"`            // whether there was room for its text
	Changed    bool       `json:"changed,omitempty"` // or gone since the run, so its input is not given
	Input      string     `json:"input,omitempty"`
	Baseline   *Answer    `json:"baseline"` // nil if no baseline ran it
	Candidate  Answer     `json:"candidate"`
}

// Answer is one run's trials of a case, with the text of the one that tells most.
type Answer struct {
	System  string        `json:"system"`
	Trials  result.Counts `json:"trials"`
	Verdict check.Verdict `json:"verdict"` // the worst of them
	Found   bool          `json:"found"`   // whether the trial's text is on this machine
	Output  string        `json:"output,omitempty"`
	Calls   string        `json:"tool_calls,omitempty"`
	Why     []string      `json:"why,omitempty"`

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

// addCases lists the dev cases of a report. A run in which a case fails the gate comes
// first, and then the gate's own.
func (b builder) addCases(rep *Report, blockers *Measurement) error {
	dev := cmp.Or(rep.Dev, &Measurement{})
	bases := []*result.Run{blockers.base, dev.base}
	baseRows := []map[string]result.Row{result.ByID(access.Rows(b.Set, blockers.base)), result.ByID(access.Rows(b.Set, dev.base))}
	listed := map[string]bool{}
	rep.Cases = []CaseResult{}
	for i := 0; rep.Gate != nil && i < len(rep.Gate.Earlier); i++ {
		old := rep.Gate.Earlier[i]
		rows := result.ByID(old.Stored.Rows)
		for _, id := range old.Cases {
			row := rows[id]
			listed[id] = true
			rep.Cases = append(rep.Cases, CaseResult{Case: id, Capability: row.Capability, Status: row.Status, Standing: Blocking, Candidate: answerOf(old.Stored, row)})
		}
	}
	for _, r := range []*result.Run{blockers.cand, dev.cand} {
		for _, row := range access.Rows(b.Set, r) {
			if listed[row.ID] {
				continue
			}
			listed[row.ID] = true
			c := CaseResult{Case: row.ID, Capability: row.Capability, Status: row.Status, Candidate: answerOf(r, row)}
			for j, rows := range baseRows {
				if base, ok := rows[row.ID]; ok && c.Baseline == nil && (base.Digest == row.Digest || base.Digest == "" || row.Digest == "") {
					c.Baseline = new(answerOf(bases[j], base))
				}
			}
			c.Standing = c.standing(r == blockers.cand && slices.Contains(rep.Gate.Blocking, row.ID))
			rep.Cases = append(rep.Cases, c)
		}
	}
	slices.SortStableFunc(rep.Cases, func(a, b CaseResult) int { return a.Standing.rank() - b.Standing.rank() })
	return b.quoteCases(rep.Cases)
}

func (c *CaseResult) standing(blocks bool) Standing {
	change := 0
	if c.Baseline != nil {
		change = decide.Pair{Base: c.Baseline.row, Cand: c.Candidate.row}.Change()
	}
	switch {
	case blocks:
		return Blocking
	case c.Candidate.row.CriticalFailures() > 0:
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

// quoteCases adds text to the cases, in their order, for as long as there is room.
func (b builder) quoteCases(cases []CaseResult) error {
	logs, room := map[*result.Run]*result.Lookup{}, quotedBytes
	for i := 0; i < min(len(cases), mostQuoted) && room > 0 && cases[i].Standing != Passing; i++ {
		c := &cases[i]
		if c.Quoted = true; b.Set != nil && c.Candidate.run.Source == "" {
			source := b.Set.Case(c.Case)
			if c.Changed = source == nil || source.InputDigest != c.Candidate.row.InputDigest; !c.Changed {
				c.Input = excerpt(requestText(source))
			}
		}
		room -= len(c.Case) + len(c.Capability) + len(c.Input)
		for _, a := range []*Answer{c.Baseline, &c.Candidate} {
			if a == nil {
				continue
			}
			if err := b.quoteAnswer(a, logs); err != nil {
				return err
			}
			room -= len(a.Output) + len(a.Calls) + len(strings.Join(a.Why, ""))
		}
	}
	return nil
}

func requestText(c *set.Case) string {
	var text strings.Builder
	for _, message := range c.History {
		fmt.Fprintf(&text, "Earlier, %s: %s\n", message.Role, message.Content)
	}
	text.WriteString(c.Input.Text())
	for _, turn := range c.Turns {
		text.WriteString("\nThen: " + turn)
	}
	return text.String()
}

func (b builder) quoteAnswer(a *Answer, logs map[*result.Run]*result.Lookup) (err error) {
	log, opened := logs[a.run]
	if !opened {
		if log, err = b.Store.Lookup(a.run); err != nil && !errors.Is(err, result.ErrNoTrials) {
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
	var calls []string
	for _, call := range o.ToolCalls {
		calls = append(calls, call.Name+" "+string(call.Args))
	}
	a.Found, a.Output, a.Calls = true, excerpt(o.Output), excerpt(strings.Join(calls, "\n"))
	reasons := decide.CaseOutputs{Outputs: []decide.Output{o}}.Why()
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		a.Why = append(a.Why, screen.Clean(phrase.Clip(reason, longestReason)))
	}
	if more := len(reasons) - mostReasons; more > 0 {
		a.Why = append(a.Why, "and "+phrase.Int(more)+" more")
	}
	return nil
}

// excerpt keeps the start and the end of a long text, since an answer often comes last.
func excerpt(text string) string {
	if len(text) > longestQuote {
		start, end := strings.ToValidUTF8(text[:longestQuote*3/4], ""), strings.ToValidUTF8(text[len(text)-longestQuote/4:], "")
		text = fmt.Sprintf("%s\n[… %s left out …]\n%s", start, phrase.Count(len(text)-len(start)-len(end), "byte"), end)
	}
	return screen.Clean(text)
}
