package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

const (
	ratingOpening = `You are rating what an AI system did.

` + promptRecord
	ratingClosing = `Go by the record alone, and give no credit for length, confidence or style unless the question asks.

Reply with one JSON object and nothing else, with the reason first:
{"reason": <one or two sentences that point to the evidence>, "score": <a number from %s>}`
	ratingSchema = `{"type":"object","properties":{"reason":{"type":"string"},"score":{"type":"number"}},` +
		`"required":["reason","score"],"additionalProperties":false}`
)

// rate has the judge rate an answer on the score's scale.
func (t *trial) rate(s set.Score, answer *condition.Subject) Score {
	var b strings.Builder
	b.WriteString(t.record(ratingOpening, answer))
	fmt.Fprintf(&b, "The question:\n%s\n\nRate on a scale from %s.\n", s.Judge, s.Scale())
	for _, level := range s.Levels {
		fmt.Fprintf(&b, "%s means: %s\n", level.Name, level.Value)
	}
	fmt.Fprintf(&b, "\n"+ratingClosing, s.Scale())
	return t.askForScore(question{
		prompt: b.String(), schema: ratingSchema, wanted: "score from " + s.Scale().String(),
		read: func(reply, prompt string) (judgement, bool) { return readRating(reply, prompt, s.Scale()) },
	})
}

func (t *trial) askForScore(q question) Score {
	r, err := t.askOnce(q)
	if err != nil {
		return unscored("%s", t.interrupted("the judge", err).Detail)
	}
	return Score{Value: r.Value, Detail: r.Reason}
}

var ratingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(-?\d+(?:\.\d+)?)(?:\s*(?:/|out of)\s*(\d+(?:\.\d+)?))?$`)
})

// readRating takes "4" and "4/5", but nothing off the scale, or out of another top than the scale's.
func readRating(reply, prompt string, scale stats.Scale) (judgement, bool) {
	stated, ok := readStated(reply, prompt, "score rating")
	m := ratingPattern().FindStringSubmatch(stated.text())
	if !ok || m == nil {
		return judgement{}, false
	}
	value, _ := strconv.ParseFloat(m[1], 64)
	top, _ := strconv.ParseFloat(m[2], 64)
	return judgement{Value: &value, Reason: stated.reason}, scale.Holds(value) && (m[2] == "" || top == scale.High)
}

const (
	faithfulnessOpening = `You are checking whether an AI system's answer keeps to the passages that it retrieved.

` + promptRecord
	faithfulnessClosing = `List every claim of fact that the output makes, each as one short sentence. Greetings, ` +
		`questions, and saying that it does not know are no claims. A claim is supported only if the retrieved passages ` +
		`state it or it follows from them directly. What you know yourself does not count.

Reply with one JSON object and nothing else:
{"claims": [{"claim": <the claim>, "supported": <true or false>}]}`
	faithfulnessSchema = `{"type":"object","properties":{"claims":{"type":"array","items":{"type":"object",` +
		`"properties":{"claim":{"type":"string"},"supported":{"type":"boolean"}},"required":["claim","supported"],` +
		`"additionalProperties":false}}},"required":["claims"],"additionalProperties":false}`
)

// faithfulness has the judge find the share of an answer's claims that the retrieved passages support.
func (t *trial) faithfulness(answer *condition.Subject) Score {
	sections := requestSections(t.c, answer.Turn)
	passages := 0
	for _, passage := range t.reply.Context {
		if strings.TrimSpace(passage.Text) != "" {
			sections = append(sections, section{"retrieved-passage", named("id", passage.ID), passage.Text})
			passages++
		}
	}
	if passages == 0 && len(t.reply.Context) > 0 {
		return unscored("the retrieved passages have no text to check the answer against")
	}
	prompt := withSections(faithfulnessOpening, append(sections, section{tag: "output", text: answer.Text})) +
		phrase.If(passages == 0, "The system retrieved no passage.\n\n") + faithfulnessClosing
	return t.askForScore(question{prompt: prompt, schema: faithfulnessSchema, wanted: "list of claims", read: readClaims})
}

func readClaims(reply, prompt string) (judgement, bool) {
	stated, ok := readStated(reply, prompt, "claims")
	if !ok || stated.value.Kind != doc.List {
		return judgement{}, false
	}
	claims := stated.value.Items
	if len(claims) == 0 {
		return judgement{Reason: "the answer makes no claim"}, true
	}
	var unsupported []string
	for i := range claims {
		verdicts, texts := membersNamed(&claims[i], "supported"), membersNamed(&claims[i], "claim")
		if len(verdicts) != 1 || len(texts) != 1 {
			return judgement{}, false
		}
		supported, ok := yesOrNo(verdicts[0].Text)
		if !ok {
			return judgement{}, false
		}
		if !supported {
			unsupported = append(unsupported, condition.Quote(texts[0].AsText()))
		}
	}
	supported := len(claims) - len(unsupported)
	reason := fmt.Sprintf("%d of %s supported", supported, phrase.Count(len(claims), "claim"))
	reason += phrase.If(len(unsupported) > 0, "; not "+phrase.List(unsupported, 3))
	return judgement{Value: new(float64(supported) / float64(len(claims))), Reason: condition.Clip(reason)}, true
}
