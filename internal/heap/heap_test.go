package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestPercentFor(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 250, 4: 250, 10: 100, 20: 50, 25: 40, 1000: 40} {
		if got := percentFor(megabytes << 20); got != want {
			t.Errorf("%d MB live: %d%%, want %d%%", megabytes, got, want)
		}
	}
}

func TestGrowthFollowsTheHeap(t *testing.T) {
	retune() // init does not where GOGC is set
	await := func(want int) {
		t.Helper()
		for range 1000 {
			debug.SetGCPercent(1000)
			runtime.GC()
			time.Sleep(time.Millisecond)
			if debug.SetGCPercent(1000) == want {
				return
			}
		}
		t.Fatalf("the growth never became %d%%", want)
	}
	large := make([]byte, 64<<20)
	await(40)
	runtime.KeepAlive(large)
	await(250)
}
