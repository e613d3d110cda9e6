package system

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/template"
)

const defaultMaxSteps = 20

// model is the adapter of every provider.
type model struct {
	spec     *set.System // with its variables filled in
	provider provider.Provider
	config   provider.Config
	api      provider.API // for config, which has no schema
	client   *remote.Client
	prompts  promptTemplates
	tools    toolbox

	refusesDefaults atomic.Bool // see provider.Config.Minimal

	// What the calls so far have shown of whether the server takes a schema for the answer.
	firstSchema                sync.Once
	takesSchema, refusesSchema atomic.Bool
}

func openModel(in *Instance, p provider.Provider) (_ adapter, err error) {
	spec := &in.expanded
	m := &model{spec: spec, provider: p}
	if m.tools, err = openToolbox(in); err != nil {
		return nil, err
	}
	m.config = provider.Config{
		Model: spec.Model, Params: spec.Params, Tools: spec.Tools, API: spec.API, Stream: spec.Stream, Vertex: spec.Vertex,
	}
	m.api = p.New(m.config)
	if m.prompts.system, err = readTemplate(in.origin.dir, spec.System, spec.SystemFile); err != nil {
		return nil, err
	}
	if m.prompts.user, err = readTemplate(in.origin.dir, spec.Prompt, spec.PromptFile); err != nil {
		return nil, err
	}
	signer, err := in.cloudSigner(p.Access(m.config).Cloud, &m.config)
	if err != nil {
		return nil, err
	}
	access := p.Access(m.config) // of the region that is known by now
	address := cmp.Or(spec.BaseURL, in.env[access.BaseURLEnv], access.BaseURL)
	if m.client, err = in.connect(address, access, signer); err != nil {
		return nil, err
	}
	return m, setPath(m.client.URL, m.api)
}

// setPath completes a base URL.
func setPath(address *url.URL, api provider.API) (err error) {
	path, query, _ := strings.Cut(api.Path(strings.TrimRight(address.EscapedPath(), "/")), "?")
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")
	address.RawPath = path
	address.Path, err = url.PathUnescape(path)
	return err
}

// probe sends the real parameters and tools, since those are what a provider refuses.
func (m *model) probe(ctx context.Context) error {
	system, err := m.prompts.system.Render(func(template.Ref) (doc.JSON, error) { return `""`, nil })
	if err != nil {
		return err
	}
	c := &conversation{chat: chat{system: system, messages: []doc.JSON{m.textMessage(set.RoleUser, probeText)}}}
	defer c.end()
	if err := m.tools.probe(ctx, c); err != nil {
		return err
	}
	_, err = m.call(ctx, c.chat, "")
	return err
}

func (m *model) check(request Request) error {
	_, _, err := m.prompts.render(request)
	return err
}

func (m *model) preview(request Request) (string, error) {
	const shownBytes = 24
	system, messages, err := m.prompts.render(request)
	if err != nil {
		return "", err
	}
	var notes string
	if len(m.tools.servers) > 0 {
		notes = "\n(the tools of the MCP servers are added in each trial)"
	}
	media := messages[len(messages)-1].Media
	for i, file := range media {
		media[i].Data = file.Data[:min(len(file.Data), shownBytes)]
		notes += fmt.Sprintf("\n(only the start of %s is shown: it has %d bytes)", file.Name, len(file.Data))
	}
	return m.client.Preview(m.api.Request(system, mapped(messages, m.api.Message))) + notes, nil
}

func (m *model) close() {
	m.client.Close()
	m.tools.close()
}
