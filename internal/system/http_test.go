package system

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/testkit"
)

func TestServiceBodyAndOutput(t *testing.T) {
	srv := serve(t, `{"data":{"answers":[{"z":1.10,"a":2}]},
		"context":[{"id":7,"text":"t"}],"state":"done","usage":{"prompt_tokens":3}}`)
	in := bot(t, `{type: http, url: '%s/ask?v=1', query: {lang: 'a b'}, headers: {X-Token: '${TEST_KEY}'},
    output: '$.data.answers[0]',
    body: {q: 'Q: {{input.q}}', n: '{{input.n}}', order: '{{state.orders[0]}}', fixed: [007, 1.0]}}`, srv.URL)
	request := InputRequest(`{"q":"say \"{{state}}\" ${TEST_KEY}","n":12345678901234567890}`)
	request.State = `{"orders":[{"id":"A"}]}`
	reply := answer(t, in, request)
	equal(t, "body", srv.bodies[0],
		`{"q":"Q: say \"{{state}}\" ${TEST_KEY}","n":12345678901234567890,"order":{"id":"A"},"fixed":["007",1.0]}`)
	equal(t, "address", srv.requests[0].RequestURI, "/ask?v=1&lang=a+b")
	equal(t, "header", srv.requests[0].Header.Get("X-Token"), testKey)
	reply.LatencyMS = 0
	sameJSON(t, reply, `{"output":"{\"z\":1.10,\"a\":2}","context":[{"id":"7","text":"t"}],"unseen":["state"],
		"usage":{"input_tokens":3,"output_tokens":0}}`)
}

func TestServiceSeesOnlyTheRequest(t *testing.T) {
	srv := serve(t, `{"output":"ok"}`)
	s := load(t, fmt.Sprintf("{type: http, url: '%s'}", srv.URL), `-- dev/c.yaml --
- {id: hidden, input: hi, state: {n: 1}, capability: c, must: [{contains: x}], solution: x, tool_results: {t: 1}}
`)
	answer(t, open(t, s, "bot"), NewRequest(s, s.Cases[0], 0))
	equal(t, "body", srv.bodies[0],
		`{"input":"hi","files":{},"messages":[{"role":"user","content":"hi"}],"state":{"n":1}}`)
}

func TestSessionSpansOneTrial(t *testing.T) {
	srv := serve(t, `{"output":"ok"}`)
	in := bot(t, "{type: http, url: '%s', body: {id: '{{session}}'}}", srv.URL)
	request := say("a")
	request.Turns = []string{"b"}
	answer(t, in, request)
	answer(t, in, request)
	equal(t, "the same in both turns", srv.bodies[0], srv.bodies[1])
	equal(t, "the same in both trials", srv.bodies[0] == srv.bodies[2], false)
}

func TestServiceResponses(t *testing.T) {
	for _, tc := range []struct{ output, response, want, wantErr string }{
		{"$", "{not JSON", "{not JSON", ""},
		{"a.0", `{"a":["x"]}`, "x", ""},
		{"a", `{"b":1}`, "", `nothing at a; the response is: {"b":1}`},
		{"a", `{"a":null,"error":"overloaded"}`, "", "overloaded"},
		{"", `{"answer":"x"}`, "", "set output to the path"},
		{"", `plain`, "", "write output: $"},
		{"", `{"error":"no stock"}`, "", "no stock"},
		{"", `404 {"detail":"no such order"}`, "", "HTTP 404: no such order"},
	} {
		srv := serve(t, tc.response)
		reply, err := bot(t, "{type: http, url: '%s', output: '%s'}", srv.URL, tc.output).Answer(t.Context(), say("hi"))
		if equal(t, tc.response, reply.Output, tc.want); tc.wantErr != "" {
			wantError(t, err, tc.wantErr)
		}
		equal(t, "stopped by "+tc.response, isFatal(err), false)
		equal(t, "requests for "+tc.response, len(srv.requests), 1)
	}
}

func TestServiceProbe(t *testing.T) {
	for _, tc := range []struct {
		body, response string
		fails          bool
	}{
		{"{{input}}", "401 no", true}, {"{{input}}", "404 no", true}, {"{{input}}", "503 no", true},
		{"{{input}}", "422 no", false}, {"{{input}}", "500 no", false}, {"{{input.order}}", "404 no", false},
		{"{{input}}", "429 no", true}, {"{{input}}", events(`{"error":{"code":"invalid_api_key"}}`), true},
		{"{{input}}", `500 {"detail":"model_not_found"}`, true}, {"{{input}}", events(`{"error":"no such order"}`), false},
	} {
		err := bot(t, "{type: http, url: '%s', body: {q: '%s'}, retries: 0}", serve(t, tc.response).URL,
			tc.body).Probe(t.Context())
		equal(t, fmt.Sprint(tc), err != nil, tc.fails)
	}
}

func TestDeadServerStopsTheRun(t *testing.T) {
	srv := httptest.NewServer(nil)
	srv.Close()
	_, err := bot(t, "{type: http, url: '%s', retries: 0}", srv.URL).Answer(t.Context(), say("hi"))
	wantError(t, err, "the connection to")
	equal(t, "stops", isFatal(err) && fault.KindOf(err) == fault.NoAnswer, true)
}

func TestRedirects(t *testing.T) {
	other := serve(t, `{"output":"elsewhere"}`)
	const definition = "{type: http, url: '%s', headers: {X-Api-Key: '${TEST_KEY}'}}"
	_, err := bot(t, definition, serve(t, "307 Location="+other.URL+" moved").URL).Answer(t.Context(), say("hi"))
	wantError(t, err, "redirects to "+other.URL)
	equal(t, "requests to the other server", len(other.requests), 0)

	same := serve(t, "308 Location=/new/ moved", `{"output":"here"}`)
	equal(t, "output", answer(t, bot(t, definition, same.URL), say("hi")).Output, "here")
	equal(t, "key", same.requests[1].Header.Get("X-Api-Key"), testKey)
}

func TestKeys(t *testing.T) {
	srv := serve(t, openAIDone)
	t.Setenv("OPENAI_BASE_URL", srv.URL)
	t.Setenv("OPENAI_API_KEY", "")
	root := testkit.Tree(t, `-- .git/HEAD --
-- .env --
OPENAI_API_KEY=from-the-root
AZURE=root-azure-1
-- evals/.env --
export AZURE="near-azure-2"
-- evals/goldset.yaml --
format: 1
name: t
systems:
  azure: {type: openai, model: m, headers: {api-key: '${AZURE}'}}
  placed: {type: openai, model: m, api_key_env: AZURE, headers: {X-Auth: 'Token {{api_key}}'}}
  unset: {type: openai, model: m, api_key_env: NO_SUCH_KEY}
  identity: {type: openai, model: m, headers: {X-Id: '${GOLDSET_IDENTITY}'}}
`)
	s := loadDir(t, root+"/evals")
	for i, want := range [][2]string{
		{"openai:m", "Bearer from-the-root||"}, {"azure", "|near-azure-2|"}, {"placed", "||Token near-azure-2"},
	} {
		answer(t, open(t, s, want[0]), say("hi"))
		header := srv.requests[i].Header
		equal(t, want[0], header.Get("Authorization")+"|"+header.Get("Api-Key")+"|"+header.Get("X-Auth"), want[1])
	}
	_, err := Open(t.Context(), s, "unset", Options{})
	wantError(t, err, "unset: NO_SUCH_KEY is not set")
	t.Setenv("GOLDSET_IDENTITY", "AGE-SECRET-KEY-1X")
	_, err = Open(t.Context(), s, "identity", Options{})
	wantError(t, err, "never given to a system")
	equal(t, "an inline name", open(t, s, srv.URL+"?key="+url.QueryEscape("inline/key+1")).Name, srv.URL+"?key=[redacted]")
}

func TestKeyCommandIsRunAgainWhenTheKeyIsRefused(t *testing.T) {
	testkit.Program(t, "cat")
	valid := "token-one"
	address := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "Bearer "+valid {
			http.Error(w, "expired: "+key, http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"output":%q}`, valid)
	})
	s := load(t, fmt.Sprintf("{type: http, url: '%s', api_key_command: [cat, token]}", address),
		"-- token --\ntoken-one\n")
	in := open(t, s, "bot")
	issue := func(token string) {
		if err := os.WriteFile(s.Path("token"), []byte(token), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, "output", answer(t, in, say("a")).Output, "[redacted]")
	issue("token-two")
	answer(t, in, say("the first key is kept while it works"))
	valid = "token-two"
	equal(t, "output", answer(t, in, say("b")).Output, "[redacted]")

	valid = "none"
	_, err := in.Answer(t.Context(), say("c"))
	wantError(t, err, "expired: Bearer [redacted]")
	issue("two\nlines-of-key")
	_, err = in.Answer(t.Context(), say("d"))
	wantError(t, err, "api_key_command: it must print the key")
	equal(t, "stops, and quotes nothing", isFatal(err) && !strings.Contains(err.Error(), "lines-of"), true)
}
