// Package host calls users' Python and JavaScript functions. A host is a small program, held in
// the binary, that imports a function once and then serves calls of it.
package host

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"sync"

	"github.com/goldset/goldset/internal/doc"
)

// Link makes calls of another process, any number at once. It is safe for concurrent use.
//
// A message is one line: a number, a space and a JSON object. A call is {fields}, with a request or
// a trial. Its outcome comes back under the same number, as {value}, or {pieces} from a generator,
// or {error}, whose first line is the cause. The number 0 marks a note, which has no reply.
type Link struct {
	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	last    int
	waiting map[int]chan []byte

	ended context.Context
	end   context.CancelCauseFunc
}

// NewLink returns a link that writes to out. The caller hands it what comes back, with Receive.
func NewLink(out io.Writer) *Link {
	l := &Link{out: out, waiting: map[int]chan []byte{}}
	l.ended, l.end = context.WithCancelCause(context.Background())
	return l
}

// Call sends a message and waits for its outcome.
func (l *Link) Call(ctx context.Context, message doc.JSON) ([]byte, error) {
	outcome := make(chan []byte, 1)
	l.mu.Lock()
	l.last++
	number := l.last
	l.waiting[number] = outcome
	l.mu.Unlock()
	defer l.take(number)

	go l.write(number, message) // a process that does not read would block it
	select {
	case data := <-outcome:
		return data, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-l.ended.Done():
	}
	if len(outcome) > 0 {
		return <-outcome, nil
	}
	return nil, context.Cause(l.ended)
}

// Note sends a message that has no reply.
func (l *Link) Note(message doc.JSON) { l.write(0, message) }

// write drops its error: how the other process ends says more.
func (l *Link) write(number int, message doc.JSON) {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, _ = io.WriteString(l.out, strconv.Itoa(number)+" "+string(message)+"\n")
}

// Receive hands an outcome to its call, and returns a note. It passes over a line that is no
// message, such as the greeting of a wrapper around the interpreter.
func (l *Link) Receive(line []byte) (note []byte) {
	digits, data, _ := bytes.Cut(line, []byte(" "))
	number, err := strconv.Atoi(string(digits))
	if err != nil || !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	if number == 0 {
		return data
	}
	if outcome := l.take(number); outcome != nil {
		outcome <- data
	}
	return nil
}

// take returns nil if the call no longer waits.
func (l *Link) take(number int) chan []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	outcome := l.waiting[number]
	delete(l.waiting, number)
	return outcome
}

// Waiting returns the number of calls under way.
func (l *Link) Waiting() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}

// End fails every call, now and later, with the cause.
func (l *Link) End(cause error) { l.end(cause) }
