package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/set"
)

// request is one request of one person, with the set as it was when that began.
type request struct {
	*snapshot
	server *Server
	http   *http.Request
	who    *person

	work    *worklist      // nil until it is needed
	upkeep  *upkeep.Upkeep // nil until readRuns
	stored  *storedRuns    // the snapshot's, as they were when the request began
	address string         // of the item that is shown, if the request may have named none
}

// handler runs under the server's lock, but for what it passes to unlocked. What it returns is written
// without the lock, so that a slow reader holds nobody up.
type handler func(*request) (http.Handler, error)

// adapt makes an ordinary HTTP handler of a page's.
func (s *Server) adapt(page handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, set.MaxCaseBytes)
		err := r.ParseForm()
		if err == nil {
			err = r.ParseMultipartForm(set.MaxCaseBytes)
		}
		if err != nil && !errors.Is(err, http.ErrNotMultipart) {
			const message = "The form cannot be read, or is over the limit of 16 MiB. Nothing was saved."
			http.Error(w, message, http.StatusBadRequest)
			return
		}
		rq := &request{server: s, http: r, who: r.Context().Value(personKey{}).(*person)}
		rq.answer(page).ServeHTTP(w, r)
	}
}

func (rq *request) answer(page handler) http.Handler {
	s := rq.server
	if rq.http.Method == http.MethodPost && rq.http.URL.Path != tryPath {
		rq.who.saving.Lock()
		defer rq.who.saving.Unlock()
		s.saving.RLock()
		defer s.saving.RUnlock()
		page = guardForm(page)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := rq.catchUp(); err != nil {
		unreadable := frame{Title: "The set cannot be read", Page: rq.errorPageOf(err)}
		return s.render(http.StatusServiceUnavailable, "unreadable", unreadable)
	}
	response, err := page(rq)
	if err != nil {
		response, _ = rq.showAfter(err, "error", "That did not work", rq.errorPageOf(err))
	}
	return response
}

// catchUp has the request see the set as it is now.
func (rq *request) catchUp() error {
	if err := rq.server.refresh(rq.http.Context()); err != nil {
		return err
	}
	rq.snapshot, rq.stored, rq.work = rq.server.snapshot, rq.server.snapshot.runs, nil
	return nil
}

// unlocked lets others be served during slow work, which must not touch the snapshot's queue or attempts.
func (rq *request) unlocked(work func() error) error {
	rq.server.mu.Unlock()
	defer rq.server.mu.Lock()
	return work()
}

// redirect sends the person on to another page, with a notice unless that is "".
func (rq *request) redirect(text, to string) (http.Handler, error) {
	if text != "" {
		rq.who.notice.Store(&notice{Text: text})
	}
	return redirection(to), nil
}

// redirection is a response that leads to that address.
type redirection string

func (to redirection) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, string(to), http.StatusSeeOther)
}

func (rq *request) field(name string) string { return rq.http.Form.Get(name) }

// typed returns a field that holds a person's own text.
func (rq *request) typed(name string) string { return tidy(rq.field(name)) }

// tidy undoes what a trip through a browser does to text: line ends, NUL and white space around it.
func tidy(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(text))
}

// next returns the page of this site that the form leads on to.
func (rq *request) next(otherwise string) string {
	pages := []string{"/inbox", "/case", "/cases", "/disagreements", "/verify", "/agenda", "/audit", "/deal"}
	to, err := url.Parse(rq.field("next"))
	if err != nil || !slices.Contains(pages, to.Path) {
		return otherwise
	}
	return (&url.URL{Path: to.Path, RawQuery: to.Query().Encode()}).String()
}

// link returns a path with a query, given as names and values. Empty values are left out.
func link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// here returns the request's own address, with one value of its query set or, if that is "", left out.
func (rq *request) here(name, value string) string {
	query := rq.http.URL.Query()
	query.Del("key")
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: rq.http.URL.Path, RawQuery: query.Encode()}).String()
}

// with returns a handler that first finds what its page is about.
func with[T any](find func(*request) (T, error), page func(*request, T) (http.Handler, error)) handler {
	return func(rq *request) (http.Handler, error) {
		found, err := find(rq)
		if err != nil {
			return nil, err
		}
		return page(rq, found)
	}
}

// beforeSaving returns the handler of a form's first showing, when no save has failed.
func beforeSaving(show func(*request, error) (http.Handler, error)) handler {
	return func(rq *request) (http.Handler, error) { return show(rq, nil) }
}

// namedCase returns the case that the request names.
func namedCase(rq *request) (*set.Case, error) {
	c := rq.readable.Case(rq.field("case"))
	if c == nil {
		return nil, errNoCase
	}
	return c, nil
}

// versionSeen returns the state in which the request's form showed its case.
func (rq *request) versionSeen(c *set.Case) curate.CaseVersion {
	return curate.CaseVersion{ID: c.ID, Stamp: set.Digest(rq.field("stamp"))}
}
