// Package web is the pages on which people who never open a terminal write
// conditions, give second opinions, label outputs and read results.
package web

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/label"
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
	people  []*person
	routes  *http.ServeMux
	pages   map[string]*template.Template

	mu       sync.Mutex // guards the rest, and what each person is in the middle of
	desk     *desk
	recorded *string // the rotation whose access is in the ledger
}

// New opens the set in dir. The caller closes the server.
func New(ctx context.Context, dir string, o Options) (*Server, error) {
	s := &Server{dir: dir, options: o, pages: parsePages()}
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	s.routes = http.NewServeMux()
	for pattern, page := range s.handlers() {
		s.routes.Handle(pattern, s.visiting(page))
	}
	return s, nil
}

func (s *Server) handlers() map[string]handler {
	all := map[string]handler{
		"/":                      (*visit).notFound,
		"GET /{$}":               (*visit).home,
		"GET /inbox":             (*visit).inbox,
		"GET /edit":              (*visit).edit,
		"POST /edit":             (*visit).saveEdit,
		"POST /try":              (*visit).tryLive,
		"POST /variant":          (*visit).saveVariant,
		"POST /confirm":          (*visit).confirm,
		"POST /status":           (*visit).saveStatus,
		"GET /opinion":           (*visit).opinion,
		"POST /opinion":          (*visit).saveOpinion,
		"POST /opinion/mark":     (*visit).markOpinion,
		"GET /label":             (*visit).label,
		"POST /label":            (*visit).saveLabel,
		"POST /label/undo":       (*visit).undoLabel,
		"GET /disagreements":     (*visit).disagreements,
		"POST /reword":           (*visit).reword,
		"GET /solve":             (*visit).solve,
		"POST /solve":            (*visit).saveAnswer,
		"POST /solve/review":     (*visit).saveReview,
		"GET /cases":             (*visit).cases,
		"GET /case":              (*visit).oneCase,
		"GET /files/{input}/{n}": (*visit).file,
	}
	if access.WorkOn(s.options.Queue.Drawer).SeesResults() {
		all["GET /runs"], all["GET /run"], all["GET /outputs"] = (*visit).runs, (*visit).oneRun, (*visit).outputs
		all["GET /report"], all["GET /agenda"], all["GET /audit"] = (*visit).report, (*visit).agenda, (*visit).audit
	}
	return all
}

// Serve answers requests until the context ends, and lets saves under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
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
	if s.desk != nil {
		s.desk.set.Close()
	}
}
