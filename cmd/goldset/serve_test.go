package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/goldset/goldset/internal/testkit"
	"github.com/goldset/goldset/internal/testkit/browser"
)

const servedMarkup = `</textarea><img src=x onerror=window.planted=1><script>window.planted=1</script>`

const servedSet = `-- goldset.yaml --
format: 1
name: shop
people: {support-lead: domain, returns-lead: domain}
capabilities: {refunds: Refund by the rules}
systems:
  unnamed-bot: {type: replay, file: replies.jsonl}
-- inbox/new.yaml --
- id: late # from a ticket
  input: 'Money back? ` + servedMarkup + `'
  capability: refunds
-- dev/cases.yaml --
- id: broken
  input: 'It came broken ` + servedMarkup + `'
  must: [Apologises, Offers a remedy]
  capability: refunds
-- replies.jsonl --
{"id": "broken", "output": "Sorry ` + servedMarkup + `", "context": [{"id": "<b>", "text": "` + servedMarkup + `"}]}
`

// serve starts the server until the test ends, and returns its stdout.
func (u user) serve(args ...string) *bufio.Reader {
	cmd := u.command(append([]string{"serve"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return bufio.NewReader(stdout)
}

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func TestServePrintsItsLinkFirst(t *testing.T) {
	t.Parallel()
	u := user{t: t, dir: testkit.Tree(t, servedSet)}
	link, _ := u.serve().ReadString('\n')
	bare, _, _ := strings.Cut(link, "?")
	wantAll(t, bare, "http://127.0.0.1:")
	for address, want := range map[string]string{strings.TrimSpace(link): "200 OK", bare: "403 Forbidden"} {
		response, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.Status != want ||
			strings.Contains(string(page), "1 case in the inbox") != (address != bare) {
			t.Errorf("%s: %s\n%s", address, response.Status, page)
		}
	}
	u.exits(2, "serve", "--url", "https://cases.example.com/below")
	u.exits(2, "serve", "--run", "missing")
}

func TestAClosedTerminalLeavesNoDecryptedFile(t *testing.T) {
	needHangUp(t)
	t.Parallel()
	key, _ := age.GenerateX25519Identity()
	temporary := t.TempDir()
	u := user{t: t, env: []string{"GOLDSET_IDENTITY=" + key.String(), "TMPDIR=" + temporary},
		dir: testkit.Tree(t, servedSet+`-- heldout/cases.yaml --
- {id: scan, input: Read this, files: {scan: files/scan.txt}, must: [Gives the total], capability: refunds}
-- files/scan.txt --
Total: 12
`)}
	u.exits(0, "lock", "--recipient", key.Recipient().String())
	cmd := u.command("serve", "--drawer", "heldout")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	during, _ := os.ReadDir(temporary)
	_, _ = cmd.Process.Signal(syscall.SIGHUP), cmd.Wait()
	if after, _ := os.ReadDir(temporary); len(during) == 0 || len(after) > 0 {
		t.Errorf("temporary files: %v while serving, %v afterwards", during, after)
	}
}

func TestServeInChromium(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	tab := browser.Open(t)
	u := user{t: t, dir: testkit.Tree(t, servedSet)}
	u.exits(3, "run", "unnamed-bot")
	var served struct {
		Links []struct{ Person, URL string }
	}
	if err := json.NewDecoder(u.serve("--listen", "127.0.0.1:0", "--json")).Decode(&served); err != nil ||
		len(served.Links) != 3 {
		t.Fatal(served, err)
	}
	file := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(u.dir, name))
		return string(data)
	}
	shows := func(parts ...string) {
		t.Helper()
		if wantAll(t, tab.Text(), parts...); browser.Run(tab,
			chromedp.Evaluate[bool]("!!window.planted || location.href.includes('key=')")) {
			t.Fatal("a script in a case ran, or the secret is still in the address")
		}
	}
	blind := func() {
		t.Helper()
		page := browser.Run(tab, chromedp.Evaluate[string]("document.documentElement.outerHTML"))
		if strings.Contains(page, "unnamed-bot") || strings.Contains(page, "Good enough") {
			t.Fatalf("the page is not blind:\n%s", page)
		}
	}
	keys, focus := chromedp.KeyEvent, func(selector string) chromedp.Action[chromedp.Void] {
		return chromedp.Focus(chromedp.CSS(selector))
	}
	send := keys(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl))

	tab.StopClock()
	later := browser.Pass(time.Second)

	tab.Follow(chromedp.Navigate(served.Links[1].URL))
	shows("support-lead", "1 case in the inbox", "1 answer to label")
	tab.Follow(later, keys("1"))
	shows("Money back? " + servedMarkup)
	// Unlike a keyboard, chromedp types the letter even when the page has taken its key.
	tab.Do(keys("n"+kb.Backspace+"30 days\tC"), focus(`[name="never.text"]`), keys("Promises <b>cash"),
		focus(`[name=answer]`), keys("Yes"))
	tab.Await(`document.querySelector(".trial.fail")`)
	tab.Do(keys(", in 30 days"))
	tab.Await(`document.querySelector(".trial.pending")`)
	tab.Follow(send)
	shows("The inbox is clear")
	wantAll(t, file("inbox/new.yaml"), "# from a ticket", "contains: 30 days", "Promises <b>cash", "Yes, in 30 days",
		"labelled_by: support-lead")

	tab.Follow(later, focus(`.menu [href="/label"]`), keys(kb.Enter))
	shows("It came broken "+servedMarkup, "Sorry "+servedMarkup)
	tab.Follow(later, keys("u"))
	tab.Follow(later, keys("z"))
	shows("Taken back", "Sorry ")
	tab.Follow(later, keys("nGood enough"+kb.Escape+"p"))
	shows("You have labelled 1 answer")

	tab.Follow(chromedp.Navigate(served.Links[2].URL))
	tab.Follow(later, keys("3"))
	blind()
	tab.Do(later, keys("nNo <i>remedy"+kb.Escape+"f"))
	shows("returns-lead", "Which one does it break?")
	tab.Follow(later, keys("2"))
	wantAll(t, file("labels/support-lead.jsonl"), `"verdict":"pass"`, "Good enough")
	wantAll(t, file("labels/returns-lead.jsonl"), `"verdict":"fail"`, "Must: Offers a remedy")

	tab.Follow(later, focus(`.menu [href="/disagreements"]`), keys(kb.Enter))
	shows("Good enough", "No <i>remedy", "Sorry "+servedMarkup)
	tab.Follow(later, keys("e"))
	tab.Follow(later, focus(`.row:nth-of-type(2) [name="must.text"]`), keys(kb.End+" by name"), send)
	shows("No disagreement is open")
	wantAll(t, file("dev/cases.yaml"), "Apologises", "Offers a remedy by name", "labelled_by: returns-lead")
	wantAll(t, file("goldset.yaml"), "version: 2")

	tab.Follow(later, focus(`.menu [href="/runs"]`), keys(kb.Enter))
	tab.Follow(later, focus(`[href="/report"]`), keys(kb.Enter))
	shows("unnamed-bot")
	if complaints := tab.Console(); len(complaints) > 0 {
		t.Errorf("the browser complained: %q", complaints)
	}
	u.exits(0, "lint")
}
