package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// CountJudged counts the judged conditions of the cases, each with the set-wide ones and once for each
// answer that it checks. It is the most questions that grading one reply to each can put to the judge.
func CountJudged(s *set.Set, cases []*set.Case) int {
	count := 0
	for _, c := range cases {
		eachJudged(&s.Header, c, func(turn condition.Turn) {
			count++
			if turn == condition.AnyTurn || turn == condition.AllTurns {
				count += c.MostTurns() - 1
			}
		})
	}
	return count
}

// eachJudged calls visit with the turn of every judged condition that applies to a case.
func eachJudged(h *set.Header, c *set.Case, visit func(condition.Turn)) {
	var walk func(conditions []condition.Condition, turn condition.Turn)
	walk = func(conditions []condition.Condition, turn condition.Turn) {
		for i := range conditions {
			turn := cmp.Or(conditions[i].Turn, turn)
			if conditions[i].Kind == condition.Score {
				turn = condition.LastTurn
			}
			if isJudged(h, &conditions[i]) {
				visit(turn)
			}
			walk(conditions[i].Any, turn)
		}
	}
	for n, list := range [][]condition.Condition{c.Must, c.Never, h.Must, h.Never} {
		walk(list, defaultTurn(n%2 == 1))
	}
}

// OutputDigest identifies a reply for the labels that settle its judged conditions. It takes in
// the earlier answers only where such a condition checks them, so that other labels still apply.
func OutputDigest(h *set.Header, c *set.Case, reply *system.Reply) set.Digest {
	whole := reply.HeldSecret || reply.User != nil // the same last words can end any conversation
	if len(reply.EarlierOutputs)+len(reply.Interim) > 0 {
		eachJudged(h, c, func(turn condition.Turn) { whole = whole || turn != condition.LastTurn })
	}
	if whole {
		return reply.WholeDigest()
	}
	return reply.Digest()
}

// GraderParts returns, sorted by name, the digests of all outside the cases that decides
// their verdicts: "conditions" (the set-wide ones), and those of "criterion:ID",
// "checker:NAME", "score:NAME" and "judge" that the cases use. judge may be nil.
func GraderParts(s *set.Set, cases []*set.Case, judge *system.Instance) doc.Map[set.Digest] {
	h := &s.Header
	wide := `{"must":` + set.SortedConditions(h.Must) + `,"never":` + set.SortedConditions(h.Never) + `}`
	digests := map[string]set.Digest{"conditions": set.Sum([]byte(wide))}
	walkUsed(s, cases, func(c *condition.Condition) {
		if name := "criterion:" + c.Criterion; c.Criterion != "" && digests[name] == "" {
			criterion, _ := h.Rubric.Get(c.Criterion)
			digests[name] = set.SumJSON(criterion)
		}
		if c.Kind == condition.Checker && digests["checker:"+c.Text] == "" {
			digests["checker:"+c.Text] = checkerDigest(s, c.Text)
		}
		if name, _, ok := c.Threshold(); ok && digests["score:"+name] == "" {
			definition, _ := h.Scores.Get(name)
			digests["score:"+name] = ScoreDigest(s, definition, nil)
		}
		if isJudged(h, c) && digests["judge"] == "" {
			digests["judge"] = JudgeDigest(judge, h.JudgePrompt)
		}
	})
	var parts doc.Map[set.Digest]
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		parts = append(parts, doc.Entry[set.Digest]{Name: name, Value: digests[name]})
	}
	return parts
}

func walkUsed(s *set.Set, cases []*set.Case, visit func(*condition.Condition)) {
	condition.Walk(visit, s.Header.Must, s.Header.Never)
	for _, c := range cases {
		condition.Walk(visit, c.Must, c.Never)
	}
}

// RulesVersion is the version of the grading rules. It goes up with a correction that could change
// a stored verdict, which no digest shows. Runs that record no version have 0.
const RulesVersion = 1

// CorrectedSince reports whether a rule that was corrected after version since could give a case
// another verdict than a run of that version stored.
func CorrectedSince(since int, h *set.Header, c *set.Case) bool {
	if since >= RulesVersion {
		return false
	}
	changed := len(c.Turns) > 0
	condition.Walk(func(cond *condition.Condition) {
		changed = changed || correctedInVersion1(cond)
	}, c.Must, c.Never, h.Must, h.Never)
	return changed
}

// correctedInVersion1 leaves out a tool without args, whose stored calls read as they did.
func correctedInVersion1(c *condition.Condition) bool {
	switch c.Kind {
	case condition.Any:
		return c.Narrowed()
	case condition.Tool:
		return c.Value != ""
	}
	return true
}
