package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

type trialsJSON struct {
	Trials struct{ Pass, Fail, Error int }
	Failed []string
}

func chatCompletion(content string) string {
	return fmt.Sprintf(`{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%q}}]}`, content)
}

// chatServer hands the last message of each chat completion request to respond.
func chatServer(t *testing.T, respond func(w http.ResponseWriter, last string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
			return
		}
		respond(w, request.Messages[len(request.Messages)-1].Content)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// modelSet has the system bot at that address, and n cases whose input is their number and which must end in 0 to 6.
func modelSet(t *testing.T, address, drawer string, n int) user {
	archive := fmt.Sprintf("-- goldset.yaml --\nformat: 1\nname: m\nsystems:\n"+
		"  bot: {type: openai, model: m, base_url: '%s', api_key_env: BOT}\n-- %s/cases.yaml --\n", address, drawer)
	for i := range n {
		archive += fmt.Sprintf("- {id: c%d, input: %[1]d, capability: c, must: [{regex: '[0-6]$'}]}\n", i)
	}
	return user{t: t, dir: testkit.Tree(t, archive), env: []string{"BOT=sk-test-31c9e7"}}
}

func TestFlakyServerGivesTheSameVerdicts(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	var mu sync.Mutex
	dice, faulty, faults, answers := rand.New(rand.NewPCG(1, 2)), false, 0, 0
	u := modelSet(t, chatServer(t, func(w http.ResponseWriter, last string) {
		mu.Lock()
		defer mu.Unlock()
		if !faulty || dice.Float64() >= 0.3 {
			answers++
			fmt.Fprint(w, chatCompletion(last))
			return
		}
		switch faults++; faults % 4 {
		case 0:
			w.Header().Set("Retry-After", "0.01")
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			w.WriteHeader(http.StatusInternalServerError)
		case 2:
			fmt.Fprint(w, chatCompletion(last)[:40])
		default:
			panic(http.ErrAbortHandler) // drops the connection
		}
	}), "dev", 1000)
	var healthy, flaky trialsJSON
	u.exits(0, "run", "bot", "--concurrency", "128", "--json").decode(&healthy)
	mu.Lock()
	faulty, answers = true, 0
	mu.Unlock()
	u.exits(0, "run", "bot", "--concurrency", "128", "--json").decode(&flaky)
	mu.Lock()
	defer mu.Unlock()
	if healthy.Trials.Pass != 700 || flaky.Trials != healthy.Trials || !slices.Equal(flaky.Failed, healthy.Failed) ||
		faults < 300 || answers != 1000 {
		t.Errorf("healthy %+v; flaky %+v, with %d faults and %d answers", healthy.Trials, flaky.Trials, faults, answers)
	}
}

func TestLongRetryAfterStopsAndResumes(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	u := modelSet(t, chatServer(t, func(w http.ResponseWriter, last string) {
		if calls.Add(1) == 5 {
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, chatCompletion(last))
	}), "dev", 10)
	if stopped := u.exits(3, "run", "bot", "--concurrency", "1", "--name", "first"); !strings.Contains(stopped.stderr,
		"--resume first") || calls.Load() != 5 {
		t.Errorf("%d calls: %s", calls.Load(), stopped.stderr)
	}
	var run trialsJSON
	if u.exits(0, "run", "--resume", "first", "--json").decode(&run); run.Trials.Pass != 7 || calls.Load() != 11 {
		t.Errorf("%+v after %d calls", run, calls.Load())
	}
}

func TestStopOnHeldoutNamesItsCauseAndNoCase(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	u := modelSet(t, chatServer(t, func(w http.ResponseWriter, last string) {
		if calls.Add(1) > 3 {
			http.Error(w, `{"error":{"code":"insufficient_quota","message":"no credit for the input `+last+`"}}`,
				http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(w, chatCompletion(last))
	}), "heldout", 10)
	said := u.exits(3, "run", "bot", "--drawer", "heldout").stderr
	if !strings.Contains(said, "HTTP 429 Too Many Requests: the quota is spent") || strings.Contains(said, "no credit") {
		t.Error(said)
	}
}

func TestProvidersRefusalStopsAtOnceAndSpendsNoLook(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{400, `{"error":{"message":"Unsupported.","param":"max_tokens","code":"unsupported_parameter"}}`, "max_tokens"},
		{401, `{"error":{"message":"Incorrect API key provided: sk-test-31c9e7"}}`, "provided: [redacted]"},
	} {
		for _, drawer := range []string{"dev", "heldout"} {
			var calls atomic.Int64
			u := modelSet(t, chatServer(t, func(w http.ResponseWriter, _ string) {
				calls.Add(1)
				http.Error(w, tc.body, tc.status)
			}), drawer, 20)
			stopped := u.exits(2, "run", "bot", "--drawer", drawer, "--concurrency", "1")
			if !strings.Contains(stopped.stderr, tc.want) || calls.Load() != 1 || u.looksUsed() != 0 {
				t.Errorf("%s: %d calls, %d looks: %s", drawer, calls.Load(), u.looksUsed(), stopped.stderr)
			}
		}
	}
}

func TestTokenLimitWithNoAnswerIsNoPass(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	address := chatServer(t, func(w http.ResponseWriter, _ string) {
		calls.Add(1)
		fmt.Fprint(w, `{"choices":[{"finish_reason":"length","message":{"content":null}}]}`)
	})
	u := user{t: t, env: []string{"OPENAI_BASE_URL=" + address, "OPENAI_API_KEY="},
		dir: testkit.Tree(t, `-- goldset.yaml --
{format: 1, name: m}
-- dev/cases.yaml --
- {id: a, input: hi, capability: c, never: [{contains: secret}]}
`)}
	u.exits(3, "run", "openai:m", "--name", "r")
	if shown := u.try("show", "r", "a").stdout; !strings.Contains(shown, "token limit") || calls.Load() != 1 {
		t.Errorf("%d calls: %s", calls.Load(), shown)
	}
}

// documentedWorker returns a file of examples/workers, having checked that a page of the docs prints it whole.
func documentedWorker(t *testing.T, page, name string) string {
	code := readDoc(t, "examples/workers/"+name)
	if !strings.Contains(readDoc(t, page), "\n"+code+"```\n") {
		t.Fatalf("%s does not show %s as it is", page, name)
	}
	return "-- " + name + " --\n" + code
}

func TestDocumentedWorkers(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for name, interpreter := range map[string]string{"worker.py": "python3", "worker.mjs": "node"} {
		t.Run(name, func(t *testing.T) {
			testkit.Program(t, interpreter)
			u := user{t: t, dir: testkit.Tree(t, documentedWorker(t, "docs/reference/programs.md", name)+`-- goldset.yaml --
{format: 1, name: w}
-- dev/cases.yaml --
- {id: a, input: "Grüße\n😀\u2028x", capability: c, must: [{equals: "You said: Grüße\n😀\u2028x", exact: true}]}
- {id: b, input: one, turns: [two], capability: c, must: [{equals: "You said: two"}]}
`)}
			u.exits(0, "run", "worker:"+interpreter+" "+name, "--concurrency", "1", "--min", "1")
		})
	}
}

func TestDocumentedToolWorker(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "python3")
	address := chatServer(t, func(w http.ResponseWriter, last string) {
		order, asked := strings.CutPrefix(last, "Refund ")
		if !asked {
			fmt.Fprint(w, chatCompletion(last))
			return
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"refund",`+
			`"arguments":%q}}]}}]}`, `{"order":"`+order+`"}`)
	})
	worker := documentedWorker(t, "docs/reference/agents.md", "tools.py")
	u := user{t: t, env: []string{"OPENAI_API_KEY="}, dir: testkit.Tree(t, worker+`-- goldset.yaml --
format: 1
name: tools
systems:
  agent: {type: openai, model: m, base_url: '`+address+`', tool_worker: [python3, tools.py], tools: [{name: refund}]}
-- dev/cases.yaml --
- id: known
  input: Refund A
  state: {order: {id: A, refunded: false}}
  capability: c
  must: [{equals: refunded}, {tool: {name: refund, args: {order: A}}}, {state: {order: {refunded: true}}}]
- id: unknown
  input: Refund B
  state: {order: {id: A, refunded: false}}
  capability: c
  must: [{contains: no such order}, {state: {order: {refunded: false}}}]
`)}
	u.exits(0, "run", "agent", "--repeats", "2", "--concurrency", "1", "--min", "1")
}
