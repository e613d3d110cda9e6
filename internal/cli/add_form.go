package cli

import (
	"bufio"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/exchange/plain"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// caseForm asks questions on a terminal. A wrong answer is asked for again, so
// that nothing typed is lost.
type caseForm struct {
	out *screen.Printer
	in  *bufio.Scanner
	err error // the input ended
}

// answer returns the next line that accept takes, or "" for an empty one.
func (f *caseForm) answer(accept func(string) error) string {
	for f.err == nil && f.in.Scan() {
		line := strings.TrimSpace(f.in.Text())
		if line == "" {
			return ""
		}
		err := accept(line)
		if err == nil {
			return line
		}
		f.out.Styled(screen.Caution, "%v. Try again, or leave the line empty.", strings.TrimSuffix(err.Error(), "?"))
	}
	f.err = fault.Bad("the form was left unfinished; nothing was added")
	return ""
}

func (f *caseForm) question(text string) {
	if f.err == nil {
		f.out.Styled(screen.Strong, "%s", text)
	}
}

func (f *caseForm) lines(question string, accept func(string) error) (lines []string) {
	f.question(question)
	for line := f.answer(accept); line != ""; line = f.answer(accept) {
		lines = append(lines, line)
	}
	return lines
}

// choose returns one of the choices, by its name or number, or "". With none, any answer goes.
func (f *caseForm) choose(question string, choices []string) string {
	f.question(question)
	for i, choice := range choices {
		if f.err == nil {
			f.out.Line("  %d %s", i+1, choice)
		}
	}
	var chosen string
	line := f.answer(func(line string) error {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, line) })
		if n, _ := strconv.Atoi(line); i < 0 && 1 <= n && n <= len(choices) {
			i = n - 1
		}
		if i >= 0 {
			chosen = choices[i]
		} else if len(choices) > 0 {
			return errors.New("that is not in the list")
		}
		return nil
	})
	return cmp.Or(chosen, line)
}

func (f *addFlags) ask(form *caseForm, h *set.Header) error {
	anything := func(string) error { return nil }
	condition := func(line string) error {
		conditions, err := plain.ParseConditions([]string{line})
		return cmp.Or(err, errors.Join(check.LintConditions(h, conditions)...))
	}
	if f.input = strings.Join(form.lines("What does the user say? End with an empty line.", anything), "\n"); f.input == "" {
		return form.err
	}
	if len(f.must)+len(f.never) == 0 {
		f.must = form.lines("What must a good answer do? One sentence a line, or a check such as contains: 30 days. End with an empty line.", condition)
		f.never = form.lines("What must it never do? End with an empty line.", condition)
	}
	if f.rest.Capability == "" {
		f.rest.Capability = form.choose("Which capability does it test?", h.Capabilities.Names())
	}
	if origin := &f.rest.Origin; f.incident == "" && origin.Kind == "" {
		kinds := []string{string(set.Traffic), string(set.Incident), string(set.Hypothesis), string(set.Benchmark)}
		if origin.Kind = set.OriginKind(form.choose("Where does it come from? A case that you made up is a hypothesis.", kinds)); origin.Kind == set.Incident {
			form.question("Which ticket or report describes it?")
			f.incident = form.answer(anything)
			form.question("On which day did it happen? Leave the line empty for today.")
			form.answer(func(line string) error { return origin.Date.UnmarshalText([]byte(line)) })
		}
	}
	return form.err
}
