package remote

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

type handlerTransport http.HandlerFunc

func (h handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h(w, r)
	return w.Result(), nil
}

// client calls the handler without a socket, so that the tests can run on a fake clock.
func client(retries *int, handler http.HandlerFunc) *Client {
	c := New(Config{
		URL: &url.URL{Scheme: "http", Host: "server.test"}, Header: http.Header{}, Timeout: time.Hour, Retries: retries,
		Limiter: rate.NewLimiter(rate.Inf, 1), Limit: 1 << 20, Scrub: strings.Clone, Warn: func(string) {},
	})
	c.http.Transport = handlerTransport(handler)
	return c
}

func post(t *testing.T, c *Client) (took time.Duration, stop bool, err error) {
	attempts, err := c.Post(t.Context(), nil, func(Response) error { return nil })
	_, stop = errors.AsType[*Stop](err)
	return attempts.Took, stop, err
}

func TestWhatIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, tc := range []struct {
			status, calls int
			retries       *int
		}{{408, 6, nil}, {429, 6, nil}, {500, 6, nil}, {529, 6, nil}, {400, 1, nil}, {404, 1, nil}, {500, 3, new(2)},
			{500, 1, new(0)}} {
			calls := 0
			_, stop, err := post(t, client(tc.retries, func(w http.ResponseWriter, _ *http.Request) {
				calls++
				w.WriteHeader(tc.status)
			}))
			if err == nil || stop || calls != tc.calls {
				t.Errorf("%+v: %d calls, %v", tc, calls, err)
			}
		}
	})
}

func TestRetryAfterHoldsBackEveryCall(t *testing.T) {
	for _, header := range [][2]string{
		{"Retry-After", "30"}, {"Retry-After-Ms", "30000"}, {"Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var first sync.Once
			c := client(nil, func(w http.ResponseWriter, _ *http.Request) {
				if since := time.Since(start); since > 0 && (since < 30*time.Second || since > 34*time.Second) {
					t.Errorf("%v: a call after %s", header, since)
				}
				first.Do(func() { w.Header().Set(header[0], header[1]); w.WriteHeader(http.StatusTooManyRequests) })
			})
			var all sync.WaitGroup
			for range 3 {
				all.Go(func() {
					if took, _, err := post(t, c); err != nil || took != 0 {
						t.Errorf("latency %s, %v", took, err)
					}
				})
				time.Sleep(time.Second)
			}
			all.Wait()
		})
	}
}

func TestEndless429StopsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := client(nil, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
		for _, want := range []bool{false, false, true} {
			if _, stop, err := post(t, c); stop != want {
				t.Errorf("stop is %t: %v", stop, err)
			}
		}
	})
}

func TestOnlyTheDefaultGrowsForAFlakyServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, retries := range []*int{nil, new(5)} {
			failures := 0
			c := client(retries, func(w http.ResponseWriter, _ *http.Request) {
				if failures--; failures >= 0 {
					w.WriteHeader(http.StatusBadGateway)
				}
			})
			var err error
			for _, failures = range []int{1, 1, 1, 9} {
				_, _, err = post(t, c)
			}
			if (err == nil) != (retries == nil) {
				t.Errorf("retries %v: %v", retries, err)
			}
		}
	})
}
