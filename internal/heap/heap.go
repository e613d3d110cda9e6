// Package heap tunes the garbage collector of a program that imports it, unless GOGC is set.
//
// It is a package of its own so that Go initialises it before the libraries, which would otherwise
// allocate enough to start a collection before any command has begun.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between collections the heap grows by half, within these bounds. Go would let it double, though most of a large
// heap is the set, which stays to the end. A small heap would be collected all the time.
const (
	leastGrowth  = 16 << 20 // bytes
	mostGrowth   = 64 << 20
	leastPercent = 25 // goes before mostGrowth, so that the time stays in step with the size
)

func init() {
	if os.Getenv("GOGC") == "" {
		retune()
	}
}

// retune sets the growth for the heap's present size, and has itself called after the next collection.
func retune() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
	garbage := new(*byte) // a pointer, since tiny values without one are freed in batches
	runtime.SetFinalizer(garbage, func(**byte) { retune() })
}

func percentFor(liveBytes uint64) int {
	const smallest = 4 << 20 // Go takes a smaller heap for one of this size
	live := max(liveBytes, smallest)
	growth := min(max(live/2, leastGrowth), mostGrowth)
	return max(int(100*growth/live), leastPercent)
}
