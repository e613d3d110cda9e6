package set

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
)

// severity is that of something which the case must have before it is run.
func (c *Case) severity() Severity {
	if c.Drawer == Inbox || c.Status == Retired {
		return Warning
	}
	return Error
}

func (l *loader) checkCases() {
	const casesAtOnce = 1000
	type batch struct {
		loader
		cases []*Case
	}
	var batches []*batch
	for cases := range slices.Chunk(l.Cases, casesAtOnce) {
		batches = append(batches, &batch{loader{Set: l.Set, headerUnread: l.headerUnread, misread: l.misread}, cases})
	}
	_ = inParallel(batches, func(b *batch) error {
		for _, c := range b.cases {
			b.checkCase(c)
		}
		return nil
	})
	for _, b := range batches {
		l.problems = append(l.problems, b.problems...)
	}
}

// checkCase reports what would make a run of the case wrong, and sets its digests.
func (l *loader) checkCase(c *Case) {
	if strings.ContainsFunc(c.ID, unicode.IsControl) {
		l.report(c.Problem(Error, "bad-value", 0, "an id is one line of printable text"))
	}
	if missing := c.Missing(); len(missing) > 0 && c.severity() == Error && !l.misread[c] && c.VariantOf == "" {
		l.report(c.Problem(Error, "unfinished", 0, "the case lacks %s; add that, or move it to inbox/", strings.Join(missing, " and ")))
	}
	if c.Burned != nil && c.Drawer.Protected() {
		l.report(c.Problem(Error, "burned-protected", 0, "a burned case cannot be in %s; move it to dev/", c.Drawer))
	}
	if err := l.digest(c); err != nil {
		l.report(c.Problem(c.severity(), "bad-file", 0, "%v", err))
	}
	if l.checkContent(c); l.headerUnread {
		return
	}
	own := c.Written()
	if known := l.Header.Capabilities; own.Capability != "" && len(known) > 0 && !known.Has(own.Capability) {
		l.report(c.Problem(c.severity(), "unknown-capability", 0, "the header has no capability %q; add it there, or %s",
			own.Capability, fault.Suggest(own.Capability, known.Names())))
	}
}

// checkContent is the part of checkCase that encryption hides.
func (l *loader) checkContent(c *Case) {
	for _, message := range c.History {
		if message.Role == "" && !l.misread[c] {
			l.report(c.Problem(Error, "missing-field", 0, "a message in history has no role; write {role: user, content: …}"))
		}
	}
	if l.headerUnread {
		return
	}
	own := c.Written()
	l.checkReferences(func(rule string, line int, format string, args ...any) {
		l.report(c.Problem(c.severity(), rule, line, format, args...))
	}, own.Must, own.Never)
}

// checkReferences reports the criteria and checkers that the header lacks.
func (l *loader) checkReferences(fail func(rule string, line int, format string, args ...any), lists ...[]Condition) {
	for _, f := range l.Header.UndeclaredNames(lists...) {
		fail(f.Rule, f.Line, "%s", f.Message(true))
	}
}

// UndeclaredNames returns a flaw for each name that conditions use and the header lacks.
func (h *Header) UndeclaredNames(lists ...[]condition.Condition) (flaws []condition.Flaw) {
	condition.Walk(func(c *condition.Condition) {
		for _, used := range c.References() {
			var declared []string
			lacks := "the header names no"
			switch used.Noun {
			case "criterion":
				declared = h.Rubric.Names()
				lacks = "the header's rubric has no"
			case "checker":
				declared = h.Checkers.Names()
			}
			if !slices.Contains(declared, used.Name) {
				flaws = append(flaws, condition.Flaw{
					Line: c.Line, Rule: "unknown-" + used.Noun,
					What: fmt.Sprintf("%s %s %q", lacks, used.Noun, used.Name), Fix: fault.Suggest(used.Name, declared),
				})
			}
		}
	}, lists...)
	return flaws
}
