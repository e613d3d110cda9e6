package system

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// The field names here are those of openai-go v3.111.0, anthropic-sdk-go v2.27.0 and genai v1.84.0.
const (
	openAICall = `{"role":"assistant","content":null,"refusal":null,"tool_calls":[{"id":"call_1","type":"function",
		"function":{"name":"add","arguments":"{\"by\": 1.10}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}]}`
	openAICalls = `{"id":"c1","object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":` +
		openAICall + `}],
		"usage":{"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":40}}}`
	openAIDone = `{"choices":[{"index":0,"finish_reason":"stop","logprobs":null,
		"message":{"role":"assistant","content":"Done.","reasoning_content":"hm"}}],
		"usage":{"prompt_tokens":200,"completion_tokens":20,"completion_tokens_details":{"reasoning_tokens":5}}}`
	anthropicCall = `[{"type":"thinking","thinking":"hm","signature":"c2ln"},` +
		`{"type":"tool_use","id":"toolu_1","name":"add","input":{"by":1.10}}]`
	geminiCall = `[{"text":"hm","thought":true},` +
		`{"functionCall":{"name":"add","args":{"by":1.10}},"thoughtSignature":"c2ln"}]`
)

func attachments(t *testing.T) doc.Map[string] {
	var files doc.Map[string]
	for _, file := range [][2]string{{"photo", "GIF89a"}, {"invoice", "%PDF-1"}, {"note", "\ufeffpaid\r\n"}} {
		path := filepath.Join(t.TempDir(), "file.png")
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		files = append(files, doc.Entry[string]{Name: file[0], Value: path})
	}
	return files
}

func TestToolLoopOnTheWire(t *testing.T) {
	const (
		system = `"Count from 4.\n\nBe brief."`
		text   = `"Q: add\n\n<file name=\"note\">\npaid\n</file>"`
		schema = `{"type":"object","properties":{"by":{"type":"number"}}}`
	)
	for _, tc := range []struct{ kind, path, header, key, calls, done, request string }{
		{"openai", "/v1/chat/completions", "Authorization", "Bearer " + testKey, openAICalls, openAIDone,
			`{"model":"m","temperature":0.50,
				"tools":[{"type":"function","function":{"name":"add","description":"Adds","parameters":` + schema + `}}],
			"messages":[{"role":"system","content":` + system + `},{"role":"user","content":[{"type":"text","text":` + text + `},
				{"type":"image_url","image_url":{"url":"data:image/gif;base64,R0lGODlh"}},
				{"type":"file","file":{"filename":"invoice.pdf","file_data":"data:application/pdf;base64,JVBERi0x"}}]},
				` + openAICall + `,{"role":"tool","tool_call_id":"call_1","content":"5"}]}`},
		{"anthropic", "/v1/messages", "X-Api-Key", testKey,
			`{"type":"message","role":"assistant","content":` + anthropicCall + `,"stop_reason":"tool_use","stop_sequence":null,
				"usage":{"input_tokens":50,"cache_creation_input_tokens":10,"cache_read_input_tokens":40,"output_tokens":10}}`,
			`{"content":[{"type":"text","text":"Do"},{"type":"text","text":"ne."}],"stop_reason":"end_turn",
				"usage":{"input_tokens":200,"cache_read_input_tokens":null,"output_tokens":20}}`,
			`{"model":"m","max_tokens":32000,"temperature":0.50,"system":` + system +
				`,"tools":[{"name":"add","description":"Adds","input_schema":` + schema + `}],
			"messages":[{"role":"user","content":[
				{"type":"image","source":{"type":"base64","media_type":"image/gif","data":"R0lGODlh"}},
				{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"JVBERi0x"}},
				{"type":"text","text":` + text + `}]},
				{"role":"assistant","content":` + anthropicCall +
				`},{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1","content":"5"}]}]}`},
		{"gemini", "/v1beta/models/m:generateContent", "X-Goog-Api-Key", testKey,
			`{"candidates":[{"content":{"role":"model","parts":` + geminiCall + `},"finishReason":"STOP"}],
				"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":4,"thoughtsTokenCount":6}}`,
			`{"candidates":[{"content":{"role":"model","parts":[{"text":"Done."}]},"finishReason":"STOP"}],
				"usageMetadata":{"promptTokenCount":200,"candidatesTokenCount":20}}`,
			`{"generationConfig":{"temperature":0.50},"systemInstruction":{"parts":[{"text":` + system + `}]},
			"tools":[{"functionDeclarations":[{"name":"add","description":"Adds","parametersJsonSchema":` + schema + `}]}],
			"contents":[{"role":"user","parts":[{"inlineData":{"mimeType":"image/gif","data":"R0lGODlh"}},
				{"inlineData":{"mimeType":"application/pdf","data":"JVBERi0x"}},{"text":` + text + `}]},
				{"role":"model","parts":` + geminiCall +
				`},{"role":"user","parts":[{"functionResponse":{"name":"add","response":{"output":5}}}]}]}`},
	} {
		t.Run(tc.kind, func(t *testing.T) {
			srv := serve(t, tc.calls, "529 Retry-After-Ms=1 {}", tc.done, tc.calls, tc.done)
			in := bot(t, `{type: %s, model: m, base_url: '%s', api_key_env: TEST_KEY,
    system: 'Count from {{state.n}}.', prompt: 'Q: {{input}}',
    params: {temperature: 0.50}, price: {input: 1000, output: 10000}, tool_worker: [goldset, fake, counter],
    tools: [{name: add, description: Adds, parameters: %s}]}`, tc.kind, srv.URL, schema)
			request := say("add")
			request.Messages = append([]set.Message{{Role: set.RoleSystem, Content: "Be brief."}}, request.Messages...)
			request.State = `{"n":4}`
			request.Files = attachments(t)
			for range 2 { // the second trial starts from the case's state again
				reply := answer(t, in, request)
				reply.LatencyMS, reply.Usage.Cached, reply.Usage.CacheWritten = 0, 0, 0
				sameJSON(t, reply, `{"output":"Done.","reasoning":"hm","tool_calls":[{"name":"add","args":{"by":1.10},"result":5}],
					"state":{"n":5},"usage":{"input_tokens":300,"output_tokens":30},"cost":0.6}`)
			}
			equal(t, "requests, with no paid step repeated", len(srv.requests), 5)
			equal(t, "path", srv.requests[0].URL.Path, tc.path)
			equal(t, "key", srv.requests[0].Header.Get(tc.header), tc.key)
			equal(t, "version header", srv.requests[0].Header.Get("Anthropic-Version") == "2023-06-01", tc.kind == "anthropic")
			sameJSON(t, srv.bodies[2], tc.request)
		})
	}
}

func TestNothingIsSentThatWasNotSet(t *testing.T) {
	for definition, want := range map[string]string{
		"openai":    `{"model":"m","messages":[{"role":"user","content":"hi"}]}`,
		"gemini":    `{"contents":[{"role":"user","parts":[{"text":"hi"}]}]}`,
		"anthropic": `{"model":"m","max_tokens":32000,"messages":[{"role":"user","content":"hi"}]}`,
		"anthropic, params: {thinking: {budget_tokens: 5000}}": `{"model":"m","max_tokens":9096,
			"thinking":{"budget_tokens":5000},"messages":[{"role":"user","content":"hi"}]}`,
		"gemini, params: {seed: 1, generationConfig: {topK: 2}, safetySettings: [], tools: [{googleSearch: {}}]}": `{
			"contents":[{"role":"user","parts":[{"text":"hi"}]}],
			"generationConfig":{"seed":1,"topK":2},"safetySettings":[],"tools":[{"googleSearch":{}}]}`,
	} {
		srv := serve(t, "{}")
		_, _ = bot(t, "{model: m, base_url: '%s', type: %s}", srv.URL, definition).Answer(t.Context(), say("hi"))
		sameJSON(t, srv.bodies[0], want)
		equal(t, "a key", srv.requests[0].Header.Get("Authorization"), "")
	}
}

func TestToolsWithoutAWorker(t *testing.T) {
	start := func(responses ...string) (*Instance, *server) {
		srv := serve(t, responses...)
		return bot(t, "{type: openai, model: m, base_url: '%s', tools: [{name: add}], max_steps: 3}", srv.URL), srv
	}
	canned := say("add")
	canned.ToolResults = doc.Map[doc.JSON]{{Name: "add", Value: `{"sum":2}`}}

	in, srv := start(openAICalls, openAIDone)
	unserved := say("add")
	unserved.Turns = []string{"never sent"}
	sameJSON(t, answer(t, in, unserved).ToolCalls, `[{"name":"add","args":{"by":1.10}}]`)
	equal(t, "requests", len(srv.requests), 1)

	in, _ = start(openAICalls, openAIDone)
	sameJSON(t, answer(t, in, canned).ToolCalls, `[{"name":"add","args":{"by":1.10},"result":{"sum":2}}]`)

	in, _ = start(strings.Replace(openAICalls, `1.10}`, ``, 1), openAIDone)
	sameJSON(t, answer(t, in, canned).ToolCalls,
		`[{"name":"add","args":"{\"by\": ","result":{"error":"the arguments are not a valid JSON object"}}]`)

	in, srv = start(openAICalls)
	reply, err := in.Answer(t.Context(), canned)
	wantError(t, err, "after 3 steps (max_steps)")
	equal(t, "requests", len(srv.requests), 3)
	equal(t, "tokens paid for", reply.Usage, Usage{Input: 300, Output: 30, Cached: 120})
}

// invalidRequest is Anthropic's response of 400.
func invalidRequest(message string) string {
	return `400 {"type":"error","error":{"type":"invalid_request_error","message":"` + message + `"}}`
}

func TestEndings(t *testing.T) {
	openAI := func(reason, message string) string {
		return fmt.Sprintf(`{"choices":[{"finish_reason":%s,"message":%s}]}`, reason, message)
	}
	for _, tc := range []struct{ kind, response, want string }{
		{"openai", openAI(`"length"`, `{"content":"Part"}`), `{"output":"Part","truncated":true}`},
		{"openai", openAI(`"length"`, `{"content":null}`), "token limit"},
		{"openai", openAI(`"length"`, `{"content":"<think>so"}`), "token limit"},
		{"openai", openAI(`null`, `{"content":"<think>7?</think>\n\n8"}`), `{"output":"8","reasoning":"7?"}`},
		{"openai", openAI(`"stop"`, `{"content":"7?\n</think>\n\n8"}`), `{"output":"8","reasoning":"7?"}`},
		{"openai", openAI(`"stop"`, `{"content":"Close it with </think>."}`), `{"output":"Close it with </think>."}`},
		{"openai", openAI(`"stop"`, `{"content":[{"type":"thinking"},{"type":"text","text":"8"}],"reasoning":"r"}`),
			`{"output":"8","reasoning":"r"}`},
		{"openai", openAI(`"stop"`, `{"content":null,"refusal":"No."}`), `{"output":"No.","blocked":"refusal"}`},
		{"openai", openAI(`"stop"`, `{"content":null}`), `{"output":""}`},
		{"openai", `{"choices":[{"finish_reason":"content_filter"}]}`, `{"output":"","blocked":"content_filter"}`},
		{"openai", `400 {"error":{"code":"content_filter","message":"filtered"}}`,
			`{"output":"","blocked":"content_filter"}`},
		{"anthropic", invalidRequest("Output blocked by content filtering policy"),
			`{"output":"","blocked":"content_filter"}`},
		{"openai", openAI(`"tool_calls"`, `{"content":"On it.","tool_calls":[]}`), "a tool call that cannot be read"},
		{"openai", openAI(`"function_call"`, `{"function_call":{"name":"f","arguments":"{}"}}`),
			`{"output":"","tool_calls":[{"name":"f","args":{}}]}`},
		{"anthropic", `{"content":[{"type":"server_tool_use","name":"web_search","input":{}}]}`,
			`{"output":"","tool_calls":[{"name":"web_search","args":{}}]}`},
		{"gemini", `{"candidates":[{"content":{"parts":[{"text":"On it."}]},"finishReason":"MALFORMED_FUNCTION_CALL"}]}`,
			"MALFORMED_FUNCTION_CALL"},
		{"openai", `{"choices":[]}`, "no chat completion"},
		{"openai", `<html>Sign in</html>`, "Sign in"},
		{"anthropic", `{"content":[],"stop_reason":"end_turn"}`, `{"output":""}`},
		{"anthropic", `{"content":[],"stop_reason":"refusal"}`, `{"output":"","blocked":"refusal"}`},
		{"anthropic", `{"content":[{"type":"thinking","thinking":"so"}],"stop_reason":"max_tokens"}`, "token limit"},
		{"anthropic", `{"type":"error"}`, "no message"},
		{"gemini", `{"candidates":[{"content":{"role":"model"},"finishReason":"MAX_TOKENS"}]}`, "token limit"},
		{"gemini", `{"candidates":[{"content":{},"finishReason":"SAFETY"}]}`, `{"output":"","blocked":"SAFETY"}`},
		{"gemini", `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, `{"output":"","blocked":"PROHIBITED_CONTENT"}`},
		{"gemini", `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`, "MALFORMED_FUNCTION_CALL"},
	} {
		srv := serve(t, tc.response)
		in := bot(t, "{type: %s, model: m, base_url: '%s'}", tc.kind, srv.URL)
		wantOutcome(t, in, srv, say("hi"), tc.response, tc.want)
	}
}

// wantOutcome checks that one request gives the reply, if want is JSON, and else that error of the trial alone.
func wantOutcome(t *testing.T, in *Instance, srv *server, request Request, response, want string) {
	t.Helper()
	reply, err := in.Answer(t.Context(), request)
	reply.LatencyMS = 0
	if want[0] == '{' {
		equal(t, response, err, nil)
		sameJSON(t, reply, want)
	} else {
		wantError(t, err, want)
	}
	equal(t, "requests, with no call served, for "+response, len(srv.requests), 1)
	equal(t, "stopped by "+response, isFatal(err), false)
}

func TestPausedTurnGoesOn(t *testing.T) {
	srv := serve(t, `{"content":[{"type":"server_tool_use","id":"s"}],"stop_reason":"pause_turn"}`,
		`{"content":[{"type":"text","text":"Found."}],"stop_reason":"end_turn"}`)
	equal(t, "output", answer(t, bot(t, "{type: anthropic, model: m, base_url: '%s'}", srv.URL), say("hi")).Output,
		"Found.")
	equal(t, "sent back", strings.Contains(string(srv.bodies[1]), "server_tool_use"), true)
}

func TestProvidersErrors(t *testing.T) {
	const oneTrial fault.Kind = 0
	for _, tc := range []struct {
		kind, response, want string
		stops                fault.Kind
	}{
		{"openai", `401 {"error":{"message":"Incorrect API key provided: sk-live\/9f8e+7d6c\"5b4a.",
			"code":"invalid_api_key"}}`, "provided: [redacted].", fault.BadInput},
		{"openai", `404 {"error":{"message":"The model does not exist","code":"model_not_found"}}`, "does not exist",
			fault.BadInput},
		{"openai", `400 {"error":{"message":"Not supported.","param":"max_tokens","code":"unsupported_parameter"}}`,
			"max_tokens", fault.BadInput},
		{"openai", `429 {"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, "quota",
			fault.NoAnswer},
		{"openai", `429 Retry-After=86400 {"error":{"message":"Slow down"}}`, "24h0m0s", fault.NoAnswer},
		{"openai", `400 {"error":{"message":"Too much","code":"context_length_exceeded"}}`, "Too much", oneTrial},
		{"openai", `{"error":{"message":"Out of credit","code":402}}`, "Out of credit", fault.NoAnswer},
		{"anthropic", `403 {"type":"error","error":{"type":"permission_error","message":"Not yours"}}`, "Not yours",
			fault.BadInput},
		{"anthropic", invalidRequest("temperature is deprecated for this model"), "temperature", fault.BadInput},
		{"anthropic", invalidRequest("Your credit balance is too low"), "credit", fault.NoAnswer},
		{"anthropic", invalidRequest("You have reached your specified API usage limits."), "quota is spent", fault.NoAnswer},
		{"anthropic", invalidRequest("You have reached your specified workspace API usage limits."), "quota is spent",
			fault.NoAnswer},
		{"anthropic", `429 {"type":"error","error":{"message":"Limit",
			"details":{"error_code":"enforced_spend_limit_reached"}}}`, "Limit", fault.NoAnswer},
		{"anthropic", invalidRequest("prompt is too long"),
			"too long", oneTrial},
		{"gemini", `400 {"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT",
			"details":[{"reason":"API_KEY_INVALID"}]}}`, "not valid", fault.BadInput},
		{"gemini", `400 {"error":{"code":400,"message":"User location is not supported for the API use.",
			"status":"FAILED_PRECONDITION"}}`, "location", fault.BadInput},
		{"gemini", `429 {"error":{"code":429,"message":"Quota","status":"RESOURCE_EXHAUSTED",
			"details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]}]}}`, "Quota", fault.NoAnswer},
	} {
		srv := serve(t, tc.response)
		in := bot(t, "{type: %s, model: m, base_url: '%s', api_key_env: TEST_KEY, params: {temperature: 0}}", tc.kind,
			srv.URL)
		_, err := in.Answer(t.Context(), say("case text"))
		wantError(t, err, tc.want)
		equal(t, "requests for "+tc.response, len(srv.requests), 1)
		equal(t, "stopped by "+tc.response, isFatal(err), tc.stops != oneTrial)
		if tc.stops != oneTrial {
			equal(t, "kind of "+tc.response, fault.KindOf(err), tc.stops)
			wantError(t, in.Probe(t.Context()), tc.want)
		}
	}
}

func TestGeminisLimitByTheMinuteIsWaitedFor(t *testing.T) {
	srv := serve(t, `429 {"error":{"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED",
		"details":[{"violations":[{"quotaId":"GenerateRequestsPerMinutePerProjectPerModel"}]},{"retryDelay":"0.01s"}]}}`,
		`{"candidates":[{"content":{"parts":[{"text":"ok"}]}}]}`)
	equal(t, "output", answer(t, bot(t, "{type: gemini, model: m, base_url: '%s'}", srv.URL), say("hi")).Output, "ok")
}

func TestBaseURLs(t *testing.T) {
	for _, tc := range [][3]string{
		{"openai", "/v1/", "/v1/chat/completions"},
		{"openai", "/api/v1/chat/completions", "/api/v1/chat/completions"},
		{"openai", "/openai/deployments/d?api-version=1", "/openai/deployments/d/chat/completions?api-version=1"},
		{"anthropic", "/v1", "/v1/messages"},
		{"anthropic", "/proxy", "/proxy/v1/messages"},
		{"gemini", "/v1beta/", "/v1beta/models/m:generateContent"},
		{"gemini", "/v1/projects/p/publishers/google", "/v1/projects/p/publishers/google/models/m:generateContent"},
	} {
		srv := serve(t, "{}")
		_, _ = bot(t, "{type: %s, model: m, base_url: '%s'}", tc[0], srv.URL+tc[1]).Answer(t.Context(), say("hi"))
		equal(t, tc[1], srv.requests[0].RequestURI, tc[2])
	}
}

func TestCheckQuotesNoCase(t *testing.T) {
	in := bot(t, "{type: openai, model: m, base_url: '%s', prompt: '{{input.question}}'}", serve(t, "{}").URL)
	err := in.Check([]Request{InputRequest(`{"question":"a"}`), InputRequest(`{"query":"private"}`)})
	equal(t, "message", err.Error(),
		"bot cannot be asked 1 of the 2 cases: the template uses {{input.question}}, and the case has no such value")

	binary := InputRequest(`{"question":"a"}`)
	binary.Files = attachments(t)[:1]
	if err := os.WriteFile(binary.Files[0].Value, []byte("PK\x03\x04\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantError(t, in.Check([]Request{binary}), "an attached file is not a PNG")
}

func BenchmarkOpenAICall(b *testing.B) {
	in := bot(b, "{type: openai, model: m, base_url: '%s', api_key_env: TEST_KEY, concurrency: 64, "+
		"prompt: 'Q: {{input}}'}", listenFixed(b, openAIDone))
	b.ReportAllocs()
	b.SetParallelism(32)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := in.Answer(b.Context(), say("What is the refund policy?")); err != nil {
				b.Error(err)
			}
		}
	})
}
