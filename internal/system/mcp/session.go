// Package mcp connects to servers of the Model Context Protocol, and calls their tools.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/system/process"
)

// mostTools also ends a list whose pages go round in a circle.
const mostTools = 2000

// Server says how to reach a server: by starting Program, or else at URL.
type Server struct {
	Program process.Program
	URL     string
	Header  http.Header
	Client  *http.Client  // its connections are shared, and its redirect rule applies
	Timeout time.Duration // of connecting, and of each call
	Limit   int           // bytes of one message
}

// Session is one connection to a server. It is not safe for concurrent use.
type Session struct {
	Tools []provider.Tool

	server  Server
	client  *sdk.ClientSession
	program *process.Running // nil over HTTP
}

// Connect starts or reaches a server, and lists its tools. The caller closes the session.
func Connect(ctx context.Context, server Server) (_ *Session, err error) {
	s := &Session{server: server}
	transport, err := s.transport()
	if err != nil {
		return nil, err
	}
	ctx, cancel := process.Deadline(ctx, s.server.Timeout)
	defer cancel()
	// No capability is offered: a server that could ask the model or the user would be a second agent.
	options := &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}
	client := sdk.NewClient(&sdk.Implementation{Name: "goldset", Version: "1"}, options)
	if s.client, err = client.Connect(ctx, transport, nil); err == nil {
		err = s.listTools(ctx)
	}
	if err != nil {
		err = s.broken(ctx, err)
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) listTools(ctx context.Context) error {
	for tool, err := range s.client.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if len(s.Tools) == mostTools {
			return fmt.Errorf("it lists more than %d tools, or the same pages again and again", mostTools)
		}
		if tool == nil {
			continue
		}
		schema := cmp.Or(jsonOf(tool.InputSchema), `{"type":"object"}`)
		s.Tools = append(s.Tools, provider.Tool{Name: tool.Name, Description: tool.Description, Parameters: schema})
	}
	if len(s.Tools) == 0 {
		return errors.New("it offers no tools")
	}
	return nil
}

// Call calls a tool. A call that the server refuses or fails has a Result; only a broken server is an error.
func (s *Session) Call(ctx context.Context, name string, args doc.JSON) (Result, error) {
	ctx, cancel := process.Deadline(ctx, s.server.Timeout)
	defer cancel()
	result, err := s.client.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: jsontext.Value(args)})
	if err == nil {
		return readResult(result), nil
	}
	// The SDK gives faults of the connection these codes of its own.
	inTransit := []int64{-32003, -32004, -32005}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && !slices.Contains(inTransit, refusal.Code) {
		return failed(refusal.Message), nil
	}
	return Result{}, s.broken(ctx, err)
}

// broken words why the server is of no more use, and kills it if it is a program.
func (s *Session) broken(ctx context.Context, err error) error {
	err = cmp.Or(context.Cause(ctx), err)
	if s.program == nil {
		return err
	}
	if ended, ok := errors.AsType[endedError](err); ok {
		err = ended
	}
	return s.program.Abort(err)
}

// Close ends the session, and waits for a program to leave.
func (s *Session) Close() {
	if s.program != nil {
		s.program.Stop(true)
	}
	if s.client != nil {
		_ = s.client.Close() // the trial's work is done, whatever the server says to this
	}
}
