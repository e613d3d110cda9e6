package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// judgeAttempts is how often a question is put while the replies cannot be read.
// Faults in transit are retried by the system itself.
const judgeAttempts = 3

type judge struct {
	system *system.Instance
	cache  *verdictCache
	asking singleflight.Group

	basisOnce sync.Once
	basis     string // see basisOf
}

func newJudge(s *set.Set, instance *system.Instance) *judge {
	// A verdict's key holds its whole prompt, so one cache serves every version.
	return &judge{system: instance, cache: newVerdictCache(s, JudgeDigest(instance, set.FirstPrompt))}
}

// JudgeDigest identifies a judge, which may be nil, and the prompts that it gets.
func JudgeDigest(instance *system.Instance, prompt set.JudgePrompt) set.Digest {
	definition := set.Digest("none")
	if instance != nil {
		definition = instance.Definition
	}
	return set.Sum(fmt.Appendf(nil, "%s\nprompt %d", definition, prompt.Version()))
}

// question is a prompt for the judge, and how its reply is read.
type question struct {
	prompt   string
	schema   doc.JSON
	read     func(reply, prompt string) (judgement, bool)
	wanted   string // what a reply that cannot be read lacks
	reminder string // what the judge is then asked for; by default, its wanted
	repeat   int    // which of a case's recorded replies answers it, if the judge is a replay
}

func yesOrNoQuestion(prompt string) question {
	return question{
		prompt: prompt, schema: judgementSchema, read: readJudgement,
		wanted: "yes or no verdict", reminder: `"yes" or "no" as its verdict`,
	}
}

// AskJudge implements condition.Outside.
func (t *trial) AskJudge(statement string, s *condition.Subject) condition.Finding {
	switch {
	case s.Aside: // the question about the answer shows this text too
		return condition.Finding{Status: condition.Unmatched}
	case t.effort < withJudge || t.unredacted || t.stop != nil:
		return condition.Finding{Status: condition.Deferred}
	case t.judge == nil:
		return condition.Found(condition.Waiting, "no judge is set, so a person decides")
	}
	r, err := t.askOnce(yesOrNoQuestion(t.prompt(statement, s)))
	if err != nil {
		return t.interrupted("the judge", err)
	}
	return condition.MatchedIf(r.Holds, r.detail())
}

// askOnce answers from the cache, or else with one call for all who have the same question.
func (t *trial) askOnce(q question) (judgement, error) {
	j := t.judge
	if j.system.Spec.Type == set.Replay {
		// It answers by the case's id, which is no part of the question.
		return t.ask(q, 1)
	}
	_, files, err := t.set.Digests(&set.Case{Drawer: t.c.Drawer, Files: t.c.Files})
	if err != nil {
		return judgement{}, err
	}
	key := set.Sum([]byte(j.basisOf(t.ctx) + string(files) + q.prompt))
	for {
		asked := false
		shared, err, _ := j.asking.Do(string(key), func() (any, error) {
			if r, ok := j.cache.get(key); ok {
				return r, nil
			}
			asked = true
			r, err := t.ask(q, judgeAttempts)
			if err == nil {
				j.cache.put(key, r, t.set.Locks(t.c))
			}
			return r, err
		})
		// Another caller's cancellation is no answer to this one.
		if asked || t.ctx.Err() != nil || !errors.Is(err, context.Canceled) {
			return shared.(judgement), err
		}
	}
}

// basisOf returns all but the question that a verdict depends on. Where that cannot be
// told it is random, so that a verdict is reused within this run alone.
func (j *judge) basisOf(ctx context.Context) string {
	j.basisOnce.Do(func() {
		circumstances, ok := j.system.CacheKey(ctx)
		j.basis = fmt.Sprint(circumstances, " rules ", RulesVersion)
		if !ok {
			j.basis = rand.Text()
		}
	})
	return j.basis
}

func (t *trial) ask(q question, attempts int) (judgement, error) {
	var reply system.Reply
	files := system.NewRequest(t.set, t.c, 0).Files
	text := q.prompt
	for range attempts {
		request := system.InputRequest(doc.Quote(text))
		request.Files, request.CaseID = files, t.c.ID
		request.Schema, request.Repeat = q.schema, q.repeat
		var err error
		reply, err = t.judge.system.Answer(t.ctx, request)
		t.use.Add(JudgeUse{Calls: 1, Cost: reply.Cost, Usage: reply.Usage})
		if err != nil {
			return judgement{}, err
		}
		if reply.Truncated {
			return judgement{}, errors.New("its reply was cut off by the token limit; raise that in its params")
		}
		if reply.Blocked != "" {
			return judgement{}, fmt.Errorf("it would not answer: %s", reply.Blocked)
		}
		// A verdict in an echo of the prompt would be the judged system's own.
		reply.Output = strings.ReplaceAll(reply.Output, q.prompt, "")
		if r, ok := q.read(reply.Output, q.prompt); ok {
			return r, nil
		}
		text = q.prompt + fmt.Sprintf(promptReminder, cmp.Or(q.reminder, "its "+q.wanted))
	}
	return judgement{}, fmt.Errorf("its reply holds no %s: %s", q.wanted, condition.Quote(reply.Output))
}

// Add counts more calls. One call of unknown cost makes the total unknown.
func (u *JudgeUse) Add(more JudgeUse) {
	switch {
	case more.Calls == 0:
		return
	case u.Calls == 0:
		u.Cost = more.Cost
	case more.Cost == nil || u.Cost == nil:
		u.Cost = nil
	default:
		u.Cost = new(*u.Cost + *more.Cost)
	}
	u.Usage = u.Usage.Plus(more.Usage)
	u.Calls += more.Calls
}
