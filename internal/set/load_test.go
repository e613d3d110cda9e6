package set

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// findings returns a set's problems as "file:line rule".
func findings(tb testing.TB, dir string) string {
	tb.Helper()
	_, problems, err := Load(dir)
	must(tb, err)
	var lines []string
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%s:%d %s", p.File, p.Line, p.Rule))
	}
	return strings.Join(lines, "\n")
}

func write(tb testing.TB, dir, name, content string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(tb, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

func readFile(tb testing.TB, dir, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(tb, err)
	return string(data)
}

func TestLoadReportsEveryProblemInOnePass(t *testing.T) {
	dir := testkit.Tree(t, `-- goldset.yaml --
format: 1
name: t
capabilities: {a: A}
gate: {margin: 5}
recipients: [AGE-SECRET-KEY-1X]
-- dev/a.yaml --
- {id: ok, input: x, must: y, capability: ' a '}
- {id: ok, input: x, must: y, capability: a}
- {id: typo, input: x, mustt: y, capability: a}
- {id: bare, input: x, capability: a}
- {id: other, input: x, must: {contains: y, criterion: none}, capability: b}
- {id: orphan, input: x, variant_of: nobody}
- {id: outside, input: x, must: y, capability: a, files: {f: ../secret}}
- {input: x}
-- dev/b.jsonl --
{"id": "cut",
-- dev/list.jsonl --
[
  {"id": "one"}
]
-- dev/sheet.csv --
-- heldout/a.yaml --
- {id: apart, input: x, variant_of: ok}
- {id: seen, input: x, must: y, capability: a, burned: {reason: r}}
-- inbox/a.yaml --
- {id: draft}
`)
	equal(t, findings(t, dir), `goldset.yaml:4 bad-value
goldset.yaml:5 bad-value
dev/a.yaml:2 duplicate-id
dev/a.yaml:3 unknown-key
dev/a.yaml:4 unfinished
dev/a.yaml:5 unknown-criterion
dev/a.yaml:5 unknown-capability
dev/a.yaml:6 unknown-anchor
dev/a.yaml:7 bad-file
dev/a.yaml:8 missing-id
dev/b.jsonl:1 syntax
dev/list.jsonl:1 syntax
dev/sheet.csv:1 unread-file
heldout/a.yaml:1 split-family
heldout/a.yaml:1 not-locked
heldout/a.yaml:2 burned-protected`)
}

func TestProblemsQuoteNoProtectedText(t *testing.T) {
	files := `-- heldout/a.yaml --
- {id: a, input: Hello, SECRET rest, must: [{contains SECRET words: x}], history: [{role: SECRET}], capabilty: a}
-- heldout/b.yaml --
- {id: b, input: *SECRET}
-- sealed/c.jsonl --
{"id": "c", "input": {"SECRET": 1, "SECRET": 2}}
`
	_, err := Open(testkit.Tree(t, plainHeader+files))
	if message := fmt.Sprint(err); strings.Contains(message, "SECRET") ||
		!strings.Contains(message, `"capabilty"; did you mean "capability"`) {
		t.Error(message)
	}
	_, err = Open(testkit.Tree(t, plainHeader+strings.NewReplacer("heldout", "dev", "sealed", "dev").Replace(files)))
	if strings.Count(fmt.Sprint(err), "SECRET") != 5 {
		t.Errorf("in dev the text helps: %v", err)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	_, _, err := Load(testkit.Tree(t, "-- goldset.yaml --\nformat: 2\nnovelty: x\n"))
	refused(t, err, "reads up to format 1")
}

func refused(tb testing.TB, err error, cause string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		tb.Fatalf("got %v, want %q", err, cause)
	}
}

func TestFindLooksAboveAndInGoldset(t *testing.T) {
	dir := testkit.Tree(t, "-- goldset/goldset.yaml --\n-- goldset/dev/deep/a.md --\n-- src/a.go --\n")
	for _, from := range []string{".", "src", "goldset/dev/deep"} {
		if got, err := Find(filepath.Join(dir, from)); err != nil || got != filepath.Join(dir, "goldset") {
			t.Errorf("from %s: %s, %v", from, got, err)
		}
	}
}

func TestLoadWritesNothing(t *testing.T) {
	dir := testkit.Tree(t, commented)
	open(t, dir)
	if _, err := os.Stat(filepath.Join(dir, LocalDir)); err == nil {
		t.Error("it made " + LocalDir)
	}
}
