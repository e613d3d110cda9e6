package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// tauTrial is a recorded run of tau-bench (Sierra, MIT licence).
type tauTrial struct {
	Task   int `json:"task_id"`
	Reward float64
	Info   struct {
		Task struct {
			Instruction string
			Actions     []struct {
				Name   string
				Kwargs json.RawMessage
			}
		}
	}
	Traj []struct {
		ToolCalls []struct {
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
}

type tauObject = map[string]any

// tauSet writes the trials as a set with a replay system. Tasks for which must returns
// no condition are left out.
func tauSet(t *testing.T, must func(tauTrial) []tauObject) user {
	data, err := os.ReadFile(testkit.Data(t, "tau-bench/gpt-4o-airline.json"))
	if err != nil {
		t.Fatal(err)
	}
	var trials []tauTrial
	if err := json.Unmarshal(data, &trials); err != nil {
		t.Fatal(err)
	}
	line := func(object tauObject) string {
		text, _ := json.Marshal(object)
		return string(text) + "\n"
	}
	cases, replies, written := "", "", map[int]bool{}
	for _, trial := range trials {
		if conditions := must(trial); len(conditions) > 0 && !written[trial.Task] {
			written[trial.Task] = true
			input := trial.Info.Task.Instruction
			cases += line(tauObject{"id": trial.Task, "input": input, "capability": "airline", "must": conditions})
		}
		calls := []tauObject{}
		for _, message := range trial.Traj {
			for _, call := range message.ToolCalls {
				calls = append(calls, tauObject{"name": call.Function.Name, "args": json.RawMessage(call.Function.Arguments)})
			}
		}
		state := tauObject{"reward": trial.Reward}
		replies += line(tauObject{"id": trial.Task, "output": "", "tool_calls": calls, "state": state})
	}
	return user{t: t, dir: testkit.Tree(t, fmt.Sprintf(
		"-- goldset.yaml --\nformat: 1\nname: tau\n-- dev/cases.jsonl --\n%s-- gpt-4o.jsonl --\n%s", cases, replies))}
}

func TestTauBenchPassKIsAsPublished(t *testing.T) {
	u := tauSet(t, func(tauTrial) []tauObject { return []tauObject{{"state": tauObject{"reward": 1}}} })
	var run struct {
		PassK []struct {
			K    int
			Rate float64
		} `json:"pass_k"`
	}
	u.exits(0, "run", "replay:gpt-4o.jsonl", "--repeats", "4", "--json").decode(&run)
	published := map[int]float64{1: 0.420, 2: 0.273, 3: 0.220, 4: 0.200}
	for _, got := range run.PassK {
		if math.Abs(got.Rate-published[got.K]) < 0.0005 {
			delete(published, got.K)
		}
	}
	if len(published) > 0 {
		t.Errorf("pass^k is %v, which misses %v", run.PassK, published)
	}
}

func TestTauBenchToolConditions(t *testing.T) {
	u := tauSet(t, func(trial tauTrial) (must []tauObject) {
		for _, action := range trial.Info.Task.Actions {
			must = append(must, tauObject{"tool": tauObject{"name": action.Name, "args": action.Kwargs}})
		}
		return must
	})
	var run struct{ Trials trialCounts }
	u.exits(0, "run", "replay:gpt-4o.jsonl", "--repeats", "4", "--json").decode(&run)
	if run.Trials != (trialCounts{Pass: 49, Fail: 172 - 49}) {
		t.Errorf("%+v", run.Trials)
	}
}

func TestTauBenchSequences(t *testing.T) {
	for withArguments, passes := range map[bool]int{true: 48, false: 85} {
		u := tauSet(t, func(trial tauTrial) []tauObject {
			var steps []any
			for _, action := range trial.Info.Task.Actions {
				if withArguments {
					steps = append(steps, tauObject{"name": action.Name, "args": action.Kwargs})
				} else {
					steps = append(steps, action.Name)
				}
			}
			if len(steps) == 0 {
				return nil
			}
			return []tauObject{{"sequence": steps}}
		})
		var run struct{ Trials trialCounts }
		u.exits(0, "run", "replay:gpt-4o.jsonl", "--repeats", "4", "--json").decode(&run)
		if run.Trials != (trialCounts{Pass: passes, Fail: 172 - passes}) {
			t.Errorf("with arguments %v: %+v", withArguments, run.Trials)
		}
	}
}
