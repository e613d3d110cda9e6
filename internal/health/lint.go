// Package health examines a set as it stands. Its files are named after the commands: lint finds faults in the
// set's files, diff says what has changed since a commit, list counts the cases, leaks finds copies of them
// elsewhere, and validate finds those that grade wrongly. Package upkeep, below it, goes by the runs.
package health

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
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
		if err := l.lintSince(ctx, since); err != nil {
			return LintReport{}, err
		}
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

func (l *linter) fail(c *set.Case, rule, format string, args ...any) {
	l.add(c.Problem(set.Error, rule, 0, format, args...))
}

// readHeader returns the header's YAML, for its lines, or nil if it cannot be read.
func (l *linter) readHeader() *doc.Node {
	data, _ := os.ReadFile(l.set.Path(set.HeaderFile))
	return parseHeader(data)
}

func (l *linter) report() LintReport {
	l.findings.Sort()
	r := LintReport{Findings: l.findings, Cases: len(l.set.Cases)}
	r.Errors = lists.Count(r.Findings, func(p set.Problem) bool { return p.Severity == set.Error })
	r.Warnings = len(r.Findings) - r.Errors
	unfinished := func(c *set.Case) bool { return !c.Finished() && c.Status != set.Retired }
	r.Unfinished = lists.Count(l.set.In(set.Inbox), unfinished)
	return r
}

// lintFolders finds folders such as held-out, whose cases would silently not count.
func (l *linter) lintFolders() {
	entries, _ := os.ReadDir(l.set.Dir)
	for _, entry := range entries {
		var meant set.Drawer
		name := entry.Name()
		err := meant.UnmarshalText([]byte(strings.NewReplacer("_", "", " ", "").Replace(name)))
		if entry.IsDir() && err == nil && meant != "" && string(meant) != name {
			l.add(set.Problem{Severity: set.Warning, Rule: "misnamed-folder", File: name,
				Message: fmt.Sprintf("this is not the name of a drawer; rename the folder to %s", meant)})
		}
	}
}

// lintHeader checks the set-wide conditions, and a header that lists no capabilities.
// Once it lists some, the loader holds every case to them.
func (l *linter) lintHeader() {
	h := &l.set.Header
	l.add(lintConditionLists(h.Must, h.Never, &set.Header{}, set.HeaderProblem)...)
	if h.Name == "" || len(h.Capabilities) > 0 {
		return
	}
	seen := map[string]bool{"": true}
	for _, c := range l.cases {
		if !seen[c.Capability] && c.Status != set.Retired {
			seen[c.Capability] = true
			l.warn(c, "undeclared-capability", "the header does not describe the capability %q; "+
				"add it under capabilities, so that a misspelling is caught", c.Capability)
		}
	}
}

// lintSeen finds protected cases that a stored dev run has included. It matches by input,
// which finds a case whose id has changed, and by id, which finds one whose text has.
func (l *linter) lintSeen() {
	runs, err := result.NewStore(l.set).All()
	if err != nil {
		message := strings.ReplaceAll(err.Error(), l.set.Dir+string(filepath.Separator), "")
		if hint := fault.HintOf(err); hint != "" {
			message += "; " + hint
		}
		l.add(set.Problem{Severity: set.Error, Rule: "result-unreadable", File: set.ResultsDir, Message: message})
	}
	byID, byInput := map[string]*result.Run{}, map[set.Digest]*result.Run{}
	protected := l.set.Where(func(c *set.Case) bool { return access.MustBeUnseen(c) && c.Status != set.Retired })
	for _, run := range runs {
		if run.Drawer != set.Dev || len(protected) == 0 {
			continue
		}
		for _, row := range run.Rows {
			byID[row.ID], byInput[row.InputDigest] = run, run
		}
	}
	for _, c := range protected {
		run, same, otherwise := byInput[c.InputDigest], "input", ""
		if run == nil {
			run, same, otherwise = byID[c.ID], "id", ", or give it a new id if it is another case"
		}
		if run != nil {
			l.fail(c, "run-in-dev", "a case with this %s was run in dev on %s (%s), so it cannot be in %s; "+
				"move it to dev/%s", same, run.Date(), run.Name, c.Drawer, otherwise)
		}
	}
}

func parseHeader(data []byte) *doc.Node {
	data, _ = disk.DecodeText(data)
	if documents, _ := doc.ParseYAML(data); len(documents) > 0 {
		return &documents[0]
	}
	return nil
}

// headerLine returns the line of a key, or of as much of its path as is there.
func headerLine(at *doc.Node, keys ...string) int {
	line := 1
	for _, key := range keys {
		at = at.Get(key)
		if at != nil {
			line = at.Line
		}
	}
	return line
}
