package leak

// boilerplateRun is the number of words in a row that can count as boilerplate.
const boilerplateRun = 6

// boilerplate learns which runs of words many texts share.
type boilerplate struct {
	least int32 // the number of sources that makes a run boilerplate
	runs  map[uint32]runCount
}

type runCount struct{ count, last int32 }

func newBoilerplate(least int32) *boilerplate {
	return &boilerplate{least: least, runs: map[uint32]runCount{}}
}

// learn counts a text's runs. Consecutive texts of one source, a number above 0, count once.
func (b *boilerplate) learn(text []uint32, source int32) {
	for i := 0; i+boilerplateRun <= len(text); i++ {
		key := uint32(hashAll(text[i : i+boilerplateRun]))
		if run := b.runs[key]; run.last != source && run.count < b.least {
			b.runs[key] = runCount{run.count + 1, source}
		}
	}
}

// shared marks the words of a text that are boilerplate.
func (b *boilerplate) shared(text []uint32) []bool {
	marks := make([]bool, len(text))
	for i := 0; i+boilerplateRun <= len(text); i++ {
		if b.runs[uint32(hashAll(text[i:i+boilerplateRun]))].count >= b.least {
			for j := range boilerplateRun {
				marks[i+j] = true
			}
		}
	}
	return marks
}

// strip returns the words that are not boilerplate: text itself, if none is.
func (b *boilerplate) strip(text []uint32) []uint32 {
	var own []uint32
	for i, shared := range b.shared(text) {
		if !shared {
			own = append(own, text[i])
		}
	}
	if len(own) == len(text) {
		return text
	}
	return own
}
