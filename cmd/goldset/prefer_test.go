package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// llmbarItem has each judge's choice with output 1 shown first, and with output 2 shown first.
type llmbarItem struct {
	ID, Input     string
	Output1       string `json:"output_1"`
	Output2       string `json:"output_2"`
	Label         int
	GPT4, ChatGPT [2]int
	Rating        [2]string `json:"gpt4_rating"`
}

func readLLMBar(path string) (items []llmbarItem) {
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		var item llmbarItem
		_ = json.Unmarshal([]byte(line), &item)
		items = append(items, item)
	}
	return items
}

// llmbar-judge FILE JUDGE is a worker that answers as that judge did, by the output that it is shown first.
var _ = program("llmbar-judge", func() {
	items := readLLMBar(os.Args[1])
	parts := regexp.MustCompile(`(?s)<input-\w+>\n(.*?)\n</input.*?<output(-a)?-\w+>\n(.*?)\n</output`)
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct{ Input string }
		if requests.Decode(&request) != nil {
			return
		}
		answer := "I cannot find it."
		m := parts.FindStringSubmatch(request.Input)
		for _, item := range items {
			numbers := map[string]int{strings.TrimSpace(item.Output1): 1, strings.TrimSpace(item.Output2): 2}
			first := numbers[strings.TrimSpace(m[3])]
			if first == 0 || strings.TrimSpace(item.Input) != strings.TrimSpace(m[1]) {
				continue
			}
			chosen := map[string][2]int{"gpt4": item.GPT4, "chatgpt": item.ChatGPT}[os.Args[2]][first-1]
			answer = "Better: " + map[bool]string{true: "A", false: "B"}[chosen == first]
			if m[2] == "" {
				answer = "Score: " + item.Rating[first-1]
			}
		}
		_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"output": answer})
	}
})

// llmbarSet has the replays one, two, better and worse.
func llmbarSet(t *testing.T, judge, header string) user {
	path := testkit.Data(t, "llmbar/natural.jsonl")
	files := map[string]string{}
	add := func(name string, fields map[string]any) {
		line, _ := json.Marshal(fields)
		files[name] += string(line) + "\n"
	}
	for _, item := range readLLMBar(path) {
		add("dev/cases.jsonl", map[string]any{
			"id": item.ID, "capability": "following", "input": item.Input, "must": map[string]string{"regex": "."},
		})
		outputs := []string{item.Output1, item.Output2}
		for name, which := range map[string]int{"one": 0, "two": 1, "better": item.Label - 1, "worse": 2 - item.Label} {
			add(name+".jsonl", map[string]any{"id": item.ID, "output": outputs[which]})
		}
	}
	text := fmt.Sprintf("-- goldset.yaml --\nformat: 1\nname: llmbar\njudge: recorded\n%s\n"+
		"systems:\n  recorded: {type: worker, command: [llmbar-judge, %q, %s], concurrency: 1}\n", header, path, judge)
	for name, content := range files {
		text += "-- " + name + " --\n" + content
	}
	return user{t: t, dir: testkit.Tree(t, text)}
}

// The verdicts are those of the exact sign test, which gives 44 wins against 27 losses p = 0.057.
func TestPreferGivesLLMBarsFigures(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	for judge, pairs := range map[string]map[[2]string]string{
		"gpt4":    {{"one", "two"}: "55 40 5 5 unclear", {"worse", "better"}: "93 2 5 5 better"},
		"chatgpt": {{"one", "two"}: "44 27 29 29 unclear", {"better", "worse"}: "4 67 29 29 worse"},
	} {
		u := llmbarSet(t, judge, "")
		for pair, want := range pairs {
			for _, name := range pair {
				u.exits(0, "run", "replay:"+name+".jsonl", "--name", name)
			}
			var p struct {
				Wins, Losses, Ties int
				OrderDecided       int `json:"order_decided"`
				Verdict            string
			}
			u.exits(0, "prefer", pair[0], pair[1], "--json").decode(&p)
			if got := fmt.Sprint(p.Wins, p.Losses, p.Ties, p.OrderDecided, " ", p.Verdict); got != want {
				t.Errorf("%s on %v: %s, want %s", judge, pair, got, want)
			}
		}
	}
}

func TestRatingsGiveLLMBarsMeans(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := llmbarSet(t, "gpt4", "scores: {good: {judge: 'How good is it?', scale: [0, 9]}}")
	for name, want := range map[string]float64{"better": 8.21, "worse": 4.31} {
		var run struct {
			Scores struct{ Good struct{ Mean float64 } }
		}
		u.exits(0, "run", "replay:"+name+".jsonl", "--json").decode(&run)
		if got := run.Scores.Good.Mean; math.Abs(got-want) > 0.005 {
			t.Errorf("the %s outputs are rated %g, want %g", name, got, want)
		}
	}
}
