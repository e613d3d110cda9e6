package check

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// checkerInput is the trial as a checker reads it. Solutions and meta stay out,
// since no digest would show that a change to them had changed a verdict.
type checkerInput struct {
	ID             string            `json:"id"`
	Input          doc.JSON          `json:"input"`
	History        []set.Message     `json:"history"`
	Turns          []string          `json:"turns"`
	Files          doc.Map[string]   `json:"files"`
	InitialState   doc.JSON          `json:"initial_state"`
	Output         string            `json:"output"`
	EarlierOutputs []string          `json:"earlier_outputs"`
	JSON           doc.JSON          `json:"json"`
	ToolCalls      []system.ToolCall `json:"tool_calls"`
	Context        []system.Passage  `json:"context"`
	State          doc.JSON          `json:"state"`
	LatencyMS      *float64          `json:"latency_ms"`
	Cost           *float64          `json:"cost"`

	// For a score alone, whose values are stored with a digest of the solution.
	Solution set.Answer   `json:"solution,omitzero"`
	Relevant set.Relevant `json:"relevant,omitzero"`
}

// checkerRun identifies a run within one trial, in which an any may be gone through twice.
type checkerRun struct {
	name, output string
	turn         int
	never        bool
}

// findCheckers fails if a checker that the cases use could not be started, which is
// better learnt before any system has been paid.
func (g *Grader) findCheckers(cases []*set.Case) error {
	s := g.set
	used := map[string]bool{}
	walkUsed(s, cases, func(c *condition.Condition) {
		if c.Kind == condition.Checker {
			used[c.Text] = true
		}
	})
	for _, score := range s.Header.Scores {
		used[score.Value.Checker] = true
	}
	var problems set.Problems
	for _, checker := range s.Header.Checkers {
		if !used[checker.Name] {
			continue
		}
		if err := g.checkers.Find(checker.Value); err != nil {
			problem := set.HeaderProblem(set.Error, "missing-program", checker.Line, "the checker %s: %v", checker.Name, err)
			problems = append(problems, problem)
		}
	}
	return problems.Err()
}

// RunChecker implements condition.Outside.
func (t *trial) RunChecker(name string, s *condition.Subject) condition.Finding {
	if t.effort < withCheckers || t.stop != nil {
		return condition.Finding{Status: condition.Deferred}
	}
	run := checkerRun{name, s.Text, s.Turn, t.Never}
	if _, done := t.checked[run]; !done {
		if t.checked == nil {
			t.checked = map[checkerRun]condition.Finding{}
		}
		t.checked[run] = t.startChecker(name, s)
	}
	return t.checked[run]
}

func checkerDigest(s *set.Set, name string) set.Digest {
	argv, _ := s.Header.Checkers.Get(name)
	return system.ProgramDigest(s.Dir, argv)
}

func (t *trial) callChecker(name string, in checkerInput) (out system.Checked, err error) {
	argv, _ := t.set.Header.Checkers.Get(name)
	if len(argv) == 0 {
		return out, errors.New("the header does not name it")
	}
	input, err := doc.Marshal(in)
	if err != nil {
		return out, err
	}
	return t.checkers.Run(t.ctx, argv, input)
}

// scoreByChecker takes the number on the last line that a checker prints. The lines before it are its reason.
func (t *trial) scoreByChecker(name string, s *condition.Subject) Score {
	in := t.checkerInput(s)
	in.Solution, in.Relevant = t.c.Solution, t.c.Relevant
	out, err := t.callChecker(name, in)
	if err != nil {
		return unscored("%s", t.interrupted("the checker "+name, err).Detail)
	}
	printed := strings.TrimSpace(string(out.Stdout))
	if out.Returned != nil {
		printed += "\n" + strings.NewReplacer("true", "1", "false", "0").Replace(out.Returned.Text)
	}
	lastLine := strings.LastIndexByte(printed, '\n') + 1
	value, err := strconv.ParseFloat(strings.TrimSpace(printed[lastLine:]), 64)
	switch {
	case out.ExitCode != 0:
		said := cmp.Or(clipStart(out.StderrTail), condition.Clip(printed), "it prints nothing")
		return unscored("the checker %s exits %d: %s", name, out.ExitCode, said)
	case err != nil:
		return unscored("the checker %s prints no number on its last line: %s", name, condition.Quote(printed[lastLine:]))
	}
	return measured(value, condition.Clip(printed[:lastLine]))
}

func findingOfFunction(name string, returned *doc.Node, reason string) condition.Finding {
	reason = cmp.Or(reason, "the checker returns "+returned.Text)
	switch returned.Text {
	case "true":
		return condition.Finding{Status: condition.Matched, Detail: reason}
	case "false":
		return condition.Finding{Status: condition.Unmatched, Detail: reason}
	}
	const message = "the checker %s returns %s, and a condition needs true or false"
	return condition.Found(condition.Broken, message, name, returned.Text)
}

func (t *trial) startChecker(name string, s *condition.Subject) condition.Finding {
	out, err := t.callChecker(name, t.checkerInput(s))
	if err != nil {
		return t.interrupted("the checker "+name, err)
	}
	stdout, stderr := condition.Clip(string(out.Stdout)), clipStart(out.StderrTail)
	switch {
	case out.Returned != nil:
		return findingOfFunction(name, out.Returned, stdout)
	case out.ExitCode == 0:
		return condition.Finding{Status: condition.Matched, Detail: cmp.Or(stdout, "the checker exits 0")}
	case out.ExitCode != 1:
		said := cmp.Or(stderr, stdout, "it prints nothing")
		return condition.Found(condition.Broken, "the checker %s exits %d: %s", name, out.ExitCode, said)
	// Most languages exit 1 on a crash too, and all of them say why on stderr.
	case stderr != "" && t.Never:
		const why = "exits 1 and writes to stderr (under never that counts as a crash, so print a reason to stdout)"
		return condition.Found(condition.Broken, "the checker %s %s: %s", name, why, stderr)
	}
	return condition.Finding{Detail: cmp.Or(strings.TrimSpace(stdout+" "+stderr), "the checker exits 1")}
}

// clipStart keeps the end of a text, which is where a stack trace gives its cause.
func clipStart(text string) string {
	return condition.Clip(strings.ToValidUTF8(text[max(0, len(text)-condition.DetailLength):], ""))
}

func (t *trial) checkerInput(s *condition.Subject) checkerInput {
	in := checkerInput{
		ID: t.c.ID, Input: t.c.Input, History: orEmpty(t.c.History), Turns: orEmpty(t.later),
		Files: system.NewRequest(t.set, t.c, 0).Files, InitialState: t.c.State,
		Output: s.Text, EarlierOutputs: orEmpty(t.earlier(s)), ToolCalls: orEmpty(t.reply.ToolCalls),
		Context: orEmpty(t.reply.Context), State: t.FinalState(), Cost: t.reply.Cost,
	}
	if node, err := s.JSON(); err == nil {
		in.JSON = node.JSON()
	} else if text := condition.Unfence(s.Text); errors.Is(err, doc.ErrTooManyValues) && doc.IsJSON(text) {
		in.JSON = doc.JSON(text)
	}
	if t.reply.LatencyMS != 0 {
		in.LatencyMS = &t.reply.LatencyMS
	}
	return in
}

// orEmpty returns a list that is [] in JSON, not null, if it has no items.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
