package health

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

const ruleGateLoosened = "gate-loosened"

func (l *linter) lintWaiver(c *set.Case) {
	w, today := c.Written().Waived, calendar.Today()
	switch {
	case w == nil:
	case c.Drawer != set.Dev:
		l.fail(c, "bad-waiver", "only a dev case can be waived; remove waived")
	case w.Flaw(today) != "":
		l.fail(c, "bad-waiver", "the waiver is void, since %s; write it again with `goldset waive`", w.Flaw(today))
	case w.Until < today:
		l.warn(c, "waiver-expired", "the waiver ended on %s; if the case passes, `goldset waive %s --remove`", w.Until, c.ID)
	}
}

// checkGate warns if the gate lets more through than it did.
func (l *sinceLinter) checkGate() {
	was, is := l.before.Header.Gate, l.set.Header.Gate
	switch margin := *cmp.Or(was.Margin, new(stats.DefaultTolerance)); {
	case is.Margin != nil && *is.Margin > margin:
		l.warnAt([]string{"gate", "margin"}, ruleGateLoosened,
			"the margin went from %v to %v since %s, so a larger drop passes", margin, *is.Margin, l.ref)
	case is.Margin == nil && was.Margin != nil:
		l.warnAt([]string{"gate", "margin"}, ruleGateLoosened,
			"the margin of %v was removed since %s, so with few cases a larger drop passes", margin, l.ref)
	}
	if was.Floor != nil && (is.Floor == nil || *is.Floor < *was.Floor) {
		l.warnAt([]string{"gate", "floor"}, ruleGateLoosened,
			"the floor of %v was lowered or removed since %s", *was.Floor, l.ref)
	}
	for _, floor := range was.Floors {
		if now, _ := is.Floors.Get(floor.Name); now < floor.Value {
			l.warnAt([]string{"gate", "floors", floor.Name}, ruleGateLoosened,
				"the floor of %v for %s was lowered or removed since %s", floor.Value, floor.Name, l.ref)
		}
	}
}

// checkBlocking warns of what failed a gate at the commit, and would not today.
func (l *sinceLinter) checkBlocking(pairs []casePair) {
	was, is := &l.before.Header, &l.set.Header
	if was.Gate.Critical != set.CriticalNew && is.Gate.Critical == set.CriticalNew {
		l.warnAt([]string{"gate", "critical"}, ruleGateLoosened,
			"critical became new since %s, so a critical failure passes unless it is shown to be new", l.ref)
	}
	l.checkLimit(was.Gate.Cost, is.Gate.Cost, "cost")
	l.checkLimit(was.Gate.Latency, is.Gate.Latency, "latency")
	for _, limit := range was.Gate.Scores {
		var today *float64
		if value, limited := is.Gate.Scores.Get(limit.Name); limited {
			today = &value
		}
		l.checkLimit(&limit.Value, today, "scores", limit.Name)
	}
	for _, criterion := range was.Rubric {
		if criterion.Value.Blocking && !is.Blocking(criterion.Name) {
			l.warnAt([]string{"rubric", criterion.Name}, ruleGateLoosened,
				"the criterion %s was blocking at %s, and is not now", criterion.Name, l.ref)
		}
	}
	if l.losesBlocking(was.Must, is.Must) || l.losesBlocking(was.Never, is.Never) {
		l.warnAt(nil, ruleGateLoosened,
			"a set-wide condition with a blocking criterion was changed or removed since %s", l.ref)
	}
	for _, p := range pairs {
		if p.was != nil && p.was.Runnable() && p.was.Status != set.Ambiguous {
			l.checkBlockingCase(p.was, p.is)
		}
	}
}

// checkLimit takes the highest value that may pass, then and today, which is nil for any.
func (l *sinceLinter) checkLimit(was, is *float64, path ...string) {
	if was != nil && (is == nil || *is > *was) {
		l.warnAt(append([]string{"gate"}, path...), ruleGateLoosened,
			"the limit of %g on %s was raised or removed since %s", *was, path[len(path)-1], l.ref)
	}
}

func (l *sinceLinter) checkBlockingCase(was, is *set.Case) {
	const instead = "; for a known failure, `goldset waive` is on the record and ends by itself"
	today := calendar.Today()
	switch {
	case is == nil:
		if was.Critical {
			l.warnAt(nil, ruleGateLoosened, "the critical case %s was removed since %s", was.ID, l.ref)
		}
	case was.Critical && !is.Critical:
		if was.Written().Critical { // a variant follows its anchor
			l.warn(is, ruleGateLoosened, "the case was critical at %s, and is not now"+instead, l.ref)
		}
	case was.Critical && (!is.Runnable() || is.Status == set.Ambiguous):
		l.warn(is, ruleGateLoosened, "the critical case blocked a release at %s, and with its status it does not"+instead,
			l.ref)
	case is.Written().Waived != nil && is.IsWaived(today) && (was.Waived == nil || was.Waived.Until < is.Waived.Until):
		l.warn(is, "waiver-granted", "the case was waived until %s since %s", is.Waived.Until, l.ref)
	case is.Encrypted() || was.Encrypted():
	case l.losesBlocking(was.Must, is.Must) || l.losesBlocking(was.Never, is.Never):
		l.warn(is, ruleGateLoosened, "a condition with a blocking criterion was changed or removed since %s", l.ref)
	}
}

// losesBlocking reports whether a condition whose criterion still blocks is gone from its list. It
// cannot tell a looser condition from a stricter one, so any change counts.
func (l *sinceLinter) losesBlocking(was, is []condition.Condition) bool {
	kept := map[doc.JSON]bool{}
	for i := range is {
		kept[set.SortedConditions(is[i:i+1])] = true
	}
	blocks := func(part *condition.Condition) bool {
		return l.before.Header.Blocking(part.Criterion) && l.set.Header.Blocking(part.Criterion)
	}
	return slices.ContainsFunc(was, func(c condition.Condition) bool {
		return c.Has(blocks) && !kept[set.SortedConditions([]condition.Condition{c})]
	})
}
