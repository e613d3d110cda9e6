package system

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const awkward = "Grüße \"x\" \\n\t{{input}} ${HOME} $(id) <b>&\u2028😀\nsecond line"

// obedientModel serves a provider's API; shape has %s where the answer goes.
func obedientModel(shape string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		root, _ := doc.ParseJSON(body, 1)
		var texts []string
		for _, message := range root.Either("messages", "contents", "input").AsList() {
			content := cmp.Or(message.At("content"), message.At("parts"))
			if content.Is(doc.List) {
				content = content.Items[0].At("text")
			}
			texts = append(texts, content.AsText())
		}
		output, err := obey(texts, func() { <-r.Context().Done() })
		if err != nil {
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, err), http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, shape, doc.Quote(output))
	}
}

func obedientService(w http.ResponseWriter, r *http.Request) {
	var request Request
	_ = json.NewDecoder(r.Body).Decode(&request)
	_, _ = w.Write(replyLine(request, func() { <-r.Context().Done() }))
}

// everyType returns, for each type, a way to open a system that obeys.
func everyType() map[string]func(t *testing.T, timeout string) *Instance {
	program := func(kind string) func(*testing.T, string) *Instance {
		return func(t *testing.T, timeout string) *Instance {
			return bot(t, "{type: %s, command: [goldset, fake, %[1]s], timeout: %s}", kind, timeout)
		}
	}
	model := func(kind, shape string) func(*testing.T, string) *Instance {
		return func(t *testing.T, timeout string) *Instance {
			return bot(t, "{type: %s, model: m, base_url: '%s', api_key_env: TEST_KEY, timeout: %s}", kind,
				listen(t, obedientModel(shape)), timeout)
		}
	}
	return map[string]func(*testing.T, string) *Instance{
		"command": program("command"), "worker": program("worker"),
		"python": obedientFunction(set.Python, "bot:answer"), "async python": obedientFunction(set.Python, "bot:later"),
		"node": obedientFunction(set.Node, "bot.mjs:answer"), "async node": obedientFunction(set.Node, "bot.mjs:later"),
		"openai":    model("openai", `{"choices":[{"message":{"content":%s},"finish_reason":"stop"}]}`),
		"anthropic": model("anthropic", `{"content":[{"type":"text","text":%s}],"stop_reason":"end_turn"}`),
		"gemini":    model("gemini", `{"candidates":[{"content":{"parts":[{"text":%s}]},"finishReason":"STOP"}]}`),
		"bedrock": model("bedrock, region: us-east-1",
			`{"output":{"message":{"content":[{"text":%s}]}},"stopReason":"end_turn"}`),
		"responses": model("openai, api: responses",
			`{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":%s}]}]}`),
		"stream": model("openai, stream: true", `data: {"choices":[{"delta":{"content":%s}}]}`+"\n\ndata: [DONE]\n\n"),
		"http": func(t *testing.T, timeout string) *Instance {
			return bot(t, "{type: http, url: '%s', timeout: %s}", listen(t, obedientService), timeout)
		},
		"function": func(*testing.T, string) *Instance {
			return Wrap("bot", "1", Func(func(ctx context.Context, request Request) (Reply, error) {
				output, err := obey(contents(request), func() { <-ctx.Done() })
				return Reply{Output: output}, cmp.Or(err, ctx.Err())
			}), 0)
		},
		"replay": func(t *testing.T, _ string) *Instance {
			lines := "-- r.jsonl --\n"
			for _, text := range append(numbers(), awkward, "fail", "flood", "leak", "") {
				lines += fmt.Sprintf(`{"id":%q,%s`, asked(text).CaseID, replyLine(say(text), nil)[1:])
			}
			return open(t, load(t, "{type: replay, file: r.jsonl}", lines), "bot")
		},
	}
}

func asked(text string) Request {
	request := say(text)
	request.CaseID = set.Sum([]byte(text)).Short()
	return request
}

func numbers() []string { return strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11") }

func TestEveryTypeConforms(t *testing.T) {
	testkit.Slow(t)
	for kind, start := range everyType() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			in := start(t, "60s")
			if err := errors.Join(in.Check([]Request{asked("0")}), in.Probe(t.Context())); err != nil {
				t.Fatal(err)
			}
			reply := answer(t, in, asked(awkward))
			equal(t, "text there and back", reply.Output, awkward)
			equal(t, "latency is known", reply.LatencyMS > 0, kind != "replay")
			equal(t, "an empty answer", answer(t, in, asked("")).Output, "")
			equal(t, "an echoed key", answer(t, in, asked("leak")).Output, "the key is [redacted]")

			for input, want := range map[string]string{"fail": "broke with [redacted]", "flood": "limit of 16 MiB"} {
				_, err := in.Answer(t.Context(), asked(input))
				wantError(t, err, want)
				equal(t, input+" stops the run", isFatal(err), false)
			}

			var all sync.WaitGroup
			for _, text := range numbers() {
				all.Go(func() {
					reply, err := in.Answer(t.Context(), asked(text))
					equal(t, fmt.Sprint("its own answer, with error ", err), reply.Output, text)
				})
			}
			all.Wait()

			preview, err := in.Preview(asked("hello"))
			equal(t, "preview's error", err, nil)
			equal(t, "the key in the preview", strings.Contains(preview, "9f8e"), false)
			if kind != "replay" {
				equal(t, "the input in the preview", strings.Contains(preview, "hello"), true)
				conversesAndStops(t, in)
			}
			if kind != "replay" && kind != "function" {
				_, err = start(t, "100ms").Answer(t.Context(), say("hang"))
				wantError(t, err, "timed out after 100ms")
			}
		})
	}
}

func conversesAndStops(t *testing.T, in *Instance) {
	request := say("one")
	history := []set.Message{{Role: set.RoleUser, Content: "hi"}, {Role: set.RoleAssistant, Content: "hello"}}
	request.Messages = append(history, request.Messages...)
	request.Turns = []string{"two", "recall"}
	reply := answer(t, in, request)
	equal(t, "the conversation", reply.Output, "hi|hello|one|one|two|two|recall")
	sameJSON(t, reply.EarlierOutputs, `["one","two"]`)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := in.Answer(ctx, say("hang"))
	equal(t, "the error of an interrupted call", err, ctx.Err())
	equal(t, "the answer after that", answer(t, in, say("still here")).Output, "still here")
}

func TestWrap(t *testing.T) {
	in := Wrap("f", "1", Func(func(_ context.Context, request Request) (Reply, error) {
		switch request.Input.Text() {
		case "bytes":
			return Reply{Output: "a\xffb"}, nil
		case "state":
			return Reply{State: "{"}, nil
		}
		panic("oops")
	}), 1)
	_, err := in.Answer(t.Context(), say("x"))
	wantError(t, err, "panic: oops")
	_, err = in.Answer(t.Context(), say("state"))
	wantError(t, err, "cannot be stored")
	equal(t, "output", answer(t, in, say("bytes")).Output, "a\uFFFDb")
	equal(t, "another version is the same", Wrap("f", "2", in, 1).Fingerprint == in.Fingerprint, false)
}
