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

// The heap grows between collections by the larger of these. A large set is most of the heap and stays to the
// end, so Go's default of 100% would take twice its size, while a small heap would be collected all the time.
const (
	growthPercent = 45
	growthBytes   = 16 << 20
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
	return max(growthPercent, int(100*growthBytes/max(liveBytes, smallest)))
}
