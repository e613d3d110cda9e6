package main

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"
)

// BenchmarkTemporalWorkers reports the trials per second of one worker and of four, each
// running one 200 ms trial at a time, from the first call's start to the last one's end.
// The server shares the machine, and more at once would measure its share of two cores.
func BenchmarkTemporalWorkers(b *testing.B) {
	const slots, trialsPerWorker = 1, 75
	address := startTemporal(b)
	throughput := func(workers int) float64 {
		f := newFleet(b, address, "dev", workers*trialsPerWorker, endsInDigit)
		for range workers {
			defer f.worker(f.machine("worker-key"), slots).kill()
		}
		var mu sync.Mutex
		var first, last time.Time
		f.handle(func(c call) int {
			began := time.Now()
			time.Sleep(200 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			if last = time.Now(); c.number == 1 {
				first = began
			}
			return http.StatusOK
		})
		f.coordinate("run", "old").exits(0)
		mu.Lock()
		defer mu.Unlock()
		return float64(workers*trialsPerWorker) / last.Sub(first).Seconds()
	}
	for b.Loop() {
		one, four := throughput(1), throughput(4)
		b.ReportMetric(one, "trials/s@1")
		b.ReportMetric(four, "trials/s@4")
		b.ReportMetric(four/one, "times")
	}
}

// BenchmarkTemporalTrials makes one run of b.N trials that take no time: choose N with -benchtime 100000x.
func BenchmarkTemporalTrials(b *testing.B) {
	f := newFleet(b, startTemporal(b), "dev", b.N, endsInDigit)
	for i := range 2 {
		f.worker(f.machine(fmt.Sprint("worker-key-", i)), 16)
	}
	b.ResetTimer()
	run := f.coordinate("run", "old", "--json")
	<-run.ended
	b.StopTimer()
	failed := (b.N + 9) / 10
	expectTrials(run.exits(0), b.N-failed, failed)
	answers, _ := f.calls()
	b.ReportMetric(float64(answers-b.N), "calls-repeated")
}
