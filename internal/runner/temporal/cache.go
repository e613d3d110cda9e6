package temporal

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// idleLife is how long a run's programs and checkouts outlive its last trial on a worker.
const idleLife = 2 * time.Minute

// openRun is an open spec.
type openRun struct {
	runner.WorkerRun
	*codec
	spec runner.RunSpec
}

// runCache holds the orders that a worker has open. It is safe for concurrent use.
type runCache struct {
	mu   sync.Mutex
	open map[set.Digest]*lease
}

type lease struct {
	openRun func() (*openRun, error)
	users   int
	idle    *time.Timer
}

// acquire opens a task's spec unless it is open. release must be called, also after an error.
func (s *runCache) acquire(t task, open func(context.Context, task) (*openRun, error)) (_ *openRun, release func(), _ error) {
	t.Request = payload{}
	key := set.SumJSON(t)
	s.mu.Lock()
	l := s.open[key]
	if l == nil {
		l = &lease{openRun: sync.OnceValues(func() (*openRun, error) { return open(context.Background(), t) })}
		l.idle = time.AfterFunc(idleLife, func() { s.drop(key) })
		if s.open == nil {
			s.open = map[set.Digest]*lease{}
		}
		s.open[key] = l
	}
	l.users++
	s.mu.Unlock()
	opened, err := l.openRun()
	return opened, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		l.users--
		l.idle.Reset(idleLife)
	}, err
}

// drop closes an spec that is not in use.
func (s *runCache) drop(key set.Digest) {
	s.mu.Lock()
	l := s.open[key]
	unused := l != nil && l.users == 0
	if unused {
		delete(s.open, key)
	}
	s.mu.Unlock()
	if !unused {
		return
	}
	if opened, err := l.openRun(); err == nil {
		opened.Close()
	}
}

func (s *runCache) close() {
	s.mu.Lock()
	keys := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, key := range keys {
		s.drop(key)
	}
}
