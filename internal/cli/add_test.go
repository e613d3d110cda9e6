package cli

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

func typing(t *testing.T, typed string, shown io.Writer) *prompt {
	return &prompt{ctx: t.Context(), out: screen.New(shown), in: bufio.NewReader(strings.NewReader(typed))}
}

func TestTheFormAsksAgainAfterAWrongAnswer(t *testing.T) {
	typed := []string{
		"Hello,", "where is it?", "", "regex: (", "contains: soon", "", "Blames the user.", "",
		"9", "2", "Incident", "INC-1", "03/04/2026", "2026-04-03",
	}
	fill := func(lines []string) (f addFlags, err error) {
		header := set.Header{Capabilities: doc.Map[string]{{Name: "policy"}, {Name: "delivery"}}}
		form := typing(t, strings.Join(lines, "\n")+"\n", io.Discard)
		f.ask(form, &header)
		return f, form.err
	}
	f, err := fill(typed)
	rest := []string{f.rest.Capability, f.incident, string(f.rest.Origin.Date)}
	got := slices.Concat([]string{f.input}, f.must, f.never, rest)
	want := []string{"Hello,\nwhere is it?", "contains: soon", "Blames the user.", "delivery", "INC-1", "2026-04-03"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := fill(typed[:5]); err == nil {
		t.Error("a form that was left half way is taken")
	}
}
