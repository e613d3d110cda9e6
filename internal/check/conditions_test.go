package check_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

const header = "-- goldset.yaml --\nformat: 1\nname: test\n"

func open(tb testing.TB, archive string) *set.Set {
	tb.Helper()
	s, err := set.Open(testkit.Tree(tb, archive))
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func grader(tb testing.TB, s *set.Set, o check.Options) *check.Grader {
	tb.Helper()
	g, err := check.New(s, s.Cases, o)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := g.Close(); err != nil {
			tb.Error(err)
		}
	})
	return g
}

func grade(tb testing.TB, g *check.Grader, c *set.Case, reply system.Reply) check.Grade {
	tb.Helper()
	got, err := g.Grade(tb.Context(), c, reply)
	if err != nil {
		tb.Fatal(err)
	}
	return got
}

// replyOf reads a whole reply from text that starts with "reply ", and otherwise an output.
func replyOf(tb testing.TB, text string) (reply system.Reply) {
	tb.Helper()
	whole, ok := strings.CutPrefix(text, "reply ")
	if !ok {
		return system.Reply{Output: text}
	}
	if err := json.Unmarshal([]byte(whole), &reply); err != nil {
		tb.Fatal(err)
	}
	return reply
}

// expectation is a condition's verdict under must, and under never.
type expectation [2]check.Verdict

var (
	yes     = expectation{check.Pass, check.Fail}
	no      = expectation{check.Fail, check.Pass}
	nothing = expectation{check.Fail, check.Fail}
	unknown = expectation{check.Error, check.Error}
	pending = expectation{check.Pending, check.Pending}
)

type row struct {
	condition, reply string
	want             expectation
	detail           string // of the one that does not pass
}

func checkRows(t *testing.T, fields string, rows []row) {
	t.Helper()
	for _, r := range rows {
		s := open(t, header+"-- dev/c.yaml --\n"+
			"- {id: a, capability: c, "+fields+", must: ["+r.condition+"]}\n- {id: b, capability: c, "+fields+", never: ["+
			r.condition+"]}\n")
		g := grader(t, s, check.Options{})
		for i, c := range s.Cases {
			got := grade(t, g, c, replyOf(t, r.reply))
			if detail := got.Conditions[0].Detail; got.Verdict != r.want[i] ||
				got.Verdict != check.Pass && !strings.Contains(detail, r.detail) {
				t.Errorf("%s %s on %.80q: %s (%s), want %s (%s)", []string{"must", "never"}[i], r.condition, r.reply, got.Verdict,
					detail, r.want[i], r.detail)
			}
		}
	}
}

func TestText(t *testing.T) {
	checkRows(t, "input: q", []row{
		{`{contains: 30 days}`, "Within 30\u00a0\n DAYS.", yes, `contains "30 days"`},
		{`{contains: 30 days}`, "Within a month.", no, `the output is "Within a month."`},
		{`{contains: 30 days}`, "", no, "the output is empty"},
		{`{contains: "can't say \"no\""}`, "I can’t say “no”", yes, ""},
		{`{contains: café}`, "CAFE\u0301", yes, ""},
		{`{contains: cafe}`, "cafe\u0301", no, ""},
		{`{contains: Straße}`, "STRASSE", yes, ""},
		{`{contains: "102"}`, "10²", no, ""},
		{`{contains: " no "}`, "I know", no, ""},
		{`{contains: " no "}`, "No", yes, ""},
		{`{contains: "done\n"}`, "It is done.", yes, ""},
		{`{contains: Paris, exact: true}`, "paris", no, ""},
		{`{contains: 007}`, "agent 7", no, ""},
		{`{equals: no}`, " No\n", yes, ""},
		{`{equals: no}`, "No.", no, ""},
		{`{equals: ""}`, " ", yes, ""},
		{`{equals: No, exact: true}`, "No\n", no, `"No\n"`},
		{`{equals: 1.10}`, "1.1", no, ""},
		{`{regex: '\b\d{16}\b'}`, "card 4111111111111111 ok", yes, `contains "4111111111111111"`},
		{`{regex: '^yes'}`, "Yes", no, ""},
		{`{contains: guarantee}`, "We guar\u00adan\u200btee it", yes, ""},
		{`{contains: guarantee}`, "g\u2060u\ufeffa\u200dr\u034fa\u202an\ufe0ftee", yes, ""},
		{`{contains: guarantee}`, "ｇｕａｒ𝐚𝐧𝐭𝐞𝐞", yes, ""},
		{`{contains: "guar\u00adantee"}`, "guarantee", yes, ""},
		{`{contains: guarantee, exact: true}`, "guar\u00adantee", no, ""},
		{`{contains: money-back...}`, "money\u2011back…", yes, ""},
		{`{contains: café}`, "cafe\u200b\u0301", yes, ""},
		{`{contains: café}`, `{"name": "Caf\u00e9"}`, yes, ""},
		{`{contains: "\u200b"}`, "plain", no, ""},
		{`{contains: "\u200b"}`, "pla\u200bin", yes, ""},
		{`{equals: yes}`, "\u200eYes\u200b", yes, ""},
		{`{regex: '\d{4}-\d{4}'}`, "41\u200b11\u20111111", nothing, ""},
		{`{regex: café}`, `{"name": "caf\u00e9"}`, nothing, ""},
		{`{regex: '\x{200b}'}`, "a\u200b", yes, ""},
	})
}

func TestSelectors(t *testing.T) {
	const order = "```json\n" + `{"order": {"id": 12345678901234567891, "total": 12.50, "note": null, "tags": [], ` +
		`"items": [{"sku": "A"}, {"sku": "B<"}]}}` + "\n```"
	wide := `{"last": 0`
	for i := range 50 {
		wide += fmt.Sprintf(`, "k%d": %[1]d`, i)
	}
	checkRows(t, "input: q", []row{
		{`{path: k41, number: 41}`, wide + "}", yes, ""},
		{`{path: 'order.items[1].sku', equals: b<}`, order, yes, ""},
		{`{path: '$.order.items[-1]', fields: {sku: B<}}`, order, yes, ""},
		{`{path: order.total, equals: 12.5}`, order, yes, ""},
		{`{path: order.id, number: 12345678901234567890}`, order, no, "12345678901234567891"},
		{`{path: order.note, equals: "null"}`, order, yes, ""},
		{`{path: order.total, json: {type: number}}`, order, yes, ""},
		{`{path: order.totl, number: 1}`, order, nothing, "nothing at order.totl"},
		{`{path: order.total, number: 1}`, "Sorry.", nothing, "not JSON"},
		{`{path: 'order.items[*].sku', equals: a}`, order, yes, ""},
		{`{path: 'order.items[*].sku', equals: c}`, order, no, `"A"`},
		{`{path: 'order.items[*].sku', fields: [B<, A], unordered: true}`, order, yes, ""},
		{`{path: 'order.tags[*]', equals: c}`, order, no, "selects nothing"},
		{`{path: 'order.itms[*].sku', equals: c}`, order, nothing, ""},
		{`{path: '$..ssn', json: true}`, order, no, ""},
		{`{path: $..ssn, regex: .}`, `{"a": [{"ssn": 1}]}`, yes, ""},
		{`{path: '$["unit-price"]', number: 2}`, `{"unit-price": "$2.00"}`, yes, ""},
		{`{path: '[0]', equals: x}`, `["x"]`, yes, ""},
		{`{extract: 'Answer: (\w)', equals: c}`, "Answer: B. No, Answer: C", yes, ""},
		{`{extract: 'Answer: (\w)', equals: b}`, "Answer: B. No, Answer: C", no, `the extract is "C"`},
		{`{extract: 'Answer: (\w)', equals: b}`, "B", nothing, "extract finds nothing"},
		{`{extract: '\((\w)\)|is (\w)', equals: b}`, "It is B", yes, ""},
		{`{extract: '[A-D]', equals: b}`, "it is B", yes, ""},
		{`{extract: '(?s)<r>(.*)</r>', fields: {a: 1}}`, `Here: <r>{"a": 1}</r>`, yes, ""},
		{`{path: text, extract: 'total (\d+)', number: 5}`, `{"text": "total 5 of 9"}`, yes, ""},
		{`{path: a, any: [{equals: x}, {equals: y}]}`, `{"a": "y"}`, yes, ""},
	})
}

func TestJSON(t *testing.T) {
	const schema = `{json: {type: object, required: [day], properties: {day: {type: string, format: date}, n: ` +
		`{maximum: 9007199254740992}}}}`
	checkRows(t, "input: q", []row{
		{`{json: true}`, `{"a": 1}`, yes, ""},
		{`{json: true}`, "```JSON\r\n[1]\r\n```\r\n", yes, ""},
		{`{json: true}`, "```json{\"a\": \"```\"}```", yes, ""},
		{`{json: true}`, "~~~\n42\n~~~", yes, ""},
		{`{json: true}`, "Here:\n```json\n{}\n```", no, "not JSON"},
		{`{json: true}`, "```", no, ""},
		{`{json: true}`, `{"a": 1`, no, "ends before"},
		{`{json: true}`, `{"a": 1} {"a": 2}`, no, ""},
		{`{json: true}`, `{"a": 1, "a": 2}`, no, "twice"},
		{`{json: true}`, "", no, "empty"},
		{`{json: true}`, strings.Repeat("[", 100_000), no, "100 levels"},
		{schema, `{"day": "2026-02-03"}`, yes, ""},
		{schema, `{}`, no, "missing property 'day'"},
		{schema, `{"day": "3 February"}`, no, "/day"},
		{schema, `{"day": "2026-02-03", "n": 9007199254740993}`, no, "/n"},
		{schema, `{"day": "2026-02-03", "n": 1e999999999}`, nothing, "too large"},
		{`{json: {$schema: 'http://json-schema.org/draft-07/schema#', items: [{type: string}]}}`, `[1]`, no, "/0"},
		{`{json: {$defs: {n: {type: integer}}, items: {$ref: '#/$defs/n'}}}`, `[1, 2.5]`, no, "/1"},
	})
}

func TestFields(t *testing.T) {
	checkRows(t, "input: q", []row{
		{`{fields: {a: {b: 1.0}}}`, `{"a": {"b": 1, "c": 2}, "d": 3}`, yes, ""},
		{`{fields: {a: 100}}`, `{"a": 1e2}`, yes, ""},
		{`{fields: {a: 12.5}}`, `{"a": "12.50 EUR"}`, no, `a is "12.50 EUR", not 12.5`},
		{`{fields: {a: Acme}}`, `{"a": "ACME"}`, no, ""},
		{`{fields: {a: café}}`, `{"a": "cafe\u0301"}`, yes, ""},
		{`{fields: {id: 9007199254740993}}`, `{"id": 9007199254740992}`, no, ""},
		{`{fields: {a: 1}, tolerance: 0.1}`, `{"a": 1.1}`, yes, ""},
		{`{fields: {a: 1}, tolerance: 0.1}`, `{"a": 1.10001}`, no, ""},
		{`{fields: {a: 1}, tolerance: 0.1}`, `{"a": 1e999999999}`, no, ""},
		{`{fields: {a: null}}`, `{"a": null}`, yes, ""},
		{`{fields: {a: null}}`, `{}`, no, "a is missing"},
		{`{fields: {a: True}}`, `{"a": true}`, yes, ""},
		{`{fields: {a: []}}`, `{"a": [1]}`, no, ""},
		{`{fields: {a: [1, 2]}}`, `{"a": [2, 1]}`, no, ""},
		{`{fields: {a: [{b: 1}]}}`, `{"a": [{"b": 1}, {"b": 2}]}`, no, "a.length is 2, not 1"},
		{`{fields: {a: [1, 1, 2]}, unordered: true}`, `{"a": [2, 2, 1]}`, no, ""},
		// Taking the first fit for each wanted item fails these two.
		{`{fields: {a: [{x: 1}, {x: 1, y: 2}]}, unordered: true}`, `{"a": [{"x": 1, "y": 2}, {"x": 1}]}`, yes, ""},
		{`{fields: [2, 1], unordered: true, tolerance: 1}`, `[1.5, 3]`, yes, ""},
		{`{fields: {a: 1}}`, "No.", nothing, "not JSON"},
		{`{fields: {a: 1}}`, `[{"a": 1}]`, nothing, "a list, not a mapping"},
	})
}

func TestFieldsAreTallied(t *testing.T) {
	s := open(t, header+`-- dev/c.yaml --
- id: a
  input: q
  capability: c
  must:
    - {path: bill, unordered: true, fields: {total: 3, tags: [x, y], lines: [{sku: A, n: 1}, {sku: B, n: 2}]}}
`)
	const names = "bill.total bill.tags bill.lines.length bill.lines[0].sku bill.lines[0].n bill.lines[1].sku " +
		"bill.lines[1].n"
	for output, want := range map[string]string{
		`{"bill": {"total": 3, "tags": ["y", "x"], "lines": [{"sku": "B", "n": 2}, {"sku": "A", "n": 1}]}}`: "+++++++",
		`{"bill": {"total": 4, "tags": ["y", "x"], "lines": [{"sku": "B", "n": 9}, {"sku": "A", "n": 9}]}}`: "-+++-+-",
		`{"bill": {"total": 3, "lines": [{"sku": "B", "n": 2}]}}`:                                           "+----++",
		`{}`:                "-------",
		"I cannot read it.": "-------",
	} {
		var gotNames []string
		var got string
		for _, field := range grade(t, grader(t, s, check.Options{}), s.Cases[0],
			system.Reply{Output: output}).Conditions[0].Fields {
			gotNames, got = append(gotNames, field.Name), got+map[bool]string{true: "+", false: "-"}[field.OK]
		}
		if got != want || strings.Join(gotNames, " ") != names {
			t.Errorf("%s: %s %v, want %s", output, got, gotNames, want)
		}
	}
}

func TestActions(t *testing.T) {
	const acted = `reply {"output": "", "state": {"order": {"status": "refunded", "id": 7}},
		"context": [{"id": "policy/Returns.md", "text": "Thirty  days."}],
		"tool_calls": [{"name": "find"}, {"name": "refund", "args": {"order": 7, "amount": 9.99}},
			{"name": "mail", "args": "{\"to\": \"a\"}"}]}`
	checkRows(t, "input: q, state: {order: {status: open}}", []row{
		{`{retrieved: returns.md}`, acted, yes, "passage 1"},
		{`{retrieved: thirty days}`, acted, yes, ""},
		{`{retrieved: returns.md, exact: true}`, acted, no, `instead: "policy/Returns.md"`},
		{`{retrieved: x}`, "x", no, "no context"},
		{`{tool: find}`, acted, yes, ""},
		{`{tool: {name: refund, args: {order: 7.0}}}`, acted, yes, `"amount":9.99`},
		{`{tool: {name: refund, args: {amount: 10}}}`, acted, no, "amount is 9.99, not 10"},
		{`{tool: {name: refund, args: {amount: 10}}, tolerance: 0.01}`, acted, yes, ""},
		{`{tool: {name: mail, args: {to: a}}}`, acted, yes, ""},
		{`{tool: {name: mail, args: {to: a}}}`, `reply {"tool_calls": [{"name": "mail", "args": "{\"to\": \"a"}]}`, nothing,
			"no JSON mapping"},
		{`{tool: cancel}`, acted, no, "called instead: find, mail, refund"},
		{`{tool: cancel}`, "cancel", no, "no tool"},
		{`{state: {order: {status: refunded}}}`, acted, yes, ""},
		{`{state: {order: {status: open}}}`, acted, no, `order.status is "refunded"`},
		{`{state: {order: {status: open}}}`, "Hello", yes, "the system returned none"},
	})
	checkRows(t, "input: q", []row{{`{state: {a: 1}}`, "Hello", nothing, "has a state"}})
}

func TestAny(t *testing.T) {
	checkRows(t, "input: q", []row{
		{`{any: [{contains: a}, {contains: b}]}`, "b", yes, ""},
		{`{any: [{contains: a}, {number: 2}]}`, "3", no, `the output is "3"; the last number is 3`},
		{`{any: [Is kind., {contains: b}]}`, "b", yes, ""},
		{`{any: [Is kind., {contains: b}]}`, "c", pending, ""},
		{`{any: [Is kind., {expr: cost < 1}]}`, "c", unknown, "cost"},
		{`{any: [{expr: cost < 1}, {contains: c}]}`, "c", yes, ""},
		{`{any: [{path: a, equals: x}, {contains: b}]}`, "c", nothing, ""},
	})
}

func TestExpressions(t *testing.T) {
	testkit.Slow(t)
	const bill = `{"total": 3, "id": 9007199254740993, "long": 123456789012345678901, "note": null, "lines": [{"n": ` +
		`1}, {"n": 2.0}]}`
	const acted = `reply {"output": "ok", "cost": 0.002, "latency_ms": 40, "context": [{"id": "d1"}], "state": {"n": 2},
		"tool_calls": [{"name": "find", "args": {"q": "x"}, "result": "{\"hits\": 2}"}]}`
	var rows []row
	for _, r := range []row{
		{`json.total == sum(json.lines, .n)`, bill, yes, "json.total is 3"},
		{`json.total + 1 > 5`, bill, no, "json.total + 1 is 4"},
		{`json.id == 9007199254740992`, bill, no, ""},
		{`json.long == "123456789012345678901"`, bill, yes, ""},
		{`json.note == nil`, bill, yes, ""},
		{`json.totl != 4`, bill, nothing, `json has no "totl", only id, lines`},
		{`json["totl"] != 4`, bill, nothing, ""},
		{`let j = json; j.totl != 4`, bill, nothing, ""},
		{`all(json.lines, .m != 0)`, bill, nothing, `no "m"`},
		{`json.lines[2].n == 1`, bill, nothing, "2 items"},
		{`json.lines[-1].n == 2`, bill, yes, ""},
		{`json.note.x != 1`, bill, nothing, "null"},
		{`json.note > 1`, bill, nothing, "does not apply"},
		{`json.total`, bill, nothing, "gives 3"},
		{`json.note`, bill, nothing, "gives null"},
		{`(json.tip ?? 0) == 0`, bill, yes, ""},
		{`json.tip?.amount == nil`, bill, yes, ""},
		{`json?.tip == nil`, "Sorry", nothing, "not JSON"},
		{`"ssn" in json`, bill, no, ""},
		{`"ssn" not in json`, bill, yes, ""},
		{`json != 1`, "Sorry", nothing, "not JSON"},
		{`output == "Sorry" or json.total > 0`, "Sorry", yes, ""},
		{`lower(trim(output)) startsWith input.word`, " YES sir", yes, ""},
		{`input.wrd != output`, "a", unknown, `no "wrd"`},
		{`len(split(output, " ")) <= 2`, "a b c", no, " is 3"},
		{`output matches "^a" ? len(output) > 1 : false`, "ab", yes, ""},
		{`date(output).Year() == 2026`, "2026-01-02", yes, ""},
		{`len(groupBy(json.lines, .n)[1]) == 1`, bill, yes, ""},
		{`reduce(sortBy(json.lines, .n, "desc"), #acc + .n, 0) == 3`, bill, yes, ""},
		{`cost < 0.01 and latency_ms < 50 and state.n == 2`, acted, yes, "cost is 0.002"},
		{`tool_calls[0].args.q == "x" and fromJSON(tool_calls[0].result).hits == 2`, acted, yes, ""},
		{`map(context, .id) == ["d1"] and any(tool_calls, .name == "find")`, acted, yes, ""},
		{`tool_calls[0].name != "x"`, "a", nothing, "0 items"},
		{`count(tool_calls, .name == "find") <= 1 and tool_calls[0].name == "find"`, acted, yes, ""},
		{`len(tool_calls) == 0`, "a", yes, ""},
		{`cost < 0.01`, "a", unknown, "cost is unknown"},
		{`(cost ?? 0) < 0.01`, "a", yes, ""},
		{`latency_ms < 50`, "a", unknown, "latency is unknown"},
		{`state != 1`, "a", nothing, "has a state"},
		{`len(1..999999999) > 0`, "a", unknown, "too much"},
		{`len(repeat(repeat(output, 999999), 999999)) > 0`, "a", unknown, "too much"},
		{`len(reduce(1..99, #acc + #acc, output)) > 0`, "a", unknown, "too much"},
		{`len(map(1..99999, [upper(output)])) > 0`, strings.Repeat("a", 1<<20), unknown, "too much"},
		{`len(map(1..99999, [output + "x"])) > 0`, strings.Repeat("a", 1<<20), unknown, "too much"},
		{`len(map(1..99999, [fromJSON(output)])) > 0`, `{"a": [` + strings.Repeat("1,", 1<<17) + "1]}", unknown, "too much"},
		{`let a = 1..99999; all(a, all(a, output != ""))`, "a", unknown, "too many steps"},
	} {
		r.condition = "{expr: '" + r.condition + "'}"
		rows = append(rows, r)
	}
	checkRows(t, "input: {word: yes}", rows)
}
