package set

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for each item on every processor, and returns the error of the earliest that fails.
func inParallel[T any](items []T, do func(T) error) error {
	return forEachIndex(len(items), func(i int) error { return do(items[i]) })
}

// forEachIndex is inParallel for the numbers from 0 up to count.
func forEachIndex(count int, do func(i int) error) error {
	errs := make([]error, count)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(count); i = next.Add(1) - 1 {
				errs[i] = do(int(i))
				if errs[i] != nil {
					next.Store(int64(count))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
