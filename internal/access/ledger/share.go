package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/goldset/goldset/internal/fault"
)

const (
	raceTime = 2 * time.Minute // how long lost races are retried
	// A push can fail while a rival's holds the branch but has not yet moved it.
	triesUnmoved = 3
)

// publish returns the event that compose makes of the latest ledger, once the
// shared branch, if there is one, holds it.
func (l *Ledger) publish(ctx context.Context, compose func() (Event, error)) (e Event, err error) {
	if l.branch == nil {
		return compose()
	}
	err = l.push(ctx, func() ([]Event, error) {
		// A push can land and still report failure, as when the line drops.
		if slices.ContainsFunc(l.branch.events, func(pushed Event) bool { return pushed.ID == e.ID }) {
			return nil, nil
		}
		var err error
		e, err = compose()
		return []Event{e}, err
	})
	return e, refuseUnrecorded(err)
}

func refuseUnrecorded(err error) error {
	if !errors.Is(err, errUnreachable) {
		return err
	}
	return fault.Refused("%w", err).
		WithHint("nothing goes ahead unrecorded; check heldout.ledger_remote, "+
			"and that this account may push to its branch %s", branchName)
}

// Share sends the shared branch the events of the set's folder that it lacks.
// Failure is only a warning, since the next look takes them along.
func (l *Ledger) Share(ctx context.Context) {
	if l.branch == nil {
		return
	}
	err := l.readLocal()
	if err == nil {
		err = l.push(ctx, func() ([]Event, error) { return nil, nil })
	}
	if err != nil {
		l.warn("this is recorded in ledger/, and reaches the shared ledger with the next look: %v", err)
	}
}

// push adds the events that compose returns to the branch, with all others that it
// lacks. Git accepts only a commit on the branch's tip, which settles every race.
func (l *Ledger) push(ctx context.Context, compose func() ([]Event, error)) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, 2*time.Second
	failures := map[string]int{}
	_, err := backoff.Retry(ctx, func() (done struct{}, err error) {
		if err := l.fetch(ctx); err != nil {
			return done, backoff.Permanent(err)
		}
		fresh, err := compose()
		if err != nil {
			return done, backoff.Permanent(err)
		}
		tip := l.branch.tip
		err = l.branch.push(ctx, append(without(l.events, l.branch.events), fresh...))
		failures[tip]++
		if err != nil && failures[tip] == triesUnmoved {
			return done, backoff.Permanent(err)
		}
		return done, err
	}, backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(raceTime))
	return err
}
