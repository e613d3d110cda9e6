package check

import (
	"cmp"
	"errors"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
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
}

// checkerRun identifies a run within one trial, in which an any may be gone through twice.
type checkerRun struct {
	name, output string
	turn         int
	never        bool
}

// findCheckers fails if a checker that the cases use could not be started, which is
// better learnt before any system has been paid.
func findCheckers(s *set.Set, cases []*set.Case) error {
	used := map[string]bool{}
	walkUsed(s, cases, func(c *set.Condition) {
		if c.Kind == set.Checker {
			used[c.Text] = true
		}
	})
	var problems set.Problems
	for _, checker := range s.Header.Checkers {
		if !used[checker.Name] {
			continue
		}
		if err := system.FindProgram(s.Dir, checker.Value); err != nil {
			problems = append(problems, set.HeaderProblem(set.Error, "missing-program", checker.Line, "the checker %s: %v", checker.Name, err))
		}
	}
	return problems.Err()
}

func (t *trial) matchChecker(c *set.Condition, s *subject) finding {
	if t.effort < process {
		return finding{status: deferred}
	}
	run := checkerRun{c.Text, s.text, s.turn, t.never}
	if _, done := t.checkers[run]; !done {
		if t.checkers == nil {
			t.checkers = map[checkerRun]finding{}
		}
		t.checkers[run] = t.runChecker(c.Text, s)
	}
	return t.checkers[run]
}

func (t *trial) runChecker(name string, s *subject) finding {
	argv, _ := t.set.Header.Checkers.Get(name)
	if len(argv) == 0 {
		return found(broken, "the header names no checker %q", name)
	}
	input, err := doc.Marshal(t.checkerInput(s))
	if err != nil {
		return t.interrupted("the checker "+name, err)
	}
	out, err := system.RunProgram(t.ctx, system.Program{Dir: t.set.Dir, Argv: argv, Stdin: []byte(input + "\n")})
	if err != nil {
		return t.interrupted("the checker "+name, err)
	}
	stdout, stderr := phrase.Clip(string(out.Stdout), detailLength), lastWords(out.StderrTail)
	switch {
	case out.ExitCode == 0:
		return finding{status: matched, detail: cmp.Or(stdout, "the checker exits 0")}
	case out.ExitCode != 1:
		return found(broken, "the checker %s exits %d: %s", name, out.ExitCode, cmp.Or(stderr, stdout, "it prints nothing"))
	// Most languages exit 1 on a crash too, and all of them say why on stderr.
	case stderr != "" && t.never:
		const advice = "under never that counts as a crash, so print a reason to stdout"
		return found(broken, "the checker %s exits 1 and writes to stderr (%s): %s", name, advice, stderr)
	}
	return finding{detail: cmp.Or(strings.TrimSpace(stdout+" "+stderr), "the checker exits 1")}
}

func lastWords(text string) string {
	return phrase.Clip(strings.ToValidUTF8(text[max(0, len(text)-detailLength):], ""), detailLength)
}

func (t *trial) checkerInput(s *subject) checkerInput {
	in := checkerInput{
		ID: t.c.ID, Input: t.c.Input, History: listed(t.c.History), Turns: listed(t.c.Turns),
		Files: system.NewRequest(t.set, t.c, 0).Files, InitialState: t.c.State,
		Output: s.text, EarlierOutputs: listed(t.earlier(s)), ToolCalls: listed(t.reply.ToolCalls),
		Context: listed(t.reply.Context), State: t.finalState(), Cost: t.reply.Cost,
	}
	if node, err := s.json(); err == nil {
		in.JSON = node.JSON()
	} else if text := unfence(s.text); errors.Is(err, doc.ErrTooManyValues) && doc.IsJSON(text) {
		in.JSON = doc.JSON(text)
	}
	if t.reply.LatencyMS != 0 {
		in.LatencyMS = &t.reply.LatencyMS
	}
	return in
}

// listed makes no items [] in JSON, not null.
func listed[T any](items []T) []T { return append([]T{}, items...) }
