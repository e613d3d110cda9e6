package web

import (
	"html"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/testkit"
)

func TestEveryPageNeedsTheSecret(t *testing.T) {
	c := startShop(t, "")
	stranger, guesser := client{t, c.server, ""}, client{t, c.server, "goldset-8123=" + c.server.people[0].key}
	for pattern := range c.server.handlers() {
		method, path, _ := strings.Cut(pattern, " ")
		for _, who := range []client{stranger, guesser} {
			for _, query := range []string{"", "?key=", "?key=WRONG"} {
				r := getRequest(strings.TrimSuffix(path, "{$}") + query)
				if method == http.MethodPost {
					r = postRequest(path+query, nil)
				}
				has(t, who.expect(http.StatusForbidden, r), "personal link", "!shop")
			}
		}
	}
}

func TestLinkIsExchangedForACookie(t *testing.T) {
	c := startShop(t, "")
	key := c.server.people[1].key
	w := client{t, c.server, ""}.send(getRequest("/?key=" + key))
	has(t, w.Body.String(), "<bdi>support-lead</bdi>", "!"+key)
	has(t, w.Header().Get("Set-Cookie"), "HttpOnly", "SameSite=Lax", "!"+key)
	has(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "!unsafe")
	has(t, w.Header().Get("Referrer-Policy")+w.Header().Get("Cache-Control"), "strict-origin", "no-store")
}

func TestOtherHostsAndSitesAreRefused(t *testing.T) {
	c := start(t, testkit.Tree(t, shop), Options{})
	for host, status := range map[string]int{
		"localhost:9": 200, "[::1]:8123": 200,
		"other.example": 403, "127.0.0.1.other.example:8123": 403, "192.0.2.1": 403,
	} {
		r := getRequest("/")
		r.Host = host
		c.expect(status, r)
	}
	before, form := c.read("inbox/new.yaml"), formOf(c.get("/inbox"), "/edit", "must.text", "Planted")
	for _, header := range [][2]string{
		{"Origin", ""}, {"Origin", "null"}, {"Origin", "http://other.example"}, {"Origin", "http://127.0.0.1:9"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		post, get := postRequest("/edit", form), getRequest("/cases")
		post.Header.Set(header[0], header[1])
		get.Header.Set(header[0], header[1])
		c.expect(http.StatusForbidden, post)
		if header[1] != "" {
			c.expect(http.StatusForbidden, get)
		}
	}
	if c.read("inbox/new.yaml") != before {
		t.Error("a refused request changed the inbox")
	}
	fromMail := getRequest("/")
	fromMail.Header.Set("Sec-Fetch-Site", "cross-site")
	fromMail.Header.Set("Sec-Fetch-Dest", "document")
	c.expect(http.StatusOK, fromMail)

	form.Set("next", "//other.example/inbox")
	has(t, c.send(postRequest("/edit", form)).Header().Get("Location"), "/inbox", "!other")
	c.submit(http.StatusBadRequest, "", "/edit", "answer", strings.Repeat("x", set.MaxCaseBytes))
	c.expect(http.StatusNotFound, getRequest("/report?run="+filepath.ToSlash(c.set().Path("heldout/cases.yaml"))))
}

var linked = regexp.MustCompile(`(?:href|src)="(/[^"]*)"`)

// crawl returns every page that links lead to, by path.
func (c client) crawl() map[string]*httptest.ResponseRecorder {
	pages := map[string]*httptest.ResponseRecorder{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		if pages[queue[0]] != nil {
			continue
		}
		w := c.send(getRequest(queue[0]))
		pages[queue[0]] = w
		if w.Code >= http.StatusInternalServerError {
			c.tb.Errorf("%s: %s", queue[0], w.Body)
		}
		for _, match := range linked.FindAllStringSubmatch(w.Body.String(), -1) {
			queue = append(queue, html.UnescapeString(match[1]))
		}
	}
	return pages
}

func TestProtectedCasesStayHidden(t *testing.T) {
	c := startShop(t, "")
	for _, w := range c.crawl() {
		has(t, w.Body.String(), "!HUSHED", "! style=", "!<style")
	}
	has(t, c.get("/cases?q=hushed"), "No case matches")
	c.expect(http.StatusNotFound, getRequest("/files/"+digestID(c.set().Case("secret").InputDigest)+"/0"))
	for _, id := range []string{"secret", "secret-typos", "missing"} {
		for _, path := range []string{"/case", "/edit", "/outputs"} {
			has(t, c.expect(http.StatusNotFound, getRequest(path+"?case="+id)), "!HUSHED")
		}
		for _, path := range []string{"/edit", "/try", "/variant", "/confirm", "/status"} {
			has(t, c.submit(http.StatusNotFound, "", path, "case", id, "status", "retired", "do", "accept"), "!HUSHED")
		}
	}
}

func TestALockedDrawerIsRecordedAndShowsNoScore(t *testing.T) {
	dir := testkit.Tree(t, strings.Replace(shop, ", files: {a: heldout/cases.yaml}", "", 1))
	key, _ := age.GenerateX25519Identity()
	addKey := func(tx *set.Tx) error { return tx.SetHeader([]string{key.Recipient().String()}, "recipients") }
	if err := set.Update(dir, addKey); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOLDSET_IDENTITY", key.String())
	c := start(t, dir, Options{Queue: label.QueueOptions{Drawer: set.Heldout}})
	c.submit(http.StatusSeeOther, c.get("/edit?case=secret"), "/edit", "never.text", "HUSHED promise")
	var all strings.Builder
	for _, w := range c.crawl() {
		all.WriteString(w.Body.String())
	}
	has(t, all.String(), "HUSHED question", "HUSHED promise", "varaint", "HUSHED file", "!Money back")
	has(t, c.read("heldout/cases.yaml")+c.read("inbox/new.yaml"), "BEGIN AGE", "!HUSHED")
	for _, path := range []string{
		"/runs", "/run", "/compare", "/outputs", "/report", "/agenda", "/audit", "/add", "/upload", "/deal", "/set",
	} {
		c.expect(http.StatusNotFound, getRequest(path))
	}
	events, _ := filepath.Glob(filepath.Join(dir, "ledger", "*.json"))
	if len(events) != 1 {
		t.Fatalf("ledger: %q, want one event", events)
	}
	has(t, c.read("ledger/"+filepath.Base(events[0])), `"access"`, `"heldout"`, "links for tester")
}

func TestOneLinkForEachPersonHoweverSpelt(t *testing.T) {
	c := start(t, testkit.Tree(t, shop),
		Options{Shared: true, People: []string{"Support Lead", "support_lead", "TESTER", "auditor"}})
	var names []string
	for _, p := range c.server.people {
		names = append(names, p.Name)
	}
	if got := strings.Join(names, ", "); got != "tester, support-lead, auditor" {
		t.Errorf("links for %s", got)
	}
}

func TestAMissingFileIsSaidBeforeConditionsAreWritten(t *testing.T) {
	c := startShop(t, "-- inbox/scan.yaml --\n- {id: scan, input: What is the total?, files: {scan: files/gone.png}}\n")
	has(t, c.get("/inbox?case=scan"), "The files cannot be shown", "files/gone.png", `!href="/files/`)
	has(t, c.get("/case?case=late"), "!The files cannot be shown", `<img src="/files/`)
}

func TestAttachedFilesCannotRun(t *testing.T) {
	c := startShop(t, "")
	files := "/files/" + digestID(c.set().Case("late").InputDigest)
	for _, n := range []string{"/0", "/1"} {
		w := c.send(getRequest(files + n))
		has(t, w.Body.String(), "alert(1)")
		has(t, w.Header().Get("Content-Type")+w.Header().Get("Content-Security-Policy")+
			w.Header().Get("X-Content-Type-Options"), "text/plain", "sandbox", "nosniff")
	}
	for _, n := range []string{"/2", "/-1", "/..%2fgoldset.yaml"} {
		c.expect(http.StatusNotFound, getRequest(files+n))
	}
}
