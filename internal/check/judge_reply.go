package check

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
)

// ruling is the judge's answer to one question.
type ruling struct {
	Holds  bool   `json:"holds"`
	Reason string `json:"reason,omitempty"`
}

const (
	verdictKeys = "verdict pass passed holds met answer result"
	reasonKeys  = "reason reasoning explanation rationale"
)

type replySyntax struct{ thinkEnd, thinkStart, lastLine, opening, verdictKey *regexp.Regexp }

var replyPatterns = sync.OnceValue(func() *replySyntax {
	return &replySyntax{
		thinkEnd:   regexp.MustCompile(`(?is)^.*</(?:think|thinking|thought|reasoning)>`),
		thinkStart: regexp.MustCompile(`(?i)^\s*<(?:think|thinking|thought|reasoning)>`),
		lastLine:   regexp.MustCompile(`(?i)(?:(?:^|\n)[ \t*_#"]*|(?:^|\n|[.!] )[ \t*_#]*(?:final )?(?:verdict|answer)[*_]*:[ \t*_"]*)(yes|no|true|false|pass|fail)[*_".!]*$`),
		opening:    regexp.MustCompile(`(?i)^[*_]*(?:verdict[*_]*:[ *_]*)?(yes|no)[*_]*(?:[.,:]\s|\r?\n| [-–—] )`),
		verdictKey: regexp.MustCompile(`(?i)\bverdict["'*]*\s*:|["'](?:` + strings.ReplaceAll(verdictKeys, " ", "|") + `)["']\s*:`),
	}
})

// readRuling finds the final verdict in a judge's reply. It never guesses from prose.
func readRuling(reply string) (ruling, bool) {
	const mostRead = 32 << 10 // bytes; bounds the search for JSON among braces
	if object, err := parse(doc.JSON(unfence(reply))); err == nil && object.Kind == doc.Mapping {
		return rulingOf(object)
	}
	p := replyPatterns()
	text := unfence(p.thinkEnd.ReplaceAllString(reply, ""))
	if p.thinkStart.MatchString(text) {
		return ruling{}, false
	}
	tail := text[max(0, len(text)-mostRead):]
	if m := p.lastLine.FindStringSubmatchIndex(tail); m != nil {
		holds, _ := yesOrNo(tail[m[2]:m[3]])
		return ruling{holds, phrase.Clip(tail[:m[0]], detailLength)}, true
	}
	if object, after := lastVerdictObject(tail); object != nil {
		// A verdict further on means that this one was only quoted, as inside broken JSON.
		r, ok := rulingOf(object)
		return r, ok && !p.verdictKey.MatchString(after)
	}
	if m := p.opening.FindStringSubmatch(text); m != nil && !p.verdictKey.MatchString(text[len(m[0]):]) {
		holds, _ := yesOrNo(m[1])
		return ruling{holds, phrase.Clip(text[len(m[0]):], detailLength)}, true
	}
	return ruling{}, false
}

// lastVerdictObject returns the last JSON object that has a key for a verdict and is
// inside no other, and the text after it.
func lastVerdictObject(text string) (last *doc.Node, after string) {
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return last, after
		}
		var raw json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&raw) != nil {
			text = text[start+1:]
			// An object that is never closed was cut off, and all that follows is inside it.
			if strings.HasPrefix(strings.TrimSpace(text), `"`) && strings.Count(text, "{") >= strings.Count(text, "}") {
				return nil, ""
			}
			continue
		}
		text = text[start+len(raw):]
		if object, err := parse(doc.JSON(raw)); err != nil {
			last = nil
		} else if len(membersNamed(object, verdictKeys)) > 0 {
			last, after = object, text
		}
	}
}

func membersNamed(object *doc.Node, keys string) []doc.Node {
	return slices.DeleteFunc(slices.Clone(object.Items), func(member doc.Node) bool {
		return !slices.Contains(strings.Fields(keys), strings.ToLower(member.Key))
	})
}

// rulingOf reads an object whose verdicts, if it has several, agree.
func rulingOf(object *doc.Node) (r ruling, ok bool) {
	for _, member := range membersNamed(object, verdictKeys) {
		holds, readable := yesOrNo(member.Text)
		switch {
		case readable && ok && holds != r.Holds, !readable && strings.EqualFold(member.Key, "verdict"):
			return ruling{}, false
		case readable:
			r.Holds, ok = holds, true
		}
	}
	if reasons := membersNamed(object, reasonKeys); len(reasons) > 0 && reasons[0].Kind != doc.Null {
		r.Reason = phrase.Clip(reasons[0].JSON().Text(), detailLength)
	}
	return r, ok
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

func (r ruling) detail() string {
	switch {
	case r.Reason != "":
		return r.Reason
	case r.Holds:
		return "the judge says yes"
	}
	return "the judge says no"
}
