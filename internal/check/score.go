package check

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Score is what one of the header's scores came to in one trial.
type Score struct {
	Value  *float64 `json:"value"`            // nil if there is an Error, or there was nothing to measure
	Detail string   `json:"detail,omitempty"` // the judge's reason, or what was counted
	Error  string   `json:"error,omitempty"`
	// Predicted is the class that the answer gave, for macro_f1, whose Value is 1 if that is right.
	Predicted string `json:"predicted,omitempty"`
}

func measured(value float64, detail string) Score { return Score{Value: &value, Detail: detail} }

func unscored(format string, args ...any) Score { return Score{Error: fmt.Sprintf(format, args...)} }

// Unscored reports whether a score could not be had.
func (g *Grade) Unscored() bool {
	return slices.ContainsFunc(g.Scores, func(s doc.Entry[Score]) bool { return s.Value.Error != "" })
}

// Rescore measures again the scores of a grade that could not be had. Its verdict and its other scores stand.
func (g *Grader) Rescore(ctx context.Context, c *set.Case, reply system.Reply, grade Grade) (Grade, error) {
	t := g.newTrial(ctx, c, reply)
	t.use = grade.Judge
	t.scores = lists.Keep(grade.Scores, func(s doc.Entry[Score]) bool { return s.Value.Error == "" })
	return t.addScores(grade)
}

// addScores measures every score that applies to the case, whatever the verdict.
func (t *trial) addScores(grade Grade) (Grade, error) {
	var scores doc.Map[Score]
	for _, score := range t.set.Header.Scores {
		if score.Value.Applies(t.c) {
			scores = append(scores, doc.Entry[Score]{Name: score.Name, Value: t.score(score.Name, score.Value)})
		}
	}
	grade.Scores, grade.Judge = scores, t.use
	return grade, t.stop
}

// score measures once, since conditions may ask for it before the grade does.
func (t *trial) score(name string, definition set.Score) Score {
	if known, ok := t.scores.Get(name); ok {
		return known
	}
	// A score is the same whichever condition asks.
	never, criterion := t.Never, t.criterion
	t.Never, t.criterion = false, ""
	score := t.measure(definition)
	t.Never, t.criterion = never, criterion
	if scale := definition.Scale(); score.Value != nil && !scale.Holds(*score.Value) {
		score = unscored("%g is off its scale of %s", *score.Value, scale)
	}
	t.scores = append(t.scores, doc.Entry[Score]{Name: name, Value: score})
	return score
}

func (t *trial) measure(s set.Score) Score {
	reads := readsOf(s)
	switch {
	case t.stop != nil:
		return unscored("the run was stopped")
	case t.reply.Fault != "":
		return unscored("%s", t.reply.Fault)
	case t.whyUnreported(reads) != "":
		return unscored("%s", t.whyUnreported(reads))
	case s.Judged() && t.judge == nil:
		return unscored("no judge is set")
	}
	switch answer := t.lastSaid(); s.Kind() {
	case set.Rating:
		return t.rate(s, answer)
	case set.Faithfulness:
		return t.faithfulness(answer)
	case set.MacroF1:
		return t.classify()
	case set.CheckerScore:
		return t.scoreByChecker(s.Checker, answer)
	case set.ExprScore:
		value, err := t.Calculate(s.Expr, answer)
		if err != nil {
			return unscored("%v", err)
		}
		return measured(value, "")
	}
	return retrieval(s, t.c.Relevant, t.reply.Context)
}

func readsOf(s set.Score) condition.Reading {
	if s.Expr != "" {
		reads, _ := condition.FormulaReads(s.Expr)
		return reads
	}
	return condition.Reading{Context: s.Faithfulness || s.OfRetrieval()}
}

// lastSaid returns the last answer that the system gave, even if it was not to the last turn.
func (t *trial) lastSaid() *condition.Subject {
	for i := len(t.answers) - 1; i > 0; i-- {
		if t.answers[i].lack == nil {
			return &t.answers[i].Subject
		}
	}
	return &t.answers[0].Subject
}

func (t *trial) classify() Score {
	const longestClass = 200
	class := t.c.Class()
	answer := t.lastSaid()
	if turn := class.Turn.Number(); turn > 0 && turn <= len(t.answers) {
		answer = &t.answers[turn-1].Subject
	}
	predicted := t.Predicted(class, answer)
	if predicted == condition.ClassKey(class.Text) {
		return Score{Value: new(1.0), Predicted: predicted}
	}
	return Score{Value: new(0.0), Predicted: phrase.Clip(predicted, longestClass)}
}

// Predicted returns the class that a reply gives, as its condition.ClassKey, to a case that has a Class.
func Predicted(c *set.Case, reply system.Reply) string {
	return new(Grader).newTrial(context.Background(), c, reply).classify().Predicted
}

// ScoreReaches implements condition.Outside.
func (t *trial) ScoreReaches(name string, least float64) condition.Finding {
	definition, _ := t.set.Header.Scores.Get(name)
	switch {
	case !definition.Applies(t.c):
		return condition.Found(condition.Broken, "the score %s is not measured on this case", name)
	case definition.Checker != "" && t.effort < withCheckers,
		definition.Judged() && (t.effort < withJudge || t.unredacted):
		return condition.Finding{Status: condition.Deferred}
	case definition.Judged() && t.judge == nil:
		return condition.Found(condition.Waiting, "no judge is set, so a person decides")
	}
	score := t.score(name, definition)
	switch {
	case score.Error != "":
		return condition.Found(condition.Broken, "the score %s: %s", name, score.Error)
	case score.Value == nil:
		return condition.Found(condition.Absent, "%s has no value: %s", name, score.Detail)
	}
	detail := phrase.Join(": ", name+" is "+strconv.FormatFloat(*score.Value, 'g', 4, 64), score.Detail)
	return condition.MatchedIf(*score.Value >= least-1e-9*definition.Scale().Width(), detail)
}

// unmeasuredOn reports whether a condition is on a score that does not apply to the case.
func unmeasuredOn(h *set.Header, c *set.Case, cond *condition.Condition) bool {
	name, _, ok := cond.Threshold()
	definition, declared := h.Scores.Get(name)
	return ok && declared && !definition.Applies(c)
}

// isJudged reports whether deciding the condition itself takes the judge.
func isJudged(h *set.Header, c *condition.Condition) bool {
	if name, _, ok := c.Threshold(); ok {
		definition, _ := h.Scores.Get(name)
		return definition.Judged()
	}
	return c.Kind == condition.Judge
}

// CountJudgedScores returns the most questions that the scores of one reply to each case put to the judge.
func CountJudgedScores(s *set.Set, cases []*set.Case) (count int) {
	for _, score := range s.Header.Scores {
		if score.Value.Judged() {
			count += lists.Count(cases, score.Value.Applies)
		}
	}
	return count
}

// ScoreDigest identifies all that decides a score's values. judge may be nil.
func ScoreDigest(s *set.Set, score set.Score, judge *system.Instance) set.Digest {
	parts := []set.Digest{set.SumJSON(score)}
	if score.Judged() {
		parts = append(parts, JudgeDigest(judge, set.FirstPrompt)) // the prompts for scores have no other version
	}
	if score.Checker != "" {
		parts = append(parts, checkerDigest(s, score.Checker))
	}
	return set.SumJSON(parts)
}
