package page

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/testkit"
	"github.com/goldset/goldset/internal/testkit/markdowntest"
)

// everyBlock returns a page with each kind of block, and the text in every place that a user or a model can fill.
func everyBlock(text string) *Page {
	rate := stats.Rate{N: 50, Rate: 0.5, Low: 0.4, High: 0.6}
	p := new(Page)
	p.Add(Title{Kind: "Run", Set: text})
	verdict := &Verdict{Tone: Good, Sentence: "Verdict " + text}
	verdict.List(Bullets, "Reason "+text)
	p.Add(verdict)
	s := p.LinkedSection("id", text, "Section "+text)
	s.Say(Strong, "Sentence %s%s%s%s.", text, Name(text), Name(text), text)
	s.Quote("Quote", text+".")
	s.Add(Finding{Tone: Bad, Status: "found", Title: "Finding", Detail: text, Advice: text})
	s.List(Lines).Rows = []Item{{Textf("Item %s", Name(text)), []Text{Name(text + ".")}}}
	s.Table("Table", "b").Row(Name(text+"."), text+".")
	s.Add(Facts{{Name: text, Facts: [][2]string{{"Facts", "Facts " + text}}}})
	s.Figure(text).Add(Rates{Heading: "a", Rows: []Rate{{Name: "Rates" + text, Rate: rate}}})
	row := Difference{Name: "Differences" + text, Baseline: rate, Candidate: rate}
	row.Difference = stats.Difference{N: 50, Estimate: 0.1, Low: -0.05, High: 0.18, Level: 0.95}
	s.Fold(text).Add(Differences{Heading: "a", Baseline: text, Candidate: text, Rows: []Difference{row}})
	s.Add(Chart{X: Axis{High: 1}, Y: Axis{High: 1}, Dots: []Dot{{Mark: text, Tip: text}}})
	s.Add(Cases{Listed: 1, Rows: []Case{{ID: "Cases" + text, Outcome: "failing", Input: text, Why: []string{text + "."}}}})
	s.Test(Test{Name: text, Verdict: check.Fail, Message: text})
	return p
}

func renderAll(t *testing.T, p *Page) map[Format]string {
	var terminal, html, junit strings.Builder
	p.Print(screen.New(&terminal))
	if err := errors.Join(p.WriteHTML(&html, Links{Stylesheet: "style.css"}), p.WriteJUnit(&junit)); err != nil {
		t.Fatal(err)
	}
	return map[Format]string{
		Terminal: terminal.String(), Markdown: p.Markdown(40), HTML: html.String(), JUnit: junit.String(),
	}
}

func TestABlockReachesEveryFormat(t *testing.T) {
	for format, out := range renderAll(t, everyBlock("x")) {
		for word := range strings.FieldsSeq("Verdict Reason Section Sentence Quote Finding Item Table Facts Rates " +
			"Differences Cases") {
			if !strings.Contains(out, word) {
				t.Errorf("%s lacks %s:\n%s", format, word, out)
			}
		}
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	var p Page
	p.Only(Markdown, JUnit).Line("Limited")
	p.If(false).Line("Never")
	p.Section("Empty").Table("a")
	p.Section("Explained").Say(Intro, "For the web.")
	for format, out := range renderAll(t, &p) {
		for word, want := range map[string]bool{
			"Limited": format == Markdown || format == JUnit, "Never": false, "Empty": false, "Explained": format == HTML,
		} {
			if strings.Contains(out, word) != want {
				t.Errorf("%s shows %s: %t", format, word, !want)
			}
		}
	}
}

func TestAnyTextIsInert(t *testing.T) {
	testkit.Slow(t)
	pieces := []string{
		"`", "``", "```", " ", " ", "\n", "\n\n", "|", `\`, "*", "**", "_", "~~", "(", ")", ".", ":", "?", "[a]", "(b)", "!",
		"<u>", "<!--", "@all", "#1", "www.a.test", "http://a.test", "a@b.test", "&amp;", "$x$", ":smile:", "GH-1", "word",
		"1", "-", "\x00", "\u2028", "\xff", "\x1b[2J", "\u202e", "\n::error::", "##[", "]]>", "%s",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		out := renderAll(t, everyBlock(text.String()))
		markdowntest.CheckInert(t, out[Markdown])
		if live := regexp.MustCompile(`<u>|<!--|[\x00\x1b\x{202e}]`).FindString(out[HTML] + out[JUnit]); live != "" {
			t.Errorf("%q is live in HTML or XML, from %q", live, &text)
		}
		if live := regexp.MustCompile(`(?m)^\s*::|##\[|[\x00\x1b\x{202e}]`).FindString(out[Terminal]); live != "" {
			t.Errorf("%q could steer a terminal or a CI log:\n%s", live, out[Terminal])
		}
		if err := xml.Unmarshal([]byte(out[JUnit]), new(struct{})); err != nil {
			t.Errorf("%v, from %q", err, &text)
		}
		if t.Failed() {
			return
		}
	}
}

func TestMarkdownLeavesProseAlone(t *testing.T) {
	const plain = "FAIL: isn't it better (dev)? -4.2 points (-1.0 to +6.5%, n=1,200); try --repeats 3."
	for _, c := range [][2]string{
		{prose(plain), plain},
		{prose("bot@v1.4 passes; see `goldset show x`, (GH-12)."), "`bot@v1.4` passes; see `goldset show x`, (`GH-12`)."},
		{Textf("%s (%s) has %d%%.", Name("a b"), "dev", 5).markdown(), "`a b` (dev) has 5%."},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var p Page
	p.List(Bullets, slices.Repeat([]string{strings.Repeat("word ", 20)}, 5000)...)
	if out := p.Markdown(math.MaxInt); len(out) > 65_536 || !strings.Contains(out, "for want of room") {
		t.Errorf("%d bytes, ending in %q", len(out), out[len(out)-50:])
	}
}

func TestTableInATerminal(t *testing.T) {
	var p Page
	table := p.Table("name", ">n", "")
	table.Row("漢字", 1200, Axis{High: 1}.Bar(0.5, 0.4, 0.6))
	table.Row("a\nb", 7, Axis{Low: -1, High: 1}.Bar(0.3, -0.1, 0.5))
	table.Row("c", 0, Axis{Low: -1, High: 1}.Bar(-0.5, -2, -0.3))
	want := `  name      n
  漢字  1,200  ········──●──········
  a b       7  ·········─┼──●──·····
  c         0  ─────●──··│··········
`
	if got := renderAll(t, &p)[Terminal]; got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
}

func TestDifferencesLieWhereTheirAxisSays(t *testing.T) {
	d := stats.Difference{N: 50, Estimate: 0.1, Low: -0.05, High: 0.18}
	axis := Differences{Total: Difference{Difference: d}}.Axis()
	got := fmt.Sprint(*axis.Bar(d.Estimate, d.Low, d.High))
	for _, tick := range axis.Ticks {
		got += fmt.Sprintf(" {%s %s}", axis.At(tick.Value), tick.Label)
	}
	if want := "{37.5% 75% 95% 50%} {0% -20} {25% -10} {50% 0} {75% +10} {100% +20}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
