package result

import (
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Trial is one attempt of a system at one case: a line of the trial log.
type Trial struct {
	Case   string        `json:"case"`
	Repeat int           `json:"repeat"`          // from 0
	Reply  *system.Reply `json:"reply,omitempty"` // nil if the system gave no usable answer
	check.Grade
	Wasted Spend `json:"wasted,omitzero"` // on calls that gave no reply or grade which still stands
	// Crashes counts the attempts that ended in a fault of the system's own. A retry keeps it.
	Crashes int `json:"crashes,omitzero"`
}

// Graded reports whether the trial has a verdict. A reply is logged before it goes
// to a judge, so that it is safe whatever happens there.
func (t *Trial) Graded() bool { return t.Verdict != "" }

// Spend returns what the trial's calls took.
func (t *Trial) Spend() Spend {
	spend := Spend{JudgeCost: t.Judge.Cost, JudgeTokens: t.Judge.Usage, JudgeCalls: t.Judge.Calls}
	if t.Reply != nil {
		spend.Cost, spend.Tokens = t.Reply.Cost, t.Reply.Usage
		if t.Reply.Cost == nil {
			spend.Unpriced = 1
		}
		if t.Reply.Truncated {
			spend.Truncated = 1
		}
		if t.Reply.HeldSecret {
			spend.Secrets = 1
		}
		spend.Retried = t.Crashes
	}
	spend.Add(t.Wasted)
	return spend
}

// Reopened returns the trial without its grade, to be tried or graded again.
func (t *Trial) Reopened() Trial {
	wasted := (&Trial{Grade: t.Grade, Wasted: t.Wasted}).Spend()
	return Trial{Case: t.Case, Repeat: t.Repeat, Reply: t.Reply, Wasted: wasted, Crashes: t.Crashes}
}

// Mark sums the trial up. h says which of the case's criteria block.
func (t *Trial) Mark(h *set.Header, c *set.Case) Mark {
	failed, open := c.Critical, c.Critical || t.Reply == nil && HasBlocking(h, c)
	for _, outcome := range t.Conditions {
		failed = failed || outcome.Blocking && outcome.Verdict == check.Fail
		open = open || outcome.Blocking && outcome.Verdict != check.Pass
	}
	switch t.Verdict {
	case check.Pass:
		return Passed
	case check.Fail:
		return pick(failed, FailedCritically, pick(open, FailedAtStake, Failed))
	case check.Pending:
		return pick(open, WaitingAtStake, Waiting)
	case check.Error:
		return pick(open, ErroredAtStake, Errored)
	}
	return Untried
}

func pick(condition bool, yes, no Mark) Mark {
	if condition {
		return yes
	}
	return no
}

// HasBlocking reports whether a condition with a blocking criterion applies to c.
func HasBlocking(h *set.Header, c *set.Case) bool {
	found := false
	set.Walk(func(condition *set.Condition) { found = found || h.Blocking(condition.Criterion) }, c.Must, c.Never, h.Must, h.Never)
	return found
}
