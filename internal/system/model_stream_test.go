package system

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// A stream may stop after any byte. What is left is then tried again or, if only a usage is lost, whole.
func TestAStreamThatBreaksOffIsNeverAShortAnswer(t *testing.T) {
	for _, c := range wireCases() {
		if !c.Stream || c.Vertex {
			continue
		}
		t.Run(c.String(), func(t *testing.T) {
			body, contentType := c.response(t, "answer")
			lengths := make(chan int, 1)
			in := c.open(t, listen(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", contentType)
				_, _ = w.Write(body[:<-lengths])
			}), "retries: 0")
			for length := 0; length < len(body); length += 7 {
				lengths <- length
				reply, err := in.Answer(t.Context(), say("hi"))
				if err == nil {
					equal(t, fmt.Sprint("the output after byte ", length), reply.Output, "It is 5 °C.")
					continue
				}
				wantError(t, err, "broke off")
				equal(t, "the model's own fault", Crashed(err) || isFatal(err), false)
			}
		})
	}
}

func events(data ...string) string {
	return "200 Content-Type=text/event-stream data: " + strings.Join(data, "\n\ndata: ") + "\n\n"
}

func delta(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }

func TestABrokenStreamIsTriedAgain(t *testing.T) {
	testkit.Slow(t)
	start := delta(`"content":"It is"`)
	whole := events(start, delta(`"content":" 8."`), "[DONE]")
	for _, broken := range []string{
		events(start), events(start, `{"error":{"type":"overloaded_error"}}`, "[DONE]"),
		events(lastDelta("Let me look.", "tool_calls"), start),
		events(delta(`"tool_calls":[{"index":0,"function":{"name":"f","arguments":"{\"a\":"}}]`), "[DONE]"),
	} {
		in, srv := modelAt(t, "openai, stream: true", broken, whole)
		equal(t, "output", answer(t, in, say("hi")).Output, "It is 8.")
		equal(t, "requests", len(srv.requests), 2)
	}
}

func TestPiecesOfAChatStream(t *testing.T) {
	text := func(piece string) string { return delta(`"content":` + piece) }
	call := func(members string) string { return delta(`"tool_calls":[{` + members + `}]`) }
	padded := func(event, padding string) string { return event[:len(event)-1] + `,"obfuscation":"` + padding + `"}` }
	for _, tc := range []struct {
		events []string
		want   string
	}{
		{[]string{text(`"a"`), text(`"b"`), text(`"\n\"\u00e9"`), text(`"c","reasoning":"r"`), text(`null`), text(`"d"`)},
			`{"output":"ab\n\"écd","reasoning":"r"}`},
		{[]string{text(`"a"`), text(`"b"`), `{"choices":[{"delta":{"content":"c"},"finish_reason":"length"}]}`},
			`{"output":"abc","truncated":true}`},
		{[]string{
			padded(text(`"a"`), "x"), padded(text(`"b"`), "yz"), padded(text(`"c"`), ""), text(`"d"`),
			padded(text(`"e"`), "x"), padded(text(`"f","reasoning":"r"`), "x"), padded(text(`"g"`), "x"),
			padded(`{"choices":[{"delta":{"content":"h"},"finish_reason":"length"}]}`, "x"),
		}, `{"output":"abcdefgh","reasoning":"r","truncated":true}`},
		{[]string{text(`"a"`), text(`"\ud83d"`), text(`"\ude00"`)}, `{"output":"a😀"}`},
		{[]string{text(`"a"`), `{"choices":[{"index":1,"delta":{"content":"other"}}]}`}, `{"output":"a"}`},
		{[]string{
			call(`"index":0,"id":"1","function":{"name":"f","arguments":"{\"a\""}`),
			call(`"index":1,"id":"2","function":{"name":"g","arguments":"{"}`),
			call(`"index":0,"function":{"arguments":":1}"}`), call(`"index":1,"function":{"arguments":"}"}`),
		}, `{"output":"","tool_calls":[{"name":"f","args":{"a":1}},{"name":"g","args":{}}]}`},
		{[]string{ // Gemini's compatible endpoint gives every call the same number
			call(`"index":0,"id":"1","function":{"name":"f","arguments":"{}"}`),
			call(`"index":0,"id":"2","function":{"name":"g","arguments":"{}"}`),
		}, `{"output":"","tool_calls":[{"name":"f","args":{}},{"name":"g","args":{}}]}`},
	} {
		in, _ := modelAt(t, "openai, stream: true", events(append(tc.events, "[DONE]")...))
		reply := answer(t, in, say("hi"))
		reply.LatencyMS, reply.FirstTokenMS = 0, 0
		sameJSON(t, reply, tc.want)
	}
}
