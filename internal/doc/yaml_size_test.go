package doc

import (
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

func TestItemSizesTellValuesFromText(t *testing.T) {
	testkit.Slow(t)
	many := func(text string) string { return strings.Repeat(text, MaxItemValues+1) }
	for name, c := range map[string]struct {
		text string
		line int // of the item that is refused, or 0
	}{
		"brackets":              {"- id: a\n- id: b\n  state: [" + many("1,") + "]\n", 2},
		"dashes":                {"# note\n---\n- state:\n" + many("  - 1\n"), 3},
		"keys":                  {"- state:\n" + many("    k: 1\n"), 1},
		"one mapping":           {"id: a\nstate:\n" + many("- 1\n"), 1},
		"after an anchor":       {"- \"it's\": &a !!seq [" + many("1,") + "]\n", 1},
		"after an apostrophe":   {"- a: it's\n  b: [it's, " + many("1,") + "]\n", 1},
		"after a block of text": {"- a: |\n    \"open\n  b:\n    [" + many("1,\n    ") + "]\n", 1},
		"JSON":                  {"[{\"a\": 1},\n{\"a\":[" + many("1,") + "1]}]\n", 2},

		"many items":          {many("- a: 1\n"), 0},
		"many indented items": {many("  - a: 1\n"), 0},
		"many documents":      {many("--- \na: 1\n"), 0},
		"many items in JSON":  {"[" + many(`{"a":1},`) + "1]", 0},
		"a block of text":     {"- a: |\n" + many("    - k: [1,\n"), 0},
		"plain text":          {"- a: see [" + many("1, ") + "\n", 0},
		"quoted text":         {"- {a: \"\\\"[" + many("1,") + "\", b: 'it''s [" + many("1,") + "'}\n", 0},
		"quoted lines":        {"- a: \"\n" + many("  - [1,\n") + "  \"\n", 0},
		"comments":            {"- a: [1, # " + many("1,") + "\n    2]\n" + many("  # - 1\n"), 0},
	} {
		line := 0
		if err, refused := checkItemSizes([]byte(c.text), 1).(*Error); refused { //nolint:errorlint // it is not wrapped
			line = err.Line
		}
		if line != c.line {
			t.Errorf("%s: line %d, want %d", name, line, c.line)
		}
	}
}
