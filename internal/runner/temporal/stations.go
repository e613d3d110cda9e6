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

// site is an open order.
type site struct {
	runner.Station
	*courier
	order runner.Order
}

// stations holds the orders that a worker has open. It is safe for concurrent use.
type stations struct {
	mu   sync.Mutex
	open map[set.Digest]*lease
}

type lease struct {
	site  func() (*site, error)
	users int
	idle  *time.Timer
}

// acquire opens a task's order unless it is open. release must be called, also after an error.
func (s *stations) acquire(t task, open func(context.Context, task) (*site, error)) (_ *site, release func(), _ error) {
	t.Request = packet{}
	key := set.SumJSON(t)
	s.mu.Lock()
	l := s.open[key]
	if l == nil {
		l = &lease{site: sync.OnceValues(func() (*site, error) { return open(context.Background(), t) })}
		l.idle = time.AfterFunc(idleLife, func() { s.drop(key) })
		if s.open == nil {
			s.open = map[set.Digest]*lease{}
		}
		s.open[key] = l
	}
	l.users++
	s.mu.Unlock()
	opened, err := l.site()
	return opened, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		l.users--
		l.idle.Reset(idleLife)
	}, err
}

// drop closes an order that is not in use.
func (s *stations) drop(key set.Digest) {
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
	if opened, err := l.site(); err == nil {
		opened.Close()
	}
}

func (s *stations) close() {
	s.mu.Lock()
	keys := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, key := range keys {
		s.drop(key)
	}
}
