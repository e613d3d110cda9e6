package system

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestLint(t *testing.T) {
	for definition, want := range map[string]string{
		"{command: [a]}":  "error goldset.yaml:4: system bot: it needs a type",
		"{type: command}": "needs a value for command",
		"\n    type: worker\n    command: [a]\n    model: m": "goldset.yaml:7: system bot: " +
			"model does not apply to type worker",
		"{type: replay, file: gone.jsonl}":                        "there is no file gone.jsonl",
		"{type: http, url: 'example.com/ask'}":                    "url must be an address",
		"{type: http, url: '${URL}', body: {q: hello}}":           `no "{{input}}" in quotes`,
		"{type: http, url: '${URL}', body: 'q={{input}}'}":        "write it as a mapping",
		"{type: openai, model: m, prompt: '{{question}}'}":        "write {{input}}, {{input.question}}",
		"{type: openai, model: m, prompt: Be kind.}":              "instructions go under system",
		"{type: openai, model: m, system: a, system_file: p.txt}": "not both",
		"{type: openai, model: m, params: {stream: true}}":        "write stream: true",
		"{type: openai, model: m, tools: [{name: a}, {name: a}]}": "there twice",
		"{type: openai, model: m, retries: -1}":                   "retries must be 0 or more",
		"{type: openai, model: m, api_key_env: sk-abc123def}":     "never the key itself",
		"{type: openai, model: m, headers: {api-key: abc123def}}": "warning goldset.yaml:4: system bot: " +
			"api-key under headers looks like a key",
		"{type: http, url: 'https://example.com/?token=abc123def'}": "token under url looks like a key",
		"{type: command, command: [a]}\njudge: bott": `goldset.yaml:5: the judge: "bott" ` +
			`is not among the systems; did you mean "bot"?`,
		"{type: command, command: [a]}\njudge: 'openai:m'":              "",
		"{type: gemini, model: m, prompt_file: p.txt}":                  "",
		"{type: openai, model: m, headers: {api-key: '${K}', X-A: b}}":  "",
		`{type: http, url: '${URL}', body: '{"question":"{{input}}"}'}`: "",
	} {
		var got string
		for _, problem := range Lint(load(t, definition, "-- p.txt --\n{{ input }} as {{\"a\": 1}} or \\{{name}}")) {
			got += fmt.Sprintln(problem.Severity, problem)
		}
		if !strings.Contains(got, want) || strings.Count(got, "\n") != min(len(want), 1) || strings.Contains(got, "abc123") {
			t.Errorf("%s:\ngot  %swant %s", definition, got, want)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	testkit.Program(t, "sh")
	s := load(t, "{type: command, command: [bot.sh]}", "-- bot.sh --\n")
	for name, want := range map[string]string{
		"bott":              `did you mean "bot"?`,
		"bot":               "no program bot.sh on PATH; write ./bot.sh",
		"bot@v1":            "not in a git repository",
		"cmd:sh gone.sh":    "gone.sh for sh to run",
		"cmd:":              "needs a value for command",
		"cmd:cat | sort":    "no shell reads",
		"worker:say 'hi":    "not closed",
		"replay:gone.jsonl": "there is no file gone.jsonl",
		"anthropic:m":       "ANTHROPIC_API_KEY is not set",
	} {
		_, err := Open(t.Context(), s, name, Options{})
		wantError(t, err, want)
	}
}

func TestPrompts(t *testing.T) {
	s := load(t, `{type: openai, model: m, api_key_env: UNSET, system_file: s.txt, prompt: 'Q: {{input}}',
    tools: [{name: t, description: Finds}]}
  program: {type: command, command: [python3, bot.py, --examples=e.json, s.txt, weights.bin]}
  recorded: {type: replay, file: r.jsonl}`,
		"-- s.txt --\nS\n-- bot.py --\nB\n-- e.json --\nE\n-- weights.bin --\n\x00\n-- r.jsonl --\nR\n")
	var got []string
	for _, source := range Prompts(s) {
		got = append(got, source.Name+"="+string(source.Text[:1]))
	}
	equal(t, "sources", strings.Join(got, " "),
		"systems.bot.prompt=Q systems.bot.tools.t=F s.txt=S systems.program.command=p bot.py=B e.json=E")
}
