package stats

// Case is how one case fared in one run. Cases with no trials are left out of
// every figure.
type Case struct {
	Passes, Trials int
	// Family is any non-negative number. Cases that share one form a family.
	Family int
}

func (c Case) score() float64 { return float64(c.Passes) / float64(c.Trials) }

// trialVariance is the unbiased estimate of the variance of one trial. It needs two trials.
func (c Case) trialVariance() float64 {
	s, k := float64(c.Passes), float64(c.Trials)
	return s * (k - s) / (k * (k - 1))
}

// families averages values by family. Families keep the order in which they
// first appear, so sums come out the same to the last bit on every run.
type families struct {
	// Both hold a family's position plus one. Callers mostly number families
	// from zero, and those are found without hashing.
	dense  []int32
	sparse map[int]int32

	sums  []float64
	sizes []int32
}

func newFamilies(cases int) *families {
	return &families{
		dense:  make([]int32, cases+1),
		sparse: map[int]int32{},
		sums:   make([]float64, 0, cases),
		sizes:  make([]int32, 0, cases),
	}
}

// position returns where a family's mean stands, or -1 if it has no values.
func (f *families) position(family int) int {
	if uint(family) < uint(len(f.dense)) {
		return int(f.dense[family]) - 1
	}
	return int(f.sparse[family]) - 1
}

func (f *families) add(family int, value float64) {
	if at := f.position(family); at >= 0 {
		f.sums[at] += value
		f.sizes[at]++
		return
	}
	f.sums, f.sizes = append(f.sums, value), append(f.sizes, 1)
	if uint(family) < uint(len(f.dense)) {
		f.dense[family] = int32(len(f.sums))
	} else {
		f.sparse[family] = int32(len(f.sums))
	}
}

func (f *families) means() []float64 {
	means := make([]float64, len(f.sums))
	for i, sum := range f.sums {
		means[i] = zeroIfTiny(sum / float64(f.sizes[i]))
	}
	return means
}
