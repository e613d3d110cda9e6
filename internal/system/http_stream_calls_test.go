package system

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
)

func streamedReply(t *testing.T, keys, response string) Reply {
	t.Helper()
	reply := answer(t, bot(t, "{type: http, url: '%s', retries: 0, %s}", serve(t, response).URL, keys), say("hi"))
	reply.LatencyMS, reply.FirstTokenMS = 0, 0
	return reply
}

// The model's own adapter is the reference, since the providers' SDKs check it on the same events.
func TestAnAppThatPassesOnAToolLoop(t *testing.T) {
	paths := map[string]string{"chat": chatPath, "responses": "output: delta", "anthropic": "output: delta.text"}
	for _, c := range wireCases() {
		if !c.Stream || c.Vertex || paths[c.API] == "" {
			continue
		}
		t.Run(c.API, func(t *testing.T) {
			const sse, price = "200 Content-Type=text/event-stream ", "price: {input: 3, output: 15, cached_input: 1}"
			var want Reply
			var relayed string
			var chunks []doc.Node
			for _, name := range []string{"call", "call", "answer"} {
				body, _ := c.response(t, name)
				relayed += strings.ReplaceAll(string(body), "data: [DONE]", "") + "\n"
				want.add(answer(t, c.open(t, serve(t, sse+string(body)).URL, price), say("hi")))
			}
			wantCalls, _ := doc.Marshal(want.ToolCalls)
			equal(t, "calls", len(want.ToolCalls), 2)

			got := streamedReply(t, paths[c.API]+", "+price, sse+relayed)
			sameJSON(t, got.ToolCalls, string(wantCalls))
			equal(t, "parts unseen", len(got.Unseen), 0)
			equal(t, "usage", got.Usage, want.Usage)
			equal(t, "cost", *got.Cost, *want.Cost)

			for line := range strings.Lines(relayed) {
				if chunk, err := parseJSON([]byte(strings.TrimPrefix(line, "data:"))); err == nil {
					chunks = append(chunks, chunk)
				}
			}
			chunks = slices.DeleteFunc(chunks, func(n doc.Node) bool { return n.At("type").AsText() == "ping" })
			yielded, err := readYielded(chunks, strings.Clone)
			equal(t, "a generator's error", err, nil)
			sameJSON(t, yielded.ToolCalls, string(wantCalls))
			equal(t, "a generator's usage", yielded.Usage, want.Usage)
		})
	}
}

// The files are what the frameworks sent for a scripted model: ai 6.0.347, pydantic-ai-slim 2.85.0 with
// ag-ui-protocol 1.0.0, and langgraph 1.3.6. Where it makes three calls, the model gives them all one id.
func TestTheStreamsOfFrameworks(t *testing.T) {
	const (
		shipped = `{"name":"find_order","args":{"order":"A-1"},"result":`
		refund  = `,{"name":"refund","args":{"order":"A-1","amount":12.5},"result":"refunded"}`
		usage   = `"usage":{"input_tokens":3000,"output_tokens":30,"cached_input_tokens":400}`
		graph   = `{"output":"It has shipped.",` + usage + `,"tool_calls":[` +
			shipped + `"{\"status\": \"shipped\", \"order\": \"A-1\"}"}]}`
	)
	for _, tc := range []struct{ file, path, want string }{
		{"ai-sdk", "delta", `{"output":"Same ids done.","tool_calls":[` +
			shipped + `{"status":"shipped","order":"A-1"}}` + refund + refund + `]}`},
		{"ai-sdk-throws", "delta", `{"output":"Sorry, that failed.",` + usage +
			`,"tool_calls":[{"name":"boom","args":{"order":"A-1"},"result":{"error":"db down"}}]}`},
		{"ag-ui", "delta", `{"output":"Same ids done.","tool_calls":[` +
			shipped + `"{\"status\":\"shipped\",\"order\":\"A-1\"}"}` + refund + refund + `]}`},
		{"langchain-events", "data.chunk.content", graph},
		{"langgraph-messages", "content", graph},
	} {
		t.Run(tc.file, func(t *testing.T) {
			body, err := os.ReadFile("testdata/streams/" + tc.file + ".sse")
			equal(t, "error", err, nil)
			sameJSON(t, streamedReply(t, "output: "+tc.path, "200 Content-Type=text/event-stream "+string(body)), tc.want)
		})
	}
}

func TestPathsThatLeadElsewhereThanTheText(t *testing.T) {
	piece := func(members string) string { return delta(`"tool_calls":[{"index":0,"function":{` + members + `}}]`) }
	forced := events(piece(`"name":"f","arguments":"{\"a\":"`), piece(`"name":"f","arguments":"{\"a\":"`),
		piece(`"arguments":"1}}"`), "[DONE]")
	sameJSON(t, streamedReply(t, "output: 'choices[0].delta.tool_calls[0].function.arguments'", forced),
		`{"output":"{\"a\":{\"a\":1}}","tool_calls":[{"name":"f","args":{"a":{"a":1}}}]}`)

	const chunk = `"data":{"chunk":{"type":"AIMessageChunk","content":"a"}}}`
	chain := events(`{"event":"on_chat_model_stream",`+chunk, `{"event":"on_chain_stream",`+chunk,
		`{"event":"on_chain_end","data":{"output":{"answer":"b"}}}`)
	equal(t, "the model's", streamedReply(t, "output: data.chunk.content", chain).Output, "a")
	equal(t, "the chain's", streamedReply(t, "output: data.output.answer", chain).Output, "b")
}

func TestLangChainsBlocksAndEnding(t *testing.T) {
	chunk := func(members string) string { return `{"data":{"chunk":{"type":"AIMessageChunk",` + members + `}}}` }
	got := streamedReply(t, "output: data.chunk.content", events(chunk(`"content":[]`),
		chunk(`"content":[{"type":"thinking","thinking":"Hm."}]`), chunk(`"content":[{"type":"text","text":"Hello"}]`),
		chunk(`"content":" there","response_metadata":{"stop_reason":"max_tokens"}`)))
	sameJSON(t, got, `{"output":"Hello there","reasoning":"Hm.","truncated":true}`)
}

func TestTheEndOfARoundOfToolsIsNotThatOfTheAnswer(t *testing.T) {
	round := []string{delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"f"}}]`), lastDelta("a", "tool_calls")}
	twice := slices.Repeat(append(round, "[DONE]"), 2)
	whole := events(append(twice, lastDelta("b", "stop"), "[DONE]")...)
	for _, keys := range []string{"", ", stream_end: '[DONE]'"} {
		begun := events(append(twice, delta(`"role":"assistant"`))...)
		in := bot(t, "{type: http, url: '%s', retries: 0, %s}", serve(t, whole, events(round...), begun).URL, chatPath+keys)
		reply := answer(t, in, say("hi"))
		equal(t, "output", reply.Output, "aab")
		equal(t, "calls", len(reply.ToolCalls), 2)
		for range 2 {
			_, err := in.Answer(t.Context(), say("hi"))
			wantError(t, err, "broke off")
		}
	}
}

func TestWhatAGeneratorYields(t *testing.T) {
	for yielded, want := range map[string]string{
		`[{"usage":{"input":5},"cost":1},"a",{"usage":{"input":7},"cost":2},{"tool_calls":[]}]`: `{"output":"a","cost":3,
			"usage":{"input_tokens":12,"output_tokens":0}}`,
		`[{"type":"AIMessageChunk","content":"","tool_call_chunks":[{"name":"f","id":"x","index":0}]},
			{"type":"tool","content":"ok","tool_call_id":"x"}]`: `{"output":"","unseen":["context","state"],
			"tool_calls":[{"name":"f","args":{},"result":"ok"}]}`,
		`[{"tool_calls":[{"name":"own"}],"usage":{"input":5}},[{"type":"AIMessageChunk","content":"a",
			"tool_call_chunks":[{"name":"f"}],"usage_metadata":{"input_tokens":7}},{"langgraph_node":"agent"}]]`: `{
			"output":"a","tool_calls":[{"name":"own"},{"name":"f","args":{}}],"usage":{"input_tokens":12,"output_tokens":0}}`,
		`[[{"role":"user","content":"q"},{"type":"function_call","call_id":"x","name":"f","arguments":"{}"},
			{"type":"function_call_output","call_id":"x","output":"ok"},{"role":"assistant","content":"a"}]]`: `{
			"output":"a","tool_calls":[{"name":"f","args":{},"result":"ok"}],"unseen":["context","state"]}`,
		`[{"role":"assistant","content":"a","usage":{"prompt_tokens":9,"prompt_tokens_details":{"cached_tokens":4}}},
			{"usage":{"input_tokens":9}}]`: `{"output":"a","unseen":["context","state"],
			"usage":{"input_tokens":9,"output_tokens":0,"cached_input_tokens":4}}`,
		`[[{"role":"assistant","tool_calls":[{"id":"x","name":"f"},{"id":"x","name":"g"}]},
			{"role":"tool","tool_call_id":"x","content":"F"},{"role":"tool","tool_call_id":"x","content":"G"}]]`: `{
			"output":"","unseen":["context","state"],
			"tool_calls":[{"name":"f","args":{},"result":"F"},{"name":"g","args":{},"result":"G"}]}`,
		`[{"type":"response.output_text.delta","sequence_number":1,"delta":"Half"}]`: `{"output":"Half",
			"unseen":["context","state"]}`,
	} {
		pieces, _ := parseJSON([]byte(yielded))
		reply, err := readYielded(pieces.Items, strings.Clone)
		equal(t, "error", err, nil)
		sameJSON(t, reply, want)
	}
}

func TestCallsInEventsOfTheirOwn(t *testing.T) {
	const one, two = `{"name":"f","args":{"a":1}}`, `{"name":"f","args":{"a":2}}`
	for name, tc := range map[string]struct{ events, want string }{
		"AG-UI's": {events(`{"type":"TOOL_CALL_START","toolCallId":"x","toolCallName":"f"}`,
			`{"type":"TOOL_CALL_START","toolCallId":"y","toolCallName":"f"}`,
			`{"type":"TOOL_CALL_ARGS","toolCallId":"x","delta":"{\"a\":"}`,
			`{"type":"TOOL_CALL_ARGS","toolCallId":"y","delta":"{\"a\":2}"}`,
			`{"type":"TOOL_CALL_ARGS","toolCallId":"x","delta":"1}"}`, `{"type":"TOOL_CALL_END","toolCallId":"x"}`),
			`"tool_calls":[` + one + `,` + two + `]`},
		"LangChain's": {events(`{"event":"on_tool_start","name":"f","run_id":"x","data":{"input":{"a":1}}}`,
			`{"event":"on_tool_end","name":"f","run_id":"x","data":{"input":{"a":1},"output":"ok"}}`),
			`"tool_calls":[{"name":"f","args":{"a":1},"result":"ok"}]`},
		"named": {events("{}") + "event: tool_call\ndata: " + one + "\n\nevent: tool_call\ndata: " + two + "\n\n",
			`"tool_calls":[` + one + `,` + two + `]`},
		"a list": {events("{}") + "event: tool_calls\ndata: [" + one + "]\n\n", `"tool_calls":[` + one + `]`},
		"only their ends": {events(`{"type":"tool_end","tool":"f","args":{"a":1}}`,
			`{"type":"tool_end","tool":"f","args":{"a":2}}`), `"tool_calls":[` + one + `,` + two + `]`},
		"a start and an end": {events(`{"type":"tool_start","tool":"f"}`, `{"type":"tool_result","tool":"f","t":"no"}`),
			`"tool_calls":[{"name":"f"}]`},
		"one that never ends": {events(`{"type":"tool_start","tool":"f","args":{"a":1}}`,
			`{"type":"tool_start","tool":"f","args":{"a":2}}`, `{"type":"tool_end","tool":"f","args":{"a":2},"result":7}`),
			`"tool_calls":[` + one + `,{"name":"f","args":{"a":2},"result":7}]`},
		"also listed": {events(`{"type":"tool_start","tool":"f"}`, `{"tool_calls":[`+one+`]}`),
			`"tool_calls":[` + one + `]`},
		"with no name": {events(`{"type":"tool_use","status":"Refunding"}`), `"unseen":["tool_calls"]`},
	} {
		t.Run(name, func(t *testing.T) {
			got := streamedReply(t, "output: t", tc.events+`data: {"t":"8"}`+"\n\n")
			sameJSON(t, got, `{"output":"8",`+tc.want+`}`)
		})
	}
}

func TestWhatAServiceSpent(t *testing.T) {
	usage := func(members string) string { return `{"choices":[],"usage":{` + members + `}}` }
	loop := []string{
		lastDelta("a", "tool_calls"), usage(`"prompt_tokens":1000,"completion_tokens":100,"cost":0.5`),
		lastDelta("b", "stop"), usage(`"prompt_tokens":1200,"completion_tokens":10,"cost":0.25`),
	}
	const want = `{"output":"ab","usage":{"input_tokens":2200,"output_tokens":110},"cost":0.75}`
	sameJSON(t, streamedReply(t, chatPath, events(loop...)), want)
	total := `{"usage":{"input":2200,"output":110}}`
	sameJSON(t, streamedReply(t, chatPath, events(append(loop, total)...)), want)
}
