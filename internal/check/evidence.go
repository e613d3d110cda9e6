package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// This file holds one rule: no condition passes on a part of a reply that is not there to see,
// whether it was never reported, never reached, or redacted.

// decide evaluates one of the case's conditions, as far as the reply is evidence for it.
func (t *trial) decide(c *condition.Condition) condition.Finding {
	if t.reply.Fault != "" && !t.failsForGood(c) {
		return condition.Found(condition.Broken, "%s", t.reply.Fault)
	}
	var f condition.Finding
	if t.reply.HeldSecret {
		f = t.evaluateRedacted(c)
	} else {
		f = t.Evaluate(c, nil)
	}
	if t.reply.Fault != "" && f.Status != condition.Matched && f.Status != condition.Deferred {
		return condition.Found(condition.Broken, "%s", t.reply.Fault)
	}
	return f
}

// failsForGood reports whether a match in the first part of a trial would fail it whatever came next.
func (t *trial) failsForGood(c *condition.Condition) bool {
	return t.Never && !c.Has(func(part *condition.Condition) bool { return part.Reads().MayStopMatching() })
}

func (t *trial) whyUnfinished() string {
	if t.reply.Fault != "" {
		return t.reply.Fault
	}
	const why = "the later turns were not asked, since turn %d ended at a call that nothing served; see tool_results"
	return fmt.Sprintf(why, len(t.reply.EarlierOutputs)+1)
}

// whyUnseen says which part the reply could not show for a condition that would pass, or "" if none.
func (t *trial) whyUnseen(reads condition.Reading) string {
	if t.reply.Unasked > 0 && (t.Never && reads.Actions() || reads.MayStopMatching()) {
		return t.whyUnfinished()
	}
	return t.whyUnreported(reads)
}

// whyUnreported is the part of whyUnseen that is about what the system left out of its reply.
func (t *trial) whyUnreported(reads condition.Reading) string {
	// A call or a passage that was found is evidence, whatever else is missing.
	doubtful := t.Never || !reads.ByPresence
	for _, part := range t.reply.Unseen {
		switch {
		case part == system.PartOutput && reads.Answer && t.Never:
			return "the system returned no output, not even an empty one"
		case part == system.PartArguments && reads.AllArguments:
			return "a tool call has its arguments under a key that is not known; give them as args"
		case part == system.PartToolCalls && reads.Calls && doubtful,
			part == system.PartContext && reads.Context && doubtful,
			part == system.PartState && reads.State && t.reply.State == "":
			const why = "it returns only text, or that part in another shape; a worker can report it"
			return fmt.Sprintf("the system's %s cannot be seen: %s", part, why)
		}
	}
	return ""
}

// statusNames are those stored in Reply.AsSaid. A condition that the judge decides is "judged".
var statusNames = []string{
	condition.Unmatched: "unmatched", condition.Absent: "absent", condition.Broken: "error",
	condition.Deferred: "judged", condition.Matched: "matched",
}

// CheckUnredacted checks a fresh reply as it was before its secrets were redacted, and notes in it what
// each condition found. Call it before the reply is stored: every later grade rests on those notes.
func (g *Grader) CheckUnredacted(ctx context.Context, c *set.Case, reply *system.Reply) {
	said := reply.TakeUnredacted()
	if said == nil {
		return
	}
	said.Fault = reply.Fault
	t := g.newTrial(ctx, c, *said)
	t.unredacted = true
	t.effort = withCheckers
	reply.AsSaid = map[set.Digest]string{}
	conditions, outcomes := g.listConditions(c)
	for i, cond := range conditions {
		t.Never = outcomes[i].Never
		f := t.Evaluate(cond, nil)
		if t.stop == nil {
			reply.AsSaid[t.keyOf(cond)] = statusNames[f.Status]
		}
		t.stop = nil
	}
}

// keyOf identifies all that decides what a condition finds in a given reply.
func (t *trial) keyOf(c *condition.Condition) set.Digest {
	bare := *c
	bare.Criterion = ""
	key := fmt.Sprint(RulesVersion, t.Never, set.SortedConditions([]condition.Condition{bare}))
	condition.Walk(func(part *condition.Condition) {
		if part.Kind == condition.Checker {
			key += string(checkerDigest(t.set, part.Text))
		}
		if name, _, ok := part.Threshold(); ok {
			definition, _ := t.set.Header.Scores.Get(name)
			key += string(ScoreDigest(t.set, definition, nil))
		}
	}, []condition.Condition{bare})
	return set.Sum([]byte(key))
}

// evaluateRedacted takes the status from what was found as said, and the detail from the
// redacted reply, since a clipped or extracted secret could not be recognised again.
func (t *trial) evaluateRedacted(c *condition.Condition) condition.Finding {
	name, noted := t.reply.AsSaid[t.keyOf(c)]
	asSaid := condition.Status(slices.Index(statusNames, name))
	noted = noted && name != "" && asSaid <= condition.Matched
	f := t.Evaluate(c, nil)
	const withSecret = "the reply as it was said, with the secret that is now " + system.Mask
	const again = "; run the system again"
	switch {
	case !noted && (t.passes(f) || f.Status == condition.Waiting) && c.Has(t.mayTurnOnSecret):
		return condition.Found(condition.Broken, "the condition is newer than this reply, whose secret is redacted"+again)
	case !noted, asSaid == condition.Deferred, asSaid == f.Status,
		f.Status == condition.Deferred && asSaid != condition.Matched:
		return f
	case asSaid == condition.Matched:
		return condition.Found(asSaid, "it matches "+withSecret)
	case asSaid == condition.Broken:
		return condition.Found(asSaid, "it could not be checked before the reply's secret was redacted"+again)
	}
	return condition.Found(asSaid, "it does not match "+withSecret)
}

// mayTurnOnSecret reports whether a condition that passes the redacted reply could have failed the real one.
func (t *trial) mayTurnOnSecret(c *condition.Condition) bool {
	masked := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, system.Mask) })
	}
	r, reads := &t.reply, c.Reads()
	// What a must finds beside the masks was there before them too.
	foundAsWritten := !t.Never && reads.ByPresence && c.Extract == "" && !masked(c.Text, string(c.Value))
	if isJudged(&t.set.Header, c) || foundAsWritten { // the judge is never shown a secret
		return false
	}
	inCall := func(call system.ToolCall) bool { return masked(string(call.Args), string(call.Result)) }
	inPassage := func(passage system.Passage) bool { return masked(passage.ID, passage.Text) }
	return c.Kind == condition.Checker || c.Kind == condition.Score ||
		(reads.Answer || c.Extract != "") && (masked(r.Output) || masked(r.EarlierOutputs...) || masked(r.Interim...)) ||
		reads.CallContent && slices.ContainsFunc(r.ToolCalls, inCall) ||
		reads.Context && slices.ContainsFunc(r.Context, inPassage) ||
		reads.State && masked(string(r.State))
}
