package system

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

func recording(tb testing.TB, lines string) *set.Set {
	s := load(tb, "{type: replay, file: r.jsonl}", "")
	if err := os.WriteFile(s.Path("r.jsonl"), []byte(lines), 0o600); err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestReplay(t *testing.T) {
	const clean = `{"id":1,"output":"é","latency_ms":12}` + "\n" + `{"id":"b","error":"down"}` + "\n" +
		`{"id":"1","output":{"n":1.10},"model":"x"}` + "\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	fingerprint := open(t, recording(t, clean), "bot").Fingerprint
	for _, lines := range []string{
		clean, strings.TrimSpace(clean), "\ufeff# note\r\n\r\n" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"), utf16,
	} {
		in := open(t, recording(t, lines), "bot")
		sameJSON(t, answer(t, in, Request{CaseID: "1"}), `{"output":"é","latency_ms":12}`)
		sameJSON(t, answer(t, in, Request{CaseID: "1", Repeat: 1}), `{"output":"{\"n\":1.10}"}`)
		for want, request := range map[string]Request{
			"none for repeat 3": {CaseID: "1", Repeat: 2}, "down": {CaseID: "b"}, "no reply": {CaseID: "c"},
		} {
			_, err := in.Answer(t.Context(), request)
			wantError(t, err, want)
		}
		equal(t, "repeats", in.Recorded(), 1)
		equal(t, "fingerprint", in.Fingerprint, fingerprint)
	}
	equal(t, "other replies, same fingerprint",
		open(t, recording(t, strings.Replace(clean, "é", "e", 1)), "bot").Fingerprint == fingerprint, false)
}

func TestMalformedReplay(t *testing.T) {
	for line, want := range map[string]string{
		`{"id":"a","output":"x`:                 "r.jsonl:3: not valid JSON",
		"[":                                     "r.jsonl:3: this is a JSON list",
		`{"output":"x"}`:                        `r.jsonl:3: the line is not an object with the "id"`,
		`{"id":"a","answer":"x"}`:               `r.jsonl:3: a reply is a JSON object with "output"`,
		`{"id":"a","output":"x","cost":"high"}`: "r.jsonl:3: cost must be a number",
		`{"id":"a","output":"x","tool_calls":["t"]}`: `r.jsonl:3: each of tool_calls needs a "name"`,
		"{\"id\":\"a\",\"output\":\"\xe9\"}":         "r.jsonl:3: the text is not Unicode",
	} {
		_, err := Open(t.Context(), recording(t, `{"id":"ok","output":""}`+"\n\n"+line), "bot", Options{})
		wantError(t, err, want)
	}
	_, err := Open(t.Context(), recording(t, ""), "bot", Options{})
	wantError(t, err, "holds no replies")
}

func TestReplayRewrittenDuringARun(t *testing.T) {
	s := recording(t, `{"id":"a","output":"x"}`)
	in := open(t, s, "bot")
	if err := os.WriteFile(s.Path("r.jsonl"), []byte(`{"id":"b","output":"y"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := in.Answer(t.Context(), Request{CaseID: "a"})
	wantError(t, err, "changed during the run")
}

func TestReplyFormat(t *testing.T) {
	for text, want := range map[string]string{
		`{"output":18,"error":null}`: `{"output":"18"}`,
		`{"output":"a","context":["t",{"id":3}],"error":false}`: `{"output":"a",
			"context":[{"text":"t"},{"id":"3"}]}`,
		`{"tool_calls":[{"type":"function","function":{"name":"f","arguments":"{\"a\": 1}"}}]}`: `{"output":"",
			"tool_calls":[{"name":"f","args":{"a":1}}]}`,
	} {
		reply, err := ParseReply(doc.JSON(text))
		equal(t, text, err, nil)
		sameJSON(t, reply, want)
	}
	for text, want := range map[string]string{
		`"text"`:                          `{"output":"text"}`,
		`{"state":"Ohio"}`:                `{"output":"{\"state\":\"Ohio\"}"}`,
		`{"output":1,"unit":"kW"}`:        `{"output":"{\"output\":1,\"unit\":\"kW\"}"}`,
		`{"output":"ok","state":{"n":1}}`: `{"output":"ok","state":{"n":1}}`,
	} {
		sameJSON(t, ReplyOf(set.Answer(text)), want)
	}
}

func BenchmarkOpenReplay100k(b *testing.B) {
	var lines strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&lines, `{"id": "case-%d", "output": "%s"}`+"\n", i, strings.Repeat(`She sells 9 eggs.\n`, 16))
	}
	s := recording(b, lines.String())
	b.ReportAllocs()
	for b.Loop() {
		open(b, s, "bot").Close()
	}
}
