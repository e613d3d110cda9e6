package health

import (
	"path/filepath"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// lintSeen finds protected cases that a stored dev run has included. The input
// digest follows a case through a change of id, and the id through a change of text.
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
			l.add(c.Problem(set.Error, "run-in-dev", 0, "a case with this %s was run in dev on %s (%s), so it cannot be in %s; move it to dev/%s",
				same, run.Date(), run.Name, c.Drawer, otherwise))
		}
	}
}
