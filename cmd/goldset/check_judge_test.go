package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

const judgedOverHTTP = `-- goldset.yaml --
format: 1
name: judged
judge: grader
systems:
  bot: {type: replay, file: bot.jsonl}
  grader: {type: openai, model: m, base_url: '%s', price: {input: 1000, output: 0}}
-- dev/cases.yaml --
- {id: must, capability: c, input: 'Fill in {{input}} and ${HOME}: {"a": "=1+1"}', must: [Names Paris.]}
- {id: never, capability: c, input: Where?, never: [Names Paris.]}
-- bot.jsonl --
{"id": "must", "output": "Paris"}
{"id": "never", "output": "Paris"}
`

type trialCounts struct{ Pass, Fail, Error, Pending int }

// judgeServer answers the questions with respond, which gets their number from 1, and
// anything else with a greeting.
func judgeServer(t *testing.T, respond func(w http.ResponseWriter, n int32, prompt string)) (user, *atomic.Int32) {
	var questions atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		if prompt := request.Messages[0].Content; strings.Contains(prompt, "Names Paris.") {
			respond(w, questions.Add(1), prompt)
		} else {
			judgeSays(w, `"Hello."`, "stop")
		}
	}))
	t.Cleanup(server.Close)
	return user{t: t, dir: testkit.Tree(t, fmt.Sprintf(judgedOverHTTP, server.URL))}, &questions
}

func judgeSays(w http.ResponseWriter, content, finish string) {
	fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %s}, "finish_reason": %q}],
		"usage": {"prompt_tokens": 500, "completion_tokens": 5}}`, content, finish)
}

func TestJudgeAfterARateLimit(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	var verbatim atomic.Bool
	u, questions := judgeServer(t, func(w http.ResponseWriter, n int32, prompt string) {
		if strings.Contains(prompt, "\n"+`Fill in {{input}} and ${HOME}: {"a": "=1+1"}`+"\n") {
			verbatim.Store(true)
		}
		if n == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		judgeSays(w, `"{\"reason\": \"it does\", \"verdict\": \"yes\"}"`, "stop")
	})
	var run struct {
		Trials trialCounts
		Failed []string
	}
	u.exits(0, "run", "bot", "--json").decode(&run)
	if run.Trials != (trialCounts{Pass: 1, Fail: 1}) || run.Failed[0] != "never" || questions.Load() != 3 ||
		!verbatim.Load() {
		t.Errorf("%+v after %d questions; input seen verbatim: %t", run, questions.Load(), verbatim.Load())
	}
}

func TestJudgeOutOfTokens(t *testing.T) {
	t.Parallel()
	u, questions := judgeServer(t, func(w http.ResponseWriter, _ int32, _ string) { judgeSays(w, "null", "length") })
	var run struct{ Trials trialCounts }
	u.exits(3, "run", "bot", "--name", "first", "--json").decode(&run)
	if shown := u.exits(0, "show", "first", "never").stdout; run.Trials != (trialCounts{Error: 2}) ||
		questions.Load() != 2 || !strings.Contains(shown, "token limit") {
		t.Errorf("%+v after %d questions:\n%s", run, questions.Load(), shown)
	}
}

func TestJudgeStopsTheRun(t *testing.T) {
	t.Parallel()
	u, _ := judgeServer(t, func(w http.ResponseWriter, _ int32, _ string) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": {"message": "Unsupported parameter: 'temperature'", "code": "unsupported_parameter", `+
			`"param": "temperature"}}`)
	})
	if o := u.exits(2, "run", "bot"); !strings.Contains(o.stderr, "temperature") || !strings.Contains(o.stderr, "judge") {
		t.Error(o.stderr)
	}
}

func TestJudgeWithASpentQuotaIsResumed(t *testing.T) {
	t.Parallel()
	var restored atomic.Bool
	u, _ := judgeServer(t, func(w http.ResponseWriter, _ int32, _ string) {
		if !restored.Load() {
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		judgeSays(w, `"no"`, "stop")
	})
	if o := u.exits(3, "run", "bot", "--name", "first"); !strings.Contains(o.stderr, "--resume") {
		t.Error(o.stderr)
	}
	restored.Store(true)
	var run struct{ Trials trialCounts }
	if u.exits(0, "run", "bot", "--resume", "first",
		"--json").decode(&run); run.Trials != (trialCounts{Pass: 1, Fail: 1}) {
		t.Errorf("%+v", run)
	}
}
