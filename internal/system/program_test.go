package system

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/testkit"
)

func script(t *testing.T, kind, settings, text string) *Instance {
	testkit.Program(t, "sh")
	return open(t, load(t, fmt.Sprintf("{type: %s, command: [sh, bot.sh], %s}", kind, settings),
		"-- bot.sh --\n"+text+"\n"), "bot")
}

func TestProgramFaults(t *testing.T) {
	testkit.Slow(t)
	large := say(strings.Repeat("x", 1<<20))
	for _, tc := range []struct{ kind, settings, script, want string }{
		{"command", "", "echo half; echo trace >&2; exit 7", "exit status 7; stderr: trace"},
		{"command", "", "kill -9 $$", "signal: killed"},
		{"command", "", "yes", "over the limit of 16 MiB"},
		{"command", "", "yes noise | head -n 200000 >&2; echo last >&2; exit 1", "noise\nlast"},
		{"command", "timeout: 200ms", "sleep 60", "timed out after 200ms"},
		{"worker", "timeout: 200ms", "sleep 60", "timed out after 200ms"},
		{"worker", "", "echo trace >&2; exit 7", "crashed: exit status 7; stderr: trace"},
		{"worker", "", "true", "ended without a reply"},
		{"worker", "", "sleep 60 & exit 1", "crashed"},
		{"worker", "", "cat /dev/zero", "the output is over the limit"},
		{"worker", "", "echo Loading...; sleep 60", `wrote "Loading...", which is no reply`},
		{"worker", "", `echo '{"level":"info"}'; sleep 60`, "which is no reply"},
		{"worker", "", `printf '{"output":"a"}\n{"output":"b"}\n'; sleep 60`, "more than one line"},
	} {
		t.Run(tc.kind+" "+tc.script, func(t *testing.T) {
			t.Parallel()
			in := script(t, tc.kind, tc.settings, tc.script)
			for range 2 {
				_, err := in.Answer(t.Context(), large)
				wantError(t, err, tc.want)
				equal(t, "stops the run, or is long", isFatal(err) || len(fmt.Sprint(err)) > 2200, false)
			}
		})
	}
}

func TestOddButSoundPrograms(t *testing.T) {
	testkit.Slow(t)
	for _, tc := range [][3]string{
		{"command", "echo unread", "unread"},
		{"command", `printf '\357\273\277 a\377\r\n\n'`, " a\uFFFD"},
		{"command", "sleep 60 & echo left", "left"},
		{"command", `cat; x=; echo "${x}"`, "hi"},
		{"worker", `read line; printf '\r\n{"output":"once"}\r\n'`, "once"},
	} {
		in := script(t, tc[0], "", tc[1])
		for range 2 {
			equal(t, tc[1], answer(t, in, say("hi")).Output, tc[2])
		}
	}
	equal(t, "a mapping on stdin", answer(t, script(t, "command", "", "cat"), InputRequest(`{"b":1.10,"a":"x"}`)).Output,
		`{"b":1.10,"a":"x"}`)
	_, err := os.Stat(answer(t, script(t, "command", "", "echo $GOLDSET_REQUEST"), say("hi")).Output)
	equal(t, "the request's file is gone", os.IsNotExist(err), true)
}

func TestTheWholeProcessGroupEnds(t *testing.T) {
	for _, kind := range []string{"command", "worker"} {
		ctx, cancel := context.WithCancel(t.Context())
		gone := make(chan bool, 1)
		address := listen(t, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			select {
			case <-r.Context().Done():
				gone <- true
			case <-time.After(20 * time.Second):
				gone <- false
			}
		})
		_, _ = bot(t, "{type: %s, command: [goldset, fake, parent, '%s']}", kind, address).Answer(ctx, say("hi"))
		equal(t, "the child of a "+kind+" is gone", <-gone, true)
	}
}

func TestStateIsCarriedBetweenTurnsOnly(t *testing.T) {
	in := bot(t, "{type: worker, command: [goldset, fake, counter]}")
	request := say("a")
	request.State = `{"n":10}`
	request.Turns = []string{"b", "c"}
	for range 2 {
		reply := answer(t, in, request)
		reply.LatencyMS = 0
		sameJSON(t, reply, `{"output":"13","earlier_outputs":["11","12"],"state":{"n":13},"cost":1.5,
		"tool_calls":[{"name":"add"},{"name":"add"},{"name":"add"}]}`)
	}
}

func TestWorkerIsKeptAndLeavesInOrder(t *testing.T) {
	in := script(t, "worker", "", `while read line; do echo "{\"output\":$$}"; done; touch flushed`)
	equal(t, "process", answer(t, in, say("a")).Output, answer(t, in, say("b")).Output)
	in.Close()
	equal(t, "it saw the end of its input", isFile(in.origin.dir+"/flushed"), true)
}

func TestProbeFindsAWorkerThatCannotStart(t *testing.T) {
	w := script(t, "worker", "", "echo no module >&2; exit 1").adapter.(timed).adapter.(*worker)
	wantError(t, w.pool.Warm(t.Context(), time.Minute), "before any request: exit status 1; stderr: no module")
}

func TestEnvironmentOfPrograms(t *testing.T) {
	t.Setenv("GOLDSET_IDENTITY", "some/file")
	t.Setenv("SHARED", "process")
	for name, want := range map[string]string{
		"GOLDSET_IDENTITY": "", "SHARED": "process", "FILED": "file", "OWN": "file-none",
		"DB_PASSWORD": "[redacted]",
	} {
		s := load(t, "{type: command, command: [goldset, fake, env, "+name+"], env: {OWN: '${FILED}-${UNSET:-none}'}}",
			"-- .env --\nSHARED=file\nFILED=file\nGOLDSET_IDENTITY=x\nDB_PASSWORD=hunter2!\n")
		equal(t, name, answer(t, open(t, s, "bot"), say("")).Output, want)
		out, err := (&Checkers{Dir: s.Dir}).Run(t.Context(), []string{"goldset", "fake", "env", name}, "{}")
		if name == "OWN" { // the definition's env is for its system alone
			want = ""
		}
		equal(t, fmt.Sprint("a checker's ", name, ", with error ", err), string(out.Stdout), want+"\n")
	}
}

func TestSetup(t *testing.T) {
	in := script(t, "command", "setup: [sh, -c, 'echo built >> count']", "cat count")
	equal(t, "ran at opening", isFile(in.origin.dir+"/count"), false)
	for range 2 {
		equal(t, "setups", answer(t, in, say("")).Output, "built")
	}
	err := script(t, "command", "setup: [sh, -c, 'echo no compiler; exit 1']", "").Prepare(t.Context())
	wantError(t, err, "bot: setup failed: exit status 1; stderr: no compiler")
	equal(t, "stops the run", isFatal(err), true)
}

func TestRateLimitSpacesCalls(t *testing.T) {
	in := bot(t, "{type: worker, command: [goldset, fake, worker], rpm: 1200}")
	start := time.Now()
	for range 4 {
		answer(t, in, say("a"))
	}
	equal(t, "three gaps of 50 ms have passed", time.Since(start) >= 149*time.Millisecond, true)
}

func TestTracing(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "somewhere")
	s := load(t, "{type: command, command: [goldset], env: {LANGSMITH_TRACING: true, LANGCHAIN_TRACING_V2: false}}",
		"-- .env --\nLANGFUSE_PUBLIC_KEY=pk\n")
	names, _ := doc.Marshal(open(t, s, "bot").Tracing())
	equal(t, "names", names, `["LANGSMITH_TRACING","LANGFUSE_PUBLIC_KEY","OTEL_EXPORTER_OTLP_ENDPOINT"]`)
	equal(t, "of a service", len(open(t, s, serve(t, "").URL).Tracing()), 0)
}
