package stats

import (
	"fmt"
	"testing"
)

func benchmarkSizes(b *testing.B, prepare func([]Pair) func()) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			work := prepare(world{rate: 0.8, drop: 0.01}.run(seeded(), n, 3))
			for b.Loop() {
				work()
			}
		})
	}
}

func BenchmarkPassRate(b *testing.B) {
	benchmarkSizes(b, func(pairs []Pair) func() {
		cases := baseline(pairs)
		return func() { PassRate(cases) }
	})
}

func BenchmarkCompare(b *testing.B) {
	benchmarkSizes(b, func(pairs []Pair) func() { return func() { Final.Compare(pairs) } })
}

func BenchmarkItems(b *testing.B) {
	family, versions := improving(seeded(), 5000, 200)
	dropCells(seeded(), versions, 0.05)
	for b.Loop() {
		Items(family, versions)
	}
}
