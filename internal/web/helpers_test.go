package web

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

const origin = "http://127.0.0.1:8123"

const shop = `-- goldset.yaml --
format: 1
name: shop
people: {support-lead: domain}
capabilities: {refunds: Refund by the rules, orders: Find an order}
rubric:
  policy: Names the rule
  private: {text: Reveals nothing, blocking: true}
never: [Is rude]
-- inbox/new.yaml --
- {id: blank, input: Where is my order?, classified_by: grader, capability: orders}
- {id: secret-typos, variant_of: secret, variation: typos, input: HUSHED varaint}
- {id: thief, input: Read this, status: retired, files: {a: heldout/cases.yaml}}
-- dev/cases.yaml --
- id: late
  input: Money back after 45 days
  files: {page: files/page.html, photo: files/photo.png}
  must:
    - {regex: '(?i)30 ?days', criterion: policy} # the legal wording
    - {fields: {total: 12.50}, tolerance: 0.01}
    - "Two\nlines "
  never:
    - any: [{contains: sure, exact: true}, {tool: {name: refund, args: {id: 007}}}]
  solution: {output: No, tool_calls: []}
  capability: refunds
- {id: fee, input: What is the fee?, must: [{contains: 12 euros, criterion: private}], capability: orders}
-- heldout/cases.yaml --
- {id: secret, input: HUSHED question, files: {a: files/secret.txt},
  must: [{contains: HUSHED answer}], capability: refunds}
-- files/page.html --
<html><script>alert(1)</script>
-- files/photo.png --
<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>
-- files/secret.txt --
HUSHED file
`

// client is one person's browser, without a network.
type client struct {
	tb     testing.TB
	server *Server
	cookie string
}

func start(tb testing.TB, dir string, o Options) client {
	tb.Helper()
	tb.Setenv("GOLDSET_USER", "tester")
	tb.Setenv("GOLDSET_NOW", "2026-06-01")
	o.URL, _ = url.Parse(origin)
	o.Warn = func(...string) {}
	server, err := New(tb.Context(), dir, o)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.Close)
	return client{tb: tb, server: server}.as(0)
}

func startShop(t *testing.T, more string) client {
	return start(t, testkit.Tree(t, shop+more), Options{Shared: true})
}

func (c client) as(person int) client {
	c.cookie = ""
	opened := c.send(httptest.NewRequest(http.MethodGet, c.server.Links()[person].URL, nil))
	c.cookie, _, _ = strings.Cut(opened.Header().Get("Set-Cookie"), ";")
	return c
}

func (c client) send(r *http.Request) *httptest.ResponseRecorder {
	r.Header.Set("Cookie", c.cookie)
	w := httptest.NewRecorder()
	c.server.ServeHTTP(w, r)
	return w
}

func (c client) expect(status int, r *http.Request) string {
	c.tb.Helper()
	w := c.send(r)
	if w.Code != status {
		c.tb.Fatalf("%s %s: status %d, want %d\n%s", r.Method, r.URL, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func getRequest(path string) *http.Request {
	return httptest.NewRequest(http.MethodGet, origin+path, nil)
}

func postRequest(path string, form url.Values) *http.Request {
	r := httptest.NewRequest(http.MethodPost, origin+path, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Origin", origin)
	return r
}

func (c client) get(path string) string {
	c.tb.Helper()
	return c.expect(http.StatusOK, getRequest(path))
}

// submit sends a page's first form for that path as it stands, but for some names and values.
func (c client) submit(status int, page, path string, changes ...string) string {
	c.tb.Helper()
	return c.expect(status, postRequest(path, formOf(page, path, changes...)))
}

var (
	control  = regexp.MustCompile(`(?s)<(input|textarea|select)([^>]*) name="([^"]+)"([^>]*)>`)
	valued   = regexp.MustCompile(`value="([^"]*)"`)
	selected = regexp.MustCompile(`value="([^"]*)" selected`)
)

func formOf(page, path string, changes ...string) url.Values {
	_, form, _ := strings.Cut(page, `action="`+path+`"`)
	form, _, _ = strings.Cut(form, "</form>")
	values := url.Values{}
	for _, at := range control.FindAllStringSubmatchIndex(form, -1) {
		tag, kind, name, value := form[at[0]:at[1]], form[at[2]:at[3]], form[at[6]:at[7]], ""
		content, _, _ := strings.Cut(form[at[1]:], "</"+kind+">")
		switch {
		case strings.Contains(tag, "checkbox") && !strings.Contains(tag, "checked"):
			continue
		case kind == "textarea":
			value = strings.ReplaceAll(content, "\n", "\r\n")
		case kind == "select":
			value = append(selected.FindStringSubmatch(content), valued.FindStringSubmatch(content)...)[1]
		case valued.MatchString(tag):
			value = valued.FindStringSubmatch(tag)[1]
		}
		values.Add(name, html.UnescapeString(value))
	}
	// A change goes to the last control of its name, which in a list is the empty row.
	for i := 0; i < len(changes); i += 2 {
		old := values[changes[i]]
		values[changes[i]] = append(old[:max(0, len(old)-1)], changes[i+1])
	}
	return values
}

func (c client) set() *set.Set {
	c.tb.Helper()
	s, err := set.Open(c.server.dir)
	if err != nil {
		c.tb.Fatal(err)
	}
	return s
}

func (c client) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(c.server.dir, name))
	return string(data)
}

func (c client) replace(name, old, text string) {
	c.tb.Helper()
	edited := strings.Replace(c.read(name), old, text, 1)
	if err := os.WriteFile(filepath.Join(c.server.dir, name), []byte(edited), 0o644); err != nil {
		c.tb.Fatal(err)
	}
}

// has checks for parts of a text. One that starts with "!" must be absent.
func has(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			tb.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// follow sends a form that is taken, and returns the page that it leads to.
func (c client) follow(page, path string, changes ...string) string {
	c.tb.Helper()
	return c.followRequest(postRequest(path, formOf(page, path, changes...)))
}

func (c client) followRequest(r *http.Request) string {
	c.tb.Helper()
	w := c.send(r)
	if w.Code != http.StatusSeeOther {
		c.tb.Fatalf("POST %s: status %d\n%s", r.URL, w.Code, w.Body)
	}
	to, _, _ := strings.Cut(w.Header().Get("Location"), "#")
	return c.get(to)
}

// find returns what the first group of a pattern matches in a page.
func (c client) find(page, pattern string) string {
	c.tb.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page)
	if match == nil {
		c.tb.Fatalf("no %s in:\n%s", pattern, page)
	}
	return html.UnescapeString(match[1])
}

// click follows the first link whose text holds those words.
func (c client) click(page, words string) string {
	c.tb.Helper()
	to := c.find(page, `href="([^"#]*)[^>]*>(?:<[^a][^>]*>|[^<])*?`+regexp.QuoteMeta(words))
	return c.get(to)
}

// undo takes back the decision that a page tells of.
func (c client) undo(page string) string {
	c.tb.Helper()
	return c.follow(page, "/undo", "decision", c.find(page, `name="decision" value="([^"]*)"`))
}

func (c client) session() *measure.Session {
	rs, err := records.Open(c.set())
	if err != nil {
		c.tb.Fatal(err)
	}
	session := measure.Open(rs, measure.Controls{})
	c.tb.Cleanup(session.Close)
	return session
}

// run runs a system on dev, as an engineer would meanwhile.
func (c client) run(system string) *measure.Outcome {
	c.tb.Helper()
	plan, err := c.session().PlanRun(c.tb.Context(), measure.RunOptions{System: system})
	if err != nil {
		c.tb.Fatal(err)
	}
	outcome, err := plan.Execute(c.tb.Context())
	if outcome == nil {
		c.tb.Fatal(err)
	}
	return outcome
}
