// Package browser drives a real Chromium for tests.
package browser

import (
	"context"
	"fmt"
	"iter"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/goldset/goldset/internal/testkit"
)

// patience bounds each step. It is long because a loaded machine is slow, not broken.
const patience = 3 * time.Minute

// Tab is a page in a browser of its own. Any step that fails ends the test.
type Tab struct {
	tb  testing.TB
	ctx context.Context

	mu         sync.Mutex
	complaints []string
	questions  int
}

// Open starts Chromium until the test ends, or skips the test if there is none.
func Open(tb testing.TB) *Tab {
	tb.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testkit.Program(tb, "chromium", "chromium-browser", "google-chrome")),
		chromedp.StartTimeout(patience), chromedp.WindowSize(1280, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run",
		"disable-background-networking", "disable-component-update", "disable-sync", "ignore-certificate-errors"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(stop)
	return newTab(allocator, tb)
}

// Another opens a second tab in the same browser, which shares its cookies.
func (t *Tab) Another() *Tab { return newTab(t.ctx, t.tb) }

func newTab(parent context.Context, tb testing.TB) *Tab {
	ctx, closeTab := chromedp.NewContext(parent)
	tb.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		tb.Fatal(err)
	}
	tab := &Tab{tb: tb, ctx: ctx}
	console := chromedp.Console(ctx)
	go func() {
		for message, err := range console {
			if err != nil {
				return
			}
			tab.mu.Lock()
			tab.complaints = append(tab.complaints, message.String())
			tab.mu.Unlock()
		}
	}()
	go tab.decline(chromedp.Events(ctx, page.JavascriptDialogOpening))
	return tab
}

// decline says no to whatever a page asks, such as whether to leave it.
func (t *Tab) decline(dialogs iter.Seq2[page.EventJavascriptDialogOpening, error]) {
	for _, err := range dialogs {
		if err != nil {
			return
		}
		_, _ = chromedp.Call(t.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		t.mu.Lock()
		t.questions++
		t.mu.Unlock()
	}
}

// Declines performs steps that make the page ask a question, and waits until that has been declined.
func (t *Tab) Declines(steps ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	asked := func() int {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.questions
	}
	before, end := asked(), time.Now().Add(patience)
	for t.Do(steps...); asked() == before; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.tb.Fatalf("the page asked nothing, and says:\n%s", t.Text())
		}
	}
}

// Script returns a step that runs JavaScript.
func Script(source string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("{"+source+"}; true"))
		return err
	})
}

// StopClock makes Date.now stand still on every later page, but for Pass, so that no test depends on its own speed.
func (t *Tab) StopClock() {
	t.tb.Helper()
	const source = `Date.now = () => 1e12 + Number(sessionStorage.clock ?? 0)`
	script := page.AddScriptToEvaluateOnNewDocumentParams{Source: source}
	if _, err := chromedp.Call(t.ctx, page.AddScriptToEvaluateOnNewDocument, script); err != nil {
		t.tb.Fatal(err)
	}
}

// Pass returns a step that moves a stopped clock on.
func Pass(d time.Duration) chromedp.Action[chromedp.Void] {
	return Script(fmt.Sprintf("sessionStorage.clock = Number(sessionStorage.clock ?? 0) + %d", d.Milliseconds()))
}

// Show brings the tab to the front, where it has the keyboard.
func (t *Tab) Show() {
	t.tb.Helper()
	if _, err := chromedp.Call(t.ctx, page.BringToFront, struct{}{}); err != nil {
		t.tb.Fatal(err)
	}
}

// Console returns what pages have written to the console: errors and breaches of a content policy too.
func (t *Tab) Console() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.complaints)
}

// Run performs an action and returns its value.
func Run[T any](t *Tab, action chromedp.Action[T]) T {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		t.tb.Fatal(err)
	}
	return value
}

// Do performs steps.
func (t *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	Run(t, chromedp.Steps(steps...))
}

// Text returns the text that the page shows.
func (t *Tab) Text() string {
	t.tb.Helper()
	return Run(t, chromedp.Evaluate[string]("document.body.innerText"))
}

// Await waits until a JavaScript expression is true, also across a change of page.
func (t *Tab) Await(expression string) {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("!!("+expression+")")); holds {
			return
		}
	}
	t.tb.Fatalf("%s never came true; the page says:\n%s", expression, t.Text())
}

// Follow performs steps that lead to another page, and waits until it has loaded.
func (t *Tab) Follow(steps ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	Run(t, chromedp.Evaluate[bool](`addEventListener("pageshow", () => (window.left = false)); window.left = true`))
	t.Do(steps...)
	t.Await(`!window.left && document.readyState === "complete"`)
}
