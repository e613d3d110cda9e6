package stats

// CouldBeBest takes each system's values, from 0 to 1, on the same cases in the same order. It
// reports for each that no other is shown to beat it. The level allows for the number of others,
// so the one that is truly best is kept at least 95% of the time.
func CouldBeBest(systems [][]Sample) []bool {
	means := make([][]float64, len(systems))
	kept := make([]bool, len(systems))
	for i, samples := range systems {
		grouped := newFamilies(len(samples))
		for _, sample := range samples {
			grouped.add(sample.Family, sample.Value)
		}
		means[i] = grouped.means()
		kept[i] = true
	}
	if len(systems) < 2 {
		return kept
	}
	z := normalQuantile(1 - Alpha/float64(len(systems)-1))
	differences := make([]float64, len(means[0]))
	for i := range systems {
		for other := 0; other < len(systems) && kept[i]; other++ {
			for family := range differences {
				differences[family] = means[other][family] - means[i][family]
			}
			kept[i] = summarise(differences).table().verdict(z) != Better
		}
	}
	return kept
}
