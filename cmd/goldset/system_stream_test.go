package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestSummariesCountBlockedTrialsAndTimeTheFirstToken(t *testing.T) {
	t.Parallel()
	address := chatServer(t, func(w http.ResponseWriter, last string) {
		reason := "stop"
		if last == "1" || last == "2" {
			reason = "content_filter"
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":"0"},"finish_reason":%q}],`+
			`"usage":{"prompt_tokens":10,"prompt_tokens_details":{"cached_tokens":4}}}`+"\n\n", reason)
	})
	u := modelSet(t, address, "dev", 5)
	header := textOf(t, filepath.Join(u.dir, "goldset.yaml"))
	u.put("goldset.yaml", strings.Replace(header, "model: m", "model: m, stream: true", 1))
	u.exits(0, "run", "bot", "--name", "first").wants(0, "refused or filtered 2 answers", "(20 cached)", "first token")
	u.exits(0, "run", "bot", "--name", "second")
	u.exits(0, "compare", "first", "second").wants(0, "refused or filtered 4 answers (2 of the candidate's)")
	var stored struct {
		Blocked    int
		FirstToken struct{ Median float64 } `json:"first_token_ms"`
	}
	u.exits(0, "show", "first", "--json").decode(&stored)
	if stored.Blocked != 2 || stored.FirstToken.Median <= 0 {
		t.Errorf("%+v", stored)
	}
}
