package temporal

import (
	"context"
	"sync"
)

// window bounds the trials under way in each run. One goroutine at a time may enter.
type window struct {
	changed chan struct{}

	mu     sync.Mutex
	size   int
	inside []int // by run
}

func newWindow(runs int) *window {
	return &window{changed: make(chan struct{}, 1), size: 1, inside: make([]int, runs)}
}

// enter waits for room in a run. It returns false if ctx ends first.
func (w *window) enter(ctx context.Context, run int) bool {
	for ctx.Err() == nil {
		if w.take(run) {
			return true
		}
		select {
		case <-w.changed:
		case <-ctx.Done():
		}
	}
	return false
}

func (w *window) take(run int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inside[run] >= w.size {
		return false
	}
	w.inside[run]++
	return true
}

func (w *window) leave(run int) { w.change(func() { w.inside[run]-- }) }

func (w *window) resize(size int) { w.change(func() { w.size = max(size, 1) }) }

func (w *window) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	apply()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
