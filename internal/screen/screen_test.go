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
	for line := range strings.Lines(out.String()) {
		command := strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[")
		if command || strings.ContainsAny(line, "\x1b\u009b\u202e\r") {
			t.Errorf("%q could steer a terminal or a CI log", line)
		}
	}
	if !strings.Contains(out.String(), `a\x1b[2J`) {
		t.Errorf("the escape is not shown:\n%s", &out)
	}
}

func TestWrap(t *testing.T) {
	want := []string{"one two", "  three", "  unbreakableword x"}
	if got := wrap("one two three unbreakableword x", 9, "  "); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
