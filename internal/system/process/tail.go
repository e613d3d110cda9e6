package process

import (
	"strings"
	"sync"
)

const (
	tailKept  = 32 << 10 // bytes; more than is shown, so that a secret across the cut is still found
	tailShown = 2000
)

// tail keeps the end of what is written to it.
type tail struct {
	scrub func(string) string
	mu    sync.Mutex
	data  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailKept {
		t.data = append(t.data[:0], t.data[len(t.data)-tailKept:]...)
	}
	return len(p), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = t.data[:0]
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(t.scrub(string(t.data)))
	if len(text) > tailShown {
		text = "…" + text[len(text)-tailShown:]
	}
	return strings.ToValidUTF8(text, "")
}
