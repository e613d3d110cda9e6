package system

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func jsonLines(lines ...string) string {
	return "200 Content-Type=application/x-ndjson " + strings.Join(lines, "\n") + "\n"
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
		{"the whole at the end", "output: t", events(`{"t":"a"}`, `{"t":"b"}`, `{"t":"ab"}`), "ab"},
		{"one token and the whole", "output: t", events(`{"t":"Yes"}`, `{"type":"done","t":"Yes"}`), "Yes"},
		{"a token twice", "output: t", events(`{"t":"1"}`, `{"t":"1"}`, "[DONE]"), "11"},
		{"its own end", "output: $, stream_end: <END>", events("a", "b", "<END>"), "ab"},

		{"no end", "output: $, stream_end: <END>", events("a", "b"), "error: broke off"},
		{"no end of a known format", "output: t", jsonLines(`{"t":"a","done":false}`), "error: broke off"},
		{"half an event", "output: t", sse + `data: {"t":"a"}` + "\n\n" + `data: {"t":"b`, "error: broke off"},
		{"half a line", "output: t", jsonLines(`{"t":"a"}`) + `{"t":"b`, "error: broke off"},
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
			equal(t, "a first token is timed", reply.FirstTokenMS > 0, true)
		})
	}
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
