package check_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

func TestLint(t *testing.T) {
	for condition, want := range map[string]string{
		`{regex: '(zebra'}`:                                    "missing closing )",
		`{regex: 'a(?=zebra)'}`:                                "no lookaround",
		`{regex: '(?<!zebra)a'}`:                               "no lookaround",
		`{regex: "\bzebra\b"}`:                                 "single quotes",
		`{equals: a, extract: '[zebra'}`:                       "extract is not a valid",
		`{equals: a, path: 'zebra[0'}`:                         "JSONPath",
		`{number: zebra}`:                                      `"zebra"`,
		`{number: 1, tolerance: -1}`:                           "below zero",
		`{expr: 'outpt == "zebra"'}`:                           `did you mean "output"?`,
		`{expr: 'zebra(output)'}`:                              "unknown name zebra",
		`{expr: 'output = "zebra"'}`:                           "unexpected token",
		`{expr: 'len(output)'}`:                                "it gives int",
		`{expr: 'output > 1'}`:                                 "mismatched types",
		`{expr: 'output matches "(zebra"'}`:                    "missing closing )",
		`{expr: 'any(tool_calls, .zebra == "a")'}`:             "(name, args, result) has no field zebra",
		`{expr: 'now().Year() > 1'}`:                           "unknown name now",
		`{expr: '$env["json"] == nil'}`:                        "not available",
		`{json: {type: zebra}}`:                                "/type",
		`{json: {zebra: string}}`:                              "under properties",
		`{json: {properties: {a: {items: {requird: [b]}}}}}`:   `did you mean "required"?`,
		`{json: {$ref: zebra.json}}`:                           "no file or URL",
		`{json: {$ref: 'https://schemas.invalid/zebra.json'}}`: "no file or URL",
		`{json: {$ref: '#/$defs/zebra'}}`:                      "not found",
		`{regex: zebra, exact: true}`:                          "exact has no meaning for regex",
		`{contains: zebra, tolerance: 1}`:                      "tolerance has no meaning",
		`{equals: zebra, unordered: true}`:                     "unordered has no meaning",
		`{tool: zebra, path: a}`:                               "path has no meaning for tool",
		`{any: [{contains: a}, {regex: '(zebra'}]}`:            "missing closing )",
	} {
		body := " --\n- id: %s\n  input: q\n  capability: c\n  must:\n    - " + condition + "\n"
		s := open(t, header+"never:\n  - "+condition+"\n"+
			fmt.Sprintf("-- inbox/c.yaml"+body+"-- heldout/c.yaml"+body+"-- dev/c.yaml"+body, "i", "h", "d")+
			"- {id: v, variant_of: d, input: other}\n")
		problems := check.Lint(s)
		var places []string
		for _, p := range problems {
			places = append(places, fmt.Sprintf("%s:%d %s", p.File, p.Line, p.Severity))
			if p.Case == "h" && strings.Contains(p.Message, "zebra") || p.Case != "h" && !strings.Contains(p.Message, want) ||
				strings.Contains(p.Message, s.Dir) {
				t.Errorf("%s: %s, want %s", condition, p, want)
			}
		}
		if !slices.Equal(places,
			[]string{"goldset.yaml:4 error", "inbox/c.yaml:5 warning", "dev/c.yaml:5 error", "heldout/c.yaml:5 error"}) {
			t.Errorf("%s: at %v", condition, places)
		}
		_, err := check.New(s, s.In(set.Dev), check.Options{})
		if err == nil || fault.KindOf(err) != fault.BadInput || strings.Count(err.Error(), "dev/c.yaml:5: d: ") != 1 {
			t.Errorf("%s: New: %v", condition, err)
		}
	}
}

func TestSchemaLoadsNoFile(t *testing.T) {
	s := open(t, header+"-- other.json --\n{\"type\": \"object\"}\n")
	for _, key := range []string{"$ref", "$schema"} {
		var conditions []condition.Condition
		schema, _ := json.Marshal(map[string]string{key: "file://" + s.Path("other.json")})
		if err := json.Unmarshal([]byte(`[{"json": `+string(schema)+`}]`), &conditions); err != nil {
			t.Fatal(err)
		}
		if errs := check.LintConditions(&s.Header, conditions); len(errs) != 1 ||
			!strings.Contains(errs[0].Error(), "no file or URL") {
			t.Errorf("%s: %v", key, errs)
		}
	}
}

func TestUnsavedCases(t *testing.T) {
	s := open(t, header+"never: [{contains: secret}]\n")
	g := grader(t, s, check.Options{})
	for _, must := range [][]condition.Condition{
		nil, {{Kind: condition.Regex, Text: "("}}, {{Kind: condition.Checker, Text: "rm"}}, {{Kind: condition.Any}},
		{{Kind: "smell"}}, {{Kind: condition.Fields}},
		{{Kind: condition.Fields, Value: "{}"}}, {{Kind: condition.Contains}},
	} {
		if got := grade(t, g, &set.Case{Input: `"q"`, Must: must}, system.Reply{Output: "{}"}); got.Verdict != check.Error ||
			got.Error == "" {
			t.Errorf("%v: %+v", must, got)
		}
		if errs := check.LintConditions(&s.Header, must); len(errs) != len(must) {
			t.Errorf("%v: %v", must, errs)
		}
	}
}

func TestParts(t *testing.T) {
	const archive = header + `rubric: {used: Is kind, wide: Is safe, idle: Is brief}
checkers: {compiles: [sh, check.sh], idle: [sh, idle.sh]}
never: [{contains: a, criterion: wide}, {contains: b}]
-- check.sh --
exit 0
-- dev/c.yaml --
- {id: a, input: q, capability: c, must: [{any: [{judge: Greets., criterion: used}, {checker: compiles}]}]}
- {id: b, input: q, capability: c, must: [{contains: x}]}
`
	s := open(t, archive)
	before := check.GraderParts(s, s.Cases, nil)
	if got := strings.Join(before.Names(), " "); got != "checker:compiles conditions criterion:used criterion:wide judge" {
		t.Errorf("parts: %s", got)
	}
	if got := strings.Join(check.GraderParts(s, s.Cases[1:], nil).Names(), " "); got != "conditions criterion:wide" ||
		check.CountJudged(s, s.Cases) != 1 {
		t.Errorf("parts of the plain case: %s", got)
	}
	changed := func(s *set.Set, judge *system.Instance) (names string) {
		for i, part := range check.GraderParts(s, s.Cases, judge) {
			if part != before[i] {
				names += part.Name
			}
		}
		return names
	}
	for edit, want := range map[[2]string]string{
		{"Is kind", "Is very kind"}:                       "criterion:used",
		{"Is safe", "{text: Is safe, blocking: true}"}:    "criterion:wide",
		{"Is brief", "Is short"}:                          "",
		{"exit 0", "exit 1"}:                              "checker:compiles",
		{"contains: b", "contains: c"}:                    "conditions",
		{"never: [{contains: a,", "must: [{contains: a,"}: "conditions",
	} {
		if got := changed(open(t, strings.Replace(archive, edit[0], edit[1], 1)), nil); got != want {
			t.Errorf("%v changed %q, want %q", edit, got, want)
		}
	}
	if got := changed(s, judgedBy(says("yes")).Judge); got != "judge" {
		t.Errorf("a judge changed %q", got)
	}
}

func TestMissingCheckerIsFoundBeforeAnyTrial(t *testing.T) {
	s := open(t, header+
		"checkers: {lost: [./lost.sh]}\n-- dev/c.yaml --\n- {id: a, input: q, capability: c, must: [{checker: lost}]}\n")
	if _, err := check.New(s, s.Cases, check.Options{}); err == nil ||
		!strings.HasPrefix(err.Error(), "goldset.yaml:3: the checker lost") {
		t.Errorf("New: %v", err)
	}
}
