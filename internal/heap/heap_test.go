package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestPercentFor(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 400, 4: 400, 16: 100, 64: 50, 160: 40, 1000: 25} {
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
	large := make([]byte, 512<<20)
	await(25)
	runtime.KeepAlive(large)
	await(400)
}
