package remote

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
)

const (
	defaultRetries = 5

	// Where 30% of requests fail, five retries still lose one call in 1,400, and so
	// leave every other run of 1,000 cases incomplete. Once retries have been seen
	// to help, the default is raised so that it is one in two million.
	flakyRetries = 11
	flakyAfter   = 3 // recoveries

	longestPause  = 2 * time.Minute // a longer Retry-After stops the run
	mostRenewals  = 2               // of the key, in one call
	mostThrottled = 3               // calls in a row that spend their retries on 429 stop the run
)

// Attempts describes the requests that one Post made.
type Attempts struct {
	Took    time.Duration // the last one
	Crashes int           // those that were tried again after a Failure that is not InTransit
}

// Post sends body until accept takes the response. Accept may return a *Transit or
// *Failure to have it tried again.
func (c *Client) Post(ctx context.Context, body []byte, accept func(Response) error) (Attempts, error) {
	var attempts Attempts
	for retries, renewals := 0, 0; ; {
		key, err := c.awaitTurn(ctx)
		if err != nil {
			return attempts, err
		}
		attempts.Took, err = c.attempt(ctx, key, body, accept)
		failure, _ := errors.AsType[*Failure](err)
		switch {
		case err == nil:
			c.succeeded(retries)
			return attempts, nil
		case failure.refusesKey() && renewals < mostRenewals && c.Key.expire(key):
			renewals++
			continue
		}
		if err := c.backOff(ctx, err, retries); err != nil {
			return attempts, err
		}
		if failure != nil && !failure.InTransit() {
			attempts.Crashes++
		}
		retries++
	}
}

// awaitTurn waits for the rate limit and for any pause that the server has asked for, and returns the key.
func (c *Client) awaitTurn(ctx context.Context) (key string, err error) {
	for {
		if err := sleep(ctx, c.pauseLeft()); err != nil {
			return "", err
		}
		if err := c.Limiter.Wait(ctx); err != nil {
			return "", err
		}
		if c.pauseLeft() <= 0 {
			return c.Key.get(ctx)
		}
	}
}

func (c *Client) succeeded(retries int) {
	c.answered.Store(true)
	c.throttled.Store(0)
	if retries > 0 {
		c.recoveries.Add(1)
	}
}

// backOff waits until cause may be tried again, or returns the error that ends the call.
func (c *Client) backOff(ctx context.Context, cause error, retries int) error {
	failure, answered := errors.AsType[*Failure](cause)
	if _, transit := errors.AsType[*Transit](cause); transit && !answered {
		failure = &Failure{Status: http.StatusBadGateway} // a broken connection is treated as a gateway's report of one
	}
	switch {
	case failure != nil && failure.spentQuota():
		return &Stop{fault.New(fault.NoAnswer, "the quota is spent: %w", cause)}
	case failure == nil || !failure.retryable():
		return cause
	case failure.wait > longestPause:
		length := failure.wait.Round(time.Second)
		return &Stop{fault.New(fault.NoAnswer, "the server asks for a pause of %s: %w", length, cause)}
	}
	c.pause(failure.wait)
	throttled := failure.Status == http.StatusTooManyRequests
	if retries >= c.retries() {
		return c.giveUp(cause, retries, throttled)
	}
	if failure.wait > 0 {
		return sleep(ctx, failure.wait+rand.N(failure.wait/10+1)) // so that the waiting calls do not all return at once
	}
	return sleep(ctx, delay(retries, throttled))
}

func (c *Client) retries() int {
	switch {
	case c.Retries != nil:
		return *c.Retries
	case c.recoveries.Load() >= flakyAfter:
		return flakyRetries
	}
	return defaultRetries
}

func (c *Client) giveUp(cause error, retries int, throttled bool) error {
	err := fault.New(fault.NoAnswer, "after %s: %w", phrase.Count(retries+1, "attempt"), cause)
	if network, ok := errors.AsType[*net.OpError](cause); ok && (network.Op == "dial" || network.Op == "proxyconnect") {
		return &Stop{err.WithHint("check that the server is running, and its address")}
	}
	if throttled && retries > 0 && c.throttled.Add(1) >= mostThrottled {
		return &Stop{err.WithHint("lower the system's concurrency, or set its rpm")}
	}
	return err
}

// delay grows faster after 429, since rate limits are mostly counted by the minute.
func delay(retries int, throttled bool) time.Duration {
	growth, longest := 2.0, 4.0
	if throttled {
		growth, longest = 3, 30
	}
	seconds := min(0.25*math.Pow(growth, float64(retries)), longest)
	return time.Duration(seconds * (0.5 + rand.Float64()/2) * float64(time.Second))
}

// pause holds back every call for that long.
func (c *Client) pause(length time.Duration) {
	const noticeable = 5 * time.Second
	if length >= noticeable && c.pauseLeft() <= 0 {
		c.Warn(fmt.Sprintf("the server asks for a pause; waiting %s", length.Round(time.Second)))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if length > time.Until(c.pausedUntil) {
		c.pausedUntil = time.Now().Add(length)
	}
}

func (c *Client) pauseLeft() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Until(c.pausedUntil)
}

func sleep(ctx context.Context, length time.Duration) error {
	if length > 0 {
		select {
		case <-time.After(length):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
