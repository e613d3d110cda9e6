// Package remote posts JSON to a server, with the retries, pauses and keys that
// all systems behind HTTP need.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/system/secret"
)

// KeyMark stands for the key in the value of a header.
const KeyMark = "{{api_key}}"

// Config describes a server and how to treat it.
type Config struct {
	URL         *url.URL
	Header      http.Header
	Key         *Key          // nil if no header has KeyMark
	Sign        Signer        // nil unless a cloud's credentials take the place of a key
	Timeout     time.Duration // of one attempt
	Retries     *int          // nil for the default
	Limiter     *rate.Limiter
	Connections int
	Limit       int // bytes of one response
	Scrub       func(string) string
	Warn        func(string)
}

// Signer adds credentials to a request that is otherwise complete. Its error stops the run.
type Signer func(request *http.Request, body []byte) error

// Client is safe for concurrent use, and its calls share what they learn of the server.
type Client struct {
	Config
	http *http.Client

	answered   atomic.Bool
	recoveries atomic.Int64 // calls that succeeded on a retry
	throttled  atomic.Int64 // calls in a row that spent their retries on 429

	mu          sync.Mutex
	pausedUntil time.Time
}

// New returns a client. It connects to nothing yet.
func New(config Config) *Client {
	return &Client{Config: config, http: NewHTTPClient(config.Connections)}
}

// NewHTTPClient returns a plain client that keeps so many connections alive, and is redirected to no other server.
func NewHTTPClient(connections int) *http.Client {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: 20 * time.Second,
		MaxIdleConnsPerHost: connections, IdleConnTimeout: 90 * time.Second, ReadBufferSize: readSize,
	}
	return &http.Client{Transport: transport, CheckRedirect: sameServer}
}

// sameServer follows only a redirect that repeats the request to the same server,
// since both its key and its body are meant for that one.
func sameServer(next *http.Request, via []*http.Request) error {
	const mostHops = 5
	first := via[0].URL
	same := next.URL.Host == first.Host && (next.URL.Scheme == first.Scheme || next.URL.Scheme == "https")
	if !same || len(via) > mostHops || next.Method != http.MethodPost {
		return http.ErrUseLastResponse
	}
	return nil
}

// Close drops the connections that are kept alive.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Answered reports whether any call has succeeded.
func (c *Client) Answered() bool { return c.answered.Load() }

// attempt makes one request, and returns how long the answer took.
func (c *Client) attempt(
	ctx context.Context, key string, body []byte, accept func(Response) error,
) (time.Duration, error) {
	timed, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(timed, http.MethodPost, c.URL.String(), bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = c.header(key)
	request.Host = c.Header.Get("Host")
	if c.Sign != nil {
		if err := c.Sign(request, body); err != nil {
			return 0, &Stop{err}
		}
	}
	sent := time.Now()
	response, err := c.http.Do(request)
	if err != nil {
		return time.Since(sent), c.connectionError(timed, err)
	}
	defer response.Body.Close()
	content := &watchedBody{body: response.Body, limit: streamGrowth * c.Limit, sent: sent, giveUp: cancel}
	err = c.receive(response, content, accept)
	took := cmp.Or(content.took, time.Since(sent))
	if content.broken() && response.StatusCode < 300 && err != nil {
		return took, c.connectionError(timed, content.err)
	}
	if err == nil {
		content.finish()
	}
	return took, err
}

func (c *Client) header(key string) http.Header {
	header := maps.Clone(c.Header)
	for name, values := range header {
		if strings.Contains(values[0], KeyMark) {
			header[name] = []string{strings.ReplaceAll(values[0], KeyMark, key)}
		}
	}
	return header
}

// connectionError words a failure below HTTP. A time-out is not tried again: the server may be charging for it.
func (c *Client) connectionError(timed context.Context, err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // less the address, whose query may hold a key
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return &Stop{fault.Bad("%s: %w", c.URL.Host, err)}
	}
	if timed.Err() != nil {
		return fmt.Errorf("timed out after %s (timeout)", c.Timeout)
	}
	return &Transit{fmt.Errorf("the connection to %s failed: %w", c.URL.Host, err)}
}

// Preview returns a request as text, with the values of secret headers masked.
func (c *Client) Preview(body []byte) string {
	text := "POST " + c.URL.Redacted() + "\n"
	header := c.header(secret.Mask)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := header.Get(name)
		if secret.Named(name) {
			value = strings.TrimSuffix(value, secret.Credential(value)) + secret.Mask
		}
		text += name + ": " + value + "\n"
	}
	if c.Sign != nil {
		text += "Authorization: " + secret.Mask + "\n"
	}
	return text + "\n" + string(body)
}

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
		k.Value = value
		k.expires = time.Now().Add(keyLife)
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
