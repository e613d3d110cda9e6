package system

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestCrashedOverHTTP(t *testing.T) {
	const service, model = "{type: http, url: '%s', retries: 0}", "{type: openai, model: m, base_url: '%s', retries: 0}"
	for _, tc := range []struct {
		definition, response string
		want                 bool
	}{
		{service, "500 broke", true},
		{service, "500 broke with " + testKey, true},
		{service, "422 no such field", true},
		{service, `{"error":"no model"}`, true},
		{service, "<html>", true},
		{service, `{"output":"cut of`, false},
		{service, "401 who?", false},
		{service, "408 slow", false},
		{service, "409 busy", false},
		{service, "429 later", false},
		{service, "502 gateway", false},
		{service, "503 down with " + testKey, false},
		{service, "504 gateway", false},
		{model, "500 broke", false},
		{model, "529 overloaded", false},
		{model, "400 the prompt is too long", true},
	} {
		_, err := bot(t, tc.definition, serve(t, tc.response).URL).Answer(t.Context(), say("hi"))
		equal(t, tc.response+" is an error", err != nil, true)
		equal(t, fmt.Sprintf("%s from %s", tc.response, tc.definition), Crashed(err), tc.want)
	}
	hangUp := listen(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := bot(t, service, hangUp).Answer(t.Context(), say("hi"))
	equal(t, fmt.Sprint("a broken connection: ", err), err != nil && !Crashed(err), true)
}

func TestCrashedForEveryType(t *testing.T) {
	testkit.Slow(t)
	for kind, start := range everyType() {
		in := start(t, "60s")
		_, err := in.Answer(t.Context(), asked("fail"))
		equal(t, kind+" fails", Crashed(err), true)
		equal(t, kind+" leaks", answer(t, in, asked("leak")).HeldSecret, true)
		equal(t, kind+" does not leak", answer(t, in, asked("0")).HeldSecret, false)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = in.Answer(ctx, asked("fail"))
		equal(t, kind+" is interrupted", Crashed(err), false)
		if kind == "replay" {
			_, err = in.Answer(t.Context(), asked("unrecorded"))
			equal(t, "a missing id", err != nil && !Crashed(err), true)
		} else if kind != "function" {
			_, err = start(t, "100ms").Answer(t.Context(), say("hang"))
			equal(t, kind+" times out", Crashed(err), true)
		}
	}
}

func TestCrashesThatWereRetriedAway(t *testing.T) {
	testkit.Slow(t)
	const answered = `{"output":"a"}`
	request := say("one")
	request.Turns = []string{"two"}
	address := serve(t, "500 a", "503 b", answered, "500 c", answered, "500 d", "404 e").URL
	in := bot(t, "{type: http, url: '%s'}", address)
	equal(t, "over two turns", answer(t, in, request).Crashes, 2)
	reply, _ := in.Answer(t.Context(), request)
	equal(t, "beside an error", reply.Crashes, 1)

	address = serve(t, "500 a", `{"choices":[{"message":{"content":"a"}}]}`).URL
	equal(t, "of a provider", answer(t, bot(t, "{type: openai, model: m, base_url: '%s'}", address), say("hi")).Crashes, 0)
}
