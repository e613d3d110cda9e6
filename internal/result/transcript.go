package result

import (
	"math"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Transcript is a trial with its text: the reply, and how each condition fared. It is a line of the trial log.
type Transcript struct {
	Case   string        `json:"case"`
	Repeat int           `json:"repeat"`          // from 0
	Reply  *system.Reply `json:"reply,omitempty"` // nil if the system gave no usable answer
	check.Grade
	Wasted Spend `json:"wasted,omitzero"` // on calls that gave no reply or grade which still stands
	// Crashes counts the attempts that ended in a fault of the system's own. A retry keeps it.
	Crashes int `json:"crashes,omitzero"`
	// Reused says that the reply is that of an earlier run, which paid for it.
	Reused bool `json:"reused,omitzero"`
	// BeforeError is the conversation up to the system's error. It is only shown, and a retry drops it.
	BeforeError *system.Reply `json:"before_error,omitempty"`
}

// Graded reports whether the trial has a verdict. A reply is logged before it goes
// to a judge, so that it is safe whatever happens there.
func (t *Transcript) Graded() bool { return t.Verdict != "" }

// LacksOnlyScores reports whether the trial has a verdict that stands, and a score to measure again.
func (t *Transcript) LacksOnlyScores() bool {
	return t.Graded() && t.Verdict != check.Error && t.Reply != nil && t.Reply.Fault == "" && t.Unscored()
}

// Spend returns what the trial's calls took.
func (t *Transcript) Spend() Spend {
	spend := Spend{JudgeCost: t.Judge.Cost, JudgeTokens: t.Judge.Usage, JudgeCalls: t.Judge.Calls}
	if t.Reply != nil {
		spend.Add(SpentOn(t.Reply))
		if t.Reply.User != nil && t.Reply.User.Ended == system.OutOfTurns {
			spend.OutOfTurns = 1
		}
		if t.Reply.Cost == nil {
			spend.Unpriced = 1
		}
		if t.Reply.Truncated {
			spend.Truncated = 1
		}
		if t.Reply.Blocked != "" {
			spend.Blocked = 1
		}
		if t.Reply.HeldSecret {
			spend.Secrets = 1
		}
		spend.Retried = t.Crashes
		if t.Reply.Fault != "" { // the last crash broke this very reply off
			spend.Retried = max(t.Crashes-1, 0)
		}
	}
	spend.Add(t.Wasted)
	return spend
}

// SpentOn returns what the calls behind a reply took: the system's, and the simulated user's.
func SpentOn(reply *system.Reply) Spend {
	spend := Spend{Cost: reply.Cost, Tokens: reply.Usage}
	if user := reply.User; user != nil {
		spend.UserCost, spend.UserTokens, spend.UserCalls = user.Cost, user.Usage, user.Calls
	}
	return spend
}

// Reopened returns the trial without its grade, to be tried or graded again.
func (t *Transcript) Reopened() Transcript {
	wasted := (&Transcript{Grade: t.Grade, Wasted: t.Wasted}).Spend()
	return Transcript{Case: t.Case, Repeat: t.Repeat, Reply: t.Reply, Wasted: wasted, Crashes: t.Crashes, Reused: t.Reused}
}

// Trial returns what a run keeps of the transcript. h says which of the case's criteria block.
func (t *Transcript) Trial(h *set.Header, c *set.Case) Trial {
	trial := Trial{Verdict: t.Verdict, Crashed: t.Crashes > 0, Reused: t.Reused}
	if t.Reply != nil {
		trial.Output = check.OutputDigest(h, c, t.Reply)
		trial.LatencyMS = math.Round(t.Reply.LatencyMS*100) / 100
		trial.FirstTokenMS = float32(math.Round(t.Reply.FirstTokenMS*100) / 100)
	}
	t.measure(&trial, h, c)
	if t.Verdict == check.Pass {
		return trial
	}
	breached := c.Critical
	undecided := c.Critical || t.Reply == nil && HasBlocking(h, c)
	for _, outcome := range t.Conditions {
		breached = breached || outcome.Blocking && outcome.Verdict == check.Fail
		undecided = undecided || outcome.Blocking && outcome.Verdict != check.Pass
	}
	trial.Critical = breached && t.Verdict == check.Fail
	trial.MayBeCritical = undecided && !trial.Critical
	return trial
}

// HasBlocking reports whether a condition with a blocking criterion applies to c.
func HasBlocking(h *set.Header, c *set.Case) bool {
	found := false
	note := func(part *condition.Condition) { found = found || h.Blocking(part.Criterion) }
	condition.Walk(note, c.Must, c.Never, h.Must, h.Never)
	return found
}
