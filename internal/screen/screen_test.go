package screen

import (
	"slices"
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\r\n::error::x\n##[group]\rb"
	var out strings.Builder
	p := New(&out)
	p.Line("%s", hostile)
	p.Quote(hostile)
	table := p.Table("name")
	table.Row(hostile)
	table.Row("::warning::y")
	table.Print()
	for line := range strings.Lines(out.String()) {
		if strings.ContainsAny(line, "\x1b\u009b\u202e\r") || strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Errorf("%q could steer a terminal or a CI log", line)
		}
	}
	if !strings.Contains(out.String(), `a\x1b[2J`) {
		t.Errorf("the escape is not shown:\n%s", &out)
	}
}

func TestWrap(t *testing.T) {
	if got, want := wrap("one two three unbreakableword x", 9, "  "), []string{"one two", "  three", "  unbreakableword x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBar(t *testing.T) {
	for _, c := range [][2]string{
		{Bar(0.5, 0.4, 0.6, 0, 1), "········──●──········"},
		{Bar(0.3, -0.1, 0.5, -1, 1), "·········─┼──●──·····"},
		{Bar(-0.5, -2, -0.3, -1, 1), "─────●──··│··········"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
