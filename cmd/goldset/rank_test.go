package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

type ranking struct {
	Rows []struct {
		System, Run string
		Headline    struct{ Rate float64 }
		Cost        *float64
		CouldBeBest bool `json:"could_be_best"`
	}
	Pick, Definition string
	Complete         bool
}

// echoingModels is a set of 100 numbers to repeat, and a server of three models. With the prompt
// "careful", large repeats them all, medium all but one, and small 60; with "hasty", 30 fewer.
func echoingModels(t *testing.T) (u user, calls *atomic.Int64) {
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string
			Messages []struct{ Content string }
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		known, exists := map[string]int{"large": 100, "medium": 99, "small": 60}[request.Model]
		if !exists {
			http.Error(w, `{"error": {"message": "no such model", "code": "model_not_found"}}`, http.StatusNotFound)
			return
		}
		if strings.Contains(request.Messages[0].Content, "hasty") {
			known -= 30
		}
		number, err := strconv.Atoi(request.Messages[len(request.Messages)-1].Content)
		if err == nil {
			calls.Add(1)
		}
		fmt.Fprintf(w, `{"choices": [{"message": {"content": "%d"}, "finish_reason": "stop"}],
			"usage": {"prompt_tokens": 1000, "completion_tokens": 0}}`, min(number, known))
	}))
	t.Cleanup(server.Close)
	var text strings.Builder
	fmt.Fprintf(&text, `-- careful.md --
careful
-- hasty.md --
hasty
-- goldset.yaml --
format: 1
name: numbers
prices: {medium: {input: 2, output: 0}, small: {input: 1, output: 0}}
heldout: {systems: [bot]}
systems:
  bot: {type: openai, model: large, base_url: '%s', system: plain, price: {input: 10, output: 0}}
-- heldout/cases.yaml --
- {id: kept, capability: c, input: '0', must: [{equals: '0'}]}
-- dev/cases.yaml --
`, server.URL)
	for i := 1; i <= 100; i++ {
		fmt.Fprintf(&text, "- {id: n%d, capability: c, input: '%[1]d', must: [{equals: '%[1]d'}]}\n", i)
	}
	return user{t: t, dir: testkit.Tree(t, text.String())}, calls
}

var everyModelAndPrompt = []string{
	"rank", "bot", "--vary", "model=large,medium,small", "--vary", "system_file=careful.md,hasty.md", "--json",
}

func TestRankPicksTheCheapestThatIsGoodEnough(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u, calls := echoingModels(t)
	var estimate struct{ Calls int }
	u.exits(0, append(everyModelAndPrompt, "--dry-run")...).decode(&estimate)
	if estimate.Calls != 600 || calls.Load() != 0 {
		t.Fatalf("the dry run counts %d calls and made %d", estimate.Calls, calls.Load())
	}
	var got ranking
	u.exits(0, append(everyModelAndPrompt, "--report", "rank.html")...).decode(&got)
	var lines []string
	for _, row := range got.Rows {
		lines = append(lines, fmt.Sprintf("%s %.2f %g %t", row.System, row.Headline.Rate, *row.Cost, row.CouldBeBest))
	}
	const want = `bot[model=large,system_file=careful.md] 1.00 1 true
bot[model=medium,system_file=careful.md] 0.99 0.2 true
bot[model=large,system_file=hasty.md] 0.70 1 false
bot[model=medium,system_file=hasty.md] 0.69 0.2 false
bot[model=small,system_file=careful.md] 0.60 0.1 false
bot[model=small,system_file=hasty.md] 0.30 0.1 false`
	if table := strings.Join(lines, "\n"); table != want || got.Pick != got.Rows[1].System {
		t.Fatalf("it picks %s of\n%s", got.Pick, table)
	}

	// Pasted into the header, the definition is the version that was ranked.
	header, err := os.OpenFile(filepath.Join(u.dir, "goldset.yaml"), os.O_APPEND|os.O_WRONLY, 0)
	succeed(t, err)
	_, err = header.WriteString(strings.TrimPrefix(got.Definition, "systems:\n"))
	succeed(t, err)
	succeed(t, header.Close())
	var again struct{ Reused int }
	u.exits(0, "run", "picked", "--reuse", got.Rows[1].Run, "--json").decode(&again)
	if again.Reused != 100 || calls.Load() != 600 {
		t.Errorf("%d answers were reused, and %d calls made in all", again.Reused, calls.Load())
	}

	page, err := os.ReadFile(filepath.Join(u.dir, "rank.html"))
	succeed(t, err)
	if dots := strings.Count(string(page), `<g class="dot`); dots != 6 || !strings.Contains(string(page), "3 of 6 pass") {
		t.Errorf("the report has %d dots, or lacks the answers side by side", dots)
	}
	u.exits(4, "run", got.Pick, "--drawer", "heldout") // the header lets only bot itself see those cases
}

func TestRankStopsAtItsCostAndResumes(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u, calls := echoingModels(t)
	stopped := u.exits(3, append(everyModelAndPrompt, "--max-cost", "1")...)
	if made := calls.Load(); made < 200 || made > 300 { // a case costs 0.026 in all six
		t.Errorf("%d calls were made for a cost of 1", made)
	}
	resume := regexp.MustCompile("`goldset (rank --resume [^`]+)`").FindStringSubmatch(stopped.stderr)
	for _, out := range []string{
		u.exits(0, "history").stderr, u.exits(2, "rank", "--resume", "mine").stderr,
		u.exits(0, append(everyModelAndPrompt, "--dry-run")...).stderr,
	} {
		if !strings.Contains(out, "`goldset rank --resume ") {
			t.Errorf("nothing points to the stopped ranking in %q", out)
		}
	}
	var got ranking
	u.exits(0, append(strings.Fields(resume[1]), "--json")...).decode(&got)
	if len(got.Rows) != 6 || calls.Load() != 600 || got.Definition == "" {
		t.Errorf("after resuming: %d rows, %d calls, the definition %q", len(got.Rows), calls.Load(), got.Definition)
	}
	u.exits(0, "rank", "--runs", got.Rows[3].Run, "--json").decode(&got)
	if len(got.Rows) != 6 {
		t.Errorf("one run of a ranking gives %d rows", len(got.Rows))
	}
}

func TestRankFindsAMisspeltModelBeforePaying(t *testing.T) {
	t.Parallel()
	u, calls := echoingModels(t)
	if out := u.exits(2, "rank", "bot", "--vary", "model=large,lrage"); !strings.Contains(out.stderr, "lrage") {
		t.Error(out.stderr)
	}
	if out := u.exits(2, "rank", "bot", "--vary", "modell=a,b"); !strings.Contains(out.stderr, `"model"`) {
		t.Error(out.stderr)
	}
	if calls.Load() != 0 {
		t.Errorf("%d cases were sent", calls.Load())
	}
}

func TestRankSWEBench(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	var got ranking
	u := user{t: t, dir: t.TempDir()}
	u.exits(0, "rank", "--runs", testkit.Data(t, "swe-bench/results.csv"), "--json").decode(&got)
	best, lowest := 0, 1.0
	for _, row := range got.Rows {
		if row.CouldBeBest {
			best++
			lowest = min(lowest, row.Headline.Rate)
		}
	}
	top := got.Rows[0].Headline.Rate
	if len(got.Rows) != 134 || best != 17 || math.Abs(top-0.792) > 1e-9 || math.Abs(lowest-0.738) > 1e-9 {
		t.Errorf("%d of %d could be best, from %g down to %g", best, len(got.Rows), top, lowest)
	}
}

func BenchmarkRankSWEBench(b *testing.B) {
	results, u := testkit.Data(b, "swe-bench/results.csv"), user{t: b, dir: b.TempDir()}
	for b.Loop() {
		u.exits(0, "rank", "--runs", results)
	}
}
