package temporal

import (
	"maps"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// idleLife is how long a run's programs and checkouts outlive its last trial on a worker.
const idleLife = 2 * time.Minute

// openRun is a run that a worker has opened, or failed to open, for all of its tasks.
type openRun struct {
	runner.WorkerRun // nil if it failed
	*codec
	err error

	opened sync.Once
	users  int // guarded by the cache's lock
	idle   *time.Timer
}

// runCache holds the runs that a worker has open. It is safe for concurrent use.
type runCache struct {
	mu   sync.Mutex
	runs map[set.Digest]*openRun
}

// acquire returns the entry of a task's run, which is empty at first. The caller releases it.
func (c *runCache) acquire(t task) *openRun {
	t.Request = payload{}
	key := set.SumJSON(t)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runs[key] == nil {
		c.runs[key] = &openRun{idle: time.AfterFunc(idleLife, func() { c.closeIfUnused(key) })}
	}
	c.runs[key].users++
	return c.runs[key]
}

func (c *runCache) release(run *openRun) {
	c.mu.Lock()
	defer c.mu.Unlock()
	run.users--
	run.idle.Reset(idleLife)
}

func (c *runCache) closeIfUnused(key set.Digest) {
	c.mu.Lock()
	run := c.runs[key]
	unused := run != nil && run.users == 0
	if unused {
		delete(c.runs, key)
	}
	c.mu.Unlock()
	if unused && run.WorkerRun != nil {
		run.Close()
	}
}

func (c *runCache) close() {
	c.mu.Lock()
	runs := maps.Clone(c.runs)
	c.mu.Unlock()
	for key := range runs {
		c.closeIfUnused(key)
	}
}
