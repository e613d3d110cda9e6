package mcp

import (
	"context"
	"maps"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/goldset/goldset/internal/system/process"
)

func (s *Session) transport() (_ sdk.Transport, err error) {
	if s.server.URL == "" {
		s.server.Program.Limit = s.server.Limit
		s.program, err = s.server.Program.Start()
		return stdio{s.program}, err
	}
	client := *s.server.Client
	client.Transport = withHeader{client.Transport, s.server.Header, s.server.Limit}
	return &sdk.StreamableClientTransport{
		Endpoint: s.server.URL, HTTPClient: &client, DisableStandaloneSSE: true, MaxEventSize: s.server.Limit,
	}, nil
}

// stdio takes the place of the SDK's transport for programs, so that a server has a process group, and
// its stderr is kept, like any other program's.
type stdio struct{ program *process.Running }

func (t stdio) Connect(context.Context) (sdk.Connection, error) { return t, nil }

func (stdio) SessionID() string { return "" }

// Read passes over lines that are no messages, as other clients do, since many servers log to stdout.
func (t stdio) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, ok := <-t.program.Lines
		if !ok {
			return nil, endedError{t.program.Wait()}
		}
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message, nil
		}
	}
}

func (t stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = t.program.Stdin.Write(append(line, '\n')) // Read reports a program that has ended, and can say why
	}()
	select {
	case <-written:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t stdio) Close() error {
	t.program.Stop(true)
	return nil
}

// endedError says how a server's program ended.
type endedError struct{ error }

// withHeader adds the definition's headers to every request, and bounds every response.
type withHeader struct {
	next   http.RoundTripper
	header http.Header
	limit  int
}

func (t withHeader) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.header)
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, int64(t.limit))
	}
	return response, err
}
