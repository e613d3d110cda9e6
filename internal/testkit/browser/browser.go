// Package browser drives a real Chromium for tests.
package browser

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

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
}

// Open starts Chromium until the test ends, or skips the test if there is none.
func Open(tb testing.TB) *Tab {
	tb.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testkit.Program(tb, "chromium", "chromium-browser", "google-chrome")),
		chromedp.StartTimeout(patience), chromedp.WindowSize(1280, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run",
		"disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(allocator)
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
	return tab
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
	Run(t, chromedp.Evaluate[bool]("window.left = true"))
	t.Do(steps...)
	t.Await(`!window.left && document.readyState === "complete"`)
}
