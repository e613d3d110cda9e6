package decide

import (
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

func TestGateGuards(t *testing.T) {
	var seven []block // 49 steady cases and seven gains, in seven capabilities
	for _, name := range strings.Fields("a b c d e f g") {
		seven = append(slices.Clip(seven), block{name, times(7, "ppp") + "fff", times(8, "ppp")})
	}
	for _, c := range []struct {
		name   string
		blocks []block
		want   stats.Decision
		reason string
	}{
		{"a small capability collapses", append(slices.Clip(seven), block{"refunds", times(7, "ppp"), times(7, "fff")}),
			stats.Inconclusive, "refunds fell by 50 points"},
		{"half of one is lost", append(slices.Clip(seven), block{"refunds", times(8, "p"), times(4, "f") + times(4, "p")}),
			stats.Inconclusive, "refunds fell"},
		{"less than half is lost", append(slices.Clip(seven), block{"refunds", times(9, "p"), times(4, "f") + times(5, "p")}),
			stats.Pass, "ruled out"},
		{"three cases show nothing", append(slices.Clip(seven), block{"refunds", times(3, "p"), times(3, "f")}), stats.Pass,
			"ruled out"},
		{"a collapse is named beside a failure", append(slices.Clip(seven), block{"refunds", times(7, "p"), times(7, "f")},
			block{"a", "p", "F"}), stats.Fail, "refunds fell"},
		{"both pass nothing", []block{{"a", times(40, "f"), times(40, "f")}}, stats.Inconclusive,
			"the baseline passes too little"},
		{"the baseline is at the margin", []block{{"a", times(10, "p") + times(90, "f"), times(10, "p") + times(90, "f")}},
			stats.Inconclusive, "too little"},
		{"the baseline is above it", []block{{"a", times(11, "p") + times(89, "f"), times(11, "p") + times(89, "f")}},
			stats.Pass, "ruled out"},
		{"better than nothing", []block{{"a", times(40, "f"), times(20, "p") + times(20, "f")}}, stats.Pass,
			"any drop is ruled out"},
		{"its errors do not lift a baseline", []block{{"a", times(20, "e") + times(80, "f"),
			times(20, "p") + times(80, "f")}}, stats.Inconclusive, "20 trials ended in an error"},
	} {
		base, cand := runs(set.Heldout, c.blocks...)
		d := gate(t, Evidence{Base: base, Cand: cand})
		if reasons := strings.Join(d.Reasons, "\n"); d.Decision != c.want || !strings.Contains(reasons, c.reason) {
			t.Errorf("%s: %s, want %s for %q:\n%s", c.name, d.Decision, c.want, c.reason, reasons)
		}
		cand.Look = &result.Look{VerdictOnly: true}
		terse := gate(t, Evidence{Base: base, Cand: cand})
		if reasons := strings.Join(terse.Reasons, "\n"); terse.Decision != c.want || strings.Contains(reasons, "refunds") ||
			strings.Contains(reasons, "%") {
			t.Errorf("%s, verdict only: %s:\n%s", c.name, terse.Decision, reasons)
		}
	}
}

func TestEarlierRunsCount(t *testing.T) {
	smoke := func(letters string) result.Row {
		r := row("greets", "a", letters)
		r.Status = set.Smoke
		return r
	}
	monday := &result.Run{Name: "monday", Drawer: set.Dev}
	lucky := []Pair{{smoke("p"), smoke("p")}}
	for _, c := range []struct {
		name     string
		earlier  Earlier
		blocking []string
		reason   string // "" if the gate goes on
	}{
		{"a critical failure", Earlier{Run: monday, Dev: []result.Row{row("refund", "a", "pFF")}}, []string{"refund"},
			"a critical failure in dev (refund), in the run monday"},
		{"a protected one", Earlier{Run: &result.Run{Name: "monday", Drawer: set.Heldout}, Critical: true}, []string{},
			"in heldout, in the run monday"},
		{"smoke, mostly failed", Earlier{Run: monday, Dev: []result.Row{smoke("ffe")}}, []string{"greets"},
			"a smoke regression"},
		{"smoke, half failed", Earlier{Run: monday, Dev: []result.Row{smoke("ffp")}}, nil, ""},
		{"smoke, the same trials regraded", Earlier{Run: &result.Run{Regrades: "1"}, Dev: []result.Row{smoke("ff")}}, nil,
			""},
		{"an error is no failure", Earlier{Run: monday, Dev: []result.Row{row("refund", "a", "E")}}, nil, ""},
	} {
		d := GateOnBlockers(Blockers{Pairs: lucky, Earlier: []Earlier{c.earlier}}, set.Heldout, "new")
		switch {
		case d == nil && c.reason == "":
		case d == nil || c.reason == "":
			t.Errorf("%s: got %+v", c.name, d)
		case d.Decision != stats.Fail || !strings.Contains(d.Sentence, c.reason) || !slices.Equal(d.Blocking, c.blocking):
			t.Errorf("%s: %s, blocking %q", c.name, d.Sentence, d.Blocking)
		}
	}
}

func TestABaselineWithoutVerdictsIsGivenNoRate(t *testing.T) {
	base, cand := runs(set.Heldout, block{"a", times(10, "e"), times(10, "f")})
	d := gate(t, Evidence{Base: base, Cand: cand})
	said := strings.Join(append(d.Reasons, d.Notes...), "\n")
	if strings.Contains(said, "0.0%") || !strings.Contains(said, "Errors in heldout: 10 of old, 0 of new.") {
		t.Error(said)
	}
}
