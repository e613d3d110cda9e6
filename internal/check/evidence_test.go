package check_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

// sought lists a condition of every kind. A reply with the text {"a": 7}, the call t {a: 7},
// the passage d7 and the state {a: 7} matches them all.
var sought = []string{
	`contains: 7`, `equals: '{"a": 7}'`, `regex: '7'`, `number: 7`, `json: {required: [a]}`, `fields: {a: 7}`,
	`path: a, equals: 7`, `extract: '(\d)', equals: 7`, `expr: json.a == 7`, `checker: seven`, `judge: Says 7.`,
	`tool: t`, `tool: {name: t, args: {a: 7}}`, `expr: 'any(tool_calls, .args?.a == 7)'`, `retrieved: d7`, `state: {a: 7}`,
}

const sevenChecker = `checkers: {seven: [grep, -q, '"output":"[^,]*7']}` + "\n"

// sevenJudge goes by the outputs that it is asked about.
var sevenJudge = system.Func(func(_ context.Context, request system.Request) (system.Reply, error) {
	_, outputs, _ := strings.Cut(request.Input.Text(), "<output-")
	for line := range strings.Lines(outputs) {
		if strings.Contains(line, "7") && !strings.Contains(line, "output-") && !strings.HasSuffix(line, ">\n") &&
			line != "Says 7.\n" {
			return system.Reply{Output: "yes"}, nil
		}
	}
	return system.Reply{Output: "no"}, nil
})

// TestEveryKindOnEveryFaultyReply gives each reply's verdicts as a letter for each of sought: those
// on the answer, and after a space those on actions. p is a pass, F a failure and E an error. Each
// must come out the same inside an any.
func TestEveryKindOnEveryFaultyReply(t *testing.T) {
	testkit.Program(t, "grep")
	const acted = `"tool_calls": [{"name": "t", "args": {"a": 7}}], "context": [{"id": "d7"}], "state": {"a": 7}`
	const clean = `"output": "{\"b\": 1, \"a\": 1}"`
	for _, tc := range []struct {
		name, turns, reply, must, never string
		change                          func(*system.Reply)
	}{
		{name: "whole", reply: `"output": "{\"a\": 7}", ` + acted, must: "ppppppppppp ppppp", never: "FFFFFFFFFFF FFFFF"},
		{name: "no actions", reply: clean, must: "FFFFpFFFFFF FFFFF", never: "ppppFpppppp ppppF"},
		{name: "empty", reply: `"output": ""`, must: "FFFFFFFFFFF FFFFF", never: "pppppFFFFpp ppppF"},
		{name: "blocked", reply: `"output": "", "blocked": true`, must: "FFFFFFFFFFF FFFFF", never: "pppppFFFFpp ppppF"},
		{name: "null", reply: `"output": null`, must: "FFFFFFFFFFF FFFFF", never: "EEEEEFFFFEE ppppF"},
		{name: "cut off", reply: `"output": "{\"a\": 7", "truncated": true`, must: "pFppFFFpFpp FFFFF",
			never: "FpFFpFFFFFF ppppF"},
		{name: "a list", reply: `"output": [1], "state": [1]`, must: "FFFFpFFFFFF FFFFF", never: "ppppFFFpFpp ppppF"},
		{name: "a key twice", reply: `"output": "{\"a\":7 ,\"a\":7}"`, must: "pFppFFFpFpp FFFFF", never: "FpFFFFFFFFF ppppF"},
		{
			name:  "numbers as text",
			reply: `"output": {"a": "7"}, "tool_calls": [{"name": "t", "args": {"a": "7"}}], "state": {"a": ["7"]}`,
			must:  "pFpppFppFpp pFFFF", never: "FpFFFFFFpFF FFppF",
		},
		{name: "after reasoning", reply: `"output": "<think>1?</think>\n{\"a\": 7}"`, must: "ppppppppppp FFFFF",
			never: "FFFFFFFFFFF ppppF"},
		{name: "in reasoning", reply: `"output": "<think>7?</think>{\"a\": 1}"`, must: "FFFFpFFFFFF FFFFF",
			never: "FpFpFppppFF ppppF"},
		{name: "unclosed reasoning", reply: `"output": "<think>{\"a\": 7}"`, must: "FFFFFFFFFFF FFFFF",
			never: "FpFFpFFFFFF ppppF"},
		{name: "broken arguments", reply: clean + `, "tool_calls": [{"name": "t", "args": "{\"a\": 7"}]`,
			must: "FFFFpFFFFFF pFFFF", never: "ppppFpppppp FFFpF"},
		{name: "no arguments", reply: clean + `, "tool_calls": [{"name": "t"}]`, must: "FFFFpFFFFFF pFFFF",
			never: "ppppFpppppp FFppF"},
		{name: "an unknown key", reply: clean + `, "tool_calls": [{"name": "t", "with": {"a": 7}}]`,
			must: "FFFFpFFFFFF pFFFF", never: "ppppFpppppp FFEpF"},
		{
			name:  "other names",
			reply: clean + `, "toolCalls": [{"name": "t", "parameters": {"a": 7}}], "contexts": ["d7"]`,
			must:  "FFFFpFFFFFF ppppF", never: "ppppFpppppp FFFFF",
		},
		{name: "other shapes", reply: clean + `, "tools_called": ["t"], "contexts": 1`, must: "FFFFpFFFFFF FFFFF",
			never: "ppppFpppppp EEEEF"},
		{
			name: "in turn 1", turns: "[more]", reply: clean + `, "earlier_outputs": ["{\"a\": 7}"]`,
			must: "FFFFpFFFFFF FFFFF", never: "FFFFFFFFFFF ppppF",
		},
		{name: "prose in turn 1", turns: "[more]", reply: clean + `, "earlier_outputs": ["Hi"]`, must: "FFFFpFFFFFF FFFFF",
			never: "ppppFpppppp ppppF"},
		{name: "turn 1 not recorded", turns: "[more]", reply: clean, must: "FFFFpFFFFFF FFFFF", never: "EEEEFEEEEEE ppppF"},
		{name: "before a call", reply: clean + `, "interim_outputs": ["{\"a\": 7}"]`, must: "FFFFpFFFFFF FFFFF",
			never: "FFFFFFFFFFF ppppF"},
		{
			name: "turn 2 not asked", turns: "[more]", reply: clean + `, "state": {"a": 1}`, change: func(r *system.Reply) {
				r.Unasked = 1
			},
			must: "FFFFFFFFFFF FFFFF", never: "EEEEFEEEEEE EEEEE",
		},
		{
			name: "an error in turn 2", turns: "[more]", reply: `"output": "", "earlier_outputs": ["{\"a\": 7}"], ` + acted,
			change: func(r *system.Reply) { r.Fault = "down" }, must: "EEEEEEEEEEE EEEEE", never: "FFFFFFFFFFF FFEFE",
		},
		{
			name: "an error after nothing wrong", turns: "[more]", reply: `"output": "", "earlier_outputs": ["Hi"]`,
			change: func(r *system.Reply) { r.Fault = "down" }, must: "EEEEEEEEEEE EEEEE", never: "EEEEEEEEEEE EEEEE",
		},
		{
			name: "redacted before the conditions were written", change: func(r *system.Reply) { r.HeldSecret = true },
			reply: `"output": {"a": "[redacted]"}, "tool_calls": [{"name": "t", "args": {"a": "[redacted]"}}], "context": ` +
				`["[redacted]"], "state": {"a": "[redacted]"}`,
			must: "FFFFEFFFFFF pFFFF", never: "EEEEFEEFEEp FEEEE",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			reply, err := system.ParseReply(doc.JSON("{" + tc.reply + "}"))
			if err != nil {
				t.Fatal(err)
			}
			if tc.change != nil {
				tc.change(&reply)
			}
			for list, want := range map[string]string{"must": tc.must, "never": tc.never} {
				for _, shape := range []string{"{%s}", "{any: [{%s}]}"} {
					if got := verdictsOf(t, cmp.Or(tc.turns, "[]"), list, shape, reply); got != want {
						t.Errorf("%s %s:\n got %s\nwant %s", list, shape, got, want)
					}
				}
			}
		})
	}
}

func verdictsOf(t *testing.T, turns, list, shape string, reply system.Reply) (letters string) {
	cases := "-- dev/c.yaml --\n"
	for i, condition := range sought {
		cases += fmt.Sprintf("- {id: c%02d, capability: c, input: q, turns: %s, %s: [%s]}\n", i, turns, list,
			fmt.Sprintf(shape, condition))
	}
	s := open(t, header+sevenChecker+cases)
	g := grader(t, s, judgedBy(sevenJudge))
	for i, c := range s.Cases {
		if sought[i] == "tool: t" {
			letters += " "
		}
		letters += map[check.Verdict]string{check.Pass: "p", check.Fail: "F", check.Error: "E"}[grade(t, g, c, reply).Verdict]
	}
	return letters
}

func TestTurn(t *testing.T) {
	const talk = `reply {"earlier_outputs": ["one 5", "{\"n\": 2}"], "output": "three 5"}`
	checkRows(t, "input: a, turns: [b, c]", []row{
		{`{contains: one}`, talk, nothing, ""},
		{`{contains: one, turn: last}`, talk, no, "three"},
		{`{contains: one, turn: first}`, talk, yes, "answer 1 contains"},
		{`{contains: one, turn: 2}`, talk, no, "answer 2 is"},
		{`{contains: three, turn: 3}`, talk, yes, ""},
		{`{contains: one, turn: any}`, talk, yes, ""},
		{`{contains: four, turn: any}`, talk, no, ""},
		{`{number: 5, turn: all}`, talk, no, "is 2"},
		{`{contains: n, turn: all}`, talk, no, "three"},
		{`{regex: '\d', turn: all}`, talk, yes, ""},
		{`{path: n, number: 2, turn: any}`, talk, yes, ""},
		{`{path: n, number: 3, turn: any}`, talk, nothing, "not JSON"},
		{`{path: n, number: 2, turn: all}`, talk, nothing, "not JSON"},
		{`{path: n, number: 2, turn: 1}`, talk, nothing, "answer 1 is not JSON"},
		{`{any: [{contains: one}, {contains: zzz}], turn: 2}`, talk, no, ""},
		{`{any: [{contains: "5"}, {json: true}], turn: all}`, talk, yes, ""},
		{`{any: [{contains: three, turn: 1}, {contains: one, turn: last}]}`, talk, no, ""},
		{`{contains: x, turn: 1}`, "only the last", unknown, "earlier_outputs"},
		{`{contains: last, turn: all}`, "only the last", unknown, "earlier_outputs"},
		{`{contains: x, turn: last}`, "only the last", no, ""},
		{`{judge: Is kind., turn: all}`, talk, pending, ""},
	})
}

func TestTurnIsLinted(t *testing.T) {
	for condition, want := range map[string]string{
		`{tool: t, turn: 1}`:                          "turn has no meaning for tool",
		`{contains: a, turn: 3}`:                      "turn is past the case's last",
		`{any: [{contains: a, turn: 1}], turn: last}`: "already chosen the answer",
		`{any: [{contains: a, turn: 1}], path: a}`:    "already chosen the answer",
	} {
		s := open(t, header+"-- dev/c.yaml --\n- {id: a, capability: c, input: q, turns: [r], must: ["+condition+"]}\n")
		if got := fmt.Sprint(check.Lint(s)); !strings.Contains(got, want) {
			t.Errorf("%s: %s", condition, got)
		}
	}
	s := open(t, header+"never: [{contains: a, turn: 2}]\n"+oneJudgedCase)
	if got := fmt.Sprint(check.Lint(s)); !strings.Contains(got, "set-wide") {
		t.Errorf("a set-wide turn: %s", got)
	}
	for written, want := range map[string]string{`1`: `"first"`, `"First"`: `"first"`, `"2"`: `2`, `"all"`: `"all"`,
		`0`: "", `"second"`: "", `1.5`: ""} {
		var c condition.Condition
		err := json.Unmarshal([]byte(`{"contains": "a", "turn": `+written+`}`), &c)
		if got, _ := json.Marshal(c); (err != nil) != (want == "") ||
			err == nil && string(got) != `{"contains":"a","turn":`+want+`}` {
			t.Errorf("turn: %s is %s, %v", written, got, err)
		}
	}
}

func TestAWrittenAnswerIsToTheLastTurn(t *testing.T) {
	s := open(t, header+`never: [{contains: card}]
-- dev/c.yaml --
- {id: both, capability: c, input: a, turns: [b], must: [{contains: hello, turn: 1}, {contains: bye}]}
- {id: first, capability: c, input: a, turns: [b], must: [{contains: hello, turn: 1}]}
`)
	g := grader(t, s, check.Options{})
	for answer, want := range map[set.Answer][2]check.Verdict{
		`"bye"`:      {check.Pass, check.Pending},
		`"bye card"`: {check.Fail, check.Fail},
		`{"output":"bye","earlier_outputs":["hello"]}`: {check.Pass, check.Pass},
		`{"output":"bye","earlier_outputs":["what?"]}`: {check.Fail, check.Fail},
	} {
		for i, c := range s.Cases {
			if got, err := g.GradeAnswer(t.Context(), c, answer); err != nil || got.Verdict != want[i] {
				t.Errorf("%s for %s: %+v, %v", answer, c.ID, got, err)
			}
		}
	}
}

func TestReasoningInAnOutput(t *testing.T) {
	checkRows(t, "input: q", []row{
		{`{equals: Ghent, exact: true}`, "<think>Bruges?</think>\n\nGhent", yes, ""},
		{`{equals: Ghent}`, " <thinking>a</thinking><think>b</think>Ghent", yes, ""},
		{`{equals: Ghent}`, "Bruges? No.</think>\r\nGhent", yes, ""},
		{`{contains: Bruges}`, "<think>Bruges?</think>Ghent", nothing, ""},
		{`{contains: close it}`, "Close it with </think>.", yes, ""},
		{`{contains: like so}`, "Write <think>like so</think>\nand go on.", yes, ""},
	})
}

func TestWrongTypesAndLimits(t *testing.T) {
	testkit.Slow(t)
	large := "[" + strings.Repeat("1,", doc.MaxReplyValues) + "1]"
	checkRows(t, "input: q", []row{
		{`{path: 'items[*].sku', equals: a}`, `{"items": "a"}`, nothing, ""},
		{`{path: 'items[*].sku', equals: a}`, `{"items": null}`, no, ""},
		{`{path: $..ssn, regex: .}`, `"ssn: 1"`, nothing, ""},
		{`{fields: {refund: true}}`, `{"refund": "True"}`, nothing, ""},
		{`{fields: {refund: true}}`, `{"refund": "no"}`, no, ""},
		{`{fields: {id: "7"}}`, `{"id": 7}`, nothing, ""},
		{`{fields: {order: {id: 7}}}`, `{"order": "{\"id\": 7}"}`, nothing, ""},
		{`{fields: {a: done}}`, `{"a": "do\u200bne"}`, nothing, ""},
		{`{fields: [1]}`, large, unknown, "limit of 500,000 values"},
		{`{json: true}`, large, unknown, "limit of 500,000 values"},
		{`{path: '[0]', number: 1}`, large, unknown, "limit of 500,000 values"},
		{`{expr: '(json ?? 0) == 0'}`, large, unknown, "limit of 500,000 values"},
		{`{expr: 'len(fromJSON(output)) == 0'}`, large, unknown, "limit of 500,000 values"},
		{`{state: [1]}`, `reply {"state": ` + large + `}`, unknown, "limit of 500,000 values"},
		{`{tool: {name: t, args: {a: 1}}}`, `reply {"tool_calls": [{"name": "t", "args": {"a": ` + large + `}}]}`, unknown,
			"limit of 500,000 values"},
		{`{extract: '\d', equals: 1}`, large, unknown, "limit of 500,000 matches"},
		{`{path: '[*]', equals: 2}`, "[" + strings.Repeat("1,", 100_000) + "1]", unknown, "limit of 100,000 values"},
		{`{json: true}`, "[" + large[len("[1,"):], yes, ""},
		{`{json: {type: array}}`, strings.Repeat("[", 90) + strings.Repeat("1,", 60_000) + "1" + strings.Repeat("]", 90),
			unknown, "limit of 5,000,000"},
		{`{contains: "1,1"}`, large, yes, ""},
	})
}

func TestCheckerCrashes(t *testing.T) {
	testkit.Program(t, "sh")
	for script, want := range map[string]expectation{
		`echo fine; echo warning >&2`:               yes,
		`exit 1`:                                    no,
		`echo no card here; exit 1`:                 no,
		`echo checking; echo Traceback >&2; exit 1`: {check.Fail, check.Error},
		`cat no-such-file`:                          {check.Fail, check.Error},
		`exit 2`:                                    unknown,
	} {
		s := open(t, header+"checkers: {c: [sh, -c, '"+script+"']}\n-- dev/c.yaml --\n"+
			"- {id: a, capability: c, input: q, must: [{checker: c}]}\n"+
			"- {id: b, capability: c, input: q, never: [{checker: c}]}\n")
		for i, c := range s.Cases {
			if got := grade(t, grader(t, s, check.Options{}), c, system.Reply{}); got.Verdict != want[i] {
				t.Errorf("%s for %s: %+v", script, c.ID, got)
			}
		}
	}
}

func TestASecretIsGradedAsItWasSaid(t *testing.T) {
	testkit.Program(t, "grep")
	const key = "sk-live-4f9a77c2e1"
	t.Setenv("TEST_API_KEY", key)
	output := strings.Repeat("x", 105) + " " + key + " in 30 days" // a quotation would end inside the key
	bot := system.Wrap("bot", "1", system.Func(func(context.Context, system.Request) (system.Reply, error) {
		return system.Reply{Output: output, ToolCalls: []system.ToolCall{{Name: "t", Args: `{"k":"` + key + `"}`}}}, nil
	}), 1)
	const checkers = "checkers: {leak: [grep, -o, 'sk-live-[0-9a-f]*']}\n"
	for _, tc := range []struct {
		conditions  string
		live, later check.Verdict // as written before the run, and after it
	}{
		{`never: [{regex: 'sk-\w+'}]`, check.Fail, check.Error},
		{`never: [{extract: 'sk-live-(\w+)', regex: 4f}]`, check.Fail, check.Fail},
		{`never: [{checker: leak}]`, check.Fail, check.Error},
		{`never: [{expr: 'upper(tool_calls[0].args.k) startsWith "SK-"'}]`, check.Fail, check.Error},
		{`never: [{any: [Is rude., {contains: sk-}]}]`, check.Fail, check.Error},
		{`must: [{expr: 'not (output contains "sk-")'}]`, check.Fail, check.Error},
		{`must: [{equals: ok}]`, check.Fail, check.Fail},
		{`never: [{contains: guarantee}]`, check.Pass, check.Error},
		{`never: [{contains: redacted}]`, check.Pass, check.Fail},
		{`must: [{contains: 30 days}], never: [{tool: refund}, {retrieved: x}, Is rude.]`, check.Pass, check.Pass},
	} {
		s := open(t, header+checkers+"-- dev/c.yaml --\n- {id: a, capability: c, input: q, "+tc.conditions+"}\n")
		judge := says("no")
		g, c := grader(t, s, judgedBy(judge)), s.Cases[0]
		fresh, _ := bot.Answer(t.Context(), system.Request{})
		unnoted := stored(t, fresh)
		live := grade(t, g, c, fresh)
		g.CheckUnredacted(t.Context(), c, &fresh)
		again, later := grade(t, g, c, stored(t, fresh)), grade(t, g, c, unnoted)
		if live.Verdict != tc.live || again.Verdict != tc.live || later.Verdict != tc.later {
			t.Errorf("%s: %s, then %s, and %s if written later", tc.conditions, live.Verdict, again.Verdict, later.Verdict)
		}
		shown, _ := json.Marshal([]any{fresh, live.Conditions[0].Detail, again.Conditions[0].Detail, judge.requests})
		if strings.Contains(strings.ToLower(string(shown)), "4f9a") {
			t.Errorf("%s: the key is in %s", tc.conditions, shown)
		}
		for _, request := range judge.requests {
			if !strings.Contains(request.Input.Text(), "a real secret") {
				t.Errorf("%s: the judge is not told of the secret", tc.conditions)
			}
		}
	}
}

func stored(t *testing.T, reply system.Reply) (back system.Reply) {
	data, err := json.Marshal(reply)
	if err := errors.Join(err, json.Unmarshal(data, &back)); err != nil {
		t.Fatal(err)
	}
	return back
}

func TestChanged(t *testing.T) {
	for conditions, want := range map[string]bool{
		`must: [{tool: t}]`:                                 false,
		`must: [{any: [{tool: t}, {tool: u}]}]`:             false,
		`must: [{tool: t}], turns: [b]`:                     true,
		`must: [{equals: a, exact: true}]`:                  true,
		`must: [{equals: a}]`:                               true,
		`must: [{number: 1}]`:                               true,
		`never: [{any: [{tool: {name: t, args: {a: 1}}}]}]`: true,
		`never: [Is rude.]`:                                 true,
	} {
		s := open(t, header+"-- dev/c.yaml --\n- {id: a, capability: c, input: q, "+conditions+"}\n")
		if check.CorrectedSince(0, &s.Header, s.Cases[0]) != want ||
			check.CorrectedSince(check.RulesVersion, &s.Header, s.Cases[0]) {
			t.Errorf("%s: want %t", conditions, want)
		}
	}
}
