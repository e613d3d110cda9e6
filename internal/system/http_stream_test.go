package system

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/template"
	"github.com/goldset/goldset/internal/testkit"
)

func jsonLines(lines ...string) string {
	return "200 Content-Type=application/x-ndjson " + strings.Join(lines, "\n") + "\n"
}

const chatPath = "output: 'choices[0].delta.content'"

func lastDelta(text, reason string) string {
	return `{"choices":[{"delta":{"content":"` + text + `"},"finish_reason":"` + reason + `"}]}`
}

func TestAServicesStream(t *testing.T) {
	const sse = "200 Content-Type=text/event-stream "
	for _, tc := range []struct{ name, keys, response, want string }{
		{"a path", "output: t", events(`{"t":"It "}`, `{"ping":1}`, `{"t":"is 8."}`, "[DONE]"), "It is 8."},
		{"replies", "", jsonLines(`{"output":"It "}`, `{"output":"is 8."}`), "It is 8."},
		{"Ollama's lines", "output: message.content",
			jsonLines(`{"message":{"content":"8"},"done":false}`, `{"message":{"content":""},"done":true}`), "8"},
		{"text, with CRLF and a BOM", "output: $",
			sse + "\ufeffdata: It\r\n\r\n: ping\r\n\r\ndata:  is\r\ndata: 8.\r\n\r\nevent: sources\r\ndata: x\r\n\r\n",
			"It is\n8."},
		{"quoted text", "output: $", events(`"It "`, `"is\n8."`), "It is\n8."},
		{"the wrong Content-Type", "output: t", `data: {"t":"a"}` + "\n\n" + `data: {"t":"b"}` + "\n\n", "ab"},
		{"lines with the wrong Content-Type", "output: t", `{"t":"a"}` + "\n" + `{"t":"b"}`, "ab"},
		{"all so far in each", "output: t", events(`{"t":"It"}`, `{"t":"It is"}`, `{"t":"It is 8."}`), "It is 8."},
		{"the whole at the end", "output: t", events(`{"t":"a"}`, `{"t":"b"}`, `{"t":"ab","done":true}`), "ab"},
		{"the whole, too long for a token", "output: t",
			events(`{"t":"It is eight "}`, `{"t":"or thereabouts."}`, `{"t":"It is eight or thereabouts."}`),
			"It is eight or thereabouts."},
		{"tokens like a repeat", "output: t", events(`{"t":"1"}`, `{"t":"0"}`, `{"t":"10"}`), "1010"},
		{"deltas that seem to grow", "output: delta", events(`{"delta":"1"}`, `{"delta":"10"}`, `{"delta":"100"}`),
			"110100"},
		{"the same token with the end", chatPath, events(delta(`"content":"1"`), lastDelta("1", "stop")), "11"},
		{"no choices", chatPath, events(`{"choices":[]}`, lastDelta("8", "stop"), `{"choices":[]}`), "8"},
		{"reasoning and calls", "output: delta", sse + "event: reasoning\ndata: " + `{"delta":"Hm."}` + "\n\ndata: " +
			`{"type":"TOOL_CALL_ARGS","delta":"{}"}` + "\n\ndata: " + `{"delta":"8"}` + "\n\n", "8"},
		{"one token and the whole", "output: t", events(`{"t":"Yes"}`, `{"type":"done","t":"Yes"}`), "Yes"},
		{"a token twice", "output: t", events(`{"t":"1"}`, `{"t":"1"}`, "[DONE]"), "11"},
		{"its own end", "output: $, stream_end: <END>", events("a", "b", "<END>"), "ab"},
		{"its own end, by name", "output: t, stream_end: end", events(`{"t":"a"}`) + "event: end\n\n", "a"},
		{"its own end, as a key", "output: t, stream_end: done", jsonLines(`{"t":"a","done":true}`), "a"},
		{"its own end, as a value", "output: t, stream_end: over", events(`{"t":"a"}`, `{"s":"all over"}`), "a"},
		{"its own end, as JSON", `output: t, stream_end: '"s":1'`, events(`{"t":"a","s":1}`), "a"},
		{"its own end, in a type", "output: t, stream_end: End", events(`{"t":"a"}`, `{"type":"RunEnded"}`), "a"},
		{"its own end, as a line", "output: t, stream_end: done", jsonLines(`{"t":"a"}`, "done"), "a"},
		{"a keep-alive at the end", "output: t", jsonLines(`{"t":"a"}`, "ping", ": ping"), "a"},
		{"a log line between", "output: t", jsonLines(`{"t":"a"}`, "Slow query", `{"t":"b"}`), "ab"},
		{"an emoji in halves", "output: t", events(`{"t":"a\ud83d"}`, `{"t":""}`, `{"t":"\ude00\uD83D"}`,
			`{"t":"\uDC4D\\ud83d"}`), `a😀👍\ud83d`},
		{"Ollama's tokens that seem to grow", "output: response", jsonLines(`{"model":"m","response":"1","done":false}`,
			`{"response":"10","done":false}`, `{"response":"100","done":true}`), "110100"},
		{"told of pieces", "output: t, stream_text: pieces", events(`{"t":"1"}`, `{"t":"10"}`, `{"t":"100"}`), "110100"},
		{"told of the whole", "output: t, stream_text: whole", events(`{"t":"Yes"}`, `{"t":"Yes."}`, `{"t":""}`), "Yes."},
		{"a round of tools", chatPath, events(lastDelta("a", "tool_calls"), lastDelta("b", "stop")), "ab"},

		{"no end after a round of tools", chatPath, events(lastDelta("a", "tool_calls"), delta(`"content":"b"`)),
			"error: broke off"},
		{"the end within a word", "output: t, stream_end: end", events(`{"t":"commend","s":"pending"}`), "error: broke off"},
		{"the end in the answer", "output: t, stream_end: done", events(`{"t":"done"}`), "error: broke off"},
		{"the end in plain text", "output: $, stream_end: done", events("I am done"), "error: broke off"},
		{"the end denied", "output: t, stream_end: done", jsonLines(`{"t":"a","done":false}`), "error: broke off"},
		{"the end of a step", "output: t, stream_end: done", events(`{"done":true}`, `{"t":"a"}`), "error: broke off"},
		{"last words", "output: t", jsonLines(`{"t":"a"}`, "Internal Server Error"), "error: broke off"},
		{"last words among events", "output: $", events("a") + "Internal Server Error\n", "error: broke off"},
		{"no end", "output: $, stream_end: <END>", events("a", "b"), "error: broke off"},
		{"no end of a known format", "output: t", jsonLines(`{"t":"a","done":false}`), "error: broke off"},
		{"half an event", "output: t", sse + `data: {"t":"a"}` + "\n\n" + `data: {"t":"b`, "error: broke off"},
		{"half a line", "output: t", jsonLines(`{"t":"a"}`) + `{"t":"b`, "error: broke off"},
		{"no end after a step", "output: t, stream_end: finish", events(`{"t":"a"}`, `{"type":"finish-step"}`),
			"error: broke off"},
		{"no end of steps", "output: t", events(`{"type":"start-step"}`, `{"t":"a"}`), "error: broke off"},
		{"aborted", "output: t", events(`{"t":"a"}`, `{"type":"abort"}`, "[DONE]"), "error: broke off"},
		{"no event", "output: t", sse, "error: broke off"},
		{"an error", "output: t", events(`{"t":"a"}`, `{"error":"index is down"}`), "error: index is down"},
		{"the wrong path", "output: text", events(`{"t":"a"}`), "error: no event of the stream has anything at text"},
		{"frames", "output: $", events(`{"t":"a"}`, `{"t":"b"}`), "error: its events are JSON"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			srv := serve(t, tc.response)
			reply, err := bot(t, "{type: http, url: '%s', retries: 0, %s}", srv.URL, tc.keys).Answer(t.Context(), say("hi"))
			if want, fails := strings.CutPrefix(tc.want, "error: "); fails {
				wantError(t, err, want)
				equal(t, "the service's own fault", Crashed(err), want != "broke off")
				return
			}
			equal(t, "error", err, nil)
			equal(t, "output", reply.Output, tc.want)
			equal(t, "a first token is timed", reply.FirstTokenMS > 0, strings.Contains(tc.response, "Content-Type"))
		})
	}
}

func TestAnErrorInMidStream(t *testing.T) {
	for _, failure := range []string{
		`data: {"object":"error","message":"boom"}`, `data: {"event":"error","data":"boom"}`,
		`error: {"message":"boom"}`, `error: boom`, `{"error":{"message":"boom"}}`,
	} {
		for _, keys := range []string{"type: openai, model: m, base_url: '%s'", "type: http, url: '%s', " + chatPath} {
			srv := serve(t, events(delta(`"content":"a"`))+failure+"\n\ndata: [DONE]\n\n")
			_, err := bot(t, "{retries: 0, "+keys+"}", srv.URL).Answer(t.Context(), say("hi"))
			wantError(t, err, "boom")
		}
	}
}

// flushed serves a body without a Content-Length, and may leave the connection open after it.
func flushed(t *testing.T, contentType, body string, linger bool) string {
	return listen(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
		w.(http.Flusher).Flush()
		if linger {
			<-r.Context().Done()
		}
	})
}

func TestLinesThatStopAfterTheFirst(t *testing.T) {
	const definition, line = "{type: http, url: '%s', retries: 0, output: t, stream_end: done}", `{"t":"a"}` + "\n"
	_, err := bot(t, definition, flushed(t, "application/json", line, false)).Answer(t.Context(), say("hi"))
	wantError(t, err, "broke off")
	equal(t, "with a length", answer(t, bot(t, definition, serve(t, line).URL), say("hi")).Output, "a")
}

func TestAStreamThatIsLeftOpen(t *testing.T) {
	testkit.Slow(t)
	const definition = "{type: http, url: '%s', retries: 0, output: t, timeout: 400ms}"
	url := flushed(t, "application/x-ndjson", `{"t":"a","done":true}`+"\n"+`{"context":["p"]}`+"\n", true)
	reply := answer(t, bot(t, definition, url), say("hi"))
	equal(t, "the clock has stopped", reply.LatencyMS < 400, true)
	reply.LatencyMS, reply.FirstTokenMS = 0, 0
	sameJSON(t, reply, `{"output":"a","context":[{"text":"p"}]}`)

	url = flushed(t, "application/x-ndjson", `{"t":"a"}`+"\n"+`{"type":"step","done":true}`+"\n", true)
	_, err := bot(t, definition, url).Answer(t.Context(), say("hi"))
	wantError(t, err, "timed out")
}

func TestAWarningOfStreamsBeforeTheFirstMark(t *testing.T) {
	srv := serve(t, events("a"), events("a", "b", "[DONE]"), events("a", "b", "[DONE]"))
	in := bot(t, "{type: http, url: '%s', output: $}", srv.URL)
	warnings := ""
	in.adapter.(*service).client.Warn = func(text string) { warnings += text }
	for range 3 {
		answer(t, in, say("hi"))
	}
	equal(t, "warnings", strings.Count(warnings, "set stream_end"), 1)
}

func TestAStreamsOtherParts(t *testing.T) {
	srv := serve(t, events(`{"context":["p"]}`, `{"tool_calls":[{"name":"f"}]}`, `{"t":"a"}`, `{"usage":{"input":3}}`))
	reply := answer(t, bot(t, "{type: http, url: '%s', output: t}", srv.URL), say("hi"))
	reply.LatencyMS, reply.FirstTokenMS = 0, 0
	sameJSON(t, reply, `{"output":"a","context":[{"text":"p"}],"tool_calls":[{"name":"f"}],
		"usage":{"input_tokens":3,"output_tokens":0}}`)
}

func TestAServiceThatMarkedAnEndMustDoSoAgain(t *testing.T) {
	whole := events("a", "b", "[DONE]")
	srv := serve(t, whole, events("a"), whole)
	in := bot(t, "{type: http, url: '%s', output: $}", srv.URL)
	answer(t, in, say("hi"))
	equal(t, "output", answer(t, in, say("hi")).Output, "ab")
}

func TestAConnectionThatDropsBetweenEvents(t *testing.T) {
	url := listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: a\n\n")
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	_, err := bot(t, "{type: http, url: '%s', output: $, retries: 0}", url).Answer(t.Context(), say("hi"))
	wantError(t, err, "the connection")
	equal(t, "the service's own fault", Crashed(err), false)
}

func TestAServicePassesOnAModelsEnding(t *testing.T) {
	for reason, want := range map[string]string{
		"stop": `{"output":"8"}`, "eos": `{"output":"8"}`, "fine": `{"output":"8"}`,
		"length": `{"output":"8","truncated":true}`, "content_filter": `{"output":"8","blocked":"content_filter"}`,
		"SAFETY": `{"output":"8","blocked":"SAFETY"}`, "error": "without a whole answer", "banana": "normal_endings",
	} {
		for _, response := range []string{lastDelta("8", reason), events(lastDelta("8", reason), "[DONE]")} {
			in := bot(t, "{type: http, url: '%s', retries: 0, normal_endings: [fine], %s}", serve(t, response).URL, chatPath)
			reply, err := in.Answer(t.Context(), say("hi"))
			if want[0] != '{' {
				wantError(t, err, want)
				continue
			}
			equal(t, reason, err, nil)
			reply.LatencyMS, reply.FirstTokenMS = 0, 0
			sameJSON(t, reply, want)
		}
	}
}

func TestEndingsThatAreFurtherDown(t *testing.T) {
	for _, last := range []string{
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`,
		`{"type":"end","response_metadata":{"finish_reason":"length"}}`,
	} {
		srv := serve(t, events(`{"type":"response.created"}`, `{"t":"a"}`, last))
		reply := answer(t, bot(t, "{type: http, url: '%s', retries: 0, output: t}", srv.URL), say("hi"))
		equal(t, last, reply.Truncated, true)
	}
}

func TestWhatCameBeforeAnErrorIsKept(t *testing.T) {
	srv := serve(t, events(`{"t":"I have refunded you."}`, `{"error":"boom"}`))
	reply, err := bot(t, "{type: http, url: '%s', output: t}", srv.URL).Answer(t.Context(), say("hi"))
	wantError(t, err, "boom")
	equal(t, "output", reply.Output, "I have refunded you.")
}

func TestTextThatIsDeclaredAStreamButHasNoEvents(t *testing.T) {
	srv := serve(t, "200 Content-Type=text/event-stream It is 8.")
	_, err := bot(t, "{type: http, url: '%s', retries: 0, output: $}", srv.URL).Answer(t.Context(), say("hi"))
	wantError(t, err, "no line begins with data:, and the last is: It is 8.")
}

func TestFailedCallsArePaidFor(t *testing.T) {
	const usage = `"usage":{"prompt_tokens":1000000,"completion_tokens":500000}`
	const failed = `{"status":"failed","error":{"code":"server_error","message":"x"},` + usage + `}`
	gaveUp := events(lastDelta("8", "error"), `{"choices":[],`+usage+`}`, "[DONE]")
	reported := events(delta(`"content":"8"`), `{"error":{"message":"x"},`+usage+`}`)
	const model, service = "type: openai, model: m, base_url: '%s'", "type: http, url: '%s', " + chatPath
	for _, tc := range []struct{ keys, response string }{
		{model + ", api: responses", failed},
		{model + ", api: responses", events(`{"type":"response.failed","response":` + failed + `}`)},
		{model, gaveUp}, {model, reported}, {service, gaveUp}, {service, reported}, {service, failed},
		{service, events(`{"type":"response.failed","response":` + failed + `}`)},
	} {
		srv := serve(t, tc.response)
		in := bot(t, "{retries: 1, price: {input: 1, output: 4}, "+tc.keys+"}", srv.URL)
		reply, err := in.Answer(t.Context(), say("hi"))
		if err == nil || reply.Cost == nil {
			t.Fatalf("%s on %s: error %v, cost %v", tc.keys, tc.response, err, reply.Cost)
		}
		equal(t, "cost", *reply.Cost, 3*float64(len(srv.requests)))
	}
}

// FuzzServiceResponse looks for a response, or an event, that panics or whose text is changed.
func FuzzServiceResponse(f *testing.F) {
	for _, value := range []string{`[]`, `{}`, `null`, `7`, `"a"`, `true`, `[null]`, `[[]]`, `[7]`, `[{}]`} {
		for _, shape := range []string{
			`@`, `{"choices":@}`, `{"choices":[{"delta":@,"finish_reason":@}]}`, `{"choices":[{"delta":{"content":@}}]}`,
			`{"output":"a","usage":@,"cost":@,"state":@,"context":@,"tool_calls":@,"toolCalls":@,"contexts":@}`,
			`{"type":@,"error":@,"done":@}`, `{"type":"response.completed","response":@,"candidates":@}`,
			`{"output":@,"tool_calls":[{"function":@,"args":@}],"usage":{"input":@,"prompt_tokens_details":@}}`,
		} {
			f.Add(strings.ReplaceAll(shape, "@", value))
		}
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, output := range []string{"", "$", "choices[0].delta.content", "a.b[-1].c"} {
			s := &service{spec: &set.System{Output: output}, path: template.ParsePath(output)}
			plain, err := s.read(remote.Response{Body: []byte(body), JSON: true})
			if err != nil || output == "" || s.takesWhole() {
				plain.Output = ""
			}
			stream := &serviceStream{service: s, events: &remote.Events{}}
			_, err = stream.take(remote.Event{Data: []byte(body)})
			streamed, _ := stream.finish()
			if err == nil && plain.Output != "" && streamed.Output != "" {
				equal(t, "the streamed output", streamed.Output, plain.Output)
			}
		}
	})
}
