package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestTemporal(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	address := startTemporal(t)
	for name, test := range map[string]func(*testing.T, string){
		"a killed worker":            killedWorker,
		"a worker killed at a judge": workerKilledAtJudge,
		"an interrupted worker":      interruptedWorker,
		"a killed run":               killedCoordinator,
		"an interrupted run":         interruptedCoordinator,
		"a failing judge":            failingJudge,
		"the cost limit":             costLimit,
		"a large output":             largeOutput,
		"an old commit":              oldCommit,
		"a gate":                     gateOnHeldout,
		"random gates":               sameDecisionThroughTemporal,
		"a gate that stops early":    stopEarlyThroughTemporal,
		"no worker":                  noWorker,
		"refusals":                   workerRefusals,
		"a forged order":             forgedOrder,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, address)
		})
	}
}

func expectSays(o outcome, texts ...string) {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			o.t.Errorf("want %q in:\n%s%s", text, o.stdout, o.stderr)
		}
	}
}

func expectTrials(o outcome, pass, fail int) {
	o.t.Helper()
	var run runJSON
	if o.decode(&run); run.Trials.Pass != pass || run.Trials.Fail != fail {
		o.t.Errorf("trials: %+v, want %d and %d", run.Trials, pass, fail)
	}
}

func (f *fleet) expectCalls(answers, rulings int) {
	f.t.Helper()
	if a, r := f.calls(); a != answers || r != rulings {
		f.t.Errorf("%d calls to the system and %d to the judge, want %d and %d", a, r, answers, rulings)
	}
}

// expectSameFigures leaves out what depends on the clock.
func expectSameFigures(remote, local outcome) {
	remote.t.Helper()
	got := figuresOf(remote)
	for name, want := range figuresOf(local) {
		if name != "latency_ms" && name != "economy" && name != "date" && string(got[name]) != string(want) {
			remote.t.Errorf("%s is %s through Temporal, and %s locally", name, got[name], want)
		}
	}
}

// hold keeps the calls that match from being answered until their caller goes, or release is called.
func (f *fleet) hold(match func(call) bool) (held *atomic.Int32, release func()) {
	held, released := new(atomic.Int32), make(chan struct{})
	f.handle(func(c call) int {
		if match(c) {
			held.Add(1)
			select {
			case <-c.gone:
			case <-released:
			}
		}
		return http.StatusOK
	})
	return held, func() { close(released) }
}

func killedWorker(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 30, endsInDigit)
	args := []string{"run", "old", "--repeats", "2", "--name", "same", "--json"}
	here, doomed := f.machine("local-key"), f.worker(f.machine("doomed-key"), 2)
	var taken atomic.Int32
	held, _ := f.hold(func(c call) bool { return c.worker == "doomed-key" && taken.Add(1) > 5 })
	run := f.coordinate(args...)
	waitUntil(t, "the worker is in mid-trial", func() bool { return held.Load() == 2 })
	f.worker(f.machine("other-key"), 2)
	f.awaitAnswers(12)
	doomed.kill()

	remote := run.exits(0)
	f.expectCalls(60+2, 0)
	expectTrials(remote, 54, 6)
	checkEachTrialOnce(t, f.user, 60)
	expectSameFigures(remote, here.exits(0, args...))
	if strings.Contains(remote.stderr, "Namespace") {
		t.Errorf("the SDK logs:\n%s", remote.stderr)
	}
}

func workerKilledAtJudge(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 1, "Is polite.")
	doomed := f.worker(f.machine("doomed-key"), 1)
	held, _ := f.hold(func(c call) bool { return c.judge && c.worker == "doomed-key" })
	run := f.coordinate("run", "old", "--json")
	waitUntil(t, "the reply is with Temporal", func() bool { return held.Load() == 1 && f.hasSavedReply(address) })
	doomed.kill()
	f.worker(f.machine("other-key"), 1)
	expectTrials(run.exits(0), 1, 0)
	f.expectCalls(1, 2)
}

func interruptedWorker(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 10, endsInDigit)
	leaving := f.worker(f.machine("leaving-key"), 2)
	_, release := f.hold(func(call) bool { return true })
	run := f.coordinate("run", "old", "--json")
	f.awaitAnswers(2)
	leaving.interrupt()
	leaving.says("Finishing")
	time.Sleep(3 * time.Second) // past the grace that a stopped run gives
	release()
	expectSays(leaving.exits(0), "Stopped after 2 trials")
	f.worker(f.machine("other-key"), 2)
	expectTrials(run.exits(0), 9, 1)
	f.expectCalls(10, 0)
}

func killedCoordinator(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 20, endsInDigit)
	f.worker(f.machine("worker-key"), 4)
	_, release := f.hold(func(c call) bool { return c.number > 5 })
	run := f.coordinate("run", "old", "--name", "long")
	f.awaitAnswers(9)
	run.kill()
	release()
	expectTrials(f.coordinate("run", "--resume", "long", "--json").exits(0), 18, 2)
	f.expectCalls(20, 0)
	checkEachTrialOnce(t, f.user, 20)
}

func interruptedCoordinator(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 20, endsInDigit)
	f.worker(f.machine("worker-key"), 2)
	var abandoned atomic.Int32
	f.handle(func(c call) int {
		if c.number == 5 || c.number == 6 {
			<-c.gone
			abandoned.Add(1)
		}
		return http.StatusOK
	})
	run := f.coordinate("run", "old", "--name", "long")
	f.awaitAnswers(6)
	run.interrupt()
	expectSays(run.exits(130), "it was interrupted", "`goldset run --resume long` and the same --temporal")
	waitUntil(t, "the worker gives up its calls", func() bool { return abandoned.Load() == 2 })
	f.expectCalls(6, 0)
	expectTrials(f.coordinate("run", "--resume", "long", "--json").exits(0), 18, 2)
	f.expectCalls(22, 0)
}

func failingJudge(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 4, "Is polite.")
	f.worker(f.machine("worker-key"), 1)
	judgeGives := func(status int) {
		f.handle(func(c call) int { return map[bool]int{true: status, false: http.StatusOK}[c.judge] })
	}
	judgeGives(http.StatusUnauthorized)
	expectSays(f.coordinate("run", "old", "--name", "judged", "--concurrency", "1").exits(2), "the run judged stopped",
		"grader", "401")
	f.expectCalls(1, 1)
	judgeGives(http.StatusInternalServerError)
	expectSays(f.coordinate("run", "--resume", "judged").exits(3), "tries the errors again")
	judgeGives(http.StatusOK)
	expectTrials(f.coordinate("run", "--resume", "judged", "--json").exits(0), 4, 0)
	if answers, _ := f.calls(); answers != 4 {
		t.Errorf("the system was called %d times for 4 trials", answers)
	}
}

func costLimit(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 20, endsInDigit)
	f.worker(f.machine("worker-key"), 2)
	var run runJSON
	o := f.coordinate("run", "old", "--name", "capped", "--max-cost", "0.005", "--json").exits(3)
	expectSays(o, "the cost limit is reached")
	o.decode(&run)
	if answers, _ := f.calls(); answers < 5 || answers > 6 || run.Trials.Pass+run.Trials.Fail != answers {
		t.Errorf("%d calls, want 5 and at most one in flight, all of them kept: %+v", answers, run.Trials)
	}
	expectTrials(f.coordinate("run", "--resume", "capped", "--json").exits(0), 18, 2)
	f.expectCalls(20, 0)
}

func largeOutput(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 1, "{contains: '.', exact: true}")
	output := strings.Repeat("0123456789abcde.", set.MaxCaseBytes/16)
	rewrite(f.user, "goldset.yaml", "", "  large: {type: replay, file: large.jsonl}\n")
	rewrite(f.user, "large.jsonl", "", fmt.Sprintf(`{"id": "walrus-0", "output": "%s"}`, output))
	f.worker(f.machine("worker-key"), 1)
	expectTrials(f.coordinate("run", "large", "--json").exits(0), 1, 0)
	var shown struct{ Outputs []struct{ Output string } }
	if f.exits(0, "show", "large", "walrus-0", "--json").decode(&shown); shown.Outputs[0].Output != output {
		t.Errorf("%d of %d bytes came back", len(shown.Outputs[0].Output), len(output))
	}
}

// The program is on the worker's PATH only, and the tag in the run's repository only.
func oldCommit(t *testing.T, address string) {
	f := newFleet(t, address, "dev", 10, endsInDigit)
	rewrite(f.user, "goldset.yaml", "", "  program: {type: command, command: ['${FLEET_PROGRAM}']}\n")
	git := func(args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = f.dir, f.command().Env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "First")
	rewrite(f.user, "goldset.yaml", "  program:", "  program: {type: command, command: [missing]}\n  former:")
	machine := f.machine("worker-key")
	machine.env = append(machine.env, "FLEET_PROGRAM="+testkit.Program(t, "cat"))
	git("tag", "v1")
	f.worker(machine, 2)
	expectTrials(f.coordinate("run", "program@v1", "--json").exits(0), 9, 1)
	expectSays(f.coordinate("run", "program").exits(2), "the worker", "missing")
}

func (f *fleet) expectLooks(used int) {
	f.t.Helper()
	var book struct{ Heldout struct{ Used int } }
	if f.exits(0, "ledger", "--json").decode(&book); book.Heldout.Used != used {
		f.t.Errorf("%d looks are spent, want %d", book.Heldout.Used, used)
	}
}

func noWorker(t *testing.T, address string) {
	f := newFleet(t, address, "heldout", 10, endsInDigit)
	expectSays(f.coordinate("gate", "old", "new", "--temporal-wait", "1s").exits(3), "no look was spent",
		"no worker answered", "goldset worker")
	expectSays(f.coordinate("gate", "old", "new", "--temporal-namespace", "absent").exits(2), "absent",
		"--temporal-namespace")
	expectSays(f.coordinate("gate", "old", "cmd:git").exits(4), "only the systems that goldset.yaml names")
	expectSays(f.exits(2, "gate", "old", "new", "--temporal-queue", "q"), "need --temporal")
	f.expectLooks(0)
}

func workerRefusals(t *testing.T, address string) {
	f := newFleet(t, address, "heldout", 20, endsInDigit)
	machine := f.machine("worker-key")
	w := f.worker(machine, 2)
	for _, c := range []struct{ file, old, changed, says string }{
		{"heldout/cases.yaml", "marzipan 3", "marzipan three", "other heldout cases"},
		{"goldset.yaml", "judge: grader", "never: [{contains: x}]", "the grader digest"},
		{"goldset.yaml", "v=2", "v=3", "another version of new"},
		{"goldset.yaml", "  new:", "  newer:", "only the systems that goldset.yaml names"},
		{"goldset.yaml", "judge: grader", "heldout: {systems: [old]}", "heldout.systems"},
	} {
		rewrite(machine, c.file, c.old, c.changed)
		expectSays(f.coordinate("gate", "old", "new").exits(4), "no look was spent",
			fmt.Sprint("the worker ", w.cmd.Process.Pid), c.says)
		rewrite(machine, c.file, c.changed, c.old)
	}
	f.handle(func(call) int { return http.StatusUnauthorized })
	o := f.coordinate("gate", "old", "new").exits(2)
	expectSays(o, "no look was spent", "401")
	f.expectLooks(0)
	f.expectCalls(0, 0)

	f.handle(func(c call) int {
		return map[bool]int{true: http.StatusOK, false: http.StatusUnauthorized}[c.number == 0]
	})
	expectSays(f.coordinate("gate", "old", "new", "--name", "release").exits(2), "may quote a protected case")
	f.handle(nil)
	f.coordinate("gate", "--resume", "release").exits(0)
	f.expectLooks(1)
}
