//go:build unix

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
)

const completion = `{"id":"bench","object":"chat.completion","model":"bench",` +
	`"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"%s%s"}}],` +
	`"usage":{"prompt_tokens":20,"completion_tokens":30,"total_tokens":50}}`

// server is an OpenAI-compatible server on loopback that repeats the question.
type server struct {
	*httptest.Server
	calls atomic.Int64
}

func newServer(latency time.Duration, padding int) *server {
	s := &server{}
	filler := strings.Repeat("More words. ", padding/12)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if err := json.UnmarshalRead(r.Body, &request, doc.V1); err != nil || len(request.Messages) == 0 {
			http.Error(w, "no messages", http.StatusBadRequest)
			return
		}
		s.calls.Add(1)
		time.Sleep(latency)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, completion, answer(request.Messages[len(request.Messages)-1].Content), filler)
	}))
	return s
}
