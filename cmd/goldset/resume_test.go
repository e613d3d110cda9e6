package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// echoService is a system that returns its input and counts its calls.
type echoService struct {
	*httptest.Server
	mu     sync.Mutex
	calls  int
	onCall func(call int, input string) (status int)
}

func newEchoService(t *testing.T) *echoService {
	s := &echoService{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		s.mu.Lock()
		defer s.mu.Unlock()
		if strings.HasPrefix(request.Input, "case ") {
			s.calls++
			if s.onCall != nil {
				w.WriteHeader(s.onCall(s.calls, request.Input))
			}
		}
		fmt.Fprintf(w, `{"output": %q, "cost": 0.001}`, request.Input)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *echoService) handle(onCall func(call int, input string) int) (calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onCall = onCall
	return s.calls
}

// set writes n cases, of which the echo passes those whose number does not end in 0.
func (s *echoService) set(t *testing.T, drawer string, n int) user {
	var archive strings.Builder
	fmt.Fprintf(&archive, "-- goldset.yaml --\nformat: 1\nname: echo\nsystems:\n"+
		"  old: {type: http, url: '%s', retries: 0, version: 1}\n  new: {type: http, url: '%[1]s', retries: 0, version: 2}\n",
		s.URL)
	fmt.Fprintf(&archive, "-- %s/cases.yaml --\n", drawer)
	for i := range n {
		fmt.Fprintf(&archive, "- {id: c%d, input: case %[1]d, must: [{regex: '[1-9]$'}], capability: echo}\n", i)
	}
	return user{t: t, dir: testkit.Tree(t, archive.String())}
}

// signalAt runs goldset, and sends it a signal while it makes the call with that number.
func (s *echoService) signalAt(u user, call int, signal os.Signal, args ...string) outcome {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := u.command(args...)
	cmd.Stderr = &stderr
	s.mu.Lock()
	s.onCall = func(n int, _ string) int {
		if n == call {
			_ = cmd.Process.Signal(signal)
		}
		return http.StatusOK
	}
	err := cmd.Start()
	s.mu.Unlock()
	if err != nil {
		u.t.Fatal(err)
	}
	code, _ := exitCode(cmd.Wait())
	return outcome{t: u.t, code: code, stderr: stderr.String()}
}

func trialLog(t *testing.T, u user) string {
	logs, _ := filepath.Glob(filepath.Join(u.dir, ".goldset", "trials", "*.jsonl"))
	if len(logs) != 1 {
		t.Fatalf("trial logs: %q, want one", logs)
	}
	return logs[0]
}

func checkEachTrialOnce(t *testing.T, u user, trials int) {
	t.Helper()
	content, err := os.ReadFile(trialLog(t, u))
	seen := map[string]int{}
	for line := range bytes.Lines(content) {
		var trial struct {
			Case   string
			Repeat int
		}
		if err := json.Unmarshal(line, &trial); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		seen[fmt.Sprint(trial)]++
	}
	if lines := bytes.Count(content, []byte("\n")); err != nil || len(seen) != trials || lines != trials {
		t.Errorf("%v: %d lines for %d trials, want %d", err, lines, len(seen), trials)
	}
}

func TestKilledRunResumes(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const cases, repeats, inFlight, kills = 500, 2, 8, 5
	service := newEchoService(t)
	u := service.set(t, "dev", cases)
	random := rand.New(rand.NewPCG(1, 2))
	args := []string{"run", "old", "--name", "long", "--repeats", "2", "--concurrency", "8"}
	for range kills {
		at := service.handle(nil) + 1 + random.IntN(150)
		if o := service.signalAt(u, at, os.Kill, args...); o.code == 0 {
			t.Fatalf("the run outlived its kill at call %d", at)
		}
		log, _ := os.OpenFile(trialLog(t, u), os.O_APPEND|os.O_WRONLY, 0)
		fmt.Fprint(log, `{"case":"c499","repeat":1,"reply":{"outp`)
		log.Close()
		args = []string{"run", "--resume", "long", "--concurrency", "8"}
	}
	service.handle(nil)
	var run runJSON
	if u.exits(0, append(args, "--json")...).decode(&run); run.Trials.Pass != 900 || run.Trials.Fail != 100 {
		t.Errorf("trials: %+v, want 900 and 100", run.Trials)
	}
	checkEachTrialOnce(t, u, cases*repeats)
	if again := service.handle(nil) - cases*repeats; again > kills*inFlight {
		t.Errorf("%d calls were repeated, more than the %d in flight", again, kills*inFlight)
	}
}

func TestInterruptedGateResumesOnItsLook(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process Ctrl-C")
	}
	service := newEchoService(t)
	u := service.set(t, "heldout", 300)
	o := service.signalAt(u, 100, os.Interrupt, "gate", "old", "new", "--name", "release", "--concurrency", "2")
	if o.code != 130 || !strings.Contains(o.stderr, "goldset gate --resume release") {
		t.Fatalf("exit code %d: %s", o.code, o.stderr)
	}
	var gate gateJSON
	u.exits(0, "gate", "--resume", "release", "--json").decode(&gate)
	if calls := service.handle(nil); gate.Looks.Used != 1 || gate.Difference.N != 300 || calls != 600 {
		t.Errorf("%d calls, want 600 on one look: %+v", calls, gate)
	}
}

// needHangUp lets the programs that a test starts get SIGHUP, also under nohup:
// they would inherit that it is ignored, but not that it is handled.
func needHangUp(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no hang-up")
	}
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

func TestAClosedTerminalLosesNoCall(t *testing.T) {
	needHangUp(t)
	t.Parallel()
	service := newEchoService(t)
	u := service.set(t, "dev", 300)
	if o := service.signalAt(u, 50, syscall.SIGHUP, "run", "old", "--concurrency", "2"); o.code != 130 {
		t.Fatalf("exit code %d: %s", o.code, o.stderr)
	}
	u.exits(0, "run", "--resume", "old")
	if calls := service.handle(nil); calls != 300 {
		t.Errorf("%d calls, want 300", calls)
	}
}

func TestResumeTriesOnlyErrorsAgain(t *testing.T) {
	t.Parallel()
	service := newEchoService(t)
	u := service.set(t, "dev", 100)
	service.handle(func(_ int, input string) int {
		if strings.HasSuffix(input, "7") {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	var before, after runJSON
	u.exits(3, "run", "old", "--json").decode(&before)
	service.handle(nil)
	u.exits(0, "run", "--resume", "old", "--json").decode(&after)
	u.exits(0, "run", "--resume", "old")
	if calls := service.handle(nil); before.Trials.Error != 10 || after.Trials.Pass != 90 || after.Run != before.Run ||
		calls != 110 {
		t.Errorf("%d calls, want 110: %+v, then %+v", calls, before.Trials, after.Trials)
	}
	checkEachTrialOnce(t, u, 100)
}

// A limit on the size of files stands in for a full disk.
func TestFullDiskLosesNoSavedTrial(t *testing.T) {
	t.Parallel()
	service := newEchoService(t)
	u := service.set(t, "dev", 400)
	limited := u.command()
	cmd := exec.Command(testkit.Program(t, "sh"), "-c",
		"ulimit -f 40; trap '' XFSZ; exec goldset run old --name full --concurrency 4")
	cmd.Dir, cmd.Env = limited.Dir, limited.Env
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "goldset run --resume full") {
		t.Fatalf("%v: %s", err, out)
	}
	var run runJSON
	u.exits(0, "run", "--resume", "full", "--json").decode(&run)
	if calls := service.handle(nil); run.Trials.Pass != 360 || calls > 404 {
		t.Errorf("%d calls, want at most 404: %+v", calls, run.Trials)
	}
	checkEachTrialOnce(t, u, 400)
}
