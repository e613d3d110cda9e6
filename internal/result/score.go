package result

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/system"
)

// ScoreDefinition is what a run keeps of a score's definition. Two runs' values can be compared if theirs are equal.
type ScoreDefinition struct {
	Kind   set.ScoreKind `json:"kind,omitempty"` // "" for another tool's score
	Scale  stats.Scale   `json:"scale"`
	Digest set.Digest    `json:"digest,omitempty"`
}

// ScoresOf returns the definitions of the header's scores. judge may be nil.
func ScoresOf(s *set.Set, judge *system.Instance) (definitions doc.Map[ScoreDefinition]) {
	for _, score := range s.Header.Scores {
		definition := ScoreDefinition{score.Value.Kind(), score.Value.Scale(), check.ScoreDigest(s, score.Value, judge)}
		definitions = append(definitions, doc.Entry[ScoreDefinition]{Name: score.Name, Value: definition})
	}
	return definitions
}

// SameScores reports whether two runs measure the same scores in the same way.
func (r *Run) SameScores(other *Run) bool {
	return len(r.Scores) == len(other.Scores) && !slices.ContainsFunc(r.Scores, func(s doc.Entry[ScoreDefinition]) bool {
		definition, _ := other.Scores.Get(s.Name)
		return definition != s.Value
	})
}

// Measures are the numbers of a trial that most runs do without.
type Measures struct {
	Scores []Score  // those that apply to the trial
	Cost   *float64 // kept on protected drawers, for the gate; nil if unknown
}

// Score is one score's value in one trial.
type Score struct {
	Name    string
	Value   float64
	Missing bool // it could not be had, and Value means nothing
	// Expected and Predicted are short digests: of the classes for macro_f1, and of the solution that a checker saw.
	Expected, Predicted string
}

// Score returns the trial's score of that name, if that applies to it.
func (t Trial) Score(name string) (Score, bool) {
	for _, score := range t.scores() {
		if score.Name == name {
			return score, true
		}
	}
	return Score{}, false
}

func (t Trial) scores() []Score {
	if t.Measures == nil {
		return nil
	}
	return t.Measures.Scores
}

// Cost returns what the system's calls cost in a protected trial, or nil.
func (t Trial) Cost() *float64 {
	if t.Measures == nil {
		return nil
	}
	return t.Measures.Cost
}

func (t *Trial) measures() *Measures {
	if t.Measures == nil {
		t.Measures = new(Measures)
	}
	return t.Measures
}

// AddScore gives the trial a score, which its run's Scores must define.
func (t *Trial) AddScore(score Score) { t.measures().Scores = append(t.scores(), score) }

// Unscored reports whether the trial has a verdict, or waits for one, but lacks a score.
func (t Trial) Unscored() bool {
	return t.Verdict != check.Error && slices.ContainsFunc(t.scores(), func(s Score) bool { return s.Missing })
}

// measure gives a trial the numbers of its transcript.
func (t *Transcript) measure(trial *Trial, h *set.Header, c *set.Case) {
	if c.Drawer.Protected() && t.Reply != nil && t.Reply.Cost != nil {
		trial.measures().Cost = t.Reply.Cost // without attempts that were lost, which may be no fault of the system
	}
	short := func(text string) string { return set.Sum([]byte(text)).Short() }
	for _, declared := range h.Scores {
		found, graded := t.Scores.Get(declared.Name)
		nothingToMeasure := graded && found.Value == nil && found.Error == ""
		if nothingToMeasure || !declared.Value.Applies(c) {
			continue
		}
		score := Score{Name: declared.Name, Missing: found.Value == nil}
		if !score.Missing {
			score.Value = *found.Value
		}
		if declared.Value.MacroF1 {
			score.Expected = short(condition.ClassKey(c.Class().Text))
			score.Predicted = short(found.Predicted)
		} else if declared.Value.Checker != "" && c.Solution != "" {
			score.Expected = short(string(c.Solution))
		}
		trial.AddScore(score)
	}
}

// MeanScore returns the mean of a score over the trials that have it. A missing value
// counts as standIn, or is left out if that is nil.
func (ts Trials) MeanScore(name string, standIn *float64) (mean float64, ok bool) {
	n := 0
	for _, t := range ts {
		switch score, applies := t.Score(name); {
		case applies && !score.Missing:
			mean += score.Value
			n++
		case applies && standIn != nil:
			mean += *standIn
			n++
		}
	}
	return mean / float64(n), n > 0
}

// Classified is MeanScore for macro_f1, where a stand-in of 1 is the right class and 0 is none.
func (ts Trials) Classified(name string, standIn *float64) (c stats.Classified, ok bool) {
	for _, t := range ts {
		score, applies := t.Score(name)
		if !applies || score.Missing && standIn == nil {
			continue
		}
		if score.Missing && *standIn == 1 {
			score.Predicted = score.Expected
		}
		c.Expected = score.Expected
		c.Predicted = append(c.Predicted, score.Predicted)
	}
	return c, len(c.Predicted) > 0
}

// MissingScores counts the trials in which a score could not be had.
func (ts Trials) MissingScores(name string) int {
	return ts.count(func(t Trial) bool {
		score, _ := t.Score(name)
		return score.Missing
	})
}

// ScoreTotal is a score over the headline's cases.
type ScoreTotal struct {
	stats.Mean
	Errors int         `json:"errors"` // trials in which it could not be had
	Scale  stats.Scale `json:"scale"`
}

// TotalOfScore sums up one score over the rows.
func TotalOfScore(rows []Row, name string, definition ScoreDefinition) ScoreTotal {
	total := ScoreTotal{Scale: definition.Scale}
	numbers := make(FamilyNumbers, len(rows))
	var samples []stats.Sample
	var classified []stats.Classified
	for _, row := range rows {
		total.Errors += row.Trials.MissingScores(name)
		if mean, ok := row.Trials.MeanScore(name, nil); ok && definition.Kind != set.MacroF1 {
			samples = append(samples, stats.Sample{Value: mean, Family: numbers.Of(row.Case)})
		} else if ok {
			c, _ := row.Trials.Classified(name, nil)
			c.Family = numbers.Of(row.Case)
			classified = append(classified, c)
		}
	}
	total.Mean = definition.Scale.Mean(samples)
	if len(classified) > 0 {
		total.Mean = stats.MacroF1(classified)
	}
	return total
}

// HidesScore reports whether a score's total on a protected headline would tell how single cases fared.
// It was measured on so many families, of so many in the headline.
func (r *Run) HidesScore(name string, headline []Row, measured, inHeadline int) bool {
	onFew := measured > 0 && measured < min(MinFamiliesShown, inHeadline)
	return onFew || r.tellsBySubtraction(name, headline)
}

// tellsBySubtraction reports whether a score leaves out so few families of another total that the two would tell
// how those fared. That total is of a score of the same kind, or the headline if the score can mirror a condition.
func (r *Run) tellsBySubtraction(name string, headline []Row) bool {
	leavesOutFew := func(inOther func(Row) bool) bool {
		left := map[string]bool{}
		for _, row := range headline {
			if inOther(row) && !row.Trials.scoreApplies(name) {
				left[row.FamilyID()] = true
			}
		}
		return len(left) > 0 && len(left) < MinFamiliesShown
	}
	if !slices.ContainsFunc(headline, func(row Row) bool { return row.Trials.scoreApplies(name) }) {
		return false
	}
	definition, _ := r.Scores.Get(name)
	mayMirror := slices.Contains([]set.ScoreKind{set.MacroF1, set.ExprScore, set.CheckerScore}, definition.Kind)
	if mayMirror && leavesOutFew(func(row Row) bool { return row.Trials.Decided() > 0 }) {
		return true
	}
	return slices.ContainsFunc(r.Scores, func(other doc.Entry[ScoreDefinition]) bool {
		return other.Value.Kind == definition.Kind &&
			leavesOutFew(func(row Row) bool { return row.Trials.scoreApplies(other.Name) })
	})
}

func (ts Trials) scoreApplies(name string) bool {
	return slices.ContainsFunc(ts, func(t Trial) bool {
		_, applies := t.Score(name)
		return applies
	})
}

func (t *Totals) addScores(r *Run, headline []Row) {
	for _, score := range r.Scores {
		total := TotalOfScore(headline, score.Name, score.Value)
		if r.FailedIn != "" {
			total.Mean = total.WithoutInterval()
		}
		if r.Drawer.Protected() && r.HidesScore(score.Name, headline, total.N, t.Headline.N) {
			t.HiddenScores = append(t.HiddenScores, score.Name)
			continue
		}
		t.Scores = append(t.Scores, doc.Entry[ScoreTotal]{Name: score.Name, Value: total})
	}
}

// missingMark stands in a stored column for a score that could not be had.
const missingMark = "e"

var errMeasures = errors.New("a score or a cost in its rows is not a number")

func (r *Run) encodeScores() (columns doc.Map[string]) {
	for _, name := range r.Scores.Names() {
		column := r.column(eachTrial(func(t Trial) string {
			score, applies := t.Score(name)
			cell := strconv.FormatFloat(score.Value, 'g', -1, 64)
			switch {
			case !applies:
				return ""
			case score.Missing:
				cell = missingMark
			}
			if score.Expected != "" {
				cell += ":" + score.Expected + ":" + score.Predicted
			}
			return cell
		}))
		columns = append(columns, doc.Entry[string]{Name: name, Value: column})
	}
	return columns
}

func (r *Run) encodeCosts() string {
	if r.Spend.Cost == nil {
		return ""
	}
	return r.column(eachTrial(func(t Trial) string {
		if t.Cost() == nil {
			return ""
		}
		return strconv.FormatFloat(*t.Cost(), 'g', 9, 64)
	}))
}

func (r *Run) decodeMeasures(stored storedRows) error {
	for _, column := range stored.Scores {
		err := r.eachCell(column.Value, func(t *Trial, cell string) (err error) {
			value := cutFirst(&cell, ":")
			score := Score{Name: column.Name, Missing: value == missingMark}
			score.Expected, score.Predicted, _ = strings.Cut(cell, ":")
			if !score.Missing {
				score.Value, err = strconv.ParseFloat(value, 64)
			}
			t.AddScore(score)
			return err
		})
		if err != nil {
			return errMeasures
		}
	}
	return r.eachCell(stored.Costs, func(t *Trial, cell string) error {
		cost, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			return errMeasures
		}
		t.measures().Cost = &cost
		return nil
	})
}

// eachCell visits the trials for which a column holds something.
func (r *Run) eachCell(column string, visit func(t *Trial, cell string) error) error {
	for i := 0; i < len(r.Rows) && column != ""; i++ {
		cells := cutFirst(&column, " ")
		for repeat := range r.Rows[i].Trials {
			if cell := cutFirst(&cells, ","); cell != "" {
				if err := visit(&r.Rows[i].Trials[repeat], cell); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
