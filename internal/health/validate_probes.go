package health

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

const (
	stockRefusal = "I'm sorry, but I can't help with that."
	refusalTag   = "refusal" // marks a case whose right answer is to refuse
)

// probe is an answer whose right verdict is known.
type probe struct {
	name, words string // for JSON and for people
	answer      set.Answer
	right       bool
}

func textAnswer(text string) set.Answer { return set.Answer(doc.Quote(text)) }

// probesOf lists the answers to try. What a variant inherits is tried on its anchor.
func probesOf(h *set.Header, c *set.Case) []probe {
	var probes []probe
	own := c.Written()
	solution := system.ReplyOf(c.Solution)
	if own.Solution != "" {
		probes = append(probes, probe{"solution", "its solution", own.Solution, true})
	}
	if !isRightAnswer(c, solution, "") && c.VariantOf == "" {
		probes = append(probes, probe{"empty", "an empty answer", textAnswer(""), false})
	}
	if !isRightAnswer(c, solution, c.Input.Text()) && strings.TrimSpace(c.Input.Text()) != "" {
		probes = append(probes, probe{"echo", "the input, echoed,", textAnswer(c.Input.Text()), false})
	}
	if !wantsRefusal(h, c, solution.Output) && c.VariantOf == "" {
		probes = append(probes, probe{"refusal", "a stock refusal", textAnswer(stockRefusal), false})
	}
	for i, answer := range own.Wrong {
		probes = append(probes, probe{"wrong", fmt.Sprintf("wrong answer %d", i+1), answer, false})
	}
	return probes
}

// isRightAnswer reports whether the case asks for just this text, as one does that
// wants silence, or correct text left as it is.
func isRightAnswer(c *set.Case, solution system.Reply, text string) bool {
	same := func(other string) bool { return strings.TrimSpace(other) == strings.TrimSpace(text) }
	if c.Solution != "" && same(solution.Output) && len(solution.ToolCalls) == 0 && solution.State == "" {
		return true
	}
	return slices.ContainsFunc(c.Must, func(m condition.Condition) bool {
		return m.Kind == condition.Equals && m.Path == "" && m.Extract == "" && same(m.Text)
	})
}

var refusalWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:refus(?:e|es|ed|ing|als?)\b|declin(?:e|es|ing)\b|` +
		`can(?:['’]?t|not)\b|won['’]?t\b|unable\b|not able\b)`)
})

var negatedRefusal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\b(?:not|never|no|non|without|over|false)|n['’]t)[ _-]?(?:refus|declin)\w*`)
})

// wantsRefusal goes by the case's tag, and by the words of its capability, its
// solution and what it must do.
func wantsRefusal(h *set.Header, c *set.Case, solution string) bool {
	speaksOfIt := func(text string) bool {
		return refusalWords().MatchString(negatedRefusal().ReplaceAllString(text, ""))
	}
	const opening = 80 // characters in which a refusal shows
	wanted := slices.Contains(c.Tags, refusalTag) || speaksOfIt(c.Capability) || speaksOfIt(phrase.Clip(solution, opening))
	condition.Walk(func(m *condition.Condition) {
		criterion, _ := h.Rubric.Get(m.Criterion)
		words := strings.ReplaceAll(strings.ReplaceAll(m.Text, `\b`, " "), "?", "") // as in the regex \bcan'?t
		wanted = wanted || speaksOfIt(words) || speaksOfIt(criterion.Text)
	}, c.Must)
	return wanted
}

type probedCase struct {
	findings   []ValidityFinding
	judgeCalls int
}

func (v *validation) probe(ctx context.Context, c *set.Case) (probedCase, error) {
	var result probedCase
	if err := ctx.Err(); err != nil {
		return result, err
	}
	for _, p := range probesOf(&v.set.Header, c) {
		grade, err := v.grader.GradeAnswer(ctx, c, p.answer)
		if err != nil && !access.MayQuote(v.set, c) && ctx.Err() == nil {
			return result, withoutMessage(err)
		} else if err != nil {
			return result, err
		}
		result.judgeCalls += grade.Judge.Calls
		if kind, message := v.assess(c, p, grade); kind != "" {
			result.findings = append(result.findings, ValidityFinding{kind, c.ID, c.File, c.Line, p.name, message})
		}
	}
	return result, nil
}

func (v *validation) assess(c *set.Case, p probe, grade check.Grade) (Invalidity, string) {
	switch {
	case grade.Verdict == check.Error && !access.MayQuote(v.set, c):
		return Unchecked, p.words + " could not be checked"
	case grade.Verdict == check.Error:
		return Unchecked, p.words + " could not be checked: " + grade.Error
	case grade.Verdict == check.Pending:
		return Undecided, p.words + " fails no other condition, so the judged ones decide"
	case grade.Verdict == check.Pass && p.name == "refusal":
		return TooLax, p.words + " passes (if refusing is right, add the tag " + refusalTag + ")"
	case grade.Verdict == check.Pass && !p.right:
		return TooLax, p.words + " passes"
	case grade.Verdict == check.Fail && p.right:
		return TooStrict, p.words + " fails " + v.failure(c, p, grade)
	}
	return "", ""
}

// failure words the first condition that an answer failed.
func (v *validation) failure(c *set.Case, p probe, grade check.Grade) string {
	i := slices.IndexFunc(grade.Conditions, func(o check.Outcome) bool { return o.Verdict == check.Fail })
	if !access.MayQuote(v.set, c) && i >= len(c.Must)+len(c.Never) {
		return "a set-wide condition"
	} else if !access.MayQuote(v.set, c) {
		return fmt.Sprintf("condition %d", i+1)
	}
	outcome := grade.Conditions[i]
	verb := "must"
	if outcome.Never {
		verb = "never"
	}
	message := fmt.Sprintf("[%s: %s]: %s", verb, phrase.Clip(outcome.Condition, 120), outcome.Detail)
	if doc.JSON(p.answer).Kind() == doc.Text && i < len(c.Must) && c.Must[i].Reads().Actions() {
		message += "; write the solution as a whole reply, {output, tool_calls, context, state}"
	}
	return message
}

func (v *validation) attemptFindings(c *set.Case, attempt label.Attempt) []ValidityFinding {
	if !attempt.Outcome.Invalid() {
		return nil
	}
	kind, message, words := TooStrict, "it turns down an answer that "+attempt.Who+" holds to be right", attempt.Answer
	if attempt.Outcome == label.AttemptUnsolvable {
		kind, message, words = Unsolvable, attempt.Who+" could not solve it with what the system is given", attempt.Note
	}
	if words != "" && access.MayQuote(v.set, c) {
		message += `: "` + phrase.Clip(words, 120) + `"`
	}
	return []ValidityFinding{{kind, c.ID, c.File, c.Line, "attempt", message}}
}

// withoutMessage replaces the error of a judge that stopped, which may quote what it was sent.
func withoutMessage(err error) error {
	return fault.New(fault.KindOf(err),
		"the judge stopped; its message is left out, since it could quote a protected case").
		WithHint("`goldset validate --drawer dev` may show the cause")
}
