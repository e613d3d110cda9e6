package main

import (
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/goldset/goldset/internal/testkit"
)

// TestLive runs testdata/live against a real model at $LIVE, and testdata/live/api through each API that its server
// speaks. What a model says can differ from one processor to another, so the scripts rely on few of its words.
func TestLive(t *testing.T) {
	testkit.Slow(t)
	size := testkit.Variable(t, "GOLDSET_LIVE", "135M, to install and serve a real model")
	t.Parallel()
	server := "LIVE=" + serveModel(t, size)
	t.Run("commands", func(t *testing.T) { testscript.Run(t, scriptsIn("live", server)) })
	for _, api := range []struct{ name, keys, limit string }{
		{"chat", "type: openai", "max_tokens"},
		{"responses", "type: openai, api: responses", "max_output_tokens"},
		{"messages", "type: anthropic", "max_tokens"},
	} {
		for _, stream := range []string{"false", "true"} {
			t.Run(api.name+" stream="+stream, func(t *testing.T) {
				keys := api.keys + ", stream: " + stream
				testscript.Run(t, scriptsIn("live/api", server, "KEYS="+keys, "LIMIT="+api.limit, "STREAM="+stream))
			})
		}
	}
}

// serveModel starts llama.cpp, and returns its address once it has loaded the model.
func serveModel(t *testing.T, size string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	free.Close()
	server := exec.CommandContext(t.Context(), filepath.Join(repository, ".ci", "live", "serve"), port, size)
	var output []byte
	stopped := make(chan struct{})
	go func() {
		output, err = server.CombinedOutput()
		close(stopped)
	}()
	t.Cleanup(func() { <-stopped })
	for !isHealthy("http://" + address + "/health") {
		select {
		case <-stopped:
			t.Fatalf("the server stopped: %v\n%s", err, output)
		case <-time.After(200 * time.Millisecond):
		}
	}
	return "http://" + address
}

func isHealthy(url string) bool {
	response, err := http.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
