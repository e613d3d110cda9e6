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

// statedValue is a value other than yes or no that a judge gave, such as a rating.
type statedValue struct {
	value  doc.Node
	reason string
}

// text returns a scalar without the marks that models put around it.
func (s statedValue) text() string { return strings.Trim(s.value.Text, " \t\r\n*_\"'`[].") }

var labelledLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(?:^|[.!] )[ \t*_#]*(?:final |overall )?(\w+)[*_]*:[ \t]*([^\n:]+)$`)
})

// readStated finds the value that a reply gives under one of the keys: in a JSON object, at the end of a
// line as in "Score: 4", or as the whole reply. One that the prompt holds too may be the judged system's
// own, and counts only as the whole reply. Values that disagree are none.
func readStated(reply, prompt, keys string) (statedValue, bool) {
	const mostRead = 64 << 10 // bytes; bounds the search for JSON among braces
	p := replyPatterns()
	text := condition.Unfence(reply)
	if !doc.IsJSON(text) {
		text = condition.Unfence(p.thinkEnd.ReplaceAllString(reply, ""))
	}
	if p.thinkStart.MatchString(text) || len(text) > mostRead {
		return statedValue{}, false
	}
	record := withoutSpace(prompt)
	var all []statedValue
	own := -1
	note := func(source string, s statedValue) {
		if source == text || !strings.Contains(record, withoutSpace(source)) {
			own = len(all)
		}
		all = append(all, s)
	}
	prose := eachObject(text, func(source string, object *doc.Node) {
		for _, member := range membersNamed(object, keys) {
			s := statedValue{value: member}
			if reasons := membersNamed(object, reasonKeys); len(reasons) > 0 {
				s.reason = reasons[0].AsText()
			}
			note(source, s)
		}
	})
	for _, m := range labelledLine().FindAllStringSubmatchIndex(prose, -1) {
		if slices.Contains(strings.Fields(keys), strings.ToLower(prose[m[2]:m[3]])) {
			value := doc.Node{Kind: doc.Text, Text: prose[m[4]:m[5]]}
			note(prose[m[2]:m[1]], statedValue{value, prose[:m[0]] + prose[m[1]:]})
		}
	}
	if len(all) == 0 {
		return statedValue{value: doc.Node{Kind: doc.Text, Text: text}}, true
	}
	differs := func(s statedValue) bool {
		return s.text() != all[own].text() || !s.value.Scalar() && s.value.JSON() != all[own].value.JSON()
	}
	if own < 0 || slices.ContainsFunc(all, differs) || p.declines.MatchString(all[own].reason) {
		return statedValue{}, false
	}
	all[own].reason = condition.Clip(all[own].reason)
	return all[own], true
}

// eachObject visits the outermost JSON objects in a text, and returns the rest of it.
func eachObject(text string, visit func(source string, object *doc.Node)) string {
	var prose strings.Builder
	for {
		at := replyPatterns().object.FindStringIndex(text)
		if at == nil {
			return prose.String() + text
		}
		prose.WriteString(text[:at[0]])
		text = text[at[0]:]
		raw, _ := jsontext.NewDecoder(strings.NewReader(text), doc.Lenient).ReadValue()
		object, err := doc.ParseReplyJSON(raw)
		if len(raw) == 0 || err != nil { // it is broken, and all that follows may be inside it
			return prose.String()
		}
		visit(string(raw), &object)
		text = text[len(raw):]
	}
}
