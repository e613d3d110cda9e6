package web

import (
	"bytes"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// frame is what surrounds every page.
type frame struct {
	Title, Set, Who string
	Address         string // of the item that is shown, which the script puts in the address bar
	Notice          *notice
	Protected       []set.Drawer // those that are open, of which each page warns
	Tasks, Reading  []tab        // the two halves of the menu
	Page            any
}

// tab is a line of the menu.
type tab struct {
	Name, Path string
	Count      int
	Current    bool
}

// parsePages gives each page its own copy of the shared parts, whose files start with "part-".
func parsePages() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(template.FuncMap{
		"link": link, "sentence": sentence, "count": phrase.Count, "int": phrase.Int, "clip": phrase.Clip,
		"percent": phrase.Percent[stats.Number], "day": day, "value": jsonTreeOf, "split": strings.Split,
		"message": splitMessage, "quote": doc.Quote, "markdown": markdownOf, "banner": bannerOf,
		"inc": func(n int) string { return strconv.Itoa(n + 1) },
		"odd": func(n int) bool { return n%2 == 1 },
	}).ParseFS(embedded, "pages/part-*.html"))
	pages := map[string]*template.Template{}
	names, _ := fs.Glob(embedded, "pages/*.html")
	for _, name := range names {
		if page := strings.TrimSuffix(path.Base(name), ".html"); !strings.HasPrefix(page, "part-") {
			pages[page] = template.Must(template.Must(shared.Clone()).ParseFS(embedded, name))
		}
	}
	return pages
}

func day(d calendar.Date) string { return d.Time().Format("2 January 2006") }

func (s *Server) render(status int, name string, f frame) http.Handler {
	var page bytes.Buffer
	if err := s.pages[name].ExecuteTemplate(&page, "frame", f); err != nil {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		})
	}
	return htmlResponse(status, s.signForms(page.Bytes(), f.Who))
}

func htmlResponse(status int, page []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(page)
	}
}

// show renders the named page. The menu marks the tab whose name is the title's first part.
func (rq *request) show(name, title string, data any) (http.Handler, error) {
	return rq.showAfter(nil, name, title, data)
}

// showAfter is show for a page that tells of an error, which may be nil, and has its status code.
func (rq *request) showAfter(err error, name, title string, data any) (http.Handler, error) {
	f := frame{Title: title, Set: rq.set.Header.Name, Who: rq.who.Name, Notice: rq.takeNotice(), Page: data}
	if rq.http.Method == http.MethodGet {
		f.Address = rq.address
	}
	f.Protected = rq.server.reader.ProtectedDrawers()
	f.Tasks = []tab{{Name: "Home", Path: "/"}}
	for _, t := range rq.tasks() {
		f.Tasks = append(f.Tasks, t.tab)
	}
	f.Reading = []tab{{Name: "Cases", Path: "/cases"}}
	if rq.server.reader.SeesResults() {
		f.Reading = append(f.Reading, tab{Name: "Results", Path: "/runs"}, tab{Name: "This week", Path: "/agenda"},
			tab{Name: "Health", Path: "/audit"}, tab{Name: "The set", Path: "/set"})
	}
	section, _, _ := strings.Cut(title, " · ")
	for _, tabs := range [][]tab{f.Tasks, f.Reading} {
		for i := range tabs {
			tabs[i].Current = tabs[i].Name == section
		}
	}
	return rq.server.render(statusOf(err), name, f), nil
}

// pageLink is a link to where something is done.
type pageLink struct{ Words, Address string }

// emptyPage is a page with no work left on it.
type emptyPage struct {
	Heading, Text, ForEngineer string
	Links                      []pageLink
}

// serveAsset needs no link: the styles and the script say nothing of the set.
func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	data, err := embedded.ReadFile("assets/" + name)
	switch {
	case name == "report.css":
		data = []byte(page.Stylesheet)
	case name == "report.js":
		data = []byte(page.Script)
	case err != nil:
		http.NotFound(w, r)
		return
	}
	// The system's own table of types cannot be trusted on Windows.
	types := map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(data)
}

// stepper is a place in a list that is worked through one by one.
type stepper struct {
	At, Of         int // from 1
	Previous, Next string
}

// Index returns the place from 0.
func (s stepper) Index() int { return max(s.At-1, 0) }

// stepTo wraps around, so that what was skipped comes up again. An item that is not in the list has i < 0.
func stepTo(i, n int, linkTo func(int) string) stepper {
	if i < 0 {
		return stepper{}
	}
	s := stepper{At: i + 1, Of: n}
	if n > 1 {
		s.Previous, s.Next = linkTo((i+n-1)%n), linkTo((i+1)%n)
	}
	return s
}

// place returns the index that the request's "at" asks for, in a list of n > 0.
func (rq *request) place(n int) int {
	at, _ := strconv.Atoi(rq.field("at"))
	return max(at, 0) % n
}

// pager is a place in a long list.
type pager struct {
	From, To, Of   int // from 1
	Previous, Next string
}

// pageOf returns the part of a list that the request's "page" asks for.
func pageOf[T any](rq *request, items []T, size int) ([]T, pager) {
	number, _ := strconv.Atoi(rq.field("page"))
	number = max(1, min(number, (len(items)+size-1)/size))
	p := pager{From: (number-1)*size + 1, To: min(number*size, len(items)), Of: len(items)}
	linkTo := func(number int) string { return rq.here("page", strconv.Itoa(number)) }
	if number > 1 {
		p.Previous = linkTo(number - 1)
	}
	if p.To < p.Of {
		p.Next = linkTo(number + 1)
	}
	return items[p.From-1 : p.To], p
}
