package decide

import (
	"fmt"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// Preference is which of two runs' outputs a judge prefers. Its counts are of pairs of outputs.
type Preference struct {
	BaselineRun  Ref    `json:"baseline_run"`
	CandidateRun Ref    `json:"candidate_run"`
	Question     string `json:"question"`
	Complete     bool   `json:"complete"`
	Sentence     string `json:"summary"`

	Wins   int `json:"wins"` // the candidate's, in both orders
	Losses int `json:"losses"`
	Ties   int `json:"ties"`
	// Of the ties: those in which the judge's choice went with the order, and those of one output twice.
	OrderDecided int `json:"order_decided"`
	Identical    int `json:"identical"`
	Errors       int `json:"errors"` // pairs that lack an output or a judgement

	Preference stats.Rate    `json:"preference"` // for the candidate, with a tie as half
	Verdict    stats.Verdict `json:"verdict"`

	Cases []Judged       `json:"cases"`
	Judge check.JudgeUse `json:"judge"`
	Notes []string       `json:"notes"`
}

// Judged is what the judge made of one pair of outputs.
type Judged struct {
	Case   string `json:"case"`
	Repeat int    `json:"repeat"`
	check.Preferred
	Of *result.Case `json:"-"`
}

// SameQuestions returns the headline cases that two runs were asked alike, or why there is no preference to be had.
func SameQuestions(base, cand *result.Run, common bool) (pairs []Pair, err error) {
	asked := result.ByID(base.Rows)
	for _, row := range cand.Rows {
		if other, ran := asked[row.ID]; ran && other.InputDigest == row.InputDigest {
			pairs = append(pairs, Pair{other, row})
		}
	}
	whole := len(pairs) == len(base.Rows) && len(pairs) == len(cand.Rows)
	switch chosen := chosenBy(base, cand, pairs); {
	case len(pairs) == 0:
		return nil, fault.Refused("%s and %s have no case in common", base.Name, cand.Name).
			WithHint("run both systems on today's cases")
	case chosen != "":
		return nil, fault.Refused("these cases were chosen for failing in %s, so they show no preference", chosen).
			WithHint("run all of dev")
	case !whole && !common:
		return nil, fault.Refused("%s and %s did not run the same cases", base.Name, cand.Name).
			WithHint("run both on today's cases, or take the %s in common with --common", phrase.Count(len(pairs), "case"))
	}
	return lists.Keep(pairs, Pair.inHeadline), nil
}

// Prefer sums up a judge's choices between two runs' outputs.
func Prefer(base, cand *result.Run, question string, judged []Judged) *Preference {
	p := &Preference{BaselineRun: RefOf(base), CandidateRun: RefOf(cand), Question: question, Cases: judged}
	p.Notes = []string{}
	count := map[check.PairOutcome]int{}
	for _, j := range judged {
		p.Judge.Add(j.Use)
		count[j.Outcome]++
	}
	p.Wins, p.Losses, p.Errors = count[check.Win], count[check.Loss], count[check.Unjudged]
	p.OrderDecided, p.Identical = count[check.OrderDecided], count[check.Identical]
	p.Ties = count[check.Tie] + p.OrderDecided + p.Identical
	// Pairs that were not judged may go either way, and are often the very ones that differ.
	p.Preference = preference(judged, check.Unjudged)
	p.Preference.Low, p.Preference.High = preference(judged, check.Loss).Low, preference(judged, check.Win).High
	if p.Preference.N == 0 || p.OrderDecided > 0 && p.Wins+p.Losses == 0 { // such a judge measures nothing
		p.Preference = p.Preference.WithoutInterval()
	}
	p.Complete = p.Errors == 0 && p.Preference.N > 0
	p.word()
	return p
}

// preference counts a pair as two trials, of which a win passes both and a tie one. A pair
// that was not judged gets the outcome that is given for it.
func preference(judged []Judged, unjudged check.PairOutcome) stats.Rate {
	var cases []stats.Case
	place, numbers := map[string]int{}, result.FamilyNumbers{}
	for _, j := range judged {
		if j.Outcome == check.Unjudged {
			j.Outcome = unjudged
		}
		if j.Outcome == check.Unjudged {
			continue
		}
		if _, known := place[j.Case]; !known {
			place[j.Case] = len(cases)
			cases = append(cases, stats.Case{Family: numbers.Of(j.Of)})
		}
		c := &cases[place[j.Case]]
		c.Trials += 2
		c.Passes += 1 + map[check.PairOutcome]int{check.Win: 1, check.Loss: -1}[j.Outcome]
	}
	return stats.PassRate(cases).WithContinuityCorrection()
}

func (p *Preference) word() {
	base, cand := (&Comparison{BaselineRun: &p.BaselineRun, CandidateRun: &p.CandidateRun}).Names()
	p.Verdict = stats.Unclear
	finding := fmt.Sprintf("No preference is shown between %s and %s", base, cand)
	switch {
	case p.Preference.Low > 0.5:
		p.Verdict = stats.Better
		finding = fmt.Sprintf("The judge prefers %s to %s", cand, base)
	case p.Preference.High < 0.5:
		p.Verdict = stats.Worse
		finding = fmt.Sprintf("The judge prefers %s to %s", base, cand)
	}
	p.Sentence = fmt.Sprintf("%s: %s gets %s, where 50%% is even.", finding, cand, phrase.Rate(p.Preference))
	if p.Preference.N == 0 {
		p.Sentence = "No pair of outputs was judged."
	} else if !p.Preference.Low.Defined() {
		p.Sentence = "There is no preference to give: the judge chose by the order, and never the same output in both."
	}
	if p.Errors > 0 {
		p.Sentence += " Incomplete: " + phrase.Count(p.Errors, "pair") + " could not be judged."
	}
	if asked := p.Wins + p.Losses + p.Ties - p.Identical; 3*p.OrderDecided > asked {
		p.Notes = append(p.Notes, "The order decided more than a third of the pairs: "+
			"the outputs are much alike, or this judge cannot tell them apart.")
	}
}
