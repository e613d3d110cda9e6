package system

import (
	"context"
	"fmt"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/system/process"
)

// startWatch is how long a probe watches a new worker for a crash. It sends no
// request, since a sound worker may fail on one that is not shaped like its cases.
const startWatch = 500 * time.Millisecond

// worker keeps processes that answer a line with a line.
type worker struct {
	basic
	pool  *process.Pool
	start *startCheck
}

func newWorker(pool *process.Pool) worker {
	ping, _ := doc.Marshal(InputRequest(doc.Quote(probeText)))
	return worker{pool: pool, start: newStartCheck(pool.Program, ping)}
}

func (w worker) Answer(ctx context.Context, request Request) (reply Reply, err error) {
	line, err := doc.Marshal(request)
	if err != nil {
		return Reply{}, err
	}
	var reported error
	accept := func(line []byte) error {
		if reply, reported = parseReply(line); reported == nil || isReported(reported) {
			return nil
		}
		return strayLine(w.pool, line, reported)
	}
	err = w.start.call(ctx, func(ctx context.Context) error { return w.pool.Ask(ctx, []byte(line), accept) })
	if err != nil {
		return Reply{}, err
	}
	return reply, reported
}

func strayLine(pool *process.Pool, line []byte, cause error) error {
	return fmt.Errorf("the worker wrote %q, which is no reply (%w); print anything else to stderr", phrase.Clip(pool.Program.Scrub(string(line)), 200), cause)
}

func (w worker) probe(ctx context.Context) error { return w.pool.Warm(ctx, startWatch) }

func (w worker) preview(request Request) (string, error) {
	line, err := doc.Marshal(request)
	return fmt.Sprintf("$ %s\nstdin: %s", shellquote.Join(w.pool.Program.Argv...), line), err
}

func (w worker) close() { w.pool.Close() }
