// Package health finds what is wrong with a set or wearing out: faults in its
// files, cases that no longer tell systems apart, and upkeep that is due.
package health

import (
	"context"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// LintReport is every problem in a set's files.
type LintReport struct {
	Findings   set.Problems `json:"findings"`
	Errors     int          `json:"errors"`
	Warnings   int          `json:"warnings"`
	Cases      int          `json:"cases"`
	Unfinished int          `json:"unfinished"` // in the inbox, where that is no fault
}

// Lint reads the set that dir belongs to, however broken its files are. If since
// names a commit, it also checks what has changed from there.
func Lint(ctx context.Context, dir, since string) (LintReport, error) {
	s, problems, err := set.Load(dir)
	if err != nil {
		return LintReport{}, err
	}
	l := newLinter(s, problems)
	l.lintFolders()
	l.lintHeader()
	l.lintComments()
	l.lintDuplicates()
	for _, c := range l.cases {
		l.lintFields(c)
		l.lintConditions(c)
	}
	l.lintSeen()
	l.lintMerges(ctx)
	l.add(check.Lint(s)...)
	l.add(system.Lint(s)...)
	l.add(ledger.Lint(s)...)
	if since != "" {
		changes, err := Since(ctx, s, since)
		if err != nil {
			return LintReport{}, err
		}
		l.add(changes...)
	}
	return l.report(), nil
}

type linter struct {
	set      *set.Set
	cases    []*set.Case // those read in full: what the others lack may only be misspelt
	findings set.Problems
}

func newLinter(s *set.Set, problems set.Problems) *linter {
	type place struct{ file, id string }
	misread := map[place]bool{}
	for _, p := range problems {
		if p.Rule == "unknown-key" || p.Rule == "bad-value" || p.Rule == "bad-file" {
			misread[place{p.File, p.Case}] = true
		}
	}
	return &linter{
		set:      s,
		cases:    s.Where(func(c *set.Case) bool { return !misread[place{c.File, c.ID}] }),
		findings: append(set.Problems{}, problems...),
	}
}

func (l *linter) add(problems ...set.Problem) { l.findings = append(l.findings, problems...) }

func (l *linter) warn(c *set.Case, rule, format string, args ...any) {
	l.add(c.Problem(set.Warning, rule, 0, format, args...))
}

func (l *linter) report() LintReport {
	l.findings.Sort()
	r := LintReport{Findings: l.findings, Cases: len(l.set.Cases)}
	for _, p := range r.Findings {
		if p.Severity == set.Error {
			r.Errors++
		} else {
			r.Warnings++
		}
	}
	for _, c := range l.set.In(set.Inbox) {
		if !c.Finished() && c.Status != set.Retired {
			r.Unfinished++
		}
	}
	return r
}
