package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/goldset/goldset/internal/testkit"
	"github.com/goldset/goldset/internal/testkit/browser"
)

// busySet has two items of each kind of work, so that a slip has a next one to land on.
const busySet = `-- goldset.yaml --
format: 1
name: shop
people: {ann: domain, bob: domain}
capabilities: {refunds: Refund by the rules, orders: Find an order}
rubric: {tone: Is warm}
systems:
  bot: {type: replay, file: replies.jsonl}
-- inbox/new.yaml --
- {id: first, input: Where is my order?, capability: orders}
- {id: second, input: Can I pay by cheque?, capability: orders}
- {id: typo, variant_of: broken, variation: typos, input: It cmae broken}
- {id: shout, variant_of: broken, variation: case, input: IT CAME BROKEN}
- {id: ready, input: Do you ship to Mars?, tool_results: {find_rates: none}, must: [Says no], capability: orders}
-- dev/cases.yaml --
- {id: broken, input: It came broken, must: [{judge: Apologises, criterion: tone}, Offers a remedy],
  capability: refunds}
- {id: late, input: It is late, must: [Gives a date], capability: orders}
- {id: fee, input: What is the fee?, must: [{contains: 12 euros}], capability: orders, critical: true,
  expires: 2020-01-01}
- {id: fax, input: Your fax number?, must: [{contains: none}], capability: refunds, expires: 2020-01-01}
-- heldout/cases.yaml --
- {id: hidden, input: Hidden, must: [{contains: x}], capability: orders}
-- replies.jsonl --
{"id": "broken", "output": "## Sorry\n\n| Choice | Takes |\n|---|--:|\n| **A new one** | 3 days |\n\n` +
	"```\\ncode\\n```" + `"}
{"id": "late", "output": "Soon"}
{"id": "fee", "output": "Free"}
{"id": "fax", "output": "We have none"}
-- sheet.csv --
Question,Expected,Category
Is gift wrap free?,Yes,orders
`

// site is a served set, with its people's links.
type site struct {
	user
	links map[string]string
	base  string
}

func (u user) site(args ...string) site {
	var served struct {
		URL   string
		Links []struct{ Person, URL string }
	}
	succeed(u.t, json.NewDecoder(u.serve(append(args, "--json")...)).Decode(&served))
	s := site{user: u, links: map[string]string{"": served.URL}}
	s.base, _, _ = strings.Cut(served.URL, "/?")
	for _, l := range served.Links {
		s.links[l.Person] = l.URL
	}
	return s
}

func busySite(t *testing.T) site {
	u := user{t: t, dir: testkit.Tree(t, busySet)}
	u.exits(3, "run", "bot")
	u.try("validate", "--sample", "4", "--json")
	return u.site("--listen", "127.0.0.1:0", "--share", "1")
}

// count returns how often a text is in the set's files.
func (s site) count(text string) (n int) {
	for _, dir := range []string{"goldset.yaml", "inbox", "dev", "heldout", "labels", "results"} {
		_ = fs.WalkDir(os.DirFS(s.dir), dir, func(path string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(filepath.Join(s.dir, path))
			n += strings.Count(string(data), text)
			return nil
		})
	}
	return n
}

var (
	aWhile = browser.Pass(time.Minute)
	goBack = browser.Script("history.back()")
	reload = browser.Script("location.reload()")
)

// reveal unfolds whatever hides an element, and gives it the focus.
func reveal(selector string) chromedp.Action[chromedp.Void] {
	return browser.Script(fmt.Sprintf(`const e = document.querySelector(%q);
		e.closest("details")?.setAttribute("open", "");
		e.scrollIntoView({block: "center"}); e.focus()`, selector))
}

func typeInto(selector, text string) chromedp.Action[chromedp.Void] {
	return chromedp.Steps(reveal(selector), chromedp.KeyEvent(kb.End+text))
}

// enter presses a button or follows a link by keyboard, a while after the last decision.
func enter(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Steps(aWhile, reveal(selector), chromedp.KeyEvent(kb.Enter))
}

func value[T any](tab *browser.Tab, expression string) T {
	return browser.Run(tab, chromedp.Evaluate[T](expression))
}

// formTrial is a form, and a text whose count in the set's files each decision on it changes by one.
type formTrial struct {
	name, path, box, button, trace string
	prepare                        func(s site, tab *browser.Tab)
}

func formTrials() []formTrial {
	visit := func(path string, steps ...chromedp.Action[chromedp.Void]) func(site, *browser.Tab) {
		return func(s site, tab *browser.Tab) {
			tab.Follow(chromedp.Navigate(s.base + path))
			tab.Follow(steps...)
		}
	}
	opine := visit("/opinion", typeInto("[name=answer]", "No"), enter("button.primary"))
	differ := func(s site, tab *browser.Tab) {
		for range 2 {
			opine(s, tab)
			tab.Follow(enter("[value=no]"))
		}
	}
	dispute := func(s site, tab *browser.Tab) {
		for _, by := range [][2]string{{"bob", "[value=pass]"}, {"ann", `[name=broken][value="1"]`}} {
			tab.Follow(chromedp.Navigate(s.links[by[0]]))
			for range 2 {
				visit("/label", enter(by[1]))(s, tab)
			}
		}
	}
	return []formTrial{
		{"edit", "/inbox", `[name="must.text"]`, "[value=save]", "MARK", nil},
		{"retire", "/inbox", "[name=note]", "[value=retired]", "status: retired", nil},
		{"accept", "/inbox?from=typo", "", "[value=accept]", "reviewed_by", nil},
		{"reject", "/inbox?from=typo", "", "[value=reject]", "variant_of", nil},
		{"contrast", "/inbox?from=typo", `[name="never.text"]`, "[value=contrast]", "MARK", nil},
		{"confirm", "/inbox?from=fee", "", `[action="/confirm"] button`, "verified_by", nil},
		{"label", "/label", "[name=note]", "[value=pass]", `"verdict"`, nil},
		{"undo a label", "/label", "", `[action="/label/undo"] button`, `"retraction"`,
			visit("/label", enter("[value=pass]"))},
		{"opinion", "/opinion", "[name=answer]", `[action="/opinion"] button`, `"opinion":{`, nil},
		{"mark", "/opinion", "", "[value=yes]", `"agrees"`, opine},
		{"ambiguous", "/disagreements", "[name=note]", "[value=ambiguous]", "status: ambiguous", differ},
		{"reword", "/disagreements", "[name=text]", `[action="/reword"] button`, "MARK", func(s site, tab *browser.Tab) {
			dispute(s, tab)
			visit("/case?case=late", enter("[value=retired]"))(s, tab)
		}},
		{"solve", "/solve", "[name=answer]", `[action="/solve"] button.primary`, `"attempt"`, nil},
		{"unsolvable", "/solve", "[name=note]", "[value=unsolvable]", `"attempt"`, nil},
		{"review", "/solve", "[name=note]", "[value=fair]", `"amends"`,
			visit("/solve", typeInto("[name=answer]", "No"), enter("button.primary"))},
		{"add", "/add", "[name=input]", "[value=another]", "MARK", nil},
		{"import", "", "", "[value=import]", "gift wrap", func(s site, tab *browser.Tab) {
			visit("/upload", chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{filepath.Join(s.dir, "sheet.csv")}),
				enter("button.primary"))(s, tab)
		}},
		{"deal", "/deal", "", `[method=post][action="/deal"] button`, "version: 2", nil},
		{"capability", "/set", "#new-capability [name=name]", "#new-capability button", "MARK", nil},
		{"person", "/set", "#new-person [name=name]", "#new-person button", "MARK", nil},
		{"owner", "/set", "#owner [name=name]", "#owner button", "MARK", nil},
		{"reviewed", "/set", "", "#review button", "reviewed:", nil},
		{"regrade", "", "", `[action="/regrade"] button`, `"regrades"`, func(s site, tab *browser.Tab) {
			visit("/edit?case=late", typeInto(`[name="never.text"]`, "Guesses"), enter("[value=save]"))(s, tab)
			visit("/runs", enter(`[href^="/run?"]`))(s, tab)
		}},
		{"undo", "/", "", `[action="/undo"] button`, "status: retired", visit("/case?case=late", enter("[value=retired]"))},
	}
}

func TestEveryFormInChromium(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	tab := browser.Open(t)
	twin := tab.Another()
	tab.StopClock()
	twin.StopClock()
	for _, trial := range formTrials() {
		t.Log(trial.name)
		trial.run(busySite(t), tab, twin)
	}
}

func (f formTrial) run(s site, tab, twin *browser.Tab) {
	tab.Show()
	tab.Follow(chromedp.Navigate(s.links["ann"]))
	if f.prepare != nil {
		f.prepare(s, tab)
	}
	if f.path != "" {
		tab.Follow(chromedp.Navigate(s.base + f.path))
	}
	address, before := value[string](tab, "location.href"), s.count(f.trace)
	decisions := func(when string, want int) {
		s.t.Helper()
		if n := s.count(f.trace) - before; max(n, -n) != want {
			s.t.Fatalf("%s: %d decisions %s, want %d; the page says:\n%s", f.name, n, when, want, tab.Text())
		}
	}
	fill := func(tab *browser.Tab) {
		if tab.Show(); f.box != "" {
			tab.Do(typeInto(f.box, " MARK"))
		}
	}
	twin.Follow(chromedp.Navigate(address))
	fill(twin)
	if fill(tab); f.box != "" {
		tab.Declines(reload)
	}

	// With a colleague's link opened in another tab, the form is refused until the person's own is opened again.
	open := func(person string) {
		twin.Do(browser.Script(fmt.Sprintf("window.opened = false; fetch(%q).then(() => (window.opened = true))",
			s.links[person])))
		twin.Await("window.opened")
	}
	open("bob")
	twin.Show()
	twin.Follow(enter(f.button))
	wantAll(s.t, twin.Text(), "was opened for ann")
	decisions("in the wrong name", 0)
	open("ann")

	tab.Show()
	tab.Do(aWhile, reveal(f.button))
	at := value[[2]float64](tab, `(r => [r.x + r.width / 2, r.y + r.height / 2])(
		document.activeElement.getBoundingClientRect())`)
	tab.Follow(chromedp.MouseClickXY(at[0], at[1]))
	decisions("after a click", 1)
	// The next page may have its buttons anywhere, so the second click goes to each of them.
	tab.Do(browser.Pass(250*time.Millisecond), chromedp.MouseClickXY(at[0], at[1]),
		browser.Script(`for (const b of document.querySelectorAll("form[method=post] button")) b.click()`))
	tab.Follow(aWhile, browser.Script(`document.body.replaceChildren(); location.reload()`))
	decisions("after a double click and a reload", 1)

	if value[string](tab, "location.href") != address {
		tab.Follow(goBack)
	}
	// Back shows the same item, or else says that it is gone, and no text is carried over to another.
	same := value[string](tab, "location.href") == address
	if !same && !strings.Contains(tab.Text(), "no longer waits") && f.name != "undo a label" {
		s.t.Fatalf("%s: Back leads from %s to %s", f.name, address, value[string](tab, "location.href"))
	}
	if value[bool](tab, `[...document.querySelectorAll("textarea")].some((box) => box.value !== box.defaultValue)`) {
		s.t.Fatalf("%s: the browser filled in a form after Back", f.name)
	}
	if same && f.name != "mark" &&
		value[bool](tab, fmt.Sprintf("!!document.querySelector(%q)?.form.checkValidity()", f.button)) {
		tab.Follow(enter(f.button))
	}
	decisions("after Back and sending again", 1)

	twin.Show()
	twin.Follow(aWhile, browser.Script(`document.body.replaceChildren(); location.reload()`))
	if strings.Contains(twin.Text(), "was opened for") {
		s.t.Fatalf("%s: the second tab is still refused", f.name)
	}
	decisions("after the second tab has sent it too", 1)
	for _, each := range []*browser.Tab{tab, twin} {
		each.Do(browser.Script("document.body.replaceChildren()")) // or it may ask before it is left
	}
}

func TestKeysAndTypedTextInChromium(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	tab, s := browser.Open(t), busySite(t)
	tab.StopClock()
	// Keys that follow each other at once cannot be sent from outside a loaded machine's browser.
	burst := func(text string) chromedp.Action[chromedp.Void] {
		return browser.Script(fmt.Sprintf(`for (const key of %q) {
			const event = new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true});
			const taken = !document.activeElement.dispatchEvent(event);
			if (!taken && document.activeElement.matches("textarea")) document.activeElement.value += key;
		}`, text))
	}
	tab.Follow(chromedp.Navigate(s.links["ann"]))
	tab.Follow(chromedp.Navigate(s.base + "/label"))
	first := value[string](tab, "location.href")
	tab.Follow(chromedp.KeyEvent("k"))
	tab.Follow(chromedp.KeyEvent("j"))
	if again := value[string](tab, "location.href"); again != first {
		t.Errorf("K and J lead from %s to %s", first, again)
	}
	if !strings.Contains(tab.Text(), "It came broken") {
		tab.Follow(chromedp.KeyEvent("j"))
	}
	tab.Do(chromedp.KeyEvent("f"))
	tab.Await(`document.querySelector(".asking")`)
	tab.Do(chromedp.KeyEvent(kb.Escape), reveal(".formatted summary"))
	wantAll(t, tab.Text(), "If the answer breaks one", "| **A new one** |")
	tab.Follow(reload)
	tab.Do(burst("puffed up"))
	if note := value[string](tab, `document.querySelector("[name=note]").value`); note != "puffed up" {
		t.Errorf("the note is %q", note)
	}
	tab.Follow(chromedp.KeyEvent(kb.Escape), burst("pp"))
	tab.Do(browser.Pass(250*time.Millisecond), chromedp.KeyEvent("p"))
	tab.Do(browser.Script(`setTimeout(() => (window.waited = true), 500)`))
	tab.Await("window.waited")
	if labels := s.count(`"verdict":"pass"`); labels != 1 || s.count(`"note":"puffed up"`) != 1 {
		t.Errorf("%d labels", labels)
	}

	tab.Follow(chromedp.Navigate(s.base + "/report"))
	tab.Follow(typeInto(".filter input", "fée"), enter(`[href="/runs"]`))
	tab.Follow(goBack)
	tab.Await(`document.querySelector(".filter output").value.startsWith("1 of")`)

	tab.Follow(chromedp.Navigate(s.base + "/inbox?case=typo"))
	tab.Declines(typeInto(`[name="never.text"]`, "Mocks the typo"), enter("[value=accept]"))
	tab.Do(browser.Script("document.body.replaceChildren()"))
	tab.Follow(chromedp.Navigate(s.base + "/inbox"))
	tab.Follow(typeInto(`[name="must.text"]`, "Friday\tC"), typeInto("[name=answer]", "Monday"), enter("[value=save]"))
	wantAll(t, tab.Text(), "Not saved yet")
	tab.Declines(enter("[data-key=j]"))
	if s.count("reviewed_by")+s.count("Friday") > 0 {
		t.Error("something was saved")
	}
}

// TestTheFirstWeekInChromium goes by keyboard alone, at a phone's width, and through an HTTPS proxy.
func TestTheFirstWeekInChromium(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	tab := browser.Open(t)
	tab.StopClock()
	tab.Do(chromedp.EmulateViewport(360, 740))
	u := user{t: t, dir: t.TempDir()}
	u.exits(0, "init")
	free := httptest.NewServer(nil)
	inside, _ := url.Parse(free.URL)
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(inside) }})
	defer proxy.Close()
	free.Close()
	s := u.site("--listen", inside.Host, "--url", proxy.URL)
	step := func(path string) {
		tab.Follow(enter(`.menu [href="/"]`))
		tab.Follow(enter(`main [href="` + path + `"]`))
	}

	tab.Follow(chromedp.Navigate(s.links[""]))
	wantAll(t, tab.Text(), "The inbox is clear")
	step("/set#capabilities")
	sheet := "Question;Category;Must\n"
	for _, name := range []string{"refunds", "orders", "privacy", "escalation", "tone"} {
		tab.Follow(typeInto("#new-capability [name=name]", name+"\tGets "+name+" right"), enter("#new-capability button"))
		for i := range 5 {
			sheet += fmt.Sprintf("%x?;%s;Answers well\n", sha256.Sum256(fmt.Append(nil, name, i)), name)
		}
	}
	file := filepath.Join(t.TempDir(), "tickets.csv")
	succeed(t, os.WriteFile(file, []byte(strings.TrimSuffix(sheet, "Answers well\n")), 0o644))
	step("/upload")
	tab.Follow(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}), enter("button.primary"))
	tab.Follow(reveal(`[name="origin.kind"]`), chromedp.KeyEvent("R"), reveal("[name=mine]"), chromedp.KeyEvent(" "),
		enter("[value=preview]"))
	tab.Follow(enter("[value=import]"))
	wantAll(t, tab.Text(), "Added 25 cases")
	step("/add")
	tab.Follow(typeInto("[name=input]", "You told me another customer's address\tp\t\tA"), enter("[value=write]"))
	for range 2 {
		tab.Follow(typeInto(`[name="must.text"]`, "Apologises"), enter("[value=save]"))
	}
	wantAll(t, tab.Text(), "The inbox is clear")

	step("/set#people")
	tab.Follow(enter("#people button"))
	tab.Follow(typeInto("#new-person [name=name]", "colleague"), enter("#new-person button"))
	tab.Follow(typeInto("#owner [name=name]", "colleague"), enter("#owner button"))
	tab.Follow(chromedp.Navigate(value[string](tab, `document.querySelector("#people code").textContent`)))
	tab.Follow(enter(`.menu [href="/opinion"]`))
	for range 10 {
		if strings.Contains(tab.Text(), "No second opinion is wanted") {
			tab.Follow(enter(`[href="/opinion?more=1"]`))
		}
		tab.Follow(typeInto("[name=answer]", "Sorry"), enter("button.primary"))
		tab.Follow(enter("[value=yes]"))
	}
	tab.Follow(enter(`.menu [href="/disagreements"]`))
	wantAll(t, tab.Text(), "Second opinions have agreed with 100.0%", "n=10")
	step("/deal")
	tab.Follow(enter(`[method=post] button`))
	wantAll(t, tab.Text(), "16 cases open, and 10 held out") // 15 in 40 of 26 is 9.75
	u.exits(0, "lint", "--strict")
	if complaints := tab.Console(); len(complaints) > 0 {
		t.Errorf("the browser complained: %q", complaints)
	}
}

func TestEveryPageIsAccessibleOnAPhone(t *testing.T) {
	testkit.Slow(t)
	axe, err := os.ReadFile(os.Getenv("GOLDSET_AXE"))
	if err != nil {
		testkit.Skip(t, "GOLDSET_AXE does not name axe-core's axe.min.js")
	}
	t.Parallel()
	tab, s := browser.Open(t), busySite(t)
	s.try("gate", "bot", "bot")
	tab.StopClock()
	tab.Do(chromedp.EmulateViewport(360, 740))
	examine := func() {
		t.Helper()
		tab.Do(browser.Script(string(axe)),
			browser.Script(`document.querySelectorAll("details:not(.formatted *)").forEach((d) => (d.open = true))`))
		found := browser.Run(tab, chromedp.Evaluate[[]string](`axe.run({resultTypes: ["violations"]}).then((r) => [
			...r.violations.filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html),
			...(document.documentElement.scrollWidth > 360 ? ["wider than the screen"] : [])])`, chromedp.EvalAwaitPromise))
		if len(found) > 0 {
			t.Errorf("%s: %q", value[string](tab, "location.href"), found)
		}
		if dir := os.Getenv("GOLDSET_SCREENSHOTS"); dir != "" {
			name := regexp.MustCompile(`\W+`).ReplaceAllString(value[string](tab, `document.querySelector("h1").innerText`), "-")
			succeed(t, os.WriteFile(filepath.Join(dir, name+".png"), browser.Run(tab, chromedp.FullScreenshot(100)), 0o644))
		}
	}
	tab.Follow(chromedp.Navigate(s.links["ann"]))
	tab.Follow(chromedp.Navigate(s.base + "/label"))
	examine()
	for _, trial := range formTrials() {
		if slices.Contains([]string{"mark", "reword", "review", "import"}, trial.name) {
			trial.prepare(s, tab)
			if trial.path != "" {
				tab.Follow(chromedp.Navigate(s.base + trial.path))
			}
			examine()
		}
	}
	tab.Follow(chromedp.Navigate(s.links[""]))
	for _, path := range []string{
		"/", "/opinion", "/solve", "/label", "/unsure", "/inbox", "/inbox?case=typo", "/verify", "/cases", "/add", "/upload",
		"/deal", "/set", "/agenda", "/audit", "/missing", "/case?case=fee", "/runs",
	} {
		tab.Follow(chromedp.Navigate(s.base + path))
		examine()
	}
	for _, link := range []string{"#compare button", `[href^="/run?"]`, `[href^="/outputs"]`, `[href^="/run?"]`,
		`[href^="/report"]`} {
		tab.Follow(enter(link))
		examine()
	}
}
