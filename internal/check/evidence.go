package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// This file holds one rule: no condition passes on a part of a reply that is not there to see,
// whether it was never reported, never reached, or redacted.

// reading is the parts of a reply that a condition names. A checker and the judge are
// handed them all, and count as reading the answer.
type reading struct{ answer, calls, arguments, context, state bool }

func (r reading) actions() bool { return r.calls || r.context || r.state }

// readsOwn leaves out the alternatives of an any.
func (g *Grader) readsOwn(c *set.Condition) reading {
	switch c.Kind {
	case set.Tool:
		return reading{calls: true}
	case set.State:
		return reading{state: true}
	case set.Retrieved:
		return reading{context: true}
	case set.Any:
		return reading{}
	case set.Expr:
		if e, err := g.compiled.expressions.get(c.Text); err == nil {
			return reading{
				answer: e.uses["output"] || e.uses["json"], calls: e.uses["tool_calls"], context: e.uses["context"],
				state: e.uses["state"], arguments: e.uses["tool_calls"] && strings.Contains(c.Text, "args"),
			}
		}
	}
	return reading{answer: true}
}

// hasPart reports whether test is true of a condition, or of an alternative in it at any depth.
func hasPart(c *set.Condition, test func(*set.Condition) bool) bool {
	has := test(c)
	set.Walk(func(part *set.Condition) { has = has || test(part) }, c.Any)
	return has
}

func (g *Grader) readsActions(c *set.Condition) bool {
	return hasPart(c, func(part *set.Condition) bool { return g.readsOwn(part).actions() })
}

// decide evaluates one of the case's conditions, as far as the reply is evidence for it.
func (t *trial) decide(c *set.Condition) finding {
	if t.reply.Fault != "" && !t.failsForGood(c) {
		return found(broken, "%s", t.reply.Fault)
	}
	var f finding
	if t.reply.HeldSecret {
		f = t.evaluateRedacted(c)
	} else {
		f = t.evaluate(c, nil, "")
	}
	if t.reply.Fault != "" && f.status != matched && f.status != deferred {
		return found(broken, "%s", t.reply.Fault)
	}
	return f
}

// failsForGood reports whether a match in the first part of a trial would fail it whatever came next.
func (t *trial) failsForGood(c *set.Condition) bool { return t.never && !hasPart(c, t.mayStopMatching) }

// mayStopMatching is true of a condition on the state, and of an expression on the trial as a whole.
func (t *trial) mayStopMatching(c *set.Condition) bool {
	reads := t.readsOwn(c)
	return reads.state || c.Kind == set.Expr && (reads.actions() || !reads.answer)
}

func (t *trial) whyUnfinished() string {
	if t.reply.Fault != "" {
		return t.reply.Fault
	}
	const why = "the later turns were not asked, since turn %d ended at a call that nothing served; see tool_results"
	return fmt.Sprintf(why, len(t.reply.EarlierOutputs)+1)
}

// unlessUnseen returns a finding that passes, or else the part that the reply could not show for it.
func (t *trial) unlessUnseen(c *set.Condition, f finding) finding {
	reads := t.readsOwn(c)
	if t.reply.Unasked > 0 && (t.never && reads.actions() || t.mayStopMatching(c)) {
		return found(broken, "%s", t.whyUnfinished())
	}
	// A call or a passage that was found is evidence, whatever else is missing.
	doubtful := t.never || c.Kind == set.Expr
	for _, part := range t.reply.Unseen {
		switch {
		case part == system.PartOutput && reads.answer && t.never:
			return found(broken, "the system returned no output, not even an empty one")
		case part == system.PartArguments && reads.arguments:
			return found(broken, "a tool call has its arguments under a key that is not known; give them as args")
		case part == system.PartToolCalls && reads.calls && doubtful,
			part == system.PartContext && reads.context && doubtful,
			part == system.PartState && reads.state && t.reply.State == "":
			const why = "it returns only text, or that part in another shape; a worker can report it"
			return found(broken, "the system's %s cannot be seen: %s", part, why)
		}
	}
	return f
}

// statusNames are those stored in Reply.AsSaid. A condition that the judge decides is "judged".
var statusNames = []string{
	unmatched: "unmatched", absent: "absent", broken: "error", deferred: "judged", matched: "matched",
}

// CheckAsSaid checks a fresh reply as it was before its secrets were redacted, and notes in it what
// each condition found. Call it before the reply is stored: every later grade rests on those notes.
func (g *Grader) CheckAsSaid(ctx context.Context, c *set.Case, reply *system.Reply) {
	said := reply.TakeUnredacted()
	if said == nil {
		return
	}
	said.Fault = reply.Fault
	t := g.newTrial(ctx, c, *said)
	t.secret = true
	t.effort = process
	reply.AsSaid = map[set.Digest]string{}
	conditions, outcomes := g.listConditions(c)
	for i, condition := range conditions {
		t.never = outcomes[i].Never
		f := t.evaluate(condition, nil, "")
		if t.stop == nil {
			reply.AsSaid[t.keyOf(condition)] = statusNames[f.status]
		}
		t.stop = nil
	}
}

// keyOf identifies all that decides what a condition finds in a given reply.
func (t *trial) keyOf(c *set.Condition) set.Digest {
	bare := *c
	bare.Criterion = ""
	key := fmt.Sprint(Rules, t.never, set.SortedConditions([]set.Condition{bare}))
	set.Walk(func(part *set.Condition) {
		if part.Kind == set.Checker {
			argv, _ := t.set.Header.Checkers.Get(part.Text)
			key += string(system.ProgramDigest(t.set.Dir, argv))
		}
	}, []set.Condition{bare})
	return set.Sum([]byte(key))
}

// evaluateRedacted takes the status from what was found as said, and the detail from the
// redacted reply, since a clipped or extracted secret could not be recognised again.
func (t *trial) evaluateRedacted(c *set.Condition) finding {
	name, noted := t.reply.AsSaid[t.keyOf(c)]
	asSaid := status(slices.Index(statusNames, name))
	noted = noted && name != "" && asSaid <= matched
	f := t.evaluate(c, nil, "")
	switch {
	case !noted && (t.passes(f) || f.status == waiting) && hasPart(c, t.mayTurnOnSecret):
		return found(broken, "the condition is newer than this reply, whose secret is redacted; run the system again")
	case !noted || asSaid == deferred || asSaid == f.status || f.status == deferred && asSaid != matched:
		return f
	case asSaid == matched:
		return found(matched, "it matches the reply as it was said, with the secret that is now %s", system.Mask)
	case asSaid == broken:
		return found(broken, "it could not be checked before the reply's secret was redacted; run the system again")
	}
	return found(asSaid, "it does not match the reply as it was said, with the secret that is now %s", system.Mask)
}

// mayTurnOnSecret reports whether a condition that passes the redacted reply could have failed the real one.
func (t *trial) mayTurnOnSecret(c *set.Condition) bool {
	masked := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, system.Mask) })
	}
	inclusive := []set.ConditionKind{set.Contains, set.Equals, set.Fields, set.Retrieved, set.Tool, set.State}
	if c.Kind == set.Judge || c.Kind == set.Tool && c.Value == "" ||
		!t.never && slices.Contains(inclusive, c.Kind) && c.Extract == "" && !masked(c.Text, string(c.Value)) {
		return false
	}
	r, reads := &t.reply, t.readsOwn(c)
	inCall := func(call system.ToolCall) bool { return masked(string(call.Args), string(call.Result)) }
	inPassage := func(passage system.Passage) bool { return masked(passage.ID, passage.Text) }
	return c.Kind == set.Checker ||
		(reads.answer || c.Extract != "") && (masked(r.Output) || masked(r.EarlierOutputs...) || masked(r.Interim...)) ||
		reads.calls && slices.ContainsFunc(r.ToolCalls, inCall) ||
		reads.context && slices.ContainsFunc(r.Context, inPassage) ||
		reads.state && masked(string(r.State))
}
