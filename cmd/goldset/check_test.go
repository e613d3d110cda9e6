package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
)

var _ = program("word-judge", wordJudge) && program("sum-checker", sumChecker)

// wordJudge is a worker that holds "Says X." true if the output has X. It logs each
// question in judge.log, and answers an output of "REPLY text" with that text.
func wordJudge() {
	question := regexp.MustCompile(`(?s)<output-\w+>\n(.*)\n</output-\w+>.*\nSays (\w+)\.`)
	for requests := json.NewDecoder(bufio.NewReader(os.Stdin)); ; {
		var request struct{ Input string }
		if requests.Decode(&request) != nil {
			return
		}
		answer := "ready"
		if m := question.FindStringSubmatch(request.Input); m != nil {
			log, _ := os.OpenFile("judge.log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
			fmt.Fprintf(log, "%s %q\n", m[2], m[1])
			log.Close()
			answer = fmt.Sprintf(`{"reason": "looked for %s", "pass": %t}`, m[2], strings.Contains(m[1], m[2]))
			if scripted, ok := strings.CutPrefix(m[1], "REPLY "); ok {
				answer = scripted
			}
		}
		_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"output": answer, "cost": 0.25})
	}
}

// sumChecker matches an output whose JSON is the sum of the input's numbers.
func sumChecker() {
	var trial struct {
		Input  struct{ Numbers []float64 }
		Output string
		JSON   float64
	}
	data, _ := io.ReadAll(os.Stdin)
	if err := json.Unmarshal(data, &trial); err != nil {
		fmt.Fprintln(os.Stderr, "cannot read the trial")
		os.Exit(7)
	}
	if trial.Output == "crash" {
		fmt.Fprintln(os.Stderr, "Traceback (most recent call last):\nKeyError: 'total'")
		os.Exit(1)
	}
	for _, n := range trial.Input.Numbers {
		trial.JSON -= n
	}
	if trial.JSON != 0 {
		fmt.Println("off by", trial.JSON)
		os.Exit(1)
	}
}
