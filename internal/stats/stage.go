package stats

// Stage says whether a decision is made on all the trials that were planned, or before.
type Stage bool

// The stages. Deciding after each round gives chance more tries, so an interim decision takes
// the 1% level (Haybittle 1971, Peto 1976), and leaves the final one nearly as it was.
const (
	Final   Stage = false
	Interim Stage = true
)

func (s Stage) alpha() float64 {
	if s == Interim {
		return 0.01
	}
	return Alpha
}

// Level returns the confidence of the stage's intervals and bounds.
func (s Stage) Level() float64 { return 1 - s.alpha() }

func (s Stage) oneSided() float64 { return normalQuantile(1 - s.alpha()) }
func (s Stage) twoSided() float64 { return normalQuantile(1 - s.alpha()/2) }

// Compare is Compare at the stage's level.
func (s Stage) Compare(pairs []Pair) Difference {
	return summarise(differences(pairs).means()).difference(s.alpha())
}

// Gate is Gate at the stage's level.
func (s Stage) Gate(pairs []Pair, margin *float64) GateResult {
	return summarise(differences(pairs).means()).gate(margin, s)
}

// Floor is Floor at the stage's level.
func (s Stage) Floor(r Rate, floor float64) Decision {
	if r.N == 0 {
		return Inconclusive
	}
	bound, _ := wilson(float64(r.Rate), r.NEff, s.oneSided())
	_, high := wilson(float64(r.Rate), r.NEff, s.twoSided())
	switch {
	case bound >= floor:
		return Pass
	case high < floor:
		return Fail
	}
	return Inconclusive
}
