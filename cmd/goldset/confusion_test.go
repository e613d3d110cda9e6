package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// naiveBayes trains a classifier of texts by their words, on rows of a text and its class.
func naiveBayes(rows [][]string) func(text string) string {
	counts, totals, vocabulary := map[string]map[string]float64{}, map[string]float64{}, map[string]bool{}
	for _, row := range rows {
		if counts[row[1]] == nil {
			counts[row[1]] = map[string]float64{}
		}
		for word := range strings.FieldsSeq(strings.ToLower(row[0])) {
			counts[row[1]][word]++
			totals[row[1]]++
			vocabulary[word] = true
		}
	}
	classes := slices.Sorted(maps.Keys(counts))
	return func(text string) (best string) {
		highest := math.Inf(-1)
		words := strings.Fields(strings.ToLower(text))
		for _, class := range classes {
			likelihood := 0.0
			for _, word := range words {
				likelihood += math.Log((counts[class][word] + 0.1) / (totals[class] + 0.1*float64(len(vocabulary))))
			}
			if likelihood > highest {
				best, highest = class, likelihood
			}
		}
		return best
	}
}

// The expected figures are those of scikit-learn's f1_score, precision_recall_fscore_support
// and confusion_matrix on the same predictions.
func TestF1OnBanking77(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	classify := naiveBayes(testkit.Rows(t, "banking77/train.csv"))
	var cases, answers strings.Builder
	for i, row := range testkit.Rows(t, "banking77/test.csv") {
		input, _ := json.Marshal(row[0])
		const caseLine = `{"id": "q%d", "capability": "intent", "input": %s, "must": [{"equals": %q}]}` + "\n"
		fmt.Fprintf(&cases, caseLine, i, input, row[1])
		fmt.Fprintf(&answers, `{"id": "q%d", "output": %q}`+"\n", i, classify(row[0]))
	}
	u := user{t: t, dir: testkit.Tree(t, "-- goldset.yaml --\nformat: 1\nname: banking\nscores: {f1: {macro_f1: true}}\n"+
		"-- dev/cases.jsonl --\n"+cases.String()+"-- bayes.jsonl --\n"+answers.String())}
	u.exits(0, "run", "replay:bayes.jsonl")
	var shown struct {
		Scores  struct{ F1 struct{ Mean float64 } }
		Classes map[string]struct {
			N                     int
			Precision, Recall, F1 float64
		}
		Confusion []struct {
			Expected, Predicted string
			N                   int
		}
	}
	u.exits(0, "show", "--confusion", "--json").decode(&shown)
	class := shown.Classes["card_arrival"]
	got := fmt.Sprintf("%.9f %d; %d %.8f %.8f %.8f; %v", shown.Scores.F1.Mean, len(shown.Classes),
		class.N, class.Precision, class.Recall, class.F1, shown.Confusion[0])
	const want = "0.838699567 77; 40 0.86486486 0.80000000 0.83116883; " +
		"{getting_virtual_card get_disposable_virtual_card 8}"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
