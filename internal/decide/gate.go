package decide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Decision is a gate's answer.
type Decision struct {
	Decision stats.Decision `json:"decision"`
	Reasons  []string       `json:"reasons"`
	Margin   stats.Number   `json:"margin"` // the drop that must be ruled out
	// Bound is the one-sided 95% lower bound of the difference, with undecided
	// trials counted against the candidate.
	Bound    stats.Number      `json:"bound"`
	Looks    Looks             `json:"looks"`
	Blockers int               `json:"blockers"` // how many dev cases were checked first
	Blocking []string          `json:"blocking"` // those that fail the gate
	Earlier  []EarlierFailure  `json:"earlier_failures,omitempty"`
	Critical []CriticalFailure `json:"critical,omitempty"` // on dev
	Waived   []string          `json:"waived"`             // the dev cases that cannot block today
	Waivers  []set.CaseWaiver  `json:"waivers,omitempty"`  // expired ones too
	Rounds   int               `json:"rounds"`             // the trials of each protected case
	Saved    *Saving           `json:"saved,omitempty"`    // nil unless it stopped early
	// Crashing says that the candidate crashes more than the baseline, which no retry can mend.
	Crashing bool              `json:"-"`
	Settle   *stats.Settlement `json:"settle,omitempty"`
	Finding  string            `json:"finding,omitempty"` // the comparison in a sentence
	Comparison
}

// Evidence is what a gate decides from.
type Evidence struct {
	Blockers   Blockers
	Base, Cand *result.Run // on the protected drawer
	Rules      set.GateRules
	Detail     Detail
	LabelError *LabelError
}

func (e Evidence) stage() stats.Stage { return stageOf(e.Base, e.Cand) }

// Settled reports whether further rounds are needless.
func (d Decision) Settled() bool {
	return d.Decision == stats.Fail || d.Decision == stats.Pass && d.Complete
}

// GateOnBlockers decides what dev's blockers decide alone, before a look is spent:
// fail, or inconclusive if errors among them leave no way to pass. Otherwise it
// returns nil.
func GateOnBlockers(b Blockers, drawer set.Drawer, candidate string) *Decision {
	d := &Decision{Margin: stats.Undefined(), Bound: stats.Undefined()}
	d.Comparison = Comparison{Drawer: drawer, Verdict: stats.Unclear, Warnings: []string{}}
	d.Notes = []string{"No look was spent."}
	b = b.describe(d)
	counts := undecidedIn(b.Pairs)
	d.Complete = counts.Undecided() == 0
	switch found := b.findings(forCandidate); {
	case len(found) > 0:
		d.Decision = stats.Fail
		d.Reasons = found.reasons(stats.Fail, false)
	case counts.Error > 0 && len(blockingRules(lists.Keep(b.Pairs, hasErrors), set.Dev, EveryCase, againstCandidate)) > 0:
		d.Decision = stats.Inconclusive
		const why = "dev's critical and smoke cases have no verdict (%s), so the gate could not pass"
		d.Reasons = []string{fmt.Sprintf(why, undecided(counts, false))}
	default:
		return nil
	}
	d.Sentence = gateSentence(d.Decision, candidate, d.Reasons[0])
	return d
}

func hasErrors(p Pair) bool {
	return p.Base.Trials.Errors()+p.Cand.Trials.Errors()+p.Cand.Recheck.Undecided() > 0
}

// Gate decides whether the candidate may be released. With undecided trials it
// decides twice: it passes only if it would with all of them against the
// candidate, and fails only if it would with all of them in its favour.
func Gate(e Evidence) (Decision, error) {
	for _, r := range []*result.Run{e.Base, e.Cand} {
		if err := r.RequireRows(); err != nil {
			return Decision{}, err
		}
	}
	pairs, err := pairRuns(e.Base, e.Cand, e.Detail, false)
	if err != nil {
		if e.Base.Shard != (result.Shard{}) || e.Cand.Shard != (result.Shard{}) {
			return Decision{}, err // merging is free, and measuring again is not
		}
		return Decision{}, fault.Refused("%w", err).WithHint("measure both again with `goldset gate BASE CANDIDATE`")
	}
	d := Decision{Comparison: compare(e.Base, e.Cand, pairs, e.Detail, CompareOptions{LabelError: e.LabelError})}
	e.addRounds(&d)
	d.Notes = append(d.Notes, e.criticalNotes(pairs)...)
	e.Blockers = e.Blockers.describe(&d)
	pairs = underRule(e.Rules.Critical, pairs)
	counts := undecidedIn(slices.Concat(pairs, e.Blockers.Pairs))
	d.Complete = d.Complete && counts.Undecided() == 0
	noFigures := d.Figures == nil
	worst, test := e.applyRules(pairs, againstCandidate)
	best, _ := e.applyRules(pairs, forCandidate)
	crashes := crashRule(pairs)
	d.Crashing = len(crashes) > 0
	limits := e.limitRules(pairs)
	worst, best = slices.Concat(worst, crashes, limits), slices.Concat(best, crashes, limits)
	doubts := best.reasons(stats.Inconclusive, noFigures)
	d.Decision = stats.Inconclusive
	switch {
	case best.decision() == stats.Fail:
		d.Decision = stats.Fail
		d.Reasons = append(best.reasons(stats.Fail, noFigures), doubts...)
	case worst.decision() == stats.Pass && slices.ContainsFunc(pairs, Pair.decided):
		d.Decision = stats.Pass
		d.Reasons = worst.reasons(stats.Pass, noFigures)
	case counts.Undecided() > 0 && best.decision() == stats.Pass:
		d.Reasons = []string{"the decision hangs on trials without a verdict: " + undecided(counts, noFigures)}
	case counts.Undecided() > 0:
		d.Reasons = slices.Concat(doubts, []string{"some trials have no verdict: " + undecided(counts, noFigures)})
	case worst.decision() == stats.Fail: // the two assumptions differ only in failed trials that may yet prove critical
		const why = "the decision hangs on failed trials whose blocking conditions are pending a label"
		d.Complete = false
		d.Reasons = append([]string{why}, doubts...)
	case e.stage() == stats.Interim:
		d.Reasons = append(worst.reasons(stats.Inconclusive, noFigures), "these runs stopped early, so it takes a new look")
	default:
		d.Reasons = worst.reasons(stats.Inconclusive, noFigures)
		if !noFigures && test.Rule == stats.RuleUndecided {
			d.Settle = new(stats.Settle(passCounts(lists.Keep(pairs, Pair.inHeadline), asTheyAre), e.Rules.Margin))
			d.Reasons = append(d.Reasons, settlement(*d.Settle, e.Cand.Repeats))
		}
	}
	if d.Decision != stats.Inconclusive && counts.Undecided() > 0 {
		const lead = "that holds however the trials without a verdict turn out: "
		d.Reasons = append(d.Reasons, lead+undecided(counts, noFigures))
	}
	d.Notes = append(d.Notes, e.errorsBySide(d.Names())...)
	d.Margin, d.Bound = stats.Number(test.Margin), test.Bound
	if noFigures {
		d.Bound = stats.Undefined()
	}
	_, candidate := d.Names()
	d.Finding = d.Sentence
	d.Sentence = gateSentence(d.Decision, candidate, d.Reasons[0])
	return d, nil
}

// errorsBySide says where to look for the cause of errors whose text may not be shown.
func (e Evidence) errorsBySide(base, cand string) []string {
	ofBase, ofCand := e.Base.Counts().Error, e.Cand.Counts().Error
	if ofBase+ofCand == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Errors in %s: %s of %s, %s of %s. A run of that system on dev shows their cause.",
		e.Cand.Drawer, phrase.Int(ofBase), base, phrase.Int(ofCand), cand)}
}

func gateSentence(decision stats.Decision, candidate, reason string) string {
	switch decision {
	case stats.Pass:
		return fmt.Sprintf("PASS: %s may be released; %s.", candidate, reason)
	case stats.Fail:
		return fmt.Sprintf("FAIL: do not release %s; %s.", candidate, reason)
	}
	return fmt.Sprintf("INCONCLUSIVE: %s is not shown to be safe; %s.", candidate, reason)
}

// settlement words what it would take for an inconclusive gate to decide.
func settlement(s stats.Settlement, repeats int) string {
	var ways []string
	if s.Families > 0 {
		families := phrase.Count(s.Families, "family")
		ways = append(ways, "about "+families+" in all (cases, with their variants counted as one)")
	}
	if s.Repeats > 0 {
		ways = append(ways, fmt.Sprintf("--repeats %d on these cases", s.Repeats))
	}
	text := "no practical number of cases would settle a difference this near the margin"
	if len(ways) > 0 {
		text = "to settle it would take " + strings.Join(ways, ", or ")
	}
	if repeats == 1 {
		text += "; if the systems' answers vary, --repeats 3 helps too"
	}
	return text
}

// Saving is what stopping early saved.
type Saving struct {
	Calls int      `json:"calls"`
	Cost  *float64 `json:"cost"` // at the mean cost of the trials that were made; nil if that is unknown
}

// addRounds says how many rounds a gate took, and what that saved.
func (e Evidence) addRounds(d *Decision) {
	d.Rounds = e.Cand.Repeats
	if e.Cand.Rounds == 0 {
		return
	}
	d.Rounds, d.Saved = e.Cand.Rounds, new(Saving)
	cost, priced := 0.0, e.Detail != VerdictOnly
	for _, r := range []*result.Run{e.Base, e.Cand} {
		if r != e.Cand && !r.SameGate(e.Cand) {
			continue
		}
		made := 0
		for _, row := range r.Rows {
			made += len(row.Trials)
		}
		spared := len(r.Rows)*r.Repeats - made
		d.Saved.Calls += spared
		cost += r.Spend.Total() * float64(spared) / float64(made)
		priced = priced && r.Spend.Cost != nil && r.Spend.Unpriced == 0
	}
	saved := phrase.Count(d.Saved.Calls, "call")
	if priced {
		d.Saved.Cost = &cost
		saved += " and a cost of about " + phrase.Money(cost)
	}
	d.Notes = append(d.Notes, fmt.Sprintf("It stopped after round %d of %d, which saved %s.",
		d.Rounds, e.Cand.Repeats, saved))
}
