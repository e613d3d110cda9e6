package promptfoo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/testkit"
)

// extras is what a config gives beside its cases.
type extras struct {
	Systems  doc.Map[set.System]
	Warnings []string
}

func readFile(t *testing.T, path string) (records []exchange.Record, extras extras) {
	t.Helper()
	src, err := exchange.Open(path, nil, exchange.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	if !Recognise(src) {
		t.Fatalf("%s is not recognised", path)
	}
	out := exchange.Output{Add: func(r exchange.Record) error {
		records = append(records, r)
		return nil
	}}
	if err := Read(src, &out); err != nil {
		t.Fatal(err)
	}
	extras.Systems, extras.Warnings = out.Systems, src.Warnings
	return records, extras
}

func readConfig(t *testing.T, archive string) ([]exchange.Record, extras) {
	t.Helper()
	return readFile(t, filepath.Join(testkit.Tree(t, "-- config/c.yaml --\n"+archive), "config", "c.yaml"))
}

func TestVerdictsArePromptfoos(t *testing.T) {
	records, _ := readFile(t, filepath.Join("testdata", "verdicts.yaml"))
	if len(records) != 55 {
		t.Errorf("%d cases, and promptfoo runs 55", len(records))
	}
	grader, err := check.New(&set.Set{Dir: t.TempDir()}, nil, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		input, err := doc.ParseJSON([]byte(r.Case.Input), 1)
		if err != nil {
			t.Fatal(err)
		}
		output := input.Get("out").Text
		grade, err := grader.Grade(t.Context(), &r.Case, system.Reply{Output: output, LatencyMS: 5})
		if err != nil || len(r.Lost) > 0 || !strings.HasPrefix(r.Case.Note, string(grade.Verdict)+" ") {
			t.Errorf("%s: %+v %v %v", r.Case.Note, grade, r.Lost, err)
		}
	}
}

func TestWhatCannotBeCarriedIsListed(t *testing.T) {
	for test, want := range map[string]string{
		`assert: [{type: python, value: "file://check.py"}]`:                         "it is code",
		`assert: [{type: equals, value: "file://answer.js"}]`:                        "runs and fetches nothing",
		`assert: [{type: contains, value: a, transform: output.trim()}]`:             "transform",
		`assert: [{type: contains, value: "{{ q | upper }}"}]`:                       "more than plain variables",
		`assert: [{type: contains, value: "{{env.HOME}}"}]`:                          "environment",
		`assert: [{type: contains, value: "{{nothing}}"}]`:                           "not among the test's vars",
		`assert: [{type: equals, value: {a: "{{q}}"}}]`:                              "not filled in",
		`assert: [{type: "trajectory:tool-used", value: "find_*"}]`:                  "named in full",
		`assert: [{type: "trajectory:step-count", value: {max: 3}}]`:                 "no other steps",
		`assert: [{type: regex, value: '(a)\1'}]`:                                    "backreferences",
		`assert: [{type: regex, value: '(?<=a)b'}]`:                                  "look ahead or behind",
		`assert: [{type: regex, value: 'a(?!b)c'}]`:                                  "look ahead or behind",
		`assert: [{type: regex, value: '\p{L}'}]`:                                    "does not mean the same",
		`assert: [{type: levenshtein, value: abc}]`:                                  "no such condition",
		`assert: [{type: llm-rubric, value: kind, threshold: 0.8}]`:                  "gives no score",
		`assert: [{type: is-json, value: {requird: [a]}}]`:                           "no keyword",
		`assert: [{$ref: "#/tests/0/assert/0"}]`:                                     "circle",
		`assert: [{type: contains, value: a, normalizeUnicode: true}]`:               "Unicode",
		`threshold: 0.5, assert: [{type: llm-rubric, value: kind}]`:                  "threshold 0.5",
		`threshold: 0.5, assert: [{type: contains, value: a}, {type: similar}]`:      "threshold 0.5",
		`options: {transform: output.trim()}, assert: [{type: contains, value: a}]`:  "options.transform",
		`assertScoringFunction: "file://s.js", assert: [{type: contains, value: a}]`: "it is code",
		`asert: [{type: contains, value: a}]`:                                        `did you mean "assert"`,
	} {
		records, _ := readConfig(t, "tests: [{vars: {q: hi}, "+test+"}]")
		if lost := strings.Join(records[0].Lost, "; "); !strings.Contains(lost, want) {
			t.Errorf("%s: lost %q, want %q", test, lost, want)
		}
	}
}

func TestNamedFilesAreReadAsData(t *testing.T) {
	records, _ := readConfig(t, `defaultTest: file://default.yaml
tests:
  - file://more/*.yaml
  - rows.jsonl
  - vars: {q: "file://texts/*.txt"}
  - vars: vars.yaml
  - file://make.py:tests
  - https://example.com/sheet
  - file://absent.csv
-- config/default.yaml --
assert: [{type: contains, value: "file://word.txt"}]
-- config/word.txt --
sure
-- config/more/a.yaml --
- vars: {q: from yaml}
-- config/rows.jsonl --
{"vars": {"q": "from jsonl"}}
-- config/texts/1.txt --
one
-- config/texts/2.txt --
two
-- config/vars.yaml --
q: from vars
`)
	want := []string{"from yaml", "from jsonl", "one", "two", "from vars", "runs and fetches nothing",
		"runs and fetches nothing", "there is no file"}
	if len(records) != len(want) {
		t.Fatalf("%+v", records)
	}
	for i, r := range records {
		if r.Skip == "" && (r.Case.Input.Text() != want[i] || r.Case.Must[0].Text != "sure") ||
			r.Skip != "" && !strings.Contains(r.Skip, want[i]) {
			t.Errorf("%+v, want %s", r, want[i])
		}
	}
}

func TestConfigReachesNoPrivateFile(t *testing.T) {
	dir := testkit.Tree(t, `-- config/c.yaml --
tests: [{vars: {q: "file://.env"}}, {vars: {q: "file://../outside.txt"}}, {vars: {q: "file://link.txt"}}]
-- config/.env --
private
-- outside.txt --
private
`)
	if err := os.Symlink(filepath.Join(dir, "outside.txt"), filepath.Join(dir, "config", "link.txt")); err != nil {
		t.Skip(err)
	}
	records, _ := readFile(t, filepath.Join(dir, "config", "c.yaml"))
	for _, r := range records {
		if strings.Contains(string(r.Case.Input), "private") || len(r.Lost) != 1 {
			t.Errorf("%+v", r)
		}
	}
}

func TestPromptsAndProvidersBecomeSystems(t *testing.T) {
	records, extras := readConfig(t,
		`prompts: [file://prompts.txt, {id: "file://chat.json", label: Chat}, "{% if a %}{{text}}{% endif %}"]
providers:
  - {id: "openai:chat:gpt-x", config: {temperature: 0, apiKey: sk-secret, stop: "${HOME}"}}
  - exec:./run.sh
  - openai:codex-sdk
  - anthropic:claude-agent-sdk
  - https://example.com/v1?key=sk-secret
tests:
  - vars: {text: Hello, language: French, answer: Bonjour}
    assert: [{type: equals, value: "{{answer}}"}]
-- config/prompts.txt --
To {{ language }}: {{text}}
---
Say {{text}}
-- config/chat.json --
[{"role": "system", "content": "Speak {{language}}"}, {"role": "user", "content": "{{text}}"}]
`)
	if got := records[0].Case.Input; got != `{"text":"Hello","language":"French"}` {
		t.Errorf("the input is %s, and must not hold the answer", got)
	}
	const model, params = `{"type":"openai","model":"gpt-x",`, `,"params":{"temperature":0,"max_tokens":1024}}`
	want := doc.JSON(`{"gpt-x-prompt-1":` + model + `"prompt":"To {{input.language}}: {{input.text}}"` + params +
		`,"gpt-x-prompt-2":` + model + `"prompt":"Say {{input.text}}"` + params +
		`,"gpt-x-chat":` + model + `"system":"Speak {{input.language}}","prompt":"{{input.text}}"` + params + `}`)
	if got, _ := doc.Marshal(extras.Systems); got != want {
		t.Errorf("systems\n%s, want\n%s", got, want)
	}
	if notes := strings.Join(extras.Warnings, "\n"); len(extras.Warnings) != 6 || strings.Contains(notes, "sk-secret") {
		t.Errorf("notes:\n%s", notes)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	const ten = "[a, b, c, d, e, f, g, h, i, j]"
	records, _ := readConfig(t, "tests: [{vars: {a: &x "+ten+", b: *x, c: *x, d: *x, e: *x, f: *x, g: *x, h: *x, i: *x}}]")
	if len(records) != 1 || !strings.Contains(records[0].Skip, "10,000 tests") {
		t.Errorf("%d records, the first %+v", len(records), records[0])
	}
}
