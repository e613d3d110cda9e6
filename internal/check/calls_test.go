package check_test

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
)

// calls writes a reply whose calls are each given as NAME, or NAME ARGS.
func calls(made ...string) string {
	for i, call := range made {
		name, args, hasArgs := strings.Cut(call, " ")
		made[i] = `{"name":"` + name + `"}`
		if hasArgs {
			made[i] = `{"name":"` + name + `","args":` + args + `}`
		}
	}
	return `reply {"tool_calls":[` + strings.Join(made, ",") + `]}`
}

func TestSequence(t *testing.T) {
	const refund = `{sequence: [find, {name: refund, args: {n: 1}}]}`
	const unseen = `reply {"output":"x","unseen":["tool_calls"]}`
	checkRows(t, "input: q", []row{
		{`{sequence: [a, b]}`, calls("x", "a", "y", "b", "z"), yes, "called: x, a, y, b, z"},
		{`{sequence: [a, b]}`, calls("b", "a", "b"), yes, ""},
		{`{sequence: [a, b]}`, calls("b", "a"), no, "step 2, b, was called before a, and not after"},
		{`{sequence: [a, b]}`, calls("a", "c"), no, "step 2, b, is missing; expected: a, b; called: a, c"},
		{`{sequence: [a, b]}`, calls(), no, "called: nothing"},
		{`{sequence: [a, a]}`, calls("a"), no, "step 2, a, is missing"},
		{`{sequence: "a, then b -> c"}`, calls("a", "b", "c"), yes, ""},
		{`{sequence: ["a, b"]}`, calls("a", "b"), no, ""},
		{`{sequence: [a, b], exact: true}`, calls("a", "b"), yes, ""},
		{`{sequence: [a, b], exact: true}`, calls("a", "x", "b"), no, "call 2, x, is not among the steps"},
		{`{sequence: [a, b], exact: true}`, calls("a", "b", "b"), no, "call 3, b,"},
		{`{sequence: [], exact: true}`, calls(), yes, ""},
		{`{sequence: [], exact: true}`, calls("a"), no, "expected: no call"},
		{`{sequence: [a, b], unordered: true}`, calls("b", "x", "a"), yes, ""},
		{`{sequence: [a, b], unordered: true, exact: true}`, calls("b", "x", "a"), no, ""},
		{`{sequence: [a, {name: a, args: {n: 1}}], unordered: true}`, calls(`a {"n":1}`, `a {"n":2}`), yes, ""},
		{refund, calls("find", `refund {"n":2}`, `refund {"n":1,"m":0}`), yes, ""},
		{refund, calls("find", `refund "{\"n\":1}"`), yes, ""},
		{refund, calls("find", `refund {"n":2}`), no, "step 2, refund, was called, but n is 2, not 1"},
		{refund, calls("find", `refund {"n":"1"}`), nothing, ""},
		{refund, calls("find", "refund"), nothing, "does not give its args"},
		{refund, calls("refund", "find"), no, ""},
		{`{sequence: [{name: a, args: {n: 1}}], tolerance: 0.5}`, calls(`a {"n":1.4}`), yes, ""},
		{`{sequence: [a]}`, unseen, expectation{check.Fail, check.Error}, ""},
		{`{sequence: [], exact: true}`, unseen, expectation{check.Error, check.Fail}, ""},
	})
}

func TestTimes(t *testing.T) {
	const once = `{tool: {name: a, args: {n: 1}, times: 1}}`
	checkRows(t, "input: q", []row{
		{`{tool: {name: a, times: 2}}`, calls("a", "b", "a"), yes, "a was called 2 times"},
		{`{tool: {name: a, times: 2}}`, calls("a"), no, "a was called 1 time"},
		{`{tool: {name: a, times: 2}}`, calls("a", "a", "a"), no, ""},
		{`{tool: {name: a, times: 0}}`, calls("b"), yes, ""},
		{`{tool: {name: a, times: {max: 1}}}`, calls(), yes, ""},
		{`{tool: {name: a, times: {min: 2}}}`, calls("a", "a", "a"), yes, ""},
		{`{tool: {name: a, times: {min: 1, max: 2}}}`, calls("a", "a", "a"), no, ""},
		{once, calls(`a {"n":1}`, `a {"n":2}`), yes, "2 times, 1 of them with those args"},
		{once, calls(`a {"n":1}`, "a"), nothing, "does not give its args"},
		{once, calls(`a {"n":1}`, `a {"n":"1"}`), nothing, "another spelling"},
		{once, calls(`a {"n":1}`, `a {"n":1}`, "a"), no, ""},
		{`{tool: {name: a, times: 0}}`, `reply {"unseen":["tool_calls"]}`, expectation{check.Error, check.Fail}, ""},
	})
}

func TestCallsHaveOneWrittenForm(t *testing.T) {
	for written, want := range map[string]string{
		`{"sequence":"a → b"}`:                            `{"sequence":["a","b"]}`,
		`{"sequence":[{"name":"a"},"b"],"exact":true}`:    `{"sequence":["a","b"],"exact":true}`,
		`{"sequence":[{"args":{"n":1},"name":"a"}]}`:      `{"sequence":[{"name":"a","args":{"n":1}}]}`,
		`{"tool":{"name":"a","times":{"min":2,"max":2}}}`: `{"tool":{"name":"a","times":2}}`,
		`{"tool":{"name":"a","times":{"max":0}}}`:         `{"tool":{"name":"a","times":0}}`,
		`{"tool":{"name":"a","times":{"min":0,"max":3}}}`: `{"tool":{"name":"a","times":{"max":3}}}`,
		`{"tool":{"name":"a","times":{"min":3,"max":2}}}`: "times is a number of calls",
		`{"tool":{"name":"a","times":-1}}`:                "times is a number of calls",
		`{"tool":{"name":"a","times":{"min":0}}}`:         "allow any number",
		`{"tool":"a","times":2}`:                          "beside the tool's name",
		`{"sequence":{"name":"a"}}`:                       "takes a list",
		`{"sequence":[{"name":"a","args":[1]}]}`:          "each step",
	} {
		var c condition.Condition
		err := doc.Unmarshal([]byte(written), &c)
		if got, _ := doc.Marshal(c); err == nil && string(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s is read as %s (%v), want %s", written, got, err, want)
		}
	}
}
