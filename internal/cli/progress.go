package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/runner"
)

// progress shows a bar on a terminal, and elsewhere a plain line now and then.
type progress struct {
	sh           *shell
	live         bool
	began, shown time.Time
}

func newProgress(sh *shell) *progress {
	return &progress{sh: sh, live: sh.log.Live()}
}

func (p *progress) update(state runner.Progress) {
	now, every := time.Now(), 15*time.Second
	if p.live {
		every = 100 * time.Millisecond
	}
	if p.began.IsZero() {
		p.began, p.shown = now, now
	}
	if state.Done == state.Total {
		p.end()
		return
	}
	if now.Sub(p.shown) < every {
		return
	}
	p.shown = now
	p.sh.logging.Lock()
	defer p.sh.logging.Unlock()
	if !p.live {
		p.sh.log.Line("%s: %s", state.Drawer, describeProgress(state, now.Sub(p.began)))
		return
	}
	const width = 20
	filled := width * state.Done / state.Total
	p.sh.log.Status(fmt.Sprintf("%s %s%s %s", state.Drawer, strings.Repeat("█", filled), strings.Repeat("░", width-filled), describeProgress(state, now.Sub(p.began))))
}

// end removes the bar.
func (p *progress) end() {
	p.began = time.Time{}
	p.sh.logging.Lock()
	defer p.sh.logging.Unlock()
	p.sh.log.Status("")
}

func describeProgress(state runner.Progress, elapsed time.Duration) string {
	text := phrase.Int(state.Done) + " of " + phrase.Count(state.Total, "trial")
	if state.Errors > 0 {
		text += ", " + phrase.Count(state.Errors, "error")
	}
	if state.Cost > 0 {
		text += ", cost " + phrase.Money(state.Cost)
	}
	if done := state.Done - state.Resumed; done > 0 {
		left := time.Duration(float64(elapsed) * float64(state.Total-state.Done) / float64(done))
		text += ", ETA " + max(left.Round(time.Second), time.Second).String()
	}
	return text
}
