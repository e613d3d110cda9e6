package system

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/mcp"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/remote"
)

// mcpTimeout is shorter than a model's, as tools answer quickly as a rule. It leaves npx time for a download.
const mcpTimeout = time.Minute

// mcpServer is one of a definition's servers. Each trial connects to it anew, so that none sees another's state.
type mcpServer struct {
	mcp.Server
	name, prefix string
	reached      atomic.Bool
}

// mcpTool is a tool of a server that a trial is connected to.
type mcpTool struct {
	server  *mcpServer
	session *mcp.Session
	name    string // as the server calls it
}

func openMCPServer(in *Instance, number int, spec set.MCPServer) (*mcpServer, error) {
	s := &mcpServer{name: fmt.Sprintf("MCP server %d", number), prefix: spec.Prefix}
	s.URL = spec.URL
	s.Limit = maxReplyBytes
	s.Timeout = cmp.Or(time.Duration(in.Spec.Timeout), mcpTimeout)
	if spec.URL == "" {
		s.Program = in.program(spec.Command)
		for _, variable := range spec.Env {
			s.Program.Env = append(s.Program.Env, variable.Name+"="+variable.Value)
		}
		return s, nil
	}
	s.Client = remote.NewHTTPClient(in.Concurrency)
	s.Header = http.Header{"User-Agent": {"goldset"}}
	return s, setHeaders(s.Header, spec.Headers)
}

// connect stops the run if a server that is given nothing of a case fails before it has ever answered.
func (s *mcpServer) connect(ctx context.Context, dir trialDir) (*mcp.Session, error) {
	server := s.Server
	server.Program = dir.place(server.Program)
	server.URL = dir.fill(server.URL)
	server.Header = http.Header{}
	for name, values := range s.Header {
		server.Header[name] = mapped(values, dir.fill)
	}
	session, err := mcp.Connect(ctx, server)
	switch {
	case err == nil:
		s.reached.Store(true)
		return session, nil
	case dir == "" && !s.reached.Load() && ctx.Err() == nil:
		return nil, process.Unusable{Err: fault.New(fault.NoAnswer, "%s cannot be used: %w", s.name, err)}
	}
	return nil, external{fmt.Errorf("%s: %w", s.name, err)}
}

// connect gives a trial its own session with each server, and declares their tools in its chat.
func (t toolbox) connect(ctx context.Context, c *conversation) error {
	if len(t.servers) == 0 {
		return nil
	}
	sessions, errs := make([]*mcp.Session, len(t.servers)), make([]error, len(t.servers))
	var all sync.WaitGroup
	for i, server := range t.servers {
		all.Go(func() { sessions[i], errs[i] = server.connect(ctx, c.request.TrialDir) })
	}
	all.Wait()
	for _, session := range sessions {
		if session != nil {
			c.atEnd = append(c.atEnd, session.Close)
		}
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	c.mcpTools = map[string]mcpTool{}
	c.chat.tools = slices.Clone(t.declared)
	for i, session := range sessions {
		for _, tool := range session.Tools {
			if err := t.declare(c, tool, mcpTool{t.servers[i], session, tool.Name}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t toolbox) declare(c *conversation, tool provider.Tool, source mcpTool) error {
	tool.Name = toolName(source.server.prefix + tool.Name)
	other := ""
	if earlier, taken := c.mcpTools[tool.Name]; taken {
		other = earlier.server.name
	} else if t.declares(tool.Name) {
		other = "the definition's tools"
	}
	if other != "" {
		return &Fatal{fault.Bad("the tool %q comes from both %s and %s", tool.Name, other, source.server.name).
			WithHint("give one of the servers a prefix, such as prefix: shop_")}
	}
	c.mcpTools[tool.Name] = source
	c.chat.tools = append(c.chat.tools, tool)
	return nil
}

// toolName replaces the characters, such as a dot, that MCP allows in a name and models' APIs do not.
func toolName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// call returns what the trial keeps of the result, and the images for the model.
func (t mcpTool) call(ctx context.Context, call *provider.Call) (mcp.Result, error) {
	result, err := t.session.Call(ctx, t.name, call.Args)
	if err != nil {
		err = fmt.Errorf("%s, in a call of %s: %w", t.server.name, call.Name, err)
		if t.server.URL != "" {
			err = external{err} // the fault may lie on the way there
		}
		return mcp.Result{}, err
	}
	call.Result, call.Failed = result.Told, result.Failed
	return result, nil
}
