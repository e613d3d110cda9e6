package stats

import "math"

// chanceModel is what tells kappa, alpha and AC1 apart. Each is
// 1 - correction × observed disagreement / expected disagreement.
type chanceModel struct {
	expected   float64
	correction float64
	// size is an item's weight relative to the others.
	size func(labelledItem) float64
	// influence is how much an item moves the expected disagreement.
	influence func(labelledItem) float64
}

func equalSize(labelledItem) float64 { return 1 }

// coefficient returns the value, NaN if no disagreement is expected, and its
// standard error by linearisation.
func (p labelledItems) coefficient(model chanceModel) (value, se float64) {
	if zeroIfTiny(model.expected) == 0 {
		return math.NaN(), math.NaN()
	}
	var disagreement, squares float64
	total := p.weight()
	for _, item := range p.items {
		disagreement += item.weight * model.size(item) * item.disagreement / total
	}
	ratio := disagreement / model.expected
	for _, item := range p.items {
		squares += item.weight * square(model.size(item)*(item.disagreement-disagreement-model.influence(item)*ratio))
	}
	return zeroIfTiny(1 - model.correction*ratio), model.correction * math.Sqrt(squares) / (model.expected * total)
}

func (p labelledItems) weight() (total float64) {
	for _, item := range p.items {
		total += item.weight
	}
	return total
}

// pooled returns the chance that two labels drawn from all the items are the
// same, and each item's influence on that chance.
func (p labelledItems) pooled(size func(labelledItem) float64) (same float64, influence func(labelledItem) float64) {
	shares := make([]float64, p.categories)
	total := p.weight()
	for _, item := range p.items {
		for _, label := range item.labels {
			shares[label] += item.weight * size(item) / (total * float64(len(item.labels)))
		}
	}
	for _, share := range shares {
		same += square(share)
	}
	return same, func(item labelledItem) float64 {
		sum := 0.0
		for _, label := range item.labels {
			sum += shares[label]
		}
		return 2 * (sum/float64(len(item.labels)) - same)
	}
}

// cohen expects each of two labellers to guess from their own habits (Cohen 1960).
func cohen(p labelledItems) chanceModel {
	first, second := make([]float64, p.categories), make([]float64, p.categories)
	total := p.weight()
	for _, item := range p.items {
		first[item.labels[0]] += item.weight / total
		second[item.labels[1]] += item.weight / total
	}
	same := 0.0
	for k := range first {
		same += first[k] * second[k]
	}
	return chanceModel{
		expected: 1 - same, correction: 1, size: equalSize,
		influence: func(item labelledItem) float64 { return 2*same - second[item.labels[0]] - first[item.labels[1]] },
	}
}

// krippendorff expects labels to be drawn from one pool without replacement,
// and weighs an item by its number of labels (Krippendorff 2011).
func krippendorff(p labelledItems) chanceModel {
	labels := 0.0
	for _, item := range p.items {
		labels += item.weight * float64(len(item.labels))
	}
	perItem := labels / p.weight()
	size := func(item labelledItem) float64 { return float64(len(item.labels)) / perItem }
	same, influence := p.pooled(size)
	return chanceModel{
		expected: 1 - same, correction: (labels - 1) / labels, size: size,
		influence: func(item labelledItem) float64 { return -influence(item) },
	}
}

// gwet expects guessing only as far as the categories are evenly used (Gwet 2008).
func gwet(p labelledItems) chanceModel {
	same, influence := p.pooled(equalSize)
	others := float64(p.categories - 1)
	return chanceModel{
		expected: 1 - (1-same)/others, correction: 1, size: equalSize,
		influence: func(item labelledItem) float64 { return influence(item) / others },
	}
}
