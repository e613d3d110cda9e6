package label

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/system"
)

// Of past runs, ToolNames reads only so much, since a page waits for it.
const (
	runsForTools   = 3
	trialsForTools = 300
)

// ToolNames returns the tools that the header's systems declare, that the queue's cases name, and that
// the latest dev runs on this machine called.
func (q *Queue) ToolNames() (names []string) {
	s := q.labels.set
	for _, sys := range s.Header.Systems {
		for _, tool := range sys.Value.Tools {
			names = append(names, tool.Name)
		}
	}
	for _, c := range s.Where(q.covers) {
		names = append(names, c.ToolResults.Names()...)
		condition.Walk(func(cond *condition.Condition) {
			if cond.Kind == condition.Tool {
				names = append(names, cond.Text)
			}
		}, c.Must, c.Never)
	}
	for _, r := range q.logged[:min(len(q.logged), runsForTools)] {
		// Steps through the rows reach every capability, where the first few would not.
		for i := 0; i < len(r.Rows); i += 1 + len(r.Rows)/trialsForTools {
			reply, _ := q.reply(trialRef{r, &r.Rows[i], 0}) // a log that cannot be read names no tool
			for _, call := range cmp.Or(reply, &system.Reply{}).ToolCalls {
				names = append(names, call.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
