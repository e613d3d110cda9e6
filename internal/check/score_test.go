package check_test

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

func TestRetrievalScoresEqualTrecEvals(t *testing.T) {
	s := open(t, `-- goldset.yaml --
format: 1
name: search
scores: {recall: {recall_at: 3}, precision: {precision_at: 3}, ndcg: {ndcg_at: 3}, mrr: {mrr: true}}
-- dev/cases.yaml --
- {id: q, capability: search, input: q, must: [{contains: a}]}
`)
	g := grader(t, s, check.Options{})
	data, err := os.ReadFile("testdata/retrieval.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var want struct {
			Relevant  set.Relevant
			Retrieved []string
			Scores    map[string]float64
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		c, reply := *s.Cases[0], system.Reply{Output: "a"}
		c.Relevant = want.Relevant
		for _, id := range want.Retrieved {
			reply.Context = append(reply.Context, system.Passage{ID: id})
		}
		scores := grade(t, g, &c, reply).Scores
		for name, value := range want.Scores {
			if got, _ := scores.Get(name); got.Value == nil || math.Abs(*got.Value-value) > 1e-9 {
				t.Errorf("%s is %+v for %s", name, got, line)
			}
		}
	}
}
