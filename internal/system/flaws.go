package system

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
	"github.com/goldset/goldset/internal/system/template"
)

// flaws returns all that is wrong with a definition on any machine.
func (o origin) flaws() flaws {
	var fs flaws
	if o.spec.Type == "" {
		fs.add(set.Error, "missing-field", "type", "it needs a type: replay, command, worker, http, openai, anthropic or gemini")
		return fs
	}
	fs.checkKeys(o.spec)
	fs.checkValues(o.spec)
	fs.checkTools(o.spec)
	fs.checkFiles(o)
	fs.checkParams(o.spec)
	fs.checkTemplates(o)
	fs.checkSecrets(o.spec)
	return fs
}

func (fs *flaws) checkKeys(spec set.System) {
	value, _ := doc.Marshal(spec)
	written, _ := parseJSON([]byte(value))
	required, allowed := spec.Type.Keys()
	if written.Get(required) == nil {
		fs.add(set.Error, "missing-field", required, "type %s needs a value for %s", spec.Type, required)
	}
	for _, member := range written.Items {
		if !slices.Contains(allowed, member.Key) {
			fs.add(set.Error, "misplaced-key", member.Key, "%s does not apply to type %s; remove it, or change the type", member.Key, spec.Type)
		}
	}
	for _, pair := range [][2]string{{"system", "system_file"}, {"prompt", "prompt_file"}, {"api_key_env", "api_key_command"}} {
		if written.Get(pair[0]) != nil && written.Get(pair[1]) != nil {
			fs.add(set.Error, "bad-value", pair[1], "give %s or %s, not both", pair[0], pair[1])
		}
	}
}

func (fs *flaws) checkValues(spec set.System) {
	const mostAtOnce = 10_000
	require := func(ok bool, key, what string) {
		if !ok {
			fs.add(set.Error, "bad-value", key, "%s must be %s", key, what)
		}
	}
	require(spec.Concurrency >= 0 && spec.Concurrency <= mostAtOnce, "concurrency", "from 1 to 10,000")
	require(spec.Retries == nil || *spec.Retries >= 0, "retries", "0 or more")
	require(spec.RPM >= 0, "rpm", "above 0")
	require(spec.MaxSteps >= 0, "max_steps", "1 or more")
	require(spec.Price == nil || spec.Price.Input >= 0 && spec.Price.Output >= 0, "price", "0 or more")
	require(spec.Params == "" || spec.Params.Kind() == doc.Mapping, "params", "a mapping, such as {temperature: 0}")
	require(isAddress(spec.URL), "url", "an address that starts with http:// or https://")
	require(isAddress(spec.BaseURL), "base_url", "an address that starts with http:// or https://")
	require(!strings.ContainsAny(spec.APIKeyEnv, "-${}. "), "api_key_env", "the bare name of a variable, such as OPENAI_API_KEY, and never the key itself")
}

// isAddress gives the benefit of the doubt to one that is missing or has ${ENV}.
func isAddress(text string) bool {
	address, err := url.Parse(text)
	return text == "" || strings.Contains(text, "${") || err == nil && isWebAddress(address)
}

func (fs *flaws) checkTools(spec set.System) {
	var names []string
	for _, tool := range spec.Tools {
		switch {
		case tool.Name == "":
			fs.add(set.Error, "missing-field", "tools", "every tool needs a name")
		case slices.Contains(names, tool.Name):
			fs.add(set.Error, "bad-value", "tools", "the tool %q is there twice; remove one", tool.Name)
		case tool.Parameters != "" && tool.Parameters.Kind() != doc.Mapping:
			fs.add(set.Error, "bad-value", "tools", "the parameters of %q must be a JSON Schema, such as {type: object, properties: {id: {type: string}}}", tool.Name)
		}
		names = append(names, tool.Name)
	}
	if len(spec.ToolWorker) > 0 && len(spec.Tools) == 0 {
		fs.add(set.Warning, "missing-field", "tool_worker", "the model is told of no tools; declare them under tools")
	}
}

func (fs *flaws) checkFiles(o origin) {
	from := "the set's folder"
	if o.inline {
		from = "this folder or the set's"
	}
	for _, file := range [][2]string{{"file", o.spec.File}, {"system_file", o.spec.SystemFile}, {"prompt_file", o.spec.PromptFile}} {
		key, name := file[0], file[1]
		if name != "" && !isFile(pathFrom(o.dir, name)) && (key != "file" || !strings.Contains(name, "${")) {
			fs.add(set.Error, "missing-file", key, "there is no file %s; paths start at %s", name, from)
		}
	}
}

func (fs *flaws) checkParams(spec set.System) {
	params, _ := parseJSON([]byte(spec.Params))
	for _, param := range params.Items {
		switch param.Key {
		case "model", "messages", "contents", "system", "systemInstruction", "system_instruction":
			fs.add(set.Error, "bad-value", "params", "%s cannot be among params; use the system's model, system or prompt", param.Key)
		case "stream":
			if param.JSON() != "false" {
				fs.add(set.Error, "bad-value", "params", "streamed answers cannot be read; remove stream from params")
			}
		}
	}
}

func (fs *flaws) checkTemplates(o origin) {
	read := func(key, text, file string) (t template.Template) {
		if file != "" {
			key += "_file"
		}
		t, err := readTemplate(o.dir, text, file)
		if err != nil && (file == "" || isFile(pathFrom(o.dir, file))) {
			fs.add(set.Error, "bad-template", key, "%s: %v", cmp.Or(file, key), err)
		}
		return t
	}
	w := wording{read("system", o.spec.System, o.spec.SystemFile), read("prompt", o.spec.Prompt, o.spec.PromptFile)}
	if !w.prompt.Empty() && len(w.refs()) == 0 {
		key := "prompt"
		if o.spec.PromptFile != "" {
			key = "prompt_file"
		}
		fs.add(set.Error, "bad-template", key, "the prompt has no {{input}}, so every case would be asked the same; instructions go under system or system_file")
	}
	if o.spec.Body == "" {
		return
	}
	if body, err := parseBody(o.spec.Body); err != nil {
		fs.add(set.Error, "bad-template", "body", "body: %v", err)
	} else if len(body.Refs()) == 0 {
		fs.add(set.Error, "bad-template", "body", `the body has no "{{input}}" in quotes, so every case would be asked the same`)
	}
}

func (fs *flaws) checkSecrets(spec set.System) {
	check := func(key, name, value string) {
		if secret.Named(name) && !strings.Contains(value, "${") && isKey(value) {
			fs.add(set.Warning, "literal-key", key, "%s under %s looks like a key, and this file goes into git; write ${NAME} and keep the key in the environment or .env", name, key)
		}
	}
	groups := doc.Map[doc.Map[string]]{{Name: "headers", Value: spec.Headers}, {Name: "query", Value: spec.Query}, {Name: "env", Value: spec.Env}}
	for _, fields := range groups {
		for _, field := range fields.Value {
			check(fields.Name, field.Name, field.Value)
		}
	}
	for _, link := range [][2]string{{"url", spec.URL}, {"base_url", spec.BaseURL}} {
		address, err := url.Parse(link[1])
		if err != nil {
			continue
		}
		password, _ := address.User.Password()
		check(link[0], "the password", password)
		for name, values := range address.Query() {
			check(link[0], name, values[0])
		}
	}
}

// isKey reports whether the value of a field with a secret's name is, or refers to, a key.
func isKey(value string) bool {
	return strings.Contains(value, "${") || secret.Plausible(secret.Credential(value)) && !strings.Contains(value, "{{")
}
