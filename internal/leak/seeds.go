package leak

import (
	"cmp"
	"math/bits"
	"slices"
)

const (
	seedWords   = 3
	commonSeed  = 8 // a seed in more pieces than this is used only for want of others
	fewestSeeds = 4
)

func seedOf(a, b, c uint32) uint32 { return uint32(mix(mix(mix(0, a), b), c)) }

type seed struct {
	hash uint32
	posting
}

func (x *Index) plantSeeds() {
	count := map[uint32]int{}
	for i := range x.pieces {
		for _, s := range x.seedsOf(i) {
			count[s.hash]++
		}
	}
	var chosen []seed
	for i := range x.pieces {
		seeds := x.seedsOf(i)
		slices.SortStableFunc(seeds, func(a, b seed) int { return cmp.Compare(count[a.hash], count[b.hash]) })
		for len(seeds) > fewestSeeds && count[seeds[len(seeds)-1].hash] > commonSeed {
			seeds = seeds[:len(seeds)-1]
		}
		x.pieces[i].seedsNeeded = 1 + len(seeds)/10
		chosen = append(chosen, seeds...)
	}
	slices.SortFunc(chosen, func(a, b seed) int { return cmp.Compare(a.hash, b.hash) })
	x.seeds, x.filter = make(map[uint32]span, len(count)), make([]uint64, 1<<bits.Len(uint(len(chosen)/8)))
	from := 0
	for i, s := range chosen {
		if x.postings = append(x.postings, s.posting); i+1 == len(chosen) || chosen[i+1].hash != s.hash {
			x.seeds[s.hash], from = span{int32(from), int32(i + 1)}, i+1
			x.filter[int(s.hash>>6)&(len(x.filter)-1)] |= 1 << (s.hash & 63)
		}
	}
}

// seedsOf returns a piece's runs that hold a word of its own.
func (x *Index) seedsOf(index int) []seed {
	p := &x.pieces[index]
	seeds := make([]seed, 0, len(p.words))
	for i := 0; i+seedWords <= len(p.words); i++ {
		if p.own>>i&(1<<seedWords-1) != 0 {
			seeds = append(seeds, seed{seedOf(p.words[i], p.words[i+1], p.words[i+2]), posting{int32(index), uint8(i)}})
		}
	}
	return seeds
}

func (x *Index) lookUp(hash uint32) []posting {
	if x.filter[int(hash>>6)&(len(x.filter)-1)]&(1<<(hash&63)) == 0 {
		return nil
	}
	at := x.seeds[hash]
	return x.postings[at.from:at.to]
}
