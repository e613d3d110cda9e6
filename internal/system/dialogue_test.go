package system

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

func TestDialogue(t *testing.T) {
	srv := serve(t,
		`{"output":"one","interim_outputs":["wait"],"tool_calls":[{"name":"f","result":1}],"state":{"n":1}}`,
		`{"output":"two","tool_calls":[{"name":"g","args":{"a":2}}],"state":{"n":1}}`)
	c := &set.Case{Input: `"hi"`, Turns: []string{"and?"}, State: `{"n":0}`}
	reply := answer(t, bot(t, "{type: http, url: '%s'}", srv.URL), NewRequest(nil, c, 0))
	text := func() string { return strings.Join(mapped(reply.Dialogue(c), Line.String), " / ") }
	equal(t, "in order", text(), "Before a tool call: wait / Called f, which gave 1 / State changed: n: 0 → 1 / "+
		`Answer 1: one / User: and? / Called g {"a":2} / Output: two`)

	reply.Events = nil
	if !strings.HasSuffix(text(), "The record does not say in which turn each call was made.") {
		t.Errorf("an order is made up: %s", text())
	}
	if lines := (&Reply{Output: "one", State: c.State}).Dialogue(c); lines != nil {
		t.Errorf("one answer is shown as %v", lines)
	}
}

func TestChangesOfState(t *testing.T) {
	for _, c := range []struct {
		before, after doc.JSON
		want          string
	}{
		{`{"a":{"b":1},"c":2}`, `{"c":2,"a":{"b":3}}`, "a.b: 1 → 3"},
		{`{"a":1}`, `{"b":null}`, "a: removed 1\nb: added null"},
		{`{"rows":[1,2,3]}`, `{"rows":[1,3]}`, "rows[1]: removed 2"},
		{`{"a":[1]}`, `{"a":"x"}`, `a: [1] → "x"`},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, ""},
	} {
		got := ""
		for _, event := range changeEvents(c.before, c.after) {
			got += wordChanges(event.Changes)
		}
		equal(t, string(c.after), got, c.want)
	}
}

func TestTheMarkThatEndsAConversation(t *testing.T) {
	for output, parting := range map[string]string{"[done]": "", "**[DONE]**.\n": "", "Thanks! [Done]": "Thanks!"} {
		if message, done := cutDone(output); !done || message != parting {
			t.Errorf("%q gives %q, %v", output, message, done)
		}
	}
	if _, done := cutDone("Is it done?"); done {
		t.Error("a word ended the conversation")
	}
}

func TestAModelThatPlaysTheUserHasTheRolesSwapped(t *testing.T) {
	seen := []set.Message{
		{Role: set.RoleSystem, Content: "the agent's instructions"},
		{Role: set.RoleUser, Content: "hi"},
		{Role: set.RoleAssistant, Content: "<think>the policy</think>Which order?"},
	}
	request := userRequest(&set.SimulatedUser{Goal: "a refund"}, seen, func(text string) string { return text })
	sameJSON(t, request.Messages[1:], `[{"role":"user","content":"Hello. How can I help?"},`+
		`{"role":"assistant","content":"hi"},{"role":"user","content":"Which order?"}]`)
	if text := request.Input.Text(); strings.Contains(text, "instructions") || strings.Contains(text, "policy") {
		t.Errorf("the user is told too much: %s", text)
	}
}
