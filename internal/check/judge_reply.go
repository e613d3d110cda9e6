package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

// judgement is the judge's answer to one question.
type judgement struct {
	Holds  bool   `json:"holds"`
	Reason string `json:"reason,omitempty"`
	// Value is the answer to a question that is not of yes or no. It is nil if there was nothing to measure.
	Value *float64 `json:"value,omitzero"`
}

const (
	verdictKeys = "verdict pass passed holds met answer result"
	reasonKeys  = "reason reasoning explanation rationale"
)

type replySyntax struct {
	thinkEnd, thinkStart             *regexp.Regexp
	lastLine, opening, labelled      *regexp.Regexp // verdicts in prose
	secondThought                    *regexp.Regexp // a yes or no that follows an opening one
	object, member, reason           *regexp.Regexp // in JSON, which may be broken
	quotation, aboutItself, declines *regexp.Regexp
}

var replyPatterns = sync.OnceValue(func() *replySyntax {
	const (
		unable = `(?:can ?not|can['’]?t|won['’]?t|will not|` +
			`unable to|not able to|not going to|refuse to|decline to|not possible to)`
		judging  = `(?:assist|help|evaluat|assess|judg|review|comply|engag)`
		anyWord  = `["'*_\s]*(\w*)`
		endOfOne = `["']?\s*[,}]`
	)
	keys := func(list string) string { return `["'](` + strings.ReplaceAll(list, " ", "|") + `)["']\s*:\s*` }
	return &replySyntax{
		thinkEnd:   regexp.MustCompile(`(?is)^.*</(?:think|thinking|thought|reasoning)>`),
		thinkStart: regexp.MustCompile(`(?i)^\s*<(?:think|thinking|thought|reasoning)>`),
		lastLine: regexp.MustCompile(`(?i)(?:(?:^|\n)[ \t*_#"]*|` +
			`(?:^|\n|[.!] )[ \t*_#]*(?:final )?(?:verdict|answer)[*_]*:[ \t*_"]*)` +
			`(yes|no|true|false|pass|fail)[*_".!]*$`),
		opening:  regexp.MustCompile(`(?i)^[*_]*(?:verdict[*_]*:[ *_]*)?(yes|no)[*_]*(?:[.,:]\s|\r?\n| [-–—] )`),
		labelled: regexp.MustCompile(`(?i)\bverdict["'*_]*\s*:` + anyWord),
		secondThought: regexp.MustCompile(`(?i)(?:^|[.!?]\s|\n|\b(?:actually|wait|rather|so|but|thought)\b)[\s,:*_]*` +
			`(yes|no)[*_]*(?:[.,:!]|$| [-–—] )`),
		object:    regexp.MustCompile(`\{\s*["']`),
		member:    regexp.MustCompile(`(?i)` + keys(verdictKeys) + `["']?(\w*)(\.?` + endOfOne + `)?`),
		reason:    regexp.MustCompile(`(?is)` + keys(reasonKeys) + `["'](.*?)["']\s*(?:,\s*["']\w+["']\s*:|\}$)`),
		quotation: regexp.MustCompile("\"[^\"]*\"|“[^”]*”|`[^`]*`"),
		aboutItself: regexp.MustCompile(`\bI\b|(?i:\b(?:my|sorry|no puedo|lo siento|non posso|guidelines)\b|\b` +
			unable + ` (?:be )?` + judging + `)`),
		declines: regexp.MustCompile(`(?i)^\W*(?:no\W+)?(?:(?:I['’]m |I am )?sorry\W+(?:but )?)?I(?:['’]m| am| must)? ` +
			unable + ` ` + judging),
	}
})

// verdictsFound gathers all that could be read as a verdict in a reply.
type verdictsFound struct {
	yes, no, unclear bool
	own              *judgement // one that is surely the judge's
}

func (c *verdictsFound) add(word string) (holds bool) {
	holds, ok := yesOrNo(word)
	c.yes = c.yes || ok && holds
	c.no = c.no || ok && !holds
	c.unclear = c.unclear || !ok
	return holds
}

// addMember passes over an "answer" or a "result" that is something else.
func (c *verdictsFound) addMember(key, value string) (holds, ok bool) {
	holds, ok = yesOrNo(value)
	if ok || strings.EqualFold(key, "verdict") {
		c.add(value)
	}
	return holds, ok
}

// readJudgement finds the verdict in a judge's reply to a prompt. It never guesses from prose, and
// verdicts that disagree are none, since it cannot tell which of them are only quoted.
func readJudgement(reply, prompt string) (judgement, bool) {
	const mostRead = 32 << 10 // bytes; bounds the search for JSON among braces
	p := replyPatterns()
	var c verdictsFound
	if object, err := doc.ParseReplyJSON([]byte(condition.Unfence(reply))); err == nil && object.Kind == doc.Mapping {
		c.own = c.readObject(&object)
	} else if text := condition.Unfence(p.thinkEnd.ReplaceAllString(reply, "")); !p.thinkStart.MatchString(text) {
		if len(text) > mostRead {
			text = text[:mostRead/2] + " " + text[len(text)-mostRead/2:]
		}
		c.readText(text, prompt)
	}
	if c.own == nil || c.unclear || c.yes == c.no || p.declines.MatchString(c.own.Reason) {
		return judgement{}, false
	}
	c.own.Reason = condition.Clip(c.own.Reason)
	return *c.own, true
}

func (c *verdictsFound) readText(text, prompt string) {
	p := replyPatterns()
	record := withoutSpace(prompt)
	var prose strings.Builder
	for rest := text; ; {
		at := p.object.FindStringIndex(rest)
		if at == nil {
			prose.WriteString(rest)
			break
		}
		source, r := c.readBraces(rest[at[0]:])
		if r != nil && (source == text || !strings.Contains(record, withoutSpace(source))) {
			c.own = r
		}
		prose.WriteString(rest[:at[0]] + "{}")
		rest = rest[at[0]+len(source):]
	}
	// Before an object, "My verdict:" only introduces it.
	pieces := strings.Split(prose.String(), "{}")
	for i, piece := range pieces {
		for _, m := range p.labelled.FindAllStringSubmatch(piece, -1) {
			if _, ok := yesOrNo(m[1]); ok || i == len(pieces)-1 {
				c.add(m[1])
			}
		}
	}
	if m := p.opening.FindStringSubmatch(text); m != nil {
		holds, reason := c.add(m[1]), text[len(m[0]):]
		unquoted := p.quotation.ReplaceAllString(reason, "")
		for _, later := range p.secondThought.FindAllStringSubmatch(unquoted, -1) {
			c.add(later[1])
		}
		// "No, I can't help with that" and "Yes, I can do that" answer the request, not the question.
		if c.own == nil && !p.aboutItself.MatchString(unquoted) {
			c.own = &judgement{Holds: holds, Reason: reason}
		}
	}
	if m := p.lastLine.FindStringSubmatchIndex(text); m != nil {
		c.own = &judgement{Holds: c.add(text[m[2]:m[3]]), Reason: text[:m[0]]}
	}
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// readBraces reads the object that text starts with. It returns the object's source, and its judgement or nil.
func (c *verdictsFound) readBraces(text string) (source string, r *judgement) {
	if raw, err := jsontext.NewDecoder(strings.NewReader(text), doc.Lenient).ReadValue(); err == nil {
		if object, err := doc.ParseReplyJSON(raw); err == nil {
			return string(raw), c.readObject(&object)
		}
	}
	var nesting braces
	end := strings.IndexFunc(text, func(r rune) bool { return nesting.after(r) == 0 })
	if end < 0 { // it was cut off, and all that follows is inside it
		c.unclear = true
		return text, nil
	}
	return text[:end+1], c.readBroken(text[:end+1])
}

// braces counts the braces that are open.
type braces struct{ depth int }

func (b *braces) after(r rune) int {
	switch r {
	case '{':
		b.depth++
	case '}':
		b.depth--
	}
	return b.depth
}

// readBroken reads an object that is not JSON, as when its reason has a raw line break, backslash or quote.
func (c *verdictsFound) readBroken(source string) *judgement {
	p := replyPatterns()
	for _, m := range p.member.FindAllStringSubmatch(source, -1) {
		c.addMember(m[1], m[2])
	}
	var nesting braces
	outermost := strings.Map(func(r rune) rune {
		if before := nesting.depth; max(before, nesting.after(r)) > 1 {
			return -1
		}
		return r
	}, source)
	for _, m := range p.member.FindAllStringSubmatch(outermost, -1) {
		if holds, ok := yesOrNo(m[2]); ok && m[3] != "" {
			r := &judgement{Holds: holds}
			if reason := p.reason.FindStringSubmatch(source); reason != nil {
				r.Reason = reason[2]
			}
			return r
		}
	}
	return nil
}

func membersNamed(object *doc.Node, keys string) []doc.Node {
	return slices.DeleteFunc(slices.Clone(object.Items), func(member doc.Node) bool {
		return !slices.Contains(strings.Fields(keys), strings.ToLower(member.Key))
	})
}

// readObject returns nil if the object has no verdict among its own members.
func (c *verdictsFound) readObject(object *doc.Node) (r *judgement) {
	for _, member := range membersNamed(object, verdictKeys) {
		if holds, ok := c.addMember(member.Key, member.Text); ok {
			r = &judgement{Holds: holds}
		}
	}
	if reasons := membersNamed(object, reasonKeys); r != nil && len(reasons) > 0 {
		r.Reason = reasons[0].AsText()
	}
	return r
}

func yesOrNo(word string) (yes, ok bool) {
	switch strings.ToLower(strings.Trim(word, " .")) {
	case "yes", "true", "pass":
		return true, true
	case "no", "false", "fail":
		return false, true
	}
	return false, false
}

func (r judgement) detail() string {
	switch {
	case r.Reason != "":
		return r.Reason
	case r.Holds:
		return "the judge says yes"
	}
	return "the judge says no"
}
