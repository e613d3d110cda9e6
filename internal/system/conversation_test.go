package system

import "testing"

func TestWhatIsSaidBesideAnyTurnsAnswerIsKept(t *testing.T) {
	srv := serve(t, `{"output":"one","interim_outputs":["a"]}`, `{"output":"two","interim_outputs":["b"]}`)
	request := say("hi")
	request.Turns = []string{"and?"}
	reply := answer(t, bot(t, "{type: http, url: '%s'}", srv.URL), request)
	reply.LatencyMS = 0
	sameJSON(t, reply, `{"output":"two","earlier_outputs":["one"],"interim_outputs":["a","b"]}`)
}

func TestJSONThatRedactionBreaksBecomesText(t *testing.T) {
	t.Setenv("PIN_SECRET", "123456789012")
	srv := serve(t, `{"output":"ok","state":{"pin":123456789012}}`)
	reply := answer(t, bot(t, "{type: http, url: '%s'}", srv.URL), say("hi"))
	equal(t, "the state", reply.State, `"{\"pin\":[redacted]}"`)
	equal(t, "the state as it was", reply.TakeUnredacted().State, `{"pin":123456789012}`)
}
