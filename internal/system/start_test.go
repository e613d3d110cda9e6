package system

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/testkit"
)

func TestAProgramThatCannotStartStopsTheRun(t *testing.T) {
	testkit.Slow(t)
	for _, tc := range []struct{ kind, settings, script, want string }{
		{"worker", "", "echo no module named bot >&2; exit 1", "no module named bot"},
		{"worker", "", "sleep 0.7; echo slow import >&2; exit 1", "slow import"},
		{"worker", "", "echo Loading; cat", `wrote "Loading" before any request`},
		{"worker", "", "true", "ended before any request"},
		{"worker", "timeout: 200ms", "cat >/dev/null", "answers nothing"},
		{"command", "", "echo no module named bot >&2; exit 1", "no module named bot"},
	} {
		t.Run(tc.kind+" "+tc.script, func(t *testing.T) {
			t.Parallel()
			in := script(t, tc.kind, tc.settings, tc.script)
			var err error
			for i := range 4 {
				_, err = in.Answer(t.Context(), say("private words"))
				equal(t, fmt.Sprint("call ", i+1, " stops the run"), isFatal(err), i >= 2)
			}
			wantError(t, err, tc.want)
			equal(t, "kind", fault.KindOf(err), fault.NoAnswer)
			equal(t, "the case is quoted", strings.Contains(err.Error(), "private"), false)
			fatal, _ := errors.AsType[*Fatal](err)
			equal(t, "discreet", strings.Contains(fatal.Discreet(), "whatever it is asked"), true)
		})
	}
}

func TestASoundProgramIsNotStoppedByItsFirstCases(t *testing.T) {
	testkit.Slow(t)
	const worker = `while read line; do case "$line" in *bad*) %s;; esac; echo '{"output":"ok"}'; done`
	for _, tc := range []struct{ kind, settings, script string }{
		{"worker", "", fmt.Sprintf(worker, "echo KeyError >&2; exit 1")},
		{"worker", "timeout: 500ms", fmt.Sprintf(worker, "sleep 60")},
		{"worker", "", fmt.Sprintf(worker, "echo debugging; continue")},
		{"command", "", `[ "$(cat)" = good ] || { echo KeyError >&2; exit 1; }; echo ok`},
		{"command", "", `grep -q good "$GOLDSET_REQUEST" || { echo KeyError >&2; exit 1; }; echo ok`},
		{"command", "", `grep -qs good "$GOLDSET_REQUEST" && echo ok`},
	} {
		t.Run(tc.kind+" "+tc.script, func(t *testing.T) {
			t.Parallel()
			in := script(t, tc.kind, tc.settings, tc.script)
			for range 5 {
				_, err := in.Answer(t.Context(), say("bad"))
				equal(t, fmt.Sprint("an error of that trial: ", err), Crashed(err), true)
			}
			equal(t, "output", answer(t, in, say("good")).Output, "ok")
		})
	}
}

func TestASilentToolWorkerIsNotWaitedFor(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "sh")
	start := func(script string, responses ...string) *Instance {
		const definition = "{type: openai, model: m, base_url: '%s', tools: [{name: add}], tool_worker: [sh, tools.sh]}"
		in := open(t, load(t, fmt.Sprintf(definition, serve(t, responses...).URL), "-- tools.sh --\n"+script+"\n"), "bot")
		check := in.adapter.(*model).tools.worker.start
		check.diagnoseAfter = 50 * time.Millisecond
		check.program.Timeout = 500 * time.Millisecond
		return in
	}
	_, err := start("cat >/dev/null", openAICalls).Answer(t.Context(), say("hi"))
	wantError(t, err, "tool_worker: the program answers nothing")
	equal(t, "stops the run", isFatal(err), true)

	const slowTool = `while read line; do case "$line" in *add*) sleep 1;; esac; echo '{"result":1}'; done`
	equal(t, "after a slow tool", answer(t, start(slowTool, openAICalls, openAIDone), say("hi")).Output, "Done.")
}
