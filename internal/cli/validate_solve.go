package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// solver has a person solve drawn cases in the terminal.
type solver struct {
	sh        *shell
	set       *set.Set
	validator *health.Validator
	attempts  *label.Attempts
	typed     *bufio.Reader
}

func solveSample(ctx context.Context, sh *shell, f validateFlags, s solver, scope health.ValidityScope) error {
	who := s.set.User()
	draw, err := s.attempts.DrawCases(who, scope.Drawers, scope.Cases, f.sample, f.seed)
	if err != nil || sh.json || !screen.IsTerminal(sh.stdin) || !screen.IsTerminal(sh.stderr) {
		return err
	}
	return s.solveAll(ctx, draw, who)
}

// solveAll stores each attempt as it is made, so stopping loses nothing.
func (s solver) solveAll(ctx context.Context, draw label.AttemptDraw, who string) error {
	s.typed = bufio.NewReader(s.sh.stdin)
	defer s.sh.log.Blank()
	cases := s.attempts.Remaining(draw)
	for i, c := range cases {
		s.sh.log.Blank()
		s.sh.log.Styled(screen.Strong, "Case %d of %d. This is all that the case gives the system.", i+1, len(cases))
		s.present(c)
		attempt, err := s.solve(ctx, c)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if attempt.Draw, attempt.Who = draw.ID, who; err == nil && attempt.Outcome != "" {
			err = s.attempts.Record(c, attempt)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// present leaves out the id too, which often gives the answer away.
func (s solver) present(c *set.Case) {
	p := s.sh.log
	part := func(name, text string) {
		p.Styled(screen.Faint, "%s:", name)
		p.Quote(text)
	}
	for _, message := range c.History {
		part("earlier, "+string(message.Role), message.Content)
	}
	var named doc.Map[doc.JSON]
	if c.Input.Kind() != doc.Mapping || doc.Unmarshal([]byte(c.Input), &named) != nil {
		part("input", c.Input.Text())
	}
	for _, value := range named {
		part(value.Name, value.Value.Text())
	}
	for _, turn := range c.Turns {
		part("then", turn)
	}
	for _, file := range c.Files {
		part("file "+file.Name, s.set.FilePath(file.Value))
	}
	if c.State != "" {
		part("state", string(c.State))
	}
	for _, result := range c.ToolResults {
		part("the tool "+result.Name+" would return", result.Value.Text())
	}
}

// solve returns an attempt without an outcome for a case that was skipped, and
// io.EOF when the person has had enough.
func (s solver) solve(ctx context.Context, c *set.Case) (attempt label.Attempt, err error) {
	s.sh.log.Line("Type the right answer and then an empty line, or /unsolvable, /skip or /quit.")
	answer, err := s.readAnswer(ctx)
	switch {
	case err != nil, answer == "/skip":
		return attempt, err
	case answer == "/quit":
		return attempt, io.EOF
	case answer == "/unsolvable":
		s.sh.log.Line("What is missing or unclear?")
		attempt.Outcome = label.AttemptUnsolvable
		attempt.Note, err = s.readLine(ctx)
		return attempt, err
	}
	grade, err := s.validator.TryWords(ctx, c, answer)
	if err != nil {
		return attempt, err
	}
	turnedDown, err := s.review(ctx, grade)
	return label.Attempt{Answer: answer, Outcome: health.AttemptOutcome(grade, turnedDown)}, err
}

// review reports whether the person holds that the conditions turn down a right answer.
func (s solver) review(ctx context.Context, grade check.Grade) (bool, error) {
	p := s.sh.log
	if grade.Verdict == check.Pass {
		p.Styled(screen.Good, "Your answer passes.")
		return false, nil
	}
	for _, o := range grade.Conditions {
		verb := "must"
		if o.Never {
			verb = "never"
		}
		if p.Line("  %-7s %s: %s", o.Verdict, verb, o.Condition); o.Verdict == check.Fail || o.Verdict == check.Error {
			p.Styled(screen.Faint, "          %s", o.Detail)
		}
	}
	if grade.Verdict == check.Fail {
		return s.confirm(ctx, "Your answer fails. Now that you see why, is it still a right answer?")
	}
	fair, err := s.confirm(ctx, "These could not all be checked. Would every right answer meet them?")
	return !fair, err
}

func (s solver) confirm(ctx context.Context, question string) (bool, error) {
	for {
		s.sh.log.Styled(screen.Strong, "%s (y/n)", question)
		line, err := s.readLine(ctx)
		if yes, ok := doc.ParseBool(line); ok || err != nil {
			return yes, err
		}
	}
}

func (s solver) readAnswer(ctx context.Context) (string, error) {
	var lines []string
	for {
		line, err := s.readLine(ctx)
		switch word := strings.ToLower(strings.TrimSpace(line)); {
		case word == "" && len(lines) > 0 && ctx.Err() == nil:
			return strings.Join(lines, "\n"), nil
		case err != nil:
			return "", err
		case word == "/unsolvable", word == "/skip", word == "/quit":
			return word, nil
		case word != "":
			lines = append(lines, line)
		}
	}
}

// readLine gives up on Ctrl-C, which does not interrupt a read.
func (s solver) readLine(ctx context.Context) (string, error) {
	type read struct {
		line string
		err  error
	}
	done := make(chan read, 1)
	go func() {
		line, err := s.typed.ReadString('\n')
		if line != "" {
			err = nil
		}
		done <- read{strings.TrimRight(line, "\r\n"), err}
	}()
	select {
	case r := <-done:
		return r.line, r.err
	case <-ctx.Done():
		return "", errors.New("stopped; the answers so far are kept, and the same command goes on from here")
	}
}
