package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/goldset/goldset/internal/testkit"
	"github.com/goldset/goldset/internal/testkit/browser"
	"github.com/goldset/goldset/internal/testkit/markdowntest"
)

// hostileReports writes r.html, r.md and r.xml for a set with text in every place that a user or a model can fill.
func hostileReports(t *testing.T, short, long string) user {
	quote := func(text string) []byte {
		data, _ := json.Marshal(text)
		return data
	}
	name, text := quote(short), quote(long)
	files := map[string]string{"goldset.yaml": fmt.Sprintf(
		"format: 1\nname: hostile\nowner: %s\nsystems:\n  base: {type: replay, file: base.jsonl, version: %[1]s}\n", name)}
	candidate := "cand" +
		strings.NewReplacer("/", "", ":", "", `"`, "", "<", "", ">", "", "|", "", "*", "").Replace(short) + ".jsonl"
	for i := range 40 {
		drawer, capability := []string{"dev", "heldout"}[i%2], name
		if i == 2 {
			capability = quote("tame")
		}
		files[drawer+"/cases.jsonl"] += fmt.Sprintf(`{"id": "c%d", "input": %s, "capability": %s, "must": [{"equals": %s}]}`+
			"\n", i, quote(fmt.Sprint(long, i)), capability, text)
		files["base.jsonl"] += fmt.Sprintf(`{"id": "c%d", "output": %s, "cost": 1}`+"\n", i, text)
		files[candidate] += fmt.Sprintf(`{"id": "c%d", "output": %s, "cost": 2, "tool_calls": [{"name": %s, "args": `+
			`{"a": %s}}]}`+"\n", i, quote("no "+long), name, text)
	}
	u := user{t: t, dir: t.TempDir(), env: []string{"GOLDSET_USER=" + short}}
	u.writeFiles(files)
	u.exits(0, "run", "base", "--name", short)
	u.exits(0, "run", "replay:"+candidate)
	u.exits(1, "gate", "base", "replay:"+candidate, "--reason", short, "--report", "r.html", "--report", "r.md")
	u.exits(0, "report", "replay:"+candidate, "--drawer", "dev", "-o", "r.xml")
	return u
}

const controls = "\x00\x1b[2J\u202e\uffff"

func TestReportMarkdownAndXMLKeepTextInert(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	short := "<b>@all|`[a](b)\\|#1 www.a.test **x** a@b.test"
	u := hostileReports(t, short, "]]></failure>&amp;\n\n# h\n```\n![i](http://a.test/i) | "+short+controls)
	markdowntest.CheckInert(t, u.readReport("r.md"))
	if !strings.Contains(u.readReport("r.md"), "@all") {
		t.Error("the text is gone from the Markdown")
	}
	parsed, _ := readJUnit(t, u.readReport("r.xml"))
	last := parsed.Cases[len(parsed.Cases)-1]
	if last.Failure == nil || !strings.Contains(*last.Failure, "no ]]></failure>&amp;\n\n# h") ||
		!strings.Contains(*last.Failure, `\x00\x1b[2J\u202e`) {
		t.Errorf("the output is not in the XML as text: %+v", last)
	}
}

func TestReportInABrowser(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	tab := browser.Open(t)
	var fetched atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer server.Close()
	short := `"'></title></svg></option><img src=x onerror=hit=1>` + "`<i>`"
	long := short + `</p></details><script>hit=1</script><style>*{display:none}</style><iframe src="` + server.URL +
		`"></iframe><!--` + strings.Repeat("W", 300)
	u := hostileReports(t, short, long+controls)
	tab.Do(chromedp.Navigate((&url.URL{Scheme: "file",
		Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(u.dir, "r.html")), "/")}).String()))
	count := func(expression string) int { return browser.Run(tab, chromedp.Evaluate[int](expression)) }

	if n := count(`document.querySelectorAll("img, iframe, i, main script, main style, [onerror], [style]").length + ` +
		`(window.hit ?? 0)`); n != 0 {
		t.Errorf("text became markup %d times", n)
	}
	if text := tab.Text(); !strings.Contains(text, "no "+long+`\x00\x1b[2J\u202e`) {
		t.Errorf("the output is not on the page as it was given:\n%s", text)
	}
	if complaints := tab.Console(); len(complaints) > 0 {
		t.Errorf("the page breaks its own policy: %q", complaints)
	}

	const visible = `[...document.querySelectorAll(".case")].filter(c => c.checkVisibility()).length`
	counts := []int{count(visible)}
	tab.Do(chromedp.SendKeys(chromedp.CSS(".filter input"), "IFRAME"))
	counts = append(counts, count(visible))
	tab.Do(chromedp.SendKeys(chromedp.CSS(".filter [data-key=capability]"), "tame"))
	counts = append(counts, count(visible))
	tab.Do(chromedp.SendKeys(chromedp.CSS(".filter input"), " nowhere"))
	if counts = append(counts, count(visible)); !slices.Equal(counts, []int{12, 20, 1, 0}) {
		t.Errorf("the filter shows %v cases", counts)
	}

	tab.Do(chromedp.Reload(), chromedp.EmulateViewport(360, 740))
	if wider := count(`document.documentElement.scrollWidth - innerWidth`); wider > 0 {
		t.Errorf("the page is %d pixels wider than a phone", wider)
	}

	// Were markup ever to get in, the policy would still stop it.
	count(`document.body.append(Object.assign(document.createElement("script"), {text: "hit = 1"}),
		Object.assign(new Image(), {src: "` + server.URL + `"})), 0`)
	tab.Await(`document.images[0].complete`)
	if count(`window.hit ?? 0`) != 0 || fetched.Load() != 0 {
		t.Error("the policy let a script run or an image load")
	}
}
