package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/system/process"
)

// importTimeout is the least time that an import gets, however short that of a call is.
const importTimeout = 5 * time.Minute

// Pool keeps the hosts of one function, and is safe for concurrent use. All calls of an asynchronous
// function share one host. Any other function need not be safe for threads, so each call has a host to itself.
type Pool struct {
	Program process.Program // the interpreter, with the host as its argument

	project Project
	temp    string // holds the host's source
	warn    func(string)

	life context.Context // ends with Close
	end  context.CancelFunc
	busy sync.WaitGroup // every goroutine that starts, reads or stops a host

	mu       sync.Mutex
	changed  chan struct{} // closed, and replaced, whenever a waiting call should look again
	hosts    []*host       // those that take calls
	starting int
	waiting  int
	failure  error // why no further host is started
}

// host is one process that has imported the function.
type host struct {
	*Link
	running *process.Running
	shared  bool
	calls   int
}

// Start imports the function in a first host. The interpreter comes from Project.Interpreter,
// and its Timeout is that of one call. The caller closes the pool.
func Start(ctx context.Context, project Project, interpreter process.Program, takes Takes, warn func(string)) (
	_ *Pool, err error,
) {
	p := &Pool{project: project, Program: interpreter, warn: warn, changed: make(chan struct{})}
	p.life, p.end = context.WithCancel(context.Background())
	if p.temp, err = os.MkdirTemp("", "goldset-host-"); err != nil {
		return nil, err
	}
	if err := p.begin(ctx, takes); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Pool) begin(ctx context.Context, takes Takes) error {
	arguments, err := p.project.writeHost(p.temp, takes)
	if err != nil {
		return err
	}
	p.Program.Argv = slices.Concat(p.Program.Argv, arguments)
	if err := p.project.LendPackages(); err != nil {
		return err
	}
	h, err := p.acquire(ctx)
	if err == nil {
		p.release(h, true)
	}
	return err
}

// Call calls the function with a request or a trial. An error that the function raised is in the outcome.
func (p *Pool) Call(ctx context.Context, fields doc.JSON) (Outcome, error) {
	h, err := p.acquire(ctx)
	if err != nil {
		return Outcome{}, err
	}
	ctx, cancel := process.Deadline(ctx, p.Program.Timeout)
	defer cancel()
	began := time.Now()
	data, err := h.Call(ctx, `{"fields":`+fields+`}`)
	took := time.Since(began)
	if errors.Is(err, process.ErrTimedOut) {
		err = h.running.WithLog(err)
	}
	p.release(h, err == nil)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := ReadOutcome(data)
	if outcome.outside != "" {
		return Outcome{}, p.refuse(outcome.outside)
	}
	outcome.Took = took
	return outcome, err
}

// acquire waits for a host that can take a call. The pool at most doubles at a time, so
// that it has not started many by the time that a function turns out to be asynchronous.
func (p *Pool) acquire(ctx context.Context) (*host, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting++
	defer func() { p.waiting-- }()
	for ctx.Err() == nil {
		free := func(h *host) bool { return h.shared && !p.project.Alone || h.calls == 0 }
		if i := slices.IndexFunc(p.hosts, free); i >= 0 {
			p.hosts[i].calls++
			return p.hosts[i], nil
		}
		if p.failure != nil && len(p.hosts) == 0 {
			return nil, p.failure
		}
		if p.failure == nil && p.starting < min(p.waiting, max(len(p.hosts), 1)) {
			p.starting++
			p.busy.Go(p.runHost)
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return nil, ctx.Err()
}

// release takes a host out of use unless it is sound. The calls that it still has may finish.
func (p *Pool) release(h *host, sound bool) {
	p.update(func() {
		h.calls--
		if !sound {
			p.remove(h)
		}
		switch {
		case h.calls > 0:
		case slices.Contains(p.hosts, h):
			h.running.ClearLog() // a later error must not quote this call's log
		default:
			h.running.Stop(false) // at once, since it may hold a lock that the next needs
		}
	})
}

// remove makes room for another host, even if a start has failed beside this one.
func (p *Pool) remove(h *host) {
	if i := slices.Index(p.hosts, h); i >= 0 {
		p.hosts = slices.Delete(p.hosts, i, i+1)
		p.failure = nil
	}
}

func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *Pool) refuse(outsider string) error {
	err := p.project.notOld(outsider)
	p.update(func() { p.hosts, p.failure = nil, err })
	return err
}

// runHost starts a host, and reads what it sends until it ends.
func (p *Pool) runHost() {
	h, err := p.startHost()
	p.update(func() {
		p.starting--
		switch {
		case err == nil:
			p.hosts = append(p.hosts, h)
		case p.failure == nil && len(p.hosts) > 0 && p.life.Err() == nil:
			p.warn(fmt.Sprintf("it goes on with fewer processes than its concurrency allows, because %v", err))
			fallthrough
		default:
			p.failure = err
		}
	})
	if err != nil {
		return
	}
	defer context.AfterFunc(p.life, func() { h.running.Stop(true) })()
	for line := range h.running.Lines {
		if h.Receive(line) != nil { // the only note after the first is that it is shared
			p.update(func() { h.shared = true })
		}
	}
	p.update(func() { p.remove(h) })
	cause := h.running.Wait()
	if others := h.Waiting() - 1; others > 0 {
		cause = fmt.Errorf("%w, in this call or one of %d beside it (--concurrency 1 tells which)", cause, others)
	}
	h.End(h.running.WithLog(cause))
}

// startHost returns a host once it has imported the function.
func (p *Pool) startHost() (*host, error) {
	running, err := p.Program.Start()
	if err != nil {
		return nil, process.Unusable{Err: err}
	}
	ctx, cancel := context.WithTimeout(p.life, max(p.Program.Timeout, importTimeout))
	defer cancel()
	defer context.AfterFunc(ctx, func() { running.Stop(false) })()
	h := &host{Link: NewLink(running.Stdin), running: running}
	for line := range running.Lines {
		note, err := doc.ParseReplyJSON(h.Receive(line))
		if err != nil {
			continue
		}
		if note.At("ready") != nil {
			h.shared = note.At("shared").AsText() == "true"
			return h, nil
		}
		running.Stop(false)
		outcome := outcomeIn(&note)
		if outcome.outside != "" {
			return nil, p.project.notOld(outcome.outside)
		}
		return nil, p.project.cannotImport(p.Program.Argv[0], outcome.Raised(p.Program.Scrub))
	}
	cause := running.Wait()
	if ctx.Err() != nil {
		cause = errors.New("the import does not end; a server or a prompt must not start on import")
	}
	return nil, p.project.cannotImport(p.Program.Argv[0], running.WithLog(cause))
}

// Close stops the hosts.
func (p *Pool) Close() {
	p.end()
	p.busy.Wait()
	_ = os.RemoveAll(p.temp)
}
