// Package web is the pages on which people who never open a terminal write
// conditions, give second opinions, label outputs and read results.
package web

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

//go:embed assets pages
var embedded embed.FS

// Options say what is served, and to whom.
type Options struct {
	// Queue's Drawer, if protected, is shown in place of dev, and the ledger records it.
	Queue label.QueueOptions
	// Shared gives a link to each of the header's people, and answers to this machine's other addresses.
	Shared bool
	People []string // others who get a link
	URL    *url.URL // where people reach the pages, without a path
	Warn   func(...string)

	Version string // of the program, for reports
}

// Server serves one set.
type Server struct {
	dir     string
	options Options
	routes  *http.ServeMux
	pages   map[string]*template.Template

	peopleMu sync.Mutex
	people   []*person

	saving sync.RWMutex // held for reading while a form is taken

	mu          sync.Mutex // guards the rest, and what each person is in the middle of
	reader      access.Reader
	snapshot    *snapshot
	resultFiles filesHash // of the runs in options.Queue.Stored, which outlast a change to the cases
}

// New opens the set in dir. The caller closes the server.
func New(ctx context.Context, dir string, o Options) (*Server, error) {
	dir, err := set.Find(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, options: o, pages: parsePages(), routes: http.NewServeMux()}
	s.reader.Scope = access.WorkOn(o.Queue.Drawer)
	if err := s.refresh(ctx); err != nil {
		s.Close()
		return nil, err
	}
	for pattern, page := range s.handlers() {
		s.routes.Handle(pattern, s.adapt(page))
	}
	return s, nil
}

func (s *Server) handlers() map[string]handler {
	all := map[string]handler{
		"/":                      func(*request) (http.Handler, error) { return nil, errNoPage },
		"GET /{$}":               (*request).home,
		"GET /inbox":             (*request).inbox,
		"GET /edit":              with(namedCase, (*request).edit),
		"POST /edit":             with(namedCase, (*request).saveEdit),
		"POST /edit/theirs":      with(namedCase, (*request).keepTheirs),
		"POST " + tryPath:        with(namedCase, (*request).tryLive),
		"POST /variant":          with(namedCase, (*request).saveVariant),
		"POST /confirm":          with(namedCase, (*request).confirm),
		"POST /status":           with(namedCase, (*request).saveStatus),
		"GET /verify":            (*request).verify,
		"POST /undo":             (*request).undo,
		"GET /unsure":            (*request).unsure,
		"GET /opinion":           (*request).opinion,
		"POST /opinion":          (*request).saveOpinion,
		"POST /opinion/mark":     (*request).markOpinion,
		"GET /label":             (*request).label,
		"POST /label":            (*request).saveLabel,
		"POST /label/undo":       (*request).undoLabel,
		"GET /disagreements":     (*request).disagreements,
		"POST /reword":           (*request).reword,
		"GET /solve":             (*request).solve,
		"POST /solve":            (*request).saveAnswer,
		"POST /solve/review":     (*request).saveReview,
		"GET /cases":             (*request).cases,
		"GET /case":              with(namedCase, (*request).oneCase),
		"GET /files/{input}/{n}": (*request).file,
	}
	if s.reader.SeesResults() {
		all["GET /add"] = beforeSaving((*request).showAdd)
		all["POST /add"] = (*request).add
		all["GET /deal"] = beforeSaving((*request).showDeal)
		all["POST /deal"] = (*request).deal
		all["GET /set"] = beforeSaving((*request).showHeader)
		all["POST /capability"] = (*request).saveCapability
		all["POST /owner"] = (*request).saveOwner
		all["POST /person"] = (*request).savePerson
		all["POST /reviewed"] = (*request).saveReviewed
		all["GET /upload"] = beforeSaving((*request).showUpload)
		all["POST /upload"] = (*request).takeUpload
		all["POST /import"] = (*request).importUpload
		all["GET /compare"] = withRuns((*request).compare)
		all["POST /regrade"] = withRuns(with(namedRun, (*request).regrade))
		all["GET /runs"] = withRuns(with(decidedGates, (*request).runs))
		all["GET /run"] = withRuns(with(namedRun, (*request).oneRun))
		all["GET /outputs"] = withRuns(with(namedCase, (*request).outputs))
		all["GET /report"] = withRuns((*request).report)
		all["GET /agenda"] = withRuns(with(decidedGates, (*request).agenda))
		all["GET /audit"] = withRuns((*request).audit)
	}
	return all
}

// Serve answers requests until the context ends, and lets saves under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() {
		s.saving.Lock()
		defer s.saving.Unlock()
		_ = server.Close()
	})()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close removes the decrypted copies of attached files.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.snapshot != nil {
		s.snapshot.set.Close()
	}
}

// Listen opens the port for the pages, and sets the options that follow from it. With no
// address it takes a free port that only this machine can reach. The links lead to public if
// that is given, else to the host listened on, else to this machine's name.
func (o *Options) Listen(ctx context.Context, address, public string) (net.Listener, error) {
	base, err := url.Parse(strings.TrimSuffix(public, "/"))
	bare := err == nil && base.Host != "" && *base == url.URL{Scheme: base.Scheme, Host: base.Host}
	if public != "" && (!bare || base.Scheme != "http" && base.Scheme != "https") {
		return nil, fault.Bad("--url is an address without a path, such as https://cases.example.com")
	}
	o.Shared = address != ""
	address = cmp.Or(address, "127.0.0.1:0")
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fault.Bad("%w", err).
			WithHint("give --listen a free port, as in 127.0.0.1:8080, or :8080 for other machines too")
	}
	bound := listener.Addr().(*net.TCPAddr)
	if public == "" {
		host, _, err := net.SplitHostPort(address)
		if bound.IP.IsUnspecified() {
			host, err = os.Hostname()
		}
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		base = &url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}
	}
	if !bound.IP.IsLoopback() && base.Scheme == "http" {
		o.Warn("the pages travel unencrypted; use a network that you trust, or an HTTPS proxy and --url")
	}
	o.URL = base
	return listener, nil
}
