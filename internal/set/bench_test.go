package set

import (
	"fmt"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func largeSet(b *testing.B, count int) (dir string) {
	dir = testkit.Tree(b, plainHeader)
	must(b, Update(dir, func(tx *Tx) error {
		for i := range count {
			must(b, tx.Add(Heldout, newCase(fmt.Sprint("case-", i), fmt.Sprint("capability-", i%6))))
		}
		return nil
	}))
	return dir
}

func BenchmarkMoveAll(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			dir, other := largeSet(b, count), map[Drawer]Drawer{Dev: Heldout, Heldout: Dev}
			for b.Loop() {
				must(b, Update(dir, func(tx *Tx) error {
					for _, c := range tx.Cases {
						must(b, tx.Move(c.ID, other[c.Drawer]))
					}
					return nil
				}))
			}
		})
	}
}

func BenchmarkEditOneOf10000(b *testing.B) {
	dir := largeSet(b, 10_000)
	for b.Loop() {
		must(b, edit(dir, "case-5000", func(c *Case) { c.Critical = !c.Critical }))
	}
}

func BenchmarkDecrypt10000(b *testing.B) {
	dir := largeSet(b, 10_000)
	must(b, setRecipients(dir, newKey(b)))
	for b.Loop() {
		must(b, open(b, dir).Decrypt(Heldout))
	}
}
