package remote

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// keyLife is well under the hour that cloud tokens last, since a command may hand
// out one that it has kept for most of that.
const keyLife = 5 * time.Minute

// Key is a credential: a fixed Value, or one that Fetch renews when it is old or refused.
type Key struct {
	Value string
	Fetch func(context.Context) (string, error)

	mu      sync.Mutex
	expires time.Time
}

func (k *Key) get(ctx context.Context) (string, error) {
	if k == nil {
		return "", nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.Fetch != nil && !time.Now().Before(k.expires) {
		value, err := k.Fetch(ctx)
		if err != nil {
			return "", &Stop{fmt.Errorf("api_key_command: %w", err)}
		}
		k.Value, k.expires = value, time.Now().Add(keyLife)
	}
	return k.Value, nil
}

// expire drops a key that the server refused, unless another call has renewed it
// since, and reports whether there is any way to get a new one.
func (k *Key) expire(refused string) bool {
	if k == nil || k.Fetch == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.Value == refused {
		k.expires = time.Time{}
	}
	return true
}
