package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/screen"
)

// prompt asks a person questions on a terminal. Once the input has ended, every answer is empty.
type prompt struct {
	ctx context.Context
	out *screen.Printer
	in  *bufio.Reader
	err error // why the input ended: io.EOF, or Ctrl-C
}

// prompt returns nil if there is nobody to ask.
func (sh *shell) prompt() *prompt {
	if !screen.IsTerminal(sh.stdin) || !screen.IsTerminal(sh.stderr) {
		return nil
	}
	return &prompt{ctx: sh.ctx, out: sh.log, in: bufio.NewReader(sh.stdin)}
}

func (p *prompt) ask(question string) {
	if p.err == nil {
		p.out.Styled(screen.Strong, "%s", question)
	}
}

// line reads in the background, since Ctrl-C does not interrupt a read.
func (p *prompt) line() string {
	if p.err != nil {
		return ""
	}
	typed := make(chan string, 1)
	go func() {
		line, _ := p.in.ReadString('\n') // it is empty only at the end
		typed <- line
	}()
	select {
	case line := <-typed:
		if line == "" {
			p.err = io.EOF
		}
		return strings.TrimRight(line, "\r\n")
	case <-p.ctx.Done():
		p.err = p.ctx.Err()
		return ""
	}
}

// answer returns the next line that is empty or that accept takes. A wrong one is asked for
// again, so that nothing typed before is lost.
func (p *prompt) answer(accept func(string) error) string {
	for {
		line := strings.TrimSpace(p.line())
		if line == "" {
			return ""
		}
		err := accept(line)
		if err == nil {
			return line
		}
		p.out.Styled(screen.Caution, "%v. Try again, or leave the line empty.", strings.TrimSuffix(err.Error(), "?"))
	}
}

func anything(string) error { return nil }

// lines returns the answers up to an empty line.
func (p *prompt) lines(question string, accept func(string) error) (lines []string) {
	p.ask(question + " End with an empty line.")
	for line := p.answer(accept); line != ""; line = p.answer(accept) {
		lines = append(lines, line)
	}
	return lines
}

// choose returns one of the choices, by its name or number, or "". With none, any answer goes.
func (p *prompt) choose(question string, choices ...string) string {
	named := map[string]string{}
	for i, choice := range choices {
		question += fmt.Sprintf("\n%d %s", i+1, choice)
		named[strconv.Itoa(i+1)] = choice
	}
	for _, choice := range choices { // a name that is a number goes before the numbering
		named[strings.ToLower(choice)] = choice
	}
	p.ask(question)
	line := p.answer(func(line string) error {
		if len(choices) > 0 && named[strings.ToLower(line)] == "" {
			return errors.New("that is not in the list")
		}
		return nil
	})
	return cmp.Or(named[strings.ToLower(line)], line)
}

func (p *prompt) confirm(question string) bool {
	for p.err == nil {
		p.ask(question + " (y/n)")
		if yes, ok := doc.ParseBool(p.line()); ok {
			return yes
		}
	}
	return false
}
