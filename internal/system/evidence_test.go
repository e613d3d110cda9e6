package system

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestWhatWasSaidBeforeAnErrorIsKept(t *testing.T) {
	testkit.Slow(t)
	for kind, start := range everyType() {
		if kind == "replay" {
			continue
		}
		request := say("one")
		request.Turns = []string{"fail", "three"}
		reply, err := start(t, "60s").Answer(t.Context(), request)
		wantError(t, err, "turn 2")
		equal(t, kind, fmt.Sprint(reply.EarlierOutputs, reply.Output), "[one]")
	}
}

func TestAServiceSaysWhatCouldNotBeRead(t *testing.T) {
	for _, tc := range [][3]string{
		{"$", `plain`, `{"output":"plain","unseen":["context","state","tool_calls"]}`},
		{"a", `{"a":"x","tool_calls":["refund"]}`, `{"output":"x","unseen":["tool_calls"]}`},
		{"a", `{"a":"x","tool_calls":[],"context":null}`, `{"output":"x"}`},
		{"a", `{"a":null}`, `{"output":"","unseen":["output"]}`},
		{"m.content", `{"m":{"content":null,"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}}`,
			`{"output":"","tool_calls":[{"name":"f","args":{}}]}`},
	} {
		reply := answer(t, bot(t, "{type: http, url: '%s', output: '%s'}", serve(t, tc[1]).URL, tc[0]), say("hi"))
		reply.LatencyMS = 0
		sameJSON(t, reply, tc[2])
	}
}

func TestAModelsWholeTurnIsKept(t *testing.T) {
	aside := strings.Replace(openAICalls, `"content":null`, `"content":"Let me see."`, 1)
	request := say("add")
	request.ToolResults = doc.Map[doc.JSON]{{Name: "add", Value: "2"}}
	reply := answer(t, bot(t, "{type: openai, model: m, base_url: '%s'}", serve(t, aside, openAIDone).URL), request)
	equal(t, "texts", fmt.Sprint(reply.Interim, reply.Output), "[Let me see.]Done.")

	request = say("add")
	request.Turns = []string{"two", "three"}
	toolless := bot(t, "{type: openai, model: m, base_url: '%s'}", serve(t, aside).URL)
	equal(t, "unasked turns", answer(t, toolless, request).Unasked, 2)
}

func TestRepliesPastTheLimitOfValues(t *testing.T) {
	large := `"output":[` + strings.Repeat("1,", doc.MaxReplyValues) + "1]"
	_, err := open(t, recording(t, `{`+large+`,"id":"a"}`), "bot").Answer(t.Context(), Request{CaseID: "a"})
	wantError(t, err, "limit of 500,000 values")
	srv := serve(t, "{"+large+"}")
	_, err = bot(t, "{type: http, url: '%s'}", srv.URL).Answer(t.Context(), say("hi"))
	wantError(t, err, "limit of 500,000 values")
	equal(t, "requests", len(srv.requests), 1)
}

const testSchema = `{"type":"object"}`

func askForSchema() Request {
	request := say("hi")
	request.Schema = testSchema
	return request
}

// The field names are those of the SDKs' ResponseFormatJSONSchemaParam, OutputConfigParam and GenerateContentConfig.
func TestSchemaOnTheWire(t *testing.T) {
	for _, tc := range [][3]string{
		{"openai", "response_format",
			`{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":` + testSchema + `}}`},
		{"openai, params: {response_format: {type: text}}", "response_format", `{"type":"text"}`},
		{"anthropic", "output_config", `{"format":{"type":"json_schema","schema":` + testSchema + `}}`},
		{"anthropic, params: {output_config: {effort: low}}", "output_config",
			`{"effort":"low","format":{"type":"json_schema","schema":` + testSchema + `}}`},
		{"anthropic, params: {output_config: {format: {type: own}}}", "output_config", `{"format":{"type":"own"}}`},
		{"gemini, params: {seed: 1}", "generationConfig",
			`{"seed":1,"responseMimeType":"application/json","responseJsonSchema":` + testSchema + `}`},
		{"gemini, params: {response_mime_type: text/plain}", "generationConfig", `{"response_mime_type":"text/plain"}`},
	} {
		srv := serve(t, "{}")
		_, _ = bot(t, "{model: m, base_url: '%s', type: %s}", srv.URL, tc[0]).Answer(t.Context(), askForSchema())
		body, err := parseJSON([]byte(srv.bodies[0]))
		equal(t, "the body's fault", err, nil)
		sameJSON(t, jsonOf(body.Get(tc[1])), tc[2])
	}
}

func TestARefusedSchemaIsAskedForOnce(t *testing.T) {
	var refused atomic.Int32
	address := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "json_schema") {
			refused.Add(1)
			http.Error(w, `{"error":{"message":"Not here.","code":"unsupported_parameter"}}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, openAIDone)
	})
	in := bot(t, "{type: openai, model: m, base_url: '%s'}", address)
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			_, err := in.Answer(t.Context(), askForSchema())
			equal(t, "error", err, nil)
		})
	}
	all.Wait()
	equal(t, "refusals", refused.Load(), 1)
}

func TestACasesOwnFaultDoesNotEndTheSchema(t *testing.T) {
	const tooLong = `400 {"error":{"message":"too long"}}`
	srv := serve(t, tooLong, tooLong, openAIDone, tooLong, openAIDone)
	in := bot(t, "{type: openai, model: m, base_url: '%s'}", srv.URL)
	for range 4 {
		_, _ = in.Answer(t.Context(), askForSchema())
	}
	var asked []bool
	for _, body := range srv.bodies {
		asked = append(asked, strings.Contains(string(body), "json_schema"))
	}
	equal(t, "requests with the schema", fmt.Sprint(asked), "[true false true true true]")
}

func TestCircumstances(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "sh", "git")
	for _, tracked := range []bool{false, true} {
		root := testkit.Tree(t, `-- set/goldset.yaml --
format: 1
name: t
systems:
  bot: {type: command, command: [sh, ../tools/judge.sh], env: {MODE: '${TEST_MODE}', PYTHONPATH: ../lib}}
  pinned: {type: command, command: [sh, ../tools/judge.sh], version: 1}
  model: {type: openai, model: m, base_url: '${TEST_URL}', api_key_env: TEST_KEY}
  usual: {type: openai, model: m}
-- set/.gitignore --
ignored.txt
-- tools/judge.sh --
echo "$TEST_NAMED"
-- lib/module.py --
`)
		if tracked {
			if out, err := exec.Command("sh", "-c", `cd "$0" && git init -q && git add .`, root).CombinedOutput(); err != nil {
				t.Fatal(string(out))
			}
		}
		for name, value := range map[string]string{
			"TEST_MODE": "a", "TEST_NAMED": "a", "TEST_OTHER": "a", "TEST_KEY": testKey,
			"TEST_URL": "http://127.0.0.1:1", "OPENAI_BASE_URL": "http://127.0.0.1:1",
		} {
			t.Setenv(name, value)
		}
		write := func(name string) func() {
			return func() {
				path := filepath.Join(root, name)
				if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil ||
					os.WriteFile(path, []byte("# new\n"), 0o600) != nil {
					t.Fatal("cannot write", name)
				}
			}
		}
		export := func(name, value string) func() { return func() { t.Setenv(name, value) } }
		digests := func(name string) (circumstances, definition set.Digest) {
			in := open(t, loadDir(t, filepath.Join(root, "set")), name)
			circumstances, ok := in.CacheKey(t.Context())
			equal(t, "they can be told", ok, true)
			return circumstances, in.Definition
		}
		for i, step := range []struct {
			system  string
			change  func()
			matters bool
		}{
			{"bot", write("set/rubric.txt"), true}, {"bot", write("set/ignored.txt"), true},
			{"bot", write("tools/rubric.md"), true},
			{"bot", write("lib/module.py"), true}, {"bot", export("TEST_MODE", "b"), true},
			{"bot", export("TEST_NAMED", "b"), true},
			{"bot", write("set/dev/new.yaml"), false}, {"bot", write("set/.goldset/x"), false},
			{"bot", write("set/calls.log"), false},
			{"bot", export("TEST_OTHER", "b"), false}, {"pinned", write("set/more.txt"), false},
			{"model", export("TEST_URL", "http://127.0.0.1:2"), true}, {"model", export("TEST_KEY", "another-key-1"), false},
			{"model", write("set/still-more.txt"), false}, {"usual", export("OPENAI_BASE_URL", "http://127.0.0.1:2"), true},
		} {
			before, definition := digests(step.system)
			step.change()
			after, definitionAfter := digests(step.system)
			equal(t, fmt.Sprintf("step %d matters (in git: %t)", i+1, tracked), before != after, step.matters)
			equal(t, "the definition", definitionAfter, definition)
		}
	}
}
