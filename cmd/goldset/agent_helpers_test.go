package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

var _ = program("mcp-tools", func() {
	fmt.Println("a log line, which many servers print")
	_ = toolServer().Run(context.Background(), &mcp.StdioTransport{})
})

// toolServer lists its tools two to a page.
func toolServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tools"}, &mcp.ServerOptions{PageSize: 2})
	type result = *mcp.CallToolResult
	add := func(name string, run func(ctx context.Context) (result, error)) {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object"}`)}
		server.AddTool(tool, func(ctx context.Context, _ *mcp.CallToolRequest) (result, error) { return run(ctx) })
	}
	text := func(value any) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(value)}} }
	gives := func(name string, r mcp.CallToolResult) {
		add(name, func(context.Context) (result, error) { return new(r), nil })
	}
	var count atomic.Int64
	add("count", func(context.Context) (result, error) { return &mcp.CallToolResult{Content: text(count.Add(1))}, nil })
	add("refuse", func(context.Context) (result, error) { return nil, errors.New("not today") })
	add("hang", func(ctx context.Context) (result, error) {
		ctx, cancel := context.WithTimeout(ctx, 8*time.Second) // or its HTTP server could never be closed
		defer cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	})
	add("die", func(context.Context) (result, error) {
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(7)
		return nil, nil
	})
	gives("fail", mcp.CallToolResult{Content: text("no such order"), IsError: true})
	gives("token", mcp.CallToolResult{Content: text(os.Getenv("SHOP_TOKEN"))})
	gives("shop.weather", mcp.CallToolResult{Content: text("mild"), StructuredContent: map[string]int{"degrees": 18}})
	image := &mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n0000")}
	gives("photo", mcp.CallToolResult{Content: []mcp.Content{image}})
	return server
}

// obedientModel speaks OpenAI's chat API. Each line of the first message is a call to make, as NAME or NAME ARGS,
// and is refused unless the tool was declared. It then answers with all that it was told since.
func obedientModel(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content any
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	lines := strings.Split(strings.TrimSpace(fmt.Sprint(request.Messages[0].Content)), "\n")
	var told []string
	for _, message := range request.Messages[1:] {
		if message.Role == "tool" {
			lines = lines[1:]
		}
		if message.Role != "assistant" {
			told = append(told, fmt.Sprint(message.Content))
		}
	}
	for _, tool := range request.Tools {
		if len(lines) > 0 && strings.HasPrefix(lines[0]+" ", tool.Function.Name+" ") {
			args := strings.TrimPrefix(lines[0], tool.Function.Name)
			fmt.Fprintf(w, `{"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls":
				[{"id": "c", "type": "function", "function": {"name": %q, "arguments": %q}}]}}]}`, tool.Function.Name, args)
			return
		}
	}
	answer, _ := json.Marshal(fmt.Sprintf("%d tools; %s", len(request.Tools), strings.Join(told, " | ")))
	judgeSays(w, string(answer), "stop")
}

func serveLocally(tb testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return server.URL
}

// scriptAgentServers sets $MODEL to an obedientModel, and $TOOLS to a toolServer that wants a key.
func scriptAgentServers(ts *testscript.TestScript, _ bool, _ []string) {
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return toolServer() }, nil)
	ts.Setenv("MODEL", serveLocally(testOf(ts), http.HandlerFunc(obedientModel)))
	ts.Setenv("TOOLS", serveLocally(testOf(ts), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer tok-4f9a8b7c6d5e4f3a" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	})))
}
