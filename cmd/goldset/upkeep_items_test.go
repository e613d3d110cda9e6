package main

import (
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// The expected figures are those that come with the data, worked out without goldset.
func TestItemsOfSWEBench(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	results, u := testkit.Data(t, "swe-bench/results.csv"), user{t: t, dir: t.TempDir()}
	u.exits(0, "init", ".")
	u.exits(0, "import", results)
	var got struct {
		Versions int
		Items    []struct {
			Case           string
			Difficulty     float64
			Discrimination *float64
			Flags          []string
		}
	}
	u.exits(0, "items", "--json").decode(&got)

	never, always, negative := 0, 0, 0
	var correlations []float64
	known := map[string]float64{"astropy__astropy-7606": -0.2211, "sympy__sympy-18763": -0.1757,
		"astropy__astropy-12907": 0.7516}
	for _, item := range got.Items {
		switch {
		case item.Difficulty == 0 && item.Discrimination == nil && slices.Contains(item.Flags, "rarely-green"):
			never++
			continue
		case item.Difficulty == 1 || slices.Contains(item.Flags, "always-green"):
			always++
			continue
		case *item.Discrimination < 0:
			negative++
		}
		correlations = append(correlations, *item.Discrimination)
		if want, ok := known[item.Case]; ok && math.Abs(*item.Discrimination-want) < 5e-5 &&
			slices.Contains(item.Flags, "suspect") == (want < 0) {
			delete(known, item.Case)
		}
		if item.Case == "astropy__astropy-12907" && math.Abs(item.Difficulty*134-87) > 1e-9 {
			t.Errorf("%s has difficulty %v, want 87 of 134", item.Case, item.Difficulty)
		}
	}
	if got.Versions != 134 || len(got.Items) != 500 || never != 32 || always != 0 || negative != 9 || len(known) > 0 {
		t.Fatalf("%d versions, %d cases, %d never and %d always solved, %d negative; not matched: %v", got.Versions,
			len(got.Items), never, always, negative, known)
	}
	slices.Sort(correlations)
	if median := (correlations[233] + correlations[234]) / 2; math.Abs(median-0.5688) > 5e-5 ||
		math.Abs(correlations[1]+0.1757) > 5e-5 {
		t.Errorf("the median is %v, and the lowest are %v", median, correlations[:2])
	}
	historyMatchesLeaderboard(t, u)
}

func historyMatchesLeaderboard(t *testing.T, u user) {
	rows := testkit.Rows(t, "swe-bench/scores.csv")
	var history struct {
		Runs []struct {
			System, Date string
			Headline     struct{ Rate float64 }
		}
	}
	u.exits(0, "history", "--json").decode(&history)
	shown := map[[2]string]string{}
	for _, run := range history.Runs {
		shown[[2]string{run.System, run.Date}] = strconv.FormatFloat(100*run.Headline.Rate, 'f', 1, 64)
	}
	for _, row := range rows {
		if got := shown[[2]string{row[0], row[1]}]; got != row[4] {
			t.Errorf("%s: %q, want %s", row[0], got, row[4])
		}
	}
}

var _ = program("echo-except", func() {
	if input, _ := io.ReadAll(os.Stdin); !slices.Contains(strings.Split(os.Getenv("WRONG"), ","),
		strings.TrimSpace(string(input))) {
		_, _ = os.Stdout.Write(input)
	}
	_, _ = os.Stdout.WriteString(".")
})
