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

const chunk = `data: {"id":"bench","object":"chat.completion.chunk","model":"bench","choices":[{"index":0,%s}]}` +
	"\n\n"

const filling = "More words. "

// server is an OpenAI-compatible server on loopback that repeats the question.
type server struct {
	*httptest.Server
	calls   atomic.Int64
	streams bool // an event for each word
	flushes bool // and a packet for each event
}

func newServer(latency time.Duration, padding int) *server {
	s := &server{}
	filler := strings.Repeat(filling, padding/len(filling))
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if err := json.UnmarshalRead(r.Body, &request, doc.V1); err != nil || len(request.Messages) == 0 {
			http.Error(w, "no messages", http.StatusBadRequest)
			return
		}
		s.calls.Add(1)
		time.Sleep(latency)
		text := answer(request.Messages[len(request.Messages)-1].Content)
		if s.streams {
			s.writeStream(w, text+filler)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, completion, text, filler)
	}))
	return s
}

func (s *server) writeStream(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for word := range strings.SplitAfterSeq(text, " ") {
		fmt.Fprintf(w, chunk, `"delta":{"content":"`+word+`"},"finish_reason":null`)
		if s.flushes {
			w.(http.Flusher).Flush()
		}
	}
	fmt.Fprintf(w, chunk, `"delta":{},"finish_reason":"stop"`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
