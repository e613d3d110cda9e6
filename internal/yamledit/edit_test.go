package yamledit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
)

func parse(tb testing.TB, text string) *doc.Node {
	items, _ := read(tb, text, "parsing")
	return &items[0]
}

func TestPatchTouchesOnlyWhatChanges(t *testing.T) {
	for name, c := range map[string]struct{ text, after, want string }{
		"a scalar keeps its quotes and spacing": {"a:   'x'   # why\nb: \"y\"\n", `{a: it's, b: z}`,
			"a:   'it''s'   # why\nb: \"z\"\n"},
		"a comment stays on the first line": {"a: x # why\nb: 1\n", `{a: "1\n2", b: 1}`, "a: |- # why\n  1\n  2\nb: 1\n"},
		"a literal would swallow a comment": {"a: x\n    # why\n", `{a: "1\n2"}`, "a: \"1\\n2\"\n    # why\n"},
		"a key follows its neighbour": {"a: 1\n\n# of c\nc: 3\n", `{a: 1, b: 2, c: 3}`,
			"a: 1\nb: 2\n\n# of c\nc: 3\n"},
		"the first key of an item goes": {"- a: 1\n  b: 2\n", `{b: 2}`, "- b: 2\n"},
		"an item takes its comment":     {"l:\n# of x\n- x\n# of y\n- y\n", `{l: [y, z]}`, "l:\n# of y\n- y\n- z\n"},
		"brackets stay": {"m: { a: 1,  b: 2 }  # why\n", `{m: {b: 2, c: [x y]}}`,
			"m: { b: 2, c: [x y] }  # why\n"},
		"one entry a line": {"l: [\n  a, # of a\n  b  # of b\n]\n", `{l: [b, c]}`,
			"l: [\n  b,  # of b\n  c,\n]\n"},
		"an alias keeps its value": {"a: &x [1]\nb: *x\n", `{a: [1, 2], b: [1]}`, "a: &x [1, 2]\nb: [1]\n"},
		"an alias to the unchanged stays": {"a: &x [1]\nb: *x\nc: 1\n", `{a: [1], b: [1], c: 2}`,
			"a: &x [1]\nb: *x\nc: 2\n"},
		"a key is renamed in place":              {"a: 1 # of a\nb: 2\n", `{"x: y": 1, b: 2}`, "'x: y': 1 # of a\nb: 2\n"},
		"a commented-out item outlives its list": {"a: 1\nl:\n  - x # of x\n  # - y\n", `{a: 1}`, "a: 1\n  # - y\n"},
		"and stays out of a literal":             {"a: |\n  1\nl:\n  - x\n  # - y\n", `{a: "1\n"}`, "a: |\n  1\n# - y\n"},
		"and outlives the item below":            {"l:\n# - w\n# of x\n- x\n- y\n", `{l: [y]}`, "l:\n# - w\n- y\n"},
		"an empty value":                         {"a: # why\nb:\n", `{a: 1, b: {c: d}}`, "a: 1 # why\nb: {c: d}\n"},
		"CRLF and no last line break":            {"a: 1\r\nb: 2", `{a: [x y], b: 2}`, "a:\r\n  - x y\r\nb: 2"},
	} {
		if got, err := Patch(c.text, parse(t, c.text), parse(t, c.after)); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestARewordedItemKeepsItsOwnComments(t *testing.T) {
	const text = "l:\n# over x\n- x # of x\n# over y\n- y # of y\n"
	before := parse(t, text)
	MarkRemoved(before.Get("l"), 0)
	if got, err := Patch(text, before, parse(t, "{l: [z, w]}")); err != nil || got != "l:\n# over y\n- z # of y\n- w\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAppendFollowsTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "- id: n\n",
		"# heading\n[]\n":     "# heading\n- id: n\n",
		"  - a\r\n\r\n  - b":  "  - a\r\n\r\n  - b\r\n\r\n  - id: n\r\n",
		"id: a\n":             "id: a\n---\n- id: n\n",
		"[{id: a}]\n":         "[{id: a}, {id: 'n'}]\n",
		"- a\n...\n":          "- a\n...\n---\n- id: n\n",
		"- text: |\n    ends": "- text: |-\n    ends\n- id: n\n",
	} {
		if got, err := Append(text, []string{"- id: n\n"}); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestPatchJSONKeepsTheRest(t *testing.T) {
	text := `{ "a": "\u00e9\ud83d\ude00", "b": {"x": 1.50, "y": 2},  "c": 3 }`
	before, _ := doc.ParseJSON([]byte(text), 1)
	got := PatchJSON(text, &before, parse(t, `{a: é😀, b: {x: 1.50, y: 5}, d: [1]}`))
	if want := `{ "a": "\u00e9\ud83d\ude00", "b": {"x": 1.50, "y": 5}, "d": [1] }`; got != want {
		t.Errorf("got %s", got)
	}
}

// A file this long is parsed in pieces, unless an anchor ties them together.
func TestLongFile(t *testing.T) {
	const count = 3000
	for _, ends := range [][2]string{{"x", "x"}, {"&a x", "*a"}} {
		items := make([]string, count)
		for i := range items {
			items[i] = fmt.Sprintf("# of %d\n- id: %[1]d\n  v: x\n  pad: %s\n\n", i, strings.Repeat("p", 200))
		}
		want := slices.Clone(items)
		items[0], items[count-1] = strings.Replace(items[0], "x", ends[0], 1),
			strings.Replace(items[count-1], "x", ends[1], 1)
		text := strings.Join(items, "")
		_, lines := read(t, text, "the long file")
		got, err := Rewrite(text, lines[:count-1], func(it *Item) error {
			if it.Field("id") != fmt.Sprint(count-1) {
				it.Remove()
			}
			return nil
		})
		if err != nil || got != want[count-1] {
			t.Errorf("%s: got %.500q, %v", ends, got, err)
		}
	}
}

// FuzzRewrite takes any list apart and puts it together. An edit may fail or be wrong, which callers detect; it
// may not panic or hang.
func FuzzRewrite(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout, uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		documents, err := doc.ParseYAML([]byte(text))
		if err != nil || len(documents) == 0 {
			return
		}
		d := newDice(seed)
		var texts []string
		if same, err := Rewrite(text, []int{1}, func(*Item) error { return nil }); err == nil &&
			strings.HasSuffix(text, "\n") && strings.TrimSpace(same) != strings.TrimSpace(text) {
			t.Errorf("no edit gave %q", same)
		}
		rest, _ := Rewrite(text, []int{1}, func(it *Item) error {
			before, _ := doc.FromYAML(it.entry.value.Node, len(text))
			own, err := it.Text()
			if before.Kind == doc.Mapping && d.IntN(2) == 0 {
				after := d.mutate(before, 0)
				it.Patch(&before, &after)
			} else if texts = append(texts, own); d.IntN(2) == 0 || !it.Replace("- id: new\n") {
				it.Remove()
			}
			return err
		})
		_, _ = Append(rest, texts)
		Comments(text)
	})
}
