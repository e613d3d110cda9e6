package system

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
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

// expand sets in.expanded, and adds the definition's env to the instance's. Prompts are left as
// they are. The error names the first variable that has no value, which stays as it is written.
func (in *Instance) expand() error {
	spec := in.Spec
	if spec.Fixture != nil { // these stand for themselves until a trial fills them in
		in.env.Set(trialDirVariable, "${"+trialDirVariable+"}")
		in.env.Set(trialIDVariable, "${"+trialIDVariable+"}")
		defer delete(in.env, trialDirVariable)
		defer delete(in.env, trialIDVariable)
	}
	e := expander{env: maps.Clone(in.env), secrets: in.secrets} // a clone, so that no value in env sees another
	for _, variable := range spec.Env {
		value := e.text(variable.Value)
		in.secrets.AddVariable(variable.Name, value)
		in.env.Set(variable.Name, value)
	}
	e.env = in.env
	spec.File, spec.Model, spec.Version = e.text(spec.File), e.text(spec.Model), e.text(spec.Version)
	spec.URL, spec.BaseURL = e.address(spec.URL), e.address(spec.BaseURL)
	spec.Region = e.text(spec.Region)
	if v := spec.Vertex; v != nil {
		spec.Vertex = &provider.Vertex{Project: e.text(v.Project), Location: e.text(v.Location)}
	}
	spec.Headers, spec.Query = e.fields(spec.Headers), e.fields(spec.Query)
	spec.Body, spec.Params = e.json(spec.Body), e.json(spec.Params)
	spec.Command, spec.Setup = mapped(spec.Command, e.argument), mapped(spec.Setup, e.argument)
	spec.ToolWorker, spec.APIKeyCommand = mapped(spec.ToolWorker, e.argument), mapped(spec.APIKeyCommand, e.argument)
	spec.Python, spec.Node = mapped(spec.Python, e.argument), mapped(spec.Node, e.argument)
	spec.MCP = mapped(spec.MCP, e.server)
	if f := spec.Fixture; f != nil {
		spec.Fixture = &set.Fixture{
			Before: mapped(f.Before, e.argument), After: mapped(f.After, e.argument),
			Cleanup: mapped(f.Cleanup, e.argument), KeepWorkers: f.KeepWorkers,
		}
	}
	in.expanded = spec
	return e.err
}

func (e *expander) server(s set.MCPServer) set.MCPServer {
	s.Command, s.URL, s.Headers = mapped(s.Command, e.argument), e.address(s.URL), e.fields(s.Headers)
	s.Env = mapped(s.Env, func(variable doc.Entry[string]) doc.Entry[string] {
		variable.Value = e.text(variable.Value)
		e.secrets.AddVariable(variable.Name, variable.Value)
		return variable
	})
	return s
}

func (e *expander) text(text string) string {
	expanded, err := e.env.Expand(text)
	e.err = cmp.Or(e.err, err)
	return expanded
}

// argument leaves unknown variables alone: they may belong to the script of `sh -c`.
func (e *expander) argument(word string) string {
	if !strings.Contains(word, "${GOLDSET_REQUEST") {
		word, _ = e.env.Expand(word)
	}
	return word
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
