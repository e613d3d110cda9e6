package temporal

import (
	"context"
	"sync"
)

// window bounds the trials under way in each lane. One goroutine at a time may enter.
type window struct {
	changed chan struct{}

	mu     sync.Mutex
	size   int
	inside []int // by lane
}

func newWindow(lanes int) *window {
	return &window{changed: make(chan struct{}, 1), size: 1, inside: make([]int, lanes)}
}

// enter waits for room in a lane. It returns false if ctx ends first.
func (w *window) enter(ctx context.Context, lane int) bool {
	for ctx.Err() == nil {
		if w.take(lane) {
			return true
		}
		select {
		case <-w.changed:
		case <-ctx.Done():
		}
	}
	return false
}

func (w *window) take(lane int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.inside[lane] >= w.size {
		return false
	}
	w.inside[lane]++
	return true
}

func (w *window) leave(lane int) { w.change(func() { w.inside[lane]-- }) }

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
