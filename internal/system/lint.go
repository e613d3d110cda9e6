package system

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
	"github.com/goldset/goldset/internal/system/template"
)

// Lint checks the header's systems, its judge and its user. It needs no keys or programs.
func Lint(s *set.Set) set.Problems {
	var problems set.Problems
	lineOf := headerLines(s.Dir)
	for _, entry := range s.Header.Systems {
		l := linter{origin: origin{name: entry.Name, spec: entry.Value, dir: s.Dir}, shown: entry.Name, lineOf: lineOf}
		problems = append(problems, l.run()...)
	}
	checkNamed := func(key, name string) {
		_, inline, err := parseInline(name)
		if name != "" && !inline && !InHeader(&s.Header, name) {
			err = fmt.Errorf("%q is not among the systems; %s", name, fault.Suggest(name, s.Header.Systems.Names()))
		}
		if err != nil {
			problems = append(problems, set.HeaderProblem(set.Error, "unknown-system", lineOf(key), "the %s: %v", key, err))
		}
	}
	checkNamed("judge", s.Header.Judge)
	checkNamed("user", s.Header.User)
	return append(problems, lintUsers(s)...)
}

// validate returns the errors of one definition, whatever the others are like.
func (o origin) validate(shown string) error {
	l := linter{origin: o, shown: shown, lineOf: headerLines(o.dir)}
	problems := l.run()
	first := slices.IndexFunc(problems, func(p set.Problem) bool { return p.Severity == set.Error })
	if o.inline && first >= 0 { // it has no file or line
		return fault.Bad("%s", strings.TrimPrefix(problems[first].Message, "system "))
	}
	return problems.Err()
}

// headerLines returns a function that finds the line of as much of a path of keys as the
// header has. A parsed header keeps no lines, so its first call reads the file again.
func headerLines(dir string) func(path ...string) int {
	root := sync.OnceValue(func() *doc.Node {
		data, _ := disk.ReadText(filepath.Join(dir, set.HeaderFile))
		if documents, _ := doc.ParseYAML(data); len(documents) > 0 {
			return &documents[0]
		}
		return nil
	})
	return func(path ...string) (line int) {
		n := root()
		for _, key := range path {
			n = n.Get(key)
			if n != nil {
				line = n.Line
			}
		}
		return line
	}
}

// linter finds all that is wrong with one definition on any machine.
type linter struct {
	origin
	shown    string // the system's name in messages
	lineOf   func(path ...string) int
	problems set.Problems
}

// report adds a problem at the line of one of the definition's keys.
func (l *linter) report(severity set.Severity, rule, key, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	line := l.lineOf("systems", l.name, key)
	l.problems = append(l.problems, set.HeaderProblem(severity, rule, line, "system %s: %s", l.shown, message))
}

func (l *linter) fail(rule, key, format string, args ...any) {
	l.report(set.Error, rule, key, format, args...)
}

func (l *linter) run() set.Problems {
	t, known := typeNamed(string(l.spec.Type))
	if !known { // the header does not load with a wrong type, so it is missing
		names := mapped(systemTypes(), func(t systemType) string { return string(t.name) })
		last := len(names) - 1
		l.fail("missing-field", "type", "it needs a type: %s or %s", strings.Join(names[:last], ", "), names[last])
		return l.problems
	}
	l.checkKeys(t)
	l.checkValues()
	l.checkTools()
	l.checkFunction()
	l.checkServers()
	l.checkFixture()
	l.checkFile("file", l.spec.File)
	l.checkFile("system_file", l.spec.SystemFile)
	l.checkFile("prompt_file", l.spec.PromptFile)
	l.checkParams(t)
	l.checkPrompts()
	l.checkBody()
	l.checkSecrets("headers", l.spec.Headers)
	l.checkSecrets("query", l.spec.Query)
	l.checkSecrets("env", l.spec.Env)
	l.checkSecrets("url", addressFields(l.spec.URL))
	l.checkSecrets("base_url", addressFields(l.spec.BaseURL))
	return l.problems
}

func (l *linter) checkKeys(t systemType) {
	value, _ := doc.Marshal(l.spec)
	written, _ := parseJSON([]byte(value))
	if key := t.requiredKey(); written.Get(key) == nil {
		l.fail("missing-field", key, "type %s needs a value for %s", t.name, key)
	}
	allowed := strings.Fields(t.keys + " " + commonKeys)
	for _, member := range written.Items {
		if key := member.Key; !slices.Contains(allowed, key) {
			l.fail("misplaced-key", key, "%s does not apply to type %s; remove it, or change the type", key, t.name)
		}
	}
	exclusive := [][2]string{{"system", "system_file"}, {"prompt", "prompt_file"}, {"api_key_env", "api_key_command"}}
	for _, pair := range exclusive {
		if written.Get(pair[0]) != nil && written.Get(pair[1]) != nil {
			l.fail("bad-value", pair[1], "give %s or %s, not both", pair[0], pair[1])
		}
	}
}

func (l *linter) checkValues() {
	spec := l.spec
	require := func(ok bool, key, what string) {
		if !ok {
			l.fail("bad-value", key, "%s must be %s", key, what)
		}
	}
	require(spec.Concurrency >= 0 && spec.Concurrency <= 10_000, "concurrency", "from 1 to 10,000")
	require(spec.Retries == nil || *spec.Retries >= 0, "retries", "0 or more")
	require(spec.RPM >= 0, "rpm", "above 0")
	require(spec.MaxSteps >= 0, "max_steps", "1 or more")
	require(spec.Price == nil || spec.Price.Valid(), "price", "0 or more")
	require(spec.API == "" || spec.API == provider.ChatAPI || spec.API == provider.ResponsesAPI,
		"api", "chat or responses")
	require(spec.StreamText == "" || spec.StreamText == streamPieces || spec.StreamText == streamWhole,
		"stream_text", "pieces or whole")
	require(spec.Vertex == nil || spec.Vertex.Project != "" && spec.Vertex.Location != "",
		"vertex", "a project and a location, such as {project: my-project, location: global}")
	require(spec.Params == "" || spec.Params.Kind() == doc.Mapping, "params", "a mapping, such as {temperature: 0}")
	require(isAddress(spec.URL), "url", "an address that starts with http:// or https://")
	require(isAddress(spec.BaseURL), "base_url", "an address that starts with http:// or https://")
	require(!strings.ContainsAny(spec.APIKeyEnv, "-${}. "), "api_key_env",
		"the bare name of a variable, such as OPENAI_API_KEY, and never the key itself")
}

// isAddress gives the benefit of the doubt to one that is missing or has ${ENV}.
func isAddress(text string) bool {
	address, err := url.Parse(text)
	return text == "" || strings.Contains(text, "${") || err == nil && isWebAddress(address)
}

func (l *linter) checkTools() {
	var names []string
	for _, tool := range l.spec.Tools {
		switch {
		case tool.Name == "":
			l.fail("missing-field", "tools", "every tool needs a name")
		case slices.Contains(names, tool.Name):
			l.fail("bad-value", "tools", "the tool %q is there twice; remove one", tool.Name)
		case tool.Parameters != "" && tool.Parameters.Kind() != doc.Mapping:
			l.fail("bad-value", "tools", "the parameters of %q must be a JSON Schema, "+
				"such as {type: object, properties: {id: {type: string}}}", tool.Name)
		}
		names = append(names, tool.Name)
	}
	if len(l.spec.ToolWorker) > 0 && len(l.spec.Tools) == 0 {
		l.report(set.Warning, "missing-field", "tool_worker", "the model is told of no tools; declare them under tools")
	}
}

func (l *linter) checkFile(key, name string) {
	if name == "" || isFile(pathFrom(l.dir, name)) || key == "file" && strings.Contains(name, "${") {
		return
	}
	from := "the set's folder"
	if l.inline {
		from = "this folder or the set's"
	}
	l.fail("missing-file", key, "there is no file %s; paths start at %s", name, from)
}

func (l *linter) checkParams(t systemType) {
	params, _ := parseJSON([]byte(l.spec.Params))
	for _, param := range params.Items {
		if slices.Contains(strings.Fields(t.reserved), param.Key) {
			l.fail("bad-value", "params", "%s cannot be among params; use the system's model, system or prompt", param.Key)
		} else if param.Key == "stream" && param.JSON() != "false" {
			l.fail("bad-value", "params", "stream cannot be among params; write stream: true beside model")
		}
	}
}

func (l *linter) checkPrompts() {
	read := func(key, text, file string) (template.Template, string) {
		if file != "" {
			key += "_file"
		}
		t, err := readTemplate(l.dir, text, file)
		if err != nil && (file == "" || isFile(pathFrom(l.dir, file))) { // checkFile reports a missing one
			l.fail("bad-template", key, "%s: %v", cmp.Or(file, key), err)
		}
		return t, key
	}
	system, _ := read("system", l.spec.System, l.spec.SystemFile)
	prompt, key := read("prompt", l.spec.Prompt, l.spec.PromptFile)
	if !prompt.Empty() && len(system.Refs())+len(prompt.Refs()) == 0 {
		l.fail("bad-template", key, "the prompt has no {{input}}, so every case would be asked the same; "+
			"instructions go under system or system_file")
	}
}

func (l *linter) checkBody() {
	if l.spec.Body == "" {
		return
	}
	if body, err := parseBody(l.spec.Body); err != nil {
		l.fail("bad-template", "body", "body: %v", err)
	} else if len(body.Refs()) == 0 {
		l.fail("bad-template", "body", `the body has no "{{input}}" in quotes, so every case would be asked the same`)
	}
}

func (l *linter) checkSecrets(key string, fields doc.Map[string]) {
	for _, field := range fields {
		if secret.Named(field.Name) && !strings.Contains(field.Value, "${") && isKey(field.Value) {
			l.report(set.Warning, "literal-key", key, "%s under %s looks like a key, and this file goes into git; "+
				"write ${NAME} and keep the key in the environment or .env", field.Name, key)
		}
	}
}

// isKey reports whether the value of a field with a secret's name is, or refers to, a key.
func isKey(value string) bool {
	return strings.Contains(value, "${") || secret.Plausible(secret.Credential(value)) && !strings.Contains(value, "{{")
}

// addressFields returns the parts of a URL that may hold a key: its password and its parameters.
func addressFields(text string) doc.Map[string] {
	address, err := url.Parse(text)
	if err != nil {
		return nil
	}
	password, _ := address.User.Password()
	fields := doc.Map[string]{{Name: "the password", Value: password}}
	for name, values := range address.Query() {
		fields = append(fields, doc.Entry[string]{Name: name, Value: values[0]})
	}
	return fields
}
