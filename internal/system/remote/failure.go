package remote

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/system/template"
)

// Stop is an error that every further call would meet too.
type Stop struct{ error }

func (s *Stop) Unwrap() error { return s.error }

// Transit is a fault on the way, which is tried again.
type Transit struct{ error }

func (t *Transit) Unwrap() error { return t.error }

// Failure is an error that the server reports.
type Failure struct {
	Status int
	Param  string // the setting that the server blames, if it does

	message string
	body    string        // in lower case
	wait    time.Duration // the pause that the server asks for
	advice  string        // X-Should-Retry
}

func (f *Failure) Error() string { return fmt.Sprintf("HTTP %d: %s", f.Status, f.message) }

// Kind words the failure with none of the server's own text.
func (f *Failure) Kind() string {
	kind := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", f.Status, http.StatusText(f.Status)))
	switch {
	case f.spentQuota():
		kind += ": the quota is spent"
	case f.wait > 0:
		kind += fmt.Sprintf(" and asks for a pause of %s", f.wait.Round(time.Second))
	}
	return kind
}

// Says reports whether the response holds one of the marks, which are in lower case.
// Providers, and the servers that imitate them, put them in different fields.
func (f *Failure) Says(marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(f.body, mark) })
}

func (c *Client) readFailure(status int, header http.Header, body []byte) *Failure {
	const mostRead = 64 << 10
	text := c.Scrub(string(body[:min(len(body), mostRead)]))
	f := &Failure{Status: status, body: strings.ToLower(text), wait: retryAfter(header)}
	f.advice = header.Get("X-Should-Retry")
	root, _ := doc.ParseJSON([]byte(text), 1)
	field := func(paths ...string) string {
		for _, path := range paths {
			if n := template.ParsePath(path).Find(&root); n.Is(doc.Text) && n.Text != "" {
				return n.Text
			}
		}
		return ""
	}
	message := field("error.message", "[0].error.message", "error", "message", "Message", "detail")
	f.message = phrase.Clip(c.Scrub(cmp.Or(message, strings.TrimSpace(text), http.StatusText(status))), 600)
	f.Param = field("error.param")
	awsKind, _, _ := strings.Cut(header.Get("X-Amzn-Errortype"), ":")
	for _, detail := range []string{field("error.code", "error.status", "error.type"), awsKind, f.Param} {
		if !strings.Contains(f.message, detail) {
			f.message += " (" + detail + ")"
		}
	}
	for _, detail := range root.At("error", "details").AsList() { // Google's RetryInfo
		delay, _ := time.ParseDuration(detail.At("retryDelay").AsText())
		f.wait = cmp.Or(f.wait, delay)
	}
	return f
}

// Unusable explains a response of 2xx that holds no answer. JSON that was cut off
// and an error that a gateway wrapped in a 200 are tried again.
func (c *Client) Unusable(response Response, cause error) error {
	body := bytes.TrimSpace(response.Body)
	root, err := doc.ParseReplyJSON(body)
	if errors.Is(err, doc.ErrTooManyValues) {
		return err
	}
	if err != nil && (response.JSON || len(body) == 0 || body[0] == '{' || body[0] == '[') {
		return &Transit{errors.New("the response is not complete JSON")}
	}
	if status, _ := strconv.Atoi(root.At("error", "code").AsText()); status >= 400 && status < 600 {
		return c.readFailure(status, nil, body)
	}
	return fmt.Errorf("%w; the response is: %s", cause, phrase.Clip(c.Scrub(string(body)), 300))
}

// Reported returns the failure for an error that a model's server sent under the status 200,
// as it must once a stream has begun. One of no known kind is taken for a fault in transit.
func (c *Client) Reported(body []byte) *Failure {
	root, _ := doc.ParseJSON(body, 1)
	reported := root.At("error")
	if status, _ := strconv.Atoi(reported.At("code").AsText()); status >= 400 && status < 600 {
		return c.readFailure(status, nil, body)
	}
	status := cmp.Or(statusFor(reported.At("code").AsText()), statusFor(reported.At("type").AsText()))
	return c.readFailure(cmp.Or(status, http.StatusBadGateway), nil, body)
}

// statusFor returns the status under which providers send an error of that kind, or 0.
func statusFor(kind string) int {
	switch kind {
	case "invalid_request_error", "invalid_prompt", "context_length_exceeded", "content_filter", "cyber_policy",
		"bio_policy", "content_policy_violation", "invalid_image", "validationException", "billing_error":
		return http.StatusBadRequest
	case "authentication_error":
		return http.StatusUnauthorized
	case "permission_error":
		return http.StatusForbidden
	case "not_found_error", "model_not_found":
		return http.StatusNotFound
	case "rate_limit_error", "rate_limit_exceeded", "insufficient_quota", "throttlingException":
		return http.StatusTooManyRequests
	}
	return 0
}

// retryAfter reads milliseconds, seconds or a date; 0 if there is none.
func retryAfter(header http.Header) time.Duration {
	const longest = 1e9 // seconds that a Duration can hold
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, longest) * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, longest) * float64(time.Second))
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// InTransit reports whether the status tells of load or of a gateway, and so not of
// the program behind it. The statuses above 504 are those of proxies and CDNs.
func (f *Failure) InTransit() bool {
	busy := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	return f.Status >= http.StatusBadGateway || slices.Contains(busy, f.Status)
}

// retryable reports whether the same request may succeed later.
func (f *Failure) retryable() bool {
	if f.Status == http.StatusTooManyRequests && f.Says("request too large") { // for a whole minute's tokens
		return false
	}
	if advice, err := strconv.ParseBool(f.advice); err == nil {
		return advice
	}
	return f.InTransit() || f.Status >= http.StatusInternalServerError
}

// spentQuota tells an empty account from a rate limit. Gemini words its limit by
// the minute as OpenAI words an empty account, and so does Azure, which adds a short pause.
func (f *Failure) spentQuota() bool {
	switch {
	case f.Status == http.StatusPaymentRequired:
		return true
	case f.Status == http.StatusBadRequest:
		return f.Says("credit balance is too low", "api usage limits", "billing_hard_limit_reached", `"billing_error"`)
	case f.Status != http.StatusTooManyRequests:
		return false
	case f.Says("credits are depleted", "enforced_spend_limit_reached", "tokens per day, please wait"):
		return true
	case f.Says("resource_exhausted"):
		return f.Says("perday", "per day")
	}
	return f.Says("insufficient_quota", "exceeded your current quota") && (f.wait == 0 || f.wait > longestPause)
}

func (f *Failure) refusesKey() bool {
	return f != nil && (f.Status == http.StatusUnauthorized || f.Status == http.StatusForbidden)
}
