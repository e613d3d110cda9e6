package system

import (
	"fmt"
	"os"
	"regexp"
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

var callID = regexp.MustCompile(`id": ?"(call|toolu|fc)_`)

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
			for round, name := range []string{"call", "call", "answer"} {
				body, _ := c.response(t, name)
				body = callID.ReplaceAll(body, fmt.Appendf(nil, "${0}%d", round))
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

// The file is what toUIMessageStreamResponse of ai 6.0.347 sent for a scripted model.
func TestTheAISDKsStream(t *testing.T) {
	body, err := os.ReadFile("testdata/ai-sdk-6.sse")
	equal(t, "error", err, nil)
	sameJSON(t, streamedReply(t, "output: delta", "200 Content-Type=text/event-stream "+string(body)),
		`{"output":"It is done.","tool_calls":[{"name":"refund","args":{"order":"A-1"},"result":"refunded"}]}`)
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
