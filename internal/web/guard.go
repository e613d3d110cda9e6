package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// person is someone with a link.
type person struct {
	label.Person
	key, cookie string // the link's secret, and the one that it is exchanged for

	notice atomic.Pointer[notice] // for their next page

	saving   sync.Mutex // held while a form of theirs is taken; it guards lastForm
	lastForm sentForm

	// The server's lock guards these.
	decisions []decision   // the latest first
	undone    *label.Label // the one that they last took back, whose note is shown again
	upload    *upload      // the sheet that they are about to import
}

// Link is the secret address at which one person acts under their name.
type Link struct {
	Person string `json:"person"`
	URL    string `json:"url"`
}

// Links returns everyone's links, first that of the person who runs the server.
func (s *Server) Links() []Link {
	s.peopleMu.Lock()
	defer s.peopleMu.Unlock()
	var links []Link
	for _, p := range s.people {
		links = append(links, Link{p.Name, s.options.URL.String() + "/?key=" + p.key})
	}
	return links
}

// inviteFirst makes a link for the user, and for the others whom the options name.
func (s *Server) inviteFirst(opened *set.Set) {
	names := []string{opened.User()}
	if s.options.Shared {
		names = append(names, opened.Header.People.Names()...)
	}
	for _, name := range append(names, s.options.People...) {
		s.invite(name)
	}
	invited := lists.Map(s.Links(), func(l Link) string { return l.Person })
	s.reader.Purpose = "serve, with links for " + strings.Join(invited, ", ")
}

// invite makes a link for a person, unless they have one.
func (s *Server) invite(name string) {
	s.peopleMu.Lock()
	defer s.peopleMu.Unlock()
	name = strings.Join(strings.Fields(name), " ")
	if name != "" && !slices.ContainsFunc(s.people, func(p *person) bool { return label.SamePerson(p.Name, name) }) {
		s.people = append(s.people, &person{Person: label.NewPerson(name), key: rand.Text(), cookie: rand.Text()})
	}
}

// isHost reports whether the person started the server. Only they may see others' links.
func (rq *request) isHost() bool { return rq.server.Links()[0].Person == rq.who.Name }

type personKey struct{}

// ServeHTTP lets through only the requests of a person with a link, made from these pages.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Referrer-Policy", "strict-origin") // with no-referrer, browsers send forms with the Origin null
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	switch {
	case !s.knowsHost(r.Host):
		http.Error(w, "goldset does not answer to this host name. "+
			"Use the link that it printed, or name the address with --url.", http.StatusForbidden)
	case !s.fromOwnPages(r):
		http.Error(w, "goldset refuses requests from other sites.", http.StatusForbidden)
	case r.Method == http.MethodGet && strings.HasPrefix(r.URL.Path, "/assets/"):
		serveAsset(w, r, path.Base(r.URL.Path))
	case r.Method == http.MethodGet && r.URL.Path == "/favicon.ico": // a report names no icon
		serveAsset(w, r, "icon.svg")
	default:
		s.admit(w, r)
	}
}

// knowsHost refuses host names that a stranger could point at this machine, which stops DNS rebinding.
func (s *Server) knowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil && (address.IsLoopback() || s.options.Shared) {
		return true
	}
	return strings.EqualFold(name, "localhost") || strings.EqualFold(name, s.options.URL.Hostname())
}

// fromOwnPages allows another site to link to a page, and nothing else.
func (s *Server) fromOwnPages(r *http.Request) bool {
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := reads && r.Header.Get("Sec-Fetch-Dest") == "document"
	if (site == "cross-site" || site == "same-site") && !followsLink {
		return false
	}
	origin := r.Header.Get("Origin")
	own := strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, s.options.URL.String())
	return own || origin == "" && reads
}

// admit answers a link with the page itself, not a redirect, so that it also works
// without cookies. The page's script takes the secret out of the address bar.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) {
	// Cookies know no ports, so the name keeps two servers on one machine apart.
	name := "goldset-" + s.options.URL.Port()
	var p *person
	if query := r.URL.Query(); query.Has("key") {
		p = s.find(query.Get("key"), func(p *person) string { return p.key })
		if p != nil {
			http.SetCookie(w, &http.Cookie{
				Name: name, Value: p.cookie, Path: "/",
				HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.options.URL.Scheme == "https",
			})
		}
	} else if cookie, err := r.Cookie(name); err == nil {
		p = s.find(cookie.Value, func(p *person) string { return p.cookie })
	}
	if p == nil {
		s.render(http.StatusForbidden, "stranger", frame{Title: "You need your link"}).ServeHTTP(w, r)
		return
	}
	s.routes.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), personKey{}, p)))
}

// find returns the person with that secret, or nil.
func (s *Server) find(secret string, secretOf func(*person) string) *person {
	s.peopleMu.Lock()
	defer s.peopleMu.Unlock()
	for _, p := range s.people {
		if subtle.ConstantTimeCompare([]byte(secret), []byte(secretOf(p))) == 1 {
			return p
		}
	}
	return nil
}
