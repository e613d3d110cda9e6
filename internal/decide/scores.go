package decide

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// ScoreComparison is how a score differs between two runs, on the headline cases that have it in both.
type ScoreComparison struct {
	Baseline   stats.Mean       `json:"baseline"`
	Candidate  stats.Mean       `json:"candidate"`
	Difference stats.Difference `json:"difference"`
	Verdict    stats.Verdict    `json:"verdict"`
	Scale      stats.Scale      `json:"scale"`
}

// pairedScore is one score's values in two runs.
type pairedScore struct {
	result.ScoreDefinition
	values     []stats.SamplePair
	base, cand []stats.Classified // instead, for macro_f1
	changed    int                // cases that are left out, since a checker saw another solution in each run
}

// standIn returns what a score that could not be had counts as, or nil if it is left out.
func (how assumption) standIn(scale stats.Scale, role result.Role) *float64 {
	switch {
	case how == asTheyAre:
		return nil
	case (how == forCandidate) == (role == result.Candidate):
		return new(scale.Best())
	}
	return new(scale.Worst())
}

func pairScore(pairs []Pair, name string, definition result.ScoreDefinition, how assumption) pairedScore {
	s := pairedScore{ScoreDefinition: definition}
	forBase, forCand := how.standIn(s.Scale, result.Baseline), how.standIn(s.Scale, result.Candidate)
	numbers := make(result.FamilyNumbers, len(pairs))
	for _, p := range pairs {
		base, inBase := p.Base.Trials.MeanScore(name, forBase)
		cand, inCand := p.Cand.Trials.MeanScore(name, forCand)
		if !inBase || !inCand {
			continue
		}
		if expected(p.Base, name) != expected(p.Cand, name) {
			s.changed++
			continue
		}
		family := numbers.Of(p.Cand.Case)
		if s.Kind != set.MacroF1 {
			s.values = append(s.values, stats.SamplePair{Base: base, Cand: cand, Family: family})
			continue
		}
		baseClass, _ := p.Base.Trials.Classified(name, forBase)
		candClass, _ := p.Cand.Trials.Classified(name, forCand)
		baseClass.Family, candClass.Family = family, family
		s.base, s.cand = append(s.base, baseClass), append(s.cand, candClass)
	}
	return s
}

func expected(row result.Row, name string) string {
	for _, t := range row.Trials {
		if score, applies := t.Score(name); applies {
			return score.Expected
		}
	}
	return ""
}

func (s pairedScore) compare(stage stats.Stage) ScoreComparison {
	c := ScoreComparison{Scale: s.Scale}
	if len(s.base) > 0 {
		c.Baseline, c.Candidate = stats.MacroF1(s.base), stats.MacroF1(s.cand)
		c.Difference = stats.CompareF1(s.base, s.cand, stage)
	} else {
		base, cand := make([]stats.Sample, len(s.values)), make([]stats.Sample, len(s.values))
		for i, p := range s.values {
			base[i], cand[i] = stats.Sample{Value: p.Base, Family: p.Family}, stats.Sample{Value: p.Cand, Family: p.Family}
		}
		c.Baseline, c.Candidate = s.Scale.Mean(base), s.Scale.Mean(cand)
		c.Difference = s.Scale.Compare(s.values, stage)
	}
	c.Verdict = c.Difference.Verdict
	return c
}

func (s pairedScore) gate(limit float64, stage stats.Stage) stats.GateResult {
	if len(s.base) > 0 {
		return stats.GateF1(s.base, s.cand, limit, stage)
	}
	return s.Scale.Gate(s.values, limit, stage)
}

// sharedScores returns the scores that all the runs measured in one way, and the names of the others.
func sharedScores(runs ...*result.Run) (shared doc.Map[result.ScoreDefinition], others []string) {
	for _, r := range runs {
		for _, score := range r.Scores {
			if shared.Has(score.Name) || slices.Contains(others, score.Name) {
				continue
			}
			differs := func(other *result.Run) bool {
				definition, _ := other.Scores.Get(score.Name)
				return definition != score.Value
			}
			if slices.ContainsFunc(runs, differs) {
				others = append(others, score.Name)
			} else {
				shared = append(shared, score)
			}
		}
	}
	return shared, others
}

// The notes on scores that are left out, for noteNames.
var (
	unsharedScores = "Not compared, since the runs did not all measure them in the same way: %s. " +
		"`goldset regrade RUN` measures today's scores on a run's stored outputs."
	hiddenScores = fmt.Sprintf("Not shown: %%s, measured on fewer than %d families, or on all but so few.",
		result.MinFamiliesShown)
)

func (c *Comparison) addScores(base, cand *result.Run, pairs []Pair, detail Detail) {
	shared, others := sharedScores(base, cand)
	c.Notes = noteNames(c.Notes, unsharedScores, others)
	if len(shared) == 0 {
		return
	}
	headline := lists.Keep(pairs, Pair.inHeadline)
	var hidden []string
	for _, score := range shared {
		paired := pairScore(headline, score.Name, score.Value, asTheyAre)
		c.Notes = noteCount(c.Notes, score.Name+" leaves out %s whose solution has changed.", paired.changed, "case")
		s := paired.compare(stageOf(base, cand))
		if detail != EveryCase && cand.HidesScore(score.Name, candidateRows(headline), s.Difference.N, c.Difference.N) {
			hidden = append(hidden, score.Name)
			continue
		}
		if c.ChosenBy != "" {
			s.Baseline, s.Candidate = s.Baseline.WithoutInterval(), s.Candidate.WithoutInterval()
			s.Difference, s.Verdict = s.Difference.WithoutTest(), stats.Unclear
		} else {
			c.Notes = append(c.Notes, withheldNote(score.Name, s.Candidate)...)
		}
		c.Scores = append(c.Scores, doc.Entry[ScoreComparison]{Name: score.Name, Value: s})
	}
	c.Notes = noteNames(c.Notes, hiddenScores, hidden)
}

// scoresSentence words the scores that are shown to differ, or returns "" if none is.
func (f *Figures) scoresSentence() string {
	var changes []string
	for _, score := range f.Scores {
		if verdict := score.Value.Verdict; verdict != stats.Unclear {
			changes = append(changes, fmt.Sprintf("%s is %s", score.Name, verdict))
		}
	}
	return phrase.If(len(changes) > 0, " Of the scores, "+phrase.List(changes, 5)+".")
}

func withheldNote(name string, m stats.Mean) []string {
	if m.N == 0 || m.Low.Defined() {
		return nil
	}
	const why = "%s has no interval, since a class has fewer than %d cases."
	return []string{fmt.Sprintf(why, name, stats.FamiliesPerClass)}
}

// notesOnScores explains the scores of a run that lack a figure or an interval.
func notesOnScores(r *result.Run) (notes []string) {
	for _, score := range r.Totals.Scores {
		definition, _ := r.Scores.Get(score.Name)
		switch {
		case score.Value.N == 0 && score.Value.Errors == 0:
			notes = append(notes, fmt.Sprintf("%s applies to no case of the headline%s.", score.Name, needs(definition.Kind)))
		case r.FailedIn == "":
			notes = append(notes, withheldNote(score.Name, score.Value.Mean)...)
		}
	}
	return noteNames(notes, hiddenScores, r.Totals.HiddenScores)
}

func needs(kind set.ScoreKind) string {
	switch kind {
	case set.MacroF1:
		return ": it takes cases with one equals condition"
	case set.Recall, set.Precision, set.NDCG, set.MRR:
		return ": it takes cases with `relevant` passages"
	}
	return ""
}
