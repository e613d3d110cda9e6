package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// retrieval scores the passages, in the order in which the system gave them, as trec_eval does.
// A passage that comes again takes up a place and earns nothing.
func retrieval(s set.Score, relevant set.Relevant, passages []system.Passage) Score {
	if len(passages) > 0 && !slices.ContainsFunc(passages, func(p system.Passage) bool { return p.ID != "" }) {
		return unscored("the retrieved passages have no id to look for among the relevant ones")
	}
	grades := map[string]float64{}
	var ideal []float64
	for _, p := range relevant {
		if p.Grade > 0 {
			grades[p.ID] = p.Grade
			ideal = append(ideal, p.Grade)
		}
	}
	depth := cmp.Or(s.Depth(), len(passages))
	gains := make([]float64, min(depth, len(passages)))
	for i := range gains {
		id := strings.TrimSpace(passages[i].ID)
		gains[i] = grades[id]
		delete(grades, id)
	}
	found := len(ideal) - len(grades)
	detail := fmt.Sprintf("%d of %d relevant in the first %d retrieved", found, len(ideal), len(gains))
	switch s.Kind() {
	case set.Recall:
		return measured(float64(found)/float64(len(ideal)), detail)
	case set.Precision:
		return measured(float64(found)/float64(depth), detail)
	case set.NDCG:
		slices.SortFunc(ideal, func(a, b float64) int { return cmp.Compare(b, a) })
		return measured(discounted(gains)/discounted(ideal[:min(depth, len(ideal))]), detail)
	}
	if first := slices.IndexFunc(gains, func(gain float64) bool { return gain > 0 }); first >= 0 {
		return measured(1/float64(first+1), fmt.Sprintf("passage %d is the first relevant one", first+1))
	}
	return measured(0, detail)
}

func discounted(gains []float64) (sum float64) {
	for i, gain := range gains {
		sum += gain / math.Log2(float64(i+2))
	}
	return sum
}
