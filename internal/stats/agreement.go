package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/lists"
)

// Label is one labeller's judgement of an item. Both numbers are arbitrary
// names: only equality matters.
type Label struct{ Labeller, Category int }

// Agreement says how far labellers agree. With no items, all of it is undefined.
type Agreement struct {
	// Items counts those with at least two labels.
	Items int `json:"items"`
	// Observed is the chance that two labels of one item are the same.
	Observed Estimate `json:"observed"`
	// Kappa is Cohen's. It is defined only when the same two labellers labelled every item.
	Kappa Estimate `json:"kappa"`
	// Alpha is Krippendorff's. Like Kappa, it is undefined if all labels are the same.
	Alpha Estimate `json:"alpha"`
	// AC1 is Gwet's, which stays high when labellers agree and one category dominates.
	AC1 Estimate `json:"ac1"`
	// LabelError is the chance that one label is wrong, if labellers err independently.
	LabelError Estimate `json:"label_error"`
	// Ceiling is what a perfect system would score against such labels.
	Ceiling Number `json:"ceiling"`
}

// Agree measures agreement on independent items, each with at most one label
// from each labeller. Items with fewer than two labels are left out.
// categories is how many the labellers could choose from; it is raised to the
// number seen, and to two.
func Agree(items [][]Label, categories int) Agreement {
	labelled, twoLabellers := newLabelledItems(items, categories)
	scores := lists.Map(labelled.items, func(item labelledItem) float64 { return 1 - item.disagreement })
	a := Agreement{
		Items:    len(scores),
		Observed: meanRate(scores).Interval(),
		Kappa:    UndefinedEstimate(),
		Alpha:    labelled.estimate(krippendorff),
		AC1:      labelled.estimate(gwet),
	}
	if twoLabellers {
		a.Kappa = labelled.estimate(cohen)
	}
	a.LabelError = LabelError(a.Observed, labelled.categories)
	a.Ceiling = 1 - a.LabelError.Estimate
	return a
}

// LabelError is the error rate at which two independent, equally reliable
// labellers would agree as often as observed. Mistakes that they share do not
// show in it.
func LabelError(observed Estimate, categories int) Estimate {
	q := float64(max(categories, 2))
	chance := (q - 1) / q // disagreement between labellers who guess
	from := func(agreement Number) Number {
		return Number(chance * (1 - math.Sqrt(max(0, 1-float64(1-agreement)/chance))))
	}
	return Estimate{from(observed.Estimate), from(observed.High), from(observed.Low)}
}

// labelledItems holds labelled items, with categories numbered from zero.
type labelledItems struct {
	items      []labelledItem
	categories int
}

type labelledItem struct {
	labels []int // in the order of their labellers
	weight float64
	// disagreement is the share of pairs of labels that differ.
	disagreement float64
}

func newLabelledItem(weight float64, labels ...int) labelledItem {
	differing := 0
	for i, a := range labels {
		for _, b := range labels[:i] {
			if a != b {
				differing++
			}
		}
	}
	m := float64(len(labels))
	return labelledItem{labels, weight, float64(2*differing) / (m * (m - 1))}
}

func newLabelledItems(items [][]Label, categories int) (p labelledItems, twoLabellers bool) {
	numbers := map[int]int{} // of the categories
	labellers := map[int]bool{}
	twoLabellers = true
	for _, item := range items {
		if len(item) < 2 {
			continue
		}
		item = slices.Clone(item)
		slices.SortStableFunc(item, func(a, b Label) int { return cmp.Compare(a.Labeller, b.Labeller) })
		labels := make([]int, len(item))
		for i, label := range item {
			if _, seen := numbers[label.Category]; !seen {
				numbers[label.Category] = len(numbers)
			}
			labels[i] = numbers[label.Category]
			labellers[label.Labeller] = true
		}
		twoLabellers = twoLabellers && len(item) == 2 && item[0].Labeller != item[1].Labeller
		p.items = append(p.items, newLabelledItem(1, labels...))
	}
	p.categories = max(categories, len(numbers), 2)
	return p, twoLabellers && len(labellers) == 2
}

// padded adds four items' worth of made-up pairs, half agreeing and half not.
// Without them, a small sample with no disagreement gets an interval of no width.
func (p labelledItems) padded() labelledItems {
	q := float64(p.categories)
	p.items = slices.Clip(p.items)
	for i := range p.categories {
		for j := range p.categories {
			weight := 2 / q
			if i != j {
				weight /= q - 1
			}
			p.items = append(p.items, newLabelledItem(weight, i, j))
		}
	}
	return p
}

// estimate takes the value from the real items and the interval from the padded ones.
func (p labelledItems) estimate(model func(labelledItems) chanceModel) Estimate {
	if len(p.items) == 0 {
		return UndefinedEstimate()
	}
	value, _ := p.coefficient(model(p))
	if math.IsNaN(value) {
		return UndefinedEstimate()
	}
	padded := p.padded()
	centre, se := padded.coefficient(model(padded))
	half := zTwoSided() * se
	return bounded(value, centre-half, centre+half, -1)
}
