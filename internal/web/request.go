package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// request is one request of one person, with the set as it was when that began.
type request struct {
	*snapshot
	server *Server
	http   *http.Request
	who    *person

	work *worklist // nil until it is needed
}

// handler runs under the server's lock. What it returns is written without the lock,
// so that a slow reader holds nobody up.
type handler func(*request) (http.Handler, error)

// adapt makes an ordinary HTTP handler of a page's.
func (s *Server) adapt(page handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, set.MaxCaseBytes)
		if err := r.ParseForm(); err != nil {
			const message = "The form cannot be read, or is over the limit of 16 MiB. Nothing was saved."
			http.Error(w, message, http.StatusBadRequest)
			return
		}
		s.answer(r, page).ServeHTTP(w, r)
	}
}

func (s *Server) answer(r *http.Request, page handler) http.Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	rq := &request{server: s, http: r, who: r.Context().Value(personKey{}).(*person)}
	if err := s.refresh(r.Context()); err != nil {
		unreadable := frame{Title: "The set cannot be read", Page: rq.errorPageOf(err)}
		return s.render(http.StatusServiceUnavailable, "unreadable", unreadable)
	}
	rq.snapshot = s.snapshot
	response, err := page(rq)
	if err != nil {
		response, _ = rq.showAfter(err, "error", "That did not work", rq.errorPageOf(err))
	}
	return response
}

// saved is redirect after a change to the set. It has the set read again, since
// on a file system with a coarse clock the files' hash could miss the change.
func (rq *request) saved(notice, to string) (http.Handler, error) {
	rq.server.snapshot.caseFiles = 0
	return rq.redirect(notice, to)
}

// redirect sends the person on to another page, with a notice.
func (rq *request) redirect(notice, to string) (http.Handler, error) {
	rq.who.notice = notice
	return http.RedirectHandler(to, http.StatusSeeOther), nil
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
	to, err := url.Parse(rq.field("next"))
	if err != nil || !slices.Contains([]string{"/inbox", "/case", "/disagreements"}, to.Path) {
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

var (
	errNoPage = errors.New("there is no such page")
	errNoCase = errors.New("that case is not here; " +
		"it may have been removed, or put in a drawer that these pages do not show")
)

// namedCase returns the case that the request names, and the state in which its form showed it.
func (rq *request) namedCase() (*set.Case, curate.CaseVersion, error) {
	c := rq.readable.Case(rq.field("case"))
	if c == nil {
		return nil, curate.CaseVersion{}, errNoCase
	}
	return c, curate.CaseVersion{ID: c.ID, Stamp: set.Digest(rq.field("stamp"))}, nil
}

func statusOf(err error) int {
	_, expected := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, errNoPage), errors.Is(err, errNoCase):
		return http.StatusNotFound
	case errors.Is(err, curate.ErrChanged), fault.KindOf(err) == fault.Refusal:
		return http.StatusConflict
	case expected:
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

// errorPage is an error, with what the person typed, which would otherwise be lost.
type errorPage struct {
	Problem, Hint string
	Typed         []string
}

func (rq *request) errorPageOf(err error) errorPage {
	page := errorPage{Problem: err.Error(), Hint: fault.HintOf(err)}
	for _, name := range []string{"answer", "must", "must.text", "never", "never.text", "note", "text"} {
		page.Typed = append(page.Typed, rq.http.PostForm[name]...)
	}
	page.Typed = slices.DeleteFunc(page.Typed, func(text string) bool { return tidy(text) == "" })
	return page
}

// sentence gives a message a capital and a full stop.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// errorText words an error and its hint as sentences. It returns "" for nil.
func errorText(err error) string {
	if err == nil {
		return ""
	}
	return strings.TrimSpace(sentence(err.Error()) + " " + sentence(fault.HintOf(err)))
}
