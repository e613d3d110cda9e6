package system

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/secret"
)

// expander fills in ${ENV}, remembers the first variable that is missing, and
// tells the scrubber of the secrets that it comes across.
type expander struct {
	env     secret.Env
	secrets *secret.Scrubber
	err     error
}

// expand returns the definition with its variables filled in, and adds its env to
// the instance's. Prompts are left as they are.
func (in *Instance) expand() (set.System, error) {
	spec, e := in.Spec, expander{env: maps.Clone(in.env), secrets: in.secrets}
	for _, variable := range spec.Env {
		value := e.text(variable.Value)
		in.secrets.AddVariable(variable.Name, value)
		in.env.Set(variable.Name, value)
	}
	e.env = in.env
	spec.File, spec.Model, spec.Version = e.text(spec.File), e.text(spec.Model), e.text(spec.Version)
	spec.URL, spec.BaseURL = e.address(spec.URL), e.address(spec.BaseURL)
	spec.Headers, spec.Query = e.fields(spec.Headers), e.fields(spec.Query)
	spec.Body, spec.Params = e.json(spec.Body), e.json(spec.Params)
	spec.Command, spec.Setup = e.argv(spec.Command), e.argv(spec.Setup)
	spec.ToolWorker, spec.APIKeyCommand = e.argv(spec.ToolWorker), e.argv(spec.APIKeyCommand)
	return spec, e.err
}

func (e *expander) text(text string) string {
	expanded, err := e.env.Expand(text)
	e.err = cmp.Or(e.err, err)
	return expanded
}

// argv leaves unknown variables alone: they may belong to the script of `sh -c`.
func (e *expander) argv(argv set.Argv) set.Argv {
	argv = slices.Clone(argv)
	for i, word := range argv {
		if !strings.Contains(word, "${GOLDSET_REQUEST") {
			argv[i], _ = e.env.Expand(word)
		}
	}
	return argv
}

func (e *expander) address(text string) string {
	text = e.text(text)
	e.secrets.AddVariable("", text)
	if address, err := url.Parse(text); err == nil {
		for name, values := range address.Query() {
			e.field(name, values[0])
		}
	}
	return text
}

func (e *expander) fields(fields doc.Map[string]) doc.Map[string] {
	fields = slices.Clone(fields)
	for i, field := range fields {
		fields[i].Value = strings.TrimSpace(e.field(field.Name, field.Value))
	}
	return fields
}

// field expands the value of a header, a parameter or a member of a body.
func (e *expander) field(name, written string) string {
	value := e.text(written)
	if !secret.Named(name) || strings.Contains(value, "{{") {
		return value
	}
	for _, used := range e.env.Used(written) {
		e.secrets.Add(used)
	}
	e.secrets.Add(secret.Credential(value))
	return value
}

func (e *expander) json(value doc.JSON) doc.JSON {
	root, err := parseJSON([]byte(value))
	if err != nil {
		return value
	}
	var walk func(n *doc.Node)
	walk = func(n *doc.Node) {
		if n.Kind == doc.Text && strings.Contains(n.Text, "${") {
			n.Text = e.field(n.Key, n.Text)
		}
		for i := range n.Items {
			walk(&n.Items[i])
		}
	}
	walk(&root)
	return root.JSON()
}
