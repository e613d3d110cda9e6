package web

import (
	"errors"
	"maps"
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

// visit is one request of one person.
type visit struct {
	*desk
	server *Server
	r      *http.Request
	who    *person

	work     *work // nil until it is needed
	repeated bool
}

// handler runs under the server's lock. What it returns is written without the lock,
// so that a slow reader holds nobody up.
type handler func(*visit) (http.Handler, error)

func (s *Server) visiting(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, set.MaxCaseBytes)
		if err := r.ParseForm(); err != nil {
			http.Error(w, "The form cannot be read, or is over the limit of 16 MiB. Nothing was saved.", http.StatusBadRequest)
			return
		}
		s.answer(r, handle).ServeHTTP(w, r)
	}
}

func (s *Server) answer(r *http.Request, handle handler) http.Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := &visit{server: s, r: r, who: r.Context().Value(personKey{}).(*person)}
	if err := s.refresh(r.Context()); err != nil {
		return s.render(http.StatusServiceUnavailable, "unreadable", frame{
			Title: "The set cannot be read", Page: v.troubleWith(err),
		})
	}
	v.desk = s.desk
	response, err := handle(v)
	if err != nil {
		return v.page(statusOf(err), "trouble", "That did not work", v.troubleWith(err))
	}
	return response
}

// meanwhile lets others be served during something slow. The visit's desk may be out of date afterwards.
func (v *visit) meanwhile(slow func()) {
	v.server.mu.Unlock()
	defer v.server.mu.Lock()
	slow()
}

// changed passes on the error of a change to the set, and has the set read again:
// on a file system with a coarse clock the stamp could miss it.
func (v *visit) changed(err error) error {
	if err == nil {
		v.server.desk.cases = 0
	}
	return err
}

// then sends the person on to another page, with a notice.
func (v *visit) then(notice, to string) (http.Handler, error) {
	v.who.notice = notice
	return http.RedirectHandler(to, http.StatusSeeOther), nil
}

func (v *visit) field(name string) string { return v.r.Form.Get(name) }

func (v *visit) typed(name string) string { return tidy(v.field(name)) }

// tidy undoes what a trip through a browser does to text.
func tidy(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(strings.ToValidUTF8(text, "\uFFFD")))
}

// next returns the page of this site that the form leads on to.
func (v *visit) next(otherwise string) string {
	to, err := url.Parse(v.field("next"))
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
	errNoCase = errors.New("that case is not here; it may have been removed, or put in a drawer that these pages do not show")
)

func (v *visit) notFound() (http.Handler, error) { return nil, errNoPage }

// namedCase returns the case that the request names, and the state in which its form showed it.
func (v *visit) namedCase() (*set.Case, curate.Seen, error) {
	c := v.find(v.field("case"))
	if c == nil {
		return nil, curate.Seen{}, errNoCase
	}
	return c, curate.Seen{ID: c.ID, Stamp: set.Digest(v.field("stamp"))}, nil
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

// trouble is an error, with the words that would otherwise be lost.
type trouble struct {
	Problem, Hint string
	Typed         []string
}

func (v *visit) troubleWith(err error) trouble {
	t := trouble{Problem: err.Error(), Hint: fault.HintOf(err)}
	for _, name := range slices.Sorted(maps.Keys(v.r.PostForm)) {
		if slices.Contains([]string{"answer", "must", "must.text", "never", "never.text", "note", "text"}, name) {
			t.Typed = append(t.Typed, slices.DeleteFunc(slices.Clone(v.r.PostForm[name]), func(text string) bool { return tidy(text) == "" })...)
		}
	}
	return t
}

// sentence gives a message a capital and a full stop.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func problemOf(err error) string {
	if err == nil {
		return ""
	}
	return strings.TrimSpace(sentence(err.Error()) + " " + sentence(fault.HintOf(err)))
}

// again handles a request once more on the set as it is now, after it changed under the handler.
func (s *Server) again(v *visit, handle handler) (http.Handler, error) {
	if v.repeated {
		return nil, curate.ErrChanged
	}
	s.desk.cases = 0
	if err := s.refresh(v.r.Context()); err != nil {
		return nil, err
	}
	v.desk, v.work, v.repeated = s.desk, nil, true
	return handle(v)
}
