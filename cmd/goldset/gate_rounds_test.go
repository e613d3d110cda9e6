package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/testkit"
)

// trialServer is any number of systems, each at its own path, whose answers a test decides.
type trialServer struct {
	user
	mu     sync.Mutex
	calls  map[string]int
	answer func(system, input string, call int) string // call counts that system's for that input; "" is an error
}

// newTrialServer makes a set of 100 held-out cases, h0 to h99, and one critical dev case, d0. Each must be "ok".
func newTrialServer(t *testing.T, gate string, critical ...int) *trialServer {
	s := &trialServer{calls: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		s.mu.Lock()
		defer s.mu.Unlock()
		system, output := r.URL.Path[1:], "ok"
		if regexp.MustCompile(`^[hd]\d+$`).MatchString(request.Input) {
			s.calls[system]++
			s.calls[system+" "+request.Input]++
			output = s.answer(system, request.Input, s.calls[system+" "+request.Input])
		}
		if output == "" {
			http.Error(w, "no", http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"output": %q, "cost": 0.01}`, output)
	}))
	t.Cleanup(server.Close)
	var text strings.Builder
	fmt.Fprintf(&text, "-- goldset.yaml --\nformat: 1\nname: rounds\ngate: %s\n", gate)
	text.WriteString("scores: {size: {expr: len(output), scale: [0, 9]}}\nsystems:\n")
	for _, name := range []string{"old", "new", "newer"} {
		fmt.Fprintf(&text, "  %s: {type: http, url: '%s/%[1]s', retries: 0}\n", name, server.URL)
	}
	text.WriteString("-- dev/cases.yaml --\n- {id: d0, capability: c, input: d0, must: [{equals: ok}], critical: true}\n")
	text.WriteString("-- heldout/cases.yaml --\n")
	for i := range 100 {
		fmt.Fprintf(&text, "- {id: secret-%d, capability: c, input: h%[1]d, must: [{equals: ok}], critical: %t}\n",
			i, len(critical) > 0 && critical[0] == i)
	}
	s.user = user{t: t, dir: testkit.Tree(t, text.String())}
	s.answer = func(string, string, int) string { return "ok" }
	return s
}

// fails sets which trials are answered wrongly, and forgets the calls so far.
func (s *trialServer) fails(wrong func(system, input string, call int) bool) {
	s.answers(func(system, input string, call int) string {
		return map[bool]string{true: "wrong", false: "ok"}[wrong(system, input, call)]
	})
}

func (s *trialServer) answers(answer func(system, input string, call int) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.answer = map[string]int{}, answer
}

func (s *trialServer) wantCalls(want map[string]int) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, n := range want {
		if s.calls[key] != n {
			s.t.Errorf("%s had %d calls, want %d", key, s.calls[key], n)
		}
	}
}

type roundsDecision struct {
	Rounds int
	Saved  *struct {
		Calls int
		Cost  float64
	}
	Difference struct{ Level float64 }
	Looks      struct{ Used int }
	Notes      []string
	Scores     struct {
		Size struct{ Baseline struct{ Mean float64 } }
	}
	Run struct{ Run string } `json:"candidate_run"`
}

func (s *trialServer) gate(code int, args ...string) (d roundsDecision) {
	s.t.Helper()
	s.exits(code, append([]string{"gate", "--json"}, args...)...).decode(&d)
	return d
}

func TestGateStopsOnceTheAnswerIsClear(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	s := newTrialServer(t, "{repeats: 3, stop_early: true}", 7)
	d := s.gate(0, "old", "new")
	s.wantCalls(map[string]int{"old": 102, "new": 105, "new h7": 3, "new h8": 1})
	if d.Rounds != 1 || d.Saved.Calls != 396 || fmt.Sprintf("%.2f", d.Saved.Cost) != "3.96" || d.Difference.Level != 0.99 {
		t.Errorf("%+v, saved %+v", d, d.Saved)
	}
	if again := s.gate(0, "--runs", "old", "new"); again.Rounds != 1 || again.Difference.Level != 0.99 {
		t.Errorf("from the stored runs: %+v", again)
	}
	s.exits(0, "regrade", "new")

	// Three failures in the first round leave it open, and a clean second one settles it.
	s.fails(func(system, input string, call int) bool {
		return system == "newer" && call == 1 && slices.Contains([]string{"h1", "h2", "h3"}, input)
	})
	if d := s.gate(0, "old", "newer"); d.Rounds < 2 {
		t.Errorf("it stopped after round %d", d.Rounds)
	}
	if d := s.gate(0, "old", "new", "--stop-early=false"); d.Rounds != 3 || d.Saved != nil || d.Difference.Level != 0.95 {
		t.Errorf("without stopping early: %+v", d)
	}

	// A critical failure ends it with the round, in which such a case has all its trials.
	s.fails(func(system, input string, call int) bool { return system == "new" && input == "h7" && call == 3 })
	if d := s.gate(1, "old", "new"); d.Rounds != 1 {
		t.Errorf("a critical failure took %d rounds", d.Rounds)
	}
	s.wantCalls(map[string]int{"old": 102})
}

func TestResumingAGateKeepsEveryRoundThatWasBegun(t *testing.T) {
	t.Parallel()
	s := newTrialServer(t, "{repeats: 3, stop_early: true}")
	// An error keeps the first round from deciding, and the cost limit stops the second.
	s.answers(func(system, input string, call int) string {
		return map[bool]string{true: "", false: "ok"}[system == "new" && input == "h5" && call <= 2]
	})
	stopped := s.exits(3, "gate", "old", "new", "--max-cost", "3")
	resume := regexp.MustCompile("gate --resume ([^`]+)`").FindStringSubmatch(stopped.stderr)
	expectSays(s.exits(0, "gate", "old", "new", "--dry-run"), "would finish it with no new look")
	s.replaceIn("goldset.yaml", "format: 1", "never: [{contains: sorry}]\nformat: 1")
	if said := s.exits(0, "gate", "old", "new", "--dry-run").stderr; strings.Contains(said, "--resume") {
		t.Errorf("a gate under other conditions cannot be resumed, but: %s", said)
	}
	s.replaceIn("goldset.yaml", "never: [{contains: sorry}]\n", "")
	s.answers(func(string, string, int) string { return "ok" })
	if d := s.gate(0, "--resume", resume[1]); d.Rounds != 2 || d.Looks.Used != 1 {
		t.Errorf("%+v", d)
	}
	s.wantCalls(map[string]int{"old h0": 0, "old h99": 1})
}

func TestLaterRoundsDoNotPayForAnErrorAgain(t *testing.T) {
	t.Parallel()
	s := newTrialServer(t, "{repeats: 3, stop_early: true}")
	s.answers(func(system, input string, _ int) string {
		return map[bool]string{true: "", false: "ok"}[system == "new" && input == "h5"]
	})
	s.try("gate", "old", "new")
	s.wantCalls(map[string]int{"new h5": 3})
}

func TestAnUnmeasuredBaselineIsNamedAndCanBeMeasured(t *testing.T) {
	t.Parallel()
	s := newTrialServer(t, "{critical: new}")
	s.fails(func(_, input string, _ int) bool { return input == "d0" })
	s.exits(0, "run", "old", "--drawer", "heldout", "--name", "kept")
	expectSays(s.exits(1, "gate", "--against", "kept", "new"), "no stored dev run of the baseline has the case")
	s.exits(0, "run", "old")
	expectSays(s.exits(0, "gate", "--against", "kept", "new"), "the baseline 1 of 1 stored trial: it is not shown")
}

func TestOnlyANewCriticalFailureBlocks(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	s := newTrialServer(t, "{critical: new}", 7)
	flaky := func(_, input string, call int) bool { return (input == "d0" || input == "h7") && call%10 == 1 }
	s.fails(flaky)
	s.exits(0, "run", "new") // its failure stands until a gate has tried the case again
	s.exits(0, "run", "new", "--drawer", "heldout")
	s.fails(func(string, string, int) bool { return false })
	s.gate(0, "old", "new")
	s.wantCalls(map[string]int{"new d0": 21, "old d0": 21, "new h7": 21, "old h7": 21, "new h8": 1})

	s.fails(flaky)
	out := s.exits(0, "gate", "old", "new", "--pin", "--name", "known")
	for _, want := range []string{"it is not shown to be new", "missed by"} {
		if !strings.Contains(out.stdout, want) || strings.Contains(out.stdout, "secret-7") {
			t.Errorf("want %q, and no protected id, in\n%s", want, out.stdout)
		}
	}
	s.fails(flaky)
	s.gate(0, "--against", "known", "newer")

	// An error among the further trials is no pass, and resuming settles it.
	s.answers(func(system, input string, call int) string {
		return map[bool]string{true: map[bool]string{true: "wrong"}[call == 1], false: "ok"}[system == "newer" &&
			input == "h7"]
	})
	d := s.gate(3, "old", "newer")
	s.fails(func(system, input string, _ int) bool { return system == "newer" && input == "h7" })
	s.gate(1, "--resume", d.Run.Run)

	// Once it is shown to be new, a luckier gate does not forget it.
	s.fails(func(string, string, int) bool { return false })
	s.gate(1, "old", "newer")
}

func TestCriticalFailureSaysHowTheBaselineDid(t *testing.T) {
	t.Parallel()
	s := newTrialServer(t, "{}")
	s.fails(func(_, input string, _ int) bool { return input == "d0" })
	for range 2 { // the second time, it is known
		out := s.exits(1, "gate", "old", "new")
		if !strings.Contains(out.stdout, "The baseline fails it too, in 1 of 1 trial.") ||
			!strings.Contains(out.stdout, "waive d0") {
			t.Error(out.stdout)
		}
		s.wantCalls(map[string]int{"old": 1})
	}
}

func TestPinnedBaselineWorksWithoutTheLocalFolder(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	s := newTrialServer(t, "{}")
	s.fails(func(system, input string, _ int) bool { return system == "old" && input == "h3" })
	s.exits(4, "run", "old", "--drawer", "heldout", "--pin", "--verdict-only")
	s.exits(0, "run", "old", "--drawer", "heldout", "--name", "loose")
	s.exits(0, "run", "old", "--drawer", "heldout", "--name", "pinned", "--pin")
	results, _ := filepath.Glob(filepath.Join(s.dir, "results", "*.json"))
	for _, path := range results {
		if text := textOf(t, path); strings.Contains(text, "secret-") || strings.Contains(text, "p f p") {
			t.Errorf("the cases can be read in\n%s", text)
		}
	}
	succeed(t, os.RemoveAll(filepath.Join(s.dir, ".goldset")))
	if out := s.exits(4, "gate", "--against", "loose", "new"); !strings.Contains(out.stderr, "--pin") {
		t.Error(out.stderr)
	}
	s.env = []string{"GOLDSET_NOW=2026-07-01"}
	d := s.gate(0, "--against", "pinned", "new")
	s.wantCalls(map[string]int{"old": 200, "new": 101})
	if d.Looks.Used != 3 || !strings.Contains(d.Notes[0], "30 days old") {
		t.Errorf("%+v", d)
	}
	if out := s.exits(0, "report", "--format", "markdown"); !strings.Contains(out.stdout, "PASS") {
		t.Error(out.stdout)
	}
	key, err := age.GenerateX25519Identity()
	succeed(t, err)
	s.env = append(s.env, "GOLDSET_IDENTITY="+key.String())
	for _, change := range [][]string{{"lock", "--recipient", key.Recipient().String()}, {"unlock"}} {
		s.exits(0, change...)
		succeed(t, os.RemoveAll(filepath.Join(s.dir, ".goldset")))
		s.gate(0, "--against", "pinned", "new")
	}
	s.put("heldout/more.yaml", "- {id: more, capability: c, input: h100, must: [{equals: ok}]}\n")
	if out := s.exits(4, "gate", "--against", "pinned", "new"); !strings.Contains(out.stderr, "have changed since") {
		t.Error(out.stderr)
	}
}

// gift-bot repeats its input, and offers a ribbon.
var _ = program("gift-bot", func() {
	_, _ = io.Copy(os.Stdout, os.Stdin)
	fmt.Println(" with a ribbon")
})

func stopEarlyThroughTemporal(t *testing.T, address string) {
	s := newTrialServer(t, "{repeats: 3, stop_early: true, critical: new}", 7)
	s.fails(func(_, input string, call int) bool { return input == "h7" && call == 2 })
	queue := "--temporal-queue=" + filepath.Base(filepath.Dir(s.dir))
	worker := s.command("worker", "--temporal", address, queue)
	succeed(t, worker.Start())
	defer func() { _, _ = worker.Process.Signal(os.Interrupt), worker.Wait() }()
	d := s.gate(0, "old", "new", "--temporal", address, queue, "--temporal-wait=2m")
	if size := d.Scores.Size.Baseline.Mean; d.Rounds != 1 || size < 2 || size > 2.011 { // one "wrong" at most
		t.Errorf("%+v", d)
	}
	s.wantCalls(map[string]int{"old h0": 1, "new h0": 1, "old h7": 23, "new h7": 23})
}
