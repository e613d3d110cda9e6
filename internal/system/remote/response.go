package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/fault"
)

const (
	byteOrderMark = "\ufeff"

	// streamGrowth is how many times the limit of a response a stream may take, since it wraps every token.
	streamGrowth = 4
)

// Response is what came with a status of 2xx.
type Response struct {
	Body []byte // nil if the Content-Type is that of a stream, which is read as it comes
	JSON bool   // by its Content-Type

	events *Events
	sized  bool // it has a Content-Length
}

// receive hands a response to accept, or returns the failure that it is.
func (c *Client) receive(response *http.Response, body *watchedBody, accept func(Response) error) error {
	contentType := response.Header.Get("Content-Type")
	if framing := framingOf(contentType); framing != notStreamed && response.StatusCode < 300 {
		return accept(Response{events: &Events{framing: framing, body: body, limit: c.Limit, live: body}})
	}
	content := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), 1<<20)+bytes.MinRead))
	_, err := content.ReadFrom(io.LimitReader(body, int64(c.Limit)+1))
	switch status := response.StatusCode; {
	case status >= 400:
		return c.readFailure(status, response.Header, content.Bytes())
	case status >= 300:
		return &Stop{fault.Bad("HTTP %d: the server redirects to %s", status, response.Header.Get("Location")).
			WithHint("if that address is right, put it in the system's definition")}
	case err != nil:
		return err
	case content.Len() > c.Limit:
		return overLimit(c.Limit)
	}
	whole := bytes.TrimPrefix(content.Bytes(), []byte(byteOrderMark))
	return accept(Response{Body: whole, JSON: strings.Contains(contentType, "json"), sized: response.ContentLength >= 0})
}

func overLimit(limit int) error {
	return fmt.Errorf("the response is over the limit of %d MiB", limit>>20)
}

// watchedBody keeps how a body ended, since a reader's own error may hide a broken connection.
type watchedBody struct {
	body        io.Reader
	read, limit int
	err         error

	sent    time.Time     // of the request
	took    time.Duration // until a stream's answer was whole; 0 before
	giveUp  func()        // ends the request
	closing *time.Timer   // calls giveUp; may be nil
}

func (w *watchedBody) Read(p []byte) (n int, _ error) {
	if w.read > w.limit {
		return 0, overLimit(w.limit)
	}
	n, w.err = w.body.Read(p)
	w.read += n
	return n, w.err
}

func (w *watchedBody) broken() bool { return w.err != nil && !errors.Is(w.err, io.EOF) }

// finish reads on after a stream's last event, so that its connection can be used again.
// Some servers keep a stream open, so it soon gives up.
func (w *watchedBody) finish() {
	if w.err == nil {
		defer time.AfterFunc(50*time.Millisecond, w.giveUp).Stop()
		_, _ = io.Copy(io.Discard, w)
	}
}
