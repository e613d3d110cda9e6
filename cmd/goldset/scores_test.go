package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

var _ = program("rating-judge", ratingJudge) && program("output-length", func() {
	var trial struct{ Output string }
	_ = json.NewDecoder(os.Stdin).Decode(&trial)
	fmt.Printf("counted\n%d\n", len(trial.Output))
})

// ratingJudge is a worker that rates an output by the digit in it, and logs that in judge.log.
// It gives no rating to an output without one, until there is a folder named lenient.
func ratingJudge() {
	output := regexp.MustCompile(`<output-\w+>\n\D*?(\d?)[^\d\n]*\n</output`)
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct{ Input string }
		if requests.Decode(&request) != nil {
			return
		}
		answer := "It is hard to say."
		m := output.FindStringSubmatch(request.Input)
		if _, err := os.Stat("lenient"); m != nil && m[1] == "" && err == nil {
			m[1] = "5"
		}
		if m != nil && m[1] != "" {
			log, _ := os.OpenFile("judge.log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
			fmt.Fprintln(log, "rates", m[1])
			log.Close()
			answer = `{"reason": "it says so", "score": ` + m[1] + `}`
		}
		_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"output": answer})
	}
}

// limitedSet has 200 held-out cases that every system passes, of which 4 have the score "few" too.
func limitedSet(t *testing.T, limits string) user {
	var text strings.Builder
	fmt.Fprintf(&text, `-- goldset.yaml --
format: 1
name: limited
gate: %s
scores:
  tone: {expr: json.tone, scale: [1, 5]}
  few: {expr: json.tone, scale: [1, 5], capability: rare}
-- heldout/cases.yaml --
`, limits)
	for i := range 200 {
		capability := map[bool]string{true: "rare", false: "usual"}[i < 4]
		fmt.Fprintf(&text, "- {id: c%d, capability: %s, input: q%[1]d, must: [{contains: tone}]}\n", i, capability)
	}
	for name, reply := range map[string]string{
		"base":   `"output": {"tone": 4}, "cost": 0.010, "latency_ms": 100`,
		"same":   `"output": {"tone": 4}, "cost": 0.011, "latency_ms": 110`,
		"curt":   `"output": {"tone": 3}, "cost": 0.010, "latency_ms": 100`,
		"broken": `"output": {"tone": 0}, "cost": 0.010, "latency_ms": 100`,
		"dear":   `"output": {"tone": 4}, "cost": 0.020, "latency_ms": 100`,
		"slow":   `"output": {"tone": 4}, "cost": 0.010, "latency_ms": 300`,
		"secret": `"output": {"tone": 4}, "latency_ms": 100`,
	} {
		fmt.Fprintf(&text, "-- %s.jsonl --\n", name)
		for i := range 200 {
			fmt.Fprintf(&text, "{\"id\": \"c%d\", %s}\n", i, reply)
		}
	}
	return user{t: t, dir: testkit.Tree(t, text.String())}
}

func TestGateHoldsScoresCostAndLatencyToTheirLimits(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := limitedSet(t, "{scores: {tone: 0.2}, cost: 1.25, latency: 2}")
	for _, c := range []struct {
		candidate string
		code      int
		reason    string
	}{
		{"same", 0, "the cost is not shown to be over 1.25 times the baseline's: 1.10 times"},
		{"curt", 1, "the score tone is worse, perhaps by more than its limit of 0.2: -1.00"},
		{"broken", 3, "the score tone could not be had in 200 trials"},
		{"dear", 1, "the cost is over 1.25 times the baseline's: 2.00 times"},
		{"slow", 1, "the median latency is over 2 times the baseline's: 3.00 times"},
		{"secret", 3, "the cost of replay:secret.jsonl is not known"},
	} {
		var d struct {
			Reasons []string
			Scores  map[string]any
		}
		u.exits(c.code, "gate", "replay:base.jsonl", "replay:"+c.candidate+".jsonl", "--json").decode(&d)
		if reasons := strings.Join(d.Reasons, "\n"); !strings.Contains(reasons, c.reason) {
			t.Errorf("%s: the reasons are\n%s\nwant %q", c.candidate, reasons, c.reason)
		}
		if c.candidate != "broken" && (d.Scores["few"] != nil || d.Scores["tone"] == nil) {
			t.Errorf("%s: a score of four protected cases must be hidden, and no other: %v", c.candidate, d.Scores)
		}
	}
}

func TestVerdictOnlyLookTellsNoScore(t *testing.T) {
	t.Parallel()
	u := limitedSet(t, "{scores: {tone: 0.2}, cost: 1.25}")
	for _, candidate := range []string{"curt", "dear"} {
		out := u.exits(1, "gate", "replay:base.jsonl", "replay:"+candidate+".jsonl", "--verdict-only", "--json")
		if figure := regexp.MustCompile(`-1\.00|2\.00|"mean"`).FindString(out.stdout); figure != "" {
			t.Errorf("it shows %s:\n%s", figure, out.stdout)
		}
	}
}
