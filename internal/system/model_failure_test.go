package system

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
)

const (
	responsesKind = "openai, api: responses"
	bedrockKind   = "bedrock, region: us-east-1, api_key_env: TEST_KEY"
)

// modelAt opens a model with one tool, whose server gives those responses.
func modelAt(t *testing.T, kind string, responses ...string) (*Instance, *server) {
	srv := serve(t, responses...)
	return bot(t, "{model: m, base_url: '%s', tools: [{name: add}], type: %s}", srv.URL, kind), srv
}

func askToAdd() Request {
	request := say("add")
	request.ToolResults = doc.Map[doc.JSON]{{Name: "add", Value: "2"}}
	return request
}

func chatEnding(reason string) string {
	return fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":{"content":"8"}}]}`, reason)
}

func TestOnlyAKnownEndingIsAnAnswer(t *testing.T) {
	anthropic := func(reason string) string {
		return `{"content":[{"type":"text","text":"8"},{"type":"tool_use","id":"t","name":"add","input":{}}],` +
			`"stop_reason":"` + reason + `"}`
	}
	gemini := func(reason string) string {
		return `{"candidates":[{"content":{"parts":[{"text":"8"},{"functionCall":{"name":"add"}}]},` +
			`"finishReason":"` + reason + `"}]}`
	}
	bedrock := func(reason string) string {
		return `{"output":{"message":{"content":[{"text":"8"},{"toolUse":{"toolUseId":"t","name":"add","input":{}}}]}},` +
			`"stopReason":"` + reason + `"}`
	}
	responses := func(status, reason string) string {
		return fmt.Sprintf(`{"status":%q,"incomplete_details":{"reason":%q},`+
			`"output":[{"type":"message","content":[{"type":"output_text","text":"8"}]}]}`, status, reason)
	}
	for _, tc := range []struct{ kind, response, want string }{
		{"openai", chatEnding("eos"), `{"output":"8"}`},
		{"openai", chatEnding("eos_token"), `{"output":"8"}`},
		{"openai", chatEnding(""), `{"output":"8"}`},
		{"openai", chatEnding("insufficient_system_resource"), "does not know (insufficient_system_resource)"},
		{"openai", chatEnding("finished"), "normal_endings"},
		{"openai, normal_endings: [finished]", chatEnding("finished"), `{"output":"8"}`},
		{"openai, normal_endings: [length]", chatEnding("length"), `{"output":"8","truncated":true}`},
		{"openai", `400 {"error":{"code":"invalid_prompt","message":"No"}}`, `{"output":"","blocked":"invalid_prompt"}`},
		{"anthropic", anthropic("refusal"), `{"output":"8","blocked":"refusal"}`},
		{"anthropic", anthropic("schema_enforcement_failed"), "schema_enforcement_failed"},
		{"anthropic", anthropic("max_tokens"), "within a tool call"},
		{"anthropic", anthropic("something_new"), "does not know"},
		{"gemini", gemini("SAFETY"), `{"output":"8","blocked":"SAFETY"}`},
		{"gemini", gemini("MALFORMED_FUNCTION_CALL"), "MALFORMED_FUNCTION_CALL"},
		{"gemini", gemini("OTHER"), "does not know"},
		{bedrockKind, bedrock("guardrail_intervened"), `{"output":"8","blocked":"guardrail_intervened"}`},
		{bedrockKind, bedrock("malformed_tool_use"), "malformed_tool_use"},
		{bedrockKind, bedrock("something_new"), "does not know"},
		{responsesKind, responses("incomplete", "max_output_tokens"), `{"output":"8","truncated":true}`},
		{responsesKind, responses("incomplete", "content_filter"), `{"output":"8","blocked":"content_filter"}`},
		{responsesKind, responses("incomplete", "something_new"), "does not know"},
		{responsesKind, responses("queued", ""), "queued"},
	} {
		in, srv := modelAt(t, tc.kind, tc.response)
		wantOutcome(t, in, srv, askToAdd(), tc.response, tc.want)
	}
}

func TestWhichFailuresStopTheRun(t *testing.T) {
	const tooLarge = `429 {"error":{"message":"Request too large for m on tokens per min","code":"rate_limit_exceeded"}}`
	for _, tc := range []struct {
		kind, response, want string
		stops                bool
	}{
		{"openai", `400 {"error":{"message":"Function tools are not supported. Please use /v1/responses instead."}}`,
			"v1/responses", true},
		{"openai", tooLarge, "Request too large", false},
		{"gemini", `429 {"error":{"message":"Your prepayment credits are depleted.","status":"RESOURCE_EXHAUSTED"}}`,
			"quota is spent", true},
		{bedrockKind, `400 {"message":"The provided model identifier is invalid."}`, "identifier is invalid", true},
		{bedrockKind, `403 {"Message":"The security token included in the request is invalid."}`, "security token", true},
		{bedrockKind, `400 {"message":"Input is too long for requested model."}`, "too long", false},
		{responsesKind, `{"status":"failed","error":{"code":"context_length_exceeded","message":"Long"}}`, "Long", false},
	} {
		in, srv := modelAt(t, tc.kind, tc.response)
		for range 4 { // three calls in a row that are throttled would stop the run
			_, err := in.Answer(t.Context(), say("hi"))
			wantError(t, err, tc.want)
			equal(t, "stopped by "+tc.response, isFatal(err), tc.stops)
		}
		equal(t, "requests for "+tc.response, len(srv.requests), 4)
	}
}

func TestAzuresShortPauseIsWaitedFor(t *testing.T) {
	in, _ := modelAt(t, "openai", `429 Retry-After-Ms=1 {"error":{"code":"insufficient_quota"}}`, chatEnding("stop"))
	equal(t, "output", answer(t, in, say("hi")).Output, "8")
}

func TestARefusedDefaultIsDropped(t *testing.T) {
	for _, tc := range []struct{ kind, refusal, response, before string }{
		{"anthropic", invalidRequest("max_tokens: 32000 > 8192, which is the maximum allowed"),
			`{"content":[{"type":"text","text":"8"}]}`, "32000"},
		{"openai, stream: true", `400 {"error":{"message":"Unknown field stream_options"}}`,
			chatEnding("stop"), "stream_options"},
		{responsesKind, `400 {"error":{"message":"Encrypted content is not supported with this model."}}`,
			`{"output":[{"type":"message","content":[{"text":"8"}]}]}`, "encrypted_content"},
	} {
		in, srv := modelAt(t, tc.kind, tc.refusal, tc.response)
		answer(t, in, say("hi"))
		equal(t, "output", answer(t, in, say("hi")).Output, "8")
		sent := mapped(srv.bodies, func(body doc.JSON) bool { return strings.Contains(string(body), tc.before) })
		equal(t, "the requests with "+tc.before, fmt.Sprint(sent), "[true false false]")
	}
}

func TestResponsesAreStoredOnlyIfAsked(t *testing.T) {
	for params, want := range map[string]string{"{}": "false", "{store: null}": "false", "{store: true}": "true"} {
		in, srv := modelAt(t, responsesKind+", params: "+params, `{"output":[]}`)
		answer(t, in, say("hi"))
		equal(t, "store with "+params, strings.Contains(string(srv.bodies[0]), `"store":`+want), true)
	}
}

func TestCosts(t *testing.T) {
	const price = "openai, price: {input: 3, output: 15, cached_input: 0.75}"
	for _, tc := range []struct {
		kind, usage string
		want        float64
	}{
		// 20 × 3 + 80 × 0.75 + 10 × 15 millionths.
		{price, `"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":80}`, 0.00027},
		{price, `"prompt_tokens":100,"completion_tokens":10,"prompt_cache_hit_tokens":80`, 0.00027},
		// xAI's 5,000 tokens of reasoning are in the total alone: 100 × 3 + 5,010 × 15.
		{price, `"prompt_tokens":100,"completion_tokens":10,"total_tokens":5110`, 0.07545},
		{price, `"prompt_tokens":100,"completion_tokens":10,"cost":0.5`, 0.5},
		{price, `"prompt_tokens":100,"completion_tokens":10,"cost":"free"`, 0.00045},
		{"openai", `"cost":{"total_cost":0.25}`, 0.25},
		{"openai", `"cost_in_usd_ticks":2500000000`, 0.25},
		{"openai", `"cost":0.05,"is_byok":true,"cost_details":{"upstream_inference_cost":1}`, 1.05},
		// 10 × 3 + 100 × 0.3 + 1,000 × 3.75 + 1 × 15.
		{"anthropic, price: {input: 3, output: 15, cached_input: 0.3, cache_write: 3.75}",
			`"input_tokens":10,"cache_read_input_tokens":100,"cache_creation_input_tokens":1000,"output_tokens":1`, 0.003825},
	} {
		in, _ := modelAt(t, tc.kind, `{"choices":[{"message":{}}],"content":[],"usage":{`+tc.usage+`}}`)
		equal(t, tc.usage, *answer(t, in, say("hi")).Cost, tc.want)
	}
}
